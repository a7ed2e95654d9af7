"""NSGA-II on mixed genes. `ShadingGA-v0` runs the same `breed` and `survive`."""

from typing import Any

import numpy as np

from design_agents.search.history import History
from design_agents.search.protocol import Outcome, Search
from design_envs.core import checks
from design_envs.core.arrays import Floats
from design_envs.core.chance import new_stream
from design_envs.core.typed import typed
from design_envs.evolution.genome import REAL, Genome
from design_envs.evolution.novelty import make_new, new_memory, remember
from design_envs.evolution.nsga2 import MAX_POPULATION, breed, new_pool, scatter, survive
from design_envs.evolution.operators import Variation
from design_envs.parametric import Problem

FEW_VALUES = 16


def usual_setting(genome: Genome, distinct: bool) -> dict[str, Any]:
    """Deb's operators and rates, or gentler ones where every gene has few values.

    There, each mutation is a long jump, and repeats are so common that `distinct` mutates most children.
    """
    rate = min(1 / len(genome.kinds), 0.5)
    usual = {
        "crossover": "blend",
        "crossover_rate": 0.9,
        "mutation": "creep",
        "mutation_rate": rate,
        "tournament": 2,
    }
    if distinct and np.all((genome.kinds != REAL) & (genome.high - genome.low < FEW_VALUES)):
        return {**usual, "crossover_rate": 0.3, "mutation": "reset", "mutation_rate": rate / 10}
    return usual


class NSGA2:
    """Evolves a population towards the Pareto front, and keeps every design that it evaluates.

    Args:
        problem: The problem to search.
        seed: The same seed gives the same search.
        population: How many designs survive each generation.
        distinct: Mutate a child that repeats an earlier design until it is new, if a new one is left nearby.
        **setting: Any of `crossover`, `crossover_rate`, `mutation`, `mutation_rate` and `tournament`. The
            defaults suit the problem's parameters.
    """

    @typed
    def __init__(
        self,
        problem: Problem,
        seed: int = 0,
        population: int = 100,
        distinct: bool = True,
        **setting: Any,
    ) -> None:
        genes = len(problem.genome.kinds)
        usual = usual_setting(problem.genome, distinct)
        for name in setting:
            checks.one_of("a setting", name, usual)
        self.problem, self.distinct = problem, distinct
        self.size = checks.whole_number("population", population, 2, MAX_POPULATION)
        self.variation = Variation.of(**{**usual, **setting})
        self.evaluations = 0
        self._chance = new_stream(checks.seed(seed))
        self._pool = new_pool(2 * self.size, genes, len(problem.signs))
        self._batches: list[tuple[Floats, Floats, Floats]] = []
        self._tried = [np.empty((0, genes))]
        self._memory, self._room = new_memory(0), 0

    @property
    def population(self) -> Floats:
        """The genes of the present population, best first."""
        return self._pool.genes[: min(self.size, self.evaluations)].copy()

    @property
    def history(self) -> History:
        """Every design that `run` has evaluated. It outlives an error in the evaluator."""
        return History.of(self.problem, self._batches)

    def run(self, evaluations: int) -> History:
        """Go on with the search, a generation at a time.

        Args:
            evaluations: How many more designs to evaluate.

        Returns:
            Every design so far.
        """
        end = self.evaluations + checks.whole_number("evaluations", evaluations)
        while self.evaluations < end:
            children = self.ask(min(self.size, end - self.evaluations))
            figures, violations = self.problem.measure(children)
            self._batches.append((children, figures, violations))
            self.tell(children, Outcome(self.problem.losses(figures), violations))
        return self.history

    def ask(self, count: int) -> Floats:
        """Breed children, to evaluate and then `tell`.

        Args:
            count: How many, up to the size of the population.

        Returns:
            Their genes, a row each.
        """
        genome, pool, parents = self.problem.genome, self._pool, min(self.size, self.evaluations)
        children = np.empty((count, len(genome.kinds)))
        if parents < self.size:
            scatter(genome, children, self._chance)
        else:
            breed(genome, self.variation, pool.genes[:parents], children, self._chance)
        if self.distinct:
            self._make_room(count)
            make_new(genome, self.variation.mutation, children, self._memory, self._chance)
        return children

    def tell(self, children: Floats, outcome: Outcome) -> None:
        """Let the best of parents and children survive.

        Args:
            children: The genes that `ask` gave.
            outcome: Their losses and violations.
        """
        pool, parents, count = self._pool, min(self.size, self.evaluations), len(children)
        losses, violations = outcome
        self._tried.append(children)
        self.evaluations += count

        newcomers = slice(parents, parents + count)
        pool.genes[newcomers], pool.violations[newcomers] = children, violations
        pool.losses[newcomers] = losses
        pool.losses[newcomers][violations == np.inf] = 0
        survive(pool, parents + count)

    def _make_room(self, count: int) -> None:
        self._room -= count
        if self._room < 0:
            self._room = 3 * self.evaluations + 16 * self.size
            self._memory = new_memory(self.evaluations + count + self._room)
            remember(np.concatenate(self._tried), self._memory)


def nsga2(
    problem: Problem,
    budget: int,
    seed: int,
    *,
    population: int | None = None,
    crossover: str | None = None,
    crossover_rate: float | None = None,
    mutation: str | None = None,
    mutation_rate: float | None = None,
    tournament: int | None = None,
) -> Search:
    """`NSGA2` as a method. With one objective it is an elitist GA on the parameters themselves.

    The population is by default a fiftieth of the budget, from 12 to 100, so that it has time to evolve.
    """
    given = {
        "population": min(max(budget // 50, 12), 100) if population is None else population,
        "crossover": crossover,
        "crossover_rate": crossover_rate,
        "mutation": mutation,
        "mutation_rate": mutation_rate,
        "tournament": tournament,
    }
    settings: dict[str, Any] = {name: value for name, value in given.items() if value is not None}
    search = NSGA2(problem, seed, **settings)
    while True:
        children = search.ask(search.size)
        search.tell(children, (yield children))
