"""A year of hourly weather at one place."""

import os
from pathlib import Path
from typing import NamedTuple, TypeAlias

import numpy as np

from design_envs.core.arrays import Floats

DATA = Path(__file__).parent / "data"
BUILT_IN = ("greensboro", "miami", "sand-point")
DAYS, HOURS = 365, 8760


class Climate(NamedTuple):
    """Each array has a row for each of 8,760 hours, from midnight on 1 January in standard time."""

    name: str
    latitude: float
    temperature: Floats  # °C
    global_horizontal: Floats  # W/m², like the next two
    direct_normal: Floats
    diffuse_horizontal: Floats
    sun: Floats  # unit vectors (east, north, up), in the middle of the hour
    filled: int = 0  # how many values were missing, and are estimates

    def mirrored(self) -> "Climate":
        """The same weather across the equator: the latitude negated, and the seasons half a year later."""
        hourly = (*self[2:6], self.sun * [1, -1, 1])
        temperature, total, direct, diffuse, sun = (np.roll(row, 24 * (DAYS // 2), axis=0) for row in hourly)
        name = f"{self.name}, mirrored"
        return Climate(name, -self.latitude, temperature, total, direct, diffuse, sun, self.filled)


Weather: TypeAlias = str | os.PathLike[str] | Climate


def read_weather(weather: Weather) -> Climate:
    """The climate with this name in `BUILT_IN`, or the one in this EPW file."""
    if isinstance(weather, Climate):
        return weather
    if not isinstance(weather, str | os.PathLike):
        raise ValueError(f"weather must be a name or the path of an EPW file, not {weather!r:.100}")
    if (name := str(weather).lower().replace(" ", "-").replace("_", "-")) in BUILT_IN:
        with np.load(DATA / f"{name}-v1.npz") as stored:
            return Climate(name, float(stored["latitude"]), *(stored[key] for key in Climate._fields[2:7]))
    if not Path(weather).is_file():
        raise ValueError(f"the weather {str(weather)!r} is neither a file nor one of {', '.join(BUILT_IN)}")
    from design_envs.weather.epw import read_epw

    return read_epw(Path(weather))
