"""A year of daylight in a room: sDA, ASE and UDI, and the electric light that is still needed."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from design_envs.core import checks
from design_envs.core.arrays import Array, Floats
from design_envs.core.compiled import unlocked
from design_envs.light import glass
from design_envs.light.coefficients import daylight_coefficients
from design_envs.light.outdoors import Outdoors
from design_envs.light.parts import SIDES
from design_envs.light.perez import WORKING_HOURS, Sky
from design_envs.light.shoebox import Shoebox, facing
from design_envs.light.sun import turned
from design_envs.weather.climate import HOURS, Weather

AUTONOMY_LUX, AUTONOMY_SHARE = 300.0, 0.5
SUNLIGHT_LUX, SUNLIGHT_HOURS = 1000.0, 250
USEFUL_LUX = (100.0, 3000.0)
MAX_SENSORS = 5000


class YearlyDaylight(NamedTuple):
    """A room's daylight from 8:00 to 18:00 on every day of a year, without blinds. Shares are from 0 to 1.

    Attributes:
        sda: Spatial daylight autonomy: the share of the floor with 300 lux in at least half of the hours.
        ase: Annual sunlight exposure: the share with over 1,000 lux of direct sun in more than 250 hours.
        udi: Useful daylight illuminance: the mean share of the hours with 100 to 3,000 lux.
        sensors: The points, as rows of x, y and z. The next three have a value for each.
        autonomy: The share of the hours with at least 300 lux.
        sunlit_hours: The number of hours with over 1,000 lux of direct sun.
        useful: The share of the hours with 100 to 3,000 lux.
        electric_light: For each of the year's 8,760 hours, the share of full power at which dimmed lamps top
            up every sensor to the set point. It is 0 outside the working hours.
    """

    sda: float
    ase: float
    udi: float
    sensors: Floats
    autonomy: Floats
    sunlit_hours: Floats
    useful: Floats
    electric_light: Floats


def yearly_daylight(
    room: Shoebox, weather: Weather | Sky, sensors: ArrayLike | None = None, *, setpoint: float = 300.0
) -> YearlyDaylight:
    """Simulate a year of daylight in a room.

    Args:
        room: The room, with its shades and neighbours.
        weather: A built-in climate's name, an EPW file or a `Climate`. For many rooms, pass one `Sky`.
        sensors: Upward-facing points in the room, as rows of x, y and z. By default, `room.sensors()`.
        setpoint: The lux that the electric light keeps up.

    Returns:
        sDA, ASE and UDI, their values at each sensor, and the hourly electric light.

    Example:
        ```python
        from design_envs.light import Shoebox, Window, yearly_daylight

        room = Shoebox(4, 6, 3, [Window("north", 3, 1.8)], outside=["north"])
        print(yearly_daylight(room, "greensboro").sda)
        ```
    """
    checks.instance("room", room, Shoebox)
    setpoint = checks.number("setpoint", setpoint, 1, 10_000)
    points = room.sensors() if sensors is None else _inside(room, sensors)
    sky = weather if isinstance(weather, Sky) else Sky(weather)
    return summarise(points, *hourly_lux(room, sky, points), setpoint)


def hourly_lux(room: Shoebox, sky: Sky, sensors: Floats) -> tuple[Array, Array]:
    """By sensor and working hour: the lux from the sky and from all reflections, and that of direct sun."""
    outdoors, points = Outdoors(room), sensors.astype(np.float32)
    straight, reflected = daylight_coefficients(outdoors, points)
    in_sight = straight.any(axis=0)
    lux = reflected @ sky.total
    lux += straight[:, in_sight] @ sky.diffuse[in_sight]
    return lux, _direct_sun(outdoors, sky, points)


def summarise(sensors: Floats, diffuse: Array, sun: Array, setpoint: float = 300.0) -> YearlyDaylight:
    """The yearly measures of the two tables that `hourly_lux` gives."""
    counts, lacking = _count(diffuse, sun, np.float32(setpoint))
    bright, sunlit, useful = counts / [[len(WORKING_HOURS)], [1], [len(WORKING_HOURS)]]
    electric = np.zeros(HOURS)
    electric[WORKING_HOURS] = (lacking / (setpoint * len(sensors))).clip(max=1)
    shares = np.mean(bright >= AUTONOMY_SHARE), np.mean(sunlit > SUNLIGHT_HOURS), useful.mean()
    sda, ase, udi = map(float, shares)
    return YearlyDaylight(sda, ase, udi, sensors, bright, sunlit, useful, electric)


@unlocked
def _count(diffuse: Array, sun: Array, setpoint: np.float32) -> tuple[Array, Array]:
    """Each sensor's bright, sunlit and useful hours, and each hour's shortfall in lux over all sensors."""
    counts, lacking = np.zeros((3, len(sun)), np.int32), np.zeros(sun.shape[1], np.float32)
    for sensor in range(len(sun)):
        bright = sunlit = useful = 0
        for hour in range(len(lacking)):
            lux = diffuse[sensor, hour] + sun[sensor, hour]
            bright += lux >= np.float32(AUTONOMY_LUX)
            sunlit += sun[sensor, hour] > np.float32(SUNLIGHT_LUX)
            useful += (lux >= np.float32(USEFUL_LUX[0])) & (lux <= np.float32(USEFUL_LUX[1]))
            lacking[hour] += max(setpoint - lux, np.float32(0))
        counts[0, sensor], counts[1, sensor], counts[2, sensor] = bright, sunlit, useful
    return counts, lacking


def _direct_sun(outdoors: Outdoors, sky: Sky, sensors: Array) -> Array:
    """A ray from each sensor to each hour's sun, which is traced only if it passes through a window."""
    room, lux = outdoors.room, np.zeros((len(sensors), len(sky.beam)), np.float32)
    suns, pane = turned(sky.sun, room.rotation).T.astype(np.float32), glass.pane(room.glass.transmittance)
    for side in filter(room.windows_in, SIDES):
        axis, outward = facing(side)
        hours = np.flatnonzero((sky.beam > 0) & (outward * suns[axis] > 1e-4))
        towards = np.ascontiguousarray(suns[:, hours])
        on_level = (sky.beam[hours] * towards[2] * glass.passed(pane, towards[axis])).astype(np.float32)
        panes = np.array([room.pane(window) for window in room.windows_in(side)], np.float32)
        sensor, sun, origins, directions = _through_glass(sensors, towards, axis, panes)
        free = outdoors.seen_from(side, origins, directions) >= outdoors.count
        lux.ravel()[sensor * lux.shape[1] + hours[sun]] = on_level[sun] * free
    return lux


