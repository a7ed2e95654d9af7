"""The search methods by name, and which of them suits a problem."""

import inspect
from typing import Any

from design_agents.search.protocol import Method, Search
from design_envs._support.imports import load_object
from design_envs.core.checks import one_of
from design_envs.parametric import Problem

METHODS = {
    "enumeration": "sampling:enumeration",
    "random-search": "sampling:random_search",
    "hill-climbing": "local:hill_climbing",
    "stepping": "local:stepping",
    "bisection": "local:bisection",
    "ga": "genetic:genetic_algorithm",
    "nsga2": "nsga2:nsga2",
    "cma-es": "pymoo_adapter:cma_es",
    "differential-evolution": "pymoo_adapter:differential_evolution",
    "particle-swarm": "pymoo_adapter:particle_swarm",
    "sms-emoa": "pymoo_adapter:sms_emoa",
}


def method_named(name: str) -> Method:
    """Raises `MissingExtraError` for one of pymoo's, if that is not installed."""
    method: Method = load_object(f"design_agents.search.{METHODS[one_of('method', name, METHODS)]}")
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
