"""The optima of many briefs of CondoBrief-v0 at once.

Where the moves lead does not depend on the brief, and the rewards of an episode add up to its last value,
less its first and the effort. So one model serves every brief, and one sweep of it backs up many.
"""

import functools
from typing import Any

import numpy as np

from design_envs._support.threads import in_threads
from design_envs.condo.tasks import brief_rules
from design_envs.condo.tasks.brief_rules import BriefData
from design_envs.core.arrays import Array, Bools, Floats, Ints
from design_envs.core.compiled import inlined, kernel
from design_envs.core.model import FiniteModel

AT_ONCE = 64
_SWEEPS_BETWEEN_LOOKS = 10


def optima(data: BriefData, state_dtype: Any, model: FiniteModel, horizon: int, briefs: Ints) -> list[float]:
    """The best expected return under each brief, from the model of any."""
    batches = np.split(briefs, range(AT_ONCE, len(briefs), AT_ONCE))
    solved = in_threads(functools.partial(_solve, data, state_dtype, model, horizon), batches)
    return [optimum for batch in solved for optimum in batch.tolist()]


def _solve(data: BriefData, state_dtype: Any, model: FiniteModel, horizon: int, briefs: Ints) -> Floats:
    values = np.empty((model.n_states, len(briefs)))
    _design_values(data, np.zeros(model.n_states, state_dtype), briefs, values)
    outcomes = model.row_starts, model.next_states, model.probabilities, model.ends
    reach, earlier = values.copy(), np.empty_like(values)  # the best last value, less the effort to get there
    for sweep in range(1, horizon + 1):
        reach, earlier = earlier, reach
        _back_up(*outcomes, values, data.moves.effort, earlier, reach, np.empty(len(briefs)))
        if sweep % _SWEEPS_BETWEEN_LOOKS == 0 and np.array_equal(reach, earlier):
            break
    return np.asarray(sum(model.initial[s] * (reach[s] - values[s]) for s in np.flatnonzero(model.initial)))


@kernel
def _design_values(data: BriefData, states: Array, briefs: Ints, values: Floats) -> None:
    for number in range(len(values)):
        state = states[number]
        brief_rules.restore(data, state, briefs[0], number)
        for lane in range(len(briefs)):
            state.brief = briefs[lane]
            values[number, lane] = brief_rules.value(data, state)


@functools.partial(inlined, nogil=True)
def _back_up(
    row_starts: Array,
    next_states: Array,
    probabilities: Floats,
    ends: Bools,
    values: Floats,
    effort: float,
    earlier: Floats,
    reach: Floats,
    total: Floats,
) -> None:
    actions = (len(row_starts) - 1) // len(values)
    for state in range(len(values)):
        best = reach[state]
        for lane in range(len(total)):
            best[lane] = -np.inf
        for row in range(state * actions, (state + 1) * actions):
            for lane in range(len(total)):
                total[lane] = -effort
            for outcome in range(row_starts[row], row_starts[row + 1]):
                ahead = (values if ends[outcome] else earlier)[next_states[outcome]]
                probability = probabilities[outcome]
                for lane in range(len(total)):
                    total[lane] += probability * ahead[lane]
            for lane in range(len(total)):
                best[lane] = max(best[lane], total[lane])
