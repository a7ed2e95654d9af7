"""Condo-v0: assemble a building from a catalogue, one component at a time."""

from __future__ import annotations

import itertools
import operator
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from gymnasium import spaces

from design_envs.condo.actions import FORWARD, action_names
from design_envs.condo.catalogue import edmonton
from design_envs.core import checks
from design_envs.core.arrays import Array, Floats, Ints
from design_envs.core.chance import Lottery, draw, new_lottery
from design_envs.core.compiled import inlined
from design_envs.core.finite import FiniteTask
from design_envs.core.task import Rules

if TYPE_CHECKING:
    from PIL.Image import Image


class Data(NamedTuple):
    starts: Ints  # each component's first option
    worth: Floats  # what each option adds to the utility
    occurrence: Lottery  # a row a component
    effort: float
    swap: int  # the action W: those between F and it go back, and E follows it


# A state is the component on the table, then each component's option, counted from 1 (0 is none yet).
DEPTH, CHOICES = 0, 1


@inlined
def start(data: Data, state: Array, brief: int, chance: Array) -> None:
    state[CHOICES] = 1 + draw(chance, data.occurrence, 0, -1)


@inlined
def transition(data: Data, state: Array, action: int, chance: Array) -> tuple[float, bool]:
    depth, gain = state[DEPTH], 0.0
    if action == FORWARD:
        if depth < len(data.starts) - 2:
            option = draw(chance, data.occurrence, depth + 1, -1)
            state[DEPTH], state[CHOICES + depth + 1] = depth + 1, option + 1
            gain = data.worth[data.starts[depth + 1] + option]
    elif action == data.swap:
        first, held = data.starts[depth], state[CHOICES + depth] - 1
        if data.starts[depth + 1] - first > 1:
            option = draw(chance, data.occurrence, depth, held)
            state[CHOICES + depth] = option + 1
            gain = data.worth[first + option] - data.worth[first + held]
    elif action > data.swap:
        return -data.effort, depth == len(data.starts) - 2
    elif action <= depth:
        for dropped in range(depth - action + 1, depth + 1):
            gain -= data.worth[data.starts[dropped] + state[CHOICES + dropped] - 1]
            state[CHOICES + dropped] = 0
        state[DEPTH] = depth - action
    return gain - data.effort, False


@inlined
def observe(data: Data, state: Array, observation: Array) -> None:
    for component in range(len(observation)):
        observation[component] = state[CHOICES + component]


@inlined
def mask(data: Data, state: Array, allowed: Array) -> None:
    depth = state[DEPTH]
    on_last = depth == len(data.starts) - 2
    allowed[FORWARD] = not on_last
    for jump in range(1, len(allowed) - 2):
        allowed[jump] = jump <= depth
    allowed[-2] = data.starts[depth + 1] - data.starts[depth] > 1
    allowed[-1] = on_last


@inlined
def number(data: Data, state: Array) -> int:
    """Shorter designs come first, and those of one length are in the catalogue's order."""
    shorter, count, place = 0, 1, 0
    for component in range(state[DEPTH] + 1):
        size = data.starts[component + 1] - data.starts[component]
        shorter, count = shorter + count, count * size
        place = place * size + state[CHOICES + component] - 1
    return shorter - 1 + place


@inlined
def restore(data: Data, state: Array, brief: int, place: int) -> None:
    depth, count = 0, data.starts[1]
    while place >= count:
        place, depth = place - count, depth + 1
        count *= data.starts[depth + 1] - data.starts[depth]
    state[DEPTH] = depth
    for component in range(depth, -1, -1):
        place, option = divmod(place, data.starts[component + 1] - data.starts[component])
        state[CHOICES + component] = option + 1


class Condo(FiniteTask):
    """Assemble a building from a catalogue, one component at a time.

    ## Observation
    `MultiDiscrete`, an entry a component: 0 for not chosen yet, or the option's place, counted from 1.
    The last option chosen is the candidate on the table.

    ## Actions
    F keeps the candidate and draws one for the next component. B drops it and reopens the component
    before (B1 to B5 go back that far). W swaps it for another, drawn by occurrence. E finishes, on the
    last component alone. A masked action changes nothing and costs its effort.

    ## Reward
    The change in the design's utility, less the effort.

    ## Episode end
    E terminates. The horizon truncates.

    ## Arguments
    - `moves`: `"restricted"` (F, B, W, E) or `"free"` (F, B1 to B5, W, E).
    - `weights`: a weight for each metric that counts. By default all count equally.
    - `effort`: the cost of a step.
    - `horizon`: the most steps in an episode.
    """

    rules = Rules(start, transition, observe, mask, number, restore)
    state_dtype = np.uint32

    def __init__(
        self,
        moves: str = "restricted",
        weights: Mapping[str, float] | None = None,
        effort: float = 0.002,
        horizon: int = 100,
    ) -> None:
        self.catalogue = catalogue = edmonton()
        self.weights = catalogue.weight_vector(weights)
        self.horizon = checks.horizon(horizon)
        self.action_names = action_names(moves, len(catalogue.components))
        self.action_space = spaces.Discrete(len(self.action_names))
        self.observation_space = spaces.MultiDiscrete(catalogue.sizes + 1)
        self.state_size = CHOICES + len(catalogue.components)
        self.n_states = sum(itertools.accumulate(catalogue.sizes.tolist(), operator.mul))
        self.data = Data(
            starts=catalogue.starts,
            worth=catalogue.merits() @ self.weights,
            occurrence=new_lottery(np.split(catalogue.occurrence, catalogue.starts[1:-1])),
            effort=checks.number("effort", effort, 0),
            swap=self.action_names.index("W"),
        )

    def describe(self, state: Array) -> dict[str, Any]:
        catalogue, chosen = self.catalogue, self._chosen(state)
        totals = catalogue.figures[chosen].sum(axis=0)
        return {
            "choices": {
                catalogue.components[c]: catalogue.options[option] for c, option in enumerate(chosen)
            },
            "figures": dict(zip(catalogue.metrics, totals.tolist(), strict=True)),
            "utility": float(catalogue.merits()[chosen].sum(axis=0) @ self.weights),
        }

    def text(self, state: Array) -> str:
        from design_envs.condo.views import design_text

        return design_text(self.catalogue, self._chosen(state), self._caption(state))

    def picture(self, state: Array) -> Image:
        from design_envs.condo.views import design_picture

        return design_picture(self.catalogue, self._chosen(state), self._caption(state))

    def _chosen(self, state: Array) -> list[int]:
        return [self.catalogue.starts[c] + state[CHOICES + c] - 1 for c in range(state[DEPTH] + 1)]

    def _caption(self, state: Array) -> str:
        return f"Utility {self.describe(state)['utility']:.4f}"
