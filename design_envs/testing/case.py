"""The environment under test, seeded play, and the comparisons that the checks share."""

import random
from collections.abc import Iterable
from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces
from numpy.testing import assert_equal

from design_envs._support.extras import installed
from design_envs.core.arrays import Array
from design_envs.core.host import TaskHost


class NotApplicable(Exception):
    """A promise says nothing about this kind of task."""


class Case:
    """A registered environment, and the arguments with which each check makes it."""

    def __init__(self, env_id: str, arguments: dict[str, Any]) -> None:
        self.id, self.arguments = env_id, arguments
        if not isinstance(env := self.make(), TaskHost):
            raise ValueError(f"{env_id} is not a design environment: register its task with register()")
        self.task = env.task
        self.vector_rewards = self.task.reward_space is not None
        self.has_masks = isinstance(self.task.action_space, spaces.Discrete)

    def make(self, **changes: Any) -> Any:
        return gymnasium.make(self.id, **self.arguments | changes)

    def make_vec(self, size: int, **changes: Any) -> Any:
        return gymnasium.make_vec(self.id, size, **self.arguments | changes)

    def actions(self, count: int, seed: int = 0) -> list[Any]:
        return some_actions(self.task.action_space, count, seed)

    def action_batches(self, size: int, count: int) -> Array:
        actions = np.array(self.actions(size * count, seed=1))
        return actions.reshape(count, size, *actions.shape[1:])


def some_actions(space: Any, count: int, seed: int = 0) -> list[Any]:
    """Random actions from Python's own generator, whose `random()` never changes between versions."""
    draw = random.Random(seed).random
    if isinstance(space, spaces.Discrete):
        return [int(space.start + draw() * space.n) for _ in range(count)]
    shares = np.array([[draw() for _ in range(space.shape[0])] for _ in range(count)])
    if isinstance(space, spaces.Box):
        return list((space.low + shares * (space.high - space.low)).astype(space.dtype))
    return list((space.start + shares * space.nvec).astype(space.dtype))


def play(env: Any, actions: Iterable[Any]) -> list[Any]:
    """Every result of `step`, and of the `reset` after each episode."""
    results = []
    for action in actions:
        results.append(env.step(action))
        if results[-1][2] or results[-1][3]:
            results.append(env.reset())
    return results


def applies_if(condition: object, otherwise: str) -> None:
    if not condition:
        raise NotApplicable(otherwise)


def needs_stable_baselines3() -> None:
    applies_if(installed("stable_baselines3"), "the sb3 extra is not installed")


def expect(condition: object, fault: str) -> None:
    """An `assert` that `python -O` keeps."""
    if not condition:
        raise AssertionError(fault)


def expect_same(ours: Any, theirs: Any, fault: str) -> None:
    """Equal in structure, values and dtypes."""
    if isinstance(theirs, dict):
        expect(ours.keys() == theirs.keys(), f"{fault}: the keys are {list(ours)} and {list(theirs)}")
        for key in theirs:
            expect_same(ours[key], theirs[key], fault)
    elif isinstance(theirs, tuple | list) or getattr(theirs, "dtype", None) == np.dtype(object):
        for own, other in zip(ours, theirs, strict=True):
            expect_same(own, other, fault)
    else:
        assert_equal(ours, theirs, fault)
        expect(np.asarray(ours).dtype == np.asarray(theirs).dtype, f"{fault}: the dtypes differ")


def expect_refusal(kind: type[Exception], word: str, call: Any, *arguments: Any, **keywords: Any) -> None:
    """The call raises `kind`, with `word` in its message."""
    try:
        call(*arguments, **keywords)
    except kind as error:
        expect(word in str(error), f"the message {str(error)!r} does not mention {word!r}")
    else:
        raise AssertionError(f"{call.__name__} took {arguments or keywords!r:.200}, and raised no error")
