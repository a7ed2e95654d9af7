"""Holland's genetic algorithm: designs as strings of bits, bred by a roulette wheel."""

import numpy as np

from design_envs.core.arrays import Array, Floats, Ints
from design_envs.core.chance import uniform
from design_envs.core.compiled import kernel
from design_envs.evolution.genome import REAL, Genome
from design_envs.evolution.operators import ONE_POINT, RESET, cross, mutate

# Where fitness must be shifted, the weakest design keeps this share of the fitnesses' spread.
FLOOR = 0.05


class Coding:
    """Plain binary, highest bit first. A real gene takes `bits`, and a whole one as few as hold its values.

    The codes are spread evenly over a gene's range, so every string of bits is a design.
    """

    def __init__(self, genome: Genome, bits: int) -> None:
        self._genome, self._whole = genome, genome.kinds != REAL
        needed = [max(int(span).bit_length(), 1) for span in genome.high - genome.low]
        widths = np.where(self._whole, needed, bits)
        self._gene = np.repeat(np.arange(len(widths)), widths)
        self._worth = 2.0 ** (np.cumsum(widths)[self._gene] - np.arange(widths.sum()) - 1)
        self._firsts = np.cumsum(widths) - widths
        codes, span = 2.0**widths, genome.high - genome.low
        self._unit = np.where(self._whole, (span + 1) / codes, span / (codes - 1))
        self.bits = Genome.of([("choice", 0, 1)] * len(self._gene))

    def decode(self, strings: Floats) -> Floats:
        offsets = np.add.reduceat(strings * self._worth, self._firsts, axis=1) * self._unit
        return np.minimum(
            self._genome.low + np.where(self._whole, np.floor(offsets), offsets), self._genome.high
        )

    def encode(self, genes: Floats) -> Floats:
        codes = (genes - self._genome.low) / self._unit
        return np.asarray(
            np.where(self._whole, np.ceil(codes), np.rint(codes))[:, self._gene] // self._worth % 2
        )


def wheel(fitness: Floats, violations: Floats) -> Floats:
    """The width of each design's slot: its fitness, shifted up if any is negative or all are zero.

    Infeasible designs have no slot, unless all are: then the less violation, the fitter.
    """
    eligible = violations == 0
    if not eligible.any():
        eligible, fitness = violations < np.inf, -violations
    if not eligible.any():
        return np.ones(len(fitness))
    least, most = fitness[eligible].min(), fitness[eligible].max()
    if least == most:
        return np.asarray(eligible, float)
    shift = 0 if least >= 0 else FLOOR * (most - least) - least
    return np.asarray(np.where(eligible, fitness + shift, 0.0))


@kernel
def spin(slots: Floats, count: int, chance: Array) -> Ints:
    """`count` places, each drawn in proportion to its slot."""
    edges, places = np.cumsum(slots), np.empty(count, np.int64)
    for turn in range(count):
        places[turn] = min(np.searchsorted(edges, uniform(chance) * edges[-1], "right"), len(slots) - 1)
    return places


@kernel
def vary(bits: Genome, strings: Floats, crossover_rate: float, mutation_rate: float, chance: Array) -> None:
    """Turn parents into children, in place: cross each pair at one point, then flip each bit by chance."""
    for place in range(1, len(strings), 2):
        if uniform(chance) < crossover_rate:
            cross(bits, ONE_POINT, strings[place - 1], strings[place], chance)
    for string in strings:
        mutate(bits, RESET, mutation_rate, string, chance)
