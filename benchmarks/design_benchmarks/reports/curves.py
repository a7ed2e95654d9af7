"""What learning curves say: sample efficiency, and the range of the seeds."""

import math
from collections.abc import Sequence

import numpy as np

from design_benchmarks.harness.results import Result
from design_envs.core.arrays import Floats

THRESHOLDS = (0.5, 0.9, 0.99)
_MOST_POINTS = 400


def area_under_curve(result: Result) -> float:
    """The mean score over the whole budget, from 0 at the start. A run that ends early keeps its score."""
    if len(result.curve) < 2 or result.failed:
        return math.nan
    steps, _, scores = np.array([[0, 0, 0], *result.curve], np.float64).T
    steps, scores = np.append(steps, max(result.budget, steps[-1])), np.append(scores, scores[-1])
    return float(np.diff(steps) @ (scores[1:] + scores[:-1]) / 2 / max(steps[-1], 1))


def steps_to(result: Result, threshold: float) -> float:
    """The steps at the first point that reaches a score: infinite if none does, and NaN without a curve."""
    if math.isnan(area_under_curve(result)):
        return math.nan
    return next((int(steps) for steps, _, score in result.curve if (score or 0) >= threshold), math.inf)


def band(curves: Sequence[Floats]) -> tuple[Floats, Floats, Floats, Floats]:
    """From each seed's rows of x and y: places on x, and at each the seeds' mean, lowest and highest y.

    Seeds are measured at different places, so all their places count, and every peak and trough is kept.
    """
    places = np.unique(np.concatenate([curve[:, 0] for curve in curves]))
    some = places[np.linspace(0, len(places) - 1, _MOST_POINTS).round().astype(int)]
    x = np.union1d(some, [curve[pick(curve[:, 1]), 0] for curve in curves for pick in (np.argmin, np.argmax)])
    seeds = np.array([np.interp(x, curve[:, 0], curve[:, 1], left=np.nan) for curve in curves])
    return x, np.nanmean(seeds, axis=0), np.nanmin(seeds, axis=0), np.nanmax(seeds, axis=0)
