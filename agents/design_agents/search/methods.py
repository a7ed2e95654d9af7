"""The search methods by name, and which of them suits a problem."""

import inspect
from typing import Any

from design_agents.search.protocol import Method, Search
from design_agents.table import METHODS
from design_envs.core.checks import one_of
from design_envs.parametric import Problem


def method_named(name: str) -> Method:
    """Raises `MissingExtraError` for one of pymoo's, if that is not installed."""
    method: Method = METHODS[one_of("method", name, METHODS)].load(f"The method {name}")
    return method


def settings_of(method: Method) -> dict[str, Any]:
    """A method's settings, with their defaults."""
    parameters = inspect.signature(method).parameters.values()
    return {each.name: each.default for each in parameters if each.kind is each.KEYWORD_ONLY}


def begin(method: str | Method, problem: Problem, budget: int, seed: int, settings: dict[str, Any]) -> Search:
    function = method if callable(method) else method_named(method)
    known = settings_of(function)
    if unknown := settings.keys() - known:
        raise ValueError(f"{method} has no setting {min(unknown)!r}; it has {', '.join(known) or 'none'}")
    return function(problem, budget, seed, **settings)


def sensible_method(problem: Problem, budget: int) -> str:
    """Enumeration where the budget covers the space. Otherwise NSGA-II, which takes any problem."""
    return "enumeration" if problem.size <= budget else "nsga2"
