"""Count an agent's steps, and keep the truth from a learner."""

import contextlib
from collections.abc import Iterator
from typing import Any

from design_envs.core import meter
from design_envs.core.meter import UNLIMITED, BudgetSpent

__all__ = ["BudgetSpent", "SealedError", "budget"]


class SealedError(RuntimeError):
    """A learner asked for the model, the optimum or a test brief."""


class Budget(meter.Meter):
    sealed = False

    @contextlib.contextmanager
    def of(self, steps: int = UNLIMITED, sealed: bool = False) -> Iterator[None]:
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

    def guard(self, what: str) -> None:
        if self.sealed:
            raise SealedError(f"a learner may not read {what}; a planner declares reads_model = True")

    def guard_briefs(self, task: Any, briefs: Any) -> None:
        train = task.briefs["train"]
        if self.sealed and briefs is not train and not all(int(brief) in train for brief in briefs):
            self.guard("a test brief")


budget = meter.current = Budget()
