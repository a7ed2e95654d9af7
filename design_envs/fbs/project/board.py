"""The board: a row for each candidate design, with what is known of it and the activities that remain.

Row 0 is the stock design, which is worth 0 and can be handed in at once. The candidates of a concept follow
each other. Until their concept is open, each of them lists its Reformulation as the next activity.
"""

from design_envs.core.arrays import Array
from design_envs.core.compiled import inlined

ACTIVITIES = ("Reformulation", "Synthesis", "Analysis", "Evaluation", "Hand in")
REFORMULATION, SYNTHESIS, ANALYSIS, EVALUATION, HAND_IN = range(5)

# The columns. NEXT starts the next activity, one-hot, and AHEAD the remaining activities, the next first.
PRESENT, CONCEPT, ESTIMATE, COST_LEFT, NET, LEFT, NEXT = range(7)
AHEAD = NEXT + len(ACTIVITIES)
COST, GAIN, LOSS, WIDTH = range(4)  # the columns of one activity
# Counts are stored as multiples of these, which keeps them small and exact.
PER_COUNT, PER_CONCEPT = 1 / 8, 1 / 64


@inlined
def activities_left(row: Array) -> int:
    return int(row[LEFT] / PER_COUNT)


@inlined
def next_activity(row: Array) -> int:
    activity = 0
    while activity < HAND_IN and row[NEXT + activity] == 0:
        activity += 1
    return activity


@inlined
def chance_of_gain(gain: float, loss: float) -> float:
    """An estimate is the expected worth, so an activity's gain and loss cancel on average."""
    return loss / (gain + loss) if gain + loss > 0 else 0.5


@inlined
def concept_rows(board: Array, row: int) -> tuple[int, int]:
    """The first row of a candidate's concept, and the row after its last."""
    first, end = row, row + 1
    while first > 0 and board[first - 1, CONCEPT] == board[row, CONCEPT]:
        first -= 1
    while end < len(board) and board[end, CONCEPT] == board[row, CONCEPT]:
        end += 1
    return first, end


@inlined
def total_up(row: Array) -> None:
    cost = 0.0
    for slot in range(activities_left(row)):
        cost += row[AHEAD + WIDTH * slot + COST]
    row[COST_LEFT], row[NET] = cost, row[ESTIMATE] - cost


@inlined
def advance(row: Array, change: float) -> None:
    """Strike off a candidate's next activity, which changed its estimate by this much."""
    done, left = next_activity(row), activities_left(row) - 1
    for column in range(AHEAD, AHEAD + WIDTH * left):
        row[column] = row[column + WIDTH]
    for column in range(WIDTH):
        row[AHEAD + WIDTH * left + column] = 0
    row[NEXT + done] = 0
    row[NEXT + (SYNTHESIS if done == REFORMULATION else max(HAND_IN - left, ANALYSIS))] = 1
    row[ESTIMATE] += change
    row[LEFT] = left * PER_COUNT
    total_up(row)


@inlined
def rescale(row: Array, slot: int, weight: float) -> None:
    """Multiply the gain and loss of one of the activities ahead."""
    row[AHEAD + WIDTH * slot + GAIN] *= weight
    row[AHEAD + WIDTH * slot + LOSS] *= weight
