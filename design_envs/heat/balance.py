"""Step a batch of networks through the year, with ideal heating and cooling.

Zones lie side by side in the rows of two flat arrays, so that the compiler steps many at once. An hour's
temperatures are constant. Heating or cooling is whatever power keeps the air between its set points.
"""

import functools
from typing import NamedTuple

import numpy as np

from design_envs.core.arrays import Array, Floats, Ints
from design_envs.core.compiled import inlined, unlocked
from design_envs.heat.constructions import HOUR, MODES
from design_envs.heat.network import CONVECTION, RADIATION, Network, absorbed_sun, floor_area
from design_envs.heat.site import Site
from design_envs.heat.use import Use
from design_envs.heat.zone import EXPOSED, GLASS
from design_envs.weather.climate import HOURS

LANES = 64
WARM_UP = 20 * 24  # the year's last hours, which are also run before its first
DATUM = 20.0  # temperatures count from here, so that the zone starts at it

# Where each row of a surface starts. The last four have a row for each mode.
(
    SOL_AIR_PER_SUN,
    SOL_AIR_PER_DEFICIT,
    WARMING_PER_SUN,
    WARMING_PER_GAIN,
    TRANSMITTANCE,
    LAG,
    TO_AIR,
    TO_RADIANT,
    SOL_AIR,
    WARMING,
    DECAY,
) = range(0, 11 * LANES, LANES)
FROM_INSIDE, FROM_OUTSIDE, STORED, SURFACE_SIZE = (DECAY + MODES * LANES * n for n in range(1, 5))
# Where each row of the zone starts. Powers and conductances are for a square metre of floor.
(
    HEIGHT,
    STORAGE,
    LOSS,
    RADIANT_PER_AIR,
    RADIANT_PER_HEAT,
    GAINS,
    SUN,
    INTO_AIR,
    INTO_RADIANT,
    AIR,
    RADIANT,
    POWER,
    HEATING,
    COOLING,
    ZONE_SIZE,
) = range(0, 15 * LANES, LANES)

Single = np.float32
_vectorised = functools.partial(inlined, fastmath=True)


class Year(NamedTuple):
    """What drives a zone, hour by hour. Air flows are in W/K for a cubic metre of the zone."""

    nearby: Ints  # the four directions around the sun
    beams: Array
    even_sky: Array
    horizon: Array
    outside: Array
    sky_deficit: Array
    shelter: Array
    gains: Array
    air_flow: Array
    free_flow: Array
    lowest: Array
    highest: Array
    radiant_share: Single
    air_capacity: float


def year_of(site: Site, use: Use, rotation: float) -> Year:
    flow = site.air_capacity / HOUR
    series = (
        site.sky.even,
        site.sky.horizon,
        site.temperature - DATUM,
        site.sky_deficit * site.shelter,
        site.shelter,
        use.hourly("gains") * use.hourly("schedule"),
        use.hourly("air_changes") * flow,
        use.hourly("free_cooling") * flow,
        use.hourly("heating_setpoint") - DATUM,
        use.hourly("cooling_setpoint") - DATUM,
    )
    hourly = [values.astype(Single) for values in series]
    return Year._make([*site.sky.spread(rotation), *hourly, Single(use.radiant_share), float(flow.mean())])


