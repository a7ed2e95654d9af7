"""What a search method is given, and what it gives back."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from design_envs.core.arrays import Bools, Floats
from design_envs.evolution.genome import Genome
from design_envs.shading.building import SIGNS, Building


class Problem(NamedTuple):
    """Genes, and a function from rows of genes to rows of objectives.

    `signs` has +1 for each objective to minimise and -1 for each to maximise. `violation`, if given, says for
    each row how far it breaks the constraints: 0 or less if it keeps them. A design with a figure that is
    not finite has failed, and ranks below all others.
    """

    genome: Genome
    evaluate: Callable[[Floats], Floats]
    signs: Sequence[float]
    violation: Callable[[Floats], Floats] | None = None

    def measure(self, genes: Floats) -> tuple[Floats, Floats]:
        """The objectives and violations of a batch, checked. A failed design's violation is infinite."""
        count, wanted = len(genes), len(self.signs)
        objectives = np.array(self.evaluate(genes.copy()), float)
        if objectives.shape != (count, wanted) and (wanted > 1 or objectives.shape != (count,)):
            raise ValueError(f"evaluate must return the shape {(count, wanted)}, not {objectives.shape}")
        objectives, violations = objectives.reshape(count, wanted), np.zeros(count)
        if self.violation is not None:
            given = np.asarray(self.violation(genes.copy()), float)
            if given.shape != (count,):
                raise ValueError(f"violation must return the shape {(count,)}, not {given.shape}")
            violations = np.where(np.isnan(given), np.inf, given.clip(0))
        if not np.isfinite(objectives).all():
            violations[~np.isfinite(objectives).all(axis=1)] = np.inf
        return objectives, violations


class History(NamedTuple):
    """Every design that a search evaluated, in order."""

    genes: Floats
    objectives: Floats
    violations: Floats
    signs: Sequence[float]

    @staticmethod
    def of(problem: Problem, batches: Sequence[tuple[Floats, Floats, Floats]]) -> "History":
        """From the genes, objectives and violations of each batch."""
        nothing = np.empty((0, len(problem.genome.kinds))), np.empty((0, len(problem.signs))), np.empty(0)
        genes, objectives, violations = map(np.concatenate, zip(nothing, *batches, strict=True))
        return History(genes, objectives, violations, problem.signs)

    def non_dominated(self) -> Bools:
        """Marks the feasible designs that no other beats. Of those that tie, it marks the first."""
        import moocore

        marks: Bools = self.violations == 0
        losses = self.objectives[marks] * self.signs
        if len(losses):
            # moocore takes two objectives or more, and a copy of the only one changes no dominance.
            marks[marks] = moocore.is_nondominated(np.tile(losses, 2) if len(self.signs) == 1 else losses)
        return marks


def building_problem(building: Building | None = None) -> Problem:
    """Thermal transfer, cost and daylight of the self-shading building."""
    building = building or Building()
    return Problem(building.genome, building.objectives, tuple(SIGNS.tolist()))
