"""Run pymoo's algorithms on our problems."""

from typing import Any

import numpy as np

from design_agents.search.problem import History, Problem
from design_envs.core.arrays import Floats
from design_envs.evolution.genome import REAL
from design_envs.extras import require

require("pymoo", "pymoo", "The pymoo adapter")

import pymoo.core.problem  # noqa: E402
import pymoo.core.repair  # noqa: E402


class PymooProblem(pymoo.core.problem.Problem):  # type: ignore[misc]
    """A pymoo `Problem` that keeps every design it evaluates.

    Most of pymoo's algorithms vary real numbers, so each whole value of a gene owns an interval of length 1,
    and `genes` rounds. Give an algorithm `repair=Rounding()`, so that it can tell its duplicates.
    pymoo minimises: `F` is the objectives times their signs.
    """

    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        self._whole = problem.genome.kinds != REAL
        self._batches: list[tuple[Floats, Floats, Floats]] = []
        super().__init__(
            n_var=len(self._whole),
            n_obj=len(problem.signs),
            n_ieq_constr=int(problem.violation is not None),
            xl=problem.genome.low - 0.5 * self._whole,
            xu=problem.genome.high + 0.5 * self._whole,
        )

    @property
    def history(self) -> History:
        """Every design evaluated so far."""
        return History.of(self.problem, self._batches)

    def genes(self, variables: Floats) -> Floats:
        """The designs that pymoo's `X` stands for."""
        genome = self.problem.genome
        genes: Floats = np.where(self._whole, np.rint(variables), variables).clip(genome.low, genome.high)
        return genes + 0.0  # rounding can give -0.0

    def _evaluate(self, variables: Floats, out: dict[str, Any], *args: Any, **kwargs: Any) -> None:
        genes = self.genes(variables)
        objectives, violations = self.problem.measure(genes)
        self._batches.append((genes, objectives, violations))
        out["F"] = np.where(np.isfinite(violations)[:, None], objectives * self.problem.signs, np.inf)
        if self.n_ieq_constr:
            out["G"] = violations


class Rounding(pymoo.core.repair.Repair):  # type: ignore[misc]
    """Moves each of pymoo's candidates onto the design that it stands for."""

    def _do(self, problem: PymooProblem, variables: Floats, **kwargs: Any) -> Floats:
        return problem.genes(variables)


def pymoo_nsga2(problem: Problem, evaluations: int, seed: int = 0, population: int = 100) -> History:
    """pymoo's NSGA-II with its default operators. It finishes the generation in which the budget ends."""
    from pymoo.algorithms.moo.nsga2 import NSGA2
    from pymoo.optimize import minimize

    adapted = PymooProblem(problem)
    minimize(adapted, NSGA2(pop_size=population, repair=Rounding()), ("n_eval", evaluations), seed=seed)
    return adapted.history
