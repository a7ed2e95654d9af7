"""Sun and daylight: a year of it in a room, and the overcast sky on any scene of axis-aligned rectangles."""

from design_envs.light.daylight import illuminance
from design_envs.light.lattice import fibonacci_lattice
from design_envs.light.parts import Glass, Neighbour, Reflectances, Window
from design_envs.light.perez import Sky
from design_envs.light.scene import Face, Rectangle, Scene
from design_envs.light.shoebox import Shoebox
from design_envs.light.sun import beam_on_windows, sun_directions, turned
from design_envs.light.yearly import YearlyDaylight, yearly_daylight

__all__ = [
    "Face",
    "Glass",
    "Neighbour",
    "Rectangle",
    "Reflectances",
    "Scene",
    "Shoebox",
    "Sky",
    "Window",
    "YearlyDaylight",
    "beam_on_windows",
    "fibonacci_lattice",
    "illuminance",
    "sun_directions",
    "turned",
    "yearly_daylight",
]
