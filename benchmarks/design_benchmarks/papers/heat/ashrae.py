"""Eight test rooms of ASHRAE Standard 140 (2020), and the range of its six example programs."""

from design_envs.heat import Constructions, DoublePane, Layer, Site, Use, simulate
from design_envs.light import Reflectances, Shoebox, Window
from design_envs.light.shoebox import SURFACES

# Yearly heating and cooling in MWh, as the guide of the Modelica Buildings library prints them.
RANGES = {
    600: ((3.993, 4.504), (5.432, 6.162)),
    610: ((4.066, 4.592), (4.117, 4.382)),
    620: ((4.094, 4.719), (3.841, 4.404)),
    630: ((4.356, 5.139), (2.573, 3.074)),
    900: ((1.379, 1.814), (2.267, 2.714)),
    910: ((1.648, 2.163), (1.191, 1.490)),
    920: ((2.956, 3.607), (2.549, 3.128)),
    930: ((3.524, 4.384), (1.654, 2.161)),
}
USE = Use(gains=200 / 48, schedule=1, radiant_share=0.6, heating_setpoint=20, cooling_setpoint=27)

_SIDING = Layer(0.009, 0.14, 530, 900)
_ROOF = Layer(0.019, 0.14, 530, 900), Layer(0.1118, 0.04, 12, 840), Layer(0.01, 0.16, 950, 840)
LIGHT = Constructions(
    wall=(_SIDING, Layer(0.066, 0.04, 12, 840), Layer(0.012, 0.16, 950, 840)),
    roof=_ROOF,
    soffit=(Layer.massless(25.075), Layer(0.025, 0.14, 650, 1200)),
)
HEAVY = Constructions(
    wall=(_SIDING, Layer(0.0615, 0.04, 10, 1400), Layer(0.1, 0.51, 1400, 1000)),
    roof=_ROOF,
    soffit=(Layer.massless(25.175), Layer(0.08, 1.13, 1400, 1000)),
)


def room_of(case: int) -> Shoebox:
    """The standard's shades reflect nothing."""
    depth = 1.0 if case % 100 in (10, 30) else 0.0
    if case % 100 < 20:
        shade = {"overhang": depth, "shade_above": 0.5, "shade_beside": 0.5}
        windows = [Window("south", 3, 2, 0.2, offset, **shade) for offset in (-2, 2)]  # type: ignore[arg-type]
    else:
        windows = [
            Window(side, 3, 2, 0.2, overhang=depth, fins=depth, shade_above=0.5, shade_below=0.2)
            for side in ("east", "west")
        ]
    return Shoebox(8, 6, 2.7, windows, SURFACES, DoublePane(), reflectances=Reflectances(outside=0.0))


def constructions_of(case: int) -> Constructions:
    return LIGHT if case < 900 else HEAVY


def yearly_loads(case: int, denver: Site) -> tuple[float, float]:
    """Heating and cooling in MWh, in the weather of Denver International Airport (TMY3)."""
    room = room_of(case)
    loads = simulate(room, denver, use=USE, constructions=constructions_of(case))
    return loads.heating * room.floor_area / 1000, loads.cooling * room.floor_area / 1000


def outside_by(load: float, published: tuple[float, float]) -> float:
    """How far a load lies outside its range, as a share of the nearer end. It is 0 within the range."""
    return load / min(max(load, published[0]), published[1]) - 1
