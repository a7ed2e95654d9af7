"""The overcast daylight of one window, by rays, on a grid of its width and its shades' depths.

`python -m design_envs.parametric.room` makes the shipped tables again.
"""

import functools
from pathlib import Path
from typing import NamedTuple

import numpy as np

from design_envs.core.arrays import Array, Floats
from design_envs.light import illuminance
from design_envs.parametric.room import geometry
from design_envs.parametric.room.geometry import HIGH, LOW, SENSORS_A_SIDE

DATA = Path(__file__).parent / "data"
PATH = DATA / "window-v1.npz"
NODES = (13, 7, 5)
FITTED_ROOMS = 120


class Tables(NamedTuple):
    lux: Array  # by node and sensor: the light of the north window, with no other
    escape: Array  # by sensor: the lux lost through it, per metre of its width and mean lux from the others


@functools.cache
def shipped() -> Tables:
    """The tables in the package."""
    with np.load(PATH) as stored:
        return Tables(*(stored[name].astype(np.float32) for name in Tables._fields))


def nodes() -> Floats:
    """Rows of window, overhang and fin. The last changes fastest."""
    shares = np.indices(NODES).reshape(3, -1).T / np.subtract(NODES, 1)
    points: Floats = LOW[:3] + shares * (HIGH - LOW)[:3]
    return points


def traced_lux(design: Floats, sensors: Floats | None = None) -> Floats:
    """The illuminance in one room, by rays."""
    return illuminance(
        geometry.faces(design),
        geometry.sensors() if sensors is None else sensors,
        geometry.TRANSMITTANCE,
        sky_lux=geometry.SKY_LUX,
        patch_size=0.9,
        patch_rays=512,
        sensor_rays=16384,
    )


def fit_escape(lux: Floats) -> Floats:
    """Each window lets out some of the others' light. Fit how much on rooms with all four, by rays."""
    points, random = nodes(), np.random.default_rng(0)
    causes, losses = [], []
    for chosen in random.integers(len(points), size=(FITTED_ROOMS, 4)):
        alone = [np.roll(lux[node], side * SENSORS_A_SIDE) for side, node in enumerate(chosen)]
        means = lux[chosen].mean(axis=1)
        cause, loss = points[chosen, 0] * (means.sum() - means), sum(alone) - traced_lux(points[chosen])
        for side in range(4):  # the same room, turned
            causes.append(np.roll(cause, -side))
            losses.append(np.roll(loss, -side * SENSORS_A_SIDE))
    return np.asarray(np.linalg.lstsq(np.array(causes), np.array(losses))[0][0], float)


def remake() -> None:
    """Cast the rays for the shipped daylight."""
    light = np.array([traced_lux(np.pad(node, (0, 9))) for node in nodes()])
    np.savez_compressed(PATH, lux=light.astype(np.float16), escape=fit_escape(light))
