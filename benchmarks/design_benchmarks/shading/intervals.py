"""Intervals for the means of many seeded runs."""

import numpy as np
from numpy.typing import ArrayLike
from scipy import stats


def mean_with_interval(sample: ArrayLike) -> tuple[float, float, float]:
    """The mean, and the ends of its 95% interval by Student's t. One value has no interval."""
    values = np.asarray(sample, float)
    reach = stats.t.ppf(0.975, len(values) - 1) * stats.sem(values) if len(values) > 1 else np.nan
    return float(values.mean()), float(values.mean() - reach), float(values.mean() + reach)
