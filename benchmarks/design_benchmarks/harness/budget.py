"""Count an agent's steps, and keep the exact model, the optimum and held-out briefs from a learner.

A budget holds for the whole process, so it also counts the environments that an agent makes or copies for
itself. It guards against mistakes, not against an agent that sets out to cheat.
"""

import contextlib
import threading
from collections.abc import Callable, Iterator, Sequence
from typing import Any, ClassVar

from design_envs.core import meter
from design_envs.core.arrays import Ints
from design_envs.core.env import DesignEnv
from design_envs.core.meter import BudgetSpent


class SealedError(RuntimeError):
    """A learner asked for the model, the optimum or a held-out brief."""


class Budget(meter.Meter):
    """So many steps. An episode that is started and never stepped costs one too.

    Args:
        steps: How many steps may be taken.
        env: The environment that the agent was given. A learner may use its briefs and no others.
        sealed: Whether the agent is a learner, and not one that declares `reads_model`.
    """

    counting = True
    activity: ClassVar[int] = 0  # rises with any step in the process, which shows that a run has not hung

    def __init__(self, steps: int, env: DesignEnv, sealed: bool) -> None:
        super().__init__()
        self.left[0] = self._steps = steps
        self._env, self.sealed = env, sealed
        self.also_allowed: Sequence[int] = ()
        self.before_step: Callable[[], None] = lambda: None
        self._outer: Budget | None = None
        self._outers_threads: set[threading.Thread] = set()

    @property
    def spent(self) -> int:
        """The steps so far."""
        return self._steps - int(self.left[0])

    @contextlib.contextmanager
    def aside(self, steps: int = meter.UNLIMITED, sealed: bool = False) -> Iterator["Budget"]:
        """Put another budget in force. Threads that the agent has running still spend from this one."""
        Budget.activity += 1
        inner = Budget(steps, self._env, sealed)
        inner._outer, inner._outers_threads = self, {*threading.enumerate()} - {threading.current_thread()}
        with meter.using(inner):
            yield inner

    def spend(self, steps: int) -> None:
        if self._outer is not None and threading.current_thread() in self._outers_threads:
            self._outer.spend(steps)
            return
        self.before_step()
        with _counting:
            Budget.activity += 1
            if steps > self.left[0]:
                raise BudgetSpent("the budget of steps is spent")
            self.left[0] -= steps

    def guard(self, what: str) -> None:
        if self.sealed:
            raise SealedError(f"a learner may not read {what}; a planner declares reads_model = True")

    def guard_briefs(self, task: Any, briefs: Ints | Sequence[int]) -> None:
        if not self.sealed:
            return
        own, given, train = self._env.task, self._env.episodes.brief_pool, task.briefs["train"]
        narrowed = type(task).__name__ == type(own).__name__ and len(given) < len(own.briefs["train"])
        if narrowed and not all(map({*given, *self.also_allowed}.__contains__, briefs)):
            raise SealedError(
                f"a learner may use only the {len(given)} training briefs that it was given; "
                "gymnasium.make(env.spec) and gymnasium.make_vec(env.spec, n) keep to them"
            )
        if briefs is not train and not all(int(one) in train or one in self.also_allowed for one in briefs):
            self.guard("a test or validation brief")


_counting = threading.Lock()
