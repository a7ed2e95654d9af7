"""The zone as a linear network: its air, one radiant node, and a few modes for each kind of surface.

Each surface exchanges heat with the air by convection, and with the radiant node by long-wave radiation.
All faces of one kind share a temperature. The coefficients are constant, and are our assumptions.
"""

import functools
from typing import NamedTuple

import numpy as np

from design_envs.core.arrays import Array, Floats
from design_envs.heat import glazing
from design_envs.heat.constructions import Constructions, Layer, conduction
from design_envs.heat.shadows import COSINES, Exposure
from design_envs.heat.zone import EXPOSED, FLOOR, GLASS, KINDS, SOFFIT
from design_envs.light import Glass
from design_envs.weather.sky import EVEN, HORIZON

ABSORPTANCE, EMISSIVITY = 0.6, 0.9
# By kind of surface, in W/m²K. Radiation passes through the radiant node on its way to another surface, so
# its coefficients exceed those between two surfaces (Carroll, 1980), and most for the large planes.
CONVECTION = np.array([2.0, 1.8, 1.4, 2.1, 2.1, 1.4, 1.8])
RADIATION = np.array([5.0, 5.8, 7.0, 7.0, 7.0, 7.0, 5.8])
STILL_AIR = 2.2
OUTSIDE_RADIATION = 5.2  # of a black body at about 10 °C
# By exposed kind: how much more the wind cools it than it does glass. Opaque surfaces are rough, and a roof
# stands higher and is never in the lee.
WIND_EFFECT = np.array([1.0, 1.52, 2.0, 1.52])
ONTO_FLOOR = 0.5  # the share of the sunshine through the windows that first falls on the floor

_EMISSIVITIES = np.array([glazing.EMISSIVITY, *[EMISSIVITY] * (len(EXPOSED) - 1)])
# Of the sky that a wall sees, the part near the horizon is as warm as the air.
_COLD_SKY = np.array([0.5**0.5] * 4 + [0.0, 1.0])
_FLOORS = np.isin(np.arange(len(KINDS)), (FLOOR, SOFFIT))
_DIFFUSE = np.column_stack([EVEN, HORIZON]).astype(np.float32)


class Fabric(NamedTuple):
    """What a square metre of each of `KINDS` is made of."""

    conduction: Floats  # by kind: the fields of a `Conduction`, one after another
    outer_film: Floats  # by exposed kind, in W/m²K
    pane: Array  # by quantity, look and direction: the share transmitted, and kelvins of sol-air per W/m²
    diffuse_pane: Array  # the same two, for light from all directions
    escape: float  # the share of the light from inside that leaves through a window


class Network(NamedTuple):
    """Zones that share a `Fabric` or not. The last axis of each array runs over the zones."""

    conduction: Floats  # by kind and coefficient
    areas: Floats  # by kind
    volume: Floats
    escape: Floats
    sky_cooling: Floats  # by exposed kind: m² times the kelvins of sol-air lost per W/m² of the sky's deficit
    # By direction, then the even sky and the horizon; and by exposed kind, then the inside. Under 1 W/m²,
    # m² times the kelvins of sol-air gained, and last the watts that pass the windows.
    sunshine: Array


def outer_films(wind: Floats | float) -> Floats:
    """Convection plus radiation outside, in W/m²K, with a last axis for the exposed kinds."""
    # The mean of DOE-2's windward and leeward sides.
    forced = np.hypot(STILL_AIR, 3.4 * np.asarray(wind)[..., None] ** 0.75) - STILL_AIR
    return np.asarray(STILL_AIR + forced * WIND_EFFECT + OUTSIDE_RADIATION * _EMISSIVITIES)


@functools.lru_cache(maxsize=256)
def fabric_of(constructions: Constructions, glass: Glass, wind: float) -> Fabric:
    optics = glazing.optics_of(glass)
    outer = outer_films(wind)
    layers = [(Layer.massless(optics.resistance),), *(getattr(constructions, kind) for kind in KINDS[1:])]
    films = zip(CONVECTION + RADIATION, np.pad(outer, (0, len(KINDS) - len(EXPOSED))), strict=True)
    modes = np.array([np.hstack(conduction(stack, *film)) for stack, film in zip(layers, films, strict=True)])

    # Heat absorbed within the glass warms the room as would outside air that is warmer by this much.
    sol_air = optics.absorbed * (1 / outer[GLASS] + optics.depth)
    by_angle = optics.transmitted, sol_air
    pane = np.array([np.interp(COSINES, glazing.COSINES, values) for values in by_angle], np.float32)
    diffuse = np.array([glazing.diffuse(values) for values in by_angle], np.float32)
    escape = diffuse[0] + glazing.diffuse(optics.absorbed) - diffuse[1] * modes[GLASS, 1]
    return Fabric(modes, outer, pane, diffuse, float(escape))


def network_of(fabric: Fabric, areas: Floats, volume: float, exposure: Exposure) -> Network:
    """The network of one zone."""
    direct, reflected = exposure.direct, exposure.reflected.sum(axis=1)
    through, in_glass = (fabric.pane * direct[GLASS]).sum(axis=1) + fabric.diffuse_pane[:, None] * reflected[
        GLASS
    ]
    opaque = (direct[1:].sum(axis=1) + reflected[1:]) * (ABSORPTANCE / fabric.outer_film[1:, None])
    sunshine = np.array([in_glass, *opaque, through], np.float32)
    sky_cooling = (direct @ _DIFFUSE[:, 0]) @ _COLD_SKY * _EMISSIVITIES / fabric.outer_film
    parts = fabric.conduction, areas, volume, fabric.escape, sky_cooling, with_diffuse(sunshine).T
    return Network(*(np.asarray(part)[..., None] for part in parts))


def with_diffuse(by_direction: Array) -> Array:
    """Responses to each direction along the last axis, followed by those to the even sky and the horizon."""
    return np.concatenate([by_direction, by_direction @ _DIFFUSE], axis=-1)


def joined(networks: list[Network]) -> Network:
    """Several networks as one batch."""
    return Network(*(np.concatenate(parts, axis=-1) for parts in zip(*networks, strict=True)))


def floor_area(network: Network) -> Floats:
    return np.asarray(network.areas[_FLOORS].sum(axis=0))


def absorbed_sun(network: Network) -> Floats:
    """By kind, the W/m² that it absorbs of each watt through the windows. The rest leaves again."""
    absorbing = np.where(np.arange(len(KINDS))[:, None] == GLASS, 0.0, ABSORPTANCE)
    sinks = (absorbing * network.areas).sum(axis=0) + network.escape * network.areas[GLASS]
    first = ONTO_FLOOR * ABSORPTANCE
    return np.asarray(first * _FLOORS[:, None] / floor_area(network) + (1 - first) * absorbing / sinks)
