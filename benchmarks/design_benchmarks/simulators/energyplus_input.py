"""Write a room as an EnergyPlus model (IDF), and a climate as its weather file (EPW)."""

import datetime
import itertools
from collections.abc import Iterator

import numpy as np

from design_envs.core.arrays import Floats
from design_envs.heat import Constructions, DoublePane, Layer, Site, Use, glazing
from design_envs.heat.network import ABSORPTANCE, EMISSIVITY
from design_envs.heat.zone import EXPOSED, FLOOR, KINDS, SOFFIT, Zone
from design_envs.light import Face, Glass, Rectangle
from design_envs.weather.climate import DAYS, HOURS, STEFAN_BOLTZMANN, ZERO_CELSIUS

STEPS_AN_HOUR = 4
HEATING, COOLING = (f"Zone Air System Sensible {name} Rate" for name in ("Heating", "Cooling"))
AIR = "Zone Mean Air Temperature"
_SURFACE_TYPES = {"wall": "Wall", "partition": "Wall", "roof": "Roof", "ceiling": "Ceiling"}
_DATES = [datetime.date(2001, 1, 1) + datetime.timedelta(day) for day in range(DAYS)]
# EnergyPlus refuses a window that fills its wall or touches its edge.
_INSET = 1e-3


def model_text(zone: Zone, use: Use, constructions: Constructions, lighting: Floats | None = None) -> str:
    """The IDF of one zone with ideal loads. EnergyPlus keeps its own convection, sky and shadow methods."""
    objects = itertools.chain(
        _settings(zone), _materials(constructions), _glass(zone.glass), _geometry(zone), _use(use, lighting)
    )
    return "\n".join(objects)


def _object(kind: str, *fields: object) -> str:
    cells = [f"{field:.8g}" if isinstance(field, float) else str(field) for field in fields]
    return f"{kind},\n  " + ",\n  ".join(cells) + ";\n"


def _settings(zone: Zone) -> Iterator[str]:
    yield _object("Version", "25.2")
    yield _object("Timestep", STEPS_AN_HOUR)
    sun = "FullExteriorWithReflections"
    yield _object("Building", "Room", float(zone.rotation % 360), "Country", 0.04, 0.004, sun, 40, 6)
    yield _object("RunPeriod", "Year", 1, 1, "", 12, 31, "", "Monday", "No", "No", "No", "No", "No")
    yield _object("Site:GroundReflectance", *[float(zone.ground_reflectance)] * 12)
    yield _object("GlobalGeometryRules", "UpperLeftCorner", "Counterclockwise", "Relative")
    for variable in HEATING, COOLING, AIR:
        yield _object("Output:Variable", "*", variable, "Hourly")


def _materials(constructions: Constructions) -> Iterator[str]:
    names: dict[Layer, str] = {}
    for kind in KINDS[1:]:
        layers = list(getattr(constructions, kind))
        if kind not in EXPOSED:
            # Both sides of an adiabatic surface get one temperature, so no heat crosses its middle.
            layers = layers[::-1] + layers
        yield _object(
            "Construction", kind, *(names.setdefault(layer, f"Layer {len(names) + 1}") for layer in layers)
        )
    finish = EMISSIVITY, ABSORPTANCE, ABSORPTANCE
    for layer, name in names.items():
        if layer.capacity:
            body = layer.thickness, layer.conductivity, layer.density, layer.specific_heat
            yield _object("Material", name, "MediumRough", *body, *finish)
        else:
            yield _object("Material:NoMass", name, "MediumRough", layer.resistance, *finish)


def _glass(glass: Glass) -> Iterator[str]:
    if isinstance(glass, DoublePane):
        optics = (glass.solar_transmittance, *[glass.solar_reflectance] * 2) * 2
        body = 0, glazing.EMISSIVITY, glazing.EMISSIVITY, glazing.PANE_CONDUCTIVITY
        yield _object(
            "WindowMaterial:Glazing", "Pane", "SpectralAverage", "", glazing.PANE_THICKNESS, *optics, *body
        )
        yield _object("WindowMaterial:Gas", "Gap", "Air", glass.gap)
        yield _object("Construction", "glass", "Pane", "Gap", "Pane")
    else:
        yield _object(
            "WindowMaterial:SimpleGlazingSystem", "Glazing", glass.u_value, glass.shgc, glass.transmittance
        )
        yield _object("Construction", "glass", "Glazing")


