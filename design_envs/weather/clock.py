"""Find how far a weather file's clock is off, from the file's own radiation.

A shift is in hours: the true time of a row less the time that it is labelled with.
"""

from collections.abc import Sequence

import numpy as np

from design_envs.core.arrays import Array, Floats
from design_envs.weather.climate import HOURS

# Smaller shifts are left alone. Sunrise and sunset tell the time less exactly than the three columns do.
LEAST_SHIFT, LEAST_SHIFT_BY_DAYLIGHT = 0.06, 0.2
_TRIALS = np.arange(-45, 46) / 30  # around the shift by daylight, every two minutes
# Columns that add up at a time so far from that of the daylight were derived by the wrong clock.
_MOST_DISAGREEMENT, _MOST_DISAGREEMENT_WITH_BOTH = 0.7, 0.3
_LEAST_LIGHT = 5.0  # W/m², above a sensor's noise at night
_RADIANS_AN_HOUR = np.pi / 12
_MONTH = np.repeat(np.arange(12), 24 * np.array([31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31]))


def height_after(sun: Floats, latitude: float, hours: float | Floats) -> Floats:
    """The sine of the sun's altitude some hours later: its direction, turned about the earth's axis."""
    east, north, up = sun.T
    sine, cosine = np.sin(np.radians(latitude)), np.cos(np.radians(latitude))
    steady, turn = sine * (cosine * north + sine * up), _RADIANS_AN_HOUR * hours
    height: Floats = steady + (up - steady) * np.cos(turn) + cosine * east * np.sin(turn)
    return height


def clock_shifts(radiation: Floats, sun: Floats, latitude: float, declared: Sequence[float]) -> Floats:
    """Each hour's shift: the one at which global = diffuse + beam × cos(zenith) holds best.

    A file that lacks a column is timed by its hours of daylight. A `declared` shift is taken where the
    radiation bears it out. Months have shifts of their own only where they clearly differ, as in summer time.
    """
    total, direct, diffuse = radiation
    rough = _shift_by_daylight(np.fmax(total, diffuse), sun[:, 2])
    rows = np.flatnonzero((direct > 0) & (total > 0) & np.isfinite(diffuse))
    trials = round(rough) + _TRIALS
    heights = height_after(sun[rows], latitude, trials[:, None]).clip(0)
    errors = abs((total - diffuse)[rows] - direct[rows] * heights)
    by_month = errors @ np.eye(12)[_MONTH[rows]]
    by_year = by_month.sum(axis=1)

    shift, least = rough, LEAST_SHIFT_BY_DAYLIGHT
    is_clear = by_year.min() < 0.6 * min(by_year[0], by_year[-1])
    # Afternoon cloud can move the middle of the day's energy, but not its sunrise and sunset along with it.
    by_energy = _shift_between(sun[:, 2].clip(0), np.where(np.isnan(total), 0, total))
    own = trials[by_month.argmin(axis=0)]
    is_sure = abs(by_energy - rough) < 0.15 and np.ptp(own) < 0.5  # summer time would blur both
    allowed = _MOST_DISAGREEMENT_WITH_BOTH if is_sure else _MOST_DISAGREEMENT
    if is_clear and abs(trials[by_year.argmin()] - rough) < allowed:
        shift, least = trials[by_year.argmin()], LEAST_SHIFT
    elif is_clear and is_sure:
        shift, least = (rough + by_energy) / 2, LEAST_SHIFT
    nearest = min(declared, key=lambda hours: abs(hours - shift), default=np.inf)
    shift = nearest if abs(nearest - shift) < 2 * least else shift * (abs(shift) >= least)

    common = by_month[abs(trials - shift).argmin()]
    differs = (abs(own - shift) > 0.2) & (by_month.min(axis=0) < common / 2)
    shifts: Floats = np.where(differs & (1 < differs.sum() < 10 and not is_sure), own, shift)[_MONTH]
    return shifts


def _shift_by_daylight(light: Floats, height: Floats) -> float:
    """From the middle of the hours that have light to the middle of those that have the sun."""
    return _shift_between(height > 0, np.where(np.isnan(light), height > 0, light > _LEAST_LIGHT))


def _shift_between(due: Array, given: Array) -> float:
    """By how many hours the daily middle of one hourly series follows that of the other."""
    dial = np.exp(1j * _RADIANS_AN_HOUR * np.arange(HOURS))
    return float(np.angle((dial @ due) * np.conj(dial @ given)) / _RADIANS_AN_HOUR)
