"""The 64 directions of the rays, and the daylight and sunshine that each brings to a wall.

Tables are by wall axis and direction. A direction shines on one of the two walls that are normal to x, and
on one of the two that are normal to y, so its sign says which wall is meant.
"""

import functools
from typing import NamedTuple

import numpy as np

from design_envs.core.arrays import Floats
from design_envs.light import turned
from design_envs.weather import Climate, sky
from design_envs.weather.climate import DAYS, HOURS

RAYS = 64
WARM, COLD = 18.0, 12.0  # °C outdoors: above the first, sunshine is a load; below the second, it heats
WINTER_DAYS = 91  # around the winter solstice

# Bands of altitude from the horizon up. No patch straddles the plane of a wall.
_IN_BAND, _TOPS, _MIDDLES = np.array([20, 20, 16, 8]), (15, 33, 51), (8, 24, 42, 62)
_BAND = np.repeat(np.arange(len(_IN_BAND)), _IN_BAND)
_WIDTH = 360 / _IN_BAND[_BAND]
_BEARING = (np.concatenate([np.arange(count) for count in _IN_BAND]) + 0.5) * _WIDTH
_LEVEL, _UP = np.cos(np.radians(_MIDDLES))[_BAND], np.sin(np.radians(_MIDDLES))[_BAND]
DIRECTIONS = np.column_stack(
    [_LEVEL * np.sin(np.radians(_BEARING)), _LEVEL * np.cos(np.radians(_BEARING)), _UP]
)
# Whether each ray leaves the low or the high wall of an axis: by axis, side and ray.
FACING = np.stack([DIRECTIONS[:, :2].T < 0, DIRECTIONS[:, :2].T > 0], axis=1)


class Sunshine(NamedTuple):
    """A climate's kWh/m² on an open wall, by the site's rotation, the wall's axis and the ray."""

    load: Floats  # from sun and sky in warm hours, less that in cold hours
    winter: Floats  # from the sun's beam in winter


def sunshine_of(climate: Climate, rotations: Floats) -> Sunshine:
    """The hourly weather, gathered into rays, for sites that are turned `rotations` degrees clockwise."""
    whole, nothing = sky.Sky.of(climate), np.zeros(HOURS)
    beam = whole._replace(beam=climate.direct_normal, even=nothing, horizon=nothing)
    load = whole.energy(0, 1.0 * (climate.temperature > WARM) - (climate.temperature < COLD))
    winter = beam.energy(0, winter_hours(climate.latitude))
    both = np.array([_on_walls(np.array([load, winter]), rotation) for rotation in rotations])
    return Sunshine(both[:, 0], both[:, 1])


def winter_hours(latitude: float) -> Floats:
    """1 for each hour of the year that lies in winter, and else 0."""
    days_from_solstice = (np.arange(HOURS) // 24 - (354 if latitude >= 0 else 171)) % DAYS
    return np.asarray(np.minimum(days_from_solstice, DAYS - days_from_solstice) <= WINTER_DAYS // 2, float)


@functools.cache
def sky_components() -> Floats:
    """Each ray's part of a wall's vertical sky component, under the CIE overcast sky. They sum to 0.396."""
    up = sky.DIRECTIONS[:, 2]
    luminance = sky.EVEN * (1 + 2 * up)
    return np.asarray(_on_walls(luminance[None] / (luminance @ up), 0)[0])


def _on_walls(beams: Floats, rotation: float) -> Floats:
    """Rows of beams from `sky.DIRECTIONS`, as irradiation by row, axis and ray."""
    cosines = abs(turned(sky.DIRECTIONS, rotation)[:, :2].T)
    apart = abs((np.arange(0, 360, sky.STEP)[:, None] - rotation - _BEARING + 180) % 360 - 180)
    overlap = ((_WIDTH + sky.STEP) / 2 - apart).clip(0, sky.STEP) / sky.STEP
    in_band = np.digitize(np.arange(sky.ALTITUDES) * sky.STEP, _TOPS)[:, None] == _BAND
    by_band = (beams[:, None] * cosines).reshape(len(beams), 2, sky.BEARINGS, sky.ALTITUDES) @ in_band
    return np.asarray((by_band * overlap).sum(axis=2))
