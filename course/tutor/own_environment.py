"""Lesson 8: your own environment, and a fair benchmark."""

import itertools
from collections.abc import Callable, Iterator
from types import ModuleType
from typing import Any

import numpy as np
from scipy.sparse.csgraph import shortest_path
from scipy.stats import mannwhitneyu

from design_envs._support.imports import import_module
from design_envs.core.chance import new_script, next_script, script_probability
from tutor.checking import Case, Checker

LEVELS, FILL, SOIL, ROCK = 10, 2.0, 1.0, 4.0  # as the lesson states them
SITES = [((3, 3, 1, 0, 2, 7, 9, 8, 4), 0.25), ((0, 4, 0, 2), 0.5), ((9, 9, 5, 6, 8), 0.1)]
ACTIONS = ("down", "level", "up")
STEP = ["the station reached", "its level", "the mean reward", "the worst reward", "terminated"]
check = Checker()


def load() -> ModuleType:
    """`hillside.py` as it was last saved. A plain `import` would keep the first version that it saw."""
    return import_module("hillside.py")


def _possible_levels(ground: tuple[int, ...], station: int) -> np.ndarray:
    levels = np.arange(LEVELS)
    return levels[abs(levels - ground[-1]) < len(ground) - station]


def _costs(ground: tuple[int, ...], rock: float, station: int, level: Any, power: int = 2) -> Any:
    """The mean cost of building a station."""
    height = np.subtract(level, ground[station])
    return abs(height) ** power * np.where(height > 0, FILL, np.interp(rock, [0, 1], [SOIL, ROCK]))


def _states() -> Iterator[tuple[str, tuple[int, ...], float, int, int, tuple[Any, np.ndarray]]]:
    for ground, rock in SITES:
        site = load().Site(np.array(ground), rock)
        for station in range(len(ground)):
            for level in _possible_levels(ground, station):
                state = np.zeros(len(ground) + 1, np.int64)
                state[[station, -1]] = level, station
                about = f"ground {ground} with rock={rock}, at station {station} on level {level}"
                yield about, ground, rock, station, level, (site, state)


def _every_outcome(transition: Callable[..., Any], site: Any, state: np.ndarray, action: int) -> Any:
    """The figures of `STEP`, from running the transition under every way that its draws can fall."""
    script, rewards, odds, more = new_script(), [], [], True
    while more:
        if (result := transition(site, after := state.copy(), action, script)) is None:
            return None
        reward, terminated = result
        rewards.append(reward)
        odds.append(script_probability(script))
        more = next_script(script)
    return after[-1], after[after[-1]], np.dot(odds, rewards), min(rewards), terminated


def _step(ground: Any, rock: float, station: int, level: int, power: int = 2) -> np.ndarray:
    mean, worst = (_costs(ground, odds, station, level, power) for odds in (rock, np.ceil(rock)))
    return np.array([station, level, 0 - mean, 0 - worst, station == len(ground) - 1])


@check.cases
def transition_cases() -> Iterator[Case]:
    for (about, ground, rock, station, level, arguments), action in itertools.product(_states(), range(3)):
        mistakes: dict[str, Any]
        if station == len(ground) - 1:
            expected = np.array([station, level, 0, 0, True])
            mistakes = {
                "the exact model also steps from the door, where nothing is left to build.": IndexError
            }
        else:
            possible, wanted = _possible_levels(ground, station + 1), level + action - 1
            built = possible[abs(possible - wanted).argmin()]
            expected = _step(ground, rock, station + 1, built)
            in_soil = _costs(ground, 0, station + 1, built)
            mistakes = {
                "a reward is minus the cost.": [*expected[:2], -expected[2], in_soil, expected[4]],
                "a cut may meet rock.": _step(ground, 0, station + 1, built),
                "rock is a matter of luck, so draw it with `happens`.": expected[[0, 1, 2, 2, 4]],
                "the cost goes with the square of the height.": _step(ground, rock, station + 1, built, 1),
                "the path must stay able to reach the door.": _step(ground, rock, station + 1, wanted),
                "the step that builds the door's station terminates.": expected * [1, 1, 1, 1, 0],
            }
        about = f"{about}, going {ACTIONS[action]}"
        yield Case(about, (*arguments, action), expected, mistakes, STEP, call=_every_outcome)


def _written(mask: Callable[..., None], site: Any, state: np.ndarray) -> np.ndarray:
    mask(site, state, allowed := np.full(3, -1, np.int8))
    return allowed


@check.cases
def mask_cases() -> Iterator[Case]:
    for about, ground, _, station, level, arguments in _states():
        at_door, wanted = station == len(ground) - 1, level + np.arange(-1, 2)
        expected = np.isin(wanted, _possible_levels(ground, station + 1)) | at_door
        mistakes = {
            "`allowed` comes with rubbish in it (here -1), so write the zeros too.": np.where(
                expected, 1, -1
            ),
            "write into `allowed`, entry by entry. Nothing is returned.": [-1, -1, -1],
        }
        if not at_door:
            mistakes["the level is for the next station."] = np.isin(
                wanted, _possible_levels(ground, station)
            )
        yield Case(about, arguments, expected.astype(int), mistakes, list(ACTIONS), call=_written)


def _least_cost(ground: tuple[int, ...], rock: float) -> np.ndarray:
    """For each level at the last station, by a shortest path through the grid of stations and levels."""
    levels, stations = np.arange(LEVELS), len(ground)
    graph = np.zeros((stations, len(levels), stations, len(levels)))
    for station in range(1, stations):
        gentle = abs(levels - levels[:, None]) <= 1
        graph[station - 1, :, station] = gentle * (1 + _costs(ground, rock, station, levels))  # 0 is no edge
    lengths = shortest_path(graph.reshape(stations * len(levels), -1), indices=ground[0])
    return lengths[-len(levels) :] - (stations - 1)


@check.cases
def cheapest_cases() -> Iterator[Case]:
    for ground, rock in SITES:
        costs = _least_cost(ground, rock)
        mistakes = {
            "the path must end at the door's level.": costs.min(),
            "a cut may meet rock.": _least_cost(ground, 0)[ground[-1]],
            "give the cost, which is positive.": -costs[ground[-1]],
        }
        yield Case(f"ground {ground} with rock={rock}", (ground, rock), costs[ground[-1]], mistakes)


@check.cases
def chance_of_beating_cases() -> Iterator[Case]:
    for ours, theirs in (
        ([0.9, 0.7, 1.0], [0.8, 1.0, 0.6]),
        ([1.0, 1.0], [1.0, 0.2]),
        ([0.1, 0.5], [0.4, 0.6, 0.9]),
    ):
        leads = np.subtract.outer(ours, theirs)
        expected = mannwhitneyu(ours, theirs).statistic / leads.size
        mistakes = {
            "a tie counts as a half.": np.mean(leads > 0),
            "a tie counts as a half, and not as a win.": np.mean(leads >= 0),
            "that is their chance of beating ours.": 1 - expected,
        }
        if len(ours) == len(theirs):
            mistakes["seeds are not paired: compare every run with every other."] = (
                np.sign(leads.diagonal()).mean() + 1
            ) / 2
        yield Case(f"ours={ours} and theirs={theirs}", (np.array(ours), np.array(theirs)), expected, mistakes)
