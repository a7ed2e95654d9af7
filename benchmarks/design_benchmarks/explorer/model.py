"""What the explorer needs to know of the model behind a population."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, TypeAlias

from design_benchmarks.explorer.columns import Column
from design_envs.light import Face
from design_envs.palette import SURFACES

Design: TypeAlias = Mapping[str, Any]  # a number, or a category's text, for each column's name

FEASIBLE = "feasible"  # a column of this name holds 0 for designs that break a constraint


class DaylightMap(NamedTuple):
    """A grid over a room's floor, in lines from south to north, with the western line first."""

    cells_a_line: int
    autonomy: tuple[int, ...]  # the percentage of the working hours in which each cell has 300 lux
    sunlit: tuple[int, ...]  # the cells that count towards ASE


class Shape(NamedTuple):
    """A design in three dimensions, turned `rotation` degrees clockwise."""

    faces: Sequence[Face]
    rotation: float = 0.0
    glass: str = SURFACES["window"]
    daylight: DaylightMap | None = None


class Model:
    """Subclass this to have exemplars rebuilt and evaluated, and designs drawn."""

    def adopt(self, columns: list[Column]) -> list[Column]:
        """A table's columns with the roles, directions and units that the model knows."""
        return columns

    def rebuild(self, inputs: Design) -> Design:
        """The design that can be built nearest to `inputs`: its own inputs, and all its figures."""
        raise NotImplementedError

    def shape(self, design: Design) -> Shape | None:
        """The design's geometry, if it has any."""
        return None


class OtherModelError(ValueError):
    """A table does not come from the model that was to explain it."""
