"""The actions that `Shading-v0` and `MOShading-v0` share: set one gene, or stop."""

from typing import Any, NamedTuple

import numpy as np

from design_envs.core.arrays import Array, Ints
from design_envs.core.compiled import inlined
from design_envs.core.task import State
from design_envs.shading.building import GENE_NAMES, OBJECTIVES, Building
from design_envs.shading.factors import GENES


class Edits(NamedTuple):
    """Action `first[gene] + value` sets a gene. The action after all of those stops."""

    first: Ints
    gene: Ints  # of each action but the last


def edits_of(building: Building) -> Edits:
    return Edits(np.cumsum([0, *building.sizes]), np.repeat(np.arange(GENES), building.sizes))


def action_names(building: Building) -> tuple[str, ...]:
    names = [
        f"{gene}={value:g}" if isinstance(value, float) else f"{gene}={value}"
        for gene, values in zip(GENE_NAMES, building.choices, strict=True)
        for value in values
    ]
    return (*names, "stop")


def actions_between(edits: Edits, start: Ints, goal: Ints) -> list[int]:
    """The fewest actions that turn one row of genes into another, and then stop."""
    return [*(edits.first[:-1] + goal)[start != goal].tolist(), len(edits.gene)]


def described(building: Building, genes: Ints) -> dict[str, Any]:
    """A design and its figures, as plain JSON values."""
    return {**building.design(genes)._asdict(), **building.evaluate(genes)._asdict()}


def objectives_of(building: Building, genes: Ints) -> dict[str, Array]:
    """The objectives of rows of genes, under their names in `info`."""
    columns = building.objectives(genes).T
    return {f"objectives/{name}": column for name, column in zip(OBJECTIVES, columns, strict=True)}


@inlined
def apply(edits: Edits, genes: Array, action: int) -> None:
    genes[edits.gene[action]] = action - edits.first[edits.gene[action]]


@inlined
def mark_genes(edits: Edits, genes: Array, row: Array, held: int) -> None:
    """Set the entry of each gene's value to `held` (1 or 0), and all others to the opposite."""
    for action in range(len(edits.gene)):
        row[action] = 1 - held
    for gene in range(GENES):
        row[np.uint64(edits.first[gene] + genes[gene])] = held


@inlined
def mask(data: Any, state: State, allowed: Array) -> None:
    mark_genes(data.edits, state.genes, allowed, 0)
    allowed[len(allowed) - 1] = 1
