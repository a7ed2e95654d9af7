"""The studies of the two design-thinking papers, on a user's logs or on the synthetic cohorts."""

from design_benchmarks.fbs.settings import Settings
from design_benchmarks.fbs.study import Study, run_study

__all__ = ["Settings", "Study", "run_study"]
