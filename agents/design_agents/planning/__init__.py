"""Planners for exact models, dense or sparse: ours, Gymnasium's toy-text environments, or plain arrays."""

from design_agents.planning.plan import ConvergenceWarning, Plan
from design_agents.planning.planners import (
    backward_induction,
    gauss_seidel,
    modified_policy_iteration,
    policy_iteration,
    relative_value_iteration,
    value_iteration,
)
from design_agents.planning.policies import policy_values
from design_agents.planning.toolbox import toolbox_plan
from design_envs.core.model import FiniteModel

__all__ = [
    "ConvergenceWarning",
    "FiniteModel",
    "Plan",
    "backward_induction",
    "gauss_seidel",
    "modified_policy_iteration",
    "policy_iteration",
    "policy_values",
    "relative_value_iteration",
    "toolbox_plan",
    "value_iteration",
]
