"""The hourly heat balance of one zone: its yearly, monthly and hourly heating and cooling."""

from design_envs.heat.constructions import Constructions, Layer
from design_envs.heat.glazing import DoublePane
from design_envs.heat.simulation import Loads, simulate
from design_envs.heat.site import Site
from design_envs.heat.use import Use

# Part of the name of every cached load. Raise it when the physics changes, so no cache outlives its code.
REVISION = 2

__all__ = ["Constructions", "DoublePane", "Layer", "Loads", "Site", "Use", "simulate"]
