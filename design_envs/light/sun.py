"""Where the sun stands, and how much of its beam reaches each window."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from design_envs.core import checks
from design_envs.core.arrays import Array, Floats, Ints
from design_envs.core.compiled import unlocked
from design_envs.core.typed import typed
from design_envs.light.lattice import fibonacci_lattice
from design_envs.light.rays import BUNDLE, DIRECTION, FACE, INVERSE, LIFT, NEAR, ORIGIN, cast, new_bundle
from design_envs.light.scene import Face, Scene


def sun_directions(latitude: float, days: ArrayLike, hours: ArrayLike) -> Floats:
    """Find the sun at some solar hours of some days. A `Climate` has the sun of each hour of its own.

    Args:
        latitude: Degrees north.
        days: Days of the year, from 1.
        hours: Solar hours, so that the sun is highest at 12.

    Returns:
        A unit vector (east, north, up) for each day and hour at which the sun is up.
    """
    day = checks.numbers("days", days, 0, 366).reshape(-1, 1)
    tilt = np.radians(23.45) * np.sin(2 * np.pi * (284 + day) / 365)
    hour = np.radians(15 * (checks.numbers("hours", hours, 0, 24) - 12))
    place = np.radians(checks.number("latitude", latitude, -90, 90))
    east = -np.cos(tilt) * np.sin(hour)
    north = np.cos(place) * np.sin(tilt) - np.sin(place) * np.cos(tilt) * np.cos(hour)
    up = np.sin(place) * np.sin(tilt) + np.cos(place) * np.cos(tilt) * np.cos(hour)
    suns: Floats = np.stack([east, north, up], axis=-1)[up > 0]
    return suns


def turned(directions: Floats, rotation: float) -> Floats:
    """Compass `directions` in the frame of a scene that is turned `rotation` degrees clockwise."""
    cosine, sine = np.cos(np.radians(rotation)), np.sin(np.radians(rotation))
    return np.asarray(directions @ np.array([[cosine, sine, 0], [-sine, cosine, 0], [0, 0, 1]]))


@typed
def beam_on_windows(faces: Sequence[Face], suns: ArrayLike, *, points: int = 128) -> tuple[Floats, Floats]:
    """Find how much of the sun's beam reaches the outside of each window. Other windows cast full shadows.

    Args:
        faces: The scene.
        suns: Unit vectors to the sun, as rows of x, y and z.
        points: How many points of each window are tested.

    Returns:
        The cosine of incidence and the sunlit share, each with a row for each glazed face and a column for
        each sun. Both are 0 where the sun is behind the window. The beam times both is the irradiance.
    """
    directions = np.ascontiguousarray(checks.numbers("suns", suns, -1.001, 1.001), np.float32)
    if directions.ndim != 2 or directions.shape[1] != 3:
        raise ValueError("suns must be rows of finite x, y and z")
    points = checks.whole_number("points", points, most=BUNDLE)
    scene = Scene.of(faces)
    windows = scene.glazed
    cosine = (directions.T[scene.axis[windows]] * scene.outward[windows, None]).clip(0)
    sunlit = np.zeros(cosine.shape)
    _shade(scene, windows, directions, fibonacci_lattice(points), new_bundle(), sunlit)
    return cosine, sunlit


@unlocked
def _shade(scene: Scene, windows: Ints, suns: Array, lattice: Floats, bundle: Array, sunlit: Floats) -> None:
    count = len(lattice)
    for row, face in enumerate(windows):
        normal, side = scene.axis[face], scene.outward[face]
        low, high = scene.window_low[face], scene.window_high[face]
        for ray in range(count):
            bundle[NEAR * BUNDLE + ray] = 0
            bundle[(ORIGIN + normal) * BUNDLE + ray] = low[normal] + side * LIFT
            for turn in range(2):
                axis = (normal + 1 + turn) % 3
                bundle[(ORIGIN + axis) * BUNDLE + ray] = (
                    low[axis] + (high[axis] - low[axis]) * lattice[ray, turn]
                )
        for sun in range(len(suns)):
            if suns[sun, normal] * side <= 0:
                continue
            for axis in range(3):
                along = suns[sun, axis]
                for ray in range(count):
                    bundle[(DIRECTION + axis) * BUNDLE + ray] = along
                    bundle[(INVERSE + axis) * BUNDLE + ray] = np.float32(1) / along
            cast(scene, bundle, count, normal, side, low[normal])
            free = 0
            for ray in range(count):
                free += bundle[FACE * BUNDLE + ray] < 0
            sunlit[row, sun] = free / count
