"""Tasks with numbered states, whose exact model comes from enumerating their transition."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypeVar

from gymnasium import spaces

from design_envs._support.imports import is_ours
from design_envs.core import meter
from design_envs.core.arrays import Ints
from design_envs.core.task import OptimumKind, Task

if TYPE_CHECKING:
    from design_envs.core.enumeration import StateTable
    from design_envs.core.model import FiniteModel

Made = TypeVar("Made")


class FiniteTask(Task):
    """A task with numbered states and `Discrete` actions, which gets an exact model and optimum.

    Its rules include `number` and `restore`, and draw with `below`, `happens`, `choose` and `draw` alone.

    Attributes:
        n_states (int): how many states each brief has. No two may be observed alike.
    """

    n_states: int
    optimum_kind: OptimumKind | None = "exact"
    fully_observed = True

    def check_finite(self) -> None:
        """Raise `ValueError` if the task lacks something that a finite one needs."""
        name = type(self).__name__
        if "n_states" not in dir(self):
            raise ValueError(f"{name} must set n_states")
        if None in (self.rules.number, self.rules.restore):
            raise ValueError(f"{name} is a FiniteTask, so its rules need number and restore")
        if not isinstance(self.action_space, spaces.Discrete):
            raise ValueError(f"{name} is a FiniteTask, so its actions must be Discrete")

    # The imports wait until they are needed, since most programs only step.

    def model(self, brief: int = 0) -> FiniteModel:
        """The exact model: every outcome of every action in every state.

        Args:
            brief: the brief's number.
        """
        from design_envs.core.enumeration import enumerate_model

        meter.current.guard("the exact model")
        return self._latest(enumerate_model, brief)

    def states(self, brief: int = 0) -> StateTable:
        """The observation and the mask of every state.

        Args:
            brief: the brief's number.
        """
        from design_envs.core.enumeration import enumerate_states

        meter.current.guard_briefs(self, [brief])
        return self._latest(enumerate_states, brief)

    def optimal_return(self, briefs: Ints) -> float:
        meter.current.guard("the optimum")
        return self._mean_optimum(briefs, self._solve)

    def _solve(self, briefs: list[int]) -> list[float]:
        """The optimum of each brief."""
        from design_envs.core.bellman import optimal_return

        optima = []
        for brief in briefs:
            optima.append(optimal_return(model := self.model(brief), self.horizon))
            if not is_ours(type(self).__module__):
                self.states(brief).require_distinct(model)
        return optima

    def _latest(self, make: Callable[[Any, int, int], Made], brief: int) -> Made:
        """Keep what was made for the latest brief alone, so that memory does not grow with the briefs."""
        kept: dict[str, tuple[int, Made]] = vars(self).setdefault("_kept", {})
        if make.__name__ not in kept or kept[make.__name__][0] != brief:
            kept[make.__name__] = brief, make(self, self.n_states, brief)
        return kept[make.__name__][1]
