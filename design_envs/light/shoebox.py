"""One rectangular room with its windows, shades and neighbours: what daylight and heat are computed for."""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from design_envs.core import checks
from design_envs.core.arrays import Floats
from design_envs.light.lattice import fibonacci_lattice
from design_envs.light.parts import SIDES, Glass, Neighbour, Reflectances, Window
from design_envs.light.scene import Face, Point, Rectangle, Scene

SURFACES = (*SIDES, "roof", "floor")
WORK_PLANE = 0.8
MAX_LENGTH = 60.0
MAX_HEIGHT = 20.0
MAX_ELEVATION = 400.0
MAX_WINDOWS = 40
MAX_NEIGHBOURS = 50
THINNEST = 1e-3  # a shade that is thinner than this is left out

Span = tuple[float, float]


@dataclass(frozen=True)
class Shoebox:
    """A rectangular room, centred on the origin, with x to the east and y to the north, in metres.

    Args:
        width: The inside length from west to east.
        depth: The inside length from south to north.
        height: From floor to ceiling.
        windows: The windows, each with its shades.
        outside: The surfaces that face the weather, among the four sides, "roof" and "floor". The others
            border rooms at the same temperature.
        glass: The glazing of every window.
        rotation: Degrees clockwise by which the room and its neighbours are turned.
        elevation: The height of the floor above the ground.
        neighbours: The buildings around it. They may touch the room.
        building_beyond: How far the room's own building goes on past each wall that is not outside.
        building_above: How far it rises above the ceiling, unless the roof is outside.
        reflectances: Those of the room's surfaces and of the ground.

    Example:
        ```python
        from design_envs.light import Shoebox, Window

        room = Shoebox(4, 6, 3, [Window("south", 3, 1.8, overhang=0.6)], outside=["south"])
        room.opaque_area("south")  # 6.6
        ```
    """

    width: float
    depth: float
    height: float
    windows: Sequence[Window] = ()
    outside: Sequence[str] = (*SIDES, "roof")
    glass: Glass = Glass()  # noqa: RUF009
    rotation: float = 0.0
    elevation: float = 0.0
    neighbours: Sequence[Neighbour] = ()
    building_beyond: float = 0.0
    building_above: float = 0.0
    reflectances: Reflectances = Reflectances()  # noqa: RUF009

    def __post_init__(self) -> None:
        checks.number("width", self.width, 1, MAX_LENGTH)
        checks.number("depth", self.depth, 1, MAX_LENGTH)
        checks.number("height", self.height, 1, MAX_HEIGHT)
        checks.number("rotation", self.rotation)
        checks.number("elevation", self.elevation, 0, MAX_ELEVATION)
        checks.number("building_beyond", self.building_beyond, 0, MAX_ELEVATION)
        checks.number("building_above", self.building_above, 0, MAX_ELEVATION)
        checks.instance("glass", self.glass, Glass)
        for name, value in checks.instance("reflectances", self.reflectances, Reflectances)._asdict().items():
            checks.number(f"the {name} reflectance", value, 0, 0.95)
        outside = [checks.one_of("outside", name, SURFACES) for name in checks.texts("outside", self.outside)]
        object.__setattr__(self, "outside", tuple(name for name in SURFACES if name in outside))
        for name, kind, most in ("windows", Window, MAX_WINDOWS), ("neighbours", Neighbour, MAX_NEIGHBOURS):
            items = checks.listed(name, getattr(self, name))
            if len(items) > most:
                raise ValueError(f"a room may have at most {most} {name}, not {len(items):,}")
            object.__setattr__(self, name, tuple(checks.instance(name, item, kind) for item in items))
        self._check_windows()
        self._check_neighbours()

    @property
    def floor_area(self) -> float:
        """In m²."""
        return self.width * self.depth

    @property
    def bounds(self) -> tuple[Point, Point]:
        """The room's lowest and highest corner."""
        x, y = self.width / 2, self.depth / 2
        return (-x, -y, self.elevation), (x, y, self.elevation + self.height)

    def wall_length(self, side: str) -> float:
        """The length of the wall on one of the four sides."""
        return self.width if side in ("north", "south") else self.depth

    def windows_in(self, side: str) -> list[Window]:
        """The windows of one wall."""
        return [window for window in self.windows if window.side == side]

    def opaque_area(self, surface: str) -> float:
        """Measure a wall, the roof or the floor.

        Args:
            surface: One of the four sides, "roof" or "floor".

        Returns:
            Its area less its windows, in m².
        """
        gross = self.wall_length(surface) * self.height if surface in SIDES else self.floor_area
        return gross - sum(window.area for window in self.windows_in(surface))

    def bearing(self, side: str) -> float:
        """The compass direction that a wall faces, in degrees clockwise from north."""
        return (90 * SIDES.index(side) + self.rotation) % 360

    def on_wall(self, side: str, across: Span, out: Span, up: Span) -> Rectangle:
        """A rectangle by its extents along a wall from its centre, out from it, and up from the floor."""
        axis, outward = facing(side)
        away = sorted(outward * ((self.width, self.depth)[axis] / 2 + end) for end in out)
        x, y = (away, across) if axis == 0 else (across, away)
        return Rectangle((x[0], y[0], self.elevation + up[0]), (x[1], y[1], self.elevation + up[1]))

    def pane(self, window: Window) -> Rectangle:
        """Where a window's glass is."""
        return self.on_wall(window.side, window.across, (0, 0), window.up)

    def sensors(self) -> Floats:
        """Points spread evenly over the work plane, 0.8 m above the floor, as rows of x, y and z.

        There are 144, or in a large room up to 987, so that each stands for about 0.6 × 0.6 m or less.
        """
        count = next((count for count in (144, 233, 377, 610) if count * 0.36 >= self.floor_area), 987)
        plan = (fibonacci_lattice(count) - 0.5) * [self.width, self.depth]
        return np.insert(plan, 2, self.elevation + WORK_PLANE, axis=1)

    def faces(self) -> list[Face]:
        """The room, its shades and its neighbours, before they are rotated."""
        return [*self.enclosure(), *self.shades(), *self.surroundings()]

    def scene(self) -> Scene:
        """`faces()`, packed for compiled code."""
        return Scene.of(self.faces())

    def enclosure(self) -> list[Face]:
        """Faces of the kinds "floor", "roof" or "ceiling", and "wall" or "partition".

        A face holds at most one window, so a wall with several is cut into bays.
        """
        shiny, (x, y) = self.reflectances, (self.width / 2, self.depth / 2)
        outer = {name: shiny.outside * (name in self.outside) for name in SURFACES}
        floor, top = (
            Rectangle((-x, -y, z), (x, y, z)) for z in (self.elevation, self.elevation + self.height)
        )
        faces = [
            Face(floor, -1, outer["floor"], shiny.floor, kind="floor"),
            Face(top, 1, outer["roof"], shiny.ceiling, kind="roof" if "roof" in self.outside else "ceiling"),
        ]
        for side in SIDES:
            half, kind = self.wall_length(side) / 2, "wall" if side in self.outside else "partition"
            for across, up, window in _bays((-half, half), (0, self.height), self.windows_in(side)):
                bay = self.on_wall(side, across, (0, 0), up)
                pane = None
                if window:
                    pane = self.on_wall(side, _cut(window.across, across), (0, 0), _cut(window.up, up))
                faces.append(Face(bay, facing(side)[1], outer[side], shiny.wall, pane, kind))
        return faces

    def shades(self) -> list[Face]:
        """Overhangs, fins and louvres, as faces of the kind "shade"."""
        shiny = self.reflectances.outside
        places = (self.on_wall(window.side, *spans) for window in self.windows for spans in _shades(window))
        return [Face(place, 1, shiny, shiny, kind="shade") for place in dict.fromkeys(places)]

    def surroundings(self) -> list[Face]:
        """The rest of the room's own building and the neighbours, of the kinds "building" and "neighbour"."""
        faces = [Face(*side, self.reflectances.outside, 0.0, kind="building") for side in self._building()]
        for block in self.neighbours:
            # Shrunk a little, so that no face coincides with one of the room or of another neighbour.
            (west, east), (south, north) = ((low + 3e-3, high - 3e-3) for low, high in (block.x, block.y))
            sides = _box((west, south, 0.0), (east, north, block.height))
            faces += [Face(*side, block.reflectance, 0.0, kind="neighbour") for side in sides]
        return faces

    def _building(self) -> Iterator[tuple[Rectangle, int]]:
        """The walls and the roof of the room's building, less the room's own."""
        low, high = self.bounds
        north, east, south, west = (self.building_beyond * (side not in self.outside) for side in SIDES)
        bottom = self.elevation * ("floor" in self.outside)
        top = high[2] + self.building_above * ("roof" not in self.outside)
        own = dict(_box(low, high))
        for whole, outward in _box(
            (low[0] - west, low[1] - south, bottom), (high[0] + east, high[1] + north, top)
        ):
            axis = whole.axis
            hole = next((part for part in own if part.low[axis] == part.high[axis] == whole.low[axis]), None)
            yield from ((part, outward) for part in whole.less(hole))

    def _check_windows(self) -> None:
        for window in self.windows:
            name, length = f"a {window.side} window", self.wall_length(window.side)
            if window.side not in self.outside:
                raise ValueError(f"{name} needs an outside wall, but outside is {list(self.outside)}")
            if max(map(abs, window.across)) > length / 2 + 1e-6:
                raise ValueError(
                    f"{name}, {window.width:g} m wide and {window.offset:g} m off centre, "
                    f"does not fit its wall of {length:g} m"
                )
            if window.up[1] > self.height + 1e-6:
                raise ValueError(f"{name} reaches {window.up[1]:g} m, above the ceiling at {self.height:g} m")
        for one, other in itertools.combinations(self.windows, 2):
            if one.side == other.side and _overlap(one.across, other.across) and _overlap(one.up, other.up):
                raise ValueError(
                    f"the {one.side} windows at offsets of {one.offset:g} and {other.offset:g} m overlap"
                )

    def _check_neighbours(self) -> None:
        x, y = self.width / 2, self.depth / 2
        for block in self.neighbours:
            if _overlap(block.x, (-x, x)) and _overlap(block.y, (-y, y)) and block.height > self.elevation:
                raise ValueError(
                    f"the neighbour at x = {list(block.x)}, y = {list(block.y)} overlaps the room, "
                    f"which spans x = [{-x:g}, {x:g}], y = [{-y:g}, {y:g}]"
                )


