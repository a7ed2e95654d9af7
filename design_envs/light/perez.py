"""The light of the sun and the sky in each working hour of a year, by Perez's models.

Luminous efficacy: Perez, Ineichen, Seals, Michalsky and Stewart, Solar Energy 44 (1990), table 4.
Sky luminance: Perez, Seals and Michalsky, Solar Energy 50 (1993), table 1.
The coefficients and the bounds on the models' inputs are as Radiance's `gendaymtx` gives them.
"""

import numpy as np

from design_envs.core.arrays import Array, Floats
from design_envs.light import dome
from design_envs.weather import Weather, read_weather
from design_envs.weather.climate import HOURS

# The hours of the year from 8:00 to 18:00, standard time.
WORKING_HOURS = np.arange(HOURS).reshape(-1, 24)[:, 8:18].ravel()
SOLAR_CONSTANT = 1367.0
WATER = 2.0  # precipitable, in cm

# Each table has a row for each class of clearness, from overcast to clear.
CLEARNESS_BOUNDS = (1.065, 1.23, 1.5, 1.95, 2.8, 4.5, 6.2)
# fmt: off
DIFFUSE_EFFICACY = np.array([
    [97.24, -0.46, 12.00, -8.91], [107.22, 1.15, 0.59, -3.95],
    [104.97, 2.96, -5.53, -8.77], [102.39, 5.59, -13.95, -13.90],
    [100.71, 5.94, -22.75, -23.74], [106.42, 3.83, -36.15, -28.83],
    [141.88, 1.90, -53.24, -14.03], [152.23, 0.35, -45.27, -7.98],
])
DIRECT_EFFICACY = np.array([
    [57.20, -4.55, -2.98, 117.12], [98.99, -3.46, -1.21, 12.38],
    [109.83, -4.90, -1.71, -8.81], [110.34, -5.84, -1.99, -4.56],
    [106.36, -3.97, -1.75, -6.16], [107.19, -1.25, -1.51, -26.73],
    [105.75, 0.77, -1.26, -34.44], [101.18, 1.58, -1.10, -8.29],
])
# Four coefficients for each of the parameters a to e.
LUMINANCE = np.array([
    [1.3525, -0.2576, -0.2690, -1.4366, -0.7670, 0.0007, 1.2734, -0.1233, 2.8000, 0.6004, 1.2375, 1.0000,
     1.8734, 0.6297, 0.9738, 0.2809, 0.0356, -0.1246, -0.5718, 0.9938],
    [-1.2219, -0.7730, 1.4148, 1.1016, -0.2054, 0.0367, -3.9128, 0.9156, 6.9750, 0.1774, 6.4477, -0.1239,
     -1.5798, -0.5081, -1.7812, 0.1080, 0.2624, 0.0672, -0.2190, -0.4285],
    [-1.1000, -0.2515, 0.8952, 0.0156, 0.2782, -0.1812, -4.5000, 1.1766, 24.7219, -13.0812, -37.7000, 34.8438,
     -5.0000, 1.5218, 3.9229, -2.6204, -0.0156, 0.1597, 0.4199, -0.5562],
    [-0.5484, -0.6654, -0.2672, 0.7117, 0.7234, -0.6219, -5.6812, 2.6297, 33.3389, -18.300, -62.250, 52.0781,
     -3.5000, 0.0016, 1.1477, 0.1062, 0.4659, -0.3296, -0.0876, -0.0329],
    [-0.6000, -0.3566, -2.5000, 2.3250, 0.2937, 0.0496, -5.6812, 1.8415, 21.0000, -4.7656, -21.5906, 7.2492,
     -3.5000, -0.1554, 1.4062, 0.3988, 0.0032, 0.0766, -0.0656, -0.1294],
    [-1.0156, -0.3670, 1.0078, 1.4051, 0.2875, -0.5328, -3.8500, 3.3750, 14.0000, -0.9999, -7.1406, 7.5469,
     -3.4000, -0.1078, -1.0750, 1.5702, -0.0672, 0.4016, 0.3017, -0.4844],
    [-1.0000, 0.0211, 0.5025, -0.5119, -0.3000, 0.1922, 0.7023, -1.6317, 19.0000, -5.0000, 1.2438, -1.9094,
     -4.0000, 0.0250, 0.3844, 0.2656, 1.0468, -0.3788, -2.4517, 1.4656],
    [-1.0500, 0.0289, 0.4260, 0.3590, -0.3250, 0.1156, 0.7781, 0.0025, 31.0625, -14.5000, -46.1148, 55.3750,
     -7.2312, 0.4050, 13.3500, 0.6234, 1.5000, -0.6426, 1.8564, 0.5636],
]).reshape(8, 5, 4)
# fmt: on


