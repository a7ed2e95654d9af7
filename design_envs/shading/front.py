"""The exact Pareto front of a building, and how much of it a search has found."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from design_envs.core.arrays import Floats, Ints
from design_envs.core.typed import typed
from design_envs.pareto import non_dominated
from design_envs.shading import forms
from design_envs.shading.building import SIGNS, Building
from design_envs.shading.factors import ROTATION

# The reference point of hypervolumes, in losses that are scaled so that the front spans 0 to 1.
REFERENCE = np.full(3, 1.1)


class Front(NamedTuple):
    """The Pareto front: the buildings that no other beats in all three objectives.

    Attributes:
        genes: A row for each building. Of two designs of one building, the canonical one is listed.
        objectives: Their thermal transfer, cost and daylight. Buildings can tie, so rows may repeat.
        ideal: The best value of each objective on the front.
        nadir: The worst value of each objective on the front.
    """

    genes: Ints
    objectives: Floats
    ideal: Floats
    nadir: Floats

    @property
    def points(self) -> Floats:
        """The distinct rows of `objectives`."""
        return np.unique(self.objectives, axis=0)

    @property
    def hypervolume(self) -> float:
        """The hypervolume of the front itself."""
        return self.hypervolume_of(self.objectives)

    def losses(self, objectives: ArrayLike) -> Floats:
        """Objectives scaled so that the front spans 0 (best) to 1 in each.

        Args:
            objectives: a row of thermal transfer, cost and daylight for each design.
        """
        return np.asarray((np.asarray(objectives, float) - self.ideal) / (self.nadir - self.ideal))

    def hypervolume_of(self, objectives: ArrayLike) -> float:
        """Measure the hypervolume of some designs, on the front's scale.

        Args:
            objectives: Rows of thermal transfer, cost and daylight.

        Returns:
            The volume that they dominate, where the front spans 0 to 1 in each objective.
        """
        import moocore

        return float(moocore.hypervolume(self.losses(objectives).reshape(-1, 3), ref=REFERENCE))

    def hypervolume_share(self, objectives: ArrayLike) -> float:
        """The hypervolume of some rows of objectives, as a share of the front's.

        Args:
            objectives: a row of thermal transfer, cost and daylight for each design.
        """
        return self.hypervolume_of(objectives) / self.hypervolume

    def share_found(self, objectives: ArrayLike) -> float:
        """The share of the front's points that are among some rows of objectives.

        Args:
            objectives: a row of thermal transfer, cost and daylight for each design.
        """
        rows, points = np.asarray(objectives, float).reshape(-1, 3), set(map(tuple, self.objectives.tolist()))
        likely = rows[np.isin(rows[:, 0], self.objectives[:, 0])]
        return len(points.intersection(map(tuple, likely.tolist()))) / len(points)


@typed
def true_front(building: Building) -> Front:
    """Find the exact Pareto front, by evaluating the whole design space.

    Args:
        building: The design space.

    Returns:
        The front, which can also measure how near a search came to it.

    Example:
        ```python
        from design_envs.shading import Building, true_front

        front = true_front(Building())
        print(len(front.genes), front.hypervolume_share(front.objectives[::10]))
        ```
    """
    # Turning a building changes its heat alone, so only its coolest rotation can be on the front.
    half = [forms.COLUMNS // 2, *building.sizes[1:ROTATION].tolist(), 1]
    genes = np.indices(half).reshape(len(half), -1).T.copy()
    genes[:, ROTATION] = building.factors.coolest_rotations()[: forms.FORMS // 2].ravel()
    genes = genes[non_dominated(building.objectives(genes) * SIGNS, ties=True)]

    turns = np.repeat(genes[:, None], building.sizes[ROTATION], axis=1)
    turns[..., ROTATION] = np.arange(building.sizes[ROTATION])
    figures = building.objectives(turns)
    ties = figures[..., 0] == figures[..., 0].min(axis=1, keepdims=True)
    losses = figures[ties] * SIGNS
    best, worst = losses.min(axis=0), losses.max(axis=0)
    return Front(turns[ties], figures[ties], best * SIGNS, np.where(worst > best, worst, best + 1) * SIGNS)
