"""What the problems' briefs share: their numbers, and three objectives that are weighed on one scale."""

from typing import NamedTuple

from design_envs.core.arrays import Array, Floats
from design_envs.core.chance import uniform
from design_envs.core.compiled import inlined
from design_envs.core.rules import GENERATED

N_BRIEFS = 1200
SPLITS = {"train": range(1000), "validation": range(1100, N_BRIEFS), "test": range(1000, 1100)}
# The challenge tasks generate an instance from each number. Shifted ones lie outside the training range.
CHALLENGE_SPLITS = {
    "train": GENERATED["train"],
    "validation": GENERATED["validation"][:100],
    "test": GENERATED["test"][:100],
    "shifted": range(GENERATED["test"][-1] + 1, GENERATED["test"][-1] + 101),
}


class Scale(NamedTuple):
    """Turns objectives into merits, which run from 0 (the worst in the space) to 1 (the best)."""

    worst: Floats
    per_unit: Floats


@inlined
def merits(scale: Scale, objectives: tuple[float, float, float]) -> tuple[float, float, float]:
    """The three objectives, each from 0 to 1."""
    worst, per_unit = scale
    heat, cost, light = objectives
    return (heat - worst[0]) * per_unit[0], (cost - worst[1]) * per_unit[1], (light - worst[2]) * per_unit[2]


@inlined
def draw_weights(weights: Floats, chance: Array) -> None:
    """Three weights that sum to 1, all such equally likely."""
    one, two = uniform(chance), uniform(chance)
    weights[0], weights[1], weights[2] = min(one, two), abs(one - two), 1 - max(one, two)
