"""The compiled rules of Massing-v0.

The state keeps each sensor's open rays, and every cell's gain: what building it would add to the worth.
"""

from typing import Any, NamedTuple

import numpy as np

from design_envs.briefs import CHALLENGE_SPLITS
from design_envs.core.arrays import Array
from design_envs.core.chance import below, happens, restart
from design_envs.core.compiled import inlined, kernel
from design_envs.core.task import Rules, State, named_state
from design_envs.shading.massing.levels import CLIMATES, TALLER, WEIGHT_RANGES
from design_envs.shading.massing.model import DAYLIGHT, ENVELOPE, LOAD, SUN_TAKEN, UNIT, Model, Site
from design_envs.shading.massing.sunshine import RAYS
from design_envs.shading.massing.support import supported

CHANNELS = ("built", "allowed", "gain", "buildable", "light", "shadow")
BUILT, ALLOWED, GAIN, BUILDABLE, LIGHT, SHADOW = range(len(CHANNELS))
LEFT, WEIGHTS, OUTLOOK, STOREYS = 0, 1, 5, 16  # where each part of the globals starts
BOUND = 50.0  # of every entry of an observation

_FIRST_SHIFTED = CHALLENGE_SPLITS["shifted"][0]
_SHIFTED_CLIMATE = len(CLIMATES) - 1
_EMPTY_LOT, _GARDEN = 0.2, 0.5  # probabilities
# Multiplying a single bit by a de Bruijn sequence leaves six top bits that name it.
_DE_BRUIJN = np.uint64(0x03F79D71B4CB0A89)
_BIT_NAMES = np.argsort(_DE_BRUIJN << np.arange(64, dtype=np.uint64) >> np.uint64(58)).astype(np.uint8)


class Data(NamedTuple):
    model: Model
    to_place: int  # cells
    drawn: bool  # whether each brief has a site of its own
    site: Site  # the one site, if not


