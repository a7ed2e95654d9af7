"""Selection, crossover and mutation on mixed genes."""

from typing import NamedTuple

import numpy as np

from design_envs.core import checks
from design_envs.core.arrays import Array, Floats
from design_envs.core.chance import below, uniform
from design_envs.core.compiled import inlined
from design_envs.evolution.genome import CHOICE, CIRCULAR, INTEGER, REAL, Genome, into_range, random_value

CROSSOVERS = ("one-point", "two-point", "uniform", "blend")
ONE_POINT, TWO_POINT, UNIFORM, BLEND = range(4)
MUTATIONS = ("reset", "creep")
RESET, CREEP = range(2)

# Deb's distribution indices: the larger, the closer a child stays to its parent.
BLEND_INDEX, CREEP_INDEX = 15.0, 20.0


class Variation(NamedTuple):
    """How children are made. Make one with `Variation.of`."""

    crossover: int
    crossover_rate: float  # for a pair of parents
    mutation: int
    mutation_rate: float  # for a gene
    tournament: int

    @staticmethod
    def of(
        crossover: str, crossover_rate: float, mutation: str, mutation_rate: float, tournament: int
    ) -> "Variation":
        """From the names in `CROSSOVERS` and `MUTATIONS`."""
        return Variation(
            CROSSOVERS.index(checks.one_of("crossover", crossover, CROSSOVERS)),
            checks.number("crossover_rate", crossover_rate, 0, 1),
            MUTATIONS.index(checks.one_of("mutation", mutation, MUTATIONS)),
            checks.number("mutation_rate", mutation_rate, 0, 1),
            checks.whole_number("tournament", tournament, most=1000),
        )


@inlined
def tournament(population: int, entrants: int, chance: Array) -> int:
    """The winner's place in a population that is sorted best first."""
    winner = population
    for _ in range(entrants):
        winner = min(winner, below(chance, population))
    return winner


@inlined
def cross(genome: Genome, method: int, first: Floats, second: Floats, chance: Array) -> None:
    """Turn two parents into two children, in place."""
    genes = len(first)
    if method in (ONE_POINT, TWO_POINT):
        cut = 1 + below(chance, genes - 1)
        other = 1 + below(chance, genes) if method == TWO_POINT else genes
        for gene in range(min(cut, other), max(cut, other)):
            first[gene], second[gene] = second[gene], first[gene]
        return
    for gene in range(genes):
        one, two = first[gene], second[gene]
        if method == BLEND and genome.kinds[gene] != CHOICE and one != two and uniform(chance) < 0.5:
            one, two = _blend(genome, gene, one, two, chance)
        swap = uniform(chance) < 0.5
        first[gene], second[gene] = two if swap else one, one if swap else two


@inlined
def _blend(genome: Genome, gene: int, one: float, two: float, chance: Array) -> tuple[float, float]:
    """Simulated binary crossover: the children lie evenly about their parents' middle."""
    if genome.kinds[gene] == CIRCULAR:
        turn = genome.high[gene] - genome.low[gene] + 1
        two -= turn * np.rint((two - one) / turn)
    luck = uniform(chance)
    spread = (2 * luck if luck <= 0.5 else 0.5 / (1 - luck)) ** (1 / (BLEND_INDEX + 1))
    middle, reach = (one + two) / 2, spread * (two - one) / 2
    return into_range(genome, gene, middle - reach), into_range(genome, gene, middle + reach)


@inlined
def mutate(genome: Genome, method: int, rate: float, design: Floats, chance: Array) -> None:
    """Change each gene with probability `rate`."""
    for gene in range(len(design)):
        if uniform(chance) < rate:
            design[gene] = changed(genome, method, gene, design[gene], chance)


@inlined
def changed(genome: Genome, method: int, gene: int, value: float, chance: Array) -> float:
    """Another value of a gene: any other by `RESET`, a nearby one by `CREEP`. Choices always reset."""
    kind, low, span = genome.kinds[gene], genome.low[gene], genome.high[gene] - genome.low[gene]
    if kind == REAL and method == RESET:
        return random_value(genome, gene, chance)
    if kind == CHOICE or method == RESET:
        return float(low + (value - low + 1 + below(chance, int(span))) % (span + 1))
    step = span * (1 - (1 - uniform(chance)) ** (1 / (CREEP_INDEX + 1)))  # polynomial mutation
    if kind != REAL:
        step = max(np.rint(step), 1.0)
    upward = uniform(chance) < 0.5
    if kind == INTEGER and (value == low or value == low + span):
        upward = value == low
    return into_range(genome, gene, value + step if upward else value - step)