def facing(side: str) -> tuple[int, int]:
    """The axis that a wall is normal to, and +1 or -1 for the direction in which it faces."""
    return {"north": (1, 1), "east": (0, 1), "south": (1, -1), "west": (0, -1)}[side]


def _box(low: Point, high: Point) -> list[tuple[Rectangle, int]]:
    """The four walls and the top of a box, each with the direction in which it faces."""
    (west, south, bottom), (east, north, top) = low, high
    return [
        (Rectangle(low, (west, north, top)), -1),
        (Rectangle((east, south, bottom), high), 1),
        (Rectangle(low, (east, south, top)), -1),
        (Rectangle((west, north, bottom), high), 1),
        (Rectangle((west, south, top), high), 1),
    ]


def _shades(window: Window) -> Iterator[tuple[Span, Span, Span]]:
    """The extents of each shade: along the wall, out from it, and up."""
    ends = window.across[0] - window.shade_beside, window.across[1] + window.shade_beside
    bottom, top = window.sill - window.shade_below, window.up[1] + window.shade_above
    if window.overhang > THINNEST:
        yield ends, (0, window.overhang), (top, top)
    if window.fins > THINNEST:
        yield from (((end, end), (0, window.fins), (bottom, top)) for end in ends)
    for slat in range(window.louvres if window.louvre_depth > THINNEST else 0):
        level = window.up[1] - slat * window.height / window.louvres
        start = window.overhang if top - level < THINNEST else 0.0  # the overhang may be the first slat
        if window.louvre_depth - start > THINNEST:
            yield window.across, (start, window.louvre_depth), (level, level)


def _bays(across: Span, up: Span, windows: list[Window]) -> Iterator[tuple[Span, Span, Window | None]]:
    """Cut a wall in two between its windows, again and again, until each part has at most one."""
    if len(windows) < 2:
        yield across, up, next(iter(windows), None)
        return
    for direction in "across", "up":
        ordered = sorted(windows, key=lambda window: getattr(window, direction))
        for count in range(1, len(ordered)):
            end = max(getattr(window, direction)[1] for window in ordered[:count])
            start = getattr(ordered[count], direction)[0]
            if end <= start + 1e-6:
                cut, (low, high) = (end + start) / 2, across if direction == "across" else up
                for part, some in ((low, cut), ordered[:count]), ((cut, high), ordered[count:]):
                    yield from _bays(part, up, some) if direction == "across" else _bays(across, part, some)
                return
    raise ValueError(f"the {windows[0].side} windows interlock: no straight cut of the wall separates them")


def _overlap(one: Span, other: Span) -> bool:
    return min(one[1], other[1]) - max(one[0], other[0]) > 1e-6


def _cut(span: Span, within: Span) -> Span:
    """Rounding may leave a window a hair outside its bay."""
    return max(span[0], within[0]), min(span[1], within[1])
