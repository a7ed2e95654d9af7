"""Read the forms in which other libraries write a model: pymdptoolbox's, QuantEcon's and Gymnasium's.

Each reader gives the arguments of `FiniteModel.from_outcomes`. A forbidden action becomes one that stays
where it is, for a reward of -inf.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np
from scipy import sparse

from design_envs.core import checks
from design_envs.core.arrays import Bools, Floats, Ints

Outcomes = tuple[int, Ints, Ints, Floats, Floats, Bools]
_MOST_PAIRS = 100_000_000  # of a state and an action: each has an outcome, and a model's limit is on those


def toolbox_outcomes(transitions: Any, rewards: Any) -> Outcomes:
    """See `FiniteModel.from_arrays`."""
    moves = _interleave(transitions, "transitions")
    n_actions, n_states = len(transitions), moves.shape[1]
    if sparse.issparse(rewards) or isinstance(rewards, np.matrix):  # neither can hold a plain vector
        rewards = rewards.toarray() if sparse.issparse(rewards) else np.asarray(rewards)
        rewards = rewards.ravel() if 1 in rewards.shape and rewards.size == n_states else rewards
    if not (isinstance(rewards, np.ndarray) and rewards.ndim):
        rewards = checks.listed("rewards", rewards)
    if len(rewards) and np.ndim(rewards[0]) == 2:
        payments = _interleave(rewards, "rewards")
        if payments.shape != moves.shape:
            raise ValueError("rewards given as matrices must have the shape of the transitions")
        forbidden = (np.diff(moves.indptr) == 0) & (payments.sum(axis=1) == -np.inf)
        moves = _staying(moves, forbidden)
        rows = np.repeat(np.arange(moves.shape[0]), np.diff(moves.indptr))
        rewards = np.where(forbidden[rows], -np.inf, payments[rows, moves.indices])
    elif np.shape(rewards) in ((n_states,), (n_states, n_actions)):
        rewards = np.broadcast_to(np.reshape(rewards, (n_states, -1)), (n_states, n_actions))
        moves = _staying(moves, rewards.ravel() == -np.inf)
    else:
        raise ValueError(
            f"rewards must have the shape ({n_states},), ({n_states}, {n_actions}) or "
            f"({n_actions}, {n_states}, {n_states}), not {np.shape(rewards)}"
        )
    return n_actions, moves.indptr, moves.indices, moves.data, rewards, np.zeros(moves.nnz, np.bool_)


def quantecon_outcomes(rewards: Any, transitions: Any, states: Any, actions: Any) -> Outcomes:
    """See `FiniteModel.from_quantecon`."""
    rewards = np.asarray(rewards, np.float64)
    if states is None and actions is None:
        if rewards.ndim != 2 or np.shape(transitions) != (*rewards.shape, len(rewards)):
            raise ValueError("R must be states × actions, and Q states × actions × states")
        return toolbox_outcomes(np.swapaxes(transitions, 0, 1), rewards)
    states, actions, listed = np.asarray(states), np.asarray(actions), sparse.coo_array(transitions)
    if not (
        states.shape == actions.shape == rewards.shape == listed.shape[:-1]
        and states.dtype.kind == actions.dtype.kind == "i"
        and min(states.min(), actions.min()) >= 0
        and states.max() < listed.shape[-1]
    ):
        raise ValueError(
            "R, Q, s_indices and a_indices need one entry for each pair of a state and an action"
        )
    n_states, n_actions = listed.shape[1], _action_count(listed.shape[1], actions.max())
    rows = states.astype(np.int64) * n_actions + actions
    if len(np.unique(rows)) < len(rows):
        raise ValueError("a pair of a state and an action is listed twice")
    table = np.full((n_states, n_actions), -np.inf)
    table[states, actions] = rewards
    moves = sparse.csr_array((listed.data, (rows[listed.row], listed.col)), (table.size, n_states))
    moves = _staying(moves, table.ravel() == -np.inf)
    return n_actions, moves.indptr, moves.indices, moves.data, table, np.zeros(moves.nnz, np.bool_)


def table_outcomes(table: Any, first_state: int = 0, first_action: int = 0, n_actions: int = 0) -> Outcomes:
    """See `FiniteModel.from_table`. Its states and actions are counted from the first ones."""
    try:
        states = range(first_state, first_state + len(table))
        offered = [_numbered(own, first_action) for own in map(_numbered(table, first_state).get, states)]
        numbers = [action - first_action for own in offered for action in own]
        if not all(number == int(number) >= 0 for number in numbers):
            raise LookupError
    except (LookupError, TypeError, ValueError):
        checks.refuse("table[state][action]", "a list of (probability, next state, reward, end)", table)
    n_actions = max(n_actions, _action_count(len(table), max(numbers, default=-1)))
    try:
        rows = [
            list(own.get(first_action + action, ())) or [(1, state, -np.inf, False)]
            for state, own in zip(states, offered, strict=True)
            for action in range(n_actions)
        ]
        outcomes = np.array([outcome for row in rows for outcome in row], np.float64)
        probabilities, next_states, rewards, ends = outcomes.reshape(len(outcomes), 4).T
    except (TypeError, ValueError):
        checks.refuse("table[state][action]", "a list of (probability, next state, reward, end)", table)
    if (next_states != next_states.round()).any():
        raise ValueError("a next state must be a whole number")
    row_starts, targets = np.cumsum([0, *map(len, rows)]), next_states.astype(np.int64) - first_state
    return n_actions, row_starts, targets, probabilities, rewards, ends != 0


def _numbered(items: Any, first: int) -> Mapping[int, Any]:
    return items if isinstance(items, Mapping) else dict(enumerate(items, first))


def _action_count(n_states: int, last_action: Any) -> int:
    if n_states * (int(last_action) + 1) > _MOST_PAIRS:
        raise ValueError(f"the states times the actions must be at most {_MOST_PAIRS:,}")
    return int(last_action) + 1


def _staying(moves: Any, forbidden: Bools) -> Any:
    """Whatever was written for a forbidden action's row, it now stays in its state."""
    if not forbidden.any():
        return moves
    old, rows = moves.tocoo(), np.flatnonzero(forbidden)
    kept, states = ~forbidden[old.row], rows * moves.shape[1] // moves.shape[0]
    places = np.r_[old.row[kept], rows], np.r_[old.col[kept], states]
    return sparse.csr_array((np.r_[old.data[kept], np.ones(len(rows))], places), moves.shape)


def _interleave(matrices: Any, name: str) -> Any:
    """One matrix whose row `state * n_actions + action` is row `state` of that action's matrix."""
    shapes = set() if sparse.issparse(matrices) else set(map(np.shape, checks.listed(name, matrices)))
    if len(shapes) != 1 or any(len(shape) != 2 or len(set(shape)) != 1 for shape in shapes):
        raise ValueError(
            f"{name} must hold a states × states matrix for each action, not {sorted(shapes)}. "
            "For states × actions × states, use FiniteModel.from_quantecon"
        )
    stacked = sparse.vstack([sparse.csr_array(matrix) for matrix in matrices], format="csr")
    return stacked[np.arange(stacked.shape[0]).reshape(len(matrices), -1).T.ravel()]
