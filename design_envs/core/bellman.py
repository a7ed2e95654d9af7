"""The Bellman backup, and what follows from it at once: the optimum, and the exact return of a policy."""

import functools
from typing import Any

import numpy as np

from design_envs.core import checks
from design_envs.core.arrays import Array, Floats, Ints
from design_envs.core.compiled import inlined, kernel
from design_envs.core.model import Dynamics, FiniteModel


@functools.partial(inlined, fastmath={"contract"})
def action_value(dynamics: Dynamics, state: Any, action: Any, values: Floats, gamma: float) -> float:
    """The expected reward of an action, plus the discounted value of where it leads."""
    row = np.uint64(state) * np.uint64(dynamics.rewards.shape[1]) + np.uint64(action)
    outcome, end = np.uint64(dynamics.row_starts[row]), dynamics.row_starts[row + np.uint64(1)]
    ahead = 0.0
    while True:  # no row is empty, and a `for` would be unrolled for rows far longer than most are
        ahead += dynamics.going_on[outcome] * values[dynamics.next_states[outcome]]
        outcome += np.uint64(1)
        if outcome >= end:
            break
    return float(dynamics.rewards[np.uint64(state), np.uint64(action)] + gamma * ahead)


@kernel
def sweep(dynamics: Dynamics, values: Floats, gamma: float, improved: Floats, policy: Array) -> None:
    """Back up every state into `improved`, and note its best action. `improved` may be `values` itself."""
    for state in range(len(values)):
        best, best_action = -np.inf, 0
        for action in range(dynamics.rewards.shape[1]):
            value = action_value(dynamics, state, action, values, gamma)
            best_action = action if value > best else best_action
            best = max(best, value)
        improved[state], policy[state] = best, best_action


def backup(model: FiniteModel, values: Any, gamma: float = 1.0) -> tuple[Floats, Ints]:
    """Apply the Bellman operator once.

    Args:
        model: The exact model.
        values: The value of each state one step later.
        gamma: The discount.

    Returns:
        The best value of each state, and the action that has it.
    """
    improved, policy = np.empty(model.n_states), np.empty(model.n_states, np.int64)
    sweep(model.dynamics, _values_for(model, values), float(gamma), improved, policy)
    return improved, policy


def action_values(model: FiniteModel, values: Any, gamma: float = 1.0) -> Floats:
    """Q, states × actions, one step before `values`."""
    return _action_values(model.dynamics, _values_for(model, values), float(gamma))


def optimal_return(model: FiniteModel, horizon: int) -> float:
    """The best expected undiscounted return of an episode of at most `horizon` steps."""
    values = np.zeros(model.n_states)
    for _ in range(horizon):
        values, earlier = backup(model, values)[0], values
        if np.array_equal(values, earlier):
            break
    return float(model.initial @ values)


def policy_return(model: FiniteModel, policy: Any, horizon: int, gamma: float = 1.0) -> float:
    """The exact expected return of a policy, from the model's initial distribution.

    Args:
        model: The exact model.
        policy: An action for each state. Or whole numbers, steps × states, for a policy that depends on the
            time. Or probabilities, states × actions, for one that samples.
        horizon: The most steps of an episode.
        gamma: The discount.

    Returns:
        The expected sum of discounted rewards.
    """
    checks.instance("model", model, FiniteModel)
    horizon, gamma = checks.horizon(horizon), checks.number("gamma", gamma, 0, 1)
    table: Array = np.asarray(policy)
    actions: Ints = np.zeros((0, 0), np.int64)
    shares: Floats = np.zeros((0, 0))
    if table.dtype.kind == "f" and table.shape == model.rewards.shape:
        if not (table.min() >= 0 and np.allclose(table.sum(axis=1), 1)):
            raise ValueError("a random policy needs probabilities that sum to 1 in each state")
        shares = np.ascontiguousarray(table, np.float64)
    elif table.dtype.kind in "iu" and list(table.shape) in ([model.n_states], [horizon, model.n_states]):
        if table.min() < 0 or table.max() >= model.n_actions:
            raise ValueError(f"a policy's actions must lie from 0 to {model.n_actions - 1}")
        actions = np.array(table, np.int64, ndmin=2)
    else:
        raise ValueError(
            f"a policy is {model.n_states} actions, {horizon} × {model.n_states} actions, or "
            f"{model.n_states} × {model.n_actions} probabilities, not {table.dtype} of shape {table.shape}"
        )
    return _follow(model.dynamics, model.initial, actions, shares, horizon, gamma)


def _values_for(model: FiniteModel, values: Any) -> Floats:
    if np.shape(values) != (model.n_states,):
        raise ValueError(f"expected {model.n_states} values, not the shape {np.shape(values)}")
    return np.ascontiguousarray(values, np.float64)


@kernel
def _action_values(dynamics: Dynamics, values: Floats, gamma: float) -> Floats:
    table = np.empty_like(dynamics.rewards)
    for state in range(table.shape[0]):
        for action in range(table.shape[1]):
            table[state, action] = action_value(dynamics, state, action, values, gamma)
    return table


@kernel
def _follow(
    dynamics: Dynamics, initial: Floats, actions: Ints, shares: Floats, horizon: int, gamma: float
) -> float:
    """Carry the discounted distribution over states forward, which skips all that the policy never meets."""
    n_actions, here, total = dynamics.rewards.shape[1], initial.copy(), 0.0
    for step in range(horizon):
        ahead = np.zeros(len(here))
        for state in range(len(here)):
            if here[state] == 0:
                continue
            for action in range(n_actions):
                if len(actions) == 0:
                    weight = here[state] * shares[state, action]
                elif action == actions[min(step, len(actions) - 1), state]:
                    weight = here[state]
                else:
                    continue
                if weight == 0:  # a forbidden action's reward would make it NaN
                    continue
                total += weight * dynamics.rewards[state, action]
                row = state * n_actions + action
                for outcome in range(dynamics.row_starts[row], dynamics.row_starts[row + 1]):
                    ahead[dynamics.next_states[outcome]] += gamma * weight * dynamics.going_on[outcome]
        here = ahead
        if not here.any():
            break
    return total
