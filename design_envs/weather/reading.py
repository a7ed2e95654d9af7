"""Load a climate by its name, or from a file."""

import functools
import logging
import multiprocessing
import os
from pathlib import Path
from typing import Any

import numpy as np

from design_envs.weather.climate import BUILT_IN, DATA, Climate, Weather


def read_weather(weather: Weather) -> Climate:
    """Load a built-in climate, or read an EPW file.

    Whatever had to be corrected in a file is listed in the climate's `notes`, and logged once as a warning.

    Args:
        weather: A name in `BUILT_IN`, the path of an EPW file, or a climate, which is returned as it is.

    Returns:
        The year's hourly weather.

    Raises:
        ValueError: If the file is not one whole year of weather at the place that it names.

    Examples:
        >>> read_weather("miami").temperature.shape
        (8760,)
    """
    if isinstance(weather, Climate):
        return weather
    if not isinstance(weather, str | os.PathLike):
        raise ValueError(f"weather must be a name or the path of an EPW file, not {weather!r:.100}")
    if (name := str(weather).lower().replace(" ", "-").replace("_", "-")) in BUILT_IN:
        with np.load(DATA / f"{name}-v1.npz") as stored:
            fields: dict[str, Any] = {
                key: values if values.ndim else float(values) for key, values in stored.items()
            }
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
