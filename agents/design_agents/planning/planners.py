"""Six ways to plan. Each takes a `FiniteModel`, or an environment that has one.

With `gamma` below 1, the values of a converged plan are within `tolerance` of the optimal ones.
"""

import numpy as np

from design_agents.planning.plan import (
    MAX_ITERATIONS,
    TOLERANCE,
    Plan,
    Problem,
    can_centre,
    checked,
    model_of,
    remaining_error,
    steps_ahead,
)
from design_agents.planning.policies import finishing_actions, follow, policy_values, restrict, rewrite
from design_envs.core.arrays import Floats, Ints
from design_envs.core.bellman import action_values, backup, sweep
from design_envs.core.checks import number, whole_number
from design_envs.core.model import FiniteModel

MAX_POLICY_ENTRIES = 1_000_000_000


def backward_induction(problem: Problem, horizon: int, gamma: float = 1.0) -> Plan:
    """The exact plan for `horizon` steps: `policy[step, state]`, and the values at the first step."""
    model, gamma = model_of(problem), number("gamma", gamma, 0, 1)
    horizon = whole_number("horizon", horizon, most=MAX_POLICY_ENTRIES // model.n_states)
    values = np.zeros(model.n_states)
    policy = np.empty((horizon, model.n_states), np.min_scalar_type(-model.n_actions))
    for step in reversed(range(horizon)):
        values, policy[step] = backup(model, values, gamma)
    return Plan(values, policy, horizon, converged=True)


def value_iteration(
    problem: Problem, gamma: float = 0.99, tolerance: float = TOLERANCE, max_iterations: int = MAX_ITERATIONS
) -> Plan:
    """Back up every state from the last sweep's values, until they settle."""
    model, (gamma, tolerance) = model_of(problem), checked(gamma, tolerance)
    values, centred = np.zeros(model.n_states), can_centre(model, gamma)
    for iteration in _up_to(max_iterations):
        earlier, (values, policy) = values, backup(model, values, gamma)
        error, shift = remaining_error(earlier, values, gamma, centred)
        if error <= tolerance:
            return Plan(
                values + shift, _settle_ties(model, values, policy, gamma, tolerance), iteration, True
            )
    return Plan(values, policy, max_iterations, converged=False)


def gauss_seidel(
    problem: Problem, gamma: float = 0.99, tolerance: float = TOLERANCE, max_iterations: int = MAX_ITERATIONS
) -> Plan:
    """Value iteration in which each new value is used at once, within its own sweep."""
    model, (gamma, tolerance) = model_of(problem), checked(gamma, tolerance)
    values, policy = np.zeros(model.n_states), np.zeros(model.n_states, np.int64)
    for iteration in _up_to(max_iterations):
        earlier = values.copy()
        sweep(model.dynamics, values, gamma, values, policy)
        if remaining_error(earlier, values, gamma, False)[0] <= tolerance:
            return Plan(values, _settle_ties(model, values, policy, gamma, tolerance), iteration, True)
    return Plan(values, policy, max_iterations, converged=False)


def policy_iteration(
    problem: Problem, gamma: float = 0.99, tolerance: float = TOLERANCE, max_iterations: int = MAX_ITERATIONS
) -> Plan:
    """Evaluate the policy, switch to the best actions under its values, and repeat until none changes."""
    model, (gamma, tolerance) = model_of(problem), checked(gamma, tolerance)
    improved = _first_policy(model, gamma)
    margin = tolerance / (2 + 2 * steps_ahead(gamma))
    for iteration in _up_to(max_iterations):
        policy = improved
        values = policy_values(model, policy, gamma, margin / 4)
        best_values, best_actions = backup(model, values, gamma)
        # Only a real gain changes an action, or rounding would swap tied ones for ever.
        gains = best_values - values > margin + 1e-13 * np.abs(values).max()
        improved = np.where(gains, best_actions, policy)
        if np.array_equal(improved, policy):
            return Plan(values, policy, iteration, converged=True)
    return Plan(values, policy, max_iterations, converged=False)


def modified_policy_iteration(
    problem: Problem,
    gamma: float = 0.99,
    tolerance: float = TOLERANCE,
    max_iterations: int = MAX_ITERATIONS,
    sweeps: int = 50,
) -> Plan:
    """Policy iteration that evaluates each policy roughly, by at most `sweeps` sweeps."""
    model, (gamma, tolerance) = model_of(problem), checked(gamma, tolerance)
    sweeps, centred = whole_number("sweeps", sweeps), can_centre(model, gamma)
    policy = _first_policy(model, gamma)
    chain = restrict(model.dynamics, policy)
    values = chain.rewards.flatten() if gamma < 1 else policy_values(model, policy, 1)
    for iteration in _up_to(max_iterations):
        improved, best_actions = backup(model, values, gamma)
        error, shift = remaining_error(values, improved, gamma, centred)
        if error <= tolerance:
            policy = _settle_ties(model, improved, best_actions, gamma, tolerance)
            return Plan(improved + shift, policy, iteration, converged=True)
        changed, policy = np.flatnonzero(best_actions != policy), best_actions
        if not rewrite(chain, model.dynamics, policy, changed):
            chain = restrict(model.dynamics, policy)
        # The more the policy still changes, the less it pays to evaluate it closely.
        close_enough = max(error * min(0.2, 2 * len(changed) / model.n_states), tolerance / 2)
        values, _ = follow(chain, improved, gamma, centred, close_enough, sweeps)
    return Plan(values, policy, max_iterations, converged=False)


def relative_value_iteration(
    problem: Problem, tolerance: float = TOLERANCE, max_iterations: int = MAX_ITERATIONS
) -> Plan:
    """The best mean reward a step (`gain`), and each state's value relative to state 0.

    It converges where the best gain is the same from every state. If episodes end, that gain is 0 and the
    values are relative to the end.
    """
    model, (_, tolerance) = model_of(problem), checked(1, tolerance)
    values, endless = np.zeros(model.n_states), not model.ends.any()
    for iteration in _up_to(max_iterations):
        ahead, policy = backup(model, values)
        gain = float(ahead[0] - values[0]) if endless else 0.0
        if remaining_error(values + gain, ahead, 1.0, False)[0] <= tolerance:
            return Plan(values, _settle_ties(model, values, policy, 1, tolerance), iteration, True, gain)
        values = (values + ahead - gain) / 2  # half a step, since a whole one can cycle for ever
    return Plan(values, policy, max_iterations, False, gain)


def _up_to(max_iterations: int) -> range:
    return range(1, whole_number("max_iterations", max_iterations) + 1)


def _first_policy(model: FiniteModel, gamma: float) -> Ints:
    if gamma < 1:
        return np.asarray(model.rewards.argmax(axis=1))
    policy = finishing_actions(model, np.ones(model.rewards.shape, np.bool_))
    if policy.min() < 0:
        raise ValueError(f"no episode can end from state {policy.argmin()}, so this needs a gamma below 1")
    return policy


def _settle_ties(model: FiniteModel, values: Floats, policy: Ints, gamma: float, tolerance: float) -> Ints:
    """Without a discount, prefer among the best actions those that finish."""
    if gamma < 1 or not model.ends.any():
        return policy
    q = action_values(model, values)
    finishing = finishing_actions(model, q >= q.max(axis=1, keepdims=True) - tolerance)
    return np.where(finishing >= 0, finishing, policy)
