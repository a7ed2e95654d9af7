"""The room's numbered briefs, the utility of a design under one, and the best design known."""

from typing import NamedTuple

import numpy as np

from design_envs.briefs import N_BRIEFS, Scale, draw_weights, merits
from design_envs.core.arrays import Array, Floats, Ints
from design_envs.core.chance import below, new_streams, normal, uniform
from design_envs.core.compiled import inlined, kernel, unlocked
from design_envs.parametric.room.geometry import HIGH, LOW
from design_envs.parametric.room.model import Room
from design_envs.parametric.room.performance import Heat, Light, heat_tables, performance

PARAMETERS = 12
RESTARTS, TRIALS = 24, 5000


class Briefs(NamedTuple):
    light: Light
    heat: Heat
    scale: Scale
    weights: Floats  # by brief
    site: Ints  # by brief


def scale_of(rooms: list[Room]) -> Scale:
    """The range of each objective over all designs."""
    loads = np.array([room.fit.extremes for room in rooms])
    is_window = np.arange(PARAMETERS) % 3 == 0
    ends = rooms[0].evaluate([HIGH, LOW, np.where(is_window, LOW, HIGH), np.where(is_window, HIGH, LOW)])
    worst = np.array([loads.max(), ends.cost[0], ends.daylight[2]])
    best = np.array([loads.min(), ends.cost[1], ends.daylight[3]])
    return Scale(worst, 1 / (best - worst))


def make_briefs(rooms: list[Room], weights: Floats | None = None) -> Briefs:
    """Every numbered brief, each at one of `rooms`; or, with `weights`, a single brief."""
    count = N_BRIEFS if weights is None else 1
    drawn, site = np.empty((count, 3)), np.empty(count, np.int64)
    _draw(new_streams(range(2**41, 2**41 + count)), len(rooms), drawn, site)
    heat = heat_tables([room.fit for room in rooms])
    return Briefs(rooms[0].light, heat, scale_of(rooms), drawn if weights is None else weights[None], site)


@kernel
def _draw(streams: Array, sites: int, weights: Floats, site: Ints) -> None:
    for brief, chance in enumerate(streams):
        draw_weights(weights[brief], chance)
        site[brief] = below(chance, sites)


@inlined
def appraisal(briefs: Briefs, brief: int, shares: Array) -> tuple[float, tuple[float, float, float]]:
    """A design's utility, and the three merits of which it is the weighted mean."""
    merit = merits(briefs.scale, performance(briefs.light, briefs.heat, briefs.site[brief], shares, None))
    weights = briefs.weights[brief]
    return weights[0] * merit[0] + weights[1] * merit[1] + weights[2] * merit[2], merit


@unlocked
def best_known(briefs: Briefs, brief: int, restarts: int, chance: Array) -> tuple[float, Floats]:
    """The best utility and shares that annealing finds, in `TRIALS` evaluations from each random start."""
    best, best_shares = -np.inf, np.zeros(PARAMETERS)
    shares, trial = np.empty(PARAMETERS), np.empty(PARAMETERS)
    for _ in range(restarts):
        for place in range(PARAMETERS):
            shares[place] = uniform(chance)
        utility, heat, reach = -np.inf, 0.02, 0.5
        for _ in range(TRIALS):
            for place in range(PARAMETERS):
                trial[place] = shares[place]
            for _ in range(1 + below(chance, 3)):
                place = below(chance, PARAMETERS)
                trial[place] = min(max(trial[place] + reach * normal(chance), 0.0), 1.0)
            tried = appraisal(briefs, brief, trial)[0]
            if tried > utility - heat * uniform(chance):
                utility, shares, trial = tried, trial, shares
                if utility > best:
                    best, best_shares = utility, shares.copy()
            heat, reach = heat * (1 - 9 / TRIALS), reach * (1 - 3.5 / TRIALS)
    return best, best_shares
