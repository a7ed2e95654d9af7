"""Keep a search from spending its budget on designs that it has already tried."""

import numpy as np

from design_envs.core.arrays import Array, Floats
from design_envs.core.chance import below
from design_envs.core.compiled import inlined, kernel
from design_envs.evolution.genome import Genome
from design_envs.evolution.operators import changed

# In a space that is nearly used up, a repeat is let through after this many changes.
MAX_CHANGES = 32


def new_memory(designs: int) -> Array:
    """A hash set with room for `designs`."""
    return np.zeros(1 << (2 * designs).bit_length(), np.uint64)


@kernel
def make_new(genome: Genome, mutation: int, designs: Floats, memory: Array, chance: Array) -> None:
    """Mutate each design, a gene at a time, until it is not in `memory`, and add it there."""
    for design in designs:
        changes = 0
        while not _add(memory, design) and changes < MAX_CHANGES:
            gene = below(chance, len(design))
            design[gene] = changed(genome, mutation, gene, design[gene], chance)
            changes += 1


@kernel
def remember(designs: Floats, memory: Array) -> int:
    """Add `designs` to `memory`. Returns how many were not there."""
    added = 0
    for design in designs:
        added += _add(memory, design)
    return added


@inlined
def _add(memory: Array, design: Floats) -> bool:
    mark = np.uint64(1)
    for value in design:
        mark = (mark ^ np.float64(value + 0.0).view(np.uint64)) * np.uint64(0x9E3779B97F4A7C15)
        mark = (mark ^ (mark >> np.uint64(32))) * np.uint64(0xBF58476D1CE4E5B9)
        mark ^= mark >> np.uint64(29)
    last = np.uint64(len(memory) - 1)
    slot, mark = (mark >> np.uint64(1)) & last, mark | np.uint64(1)
    while memory[slot] != 0 and memory[slot] != mark:
        slot = (slot + np.uint64(1)) & last
    is_new: bool = memory[slot] == 0
    memory[slot] = mark
    return is_new
