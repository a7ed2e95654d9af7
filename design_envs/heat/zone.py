"""One volume of air, the faces that enclose it, and the faces that shade it."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from design_envs.core.arrays import Floats
from design_envs.light import Face, Glass, Shoebox

# The kinds of surface that enclose a zone. A face of any other kind only shades and reflects.
EXPOSED = ("glass", "wall", "roof", "soffit")
KINDS = (*EXPOSED, "floor", "ceiling", "partition")
GLASS, WALL, ROOF, SOFFIT, FLOOR, CEILING, PARTITION = range(len(KINDS))


class Zone(NamedTuple):
    """Geometry as the heat balance takes it: a `Shoebox`, or a whole building without partitions."""

    faces: Sequence[Face]
    glass: Glass
    rotation: float = 0.0
    ground_reflectance: float = 0.2

    @staticmethod
    def of(room: "Shoebox | Zone") -> "Zone":
        if isinstance(room, Zone):
            return room
        floor = "soffit" if "floor" in room.outside else "floor"
        faces = [face._replace(kind=floor) if face.kind == "floor" else face for face in room.faces()]
        return Zone(faces, room.glass, room.rotation, room.reflectances.ground)

    def areas(self) -> Floats:
        """The m² of each of `KINDS`."""
        areas = [0.0] * len(KINDS)
        for face in self.faces:
            if face.kind in KINDS:
                glazed = face.window.area if face.window else 0.0
                areas[GLASS] += glazed
                areas[KINDS.index(face.kind)] += max(face.rectangle.area - glazed, 0.0)
        return np.array(areas)

    def volume(self) -> float:
        """In m³: what lies under the roofs and ceilings, less what lies under the floors."""
        level = (face for face in self.faces if face.kind in KINDS and face.axis == 2)
        return sum(face.outward * face.rectangle.low[2] * face.rectangle.area for face in level)

    def mid_height(self) -> float:
        """How far the middle of the zone lies above the ground."""
        heights = [end[2] for face in self.faces if face.kind in KINDS for end in face.rectangle]
        return (min(heights) + max(heights)) / 2
