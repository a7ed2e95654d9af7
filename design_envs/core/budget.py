"""Count an agent's steps, and keep the truth from a learner.

A budget holds for the whole process, so it also counts the environments that an agent makes or copies for
itself. It guards against mistakes, not against an agent that sets out to cheat.
"""

import contextlib
from collections.abc import Iterator

import numpy as np

_UNLIMITED = 2**62


class BudgetSpent(Exception):
    """A step was refused, because it would pass the budget."""


class SealedError(RuntimeError):
    """A learner asked for the model, the optimum or a test brief."""


class Budget:
    def __init__(self) -> None:
        self.left = np.array([_UNLIMITED])  # an array, so that compiled samplers can count in it too
        self.counting = False
        self.sealed = False

    @contextlib.contextmanager
    def of(self, steps: int = _UNLIMITED, sealed: bool = False) -> Iterator[None]:
        """Allow `steps` steps within the block. What an inner block spends does not count in an outer one."""
        outer = self.left[0], self.counting, self.sealed
        self.left[0], self.counting, self.sealed = steps, True, sealed
        try:
            yield
        finally:
            self.left[0], self.counting, self.sealed = outer

    def spend(self, steps: int) -> None:
        if steps > self.left[0]:
            raise BudgetSpent("the budget of steps is spent")
        self.left[0] -= steps

    def guard(self, truth: str) -> None:
        if self.sealed:
            raise SealedError(f"a learner may not read {truth}; a planner declares reads_model = True")


budget = Budget()
