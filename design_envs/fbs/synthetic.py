"""Synthetic cohorts that stand in for the papers' logs, which are not public.

A designer has a style, moves through hidden phases and has tastes of their own. All weights here are
our assumptions. Only the sizes and the two repeat rates are fitted, to figures that the papers print.
The link between style and score is planted.
"""

import bisect
import functools
import random
from typing import NamedTuple

import numpy as np

from design_envs.core import checks
from design_envs.core.arrays import Array, Ints
from design_envs.core.typed import typed
from design_envs.fbs.cohort import pseudonyms
from design_envs.fbs.logs import Logs
from design_envs.fbs.scheme import built_in_scheme

ACTIONS = (
    "Add Wall",
    "Add Tree",
    "Edit Wall",
    "EnergyAnnualAnalysis",
    "BuildingCost",
    "Remove Window",
    "Remove SolarPanel",
    "Remove Tree",
    "Show Heliodon",
)
ADD, TREE, EDIT, ANALYSE, COST, REMOVE_WINDOW, REMOVE_PANEL, REMOVE_TREE, SHOW = range(len(ACTIONS))
# The weight of each action in the phases: build, refine, assess, rework.
PHASES = (
    (56, 3, 28, 1, 2, 4, 2, 1, 3),
    (8, 1, 76, 4, 3, 1, 1, 1, 5),
    (3, 1, 12, 42, 28, 1, 1, 1, 11),
    (25, 2, 14, 2, 2, 18, 26, 8, 3),
)
# One action makes another this many times as likely to follow.
HABITS = {
    (ADD, EDIT): 1.5,
    (ANALYSE, COST): 2.5,
    (REMOVE_WINDOW, ADD): 2.0,
    (REMOVE_PANEL, ADD): 2.0,
    (REMOVE_TREE, TREE): 6.0,
}
TASTE_RANGE = 2.0  # a designer weighs each action, and each pair of actions, up to this much more or less


class Style(NamedTuple):
    phase_lengths: tuple[float, ...]  # mean number of actions
    next_phase: tuple[tuple[float, ...], ...]  # weights, from each phase
    typical_score: float


STYLES = {
    "methodical": Style((22, 30, 6, 6), ((0, 8, 2, 0), (1, 0, 8, 1), (1, 6, 0, 3), (2, 7, 1, 0)), 36_000),
    "tester": Style((12, 9, 9, 5), ((0, 4, 6, 0), (1, 0, 8, 1), (3, 5, 0, 2), (2, 2, 6, 0)), 27_000),
    "explorer": Style((14, 8, 4, 12), ((0, 3, 2, 5), (3, 0, 2, 5), (3, 2, 0, 5), (6, 3, 1, 0)), 19_000),
}


class Recipe(NamedTuple):
    title: str
    designers: int
    actions: int  # these three count the actions that `scheme` keeps
    shortest: int
    longest: int
    scheme: str
    inertia: float  # how many times as likely an action is to follow itself
    phase_weights: tuple[float, ...] = (1, 1, 1, 1)  # the task stretches or shrinks each phase


RECIPES = {
    "home": Recipe("home", 52, 17_510, 89, 629, "six", 1.61),
    "campus": Recipe("campus", 45, 102_855, 414, 7_231, "six", 2.0, (0.8, 1.6, 1, 1)),
    "parking": Recipe("parking lot", 40, 14_000, 100, 650, "seven", 2.32, (1.3, 1, 1, 0.8)),
}


@typed
@functools.lru_cache(maxsize=8)
def synthetic_logs(name: str = "home", seed: int = 0) -> Logs:
    """Generate the logs of a synthetic cohort, of the size that the papers report.

    Args:
        name: "home", "campus" or "parking".
        seed: Another seed gives other designers.

    Returns:
        The logs, with a score for each designer.

    Examples:
        >>> len(synthetic_logs("home").designers)
        52
    """
    if name not in RECIPES:
        raise ValueError(f"the synthetic cohorts are {', '.join(RECIPES)}, not {name!r}")
    recipe = RECIPES[name]
    # Python promises that `random()` gives the same numbers in every version, so nothing else is used.
    chance = random.Random(f"{name} {checks.seed(seed)}")
    counted = [built_in_scheme(recipe.scheme).code(action) >= 0 for action in ACTIONS]
    actions, scores = [], []
    for length in _lengths(recipe, chance):
        style = list(STYLES.values())[int(chance.random() * len(STYLES))]
        scores.append(round(style.typical_score * 1.9 ** (2 * chance.random() - 1)))
        personal = random.Random(chance.random())
        actions.append(_work(recipe, style, length, counted, personal))
    title = f"synthetic {recipe.title} cohort"
    return Logs(
        pseudonyms(recipe.designers), ACTIONS, tuple(actions), np.array(scores, float), (), title, True
    )


def _lengths(recipe: Recipe, chance: random.Random) -> Ints:
    """Lengths with just the recipe's shortest, longest and sum."""
    draws = np.array([chance.random() + chance.random() for _ in range(recipe.designers)])
    spread = (draws - draws.min()) / np.ptp(draws)
    low, high = 0.0, 50.0
    for _ in range(40):
        power = (low + high) / 2
        extra = (recipe.longest - recipe.shortest) * spread**power
        lengths: Ints = np.round(recipe.shortest + extra).astype(int)
        low, high = (power, high) if lengths.sum() > recipe.actions else (low, power)
    lengths[np.argsort(draws)[len(draws) // 2]] += recipe.actions - lengths.sum()
    return lengths


def _work(recipe: Recipe, style: Style, length: int, counted: list[bool], chance: random.Random) -> Array:
    """One designer's actions, until `length` of them count."""
    size = len(ACTIONS)
    tastes = TASTE_RANGE ** (
        2 * np.reshape([chance.random() for _ in range(size + size * size)], (-1, size)) - 1
    )
    after = tastes[0] * tastes[1:] * recipe.inertia ** np.eye(size)
    for pair, factor in HABITS.items():
        after[pair] *= factor
    next_action = np.cumsum(np.array(PHASES)[:, None, :] * after, axis=-1).tolist()
    next_phase = np.cumsum(style.next_phase, axis=1).tolist()
    leaving = (1 / np.multiply(style.phase_lengths, recipe.phase_weights)).tolist()

    phase, actions, left = 0, [ADD], length - 1
    while left:
        if chance.random() < leaving[phase]:
            phase = _pick(next_phase[phase], chance)
        actions.append(_pick(next_action[phase][actions[-1]], chance))
        left -= counted[actions[-1]]
    frozen = np.array(actions, dtype=np.int32)
    frozen.flags.writeable = False
    return frozen


def _pick(running: list[float], chance: random.Random) -> int:
    return bisect.bisect(running, chance.random() * running[-1])
