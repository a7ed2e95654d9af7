"""The sunshine on the outside of a zone, by rays, for a unit beam from each direction of the sky.

Points on each window and face are tested against all directions at once. From each point, one path also runs
on to the ground, a shade or a neighbour, and gathers what that reflects. No climate changes the result.
"""

import functools
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from design_envs.core.arrays import Array, Floats, Ints
from design_envs.core.compiled import inlined, unlocked
from design_envs.heat.zone import EXPOSED, area_of
from design_envs.light import Face, Scene, fibonacci_lattice
from design_envs.light.lattice import GOLDEN
from design_envs.weather.perez import DIRECTIONS

# The first is prime, so that the points never fall in step with louvres. Sun on opaque faces matters little.
WINDOW_POINTS, OPAQUE_POINTS = 233, 13
BOUNCES = 2
LIFT, SEAL = 1e-3, 2e-4
COUNT = len(DIRECTIONS)
_TOWARDS = np.ascontiguousarray(DIRECTIONS.T, np.float32)
_INVERSE = 1 / np.where(abs(_TOWARDS) < 1e-9, np.float32(1e-9), _TOWARDS)
# By the way that a face looks: down and up x, then y, then z.
COSINES = np.array([(side * along).clip(0) for along in DIRECTIONS.T for side in (-1, 1)])


class Exposure(NamedTuple):
    """Watts under a beam of 1 W/m², by kind of `EXPOSED` surface, the way it looks, and direction."""

    direct: Array
    reflected: Array


def exposure(faces: Sequence[Face], ground_reflectance: float, points: int = WINDOW_POINTS) -> Exposure:
    """Cast the rays, from `points` on each window. The ground is level and endless, at z = 0."""
    places, rows = [], []
    for face in faces:
        if face.kind in EXPOSED:
            glazed, look = area_of(face.window) if face.window else 0.0, 2 * face.axis + (face.outward > 0)
            places.append((*face.rectangle[0], *face.rectangle[1], area_of(face.rectangle) - glazed))
            rows.append((EXPOSED.index(face.kind), look, OPAQUE_POINTS))
            if face.window:
                places.append((*face.window[0], *face.window[1], glazed))
                rows.append((0, look, points))
    found = Exposure(*np.zeros((2, len(EXPOSED), 6, COUNT), np.float32))
    if rows:
        # Any face but a shade is part of a closed body, which a ray can only enter.
        closed = np.array([face.kind != "shade" for face in faces])
        receivers = np.array(places, float), np.array(rows, np.int64)
        _trace(
            Scene.of(faces),
            closed,
            float(ground_reflectance),
            *receivers,
            _samples(points),
            _TOWARDS,
            _INVERSE,
            found,
        )
    return found


@functools.cache
def _samples(points: int) -> Floats:
    """For a window and then an opaque face, by point: its place on the face, and the direction of each bounce of its path.

    A direction is along the normal and then the next two axes, and is drawn in proportion to its cosine.
    """
    samples = np.zeros((2, points, 2 + 3 * BOUNCES))
    for opaque, count in enumerate((points, OPAQUE_POINTS)):
        index, lattice = np.arange(count), fibonacci_lattice(count)
        columns = list(lattice.T)
        for bounce in range(BOUNCES):
            # Shuffled, so that where a path starts says nothing about where it goes.
            turn = np.argsort((index + 1) * (0.7548776662, 0.5698402910)[bounce] % 1)
            across, around = np.sqrt((turn + 0.5) / count), 2 * np.pi * GOLDEN * turn
            columns += [np.sqrt(1 - across**2), across * np.cos(around), across * np.sin(around)]
        samples[opaque, :count] = np.transpose(columns)
    return samples