def _geometry(zone: Zone) -> Iterator[str]:
    floor = float(zone.areas()[[FLOOR, SOFFIT]].sum())
    yield _object("Zone", "Room", 0, 0, 0, 0, 1, 1, "autocalculate", float(zone.volume()), floor)
    for number, face in enumerate(zone.faces, 1):
        name = f"{face.kind or 'shade'} {number}"
        if face.kind not in KINDS:
            yield from _shade(name, face)
            continue
        beyond = (
            ("Outdoors", "", "SunExposed", "WindExposed")
            if face.kind in EXPOSED
            else ("Adiabatic", "", "NoSun", "NoWind")
        )
        head = name, _SURFACE_TYPES.get(face.kind, "Floor"), face.kind, "Room", ""
        yield _object(
            "BuildingSurface:Detailed",
            *head,
            *beyond,
            "autocalculate",
            *_corners(face.rectangle, face.outward),
        )
        if face.window:
            margin = _INSET * (np.arange(3) != face.axis)
            low = np.maximum(face.window.low, face.rectangle.low + margin)
            high = np.minimum(face.window.high, face.rectangle.high - margin)
            corners = _corners(Rectangle(tuple(low.tolist()), tuple(high.tolist())), face.outward)
            head = f"window {number}", "Window", "glass", name, ""
            yield _object("FenestrationSurface:Detailed", *head, "autocalculate", "", 1, *corners)


def _shade(name: str, face: Face) -> Iterator[str]:
    yield _object("Shading:Building:Detailed", name, "", *_corners(face.rectangle, face.outward))
    yield _object("ShadingProperty:Reflectance", name, float(face.outer), float(face.outer), 0)


def _corners(rectangle: Rectangle, outward: int) -> list[object]:
    """Their count and coordinates: counterclockwise as seen from outside, and from a wall's upper left."""
    corners = rectangle.corners()[::outward]
    while rectangle.axis < 2 and not corners[0, 2] > corners[1, 2]:
        corners = np.roll(corners, 1, axis=0)
    return [4, *(", ".join(f"{value:.8g}" for value in corner) for corner in corners)]


def _use(use: Use, lighting: Floats | None) -> Iterator[str]:
    gains = use.hourly("gains") * use.hourly("schedule") + (0 if lighting is None else lighting)
    yield _object("ScheduleTypeLimits", "Any number")
    yield _schedule("Gains", gains)
    yield _object(
        "OtherEquipment", "Gains", "None", "Room", "Gains", "Watts/Area", "", 1, "", 0, use.radiant_share, 0
    )
    by_changes = "AirChanges/Hour", "", "", "", 1
    yield _schedule("Air changes", use.hourly("air_changes"))
    yield _object(
        "ZoneInfiltration:DesignFlowRate", "Air changes", "Room", "Air changes", *by_changes, 1, 0, 0, 0
    )
    yield _schedule("Heating set point", use.hourly("heating_setpoint"))
    yield _schedule("Cooling set point", use.hourly("cooling_setpoint"))
    if use.hourly("free_cooling").any():
        # Its windows are open or shut for a whole time step, so they must open just short of the set point.
        opening = (use.hourly("cooling_setpoint") - 0.5).clip(use.hourly("heating_setpoint") + 0.1, 100)
        yield _schedule("Free cooling", use.hourly("free_cooling"))
        yield _schedule("Windows open above", opening)
        head = "Free cooling", "Room", "Free cooling", *by_changes, "Natural", 0, 1, 1, 0, 0, 0
        yield _object("ZoneVentilation:DesignFlowRate", *head, "", "Windows open above", 100, "", 0)
    yield _object("Schedule:Constant", "Both set points", "Any number", 4)
    control = "ThermostatSetpoint:DualSetpoint", "Set points"
    yield _object(*control, "Heating set point", "Cooling set point")
    yield _object("ZoneControl:Thermostat", "Thermostat", "Room", "Both set points", *control)
    yield _object("ZoneHVAC:EquipmentConnections", "Room", "Equipment", "Supply", "", "Room air", "Return")
    system = "ZoneHVAC:IdealLoadsAirSystem", "Ideal loads"
    yield _object("ZoneHVAC:EquipmentList", "Equipment", "SequentialLoad", *system, 1, 1)
    unlimited = "NoLimit", "", ""
    yield _object(
        *system, "", "Supply", "", "", 50, 10, 0.0156, 0.0077, *unlimited * 2, "", "", "None", "", "None"
    )


