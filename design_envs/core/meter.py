"""The hook through which a benchmark counts steps, and keeps the model and the optimum from a learner.

`current` holds for the whole process, so it also sees the environments that an agent makes for itself.
"""

import contextlib
import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from design_envs.core.arrays import Ints

UNLIMITED = 2**62
# A meter reaches no other process. While this variable names a file, a new process makes it and refuses.
REFUSALS = "DESIGN_ENVS_REFUSALS"
ANOTHER_PROCESS = (
    "an environment was used in another process, where its steps cannot be counted; use "
    "gymnasium.make_vec(env.spec, n), which steps a whole batch in this one"
)


class BudgetSpent(Exception):
    """A step was refused, because it would pass the budget."""


class Meter:
    """Counts nothing and allows everything. A benchmark sets `current` to one that does more."""

    counting = False  # `spend` is called only if this is true

    def __init__(self) -> None:
        self.left = np.array([UNLIMITED])  # an array, so that compiled samplers can count in it too

    def spend(self, steps: int) -> None:
        """Called before steps are taken. An episode that is started and never stepped counts as one."""

    def guard(self, what: str) -> None:
        """Called before the exact model or an optimum is given out."""

    def guard_briefs(self, task: Any, briefs: Ints | Sequence[int]) -> None:
        """Called before these briefs of a task are used."""


class _Refusal(Meter):
    counting = True

    def __init__(self) -> None:
        pass

    def __getattr__(self, name: str) -> Any:  # `left`
        self.guard(name)

    def spend(self, steps: int) -> None:
        self.guard("a step")

    def guard(self, what: str) -> None:
        with contextlib.suppress(KeyError, OSError):
            Path(os.environ[REFUSALS]).touch()
        raise RuntimeError(ANOTHER_PROCESS)


def _start_process() -> None:
    global current
    if REFUSALS in os.environ:
        current = _Refusal()


current = Meter()
_start_process()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_start_process)


@contextlib.contextmanager
def using(meter: Meter) -> Iterator[None]:
    """Make `meter` the current one within the block."""
    global current
    outer, current = current, meter
    try:
        yield
    finally:
        current = outer


def paused() -> contextlib.AbstractContextManager[None]:
    """Leave out of the count the steps that the package takes for its own checks."""
    return using(Meter())
