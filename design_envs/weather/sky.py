"""A year's sun, sky and ground, as the energy that comes from each direction of a grid.

The sky is that of Hay and Davies: the clearer the hour, the more of its diffuse light comes from around
the sun, and the rest comes evenly from everywhere. The ground is evenly lit. What a surface gets in a
year is then this energy times its response to each direction, which no climate changes.
"""

import numpy as np

from design_envs.core.arrays import Floats
from design_envs.weather.climate import HOURS, Climate

GROUND_REFLECTANCE = 0.2
SOLAR_CONSTANT = 1366.1
_LOWEST_SUN = np.sin(np.radians(1))


def directions(step: int) -> Floats:
    """Unit vectors every `step` degrees, by bearing (clockwise from y) and altitude (from straight down)."""
    bearing, altitude = np.radians(np.mgrid[0:360:step, -90 : 90 + step : step])
    level = np.cos(altitude)
    return np.stack([level * np.sin(bearing), level * np.cos(bearing), np.sin(altitude)], axis=-1)


def beam_and_sky(climate: Climate) -> tuple[Floats, Floats]:
    """Each hour's W/m²: from the sun's direction, measured facing it, and from the even sky, on the level."""
    above_air = SOLAR_CONSTANT * (1 + 0.033 * np.cos(2 * np.pi * np.arange(HOURS) / HOURS))
    around_sun = climate.diffuse_horizontal * (climate.direct_normal / above_air).clip(max=1)
    beam = climate.direct_normal + around_sun / climate.sun[:, 2].clip(_LOWEST_SUN)
    return beam, climate.diffuse_horizontal - around_sun


def exposure(climate: Climate, weights: Floats, rotation: float, step: int) -> Floats:
    """kWh/m² from each of `directions(step)`, in a scene turned `rotation` degrees clockwise.

    Each hour counts as often as its entry in `weights` says.
    """
    bearings, altitudes = 360 // step, 180 // step + 1
    beam, sky = beam_and_sky(climate)
    east, north, up = climate.sun.T
    around, onward = np.divmod((np.degrees(np.arctan2(east, north)) - rotation) / step, 1)
    above, upward = np.divmod((90 + np.degrees(np.arcsin(up.clip(0, 1 - 1e-12)))) / step, 1)
    energy = np.zeros((bearings, altitudes))
    for turn, turn_share in enumerate((1 - onward, onward)):
        for rise, rise_share in enumerate((1 - upward, upward)):
            nearby = (around.astype(int) + turn) % bearings, above.astype(int) + rise
            np.add.at(energy, nearby, weights * beam * turn_share * rise_share)

    altitude = np.linspace(-np.pi / 2, np.pi / 2, altitudes)
    ground = GROUND_REFLECTANCE * climate.global_horizontal @ weights
    radiance = np.interp(altitude, [-1e-6, 1e-6], [ground, sky @ weights]) / np.pi
    energy += radiance * np.cos(altitude) * np.radians(step) ** 2
    return energy / 1000
