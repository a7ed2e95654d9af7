"""Turn a station's hourly records into a climate: set the clock, place the sun, fill the gaps."""

from typing import NamedTuple

import numpy as np

from design_envs._support.extras import require
from design_envs.core.arrays import Floats
from design_envs.weather.climate import DAYS, HOURS, STEFAN_BOLTZMANN, ZERO_CELSIUS, Climate
from design_envs.weather.clock import clock_shifts, height_after

require("pvlib", "weather", "Reading a weather file")

import pandas as pd  # noqa: E402
import pvlib  # noqa: E402

QUANTITIES = ("temperature", "global radiation", "direct radiation", "diffuse radiation")
# A file may lack these altogether. The last two only serve to estimate the first.
OPTIONAL = ("infrared", "wind speed", "dew point", "tenths of opaque cloud")
MOST_MISSING, LONGEST_GAP_DAYS = 0.1, 14
# With the sun lower than about 5°, a beam cannot be told from what it adds on level ground.
LOW_SUN = 0.09
MOST_SUN_AT_NIGHT = 0.03
# A clock that is further off, and is not simply UTC, points to a wrong place in the header.
MOST_SHIFT = 3.5
MOST_MISFIT, MOST_BEAM = 0.05, 1100  # a share of the global radiation; W/m²
BELOW_HORIZON = -0.035  # 2°, which allows for refraction and for the dates of another year
MOST_BEAM_UNSEEN = 100  # W/m² in an hour whose global radiation is rounded to 0, as at sunrise


class Station(NamedTuple):
    name: str
    latitude: float
    longitude: float
    time_zone: float  # hours ahead of UTC
    declared_shifts: tuple[float, ...] = ()  # what the header may mean by its own word on the clock
    elevation: float = 0.0


def climate_of(station: Station, records: Floats) -> Climate:
    """A row for each of `QUANTITIES` and `OPTIONAL`, and a column for each hour. A missing value is nan."""
    records, sun, notes = _on_time(station, records)
    records, optional = np.split(records, [len(QUANTITIES)])
    temperature, total, direct, diffuse = records
    missing, height = int(np.isnan(records).sum()), sun[:, 2]
    if np.nansum(total[height < -0.15]) > MOST_SUN_AT_NIGHT * np.nansum(total):
        raise _sunshine_at_night(station)
    if stray := _clear_beam_at_night(total, direct, sun, station.latitude):
        notes.append(f"Hours of the night whose direct sun was set to 0: {stray:,}.")
    if missing:
        notes.append(f"Missing values that were estimated: {missing:,}.")
    records[1:][np.isnan(records[1:]) & (height <= 0)] = 0
    _complete_radiation(total, direct, diffuse, height.clip(0))
    for quantity, values in zip(QUANTITIES, records, strict=True):
        _fill_from_other_days(values.reshape(DAYS, 24), f"{station.name} lacks the {quantity}")
    if not (total.any() and diffuse.any()):
        raise ValueError(f"{station.name} has no global or no diffuse radiation: every hour is 0")
    hourly = temperature, total, direct, diffuse, sun
    infrared, wind_speed, dew_point, cloud = optional
    return Climate(
        station.name,
        station.latitude,
        *hourly,
        filled=missing + stray,
        notes=tuple(notes),
        infrared=np.where(np.isnan(infrared), _sky_infrared(temperature, dew_point, cloud), infrared),
        wind_speed=None
        if np.isnan(wind_speed).all()
        else np.nan_to_num(wind_speed, nan=np.nanmean(wind_speed)),
        elevation=station.elevation,
        time_zone=station.time_zone,
    )


def _sky_infrared(temperature: Floats, dew_point: Floats, cloud: Floats) -> Floats:
    """By Clark and Allen's correlation, as in TMY3 files. Without records, the sky is half clouded."""
    dew_point, cloud = np.where(np.isnan(dew_point), temperature - 6, dew_point), np.nan_to_num(cloud, nan=5)
    clear = 0.787 + 0.764 * np.log((dew_point + ZERO_CELSIUS) / 273)
    emissivity = clear * (1 + 0.0224 * cloud - 0.0035 * cloud**2 + 0.00028 * cloud**3)
    return np.asarray(emissivity * STEFAN_BOLTZMANN * (temperature + ZERO_CELSIUS) ** 4)


def _on_time(station: Station, records: Floats) -> tuple[Floats, Floats, list[str]]:
    """A copy of the records in standard time, their sun, and a note if the clock was off.

    Rows move by whole hours and the sun by the rest, so that no value is interpolated.
    """
    sun = sun_path(station)
    shifts = clock_shifts(records[1:4], sun, station.latitude, station.declared_shifts)
    if not shifts.any():
        records = records.copy()
        return records, sun, _refit_beam(records, sun, station.latitude, np.inf)
    usual = float(np.median(shifts))
    if abs(usual) > MOST_SHIFT and abs((usual - station.time_zone + 12) % 24 - 12) > 1:
        raise _sunshine_at_night(station)
    whole = int(usual + np.copysign(0.4, usual))
    low, high = (round(60 * shift) for shift in (shifts.min(), shifts.max()))
    amount = f"{abs(low)} minutes {'behind' if low > 0 else 'ahead'}"
    if low != high:
        amount = f"off by {low} to {high} minutes, depending on the month"
    source = "its header's time offset" if usual in station.declared_shifts else "its radiation"
    notes = [f"By {source}, its clock is {amount}; this was corrected."]
    records, sun = np.roll(records, whole, axis=1), sun_path(station, np.roll(shifts, whole) - whole)
    return records, sun, notes + _refit_beam(records, sun, station.latitude, MOST_MISFIT)


def _refit_beam(records: Floats, sun: Floats, latitude: float, most_misfit: float) -> list[str]:
    """Derive the beam again if it fits the other two columns badly, or much better at another time."""
    total, direct, diffuse = records[1:4]
    heights = height_after(sun, latitude, np.array([[0], [-0.35], [0.35]])).clip(0)
    misfit, *others = np.nansum(abs(total - diffuse - direct * heights), axis=1)
    if not (misfit / most_misfit > np.nansum(total) or min(others) < 0.7 * misfit):
        return []
    direct[:] = ((total - diffuse).clip(0) / sun[:, 2].clip(LOW_SUN)).clip(max=MOST_BEAM)
    return ["Its direct radiation did not fit the right time, and was derived from the other two."]


def _sunshine_at_night(station: Station) -> ValueError:
    return ValueError(
        f"{station.name} has sunshine at night: check its latitude ({station.latitude:g}), "
        f"longitude ({station.longitude:g}, east is positive) and time zone ({station.time_zone:g})"
    )


def _clear_beam_at_night(total: Floats, direct: Floats, sun: Floats, latitude: float) -> int:
    """Set the beam to 0 where the sun is down all hour, or where nothing is lit; count those hours."""
    highest = height_after(sun, latitude, np.array([[-0.5], [0], [0.5]])).max(axis=0)
    stray = (direct > 0) & (highest < BELOW_HORIZON) | (direct > MOST_BEAM_UNSEEN) & (total == 0)
    direct[stray] = 0
    return int(stray.sum())


def sun_path(station: Station, shifts: Floats | None = None) -> Floats:
    """The sun in the middle of each hour, or `shifts` hours later. One common year stands for all years."""
    first = pd.Timestamp("2001-01-01 00:30", tz="UTC") - pd.Timedelta(hours=station.time_zone)
    times = pd.date_range(first, periods=HOURS, freq="h")
    if shifts is not None:
        times += pd.to_timedelta(np.round(3600 * shifts), unit="s")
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
