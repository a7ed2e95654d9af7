"""Q-learning and SARSA: how to choose, how to update, and the loop around the two.

The loop is written once. It runs as plain Python on any Gymnasium environment, and is compiled whole for
our finite tasks, with their own `reset` and `step` in place of the two functions at the end of this file.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from design_envs.core.arrays import Array, Floats, Ints
from design_envs.core.chance import below, choose, happens
from design_envs.core.compiled import inlined


class Learner(NamedTuple):
    q: Floats  # states × actions
    visits: Ints  # states × actions
    on_policy: bool  # SARSA if true, Q-learning if not
    gamma: float
    learning_rate: float
    rate_decay: float
    softmax: bool
    use_masks: bool
    allowed: Array  # the present mask
    weights: Floats  # room for the softmax
    chance: Array


@inlined
def best_value(learner: Learner, state: int) -> float:
    best = -np.inf
    for action in range(len(learner.allowed)):
        best = max(best, learner.q[state, action] if _may_take(learner, action) else -np.inf)
    return best


@inlined
def choose_action(learner: Learner, state: int, exploration: float) -> int:
    """Softmax at the temperature `exploration`, or ε-greedy with ε = `exploration`. Ties fall at random."""
    best = best_value(learner, state)
    if learner.softmax:
        for action in range(len(learner.allowed)):
            advantage = learner.q[state, action] - best
            learner.weights[action] = math.exp(advantage / exploration) if _may_take(learner, action) else 0.0
        return choose(learner.chance, learner.weights)
    good_enough = -np.inf if happens(learner.chance, exploration) else best
    candidates = 0
    for action in range(len(learner.allowed)):
        learner.weights[candidates] = action
        candidates += _may_take(learner, action) & (learner.q[state, action] >= good_enough)
    return int(learner.weights[below(learner.chance, candidates)])


@inlined
def update(learner: Learner, state: int, action: int, target: float) -> None:
    """Move an action's value towards `target`, at the rate `learning_rate / visits ** rate_decay`."""
    learner.visits[state, action] += 1
    rate = learner.learning_rate
    if learner.rate_decay > 0:
        rate /= learner.visits[state, action] ** learner.rate_decay
    learner.q[state, action] += rate * (target - learner.q[state, action])


@inlined
def _may_take(learner: Learner, action: int) -> Any:
    return (learner.allowed[action] != 0) | (not learner.use_masks)


def run(
    learner: Learner, world: Any, state: int, action: int, steps: int, exploration: float, change: float
) -> tuple[int, int]:
    """Take `steps` steps, and add `change` to the exploration at each.

    Returns the state and the action with which to go on. A state of -1 starts an episode.
    """
    for _ in range(steps):
        if state < 0:
            state = reset(world, learner.allowed)
            action = choose_action(learner, state, exploration)
        next_state, reward, terminated, truncated = step(world, action, learner.allowed)

        if terminated:
            next_action = 0
            update(learner, state, action, reward)
        elif learner.on_policy:
            next_action = choose_action(learner, next_state, exploration)
            update(learner, state, action, reward + learner.gamma * learner.q[next_state, next_action])
        else:
            update(learner, state, action, reward + learner.gamma * best_value(learner, next_state))
            next_action = choose_action(learner, next_state, exploration)

        state, action = -1 if terminated or truncated else next_state, next_action
        exploration += change
    return state, action


def reset(world: Any, allowed: Array) -> int:
    return int(world.reset(allowed))


def step(world: Any, action: int, allowed: Array) -> Any:
    return world.step(action, allowed)
