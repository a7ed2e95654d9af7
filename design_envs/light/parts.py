"""The parts of a room: glass, windows with their shades, and the buildings around. Lengths are in metres."""

from dataclasses import dataclass
from typing import NamedTuple

from design_envs.core import checks

SIDES = ("north", "east", "south", "west")
MAX_LOUVRES = 20
MAX_SHADE_DEPTH = 10.0
MAX_DISTANCE = 500.0


@dataclass(frozen=True)
class Glass:
    """A glazing system, by the figures on its data sheet.

    Args:
        u_value: The thermal transmittance, in W/m²K.
        shgc: The solar heat gain coefficient, at normal incidence.
        transmittance: The visible transmittance, at normal incidence.
    """

    u_value: float = 1.86
    shgc: float = 0.618
    transmittance: float = 0.73

    def __post_init__(self) -> None:
        checks.number("the glass's u_value", self.u_value, 0.1, 7)
        checks.number("the glass's shgc", self.shgc, 0.01, 0.95)
        checks.number("the glass's transmittance", self.transmittance, 0.01, 0.95)


@dataclass(frozen=True)
class Window:
    """A rectangle of glass in a wall, and its shades.

    The overhang and the two fins are the top and the sides of one frame around the window.

    Args:
        side: The wall: "north", "east", "south" or "west", before the room is rotated.
        width: The width of the glass.
        height: The height of the glass.
        sill: How far the glass starts above the floor.
        offset: How far the window's centre lies east (or north) of the wall's centre.
        overhang: The depth of the overhang, or 0 for none.
        fins: The depth of the fin at each end, or 0 for none.
        louvres: The number of level slats. They are evenly spaced, and the first is at the window's head.
        louvre_depth: The depth of each slat.
        shade_above: How far the overhang, and the top of the fins, lie above the glass.
        shade_beside: How far the fins, and the ends of the overhang, lie beside the glass.
        shade_below: How far the fins reach below the glass.
    """

    side: str
    width: float
    height: float
    sill: float = 0.9
    offset: float = 0.0
    overhang: float = 0.0
    fins: float = 0.0
    louvres: int = 0
    louvre_depth: float = 0.2
    shade_above: float = 0.0
    shade_beside: float = 0.0
    shade_below: float = 0.0

    def __post_init__(self) -> None:
        checks.one_of("a window's side", self.side, SIDES)
        checks.number("a window's width", self.width, 0.05)
        checks.number("a window's height", self.height, 0.05)
        checks.number("a window's sill", self.sill, 0)
        checks.number("a window's offset", self.offset)
        checks.whole_number("a window's louvres", self.louvres, 0, MAX_LOUVRES)
        for name in "overhang", "fins", "louvre_depth", "shade_above", "shade_beside", "shade_below":
            checks.number(f"a window's {name}", getattr(self, name), 0, MAX_SHADE_DEPTH)

    @property
    def area(self) -> float:
        """The area of the glass, in m²."""
        return self.width * self.height

    @property
    def across(self) -> tuple[float, float]:
        """The two ends of the glass, measured from the wall's centre."""
        return self.offset - self.width / 2, self.offset + self.width / 2

    @property
    def up(self) -> tuple[float, float]:
        """The heights of the sill and the head above the floor."""
        return self.sill, self.sill + self.height


@dataclass(frozen=True)
class Neighbour:
    """A building nearby: a box on the ground, whose walls are parallel to the room's.

    Args:
        x: Its west and east ends, measured from the centre of the room, before the room is rotated.
        y: Its south and north ends.
        height: Its height above the ground.
        reflectance: The share of light that its walls and roof reflect.
    """

    x: tuple[float, float]
    y: tuple[float, float]
    height: float
    reflectance: float = 0.3

    def __post_init__(self) -> None:
        for name in "x", "y":
            ends = checks.numbers(f"a neighbour's {name}", getattr(self, name), -MAX_DISTANCE, MAX_DISTANCE)
            if ends.shape != (2,) or abs(ends[1] - ends[0]) < 0.01:
                checks.refuse(f"a neighbour's {name}", "two different numbers", getattr(self, name))
            object.__setattr__(self, name, tuple(sorted(ends.tolist())))
        checks.number("a neighbour's height", self.height, 0.01, MAX_DISTANCE)
        checks.number("a neighbour's reflectance", self.reflectance, 0, 0.95)


class Reflectances(NamedTuple):
    """The share of visible light that each kind of surface reflects.

    Args:
        ceiling: Of the ceiling.
        wall: Of the inside of the walls.
        floor: Of the floor.
        outside: Of the façade and its shades.
        ground: Of the ground.
    """

    ceiling: float = 0.8
    wall: float = 0.5
    floor: float = 0.2
    outside: float = 0.3
    ground: float = 0.2
