"""Mixed genes. A design is a row of floats, in which every gene but a real one holds a whole number."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from design_envs.core import checks
from design_envs.core.arrays import Array, Floats, Ints
from design_envs.core.chance import below, uniform
from design_envs.core.compiled import inlined

# Integers have an order, choices have none, and a circular gene's last value lies next to its first.
KINDS = ("real", "integer", "choice", "circular")
REAL, INTEGER, CHOICE, CIRCULAR = range(4)


class Genome(NamedTuple):
    """The kind and the inclusive range of each gene. Make one with `Genome.of`."""

    kinds: Ints
    low: Floats
    high: Floats

    @staticmethod
    def of(genes: Sequence[tuple[str, float, float]]) -> "Genome":
        """From `(kind, low, high)` for each gene."""
        if not genes:
            raise ValueError("a genome needs at least one gene")
        for place, (kind, low, high) in enumerate(genes):
            checks.one_of(f"the kind of gene {place}", kind, KINDS)
            checks.number(
                f"the high end of gene {place}", high, checks.number(f"the low end of gene {place}", low)
            )
            if kind != "real" and (low != math.floor(low) or high != math.floor(high)):
                raise ValueError(f"gene {place} is {kind}, so its ends must be whole, not {low} and {high}")
        kinds, lows, highs = zip(*genes, strict=True)
        return Genome(
            np.array([KINDS.index(kind) for kind in kinds]), np.array(lows, float), np.array(highs, float)
        )


@inlined
def random_value(genome: Genome, gene: int, chance: Array) -> float:
    """Any value of a gene, all equally likely."""
    low, span = genome.low[gene], genome.high[gene] - genome.low[gene]
    value: float = low + (
        span * uniform(chance) if genome.kinds[gene] == REAL else below(chance, int(span) + 1)
    )
    return value


@inlined
def into_range(genome: Genome, gene: int, value: float) -> float:
    """The nearest value that a gene can take."""
    low, high = genome.low[gene], genome.high[gene]
    if genome.kinds[gene] != REAL:
        value = np.rint(value)
    inside: float = (
        low + (value - low) % (high - low + 1)
        if genome.kinds[gene] == CIRCULAR
        else min(max(value, low), high)
    )
    return inside