@unlocked
def _trace(
    scene: Scene,
    closed: Array,
    ground: float,
    places: Floats,
    rows: Ints,
    samples: Floats,
    towards: Array,
    inverse: Array,
    found: Exposure,
) -> None:
    point, heading, lit = np.empty(3), np.empty(3), np.empty(COUNT, np.float32)
    for receiver in range(len(rows)):
        kind, look, count = rows[receiver, 0], rows[receiver, 1], rows[receiver, 2]
        place = places[receiver]
        for number in range(count):
            sample, axis, side = samples[min(kind, 1), number], look // 2, 2 * (look % 2) - 1
            point[axis] = place[axis] + side * LIFT
            for turn in range(2):
                other = (axis + 1 + turn) % 3
                point[other] = place[other] + (place[3 + other] - place[other]) * sample[turn]
            weight, into = place[6] / count, found.direct[kind, look]
            for bounce in range(BOUNCES + 1):
                _add_sunshine(scene, closed, point, axis, side, weight, towards, inverse, lit, into)
                if bounce == BOUNCES:
                    break
                for turn in range(3):
                    heading[(axis + turn) % 3] = sample[2 + 3 * bounce + turn] * (side if turn == 0 else 1)
                axis, side, reflectance = _follow(scene, ground, point, heading)
                weight, into = weight * reflectance, found.reflected[kind, look]
                if weight == 0:
                    break


@inlined
def _follow(scene: Scene, ground: float, point: Floats, heading: Floats) -> tuple[int, int, float]:
    """Move `point` to what a ray meets. Returns the way that this looks, and its reflectance (sky: 0)."""
    nearest, axis, reflectance = np.inf, 2, 0.0
    if heading[2] < 0 < point[2]:
        nearest, reflectance = -point[2] / heading[2], ground
    for face in range(len(scene.axis)):
        normal = scene.axis[face]
        distance = (scene.low[face, normal] - point[normal]) / heading[normal]
        meets = 0 < distance < nearest
        for turn in range(1, 3 if meets else 0):
            other = (normal + turn) % 3
            at = point[other] + distance * heading[other]
            meets &= scene.low[face, other] - SEAL <= at <= scene.high[face, other] + SEAL
        if meets:
            nearest, axis, reflectance = distance, normal, scene.reflectance[face, int(heading[normal] < 0)]
    side = 1 if heading[axis] < 0 else -1
    for other in range(3):
        point[other] += nearest * heading[other]
    point[axis] += side * LIFT
    return axis, side, reflectance


@inlined
def _add_sunshine(
    scene: Scene,
    closed: Array,
    point: Floats,
    axis: int,
    side: int,
    weight: float,
    towards: Array,
    inverse: Array,
    lit: Array,
    into: Array,
) -> None:
    """Add `weight` times the cosine of incidence at a point, for each direction that no face hides."""
    if axis == 2 and side < 0:
        return
    normal, strength = towards[axis], np.float32(side * weight)
    for ray in range(COUNT):
        lit[ray] = max(strength * normal[ray], np.float32(0))
    for face in range(len(scene.axis)):
        n = scene.axis[face]
        gap = np.float32(scene.low[face, n] - point[n])
        ahead = scene.high[face, axis] > point[axis] if side > 0 else scene.low[face, axis] < point[axis]
        if not ahead or scene.high[face, 2] < point[2] or (closed[face] and gap * scene.outward[face] > 0):
            continue
        u, v = (n + 1) % 3, (n + 2) % 3
        u_low, u_high = (
            np.float32(scene.low[face, u] - point[u] - SEAL),
            np.float32(scene.high[face, u] - point[u] + SEAL),
        )
        v_low, v_high = (
            np.float32(scene.low[face, v] - point[v] - SEAL),
            np.float32(scene.high[face, v] - point[v] + SEAL),
        )
        across, along_u, along_v = inverse[n], towards[u], towards[v]
        for ray in range(COUNT):
            distance = gap * across[ray]
            at_u, at_v = distance * along_u[ray], distance * along_v[ray]
            hidden = (distance > 0) & (at_u >= u_low) & (at_u <= u_high) & (at_v >= v_low) & (at_v <= v_high)
            lit[ray] = np.float32(0) if hidden else lit[ray]
    for ray in range(COUNT):
        into[ray] += lit[ray]
