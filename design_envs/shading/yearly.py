"""The building's yearly heating and cooling in a real climate, as one zone with no partitions."""

import itertools
from collections.abc import Sequence

import numpy as np

from design_envs.core.arrays import Floats
from design_envs.heat import Constructions, Site, balance
from design_envs.heat.network import fabric_of, joined, network_of
from design_envs.heat.shadows import exposure
from design_envs.heat.simulation import OFFICE
from design_envs.heat.zone import Zone
from design_envs.light import Glass
from design_envs.shading import forms
from design_envs.shading.assumptions import Assumptions, Glazing, Wall
from design_envs.weather import Climate

HALF = forms.FORMS // 2  # the twins of the first half of the forms are the second half
GAIN_PER_SHADING_COEFFICIENT = 0.87
POINTS = 47, 13  # on each window and each opaque face: fewer than in a room, since there are so many faces


def glass_of(glazing: Glazing) -> Glass:
    return Glass(glazing.u_value, GAIN_PER_SHADING_COEFFICIENT * glazing.shading_coefficient)


def constructions_of(wall: Wall, given: Assumptions) -> Constructions:
    return Constructions.with_u_values(wall.u_value, given.roof_u_value)


def zone_of(form: int, window_height: float, glazing: Glazing, given: Assumptions) -> Zone:
    """A form before it is turned. A slab is the floor of one storey and the ceiling of the other."""
    faces = forms.faces(form, window_height, given)
    ceilings = [face._replace(kind="ceiling", outward=1) for face in faces if face.kind == "slab"]
    faces = [face._replace(kind="floor") if face.kind == "slab" else face for face in faces]
    return Zone(faces + ceilings, glass_of(glazing), 0.0, given.reflectances.ground)


class Simulator:
    """Simulates a form with every wall and glazing of `given`, at each of `rotations`."""

    def __init__(self, climate: Climate, given: Assumptions, rotations: Sequence[float]) -> None:
        site, self.given = Site(climate), given
        wind = site.wind_at(given.storey_height * forms.STOREYS / 2)
        self.fabrics = [
            fabric_of(constructions_of(wall, given), glass_of(glazing), wind)
            for wall, glazing in itertools.product(given.walls, given.glazings)
        ]
        self.years = [balance.year_of(site, OFFICE, rotation) for rotation in rotations]

    def loads(self, form: int, window_height: float) -> Floats:
        """Heating plus cooling in kWh/m² of floor, by wall, glazing and rotation."""
        zone = zone_of(form, window_height, self.given.glazings[0], self.given)
        geometry = zone.areas(), zone.volume(), exposure(zone.faces, zone.ground_reflectance, POINTS)
        loads = np.empty((len(self.fabrics), len(self.years)))
        for start in range(0, len(loads), balance.LANES):
            some = slice(start, start + balance.LANES)
            network = joined([network_of(fabric, *geometry) for fabric in self.fabrics[some]])
            loads[some] = np.transpose([balance.run(network, year).sum(axis=0) for year in self.years])
        return loads.reshape(len(self.given.walls), len(self.given.glazings), -1)


def with_twins(half: Floats) -> Floats:
    """The loads of all forms, from those of the first half. Rotation is the last axis."""
    table = np.empty((forms.FORMS, *half.shape[1:]))
    table[:HALF], table[forms.TWIN[:HALF]] = half, np.roll(half, half.shape[-1] // 2, axis=-1)
    return table


def one_load(form: int, window_height: float, rotation: float, climate: Climate, given: Assumptions) -> float:
    """The load with the first wall and glazing of `given`. Twins share one solution, so they agree."""
    if form >= HALF:
        form, rotation = forms.TWIN[form], rotation + 180
    return float(Simulator(climate, given, [rotation]).loads(form, window_height)[0, 0, 0])
