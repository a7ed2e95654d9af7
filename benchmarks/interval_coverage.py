"""How often the report's 95% intervals hold the true value, on synthetic scores.

On each of eight tasks, a run scores normally about the task's own level, and one run in ten collapses.
"""

import numpy as np

from design_benchmarks.reports import statistics

LEVELS, TRIALS = np.linspace(0.4, 0.95, 8), 1000
rng = np.random.default_rng(0)


def scores(seeds, lead=0.0):
    collapsed = rng.random((seeds, len(LEVELS))) < 0.1
    return rng.normal(np.where(collapsed, 0.1, LEVELS + lead), 0.08)


def coverage(statistic, seeds, leads):
    truth = np.mean([statistic(*(scores(1000, lead) for lead in leads)) for _ in range(50)])
    found = (statistics.estimate(statistic, *(scores(seeds, lead) for lead in leads)) for _ in range(TRIALS))
    return np.mean([low <= truth <= high for _, low, high in found])


for statistic, leads in (
    (statistics.interquartile_mean, [0]),
    (statistics.optimality_gap, [0]),
    (statistics.probability_of_improvement, [0.05, 0]),
):
    print(statistic.__name__, {seeds: f"{coverage(statistic, seeds, leads):.1%}" for seeds in (5, 10)})