def _schedule(name: str, hourly: Floats) -> str:
    """Runs of equal days, each as runs of equal hours."""
    lines = []
    by_day = zip(_DATES, hourly.reshape(DAYS, 24).round(5).tolist(), strict=True)
    for values, days in itertools.groupby(by_day, key=lambda day: day[1]):
        last = list(days)[-1][0]
        lines += [f"Through: {last.month}/{last.day}", "For: AllDays"]
        ends = (hour for hour in range(24) if hour == 23 or values[hour] != values[hour + 1])
        lines += [f"Until: {hour + 1}:00, {values[hour]:g}" for hour in ends]
    return _object("Schedule:Compact", name, "Any number", *lines)


def weather_text(site: Site) -> str:
    """An EPW file of the weather as we read it. It holds what a sensible load needs: its air is dry."""
    climate = site.climate
    east, north, up = climate.sun.T
    latitude = np.radians(climate.latitude)
    # The longitude at which EnergyPlus's sun is ours, also where the clock of a file was corrected.
    hour_angle = np.arctan2(-east, up * np.cos(latitude) - north * np.sin(latitude))
    ahead = np.angle(
        np.exp(1j * (hour_angle - np.radians(15 * (np.arange(HOURS) % 24 - 11.5)))).sum(), deg=True
    )
    longitude = (15 * climate.time_zone + ahead + 180) % 360 - 180
    name = "".join(letter if letter.isascii() and letter.isalnum() else " " for letter in climate.name)
    place = f"{climate.latitude:.2f},{longitude:.2f},{climate.time_zone:g},{climate.elevation:g}"
    lines = [
        f"LOCATION,{name},-,-,design-envs,000000,{place}",
        *(
            f"{heading},0"
            for heading in ("DESIGN CONDITIONS", "TYPICAL/EXTREME PERIODS", "GROUND TEMPERATURES")
        ),
        "HOLIDAYS/DAYLIGHT SAVINGS,No,0,0,0",
        "COMMENTS 1,For sensible loads only: humidity and the wind's direction are placeholders",
        "COMMENTS 2,",
        "DATA PERIODS,1,1,Data,Monday,1/1,12/31",
    ]
    infrared = STEFAN_BOLTZMANN * (site.temperature + ZERO_CELSIUS) ** 4 - site.sky_deficit
    wind = np.full(HOURS, site.wind_speed) if climate.wind_speed is None else climate.wind_speed
    for hour, row in enumerate(
        np.column_stack([climate.temperature, infrared, *climate[3:6], wind]).tolist()
    ):
        air, *radiation, speed = row
        date, watts = _DATES[hour // 24], ",".join(f"{value:.0f}" for value in radiation)
        lines.append(
            f"2001,{date.month},{date.day},{hour % 24 + 1},0,?,{air:.1f},{air - 20:.1f},25,"
            f"{site.pressure:.0f},9999,9999,{watts},999999,999999,999999,9999,{hour * 137 % 360},"
            f"{speed:.1f},5,5,9999,99999,9,999999999,999,0.999,0,99,999,0,1"
        )
    return "\n".join([*lines, ""])
