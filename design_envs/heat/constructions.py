"""Layered walls, roofs and floors, and how each stores and conducts heat from hour to hour."""

import functools
import math
from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import NamedTuple

import numpy as np

from design_envs.core import checks
from design_envs.core.arrays import Floats

HOUR = 3600.0
MODES = 3
MAX_LAYERS = 10
MOST_CELLS = 24  # in one layer
# The resistances of the two air films that a stated U-value includes, in m²K/W.
WALL_FILMS, ROOF_FILMS = 0.165, 0.14


@dataclass(frozen=True)
class Layer:
    """One material of a construction.

    Args:
        thickness: In metres.
        conductivity: In W/mK.
        density: In kg/m³. Leave it at 0 for a layer that stores no heat.
        specific_heat: In J/kgK.
    """

    thickness: float
    conductivity: float
    density: float = 0.0
    specific_heat: float = 0.0

    def __post_init__(self) -> None:
        checks.number("a layer's thickness", self.thickness, 1e-4, 2)
        checks.number("a layer's conductivity", self.conductivity, 1e-4, 500)
        checks.number("a layer's density", self.density, 0, 20_000)
        checks.number("a layer's specific_heat", self.specific_heat, 0, 10_000)

    @classmethod
    def massless(cls, resistance: float) -> "Layer":
        """Insulation or an air gap, which holds no heat.

        Args:
            resistance: Its thermal resistance, in m²K/W.
        """
        return cls(0.1, 0.1 / checks.number("a layer's resistance", resistance, 1e-3, 1000))

    @property
    def resistance(self) -> float:
        """In m²K/W."""
        return self.thickness / self.conductivity

    @property
    def capacity(self) -> float:
        """In J/m²K."""
        return self.thickness * self.density * self.specific_heat


WOOD = Layer(0.009, 0.14, 530, 900)
BOARD = Layer(0.012, 0.16, 950, 840)
CONCRETE = Layer(0.1, 1.13, 1400, 1000)


@dataclass(frozen=True)
class Constructions:
    """The layers of each kind of surface, from the outside in.

    No heat passes the back of a floor, ceiling or partition: give only the layers that belong to this room.

    Args:
        wall: An outside wall. The default has a U-value of 0.36 W/m²K.
        roof: The default has a U-value of 0.25 W/m²K.
        soffit: A floor with outside air below it.
        floor: A floor on the ground, or above another room.
        ceiling: A ceiling below another room.
        partition: A wall to another room.

    Examples:
        >>> timber = Constructions(wall=[Layer(0.02, 0.14, 530, 900), Layer.massless(4.0)])
    """

    wall: Sequence[Layer] = (WOOD, Layer.massless(2.46), CONCRETE)
    roof: Sequence[Layer] = (WOOD, Layer.massless(3.72), BOARD)
    soffit: Sequence[Layer] = (WOOD, Layer.massless(3.72), CONCRETE)
    floor: Sequence[Layer] = (CONCRETE,)
    ceiling: Sequence[Layer] = (BOARD,)
    partition: Sequence[Layer] = (BOARD,)

    def __post_init__(self) -> None:
        for kind in (field.name for field in fields(self)):
            layers = checks.listed(kind, getattr(self, kind))
            checks.whole_number(f"the number of layers in the {kind}", len(layers), 1, MAX_LAYERS)
            object.__setattr__(self, kind, tuple(checks.instance(kind, layer, Layer) for layer in layers))

    @classmethod
    def with_u_values(cls, wall: float = 0.36, roof: float = 0.25) -> "Constructions":
        """The default constructions, with the insulation that gives these U-values.

        Args:
            wall: The wall's U-value, in W/m²K.
            roof: The roof's, which a soffit gets too.
        """
        wall, roof = (
            checks.number(f"the {kind}'s U-value", value, 0.01, 5.5)
            for kind, value in (("wall", wall), ("roof", roof))
        )
        return cls(
            wall=_insulated(CONCRETE, 1 / wall - WALL_FILMS),
            roof=_insulated(BOARD, 1 / roof - ROOF_FILMS),
            soffit=_insulated(CONCRETE, 1 / roof - ROOF_FILMS),
        )


def _insulated(inner: Layer, resistance: float) -> tuple[Layer, ...]:
    if (insulation := resistance - WOOD.resistance - inner.resistance) >= 1e-3:
        return WOOD, Layer.massless(insulation), inner
    return (Layer(inner.thickness, inner.thickness / resistance, inner.density, inner.specific_heat),)


class Conduction(NamedTuple):
    """An hour's mean heat flux into a surface, in W/m², from the temperatures beyond its two air films.

        flux = admittance * inside - transmittance * outside - sum(stored)
        stored, an hour later = decay * stored + from_inside * inside + from_outside * outside

    `stored` and the last three fields have an entry for each of `MODES`.
    """

    admittance: float
    transmittance: float
    decay: Floats
    from_inside: Floats
    from_outside: Floats


@functools.lru_cache(maxsize=1024)
def conduction(layers: tuple[Layer, ...], inner_film: float, outer_film: float) -> Conduction:
    """Cut the layers into thin cells, and solve them exactly over an hour by the eigenvectors of the chain.

    The films are conductances in W/m²K. An `outer_film` of 0 lets no heat through the back.
    """
    capacities, resistances = [], [1 / outer_film if outer_film else math.inf]
    for layer in layers:
        cells = min(math.ceil(4 * math.sqrt(layer.resistance * layer.capacity / HOUR)), MOST_CELLS)
        resistances[-1] += 0 if cells else layer.resistance
        for _ in range(cells):
            resistances[-1] += layer.resistance / cells / 2
            resistances.append(layer.resistance / cells / 2)
            capacities.append(layer.capacity / cells)
    resistances[-1] += 1 / inner_film
    links = 1 / np.array(resistances)
    if not capacities:
        return Conduction(links[0], links[0], *np.zeros((3, MODES)))

    scale = np.array(capacities) ** -0.5
    chain = np.diag(links[:-1] + links[1:]) - np.diag(links[1:-1], 1) - np.diag(links[1:-1], -1)
    rates, shapes = np.linalg.eigh(scale[:, None] * chain * scale)
    outer, inner = links[0] * scale[0] * shapes[0], links[-1] * scale[-1] * shapes[-1]
    steady = np.array([inner * inner, inner * outer]) / rates
    decay = np.exp(-rates * HOUR)
    remembered = (1 - decay) / (rates * HOUR)  # the share of a mode's state that is left in the hour's mean
    at_once = steady @ (1 - remembered)

    # The fastest modes die out within an hour or so, and share the last place. Steady flow stays exact.
    place = np.arange(len(rates)).clip(max=MODES - 1)
    kept = np.pad(decay, (0, MODES))[:MODES]
    later = [(1 - kept) * np.bincount(place, row * remembered, MODES) for row in steady]
    return Conduction(links[-1] - at_once[0], at_once[1], kept, *later)
