"""A room's daylight coefficients: the lux at each sensor for a unit of light in each patch of the sky.

All light enters by the windows, so rays are aimed through them. That splits the work into three small parts:
the bounces outdoors, the passage through the glass, and the bounces indoors.
"""

import numpy as np

from design_envs.core.arrays import Array, Floats
from design_envs.light import dome, glass
from design_envs.light.gathering import first_hits, upward, views
from design_envs.light.lattice import GOLDEN, fans
from design_envs.light.outdoors import Outdoors
from design_envs.light.parts import Window
from design_envs.light.patches import cut
from design_envs.light.scene import Scene
from design_envs.light.shoebox import Shoebox, facing

PATCH_RAYS, SENSOR_RAYS = 128, 192
# Rays through the glass, which the windows share by area: onto the room's surfaces, and to each sensor.
ENTERING_RAYS, SIGHT_RAYS = 8192, 64
MOST_PATCHES = 1200


def daylight_coefficients(outdoors: Outdoors, sensors: Array) -> tuple[Array, Array]:
    """By sensor and sky patch: the light that comes straight from the sky, and the reflected light."""
    room = outdoors.room
    indoors, columns = _Indoors(room), outdoors.count + dome.PATCHES
    entering = np.zeros((indoors.count, columns), np.float32)
    in_sight = np.zeros((len(sensors), columns), np.float32)
    glass_area = sum(window.area for window in room.windows)
    for window in room.windows:
        axis, outward = facing(window.side)
        # A power of two, since each size of fan is kept. Slats need more rays than an open window does.
        share = 2.0 ** np.ceil(np.log2(max(window.area / glass_area, 1 / 8))) * (2 if window.louvres else 1)

        origins, directions, watts = _entering_rays(room, window, int(ENTERING_RAYS * share))
        lit = first_hits(indoors.scene, indoors.grids, outdoors.sky_map, axis, -outward, origins, -directions)
        lit = lit.clip(max=indoors.count - 1)
        weights = watts * glass.passed(indoors.pane, directions[axis]) / indoors.areas[lit]
        np.add.at(
            entering.ravel(), lit * columns + outdoors.seen_from(window.side, origins, directions), weights
        )

        rays = int(SIGHT_RAYS * share)
        origins, directions, weights = _sight_rays(room, window, sensors, rays)
        cells = np.repeat(np.arange(len(sensors)) * columns, rays)
        cells += outdoors.seen_from(window.side, origins, directions)
        np.add.at(in_sight.ravel(), cells, weights * glass.passed(indoors.pane, directions[axis]))

    leaving, count = outdoors.reflected(), outdoors.count
    entering[:, count] *= room.reflectances.ground
    on_surfaces = entering[:, :count] @ leaving + entering[:, count:]
    return in_sight[:, count:], in_sight[:, :count] @ leaving + indoors.at(sensors, on_surfaces)


class _Indoors:
    """The inside of a room, cut into patches. Light that leaves by a window is lost."""

    def __init__(self, room: Shoebox) -> None:
        scene = Scene.of(room.enclosure())
        inner = np.column_stack([scene.outward > 0, scene.outward < 0])
        self.scene = scene._replace(reflectance=scene.reflectance.clip(1e-3) * inner)
        surface = 2 * (room.floor_area + (room.width + room.depth) * room.height)
        size = max(min(room.width, room.depth, room.height) / 2.5, np.sqrt(surface / MOST_PATCHES))
        self.grids, self.patches = cut(self.scene, size)
        self.count, self.pane = len(self.patches.axis), glass.pane(room.glass.transmittance)
        self.areas = np.sort(self.patches.size)[:, 1:].prod(axis=1)

    def at(self, sensors: Array, on_surfaces: Array) -> Array:
        """The lux at the sensors after every bounce, for each column of lux that falls on the patches."""
        between, to_sensors = (
            views(self.scene, self.grids, gatherers, rays, pane=self.pane)[:, : self.count]
            for gatherers, rays in ((self.patches, PATCH_RAYS), (upward(sensors), SENSOR_RAYS))
        )
        return np.asarray(
            to_sensors @ (np.linalg.inv(np.eye(self.count, dtype=np.float32) - between) @ on_surfaces)
        )


def _entering_rays(room: Shoebox, window: Window, count: int) -> tuple[Array, Array, Array]:
    """Rays out from all over a window, and the area of glass that each stands for."""
    (axis, outward), (low, high) = facing(window.side), np.array(room.pane(window), np.float32)[..., None]
    fan = fans(count, 1)[0]
    directions = np.roll(fan[:3], axis, axis=0)
    directions[axis] *= outward
    return low + (high - low) * np.roll(fan[2:5], axis, axis=0), directions, fan[5] * np.float32(window.area)


def _sight_rays(room: Shoebox, window: Window, sensors: Array, count: int) -> tuple[Array, Array, Array]:
    """`count` rays from each sensor, from where they cross a window, and the share of its view that each is.

    They are even in bearing and in the squared sine of altitude, so a sensor near the glass is no noisier.
    """
    (axis, outward), (low, high) = facing(window.side), np.array(room.pane(window), np.float32)
    along, (first, second) = 1 - axis, _shifted_lattices(len(sensors), count)
    place = sensors.T[..., None]
    distance = abs(low[axis] - place[axis])
    left, right = (np.arctan2(end[along] - place[along], distance) for end in (low, high))
    bearing = left + (right - left) * first
    reach = distance / np.cos(bearing)
    sill, head = (1 - reach**2 / (reach**2 + (end[2] - place[2]).clip(0) ** 2) for end in (low, high))
    rise = (sill + (head - sill) * second).clip(1e-8, 1 - 1e-6)
    level = np.sqrt(1 - rise)
    directions = np.empty((3, *bearing.shape), np.float32)
    directions[axis], directions[along] = outward * level * np.cos(bearing), level * np.sin(bearing)
    directions[2] = np.sqrt(rise)
    origins = place + directions * (reach / level)
    origins[axis] = low[axis]
    weights = (right - left) * (head - sill) / np.float32(2 * np.pi * count)
    return origins.reshape(3, -1), directions.reshape(3, -1), weights.ravel()


def _shifted_lattices(sensors: int, count: int) -> Floats:
    """Points of the unit square, by coordinate, sensor and ray. Sensors differ, so errors cancel."""
    ray, sensor = np.arange(count, dtype=np.float32), np.arange(sensors, dtype=np.float32)[:, None]
    points = np.array([ray * GOLDEN + sensor * 2**0.5, (ray + sensor * 3**0.5) / count])
    return np.asarray(points - np.floor(points))
