"""Run pymoo's algorithms on our problems."""

import itertools
from collections.abc import Callable
from typing import Any

import numpy as np

from design_agents.search.history import History
from design_agents.search.protocol import Method, Outcome, Search, require_one_objective
from design_envs._support.extras import require
from design_envs.core.arrays import Floats
from design_envs.core.checks import number, whole_number
from design_envs.evolution.genome import REAL
from design_envs.evolution.nsga2 import MAX_POPULATION
from design_envs.parametric import Problem
from design_envs.parametric.evaluator import keys_of

require("pymoo", "pymoo", "The pymoo adapter")

import pymoo.core.problem  # noqa: E402
import pymoo.core.repair  # noqa: E402

HUGE = 1e100
# An algorithm that has settled on whole values can go on for ever without a new design.
STALE_ROUNDS = 3


class PymooProblem(pymoo.core.problem.Problem):  # type: ignore[misc]
    """A pymoo `Problem` that keeps every design it evaluates.

    Most of pymoo's algorithms vary real numbers, so each whole value of a gene owns an interval of length 1,
    and `genes` rounds. Give an algorithm `repair=Rounding()`, so that it can tell its duplicates.
    pymoo minimises: `F` is the objectives times their signs.

    Args:
        problem: The problem that pymoo is to search.
    """

    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        self._whole = problem.genome.kinds != REAL
        self._batches: list[tuple[Floats, Floats, Floats]] = []
        super().__init__(
            n_var=len(self._whole),
            n_obj=len(problem.signs),
            n_ieq_constr=int(problem.constrained),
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
        figures, violations = self.problem.measure(genes)
        self._batches.append((genes, figures, violations))
        out.update(self.answer(Outcome(self.problem.losses(figures), violations)))

    def answer(self, outcome: Outcome) -> dict[str, Floats]:
        """pymoo's `F` and `G`. Its algorithms do arithmetic on them, so a failure is huge but finite."""
        losses = np.where(np.isfinite(outcome.violations)[:, None], outcome.losses, HUGE)
        return {"F": losses} | (
            {"G": outcome.violations.clip(max=HUGE)[:, None]} if self.n_ieq_constr else {}
        )


class Rounding(pymoo.core.repair.Repair):  # type: ignore[misc]
    """Moves each of pymoo's candidates onto the design that it stands for."""

    def _do(self, problem: PymooProblem, variables: Floats, **kwargs: Any) -> Floats:
        return problem.genes(variables)


def pymoo_nsga2(problem: Problem, evaluations: int, seed: int = 0, population: int = 100) -> History:
    """pymoo's NSGA-II with its default operators. It finishes the generation in which the budget ends.

    Args:
        problem: The problem to search.
        evaluations: The budget.
        seed: The same seed gives the same search.
        population: The size of a generation.

    Returns:
        Every design that was evaluated.
    """
    from pymoo.algorithms.moo.nsga2 import NSGA2
    from pymoo.optimize import minimize

    adapted = PymooProblem(problem)
    minimize(adapted, NSGA2(pop_size=population, repair=Rounding()), ("n_eval", evaluations), seed=seed)
    return adapted.history


def pymoo_method(make: Callable[[], Any]) -> Method:
    """Turn any of pymoo's algorithms into a search method, which restarts it whenever it is done.

    Args:
        make: A function that returns a new algorithm.

    Returns:
        A `method` for `optimize` or `Searcher`.
    """

    def pymoo(problem: Problem, budget: int, seed: int) -> Search:
        return _drive(PymooProblem(problem), seed, lambda restarts, random: make())

    return pymoo


def _drive(adapted: PymooProblem, seed: int, make: Callable[[int, np.random.Generator], Any]) -> Search:
    from pymoo.core.termination import NoTermination

    random, seen = np.random.default_rng(seed), set[bytes]()
    for restarts in itertools.count():
        algorithm = make(restarts, random)
        algorithm.setup(adapted, termination=NoTermination(), seed=int(random.integers(1, 2**31)))
        stale = 0
        while stale < STALE_ROUNDS and algorithm.has_next() and (asked := algorithm.ask()) is not None:
            genes, before = adapted.genes(np.atleast_2d(asked.get("X"))), len(seen)
            seen.update(keys_of(genes))
            stale = stale + 1 if len(seen) == before else 0
            outcome = yield genes
            algorithm.evaluator.eval(_Answered(adapted, outcome), asked)
            algorithm.tell(asked)


class _Answered(pymoo.core.problem.Problem):  # type: ignore[misc]
    """Hands pymoo a known outcome. Its own `StaticProblem` would copy the user's whole model each round."""

    def __init__(self, adapted: PymooProblem, outcome: Outcome) -> None:
        super().__init__(n_var=adapted.n_var, n_obj=adapted.n_obj, n_ieq_constr=adapted.n_ieq_constr)
        self._answer = adapted.answer(outcome)

    def _evaluate(self, variables: Floats, out: dict[str, Any], *args: Any, **kwargs: Any) -> None:
        out.update(self._answer)


class _Penalised(PymooProblem):
    """pymoo's CMA-ES gives all infeasible designs one fitness. Here they rank last, by their violation."""

    def __init__(self, problem: Problem) -> None:
        super().__init__(problem)
        self.n_ieq_constr = 0

    def answer(self, outcome: Outcome) -> dict[str, Floats]:
        violations = outcome.violations[:, None].clip(max=1e30)
        return {"F": np.where(violations > 0, HUGE * (1 + violations), outcome.losses)}


def cma_es(problem: Problem, budget: int, seed: int, *, sigma: float = 0.25) -> Search:
    """CMA-ES. `sigma` is its first step, as a share of each range. Each restart has a larger population."""
    from pymoo.algorithms.soo.nonconvex.cmaes import CMAES

    require_one_objective(problem, "cma-es")
    if len(problem.parameters) < 2:
        raise ValueError("cma-es needs at least two parameters")
    adapted, step = _Penalised(problem), number("sigma", sigma, 1e-9, 0.5)

    def make(restarts: int, random: np.random.Generator) -> Any:
        return CMAES(
            x0=random.uniform(adapted.xl, adapted.xu),
            sigma=step,
            pop_size=int(4 + 3 * np.log(adapted.n_var)) * 2 ** min(restarts, 5),
            randn=lambda *shape: random.standard_normal(shape),  # and not numpy's global generator
        )

    return _drive(adapted, seed, make)


def differential_evolution(problem: Problem, budget: int, seed: int, *, population: int = 30) -> Search:
    """Differential evolution, with pymoo's defaults."""
    from pymoo.algorithms.soo.nonconvex.de import DE

    require_one_objective(problem, "differential-evolution")
    return _with_population(DE, problem, seed, population)


def particle_swarm(problem: Problem, budget: int, seed: int, *, population: int = 25) -> Search:
    """A particle swarm, with pymoo's defaults."""
    from pymoo.algorithms.soo.nonconvex.pso import PSO

    require_one_objective(problem, "particle-swarm")
    return _with_population(PSO, problem, seed, population)


def sms_emoa(problem: Problem, budget: int, seed: int, *, population: int = 100) -> Search:
    """SMS-EMOA, which selects by hypervolume."""
    from pymoo.algorithms.moo.sms import SMSEMOA

    if len(problem.objectives) == 1:
        raise ValueError("sms-emoa needs several objectives")
    return _with_population(SMSEMOA, problem, seed, population)


def _with_population(algorithm: Any, problem: Problem, seed: int, population: int) -> Search:
    size = whole_number("population", population, 6, MAX_POPULATION)
    return _drive(PymooProblem(problem), seed, lambda restarts, random: algorithm(pop_size=size))