def state_of(model: Model, lots: int) -> np.dtype[Any]:
    """The type of a state. The room for sensors is rounded up, so that like sites share machine code."""
    columns, cells, sensors = len(model.beside), int(np.prod(model.shape)), len(model.rays.kinds)
    return named_state(
        climate=int,
        rotation=int,
        weights=(int, 4),
        storeys=(int, lots),
        limits=(int, columns),
        form=(int, columns),
        placed=int,
        latest=int,
        worth=int,
        ray_worth=(np.int32, (4, RAYS)),
        open=(np.uint64, -(-max(sensors, 3 * cells) // 256) * 256),
        gains=(np.int32, cells),
        grid=(np.float32, (len(CHANNELS), cells)),
    )


@inlined
def generate(data: Data, state: State, brief: int, chance: Array) -> None:
    if not data.drawn:
        state.climate, state.rotation = data.site.climate, data.site.rotation
        _copy(data.site.weights, state.weights)
        _copy(data.site.storeys, state.storeys)
        _copy(data.site.limits, state.limits)
        return
    width, depth, height = data.model.shape
    state.climate = _SHIFTED_CLIMATE if brief >= _FIRST_SHIFTED else below(chance, _SHIFTED_CLIMATE)
    state.rotation = below(chance, data.model.load.shape[1])
    for objective, (least, most) in enumerate(WEIGHT_RANGES):
        state.weights[objective] = least + below(chance, most - least + 1)
    for lot in range(len(state.storeys)):
        state.storeys[lot] = 0 if happens(chance, _EMPTY_LOT) else 1 + below(chance, height + TALLER)
    across, along = 1 + below(chance, width // 2), 1 + below(chance, depth // 2)
    west, south = below(chance, width - across + 1), below(chance, depth - along + 1)
    garden = happens(chance, _GARDEN)
    for x in range(width):
        for y in range(depth):
            kept = garden and west <= x < west + across and south <= y < south + along
            state.limits[x * depth + y] = 0 if kept else height


@kernel
def draw_site(data: Data, state: State, brief: int, stream: Array) -> None:
    """`generate` as a reset calls it."""
    restart(stream, brief)
    generate(data, state, brief, stream)


@inlined
def start(data: Data, state: State, brief: int, chance: Array) -> None:
    model, weights, height = data.model, state.weights, data.model.shape[2]
    load, winter = model.load[state.climate, state.rotation], model.winter[state.climate, state.rotation]
    for axis in range(2):
        for ray in range(RAYS):
            light = weights[DAYLIGHT] * model.daylight[axis, ray]
            state.ray_worth[axis, ray] = light - weights[LOAD] * load[axis, ray]
            state.ray_worth[2 + axis, ray] = weights[SUN_TAKEN] * winter[axis, ray]
    cells, sensors = len(state.gains), len(model.rays.kinds)
    state.open[:sensors] = ~np.uint64(0)
    for lot in range(len(model.hidden)):
        hidden = model.hidden[lot, min(state.storeys[lot], model.hidden.shape[1] - 1)]
        for sensor in range(sensors):
            state.open[sensor] &= ~hidden[sensor]
    sunny = np.uint64(0)
    for ray in range(RAYS):
        sunny |= np.uint64(winter[0, ray] + winter[1, ray] > 0) << np.uint64(ray)
    for sensor in range(2 * cells, sensors):
        state.open[sensor] &= sunny
        _charge(model, state, sensor, state.open[sensor], -1)
    envelope = 2 * weights[ENVELOPE] * (model.faces[0] + model.faces[1] + model.faces[2])
    for cell in range(cells):
        light = _weigh(state, 0, state.open[2 * cell]) + _weigh(state, 1, state.open[2 * cell + 1])
        state.grid[LIGHT, cell], state.grid[SHADOW, cell] = _shown(light), _shown(-state.gains[cell])
        state.gains[cell] += light - envelope
    for column in range(len(state.limits)):
        state.grid[BUILDABLE, column * height : column * height + state.limits[column]] = 1
        _show_column(model, state, column)
    state.latest = -1


@inlined
def transition(data: Data, state: State, action: int, chance: Array) -> tuple[float, bool]:
    model, rays, cells, cell = data.model, data.model.rays, len(state.gains), action
    while not state.grid[ALLOWED, cell]:
        cell = (cell + 1) % cells
    gain = state.gains[cell]
    for place in range(rays.shaded_starts[cell], rays.shaded_starts[cell + 1]):
        sensor = rays.shaded_sensors[place]
        lost = state.open[sensor] & rays.shaded_rays[place]
        if lost:
            state.open[sensor] ^= lost
            owner = sensor >> 1
            if owner >= cells or state.grid[BUILT, owner]:
                _charge(model, state, sensor, lost, 1)
            else:
                state.gains[owner] -= _weigh(state, sensor & 1, lost)
    for sensor in range(2 * cell, 2 * cell + 2):
        _charge(model, state, sensor, state.open[sensor], -1)

    height = model.shape[2]
    column, storey, saved = cell // height, cell % height, 2 * state.weights[ENVELOPE]
    state.form[column] |= 1 << storey
    state.grid[BUILT, cell] = 1
    for other in range(max(storey - 1, 0), min(storey + 2, height)):
        state.gains[column * height + other] += saved * model.faces[2]
    _show_column(model, state, column)
    for side in range(4):
        state.gains[model.beside[column, side] * height + storey] += saved * model.faces[side // 2]
        _show_column(model, state, model.beside[column, side])
    state.placed, state.latest, state.worth = state.placed + 1, cell, state.worth + gain
    return gain / (UNIT * data.to_place), state.placed == data.to_place


@inlined
def observe(data: Data, state: State, observation: Any) -> None:
    cells, grid, rest = len(state.gains), observation.grid.reshape(-1), observation.globals
    _copy(state.grid.reshape(-1), grid)
    for cell in range(cells):
        grid[np.uint64(GAIN * cells + cell)] = _shown(state.gains[cell]) * state.grid[ALLOWED, cell]
    rest[LEFT] = 1 - state.placed / data.to_place
    for objective in range(4):
        rest[WEIGHTS + objective] = state.weights[objective] * 0.01
    _copy(data.model.outlook[state.climate, state.rotation], rest[OUTLOOK:])
    for lot in range(len(state.storeys)):
        rest[STOREYS + lot] = min(state.storeys[lot] / data.model.shape[2], BOUND)


@inlined
def mask(data: Data, state: State, allowed: Array) -> None:
    for cell in range(len(state.gains)):
        allowed[cell] = state.grid[ALLOWED, cell] > 0


@inlined
def _charge(model: Model, state: State, sensor: int, rays: Any, sign: int) -> None:
    """Add the worth of some rays, times `sign`, to the gain of each cell that would stop them."""
    at, starts, worth = np.uint64, model.rays.path_starts, state.ray_worth[model.rays.kinds[sensor]]
    while rays:
        rest = rays & (rays - at(1))
        ray = _BIT_NAMES[np.multiply(rays ^ rest, _DE_BRUIJN) >> at(58)]
        number, change, rays = at(sensor) * at(RAYS) + at(ray), sign * worth[ray], rest
        for place in range(starts[number], starts[number + at(1)]):
            state.gains[model.rays.paths[place]] += change


@inlined
def _weigh(state: State, axis: int, rays: Any) -> int:
    """The worth of a set of a cell's rays. Halves of 32 bits make the most of vector instructions."""
    low, high, total = np.uint32(rays & np.uint64(2**32 - 1)), np.uint32(rays >> np.uint64(32)), np.int32(0)
    worth = state.ray_worth[np.uint64(axis)]
    for ray in range(32):
        bit = np.uint32(1 << ray)
        total = np.int32(total + (worth[ray] if low & bit else 0) + (worth[32 + ray] if high & bit else 0))
    return int(total)


@inlined
def _show_column(model: Model, state: State, column: int) -> None:
    free, height = supported(state.form, model.beside, column) & ~state.form[column], model.shape[2]
    for storey in range(state.limits[column]):
        state.grid[ALLOWED, np.uint64(column * height + storey)] = free >> storey & 1


@inlined
def _shown(worth: int) -> Any:
    return min(max(np.float32(worth) * np.float32(1 / UNIT), np.float32(-BOUND)), np.float32(BOUND))


@inlined
def _copy(source: Array, target: Array) -> None:
    for place in range(len(source)):
        target[place] = source[place]


RULES = Rules(start, transition, observe, mask, generate=generate)
