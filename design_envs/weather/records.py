"""Turn a station's hourly records into a climate: place the sun, and estimate the few missing values."""

from typing import NamedTuple

import numpy as np

from design_envs._support.extras import require
from design_envs.core.arrays import Floats
from design_envs.weather.climate import DAYS, HOURS, Climate

require("pvlib", "weather", "Reading a weather file")

import pandas as pd  # noqa: E402
import pvlib  # noqa: E402

QUANTITIES = ("temperature", "global radiation", "direct radiation", "diffuse radiation")
MOST_MISSING, LONGEST_GAP_DAYS = 0.1, 14
# With the sun lower than about 5°, a beam cannot be told from what it adds on level ground.
LOW_SUN = 0.09
MOST_SUN_AT_NIGHT = 0.03


class Station(NamedTuple):
    name: str
    latitude: float
    longitude: float
    time_zone: float  # hours ahead of UTC


def climate_of(station: Station, records: Floats) -> Climate:
    """From a row for each of `QUANTITIES`, with a column for each hour. A missing value is nan."""
    sun = sun_path(station)
    temperature, total, direct, diffuse = records = records.copy()
    filled, height = int(np.isnan(records).sum()), sun[:, 2]
    if np.nansum(total[height < -0.15]) > MOST_SUN_AT_NIGHT * np.nansum(total):
        raise ValueError(
            f"{station.name} has sunshine at night: check its latitude ({station.latitude:g}), "
            f"longitude ({station.longitude:g}, east is positive) and time zone ({station.time_zone:g})"
        )
    records[1:][np.isnan(records[1:]) & (height <= 0)] = 0
    _complete_radiation(total, direct, diffuse, height.clip(0))
    for quantity, values in zip(QUANTITIES, records, strict=True):
        _fill_from_other_days(values.reshape(DAYS, 24), f"{station.name} lacks the {quantity}")
    if not (total.any() and diffuse.any()):
        raise ValueError(f"{station.name} has no global or no diffuse radiation: every hour is 0")
    return Climate(station.name, station.latitude, temperature, total, direct, diffuse, sun, filled)


def sun_path(station: Station) -> Floats:
    """The sun in the middle of each hour. A typical year mixes years, so one common year stands for all."""
    first = pd.Timestamp("2001-01-01 00:30", tz="UTC") - pd.Timedelta(hours=station.time_zone)
    times = pd.date_range(first, periods=HOURS, freq="h")
    position = pvlib.solarposition.get_solarposition(times, station.latitude, station.longitude)
    zenith, bearing = np.radians(position[["apparent_zenith", "azimuth"]].to_numpy().T)
    level = np.sin(zenith)
    return np.column_stack([level * np.sin(bearing), level * np.cos(bearing), np.cos(zenith)])


def _complete_radiation(total: Floats, direct: Floats, diffuse: Floats, height: Floats) -> None:
    """Any two of the three give the third, and Erbs's correlation splits the global alone."""
    split = pvlib.irradiance.erbs(total, np.degrees(np.arccos(height)), np.arange(HOURS) // 24 + 1)
    np.copyto(diffuse, (total - direct * height).clip(0), where=np.isnan(diffuse))
    np.copyto(diffuse, split["dhi"], where=np.isnan(diffuse) & ~np.isnan(total))
    np.copyto(direct, (total - diffuse).clip(0) / height.clip(LOW_SUN), where=np.isnan(direct))
    np.copyto(total, diffuse + direct * height, where=np.isnan(total))


def _fill_from_other_days(by_day: Floats, fault: str) -> None:
    """Interpolate between the same hour of the nearest days that have it."""
    if (missing := np.isnan(by_day)).mean() > MOST_MISSING:
        raise ValueError(f"{fault} in {missing.sum():,} hours, and at most {MOST_MISSING:.0%} are estimated")
    for values, gaps in zip(by_day.T, missing.T, strict=True):
        known = np.flatnonzero(~gaps)
        if not len(known) or np.diff(known, append=known[0] + DAYS).max() > LONGEST_GAP_DAYS + 1:
            raise ValueError(f"{fault} on more than {LONGEST_GAP_DAYS} days in a row")
        values[gaps] = np.interp(np.flatnonzero(gaps), known, values[known], period=DAYS)
