"""A finite task as two compiled functions, so that a whole learning loop can be compiled around it."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from design_envs.core import meter
from design_envs.core.arrays import Array, Ints
from design_envs.core.chance import new_stream
from design_envs.core.compiled import inlined
from design_envs.core.enumeration import within
from design_envs.core.finite import FiniteTask
from design_envs.core.meter import BudgetSpent
from design_envs.core.rules import cells_of, merged

# `sampler_functions` puts a task's own rules in the place of these.
clear: Any = None
generate: Any = None
start: Any = None
transition: Any = None
number: Any = None
mask: Any = None


class Sampler(NamedTuple):
    """One running episode. It follows the same trajectory as an environment with the same seed."""

    data: Any
    brief: int
    horizon: int
    n_states: int
    first_action: int
    states: Array
    cells: Array
    stream: Array
    clock: Ints
    steps_left: Ints  # of the budget


def new_sampler(task: FiniteTask, brief: int, seed: int) -> Sampler:
    meter.current.guard_briefs(task, [brief])
    sizes = task.horizon, task.n_states, int(getattr(task.action_space, "start", 0))
    states, clock = np.zeros(1, task.state_layout), np.ones(1, np.int64)
    return Sampler(
        task.data, brief, *sizes, states, cells_of(states), new_stream(seed), clock, meter.current.left
    )


def sampler_functions(task: FiniteTask) -> dict[str, Callable[..., Any]]:
    """`reset` and `step` for a task's samplers. Both fill `allowed` with the mask. No action is checked."""
    return {"reset": merged(task, _reset), "step": merged(task, _step)}


@inlined
def _spend_one(steps_left: Ints) -> None:
    if steps_left[0] <= 0:
        raise BudgetSpent("the budget of steps is spent")
    steps_left[0] -= 1


def _reset(sampler: Sampler, allowed: Array) -> int:
    if sampler.clock[0] == 0:  # the last episode took no step
        _spend_one(sampler.steps_left)
    clear(sampler.cells, 0)
    sampler.clock[0], state = 0, sampler.states[0]
    generate(sampler.data, state, sampler.brief, sampler.stream)
    start(sampler.data, state, sampler.brief, sampler.stream)
    allowed[:] = 0
    mask(sampler.data, state, allowed)
    return within(number(sampler.data, state), sampler.n_states)


def _step(sampler: Sampler, action: int, allowed: Array) -> tuple[int, float, bool, bool]:
    _spend_one(sampler.steps_left)
    state = sampler.states[0]
    reward, terminated = transition(sampler.data, state, sampler.first_action + action, sampler.stream)
    sampler.clock[0] += 1
    allowed[:] = 0
    mask(sampler.data, state, allowed)
    place = within(number(sampler.data, state), sampler.n_states)
    return place, reward, terminated, sampler.clock[0] >= sampler.horizon
