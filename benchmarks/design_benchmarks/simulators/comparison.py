"""One design of the office, the shaded room or the building, by our models and by EnergyPlus and Radiance."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from design_benchmarks.simulators import energyplus, radiance, radiance_files
from design_envs.core.arrays import Floats
from design_envs.heat import Loads, simulate
from design_envs.light import YearlyDaylight, yearly_daylight
from design_envs.parametric.office import Office
from design_envs.parametric.room import NAMES, Room, geometry
from design_envs.shading import Building, Design, forms, yearly
from design_envs.shading.assumptions import Changes
from design_envs.weather import Weather

ENERGYPLUS, RADIANCE, BOTH = "EnergyPlus", "Radiance", "Both"
FILES = {ENERGYPLUS: (energyplus.MODEL, energyplus.WEATHER), RADIANCE: radiance.INPUT_FILES}
_HEAT = {
    "heating": "kWh/m²",
    "cooling": "kWh/m²",
    "load": "kWh/m²",
    "peak_heating": "W/m²",
    "peak_cooling": "W/m²",
}

Values = Mapping[str, Any]


class Figure(NamedTuple):
    name: str
    unit: str
    ours: float
    theirs: float
    simulator: str


class Run(NamedTuple):
    """Which simulators to run, and the folder in which they leave their input files."""

    energyplus: bool
    radiance: bool
    folder: Path


def office_figures(design: Values, run: Run, **arguments: Any) -> list[Figure]:
    """EnergyPlus gets the electric light that Radiance's daylight leaves to do, if Radiance runs."""
    office = Office(**arguments)
    room, use, figures = office.shoebox(design), office.description.use, []
    light = their_light = office.daylight(design)
    if run.radiance:
        their_light = radiance.radiance_daylight(room, office.climate, run.folder, setpoint=use.lighting_lux)
        lamps = (use.lighting_power * year.electric_light.sum() / 1000 for year in (light, their_light))
        figures += [*_daylight(light, their_light), Figure("lighting", "kWh/m²", *lamps, RADIANCE)]  # type: ignore[call-arg]
    if run.energyplus:
        given: dict[str, Any] = {"use": office.use, "constructions": office.constructions}
        ours = simulate(room, office.site, lighting=use.lighting_power * light.electric_light, **given)
        their_lamps = use.lighting_power * their_light.electric_light
        theirs = energyplus.energyplus_loads(
            room, office.site, lighting=their_lamps, folder=run.folder, **given
        )
        energy = (
            office.figures(design, light, ours)["energy"],
            office.figures(design, their_light, theirs)["energy"],
        )
        figures += [
            *_heat(ours, theirs),
            Figure("energy", "kWh/m²", *energy, BOTH if run.radiance else ENERGYPLUS),
        ]
    return figures


def room_figures(
    design: Values, run: Run, weather: Weather = "greensboro", rotation: float = 0.0, weights: object = None
) -> list[Figure]:
    site, lengths, figures = Room(weather, rotation), [design[name] for name in NAMES], []
    room = geometry.shoebox(lengths, rotation)
    if run.energyplus:
        figures += _heat(
            site.simulate(lengths), energyplus.energyplus_loads(room, site.climate, folder=run.folder)
        )
    if run.radiance:
        lux = radiance.radiance_illuminance(
            room.faces(), geometry.sensors(), geometry.TRANSMITTANCE, geometry.SKY_LUX
        )
        figures.append(_overcast(site.evaluate(lengths).daylight, lux, geometry.TARGET_LUX))
        years = (
            yearly_daylight(room, site.climate),
            radiance.radiance_daylight(room, site.climate, run.folder),
        )
        figures += _daylight(*years)
    return figures


def building_figures(
    design: Values, run: Run, building: Changes = None, weather: Weather | None = None
) -> list[Figure]:
    space, figures = Building(building, weather), []
    sides = "".join(str(design[f"side_{place + 1}"]) for place in range(forms.SIDES))
    chosen = Design(**{name: design.get(name, sides) for name in Design._fields})
    given, form = space.assumptions, forms.form_number(chosen.core, sides)
    glazing = given.glazing(chosen.glazing)
    if run.energyplus:
        if space.climate is None:
            raise ValueError("EnergyPlus needs a climate: give --weather, or --no-energyplus")
        zone = yearly.zone_of(form, chosen.window_height, glazing, given)._replace(rotation=chosen.rotation)
        layers = yearly.constructions_of(
            next(wall for wall in given.walls if wall.name == chosen.wall), given
        )
        theirs = energyplus.energyplus_loads(zone, space.climate, constructions=layers, folder=run.folder)
        figures += _heat(simulate(zone, space.climate, constructions=layers), theirs)
    if run.radiance:
        faces, sensors = forms.faces(form, chosen.window_height, given), forms.sensors(form, given)
        shop = radiance_files.Workshop(run.folder)
        shop.write("room.rad", radiance_files.surfaces(faces, glazing.transmittance))
        shop.write("sensors.pts", (radiance_files.numbers([*point, 0, 0, 1]) for point in sensors))
        sky = given.sky_lux, given.reflectances.ground
        lux = radiance.radiance_illuminance(faces, sensors, glazing.transmittance, *sky)
        figures.append(_overcast(space.evaluate(chosen).daylight, lux, given.target_lux))
    return figures


COMPARISONS: dict[str, Callable[..., list[Figure]]] = {
    "office": office_figures,
    "shaded-room": room_figures,
    "shaded-room-front": room_figures,
    "building": building_figures,
}


def _heat(ours: Loads, theirs: Loads) -> list[Figure]:
    return [
        Figure(name, unit, float(getattr(ours, name)), float(getattr(theirs, name)), ENERGYPLUS)
        for name, unit in _HEAT.items()
    ]


def _daylight(ours: YearlyDaylight, theirs: YearlyDaylight) -> list[Figure]:
    names = "sda", "ase", "udi"
    return [
        Figure(name, "%", 100 * getattr(ours, name), 100 * getattr(theirs, name), RADIANCE) for name in names
    ]


def _overcast(ours: float, their_lux: Floats, target: float) -> Figure:
    return Figure("daylight", "%", 100 * ours, 100 * float(np.mean(their_lux >= target)), RADIANCE)
