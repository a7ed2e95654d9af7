"""A climate, prepared for the heat balance."""

import numpy as np

from design_envs.heat.network import outer_films
from design_envs.heat.zone import WALL
from design_envs.weather import Weather, read_weather
from design_envs.weather.climate import HOURS, STEFAN_BOLTZMANN, ZERO_CELSIUS
from design_envs.weather.sky import Sky

AIR_SPECIFIC_HEAT, AIR_GAS_CONSTANT = 1006.0, 287.05  # J/kgK
# For a climate that was made without them.
USUAL_WIND, USUAL_SKY_EMISSIVITY = 3.5, 0.85


class Site:
    """A climate with its sky worked out. Make one to simulate many rooms in the same weather.

    Args:
        weather: A built-in climate's name, the path of an EPW file, or a `Climate`.
    """

    def __init__(self, weather: Weather = "greensboro") -> None:
        self.climate = climate = read_weather(weather)
        self.sky = Sky.of(climate)
        # A file gives the temperature at the end of each hour, and the radiation during it.
        self.temperature = (climate.temperature + np.roll(climate.temperature, 1)) / 2
        kelvin = self.temperature + ZERO_CELSIUS
        from_air = STEFAN_BOLTZMANN * (kelvin * kelvin) ** 2
        infrared = USUAL_SKY_EMISSIVITY * from_air if climate.infrared is None else climate.infrared
        self.sky_deficit = from_air - infrared  # W/m² by which the sky radiates less than the air would
        self.pressure = 101_325 * (1 - 2.25577e-5 * climate.elevation) ** 5.2559
        self.air_capacity = AIR_SPECIFIC_HEAT * self.pressure / (AIR_GAS_CONSTANT * kelvin)  # J/m³K
        self.wind_speed = USUAL_WIND if climate.wind_speed is None else float(climate.wind_speed.mean())
        # The films are those of the mean wind. But sunny hours are often windy, which carries off their heat,
        # and clear nights calm. This is what each hour's wind does to the sol-air temperature's excess.
        wind = (
            np.ones(HOURS) if climate.wind_speed is None else climate.wind_speed / max(self.wind_speed, 0.01)
        )
        steps, usual = np.arange(80) / 10, self.wind_at(2.0)
        films = outer_films(usual * steps)[:, WALL]
        self.shelter = np.interp(wind, steps, outer_films(usual)[WALL] / films)

    def wind_at(self, height: float) -> float:
        """The year's mean wind speed over open country, to 0.1 m/s. Stations measure it at 10 m.

        Args:
            height: Above the ground, in metres.
        """
        return round(float(self.wind_speed * (max(height, 0.5) / 10) ** 0.14), 1)
