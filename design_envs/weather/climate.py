"""A year of hourly weather at one place."""

import functools
import logging
import multiprocessing
import os
from pathlib import Path
from typing import NamedTuple, TypeAlias

import numpy as np

from design_envs.core.arrays import Floats

DATA = Path(__file__).parent / "data"
BUILT_IN = ("greensboro", "miami", "sand-point")
DAYS, HOURS = 365, 8760
ZERO_CELSIUS, STEFAN_BOLTZMANN = 273.15, 5.670374e-8


class Climate(NamedTuple):
    """A year of weather. Each array has a row for each of 8,760 hours, from 1 January in standard time.

    Attributes:
        name: The built-in climate's name, or the file's.
        latitude: Degrees north.
        temperature: The air's temperature in °C.
        global_horizontal: All solar radiation on level ground, in W/m².
        direct_normal: The sun's beam on a surface that faces it, in W/m².
        diffuse_horizontal: The sky's radiation on level ground, in W/m².
        sun: Unit vectors (east, north, up) to the sun, at the moment that each row's radiation stands for.
            That is the middle of the hour, unless the file's clock was off by part of an hour.
        filled: How many values were missing or impossible, and were replaced.
        notes: What was corrected in the file, in sentences.
        infrared: The sky's long-wave radiation on level ground, in W/m².
        wind_speed: At 10 m above the ground, in m/s.
        elevation: Metres above the sea.
        time_zone: Hours by which standard time is ahead of UTC.
    """

    name: str
    latitude: float
    temperature: Floats
    global_horizontal: Floats
    direct_normal: Floats
    diffuse_horizontal: Floats
    sun: Floats
    filled: int = 0
    notes: tuple[str, ...] = ()
    infrared: Floats | None = None
    wind_speed: Floats | None = None
    elevation: float = 0.0
    time_zone: float = 0.0

    def mirrored(self) -> "Climate":
        """The same weather across the equator: the latitude negated, and the seasons half a year later."""
        flipped = self._replace(
            name=f"{self.name}, mirrored", latitude=-self.latitude, sun=self.sun * [1, -1, 1]
        )
        half_year = 24 * (DAYS // 2)
        return Climate._make(
            np.roll(row, half_year, 0) if isinstance(row, np.ndarray) else row for row in flipped
        )


Weather: TypeAlias = str | os.PathLike[str] | Climate


def read_weather(weather: Weather) -> Climate:
    """Load a built-in climate, or read an EPW file.

    Whatever had to be corrected in a file is listed in the climate's `notes`, and logged once as a warning.

    Args:
        weather: A name in `BUILT_IN`, the path of an EPW file, or a climate, which is returned as it is.

    Returns:
        The year's hourly weather.

    Raises:
        ValueError: If the file is not one whole year of weather at the place that it names.

    Example:
        >>> read_weather("miami").temperature.shape
        (8760,)
    """
    if isinstance(weather, Climate):
        return weather
    if not isinstance(weather, str | os.PathLike):
        raise ValueError(f"weather must be a name or the path of an EPW file, not {weather!r:.100}")
    if (name := str(weather).lower().replace(" ", "-").replace("_", "-")) in BUILT_IN:
        with np.load(DATA / f"{name}-v1.npz") as stored:
            fields = {key: values if values.ndim else float(values) for key, values in stored.items()}
        return Climate(name, **fields)
    if not Path(weather).is_file():
        raise ValueError(f"the weather {str(weather)!r} is neither a file nor one of {', '.join(BUILT_IN)}")
    from design_envs.weather.epw import read_epw

    climate = read_epw(Path(weather))
    if climate.notes and multiprocessing.parent_process() is None:  # workers would repeat it
        _log_once(f"Read {climate.name}. {' '.join(climate.notes)}")
    return climate


@functools.cache
def _log_once(message: str) -> None:
    logging.getLogger("design_envs.weather").warning(message)
