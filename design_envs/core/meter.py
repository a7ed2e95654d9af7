"""The hook through which a benchmark counts steps, and keeps the model and the optimum from a learner.

`current` holds for the whole process, so it also sees the environments that an agent makes for itself.
"""

import contextlib
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from design_envs.core.arrays import Ints

UNLIMITED = 2**62


class BudgetSpent(Exception):
    """A step was refused, because it would pass the budget."""


class Meter:
    """Counts nothing and allows everything. A benchmark sets `current` to one that does more."""

    counting = False  # `spend` and `spend_resets` are called only if this is true

    def __init__(self) -> None:
        self.left = np.array([UNLIMITED])  # an array, so that compiled samplers can count in it too

    def spend(self, steps: int) -> None:
        """Called before some episodes each take a step."""

    def spend_resets(self, count: int) -> None:
        """Called before some episodes start."""

    def guard(self, what: str) -> None:
        """Called before the exact model or an optimum is given out."""

    def guard_briefs(self, task: Any, briefs: Ints | Sequence[int]) -> None:
        """Called before these briefs of a task are used."""


current = Meter()


@contextlib.contextmanager
def paused() -> Iterator[None]:
    """Leave out of the count the steps that the package takes for its own checks."""
    global current
    outer, current = current, Meter()
    try:
        yield
    finally:
        current = outer
