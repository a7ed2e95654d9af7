"""Does imitating designers help one to design? A study on FBSDesign-v0."""

from design_benchmarks.fbs.imitation.study import Imitation, study_imitation

__all__ = ["Imitation", "study_imitation"]
