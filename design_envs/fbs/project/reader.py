"""Read a user's design project: a table with a row for each activity."""

import math
from pathlib import Path
from typing import NamedTuple

import numpy as np

from design_envs.core.arrays import Array, Floats
from design_envs.core.compiled import uncompiled
from design_envs.core.rules import capacity
from design_envs.fbs.project import board as columns
from design_envs.fbs.project.board import ACTIVITIES, ANALYSIS, EVALUATION, HAND_IN, REFORMULATION, SYNTHESIS
from design_envs.tables import Table, is_error, is_summary, name_key, read_table

MAX_DESIGNS = 500
MAX_ANALYSES = 8  # of one candidate; each doubles the outcomes behind its index
_HEADER = ("concept", "candidate", "activity", "cost", "best", "worst", "chance")
_LARGEST = 1e15

Rows = list[list[int]]  # the table's rows of each activity


class Project(NamedTuple):
    board: Array
    unit: float  # the worth of 1 on the board
    concepts: tuple[str, ...]
    candidates: tuple[str, ...]


def read_project(path: str | Path) -> Project:
    """An activity adds `best` to a design's worth with its `chance`, and otherwise `worst`."""
    table = read_table(path, _HEADER).below_units()
    labels = zip(*map(table.text, _HEADER[:3]), strict=True)
    totals = np.array([_is_total(*own) for own in labels], np.bool_)
    table = table.take(~totals)
    amounts, expected = _amounts(table)
    concepts = _grouped(table)
    chains = {
        f"{concept}: {candidate}": (number, [*opening, *sum(own, [])])  # noqa: RUF017
        for number, (concept, (opening, candidates)) in enumerate(concepts.items(), 1)
        for candidate, own in candidates.items()
    }
    # A power of two brings the numbers near 1 and changes none of their digits.
    unit = 2.0 ** math.frexp(max(amounts.max(), np.abs(expected).max()))[1] / 4
    slots = capacity(max(len(rows) for _, rows in chains.values()))
    board = np.zeros((capacity(1 + len(chains)), columns.AHEAD + columns.WIDTH * slots), np.float32)
    board[0, columns.PRESENT] = board[0, columns.NEXT + HAND_IN] = 1
    for row, (number, rows) in zip(board[1:], chains.values(), strict=False):
        row[columns.PRESENT] = row[columns.NEXT + REFORMULATION] = 1
        row[columns.CONCEPT], row[columns.LEFT] = number * columns.PER_CONCEPT, len(rows) * columns.PER_COUNT
        row[columns.ESTIMATE] = expected[rows].sum() / unit
        row[columns.AHEAD :][: columns.WIDTH * len(rows)] = amounts[rows].ravel() / unit
        uncompiled(columns.total_up)(row)
    return Project(board, unit, tuple(concepts), tuple(chains))


def _is_total(concept: str, candidate: str, activity: str) -> bool:
    return _activity(activity) is None and any(map(is_summary, (concept, candidate, activity)))


def _activity(cell: str) -> int | None:
    """The activity that a cell names, as in "Analysis" or "daylight analysis"."""
    named = [number for number in range(HAND_IN) if ACTIVITIES[number].casefold() in cell.casefold()]
    return named[0] if len(named) == 1 else None


def _amounts(table: Table) -> tuple[Floats, Floats]:
    """Each row's cost, gain and loss, and the worth that it is expected to add."""
    if not len(table):
        raise ValueError(f"{table.source} has no activities")
    cost, best, worst, chance = map(table.numbers, _HEADER[3:])
    if len(units := {table.unit(name) for name in _HEADER[3:6]} - {""}) > 1:
        raise ValueError(
            f"{table.source}: give cost, best and worst in one unit, not {' and '.join(sorted(units))}"
        )
    for name, wrong, problem in (
        ("cost", cost < 0, "a cost cannot be negative"),
        ("worst", worst > best, "the worst outcome lies above the best"),
        ("chance", (chance < 0) | (chance > 1), "a chance lies from 0 to 1, or from 0% to 100%"),
        (None, np.abs([cost, best, worst]).max(axis=0) > _LARGEST, f"an amount is larger than {_LARGEST:g}"),
    ):
        if wrong.any():
            raise ValueError(f"{table.where(int(wrong.argmax()), name)}: {problem}")
    swing = np.where((chance > 0) & (chance < 1), best - worst, 0)
    return np.column_stack([cost, swing * (1 - chance), swing * chance]), worst + chance * (best - worst)


def _grouped(table: Table) -> dict[str, tuple[list[int], dict[str, Rows]]]:
    """Each concept's Reformulation, and its candidates' activities. A blank name repeats the one above."""
    concepts: dict[str, tuple[list[int], dict[str, Rows]]] = {}
    spelling: dict[tuple[str, ...], str] = {}
    concept, candidate, count = "", "", 0
    for row, cells in enumerate(zip(*map(table.text, _HEADER[:3]), strict=True)):
        for name, cell in zip(_HEADER, cells, strict=False):
            if is_error(cell):
                raise table.error(table.keys.index(name_key(name)), cell)
        if (activity := _activity(cells[2])) is None:
            wanted = ", ".join(ACTIVITIES[:HAND_IN])
            raise ValueError(f"{table.where(row, 'activity')}: {cells[2][:60]!r} is not one of {wanted}")
        named = spelling.setdefault((cells[0].casefold(),), cells[0]) or concept
        concept, candidate = named, cells[1] or (candidate if named == concept else "")
        if not concept or not (candidate or activity == REFORMULATION):
            raise ValueError(f"{table.where(row)}: name the {'candidate' if concept else 'concept'}")
        opening, candidates = concepts.setdefault(concept, ([], {}))
        if activity == REFORMULATION:
            opening.append(row)
            continue
        candidate = spelling.setdefault((concept, candidate.casefold()), candidate)
        if (count := count + (candidate not in candidates)) > MAX_DESIGNS:
            raise ValueError(f"{table.source} has more than {MAX_DESIGNS} candidates")
        candidates.setdefault(candidate, [[] for _ in range(HAND_IN)])[activity].append(row)
    for concept, (opening, candidates) in concepts.items():
        _check_counts(f"{table.source}: the concept {concept[:60]!r}", len(opening), candidates)
    return concepts


def _check_counts(subject: str, openings: int, candidates: dict[str, Rows]) -> None:
    if openings != 1 or not candidates:
        raise ValueError(f"{subject} needs one Reformulation, and at least one candidate")
    for name, rows in candidates.items():
        if len(rows[SYNTHESIS]) != 1 or len(rows[EVALUATION]) != 1 or len(rows[ANALYSIS]) > MAX_ANALYSES:
            raise ValueError(
                f"{subject} has the candidate {name[:60]!r}, which needs one Synthesis, "
                f"at most {MAX_ANALYSES} Analyses and one Evaluation"
            )
