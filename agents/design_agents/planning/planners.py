"""Six ways to plan. Each takes a `FiniteModel`, or an environment that has one.

With `gamma` below 1, the values of a converged plan are within `tolerance` of the optimal ones.
"""

import dataclasses

import numpy as np

from design_agents.planning.plan import (
    MAX_ITERATIONS,
    TOLERANCE,
    Plan,
    Problem,
    can_centre,
    check_limit,
    checked,
    model_of,
    remaining_error,
    steps_ahead,
)
from design_agents.planning.policies import follow, policy_values, restrict, rewrite
from design_agents.planning.undiscounted import can_finish, first_policy, first_values, greedy_policy
from design_envs.core.bellman import backup, sweep
from design_envs.core.checks import number, whole_number

MAX_POLICY_ENTRIES = 1_000_000_000


def backward_induction(problem: Problem, horizon: int, gamma: float = 1.0) -> Plan:
    """Plan exactly for a time limit, from the last step back to the first.

    Args:
        problem: A `FiniteModel`, or an environment that has one.
        horizon: The number of steps.
        gamma: The discount, from 0 to 1.

    Returns:
        The optimal `policy[step, state]`, and the values at the first step.
    """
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
    """Back up every state from the last sweep's values, until they settle.

    Args:
        problem: A `FiniteModel`, or an environment that has one.
        gamma: The discount, from 0 to 1.
        tolerance: The error allowed in each value.
        max_iterations: Stop here, with a `ConvergenceWarning`.

    Returns:
        The optimal policy and its values, without a time limit.
    """
    model, (gamma, tolerance) = model_of(problem), checked(gamma, tolerance)
    values, centred = first_values(model, gamma), can_centre(model, gamma)
    for iteration in _up_to(max_iterations):
        earlier, (values, policy) = values, backup(model, values, gamma)
        error, shift = remaining_error(earlier, values, gamma, centred)
        if error <= tolerance:
            policy = policy if gamma < 1 else greedy_policy(model, values, tolerance)
            return check_limit(Plan(values + shift, policy, iteration, converged=True), problem, model, gamma)
    return Plan(values, policy, max_iterations, converged=False)


def gauss_seidel(
    problem: Problem, gamma: float = 0.99, tolerance: float = TOLERANCE, max_iterations: int = MAX_ITERATIONS
) -> Plan:
    """Value iteration in which each new value is used at once, within its own sweep.

    Args:
        problem: A `FiniteModel`, or an environment that has one.
        gamma: The discount, from 0 to 1.
        tolerance: The error allowed in each value.
        max_iterations: Stop here, with a `ConvergenceWarning`.

    Returns:
        The optimal policy and its values, without a time limit.
    """
    model, (gamma, tolerance) = model_of(problem), checked(gamma, tolerance)
    values, policy = first_values(model, gamma), np.zeros(model.n_states, np.int64)
    for iteration in _up_to(max_iterations):
        earlier = values.copy()
        sweep(model.dynamics, values, gamma, values, policy)
        if remaining_error(earlier, values, gamma, False)[0] <= tolerance:
            policy = policy if gamma < 1 else greedy_policy(model, values, tolerance)
            return check_limit(Plan(values, policy, iteration, converged=True), problem, model, gamma)
    return Plan(values, policy, max_iterations, converged=False)


def policy_iteration(
    problem: Problem, gamma: float = 0.99, tolerance: float = TOLERANCE, max_iterations: int = MAX_ITERATIONS
) -> Plan:
    """Evaluate the policy, switch to the best actions under its values, and repeat until none changes.

    Args:
        problem: A `FiniteModel`, or an environment that has one.
        gamma: The discount, from 0 to 1.
        tolerance: The error allowed in each value.
        max_iterations: Stop here, with a `ConvergenceWarning`.

    Returns:
        The optimal policy and its values, without a time limit.
    """
    model, (gamma, tolerance) = model_of(problem), checked(gamma, tolerance)
    improved = first_policy(model, gamma)
    margin = tolerance / (2 + 2 * steps_ahead(gamma))
    for iteration in _up_to(max_iterations):
        policy = improved
        values = policy_values(model, policy, gamma, margin / 4)
        best_values, best_actions = backup(model, values, gamma)
        # Only a real gain changes an action, or rounding would swap tied ones for ever.
        gains = best_values - values > margin + 1e-13 * np.abs(values).max()
        improved = np.where(gains, best_actions, policy)
        if np.array_equal(improved, policy):
            policy = policy if gamma < 1 else greedy_policy(model, values, tolerance)
            return check_limit(Plan(values, policy, iteration, converged=True), problem, model, gamma)
    return Plan(values, policy, max_iterations, converged=False)


def modified_policy_iteration(
    problem: Problem,
    gamma: float = 0.99,
    tolerance: float = TOLERANCE,
    max_iterations: int = MAX_ITERATIONS,
    sweeps: int = 50,
) -> Plan:
    """Policy iteration that evaluates each policy roughly, by at most `sweeps` sweeps.

    Args:
        problem: A `FiniteModel`, or an environment that has one.
        gamma: The discount, from 0 to 1.
        tolerance: The error allowed in each value.
        max_iterations: Stop here, with a `ConvergenceWarning`.
        sweeps: The most sweeps for one evaluation.

    Returns:
        The optimal policy and its values, without a time limit.
    """
    model, (gamma, tolerance) = model_of(problem), checked(gamma, tolerance)
    sweeps, centred = whole_number("sweeps", sweeps), can_centre(model, gamma)
    policy = first_policy(model, gamma)
    chain = restrict(model.dynamics, policy)
    values = chain.rewards.flatten() if gamma < 1 else policy_values(model, policy, 1)
    for iteration in _up_to(max_iterations):
        improved, best_actions = backup(model, values, gamma)
        error, shift = remaining_error(values, improved, gamma, centred)
        if error <= tolerance:
            policy = best_actions if gamma < 1 else greedy_policy(model, improved, tolerance)
            return check_limit(
                Plan(improved + shift, policy, iteration, converged=True), problem, model, gamma
            )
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
    """Find the best mean reward a step (`gain`), and each state's value relative to state 0.

    It converges where the best gain is the same from every state. If episodes end or come to rest, the gain
    is 0, and the values are expected returns, as from `value_iteration` with `gamma=1`.

    Args:
        problem: A `FiniteModel`, or an environment that has one.
        tolerance: The error allowed in each value.
        max_iterations: Stop here, with a `ConvergenceWarning`.

    Returns:
        The optimal policy and its values, without a time limit.
    """
    model, (_, tolerance) = model_of(problem), checked(1, tolerance)
    if not model.ends.any():
        values = np.zeros(model.n_states)
        for iteration in _up_to(max_iterations):  # noqa: B007
            ahead, policy = backup(model, values)
            gain = float(ahead[0] - values[0])
            if converged := remaining_error(values + gain, ahead, 1.0, False)[0] <= tolerance:
                break
            values = (values + ahead - gain) / 2  # half a step, since a whole one can cycle for ever
        no_gain = abs(gain) <= 2 * tolerance / steps_ahead(1.0) + 1e-13 * np.abs(values).max()
        if not (converged and no_gain and can_finish(model)):
            return Plan(values, policy, iteration, converged, gain)
    plan = value_iteration(problem, 1, tolerance, max_iterations)
    return dataclasses.replace(plan, gain=0.0) if plan.converged else plan


def _up_to(max_iterations: int) -> range:
    return range(1, whole_number("max_iterations", max_iterations) + 1)
