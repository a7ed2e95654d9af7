"""How often the reports' 95% intervals hold the true value, and how wide they are, on synthetic scores.

python benchmarks/interval_coverage.py [TRIALS]
"""

import itertools
import sys

import numpy as np

from design_benchmarks.reports import statistics
from design_benchmarks.reports.statistics import Sample

SEEDS, TASKS = (3, 5, 10), (1, 4, 8)
THRESHOLDS = np.array([0.25, 0.5, 0.75])
# Each gives runs' scores about their tasks' own levels.
SHAPES = {
    "normal": lambda rng, levels: rng.normal(levels, 0.08),
    "near 0": lambda rng, levels: rng.normal(levels - 0.7, 0.15),
    "skewed down": lambda rng, levels: levels - rng.lognormal(-3, 1, levels.shape),
    "skewed up": lambda rng, levels: levels * rng.beta(0.5, 4, levels.shape),
    "10% collapse": lambda rng, levels: rng.normal(
        np.where(rng.random(levels.shape) < 0.1, 0.05, levels), 0.01
    ),
    "30% collapse": lambda rng, levels: rng.normal(
        np.where(rng.random(levels.shape) < 0.3, 0.05, levels), 0.01
    ),
    "all or nothing": lambda rng, levels: 1.0 * (rng.random(levels.shape) < levels - 0.2),
}
STATISTICS = {
    "IQM": lambda one, _: statistics.interquartile_mean(one),
    "Optimality gap": lambda one, _: statistics.optimality_gap(one),
    "Performance profile": lambda one, _: statistics.performance_profile(one, THRESHOLDS),
    "Probability of improvement": statistics.probability_of_improvement,
}


def draw(rng, shape, seeds, tasks, lead=0.0):
    levels = np.linspace(0.45, 0.9, tasks + 2)[1:-1] + lead
    return np.minimum(SHAPES[shape](rng, np.tile(levels, (seeds, 1))), 1)


def true_values(rng, shape, tasks):
    """From 100,000 seeds, by each statistic's definition."""
    one, other = draw(rng, shape, 100_000, tasks, 0.03), draw(rng, shape, 100_000, tasks)
    middle = np.sort(one, axis=None)[one.size // 4 : -one.size // 4]
    profile = [(one > threshold).mean() for threshold in THRESHOLDS]
    return middle.mean(), 1 - one.mean(), np.array(profile), (1 + np.sign(one - other).mean()) / 2


def coverage(shape, seeds, tasks, trials):
    """For each statistic: how often its interval held the truth (at the worst threshold), and its width."""
    rng = np.random.default_rng([list(SHAPES).index(shape), seeds, tasks])
    pairs = [[Sample(draw(rng, shape, seeds, tasks, lead)) for lead in (0.03, 0)] for _ in range(trials)]
    found = {}
    for (name, statistic), truth in zip(STATISTICS.items(), true_values(rng, shape, tasks), strict=True):
        low, high = np.array([statistic(*pair)[1:] for pair in pairs]).swapaxes(0, 1)
        held = (low - 1e-9 <= truth) & (truth <= high + 1e-9)
        found[name] = held.mean(axis=0).min(), (high - low).mean()
    return found


def main(trials):
    print("The least coverage of any shape of scores, and the mean width over the shapes.\n")
    print(f"| Tasks | Seeds | {' | '.join(STATISTICS)} |\n| ---: | ---: |{' ---: |' * len(STATISTICS)}")
    for tasks, seeds in itertools.product(TASKS, SEEDS):
        found = np.array([list(coverage(shape, seeds, tasks, trials).values()) for shape in SHAPES])
        cells = map("{:.1%}, {:.2f}".format, found[..., 0].min(axis=0), found[..., 1].mean(axis=0))
        print(f"| {tasks} | {seeds} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 1000)