@unlocked
def _through_glass(sensors: Array, suns: Array, axis: int, panes: Array) -> tuple[Array, Array, Array, Array]:
    """Each sensor and sun whose ray crosses one of a wall's panes, where it does so, and its direction."""
    along, plane = 1 - axis, panes[0, 0, axis]
    sideways, upwards = suns[along] / suns[axis], suns[2] / suns[axis]
    crosses = np.zeros((len(sensors), suns.shape[1]), np.bool_)
    for sensor, point in enumerate(sensors):
        distance = plane - point[axis]
        for pane in panes:
            left, right = pane[0, along] - point[along], pane[1, along] - point[along]
            sill, head = pane[0, 2] - point[2], pane[1, 2] - point[2]
            for sun in range(len(upwards)):
                across, up = distance * sideways[sun], distance * upwards[sun]
                crosses[sensor, sun] |= (across >= left) & (across <= right) & (up >= sill) & (up <= head)
    count, ray = np.count_nonzero(crosses), 0
    pairs, rays = np.empty((2, count), np.int64), np.empty((2, 3, count), np.float32)
    for sensor, point in enumerate(sensors):
        for sun in range(len(upwards)):
            if crosses[sensor, sun]:
                pairs[0, ray], pairs[1, ray] = sensor, sun
                reach = (plane - point[axis]) / suns[axis, sun]
                for each in range(3):
                    rays[0, each, ray] = point[each] + reach * suns[each, sun]
                    rays[1, each, ray] = suns[each, sun]
                ray += 1
    return pairs[0], pairs[1], rays[0], rays[1]


def _inside(room: Shoebox, sensors: ArrayLike) -> Floats:
    points: Floats = checks.numbers("sensors", sensors)
    if points.ndim != 2 or points.shape[1] != 3 or not 0 < len(points) <= MAX_SENSORS:
        raise ValueError(f"sensors must be 1 to {MAX_SENSORS:,} rows of x, y and z")
    low, high = room.bounds
    if not (inside := ((points > np.add(low, 1e-3)) & (points < np.subtract(high, 1e-3))).all(axis=1)).all():
        raise ValueError(
            f"the sensor at {points[~inside][0].tolist()} is not inside the room, {low} to {high}"
        )
    return points
