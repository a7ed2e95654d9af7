"""Real weather: built-in climates, EPW files, and the sky that they make."""

from design_envs.weather.climate import BUILT_IN, Climate, Weather
from design_envs.weather.reading import read_weather

__all__ = ["BUILT_IN", "Climate", "Weather", "read_weather"]
