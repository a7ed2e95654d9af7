"""What a room's windows look out on: the sky, and the ground, shades and buildings that it lights."""

import math

import numpy as np

from design_envs.core.arrays import Array, Floats, Ints
from design_envs.light import dome
from design_envs.light.gathering import first_hits, views
from design_envs.light.parts import SIDES
from design_envs.light.patches import coarsened, cut
from design_envs.light.scene import MAX_COORDINATE, Face, Rectangle, Scene
from design_envs.light.shoebox import Shoebox, facing

PATCH_RAYS = 192
BOUNCES = 3
MOST_PATCHES = 2000
GLASS_REFLECTANCE = 0.15  # of a pane, over all angles
# A patch's side is this share of its distance from the room, within two limits.
PATCH_ANGLE, SMALLEST_PATCH, MOST_PATCHES_A_FACE = 1 / 3, 1.5, 48


class Outdoors:
    """The scene outside a room, cut into patches that are small near the windows and large far from them."""

    def __init__(self, room: Shoebox) -> None:
        self.room = room
        built = [_from_outside(part, room) for face in room.faces() for part in _graded(face, room)]
        ground, ground_sizes = _ground(room)
        scene = Scene.of([*built, *ground])
        sizes = _patch_sizes(scene, room)
        sizes[len(built) :] = ground_sizes
        # Rays are booked at full weight, so that those which start inside a building can be told apart.
        self.scene = scene._replace(reflectance=(scene.reflectance > 0).astype(np.float32))
        self.grids, self.patches = cut(self.scene, coarsened(scene, sizes, MOST_PATCHES))
        self.reflectance = scene.reflectance[self.patches.face, (self.patches.side + 1) // 2]
        self.sky_map = dome.patch_map(room.rotation)
        self.count = len(self.reflectance)

    def seen_from(self, side: str, origins: Array, directions: Array) -> Ints:
        """What each ray from a wall meets: a patch's number, or `count` plus a sky patch's."""
        return first_hits(self.scene, self.grids, self.sky_map, *facing(side), origins, directions)

    def reflected(self) -> Array:
        """The light that leaves each patch (rows) for a unit of light in each sky patch (columns)."""
        seen = views(self.scene, self.grids, self.patches, PATCH_RAYS, sky_map=self.sky_map)
        # Part of a patch may lie under a building. The rest, which alone is seen, is no darker for that.
        seen *= (self.reflectance / seen.sum(axis=1).clip(1e-6))[:, None]
        seen[:, self.count] *= self.room.reflectances.ground
        from_patches, from_sky = seen[:, : self.count], seen[:, self.count :]
        leaving = from_sky
        # A light surround needs more bounces before the rest is below 2%.
        for _ in range(max(BOUNCES, int(np.log(0.02) / np.log(0.8 * self.reflectance.max() + 1e-6))) - 1):
            leaving = from_sky + from_patches @ leaving
        return leaving


def _graded(face: Face, room: Shoebox) -> list[Face]:
    """A large neighbour close by, cut into rings around the room, each with patches of its own size."""
    if face.kind != "neighbour":
        return [face]
    (low, high), (first, last) = face.rectangle, room.bounds
    distance = math.hypot(*(max(low[axis] - last[axis], first[axis] - high[axis], 0) for axis in range(3)))
    if face.rectangle.area < 2 * MOST_PATCHES_A_FACE * max(distance * PATCH_ANGLE, SMALLEST_PATCH) ** 2:
        return [face]
    parts, rest = list[Rectangle](), face.rectangle
    for margin in 2 * distance + 8, 2 * distance:
        near = np.clip([np.subtract(first, margin), np.add(last, margin)], *rest)
        if np.count_nonzero(near[1] - near[0] > 0.1) == 2:
            inner = Rectangle(*map(tuple, near.tolist()))
            parts, rest = parts + rest.less(inner), inner
    return [face._replace(rectangle=part) for part in (*parts, rest)]


def _from_outside(face: Face, room: Shoebox) -> Face:
    """An opaque face whose inner side, if it has one, is black. No outer side is quite black."""
    if face.kind == "shade":
        return Face(face.rectangle, 1, max(face.outer, 1e-3), max(face.inner, 1e-3))
    outer = face.outer
    if face.window:
        outer += (GLASS_REFLECTANCE - outer) * face.window.area / face.rectangle.area
    hidden = face.kind == "floor" and "floor" not in room.outside
    return Face(face.rectangle, face.outward, 0.0 if hidden else max(outer, 1e-3), 0.0)


def _patch_sizes(scene: Scene, room: Shoebox) -> Floats:
    """For each face. One that no window can see gets large patches."""
    low, high = np.array(room.bounds)
    distance, area = scene.distances(low, high), scene.extents.prod(axis=1)
    sizes = np.maximum((distance * PATCH_ANGLE).clip(SMALLEST_PATCH), np.sqrt(area / MOST_PATCHES_A_FACE))
    faces = np.arange(len(area))
    plane, two_sided = scene.low[faces, scene.axis], scene.reflectance.all(axis=1)
    facing_room = np.where(scene.outward > 0, plane < high[scene.axis], plane > low[scene.axis])
    ahead = np.zeros(len(area), bool)
    for axis, outward in {facing(window.side) for window in room.windows}:
        ahead |= (
            scene.high[:, axis] > high[axis] + 0.01 if outward > 0 else scene.low[:, axis] < low[axis] - 0.01
        )
    coarse = np.maximum(4 * sizes, np.sqrt(area / 2))
    return np.asarray(np.where(ahead & (facing_room | two_sided), sizes, coarse))


def _ground(room: Shoebox) -> tuple[list[Face], list[float]]:
    """A fine apron before each wall with windows, on top of two coarser sheets, and their patch sizes."""
    step, below = room.elevation / 2 + 2, -room.elevation - 0.01
    places, sizes = [], []
    for side in filter(room.windows_in, SIDES):
        half = room.wall_length(side) / 2 + step
        places.append(room.on_wall(side, (-half, half), (0, 3 * step), (below, below)))
        sizes.append(max(step, half / 6))
    for level, steps in (-0.02, 10), (-0.03, 50):
        reach = min(max(room.width, room.depth) / 2 + steps * step, MAX_COORDINATE)
        places.append(Rectangle((-reach, -reach, level), (reach, reach, level)))
        sizes.append(reach / (4 if steps == 10 else 2))
    return [Face(place, 1, max(room.reflectances.ground, 1e-3), 0.0) for place in places], sizes
