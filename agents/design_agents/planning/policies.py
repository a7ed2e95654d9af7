"""Evaluate a fixed policy."""

from typing import Any

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import spsolve

from design_agents.planning.finishing import finishing_actions, resting_actions
from design_agents.planning.plan import TOLERANCE, Problem, can_centre, checked, model_of, remaining_error
from design_envs.core.arrays import Floats, Ints
from design_envs.core.bellman import action_value
from design_envs.core.compiled import kernel
from design_envs.core.model import Dynamics

_MOST_STATES_FOR_ALGEBRA = 2000  # beyond this, factorising can take far longer than sweeping
_MOST_SWEEPS = 1_000_000
_SWEEPS_AT_ONCE = 1000  # compiled code does not notice Ctrl-C
NEVER_FINISHES = "{} goes on paying or costing for ever from state {}, so this needs a gamma below 1"


def policy_values(problem: Problem, policy: Any, gamma: float = 0.99, tolerance: float = TOLERANCE) -> Floats:
    """The value of each state under a fixed policy, without a time limit.

    Args:
        problem: A `FiniteModel`, or an environment that has one.
        policy: An action for each state.
        gamma: The discount. At 1, episodes must end, or reach states that pay nothing ever after.
        tolerance: The error allowed in each value.

    Returns:
        The expected discounted return from each state.
    """
    model, actions, (gamma, tolerance) = model_of(problem), np.asarray(policy), checked(gamma, tolerance)
    fits = actions.shape == (model.n_states,) and actions.dtype.kind in "iu"
    if not fits or actions.min() < 0 or actions.max() >= model.n_actions:
        raise ValueError(f"a policy holds {model.n_states} actions, each from 0 to {model.n_actions - 1}")
    chain = restrict(model.dynamics, actions.astype(np.int64))
    for state in np.flatnonzero(chain.rewards == -np.inf):
        raise ValueError(f"the policy takes action {actions[state]} in state {state}, where it is forbidden")
    if gamma == 1:
        taken = actions[:, None] == np.arange(model.n_actions)
        resting = resting_actions(model, taken)
        for state in np.flatnonzero(finishing_actions(model, taken, resting) < 0):
            raise ValueError(NEVER_FINISHES.format("the policy", state))
        chain.going_on[np.repeat(resting >= 0, np.diff(chain.row_starts))] = 0
    if model.n_states <= _MOST_STATES_FOR_ALGEBRA:
        moves = sparse.csr_array((chain.going_on, chain.next_states, chain.row_starts), (model.n_states,) * 2)
        system = sparse.identity(model.n_states, format="csr") - gamma * moves
        return np.asarray(spsolve(system, chain.rewards.ravel()))
    values, centred = np.zeros(model.n_states), can_centre(model, gamma)
    for _ in range(_MOST_SWEEPS // _SWEEPS_AT_ONCE):
        values, error = follow(chain, values, gamma, centred, tolerance, _SWEEPS_AT_ONCE)
        if error <= tolerance:
            return values
    raise ValueError(f"the policy's values did not settle in {_MOST_SWEEPS:,} sweeps: lower gamma")


@kernel
def restrict(dynamics: Dynamics, policy: Ints) -> Dynamics:
    """The dynamics with the policy's action alone, packed together so that sweeps read less memory."""
    n_states, n_actions = dynamics.rewards.shape
    row_starts = np.zeros(n_states + 1, np.uint32)
    for state in range(n_states):
        row = state * n_actions + policy[state]
        row_starts[state + 1] = row_starts[state] + (dynamics.row_starts[row + 1] - dynamics.row_starts[row])
    size = row_starts[-1]
    chain = Dynamics(row_starts, np.empty(size, np.uint32), np.empty(size), np.empty((n_states, 1)))
    rewrite(chain, dynamics, policy, np.arange(n_states))
    return chain


@kernel
def rewrite(chain: Dynamics, dynamics: Dynamics, policy: Ints, states: Ints) -> bool:
    """Give some states of a restricted model their new actions. False if one does not fit its old room."""
    for state in states:
        row = state * dynamics.rewards.shape[1] + policy[state]
        source, target = np.uint64(dynamics.row_starts[row]), np.uint64(chain.row_starts[state])
        length = dynamics.row_starts[row + 1] - source
        if length != chain.row_starts[state + 1] - target:
            return False
        chain.rewards[state, 0] = dynamics.rewards[state, policy[state]]
        for offset in range(length):
            chain.next_states[target + offset] = dynamics.next_states[source + offset]
            chain.going_on[target + offset] = dynamics.going_on[source + offset]
    return True


@kernel
def follow(
    chain: Dynamics, values: Floats, gamma: float, centred: bool, tolerance: float, most_sweeps: int
) -> tuple[Floats, float]:
    """Sweep a restricted model, starting from `values`, which it overwrites. Returns values and error."""
    earlier, error, shift = np.empty(len(values)), np.inf, 0.0
    for sweeps in range(1, most_sweeps + 1):
        values, earlier = earlier, values
        for state in range(len(values)):
            values[state] = action_value(chain, state, 0, earlier, gamma)
        if sweeps % (2 if sweeps < 10 else 10) == 0 or sweeps == most_sweeps:
            error, shift = remaining_error(earlier, values, gamma, centred)
            if error <= tolerance:
                break
    for state in range(len(values) if error <= tolerance else 0):
        values[state] += shift
    return values, error
