"""Random rooms and rival designs, to run in EnergyPlus and in our heat balance."""

import dataclasses
from collections.abc import Iterator

import numpy as np
from scipy.optimize import differential_evolution

from design_benchmarks.papers.daylight import random_room
from design_envs.core.arrays import Floats
from design_envs.light import Glass, Shoebox
from design_envs.parametric.room import HIGH, LOW, Room
from design_envs.parametric.room.geometry import shoebox

# Each is done to all windows of one wall, which has no overhang and no fins before.
MOVES = {
    "A 1 m overhang": lambda window: dataclasses.replace(window, overhang=1.0),
    "0.6 m fins": lambda window: dataclasses.replace(window, fins=0.6),
    "Windows 40% narrower": lambda window: dataclasses.replace(window, width=0.6 * window.width),
}
RANDOM_RIVALS, NEAR_RIVALS = 10, 20


def fresh_rooms(random: np.random.Generator, count: int) -> Iterator[Shoebox]:
    """By turns a design of the shaded room, and an office among neighbours with some kind of glass."""
    for number in range(count):
        if number % 2:
            glass = Glass(*random.uniform([1.0, 0.25], [3.0, 0.7]).round(2).tolist())
            yield dataclasses.replace(random_room(random), glass=glass)
        else:
            yield shoebox(random.uniform(LOW, HIGH), random.uniform(0, 360))


def before_and_after(room: Shoebox, random: np.random.Generator) -> list[Shoebox]:
    """The room without overhangs and fins on one wall, and then after each of `MOVES` there."""
    side = room.windows[int(random.integers(len(room.windows)))].side
    others = [window for window in room.windows if window.side != side]
    bare = [dataclasses.replace(window, overhang=0.0, fins=0.0) for window in room.windows_in(side)]
    changed = [bare, *(list(map(move, bare)) for move in MOVES.values())]
    return [dataclasses.replace(room, windows=others + windows) for windows in changed]


def best_and_rivals(room: Room, low: Floats, high: Floats, random: np.random.Generator) -> list[Shoebox]:
    """The design between `low` and `high` with our least load, then random ones, then close ones.

    A close rival draws two of the best design's free parameters anew.
    """
    best = differential_evolution(
        lambda shares: room.evaluate(low + (high - low) * shares.T).load,
        [(0, 1)] * len(low),
        tol=1e-5,
        seed=0,
        polish=False,
        vectorized=True,
        updating="deferred",
    ).x
    near = np.tile(best, (NEAR_RIVALS, 1))
    for shares in near:
        shares[random.choice(np.flatnonzero(low < high), 2, replace=False)] = random.random(2)
    designs = low + (high - low) * np.vstack([best, random.random((RANDOM_RIVALS, len(low))), near])
    return [shoebox(design, room.rotation) for design in designs]
