"""How planning begins and ends at gamma = 1, where the Bellman equation has many solutions.

The least of them is the value of the best policy that finishes. So we start below it, from the values of
some policy that finishes, and choose in the end a greedy policy that finishes too.
"""

import numpy as np

from design_agents.planning.finishing import finishing_actions, resting_actions
from design_agents.planning.plan import steps_ahead
from design_agents.planning.policies import NEVER_FINISHES, policy_values
from design_envs.core.arrays import Floats, Ints
from design_envs.core.bellman import action_values
from design_envs.core.model import FiniteModel


def can_finish(model: FiniteModel) -> bool:
    """Whether some policy finishes from every state."""
    return bool(_some_finishing_policy(model).min() >= 0)


def first_policy(model: FiniteModel, gamma: float) -> Ints:
    """A policy from which policy iteration reaches the optimum."""
    if gamma < 1:
        return np.asarray(model.rewards.argmax(axis=1))
    if (policy := _some_finishing_policy(model)).min() < 0:
        raise ValueError(NEVER_FINISHES.format("every policy", policy.argmin()))
    return policy


def first_values(model: FiniteModel, gamma: float) -> Floats:
    """Values from which value iteration reaches the optimum.

    From zeros it can count on a reward whose cost is put off for ever, and then report too much.
    """
    if gamma < 1 or model.rewards.min() >= 0 or (policy := _some_finishing_policy(model)).min() < 0:
        return np.zeros(model.n_states)
    return policy_values(model, policy, 1)


def greedy_policy(model: FiniteModel, values: Floats, tolerance: float) -> Ints:
    """A policy that earns converged `values`: among the best actions, those that finish."""
    q = action_values(model, values)
    for rounding in (0, 1e-14, 1e-12):
        margin = 2 * tolerance / steps_ahead(1.0) + rounding * np.abs(values).max()
        best = q >= q.max(axis=1, keepdims=True) - margin
        policy = finishing_actions(model, best, resting_actions(model, best & (values <= margin)[:, None]))
        if policy.min() >= 0:
            return policy
    raise ValueError(NEVER_FINISHES.format("the best policy", policy.argmin()))


def _some_finishing_policy(model: FiniteModel) -> Ints:
    """It rests wherever it can: later steps only raise values, so none then ends below the 0 of resting."""
    resting = resting_actions(model, allowed := model.rewards > -np.inf)
    return np.where(resting >= 0, resting, finishing_actions(model, allowed, resting))
