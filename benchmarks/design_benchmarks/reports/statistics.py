"""The statistics of Agarwal and co-authors (2021), with intervals that hold for few seeds, and a test.

A plain bootstrap can only draw the scores that it saw, and a few seeds often miss a rare collapse. So each
resample here also gives a random share of its weight to one unseen run: the worst that there could be for an
interval's low end, and the best for its high end. For wins and losses on one task, that is close to Clopper
and Pearson's exact interval.
"""

import functools
import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from design_envs.core.arrays import Floats

FEWEST_SEEDS = 3
RESAMPLES, SHUFFLES = 2000, 10_000
SIGNIFICANCE = 0.05
_ROUNDING = 1e-9
_Z = 1.96


class Estimate(NamedTuple):
    """A value with its 95% interval, whose ends are NaN if the seeds are too few."""

    value: Any
    low: Any
    high: Any


@dataclass(frozen=True)
class Sample:
    """One agent's scores, as seeds × tasks."""

    scores: Floats
    errors: Floats | float = 0.0  # each score's standard error, from sampling the test episodes
    constant: bool = False  # every seed gives the same policy, so no run is unseen
    scale: tuple[float, float] = (0.0, 1.0)  # the scores of a collapsed run and of a perfect one


def middle_half_mean(scores: Floats) -> float:
    """As scipy.stats.trim_mean, whose import would take longer than the whole of a small report."""
    ordered, cut = np.sort(scores, axis=None), scores.size // 4
    return float(ordered[cut : len(ordered) - cut].mean())


def interquartile_mean(sample: Sample) -> Estimate:
    """The mean of the middle half of all runs."""

    def weighted(scores: Floats, weights: Floats) -> Any:
        order = np.argsort(scores)
        below = np.take_along_axis(weights, order, axis=1).cumsum(axis=1)
        return 2 * (np.diff(below.clip(0.25, 0.75), prepend=0.25) * np.sort(scores)).sum(axis=1)

    return _estimate(middle_half_mean(sample.scores), weighted, sample)


def optimality_gap(sample: Sample) -> Estimate:
    """How far a run falls short of 1, on average."""

    def weighted(scores: Floats, weights: Floats) -> Any:
        return (weights * np.minimum(scores, 1)).sum(axis=1)

    value, low, high = _estimate(float(np.minimum(sample.scores, 1).mean()), weighted, sample)
    return Estimate(1 - value, 1 - high, 1 - low)


def performance_profile(sample: Sample, thresholds: Floats) -> Estimate:
    """The share of runs that score above each threshold."""

    def weighted(scores: Floats, weights: Floats) -> Any:
        return np.stack([(weights * (scores > threshold)).sum(axis=1) for threshold in thresholds], axis=1)

    return _estimate((sample.scores.reshape(-1, 1) > thresholds).mean(axis=0), weighted, sample)


def probability_of_improvement(one: Sample, other: Sample) -> Estimate:
    """The chance that a run beats one of the other agent's on a random task. A tie counts as a half."""
    seeds, tasks = one.scores.shape
    wins = (_outcomes(one, other)[:, :seeds, seeds:] + 1) / 2
    value, varying = float(wins.mean()), [side.scores for side in (one, other) if not side.constant]
    if not varying:
        return Estimate(value, value, value)
    if min(map(len, varying)) < FEWEST_SEEDS:
        return Estimate(value, math.nan, math.nan)
    own, rivals = _resamples(one.scores.shape), _resamples(other.scores.shape, stream=1)
    by_task = tasks * np.stack(
        [((own[..., t] @ wins[t]) * rivals[..., t]).sum(axis=1) for t in range(tasks)], 1
    )
    unseen, ends = _unseen_shares(min(scores.size for scores in varying)), []
    for sign, outcome in ((1, 0), (-1, 1)):
        ends.append((by_task * _kept(unseen, sign * wins.mean(axis=(1, 2)))).sum(axis=1) + unseen * outcome)
    return _between(value, *ends)


