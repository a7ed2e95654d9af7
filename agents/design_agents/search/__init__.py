"""Search methods, whose budget is counted in evaluations of designs."""

from design_agents.search.nsga2 import NSGA2
from design_agents.search.problem import History, Problem, building_problem

__all__ = ["NSGA2", "History", "Problem", "building_problem"]
