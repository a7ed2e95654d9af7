"""The study's learner: REINFORCE with Adam, on a softmax policy that is linear in each candidate's features.

It is compiled together with the task's rules, so that hundreds of runs take seconds. It never hands in
the stock design: given that way out, it learns to take it at once, and so never learns to design.
"""

import math
from typing import NamedTuple

import numpy as np

from design_envs.core.arrays import Array, Floats
from design_envs.core.chance import choose, new_stream
from design_envs.core.compiled import inlined, kernel
from design_envs.core.rules import cells_of
from design_envs.core.task import State
from design_envs.fbs.project.board import (
    AHEAD,
    COST,
    COST_LEFT,
    GAIN,
    HAND_IN,
    LOSS,
    NET,
    PRESENT,
    WIDTH,
    activities_left,
    next_activity,
)
from design_envs.fbs.tasks.fbs_design import FBSDesign
from design_envs.fbs.tasks.fbs_design_rules import Data, generate, start, transition

BATCH = 32  # episodes to an update
# The features: some amounts, the next activity, and the pair of the latest and the next. The pairs let the
# policy take on any habits that a transition matrix can reward.
_AMOUNTS, _KINDS = 7, HAND_IN + 1
_PAIRS = _AMOUNTS + _KINDS
N_FEATURES = _PAIRS + _KINDS**2


class Reward(NamedTuple):
    """What a learner is paid."""

    bonus: Floats  # for each pair of the latest activity and the next
    of_task: float = 1.0  # the weight of the task's own reward
    fades: bool = True  # whether the bonus falls to 0 in the first half of training


def learn(task: FBSDesign, reward: Reward, rate: float, updates: int, points: int, seed: int) -> Floats:
    """The policy's weights at the start, and after each of `points` equal parts of training."""
    stream, weights = new_stream(seed), np.zeros(N_FEATURES)
    mean, square, baseline, kept = np.zeros(N_FEATURES), np.zeros(N_FEATURES), np.zeros(1), [weights]
    for update in range(1, updates + 1):
        states = np.zeros(BATCH, task.state_layout)
        _draw_projects(task.data, states, stream)
        bonus = reward.bonus * (max(1 - 2 * update / updates, 0) if reward.fades else 1)
        gradient = _play(task.data, states, weights, bonus, reward.of_task, baseline, stream)[1]
        mean, square = 0.9 * mean + 0.1 * gradient, 0.99 * square + 0.01 * gradient**2
        step = mean / (1 - 0.9**update) / (np.sqrt(square / (1 - 0.99**update)) + 1e-8)
        weights = weights + rate * step
        kept.append(weights)
    return np.array(kept[:: updates // points])


def play(task: FBSDesign, starts: Array, weights: Floats, seed: int) -> tuple[float, Array]:
    """The mean of the task's own return from some first states, and the last states. Actions are sampled."""
    states, no_bonus = cells_of(starts).copy().view(starts.dtype)[:, 0], np.zeros((HAND_IN, HAND_IN))
    return _play(task.data, states, weights, no_bonus, 1.0, np.zeros(1), new_stream(seed))[0], states


@kernel
def _draw_projects(data: Data, states: Array, stream: Array) -> None:
    for episode in range(len(states)):
        generate(data, states[episode], 0, stream)
        start(data, states[episode], 0, stream)


@inlined
def _describe(row: Array, amounts: Floats) -> None:
    gains = losses = 0.0
    for slot in range(activities_left(row)):
        gains += row[AHEAD + WIDTH * slot + GAIN]
        losses += row[AHEAD + WIDTH * slot + LOSS]
    amounts[0], amounts[1], amounts[2], amounts[3] = row[NET], row[COST_LEFT], gains / 4, losses / 4
    amounts[4], amounts[5], amounts[6] = row[AHEAD + COST], row[AHEAD + GAIN] / 2, row[AHEAD + LOSS] / 2


@inlined
def _act(state: State, weights: Floats, amounts: Floats, odds: Floats, slope: Floats, stream: Array) -> int:
    """Sample an action, and add the gradient of its log probability to `slope`."""
    board, pairs, total, highest = state.board[1:], _PAIRS + _KINDS * (state.latest + 1), 0.0, -np.inf
    for row in range(len(odds)):
        _describe(board[row], amounts[row])
        kind = next_activity(board[row])
        odds[row] = weights[_AMOUNTS + kind] + weights[pairs + kind]
        for feature in range(_AMOUNTS):
            odds[row] += weights[feature] * amounts[row, feature]
        highest = max(highest, odds[row])
    for row in range(len(odds)):
        odds[row] = math.exp(odds[row] - highest)
        total += odds[row]
    action = choose(stream, odds)
    for row in range(len(odds)):
        share, kind = (row == action) - odds[row] / total, next_activity(board[row])
        slope[_AMOUNTS + kind] += share
        slope[pairs + kind] += share
        for feature in range(_AMOUNTS):
            slope[feature] += share * amounts[row, feature]
    return 1 + action


@kernel
def _play(
    data: Data, states: Array, weights: Floats, bonus: Floats, of_task: float, baseline: Floats, stream: Array
) -> tuple[float, Floats]:
    """The mean of the task's return, and the policy gradient of the reward with its bonus.

    A step's baseline is the best estimate net of costs, plus a running mean that `baseline` keeps.
    """
    total, gradient, longest = 0.0, np.zeros(N_FEATURES), len(states[0].protocol) + 1
    slopes, rewards, hopes = np.empty((longest, N_FEATURES)), np.empty(longest), np.empty(longest)
    for episode in range(len(states)):
        state, steps, ended = states[episode], 0, False
        rows = int(state.board[1:, PRESENT].sum())
        amounts, odds = np.empty((rows, _AMOUNTS)), np.empty(rows)
        while not ended:
            latest, slopes[steps], hopes[steps] = state.latest, 0, of_task * state.board[:, NET].max()
            action = _act(state, weights, amounts, odds, slopes[steps], stream)
            earned, ended = transition(data, state, action, stream)
            rewards[steps] = of_task * earned + (0 if ended or latest < 0 else bonus[latest, state.latest])
            total, steps = total + earned, steps + 1
        to_go = errors = 0.0
        for step in range(steps - 1, -1, -1):
            to_go += rewards[step]
            advantage = to_go - hopes[step] - baseline[0]
            errors += advantage
            for feature in range(N_FEATURES):
                gradient[feature] += advantage * slopes[step, feature]
        baseline[0] += 0.02 * errors / steps
    return total / len(states), gradient / len(states)
