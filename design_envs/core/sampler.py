"""A finite task as two compiled functions, so that a whole learning loop can be compiled around it."""

import functools
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from design_envs.core.arrays import Array, Ints
from design_envs.core.budget import BudgetSpent, budget
from design_envs.core.chance import new_stream
from design_envs.core.compiled import specialise
from design_envs.core.finite import FiniteTask
from design_envs.core.loop import with_mask
from design_envs.core.task import Rules

# `sampler_functions` puts a task's own rules in the place of these.
start: Any = None
transition: Any = None
number: Any = None
mask: Any = None


class Sampler(NamedTuple):
    """One running episode. It follows the same trajectory as an environment with the same seed."""

    data: Any
    brief: int
    horizon: int
    state: Array
    stream: Array
    clock: Ints
    steps_left: Ints  # of the budget


def new_sampler(task: FiniteTask, brief: int, seed: int) -> Sampler:
    state = np.zeros(task.state_size, task.state_dtype)
    return Sampler(
        task.data, brief, task.horizon, state, new_stream(seed), np.zeros(1, np.int64), budget.left
    )


@functools.cache
def sampler_functions(rules: Rules) -> dict[str, Callable[..., Any]]:
    """`reset` and `step` for a task's samplers. Both fill `allowed` with the mask. No action is checked."""
    names = with_mask(rules)._asdict()
    return {"reset": specialise(_reset, **names), "step": specialise(_step, **names)}


def _reset(sampler: Sampler, allowed: Array) -> Any:
    sampler.state[:] = 0
    sampler.clock[0] = 0
    start(sampler.data, sampler.state, sampler.brief, sampler.stream)
    mask(sampler.data, sampler.state, allowed)
    return number(sampler.data, sampler.state)


def _step(sampler: Sampler, action: int, allowed: Array) -> tuple[int, float, bool, bool]:
    if sampler.steps_left[0] <= 0:
        raise BudgetSpent("the budget of steps is spent")
    sampler.steps_left[0] -= 1
    reward, terminated = transition(sampler.data, sampler.state, action, sampler.stream)
    sampler.clock[0] += 1
    mask(sampler.data, sampler.state, allowed)
    return number(sampler.data, sampler.state), reward, terminated, sampler.clock[0] >= sampler.horizon
