"""Clusters, exemplars and an interactive page for any population of designs."""

from design_benchmarks.explorer.analysis import Cluster
from design_benchmarks.explorer.building import BuildingModel
from design_benchmarks.explorer.exemplars import Exemplar
from design_benchmarks.explorer.exploration import Exploration, explore
from design_benchmarks.explorer.model import Model, Shape

__all__ = ["BuildingModel", "Cluster", "Exemplar", "Exploration", "Model", "Shape", "explore"]
