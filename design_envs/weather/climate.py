"""A year of hourly weather at one place."""

import hashlib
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

    def digest(self) -> str:
        """A hash of all its numbers, under which results for this weather can be kept."""
        numbers = (field for field in self._replace(filled=0) if not isinstance(field, str | tuple))
        return hashlib.sha256(
            np.hstack([np.ravel(np.asarray(field, float)) for field in numbers]).tobytes()
        ).hexdigest()

    def mirrored(self) -> "Climate":
        """Move the weather across the equator.

        Returns:
            The same weather with the latitude negated, and the seasons half a year later.
        """
        flipped = self._replace(
            name=f"{self.name}, mirrored", latitude=-self.latitude, sun=self.sun * [1, -1, 1]
        )
        half_year = 24 * (DAYS // 2)
        return Climate._make(
            np.roll(row, half_year, 0) if isinstance(row, np.ndarray) else row for row in flipped
        )


Weather: TypeAlias = str | os.PathLike[str] | Climate
