"""The compiled rules of FBSDesign-v0, and its generator of projects."""

import math
from typing import Any, NamedTuple

import numpy as np

from design_envs.core.arrays import Array, Floats
from design_envs.core.chance import below, uniform
from design_envs.core.compiled import inlined, kernel
from design_envs.core.task import State
from design_envs.fbs.project.board import (
    AHEAD,
    CONCEPT,
    COST,
    COST_LEFT,
    ESTIMATE,
    GAIN,
    HAND_IN,
    LEFT,
    LOSS,
    NET,
    NEXT,
    PER_CONCEPT,
    PER_COUNT,
    PRESENT,
    REFORMULATION,
    WIDTH,
    activities_left,
    advance,
    chance_of_gain,
    concept_rows,
    next_activity,
    rescale,
    total_up,
)
from design_envs.fbs.project.index import solve

DISCIPLINES = ("energy", "daylight", "structure", "comfort", "carbon", "acoustics", "fire", "access")
N_DISCIPLINES = len(DISCIPLINES)
# The entries of the observation's "globals". LATEST starts the latest activity, one-hot.
BEST_FINISHED, BEST_NET, LATEST = range(3)
EVIDENCE = LATEST + HAND_IN


class Generator(NamedTuple):
    """How projects are drawn. A `_range` is the log of the greatest factor between a draw and its median."""

    candidates: int
    most_siblings: int
    least_analyses: int
    most_analyses: int
    cost: float = 0.1  # of one activity
    cost_range: float = 2.0
    spread: float = 0.5  # the standard deviation of one activity's outcome
    spread_range: float = 0.5
    odds_range: float = 3.0  # of a gain against a loss
    weight_range: float = 0.0  # of the client's hidden weights; 0 hides nothing


class Data(NamedTuple):
    usual: Generator
    shifted: Generator
    first_shifted: int
    given: Array  # a user's board; if it has no rows, projects are drawn
    unit: float  # the worth of 1 on the board


@inlined
def _either_way(chance: Array, most: float) -> float:
    return most * (2 * uniform(chance) - 1)


@inlined
def _draw_activity(shape: Generator, state: State, number: int, slot: int, chance: Array) -> None:
    row, at = state.board[number], AHEAD + WIDTH * slot
    row[at + COST] = shape.cost * math.exp(_either_way(chance, shape.cost_range))
    spread, skew = _either_way(chance, shape.spread_range), _either_way(chance, shape.odds_range / 2)
    row[at + GAIN] = shape.spread * math.exp(spread + skew)
    row[at + LOSS] = shape.spread * math.exp(spread - skew)
    if shape.weight_range > 0:
        shares, total = state.shares[number, slot], 0.0
        for discipline in range(N_DISCIPLINES):
            shares[discipline] = uniform(chance) ** 3 + 1e-6
            total += shares[discipline]
        for discipline in range(N_DISCIPLINES):
            shares[discipline] /= total


@inlined
def _draw_project(shape: Generator, state: State, chance: Array) -> None:
    board, concept, siblings = state.board, 0, 0
    for number in range(1, shape.candidates + 1):
        row = board[number]
        if siblings == 0:
            concept, siblings = concept + 1, 1 + below(chance, shape.most_siblings)
            _draw_activity(shape, state, number, 0, chance)
        else:
            for column in range(AHEAD, AHEAD + WIDTH):
                row[column] = board[number - 1, column]
            for discipline in range(N_DISCIPLINES if shape.weight_range > 0 else 0):
                state.shares[number, 0, discipline] = state.shares[number - 1, 0, discipline]
        siblings -= 1
        left = 3 + shape.least_analyses + below(chance, shape.most_analyses - shape.least_analyses + 1)
        for slot in range(1, left):
            _draw_activity(shape, state, number, slot, chance)
        row[PRESENT] = row[NEXT + REFORMULATION] = 1
        row[CONCEPT], row[LEFT] = concept * PER_CONCEPT, left * PER_COUNT
        total_up(row)
        row[ESTIMATE] = row[COST_LEFT] + 1 + _either_way(chance, 0.5)
        total_up(row)
    board[0, PRESENT] = board[0, NEXT + HAND_IN] = 1


@inlined
def generate(data: Data, state: State, brief: int, chance: Array) -> None:
    if len(data.given):
        _copy(data.given.reshape(-1), state.board.reshape(-1))
    else:
        shape, mean = data.shifted if brief >= data.first_shifted else data.usual, 0.0
        _draw_project(shape, state, chance)
        for discipline in range(N_DISCIPLINES):
            state.log_weights[discipline] = _either_way(chance, shape.weight_range)
            mean += state.log_weights[discipline] / N_DISCIPLINES
        for discipline in range(N_DISCIPLINES):
            state.log_weights[discipline] -= mean


