"""How a room is used: its gains, its air, and the temperatures that it is kept between."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from design_envs.core import checks
from design_envs.core.arrays import Floats
from design_envs.weather.climate import HOURS

OFFICE_HOURS = (0.1,) * 8 + (1.0,) * 10 + (0.1,) * 6
_SCHEDULED = {
    "gains": (0, 2000),
    "schedule": (0, 1),
    "air_changes": (0, 100),
    "heating_setpoint": (-100, 100),
    "cooling_setpoint": (-100, 200),
    "free_cooling": (0, 100),
}


@dataclass(frozen=True, eq=False)
class Use:
    """Gains, air change and set points. The defaults are our assumptions for an office.

    All but `radiant_share` may be one number, or a list for the 24 hours of every day, the 168 hours of
    every week, or the 8,760 hours of the year. Lists start at midnight on 1 January, in standard time.

    Args:
        gains: The sensible heat from people, equipment and lights, in W/m² of floor.
        schedule: The share of `gains` in each hour. By default all from 8:00 to 18:00, and else a tenth.
        radiant_share: The share of the gains that warms the surfaces, and not the air.
        air_changes: How often in an hour outside air replaces the room's.
        heating_setpoint: The air is heated to this temperature, in °C.
        cooling_setpoint: The air is cooled to this temperature, in °C.
        free_cooling: The most air changes an hour that are added, as by opening windows, when the room needs
            cooling and the outside air is cooler than the set point.

    Examples:
        >>> setback = Use(heating_setpoint=[16] * 7 + [20] * 12 + [16] * 5, free_cooling=4)
    """

    gains: ArrayLike = 22.0
    schedule: ArrayLike = OFFICE_HOURS
    radiant_share: float = 0.5
    air_changes: ArrayLike = 0.5
    heating_setpoint: ArrayLike = 20.0
    cooling_setpoint: ArrayLike = 24.0
    free_cooling: ArrayLike = 0.0

    def __post_init__(self) -> None:
        checks.number("radiant_share", self.radiant_share, 0, 1)
        for name, limits in _SCHEDULED.items():
            values = checks.numbers(name, getattr(self, name), *limits)
            if values.shape not in ((), (24,), (168,), (HOURS,)):
                checks.refuse(name, "one number, or 24, 168 or 8,760 numbers", getattr(self, name))
            object.__setattr__(self, name, tuple(values.tolist()) if values.ndim else float(values))
        if (crossed := self.hourly("heating_setpoint") > self.hourly("cooling_setpoint")).any():
            raise ValueError(f"heating_setpoint is above cooling_setpoint in hour {crossed.argmax()}")

    def hourly(self, name: str) -> Floats:
        """One of the fields, for each hour of the year.

        Args:
            name: The field's name.
        """
        values = np.array(getattr(self, name), float, ndmin=1)
        return np.tile(values, -(-HOURS // len(values)))[:HOURS]
