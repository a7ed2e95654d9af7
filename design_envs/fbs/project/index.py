"""The index of each candidate on a board, and the optimal expected return (Weitzman's rule, on a tree).

An activity's index s solves E[max(Y - s, 0)] = its cost, where Y is the best capped worth below it. Its own
capped worth is min(Y, s). To work on the highest index is optimal, and earns the expected best capped worth.
Each activity has two outcomes, so every distribution here is a finite list, and nothing is approximated.
"""

import numpy as np

from design_envs.core.arrays import Array, Floats, Ints
from design_envs.core.compiled import kernel
from design_envs.fbs.project.board import (
    AHEAD,
    COST,
    ESTIMATE,
    GAIN,
    LOSS,
    NEXT,
    PRESENT,
    REFORMULATION,
    WIDTH,
    activities_left,
    chance_of_gain,
    concept_rows,
)

# A distribution is an array with a row for each value, from the highest down.
_VALUE, _MASS = 0, 1


@kernel
def _certain(value: float) -> Floats:
    only = np.ones((1, 2))
    only[0, _VALUE] = value
    return only


@kernel
def _capped(below: Floats, row: Array, slot: int) -> Floats:
    """The capped worth before one of a row's activities, from that after it. Its top value is the index."""
    at = AHEAD + WIDTH * slot
    gain, loss, count = row[at + GAIN], row[at + LOSS], len(below)
    chance, worth, good, bad = chance_of_gain(gain, loss), np.empty((2 * count, 2)), 0, 0
    for place in range(2 * count):
        if good < count and below[good, _VALUE] + gain >= below[bad, _VALUE] - loss:
            worth[place, _VALUE], worth[place, _MASS] = (
                below[good, _VALUE] + gain,
                below[good, _MASS] * chance,
            )
            good += 1
        else:
            worth[place, _VALUE] = below[bad, _VALUE] - loss
            worth[place, _MASS] = below[bad, _MASS] * (1 - chance)
            bad += 1
    mass, total, index, last = 0.0, -float(row[at + COST]), -np.inf, -1
    while last + 1 < len(worth) and worth[last + 1, _VALUE] > index:
        last += 1
        mass += worth[last, _MASS]
        total += worth[last, _MASS] * worth[last, _VALUE]
        index = total / mass if mass > 0 else -np.inf
    worth[last, _VALUE], worth[last, _MASS] = index, mass
    return worth[last:]


@kernel
def _better(one: Floats, other: Floats) -> Floats:
    """The distribution of the greater of two independent values."""
    best, count, i, j = np.empty((len(one) + len(other), 2)), 0, 0, 0
    one_below = other_below = 1.0
    while i < len(one) and j < len(other):
        if one[i, _VALUE] >= other[j, _VALUE]:
            best[count, _VALUE], best[count, _MASS] = one[i, _VALUE], one[i, _MASS] * other_below
            one_below, i = max(one_below - one[i, _MASS], 0.0), i + 1
        else:
            best[count, _VALUE], best[count, _MASS] = other[j, _VALUE], other[j, _MASS] * one_below
            other_below, j = max(other_below - other[j, _MASS], 0.0), j + 1
        count += 1
    return best[:count]


@kernel
def _concept(board: Array, first: int, end: int, indices: Floats) -> Floats:
    """The best capped worth of a concept, and its rows' indices.

    While the concept is closed, its most promising row takes its index, and the others come after.
    """
    closed, best = int(board[first, NEXT + REFORMULATION]), _certain(-np.inf)
    for row in range(first, end):
        worth = _certain(float(board[row, ESTIMATE]))
        for slot in range(activities_left(board[row]) - 1, closed - 1, -1):
            worth = _capped(worth, board[row], slot)
        indices[row] = worth[0, _VALUE]
        best = worth if row == first else _better(best, worth)
    if closed:
        highest = best[0, _VALUE]
        best = _capped(best, board[first], 0)
        for row in range(first, end):
            indices[row] = best[0, _VALUE] - (highest - indices[row])
    return best


@kernel
def solve(board: Array) -> tuple[float, Floats]:
    """The best expected return from a board, and each row's index. An empty row's is minus infinity."""
    best, indices, first = _certain(0.0), np.full(len(board), -np.inf), 1
    indices[0] = 0.0
    while first < len(board) and board[first, PRESENT]:
        end = concept_rows(board, first)[1]
        best, first = _better(best, _concept(board, first, end, indices)), end
    total = 0.0
    for place in range(len(best)):
        total += best[place, _VALUE] * best[place, _MASS]
    return total, indices


@kernel
def best_rows(boards: Array) -> Ints:
    """The row of the highest index on each board."""
    rows = np.empty(len(boards), np.int64)
    for place in range(len(boards)):
        rows[place] = np.argmax(solve(boards[place])[1])
    return rows