@inlined
def start(data: Data, state: State, brief: int, chance: Array) -> None:
    """Each activity's luck is drawn now, so that all policies meet the same luck under one seed."""
    for row in range(len(state.board)):
        state.trail[row, 0] = state.board[row, ESTIMATE]
        for slot in range(state.luck.shape[1]):
            state.luck[row, slot] = uniform(chance)
    state.latest = state.chosen = -1


@inlined
def _log_weight(state: State, shares: Array) -> float:
    total = 0.0
    for discipline in range(N_DISCIPLINES):
        total += shares[discipline] * state.log_weights[discipline]
    return total


@inlined
def _weigh(state: State, shares: Array) -> float:
    """An activity's hidden weight. The designer sees it in the outcome, so it joins the evidence."""
    log_weight = _log_weight(state, shares)
    for discipline in range(N_DISCIPLINES):
        for other in range(N_DISCIPLINES):
            state.evidence[discipline, other] += shares[discipline] * shares[other]
        state.evidence[discipline, N_DISCIPLINES] += shares[discipline] * log_weight
    return math.exp(log_weight)


@inlined
def transition(data: Data, state: State, action: int, chance: Array) -> tuple[float, bool]:
    board = state.board
    row = board[action]
    if not row[PRESENT]:
        return 0.0, False
    state.chosen, state.latest = action, next_activity(row)
    if state.latest == HAND_IN:
        return row[ESTIMATE] * data.unit, True
    first, end = concept_rows(board, action) if state.latest == REFORMULATION else (action, action + 1)
    cost, gain, loss = row[AHEAD + COST] * data.unit, row[AHEAD + GAIN], row[AHEAD + LOSS]
    weight = _weigh(state, state.shares[first, state.done[first]]) if data.usual.weight_range > 0 else 1.0
    change = weight * (gain if state.luck[first, state.done[first]] < chance_of_gain(gain, loss) else -loss)
    for moved in range(first, end):
        advance(board[moved], change)
        state.done[moved] += 1
        state.trail[moved, state.done[moved]] = board[moved, ESTIMATE]
    state.best_finished = max(state.best_finished, row[ESTIMATE] * row[NEXT + HAND_IN])
    state.protocol[state.steps] = state.latest
    state.steps += 1
    state.spent += cost
    return -cost, False


@inlined
def observe(data: Data, state: State, observation: Any) -> None:
    board, nodes, overall = state.board, observation.nodes, observation.globals
    if data.usual.weight_range > 0:
        _observe_with_hints(state, nodes, overall)
    else:
        _copy(board.reshape(-1), nodes.reshape(-1))
    net = board[0, NET]
    for row in range(len(board)):
        net = net if net > board[row, NET] else board[row, NET]
    overall[BEST_FINISHED], overall[BEST_NET] = state.best_finished, net
    for activity in range(HAND_IN):
        overall[LATEST + activity] = state.latest == activity


@inlined
def _copy(source: Array, target: Array) -> None:
    for place in range(len(source)):
        target[np.uint64(place)] = source[np.uint64(place)]  # unsigned, so that the loop is vectorised


@inlined
def _observe_with_hints(state: State, nodes: Array, overall: Array) -> None:
    width = state.board.shape[1]
    for row in range(len(nodes)):
        shares = state.shares[row].reshape(-1)[state.done[row] * N_DISCIPLINES :]  # zeros past the last
        _copy(state.board[row], nodes[row])
        _copy(shares, nodes[row, width:])
        nodes[row, width + len(shares) :] = 0
    _copy(state.evidence.reshape(-1), overall[EVIDENCE:])


@inlined
def mask(data: Data, state: State, allowed: Array) -> None:
    for row in range(len(allowed)):
        allowed[row] = state.board[row, PRESENT] > 0


@kernel
def informed_board(data: Data, state: State) -> Array:
    """The board with its true gains and losses, as a designer who knew the client's weights would see it."""
    board: Array = state.board.copy()
    for row in range(len(board) if data.usual.weight_range > 0 else 0):
        for slot in range(activities_left(board[row])):
            rescale(board[row], slot, math.exp(_log_weight(state, state.shares[row, state.done[row] + slot])))
    return board


@kernel
def informed_returns(data: Data, states: Array) -> Floats:
    """Play each state to its end, by the indices of the informed board."""
    returns, no_chance = np.zeros(len(states)), np.zeros(1, np.uint64)
    for episode in range(len(states)):
        state, ended = states[episode], False
        while not ended:
            best = int(np.argmax(solve(informed_board(data, state))[1]))
            reward, ended = transition(data, state, best, no_chance)
            returns[episode] += reward
    return returns
