"""Axis-aligned geometry, in metres: x and y are level and z is up."""

import itertools
import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from design_envs.core.arrays import Array, Floats, Ints

Point = tuple[float, float, float]

# Rays are traced in single precision, whose steps must stay well below the overlap that seals a corner.
MAX_COORDINATE = 1000.0
SLIVER = 1e-4  # narrower than that overlap


class Rectangle(NamedTuple):
    """A rectangle whose sides are parallel to the axes.

    Args:
        low: The corner with the least x, y and z.
        high: The opposite corner, which agrees with `low` in just one coordinate.
    """

    low: Point
    high: Point

    @property
    def axis(self) -> int:
        """The axis that the rectangle is normal to."""
        return [low == high for low, high in zip(*self, strict=True)].index(True)

    @property
    def area(self) -> float:
        """In m²."""
        return math.prod(high - low for low, high in zip(*self, strict=True) if high != low)

    def less(self, hole: "Rectangle | None") -> list["Rectangle"]:
        """Up to four rectangles that cover what lies around a hole in this one, but for any sliver."""
        if hole is None:
            return [self]
        rest, strips = [list(self.low), list(self.high)], []
        for axis, end in itertools.product(range(3), range(2)):
            if abs(rest[end][axis] - hole[end][axis]) > SLIVER:
                strip = [rest[0].copy(), rest[1].copy()]
                strip[1 - end][axis] = rest[end][axis] = hole[end][axis]
                strips.append(Rectangle(*((x, y, z) for x, y, z in strip)))
        return strips

    def corners(self) -> Floats:
        """All four corners, in order around it."""
        ends, across = np.array(self, float), (self.axis + 1) % 3
        points = ends[[0, 0, 1, 1]]
        points[:, across] = ends[[0, 1, 1, 0], across]
        return points


class Face(NamedTuple):
    """A matt surface without thickness, which may hold one window.

    Args:
        rectangle: Where it is.
        outward: +1 if the outer side faces in the positive direction of its axis, and otherwise -1.
        outer: The reflectance of the outer side.
        inner: The reflectance of the inner side.
        window: The part that is glass, if any.
        kind: A label, such as "wall" or "shade", for heat, costs and pictures.
    """

    rectangle: Rectangle
    outward: int
    outer: float
    inner: float
    window: Rectangle | None = None
    kind: str = ""

    @property
    def axis(self) -> int:
        """The axis that the face is normal to."""
        return self.rectangle.axis


class Scene(NamedTuple):
    """Faces as arrays, a row each, for compiled code. Make one with `Scene.of`."""

    axis: Ints
    outward: Ints
    low: Array
    high: Array
    window_low: Array  # +inf where there is no window
    window_high: Array
    reflectance: Array  # of the side that looks down the axis, then of the side that looks up it

    @staticmethod
    def of(faces: Sequence[Face]) -> "Scene":
        """Check and pack `faces`."""
        if not faces:
            raise ValueError("a scene needs at least one face")
        nowhere = Rectangle((np.inf,) * 3, (np.inf,) * 3)
        low, high = np.array([face.rectangle for face in faces], np.float32).transpose(1, 0, 2).copy()
        panes = np.array([face.window or nowhere for face in faces], np.float32).transpose(1, 0, 2).copy()
        outward = np.array([face.outward for face in faces], np.int64)
        sides = np.array([(face.inner, face.outer)[:: 1 if face.outward > 0 else -1] for face in faces])
        within = ((low <= panes[0]) & (panes[0] <= panes[1]) & (panes[1] <= high)).all(axis=1)
        rules = {
            f"must lie within {MAX_COORDINATE:g} m of the origin": (
                np.maximum(abs(low), abs(high)) <= MAX_COORDINATE
            ).all(axis=1),
            "needs corners that agree in one coordinate and rise in the other two": (
                ((low == high).sum(axis=1) == 1) & (low <= high).all(axis=1)
            ),
            "has a window that is not inside it": within | [face.window is None for face in faces],
            "needs an `outward` of +1 or -1": abs(outward) == 1,
            "needs reflectances from 0 to below 1": ((sides >= 0) & (sides < 1)).all(axis=1),
        }
        for fault, holds in rules.items():
            if not holds.all():
                raise ValueError(f"face {np.argmin(holds)} {fault}")
        axis = np.argmax(low == high, axis=1).astype(np.int64)
        return Scene(axis, outward, low, high, panes[0], panes[1], sides.astype(np.float32))

    @property
    def glazed(self) -> Ints:
        """The numbers of the faces that hold a window."""
        return np.flatnonzero(np.isfinite(self.window_low[:, 0]))

    @property
    def extents(self) -> Array:
        """The shorter and the longer side of each face."""
        return np.sort(self.high - self.low)[:, 1:]

    def distances(self, low: ArrayLike, high: ArrayLike) -> Floats:
        """How far each face is from the box between two corners."""
        gaps = np.maximum(np.subtract(self.low, high), np.subtract(low, self.high))
        return np.asarray(np.linalg.norm(gaps.clip(0), axis=1), float)
