"""What one window does, by rays, on a grid of its width and its shades' depths. No climate changes these.

`python -m design_envs.parametric.room` makes the shipped tables again.
"""

import functools
from pathlib import Path
from typing import NamedTuple

import numpy as np

from design_envs.core.arrays import Array, Floats
from design_envs.light import Face, beam_on_windows, illuminance
from design_envs.parametric.room import geometry
from design_envs.parametric.room.geometry import HEAD, HIGH, LOW, SENSORS_A_SIDE, SILL, WINDOW_HEIGHT
from design_envs.weather import sky

PATH = Path(__file__).parent / "data" / "window-v1.npz"
NODES = (13, 7, 5)
SKY_STEP = 5
BEARINGS = 90 // SKY_STEP + 1  # from head on to grazing; the other half is its mirror image
STRIPS = 3
FITTED_ROOMS = 120


class Tables(NamedTuple):
    sun: Array  # by node, bearing and altitude: the north window's mean irradiance under a unit beam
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


def sun_response(window: float, overhang: float, fin: float) -> Floats:
    """The beam that passes the shades, and what their inner sides reflect once, strip by strip."""
    across, up = (-window / 2, window / 2), (SILL, HEAD)
    room = geometry.shoebox(LOW)
    shiny = room.reflectances.outside
    receivers = [(room.on_wall("north", across, (0, 0), up), 1, 1.0)]
    for strip in range(STRIPS):
        shares = np.array([strip, strip + 1]) / STRIPS
        if overhang:
            near, far = overhang * shares
            view = _view(window, WINDOW_HEIGHT, far) - _view(window, WINDOW_HEIGHT, near)
            receivers.append((room.on_wall("north", across, (near, far), (HEAD, HEAD)), -1, shiny * view))
        for x, inward in zip(across, (1, -1), strict=True) if fin else ():
            near, far = fin * shares
            view = _view(WINDOW_HEIGHT, window, far) - _view(WINDOW_HEIGHT, window, near)
            receivers.append((room.on_wall("north", (x, x), (near, far), up), inward, shiny * view))
    faces = [Face(rectangle, side, 0.0, 0.0, rectangle) for rectangle, side, _ in receivers]
    suns = sky.directions(SKY_STEP)[:BEARINGS]
    cosine, sunlit = beam_on_windows(faces, suns.reshape(-1, 3), points=377)
    response: Floats = np.array([weight for *_, weight in receivers]) @ (cosine * sunlit)
    return response.reshape(suns.shape[:2])


def _view(edge: float, breadth: float, depth: float) -> float:
    """The view factor from a rectangle of some breadth to one at right angles, along a common edge."""
    if depth == 0:
        return 0.0
    w, h = breadth / edge, depth / edge
    both = w * w + h * h
    angles = w * np.arctan(1 / w) + h * np.arctan(1 / h) - both**0.5 * np.arctan(both**-0.5)
    logs = np.log((1 + w * w) * (1 + h * h) / (1 + both))
    logs += sum(side * np.log(side * (1 + both) / ((1 + side) * both)) for side in (w * w, h * h))
    return float((angles + logs / 4) / (np.pi * w))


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


def remake_shipped_tables() -> None:
    light = np.array([traced_lux(np.pad(node, (0, 9))) for node in nodes()])
    response = np.array([sun_response(*node) for node in nodes()], np.float16)
    np.savez_compressed(PATH, sun=response, lux=light.astype(np.float16), escape=fit_escape(light))
