"""The compiled rules of Parametric-v0."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from design_envs.core.arrays import Array, Floats
from design_envs.core.compiled import inlined, kernel, specialise
from design_envs.core.task import Rules
from design_envs.evolution.genome import Genome
from design_envs.parametric.judging import Limits, checked, gene_at, share_of, violation

MERIT_LIMIT = 50.0

# A state is these; then two records, the last design's and the best one's; then the proposed design's genes
# and figures; then, with several objectives, every step's `worth`. A record is a design's shares, its
# gain over the worst in each objective, and its violation.
STEPS, TOTAL, PROPOSED_TOTAL, RECORDS = range(4)
LAST, BEST = range(2)
SIGN, WORST, SCALE, MARGIN = range(4)

# `rules_for` puts a problem's own compiled evaluator in the place of this, where it has one.
evaluate: Any = None


class Data(NamedTuple):
    genome: Genome
    limits: Limits
    objectives: Floats  # a row each: its sign, its worst signed value, its scale and its margin
    horizon: int
    width: int  # of a record
    genes: int  # where these lie in a state
    figures: int
    front: int


def rules_for(compiled: Callable[[Array, Array], None] | None) -> Rules:
    """With a compiled evaluator, a step calls it. Without, the figures are in the state beforehand."""
    evaluator = _evaluated_already if compiled is None else checked(compiled)
    return Rules(start, specialise(_transition, evaluate=evaluator), observe)


@inlined
def _evaluated_already(genes: Array, figures: Array) -> None:
    pass


@inlined
def worth(gain: float, margin: float) -> float:
    """The gain itself, down to `margin`. Below that it nears 0 but never gets there, unless `margin` is 0."""
    return gain if gain >= margin else margin * (margin / (2 * margin - gain))


@kernel
def fill_worths(gains: Floats, margins: Floats, worths: Floats) -> None:
    for row in range(len(gains)):
        for place in range(len(margins)):
            worths[row, place] = worth(gains[row, place], margins[place])


@inlined
def start(data: Data, state: Array, brief: int, chance: Array) -> None:
    for place in range(len(data.genome.kinds)):
        state[RECORDS + place] = state[RECORDS + data.width + place] = 0.5


def _transition(data: Data, state: Array, action: Array, chance: Array) -> tuple[float, bool]:
    genes, figures = state[data.genes : data.figures], state[data.figures : data.front]
    last, best, gains = state[RECORDS:], state[RECORDS + data.width :], state[RECORDS + len(genes) :]
    for place in range(len(genes)):
        genes[place] = gene_at(data.genome, place, (np.float64(action[place]) + 1) / 2)
        last[place] = share_of(data.genome, place, genes[place])
    evaluate(genes, figures)

    last[data.width - 1] = broken = violation(data.limits, figures)
    for place in range(len(data.objectives)):
        loss = figures[place] * data.objectives[place, SIGN]
        gains[place] = 0.0 if broken == np.inf else data.objectives[place, WORST] - loss
    if len(data.objectives) == 1:
        state[PROPOSED_TOTAL] = max(
            state[TOTAL], worth(gains[0], data.objectives[0, MARGIN]) if broken == 0 else 0.0
        )

    reward = state[PROPOSED_TOTAL] - state[TOTAL]
    if reward > 0:
        for place in range(data.width):
            best[place] = last[place]
        for place in range(len(data.objectives) if len(data.objectives) > 1 else 0):
            state[data.front + int(state[STEPS]) * len(data.objectives) + place] = worth(
                gains[place], data.objectives[place, MARGIN]
            )
    state[STEPS] += 1
    state[TOTAL] = state[PROPOSED_TOTAL]
    return reward, False


@inlined
def observe(data: Data, state: Array, observation: Array) -> None:
    parameters, width = len(data.genome.kinds), data.width - 1
    for record in (LAST, BEST):
        source, target = state[RECORDS + record * data.width :], observation[record * width :]
        for place in range(parameters):
            target[place] = 2 * source[place] - 1
        for place in range(parameters, width):
            merit = math.asinh(source[place] / data.objectives[place - parameters, SCALE])
            target[place] = min(max(merit, -MERIT_LIMIT), MERIT_LIMIT)
    broken = state[RECORDS + width]
    observation[2 * width] = 1.0 if broken == np.inf else min(broken / (1 + broken), 0.999999)
    observation[2 * width + 1] = state[TOTAL] > 0
    observation[2 * width + 2] = 1 - state[STEPS] / data.horizon
