"""The design-thinking papers' studies, on any logs."""

from design_benchmarks.fbs.studies.settings import Settings
from design_benchmarks.fbs.studies.study import Study, run_study

__all__ = ["Settings", "Study", "run_study"]
