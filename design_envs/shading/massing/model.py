"""What all the sites of a task share, and what is particular to one.

Worth is counted in whole millionths, so that a running total never drifts, and a form has exactly one value.
"""

import functools
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from design_envs.core.arrays import Array, Floats, Ints
from design_envs.shading.massing.levels import CELL, CLIMATES, LEVELS, ROTATION_STEP, TALLER
from design_envs.shading.massing.rays import Rays, Windows, hidden_rays, origins_of, trace, windows_of
from design_envs.shading.massing.sunshine import FACING, sky_components, sunshine_of
from design_envs.weather import Climate, read_weather

POINT, UNIT = 10_000, 1_000_000  # a point before the client's weight, which is in hundredths, and after it
DAYLIGHT, LOAD, SUN_TAKEN, ENVELOPE = range(4)
# What makes a point on one wall: an open wall's sky component, and kWh/m² of solar load and of winter sun.
POINT_OF_SKY, POINT_OF_LOAD, POINT_OF_SUN = 0.396, 400.0, 200.0
OPAQUE = 0.25  # the envelope in a m² of roof or floor, against that in a m² of glazed wall


class Site(NamedTuple):
    """One instance."""

    climate: int  # its place in the model's tables
    rotation: int  # likewise
    weights: Ints  # of the objectives, in hundredths
    storeys: Ints  # of the neighbour on each lot
    limits: Ints  # the storeys that may be built on each column of the grid


class Model(NamedTuple):
    """Tables of points are by climate and rotation, where those matter, and then by axis and ray."""

    shape: tuple[int, int, int]
    rays: Rays
    hidden: Array  # the rays that a neighbour stops, by lot, storeys and sensor
    daylight: Array
    load: Array
    winter: Array
    faces: Ints  # the points of envelope in a face that is normal to each axis
    beside: Ints  # the four columns next to each column, with itself in the place of one beyond the grid
    outlook: Array  # what the observation shows of each climate and rotation


class Setting(NamedTuple):
    """What a model is made from. Lengths are in metres, from the plot's corner."""

    shape: tuple[int, int, int]
    cell: Floats
    plot: Floats  # its width, depth and height limit
    boxes: Floats  # the neighbours, at their tallest
    heights: Floats  # a row for each neighbour: the heights that it can have
    windows: Windows
    climates: Sequence[Climate]
    rotations: Floats


def model_of(setting: Setting) -> Model:
    """Trace the rays, and gather the weather into them."""
    shape, cell, _, boxes, heights, windows, climates, rotations = setting
    hidden = hidden_rays(origins_of(shape, cell, windows), windows, boxes, heights)
    load, winter = np.array([sunshine_of(climate, rotations) for climate in climates]).swapaxes(0, 1)
    tables = sky_components() / POINT_OF_SKY, load / POINT_OF_LOAD, winter / POINT_OF_SUN
    daylight, load, winter = ((table * POINT).round().astype(np.int32) for table in tables)
    faces = np.array([POINT, POINT, round(POINT * OPAQUE * cell[0] / cell[2])])
    columns = np.pad(np.arange(shape[0] * shape[1]).reshape(shape[:2]), 1, "edge")
    beside = np.dstack([columns[:-2, 1:-1], columns[2:, 1:-1], columns[1:-1, :-2], columns[1:-1, 2:]])

    outlook = np.zeros((*load.shape[:2], 11), np.float32)
    outlook[..., 0], outlook[..., 1] = np.sin(np.radians(rotations)), np.cos(np.radians(rotations))
    outlook[..., 2] = [[climate.latitude / 90] for climate in climates]
    outlook[..., 3:] = np.einsum("tcrad,asd->crtas", [load, winter], FACING / POINT).reshape(
        *load.shape[:2], 8
    )
    rays = trace(shape, cell, windows)
    return Model(shape, rays, hidden, daylight, load, winter, faces, beside.reshape(-1, 4), outlook)


@functools.cache
def synthetic_model(name: str) -> tuple[Setting, Model]:
    """What lies behind every generated site of a level."""
    level, cell = LEVELS[name], np.array(CELL)
    plot = cell * level.shape
    lots = level.lots(plot, cell)
    heights = np.tile(np.arange(level.shape[2] + TALLER + 1) * cell[2], (len(lots), 1))
    climates, rotations = [*map(read_weather, CLIMATES)], np.arange(0.0, 360, ROTATION_STEP)
    setting = Setting(
        level.shape, cell, plot, lots, heights, windows_of(lots, plot, cell), climates, rotations
    )
    return setting, model_of(setting)


def open_rays(model: Model, storeys: Ints) -> Array:
    """Each sensor's rays that pass the neighbours. `storeys` may have a row for each of several sites."""
    lots, options, _ = model.hidden.shape
    stopped = model.hidden[np.arange(lots), storeys[..., :lots].clip(0, options - 1)]
    return np.asarray(~np.bitwise_or.reduce(stopped, axis=-2))