class Sky:
    """A climate's daylight from 8:00 to 18:00. Make it once to evaluate many rooms in that climate.

    Args:
        weather: A built-in climate's name, the path of an EPW file, or a `Climate`.

    Attributes:
        sun: Unit vectors (east, north, up), one for each of the 3,650 hours.
        beam: The sun's lux on a surface that faces it.
        diffuse: By sky patch and hour, the luminance times π: the lux that a whole sky of it would give.
        total: The same, with the sun spread over the patches around it. Patch 0 is a white ground.
    """

    def __init__(self, weather: Weather) -> None:
        climate = read_weather(weather)
        self.sun: Floats = climate.sun[WORKING_HOURS]
        direct = climate.direct_normal[WORKING_HOURS] * (self.sun[:, 2] > 0)
        diffuse = climate.diffuse_horizontal[WORKING_HOURS]
        zenith = np.arccos(self.sun[:, 2].clip(0, 1)).clip(np.radians(3))
        clearness, brightness = _sky_condition(direct, diffuse, zenith)

        a, b, c, d = DIRECT_EFFICACY[clearness].T
        self.beam: Floats = direct * (a + b * WATER + c * np.exp(5.73 * zenith - 5) + d * brightness).clip(0)
        a, b, c, d = DIFFUSE_EFFICACY[clearness].T
        sky_lux = diffuse * (a + b * WATER + c * np.cos(zenith) + d * np.log(brightness)).clip(0)

        pattern = _relative_luminance(self.sun, zenith, clearness, brightness)
        patches = pattern * np.pi * sky_lux / (dome.CENTRES[:, 2] * dome.SOLID_ANGLES @ pattern)
        sun = dome.spread(self.sun)[1:] * np.pi * self.beam / dome.SOLID_ANGLES[:, None]
        ground = sky_lux + self.beam * self.sun[:, 2]
        self.diffuse: Array = np.vstack([0 * ground, patches], dtype=np.float32)
        self.total: Array = np.vstack([ground, patches + sun], dtype=np.float32)


def _sky_condition(direct: Floats, diffuse: Floats, zenith: Floats) -> tuple[Array, Floats]:
    """Perez's class of clearness, from 0 to 7, and his brightness."""
    low_sun = 1.041 * zenith**3
    clearness = (1 + direct / diffuse.clip(1e-6) + low_sun) / (1 + low_sun)
    air_mass = 1 / (np.cos(zenith) + 0.15 * (93.885 - np.degrees(zenith)) ** -1.253)
    above_air = SOLAR_CONSTANT * (1 + 0.033 * np.cos(2 * np.pi * WORKING_HOURS / HOURS))
    return np.digitize(clearness, CLEARNESS_BOUNDS), (diffuse * air_mass / above_air).clip(0.01)


def _relative_luminance(sun: Floats, zenith: Floats, clearness: Array, brightness: Floats) -> Floats:
    """By sky patch and hour, on any scale."""
    brightness = np.where((clearness > 0) & (clearness < 5), brightness.clip(0.2), brightness)
    first, second, third, fourth = LUMINANCE[clearness].T
    linear = first + second * zenith
    a, b, c, d, e = linear + brightness * (third + fourth * zenith)
    dull = clearness == 0  # for which c and d have forms of their own
    with np.errstate(all="ignore"):
        c = np.where(dull, np.exp((brightness * linear[2]) ** third[2]) - fourth[2], c)
        d = np.where(dull, third[3] + brightness * fourth[3] - np.exp(brightness * linear[3]), d)
        cosine = (dome.CENTRES @ sun.T).clip(-1, 1)
        gradation = 1 + a * np.exp(b / dome.CENTRES[:, 2:])
        pattern = (gradation * (1 + c * np.exp(d * np.arccos(cosine)) + e * cosine**2)).clip(0)
        total = pattern.sum(axis=0)
    # Far outside the data that it was fitted to, the model gives no sky. An even one stands in.
    return np.where(np.isfinite(total) & (total > 1e-6), pattern, 1.0)
