"""NSGA-II on mixed genes. `ShadingGA-v0` runs the same `breed` and `survive`."""

import numpy as np

from design_agents.search.problem import History, Problem
from design_envs.core.arrays import Floats
from design_envs.core.chance import new_stream
from design_envs.core.checks import one_of, whole_number
from design_envs.evolution.novelty import make_new, new_memory, remember
from design_envs.evolution.nsga2 import MAX_POPULATION, breed, new_pool, scatter, survive
from design_envs.evolution.operators import Variation


class NSGA2:
    """Evolves a population towards the Pareto front, and keeps every design that it evaluates.

    `mutation_rate` is for each gene, and by default one over their count. With `distinct`, a child that
    repeats an earlier design is mutated until it is new, as far as new designs are left nearby.
    """

    def __init__(
        self,
        problem: Problem,
        seed: int = 0,
        population: int = 100,
        crossover: str = "blend",
        crossover_rate: float = 0.9,
        mutation: str = "creep",
        mutation_rate: float | None = None,
        tournament: int = 2,
        distinct: bool = True,
    ) -> None:
        if len(problem.signs) == 0:
            raise ValueError("a problem needs at least one objective")
        genes = len(problem.genome.kinds)
        rate = min(1 / genes, 0.5) if mutation_rate is None else mutation_rate
        self.problem, self.distinct = problem, distinct
        self.size = whole_number("population", population, 2, MAX_POPULATION)
        self.variation = Variation.of(crossover, crossover_rate, mutation, rate, tournament)
        self.evaluations = 0
        self._signs = np.array([one_of("a sign", sign, (1, -1)) for sign in problem.signs], float)
        self._chance = new_stream(whole_number("seed", seed, 0))
        self._pool = new_pool(2 * self.size, genes, len(problem.signs))
        self._batches: list[tuple[Floats, Floats, Floats]] = []
        self._memory, self._room = new_memory(0), 0

    @property
    def population(self) -> Floats:
        """The genes of the present population, best first."""
        return self._pool.genes[: min(self.size, self.evaluations)].copy()

    @property
    def history(self) -> History:
        """Every design evaluated so far. It outlives an error in the evaluator."""
        return History.of(self.problem, self._batches)

    def run(self, evaluations: int) -> History:
        """Evaluate this many more designs, a generation at a time."""
        end = self.evaluations + whole_number("evaluations", evaluations)
        while self.evaluations < end:
            self._generation(min(self.size, end - self.evaluations))
        return self.history

    def _generation(self, count: int) -> None:
        genome, pool, parents = self.problem.genome, self._pool, min(self.size, self.evaluations)
        children = np.empty((count, len(genome.kinds)))
        if parents < self.size:
            scatter(genome, children, self._chance)
        else:
            breed(genome, self.variation, pool.genes[:parents], children, self._chance)
        if self.distinct:
            self._make_room(count)
            make_new(genome, self.variation.mutation, children, self._memory, self._chance)

        objectives, violations = self.problem.measure(children)
        self._batches.append((children, objectives, violations))
        self.evaluations += count

        newcomers = slice(parents, parents + count)
        pool.genes[newcomers], pool.violations[newcomers] = children, violations
        pool.losses[newcomers] = objectives * self._signs
        pool.losses[newcomers][violations == np.inf] = 0
        survive(pool, parents + count)

    def _make_room(self, count: int) -> None:
        self._room -= count
        if self._room < 0:
            self._room = 3 * self.evaluations + 16 * self.size
            self._memory = new_memory(self.evaluations + count + self._room)
            remember(self.history.genes, self._memory)
