"""Make a task's own methods ask the meter before they give out a held-out brief or an answer."""

import functools
import inspect
import sys
from collections.abc import Callable
from typing import Any

import numpy as np

from design_envs.core import meter
from design_envs.core.task import Rules, Task

_ANSWERS = {"model", "optimal_return", "optimal_returns", "pareto_front"}
# Of our own tasks' methods, these alone give nothing away. Any other, such as a new task's, is sealed.
_HARMLESS = {
    *("describe", "text", "picture", "info", "infos", "describe_action", "action_from", "close", "shortened"),
    *("brief", "states", "read", "action_of", "outcome_of", "check_finite", "greedy_scores"),
}


def seal_methods(kind: type[Task]) -> None:
    """Guard the public methods of a task's class. Outside a run they work as before.

    A method that takes a `brief` or `briefs` is refused for held-out ones.
    """
    for owner in kind.__mro__[:-1]:
        ours = owner.__module__.startswith("design_envs.")
        for name, method in list(vars(owner).items()):
            public = inspect.isfunction(method) and not name.startswith("_") and name not in Rules._fields
            if not public or hasattr(method, "sealed"):
                continue
            parameters = list(inspect.signature(method).parameters)
            briefs = (
                parameters[1:2] if name == "brief" else [p for p in parameters if p in ("brief", "briefs")]
            )
            is_answer = name in _ANSWERS or (ours and name not in _HARMLESS)
            if briefs or is_answer:
                setattr(owner, name, _guarded(method, briefs, is_answer))


def _guarded(method: Callable[..., Any], briefs: list[str], is_answer: bool) -> Callable[..., Any]:
    signature = inspect.signature(method)

    @functools.wraps(method)
    def guarded(task: Task, *arguments: Any, **keywords: Any) -> Any:
        if meter.current.counting and not _on_behalf_of_a_task(sys._getframe(1)):
            given = signature.bind(task, *arguments, **keywords).arguments
            for name in given.keys() & briefs:
                numbers = np.ravel(given[name])
                if numbers.dtype.kind in "iu":
                    meter.current.guard_briefs(task, numbers)
            if is_answer:
                meter.current.guard(f"task.{method.__name__}()")
        return method(task, *arguments, **keywords)

    vars(guarded)["sealed"] = True
    return guarded


def _on_behalf_of_a_task(caller: Any) -> bool:
    return caller.f_globals.get("__name__", "").startswith("design_envs.") or isinstance(
        caller.f_locals.get("self"), Task
    )