def run(network: Network, year: Year, lighting: Array | None = None, hourly: Array | None = None) -> Floats:
    """The year's heating and cooling (rows) of each zone (columns), in kWh/m² of floor.

    `lighting` adds gains in W/m², by hour and zone. `hourly`, by hour, quantity and zone, is filled with the
    power into the air in W/m², and the air's temperature above `DATUM`.
    """
    surfaces, zones, kinds = _rows(network, year)
    count = zones.shape[-1]
    lighting = np.zeros((1, count), Single) if lighting is None else lighting
    loads = np.empty((2, count))
    for start in range(0, count, LANES):
        some = slice(start, start + LANES)
        width = len(range(count)[some])
        surface, zone = (np.zeros((*rows.shape[:-1], LANES), Single) for rows in (surfaces, zones))
        surface[..., :width], zone[:, :width] = surfaces[..., some], zones[:, some]
        sunshine = np.ascontiguousarray(network.sunshine[..., some], Single).reshape(
            len(network.sunshine), -1
        )
        lights = np.ascontiguousarray(lighting[:, some], Single)
        record = np.empty((1 if hourly is None else HOURS, 2, width), Single)
        _step_through(year, kinds, sunshine, lights, surface.reshape(len(kinds), -1), zone.ravel(), record)
        loads[:, some] = zone[[HEATING // LANES, COOLING // LANES], :width] / 1000
        if hourly is not None:
            hourly[..., some] = record
    return loads


def _rows(network: Network, year: Year) -> tuple[Floats, Floats, Ints]:
    """The constant rows of each kind of surface that the zones have, those of the zones, and the kinds."""
    areas, floor = network.areas, floor_area(network)
    convection, radiation = CONVECTION[:, None], RADIATION[:, None]
    film = convection + radiation
    # A surface's temperature is `follows` times the one that it faces, plus what comes from within it.
    follows = 1 - network.conduction[:, 0] / film
    per_area = 1 / areas[: len(EXPOSED)].clip(1e-9)
    surfaces = np.zeros((len(areas), SURFACE_SIZE // LANES, len(floor)))
    surfaces[: len(EXPOSED), SOL_AIR_PER_SUN // LANES] = per_area
    surfaces[: len(EXPOSED), SOL_AIR_PER_DEFICIT // LANES] = network.sky_cooling * per_area
    surfaces[:, WARMING_PER_SUN // LANES] = absorbed_sun(network) / film
    surfaces[:, WARMING_PER_GAIN // LANES] = year.radiant_share * floor / areas.sum(axis=0) / film
    surfaces[:, TRANSMITTANCE // LANES] = network.conduction[:, 1]
    surfaces[:, LAG // LANES] = follows * film
    surfaces[:, TO_AIR // LANES] = to_air = areas / floor * convection / film
    surfaces[:, TO_RADIANT // LANES] = to_radiant = areas / floor * radiation / film
    surfaces[:, DECAY // LANES : STORED // LANES] = network.conduction[:, 2:]

    between = (to_air * follows * radiation).sum(axis=0)
    air_loss = (to_air * (film - follows * convection)).sum(axis=0)
    radiant_loss = (to_radiant * (film - follows * radiation)).sum(axis=0)
    zones = np.zeros((ZONE_SIZE // LANES, len(floor)))
    zones[HEIGHT // LANES] = height = network.volume / floor
    zones[STORAGE // LANES] = storage = height * year.air_capacity
    zones[LOSS // LANES] = storage + air_loss - between**2 / radiant_loss
    zones[RADIANT_PER_AIR // LANES] = between / radiant_loss
    zones[RADIANT_PER_HEAT // LANES] = 1 / radiant_loss
    kinds = np.flatnonzero(areas.any(axis=1))
    return surfaces[kinds], zones, kinds


_AIR_SHARE = (CONVECTION / (CONVECTION + RADIATION)).astype(Single)
_INSIDE = len(EXPOSED)


@functools.partial(unlocked, fastmath=True)
def _step_through(
    year: Year, kinds: Ints, sunshine: Array, lights: Array, surfaces: Array, zone: Array, record: Array
) -> None:
    count, sun = lights.shape[1], np.zeros(sunshine.shape[1], Single)
    for step in range(HOURS - WARM_UP, 2 * HOURS):
        hour = step - HOURS * (step >= HOURS)
        _shine(year, hour, sunshine, sun)
        light, entering, gains = lights[min(hour, len(lights) - 1)], sun[_INSIDE * count :], year.gains[hour]
        for lane in range(count):
            zone[GAINS + lane], zone[SUN + lane] = gains + light[lane], entering[lane]
            zone[INTO_AIR + lane] = zone[INTO_RADIANT + lane] = 0
        for place in range(len(kinds)):
            kind = kinds[place]
            # An inner surface reads the last series too, with a factor of 0.
            outer = sun[min(kind, _INSIDE) * count :]
            _conduct(year, hour, kind, outer, surfaces[place], zone, count)
        _condition(year, hour, Single(step >= HOURS), zone, count)
        if len(record) > 1:
            for lane in range(count):
                record[hour, 0, lane], record[hour, 1, lane] = zone[POWER + lane], zone[AIR + lane]


@_vectorised
def _shine(year: Year, hour: int, sunshine: Array, sun: Array) -> None:
    a, b, c, d = year.beams[0, hour], year.beams[1, hour], year.beams[2, hour], year.beams[3, hour]
    even, horizon = year.even_sky[hour], year.horizon[hour]
    if a + b + c + d + even == 0:
        for place in range(len(sun)):
            sun[place] = 0
        return
    at_a, at_b = sunshine[year.nearby[0, hour]], sunshine[year.nearby[1, hour]]
    at_c, at_d = sunshine[year.nearby[2, hour]], sunshine[year.nearby[3, hour]]
    at_even, at_horizon = sunshine[len(sunshine) - 2], sunshine[len(sunshine) - 1]
    for place in range(len(sun)):
        beam = a * at_a[place] + b * at_b[place] + c * at_c[place] + d * at_d[place]
        sun[place] = beam + max(even * at_even[place] + horizon * at_horizon[place], Single(0))


@_vectorised
def _conduct(year: Year, hour: int, kind: int, sun: Array, surface: Array, zone: Array, count: int) -> None:
    """Bring a surface's modes up to this hour, and add the heat that it gives off in any case."""
    outside, deficit = year.outside[hour], year.sky_deficit[hour]
    # What glass absorbs lies mostly beyond the wind's reach.
    air_share, shelter = _AIR_SHARE[kind], Single(1) if kind == GLASS else year.shelter[hour]
    for lane in range(count):
        inside = air_share * zone[AIR + lane] + (Single(1) - air_share) * zone[RADIANT + lane]
        inside += surface[WARMING + lane]
        stored, before = Single(0), surface[SOL_AIR + lane]
        for mode in range(MODES):
            at = mode * LANES + lane
            state = surface[DECAY + at] * surface[STORED + at]
            state += surface[FROM_INSIDE + at] * inside + surface[FROM_OUTSIDE + at] * before
            surface[STORED + at] = state
            stored += state
        sol_air = outside + shelter * surface[SOL_AIR_PER_SUN + lane] * sun[lane]
        sol_air -= surface[SOL_AIR_PER_DEFICIT + lane] * deficit
        warming = surface[WARMING_PER_SUN + lane] * zone[SUN + lane]
        warming += surface[WARMING_PER_GAIN + lane] * zone[GAINS + lane]
        surface[SOL_AIR + lane], surface[WARMING + lane] = sol_air, warming
        given = stored + surface[TRANSMITTANCE + lane] * sol_air + surface[LAG + lane] * warming
        zone[INTO_AIR + lane] += surface[TO_AIR + lane] * given
        zone[INTO_RADIANT + lane] += surface[TO_RADIANT + lane] * given


@_vectorised
def _condition(year: Year, hour: int, counted: Single, zone: Array, count: int) -> None:
    """Find where the air would float to, and the power that keeps it between the set points."""
    outside, lowest, highest = year.outside[hour], year.lowest[hour], year.highest[hour]
    air_flow, convective = year.air_flow[hour], Single(1) - year.radiant_share
    free_cooling = year.free_flow[hour] * max(highest - outside, Single(0))
    for lane in range(count):
        flow = air_flow * zone[HEIGHT + lane]
        heat = zone[INTO_AIR + lane] + zone[RADIANT_PER_AIR + lane] * zone[INTO_RADIANT + lane]
        heat += convective * zone[GAINS + lane] + flow * outside + zone[STORAGE + lane] * zone[AIR + lane]
        loss = zone[LOSS + lane] + flow
        air = min(max(heat / loss, lowest), highest)
        heating = max(loss * lowest - heat, Single(0))
        cooling = max(heat - loss * highest - free_cooling * zone[HEIGHT + lane], Single(0))
        zone[AIR + lane], zone[POWER + lane] = air, heating - cooling
        zone[RADIANT + lane] = (
            zone[RADIANT_PER_AIR + lane] * air + zone[RADIANT_PER_HEAT + lane] * zone[INTO_RADIANT + lane]
        )
        zone[HEATING + lane] += counted * heating
        zone[COOLING + lane] += counted * cooling