def p_value(one: Sample, other: Sample) -> float:
    """Of a two-sided Mann-Whitney test that the agents are alike, with the runs shuffled within each task.

    It is NaN where the runs are so few that no order of them would be significant.
    """
    (seeds, tasks), others, rng = one.scores.shape, len(other.scores), np.random.default_rng(0)
    if min(seeds, others) < FEWEST_SEEDS or math.comb(seeds + others, seeds) ** tasks <= 2 / SIGNIFICANCE:
        return math.nan
    net_wins = _outcomes(one, other).sum(axis=2)
    # In order, and of the smaller side, so that the two agents can swap places and get the same value.
    orders = (rng.permuted(np.tile(task, (SHUFFLES, 1)), axis=1) for task in np.sort(net_wins))
    shuffled = sum(order[:, : min(seeds, others)].sum(axis=1) for order in orders)
    return float((1 + np.sum(np.abs(shuffled) >= abs(net_wins[:, :seeds].sum()))) / (1 + SHUFFLES))


def _outcomes(one: Sample, other: Sample) -> Floats:
    """Tasks × runs × runs of both agents: 1 for a win, -1 for a loss, and 0 within sampling error."""
    scores = np.concatenate([one.scores, other.scores]).T
    errors = np.concatenate([np.broadcast_to(side.errors, side.scores.shape) for side in (one, other)]).T
    lead = scores[:, :, None] - scores[:, None]
    noise = _ROUNDING + _Z * np.hypot(errors[:, :, None], errors[:, None])
    return np.where(np.abs(lead) > noise, np.sign(lead), 0.0)


def _estimate(value: Any, weighted: Callable[[Floats, Floats], Any], sample: Sample) -> Estimate:
    """`weighted` takes runs' scores and weights, a row a resample. It must not fall as a score rises."""
    scores, (seeds, tasks) = sample.scores, sample.scores.shape
    if sample.constant and not np.any(sample.errors):
        return Estimate(value, value, value)
    if seeds < FEWEST_SEEDS and not sample.constant:
        return Estimate(value, value * math.nan, value * math.nan)
    drawn = scores[None]
    if np.any(sample.errors):  # all seeds play the same test episodes, so they share that luck
        drawn = scores + sample.errors * np.random.default_rng(2).normal(size=(RESAMPLES, 1, tasks))
    # Scores are not clipped, so where they come near the bottom of the scale, a run could fall below it.
    worst = min(sample.scale[0], (2 * scores.min(axis=0) - scores.max(axis=0)).min())
    unseen, ends = _unseen_shares(scores.size) * (not sample.constant), []
    for sign, score in ((1, worst), (-1, max(sample.scale[1], scores.max()))):
        weights = _resamples(scores.shape) * _kept(unseen, sign * scores.mean(axis=0))[:, None]
        runs = np.c_[drawn.reshape(len(drawn), -1), np.full(len(drawn), score)]
        ends.append(weighted(runs, np.c_[weights.reshape(RESAMPLES, -1), unseen]))
    return _between(value, *ends)


def _kept(unseen: Floats, merits: Floats) -> Floats:
    """Resamples × tasks: the share of its weight that a task keeps. Those of most merit yield first."""
    places = np.argsort(np.argsort(-merits))
    return np.asarray(1 - (unseen[:, None] * len(merits) - places).clip(0, 1))


def _between(value: Any, lows: Floats, highs: Floats) -> Estimate:
    low, high = np.quantile(lows, SIGNIFICANCE / 2, axis=0), np.quantile(highs, 1 - SIGNIFICANCE / 2, axis=0)
    return Estimate(value, np.minimum(low, value), np.maximum(high, value))


@functools.lru_cache(maxsize=4)
def _resamples(shape: tuple[int, int], stream: int = 0) -> Floats:
    """Resamples × seeds × tasks of weights. Drawing one seed fewer than there are gives the true variance."""
    seeds, tasks = shape
    draws = max(seeds - 1, 1)
    counts = np.random.default_rng(stream).multinomial(draws, np.full(seeds, 1 / seeds), (RESAMPLES, tasks))
    return np.asarray(counts.swapaxes(1, 2) / (draws * tasks))


def _unseen_shares(runs: int) -> Floats:
    """How much of a distribution can lie below all of some runs: evenly spaced quantiles of Beta(1, runs)."""
    return np.asarray(1 - ((np.arange(RESAMPLES) + 0.5) / RESAMPLES) ** (1 / runs))
