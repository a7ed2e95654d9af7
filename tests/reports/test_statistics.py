"""The statistics, against scipy's, and how often their intervals hold the truth."""

import runpy
from pathlib import Path

import numpy as np
import pytest
from scipy import stats

from design_benchmarks.reports import statistics
from design_benchmarks.reports.statistics import Sample

RNG = np.random.default_rng(0)
SCORES = (RNG.normal(0.6, 0.2, (7, 6)) + np.linspace(-0.5, 0.5, 6)).round(1)
OTHERS = (RNG.normal(0.5, 0.2, (5, 6)) + np.linspace(-0.5, 0.5, 6)).round(1)
COVERAGE = runpy.run_path(Path(__file__).parents[2] / "benchmarks" / "interval_coverage.py")


def column(*scores, **more):
    return Sample(np.array(scores, float)[:, None], **more)


def test_point_estimates():
    one, other = Sample(SCORES), Sample(OTHERS)
    assert statistics.interquartile_mean(one).value == pytest.approx(stats.trim_mean(SCORES, 0.25, axis=None))
    assert statistics.optimality_gap(one).value == pytest.approx(
        np.mean([max(1 - s, 0) for s in SCORES.flat])
    )
    wins = stats.mannwhitneyu(SCORES, OTHERS).statistic / (7 * 5)
    assert statistics.probability_of_improvement(one, other).value == pytest.approx(wins.mean())
    thresholds = np.array([-1, 0.3, 0.5, 1])
    above = stats.ecdf(SCORES.ravel()).sf.evaluate(thresholds)
    assert statistics.performance_profile(one, thresholds).value == pytest.approx(above)


@pytest.mark.parametrize(("wins", "runs"), [(0, 3), (5, 5), (7, 10), (12, 40)])
def test_a_share_of_wins_gets_nearly_clopper_and_pearsons_interval(wins, runs):
    found = statistics.performance_profile(column(*np.arange(runs) < wins), np.array([0.5]))
    assert np.ravel(found[1:]) == pytest.approx([*stats.binomtest(wins, runs).proportion_ci()], abs=0.07)


def test_with_many_seeds_the_interval_nears_scipys_bootstrap():
    scores = np.random.default_rng(1).normal([0.4, 0.5, 0.6], 0.1, (300, 3))

    def pooled(*tasks, axis):
        return stats.trim_mean(np.concatenate(tasks, axis), 0.25, axis)

    expected = stats.bootstrap(list(scores.T), pooled, n_resamples=2000, method="percentile", rng=1)
    assert statistics.interquartile_mean(Sample(scores))[1:] == pytest.approx(
        expected.confidence_interval, abs=0.002
    )


@pytest.mark.parametrize(
    ("shape", "seeds", "tasks"),
    [("30% collapse", 3, 1), ("skewed down", 3, 4), ("near 0", 3, 1), ("10% collapse", 5, 8)],
)
def test_intervals_hold_the_truth(shape, seeds, tasks):
    assert min(held for held, _ in COVERAGE["coverage"](shape, seeds, tasks, 120).values()) >= 0.93


def test_an_interval_counts_the_luck_of_the_shared_test_episodes():
    rng = np.random.default_rng(3)
    samples = (
        Sample(rng.normal(0.6, 0.002, (5, 4)) + rng.normal(0, 0.05, 4), errors=0.05) for _ in range(100)
    )
    assert sum(low <= 0.6 <= high for _, low, high in map(statistics.interquartile_mean, samples)) >= 93
    fixed = statistics.interquartile_mean(column(0.5, 0.5, errors=0.01, constant=True))
    assert fixed[1:] == pytest.approx(stats.norm(0.5, 0.01).interval(0.95), abs=0.002)


def test_two_seeds_have_no_interval_and_a_fixed_policy_a_point():
    few = Sample(SCORES[:2])
    for found in (
        statistics.interquartile_mean(few),
        statistics.probability_of_improvement(few, Sample(OTHERS)),
    ):
        assert np.isnan(found[1:]).all()
    assert statistics.optimality_gap(column(0.75, 0.75, constant=True)) == (0.25, 0.25, 0.25)


def test_the_test_is_mann_and_whitneys_either_way_round():
    one, other = column(0.1, 0.5, 0.7, 0.8, 0.9, 0.95), column(0.0, 0.2, 0.3, 0.4, 0.6)
    exact = stats.mannwhitneyu(one.scores, other.scores, method="exact").pvalue.item()
    assert statistics.p_value(one, other) == statistics.p_value(other, one) == pytest.approx(exact, abs=0.01)
    assert np.isnan(statistics.p_value(column(1, 1, 1), column(0, 0, 0)))


def test_alike_agents_seldom_differ_though_their_tasks_do():
    rng = np.random.default_rng(2)
    pairs = (map(Sample, rng.exponential([0.01, 0.1, 1], (2, 3, 3))) for _ in range(200))
    assert np.mean([statistics.p_value(*pair) < 0.05 for pair in pairs]) <= 0.07


def test_differences_within_sampling_error_are_ties():
    exact = column(*[0.9960] * 6)
    assert statistics.probability_of_improvement(column(*[0.9967] * 6), exact).value == 1
    sampled = column(*[0.9967] * 6, errors=0.001)
    assert statistics.probability_of_improvement(sampled, exact).value == 0.5
    assert statistics.p_value(sampled, exact) == 1
