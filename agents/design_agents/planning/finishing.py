"""Find actions that finish. Without a discount, waiting can tie with progress and never collect the reward.

A policy *finishes* if its episodes end, or come to *rest*: in states that pay nothing ever after. An
absorbing state, which is how pymdptoolbox writes an end, is the simplest place of rest.
"""

from typing import Any

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import dijkstra

from design_envs.core.arrays import Bools, Ints
from design_envs.core.compiled import kernel
from design_envs.core.model import FiniteModel


def resting_actions(model: FiniteModel, permitted: Bools) -> Ints:
    """For each state, a permitted action after which nothing need ever be paid again, or -1 if none is."""
    free = permitted & (model.rewards == 0)
    rows, targets, _ = _outcomes(model, free)
    sources = sparse.csr_array((np.ones(len(rows)), (targets, rows)), (model.n_states + 1, free.size))
    _drop_actions_that_may_leave(free, sources.indptr.astype(np.int64), sources.indices.astype(np.int64))
    return np.where(free.any(axis=1), free.argmax(axis=1), -1)


def finishing_actions(model: FiniteModel, permitted: Bools, resting: Ints) -> Ints:
    """For each state, the permitted action likeliest to lead nearer the end, or else nearer a place of rest.

    It is -1 where neither can be reached.
    """
    end, rests = model.n_states, np.flatnonzero(resting >= 0)
    rows, targets, probabilities = _outcomes(model, permitted)
    states = rows // model.n_actions
    backwards = sparse.csr_matrix((np.ones(len(rows)), (targets, states)), (end + 1, end + 1))
    distances = dijkstra(backwards, indices=end, unweighted=True)
    if len(rests := rests[np.isinf(distances[rests])]):
        to_rest = dijkstra(backwards, indices=rests, unweighted=True, min_only=True)
        distances = np.where(np.isinf(distances), end + 1 + to_rest, distances)
    nearer = distances[targets] < distances[states]
    progress = np.bincount(rows[nearer], probabilities[nearer], permitted.size).reshape(permitted.shape)
    return np.where(progress.any(axis=1), progress.argmax(axis=1), resting)


def _outcomes(model: FiniteModel, permitted: Bools) -> tuple[Any, Any, Any]:
    """The row, next state and probability of each possible outcome. The end counts as one more state."""
    rows = np.repeat(np.arange(permitted.size), np.diff(model.row_starts))
    possible = permitted.ravel()[rows] & (model.probabilities > 0)
    targets = np.where(model.ends, model.n_states, model.next_states)
    return rows[possible], targets[possible], model.probabilities[possible]


@kernel
def _drop_actions_that_may_leave(free: Bools, starts: Ints, sources: Ints) -> None:
    """Keep in `free` only the actions that surely lead to states that still have one."""
    n_states, n_actions = free.shape
    left, lost, count = np.zeros(n_states, np.int64), np.empty(n_states, np.int64), 0
    for state in range(n_states):
        for action in range(n_actions):
            left[state] += free[state, action]
        lost[count] = state
        count += left[state] == 0
    while count:
        count -= 1
        target = lost[count]
        for row in sources[starts[target] : starts[target + 1]]:
            state, action = divmod(row, n_actions)
            if free[state, action]:
                free[state, action] = False
                left[state] -= 1
                if left[state] == 0:
                    lost[count] = state
                    count += 1
