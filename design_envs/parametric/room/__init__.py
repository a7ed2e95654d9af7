"""The shaded room: a window, an overhang and two fins on each of four sides, in a real climate."""

from design_envs.parametric.room.geometry import HIGH, LOW, NAMES, faces
from design_envs.parametric.room.model import Figures, Room

__all__ = ["HIGH", "LOW", "NAMES", "Figures", "Room", "faces"]
