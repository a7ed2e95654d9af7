"""Turn the arguments that the two environments share into a cohort or a matrix."""

import os
import warnings
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from design_envs.core import checks
from design_envs.core.arrays import Floats
from design_envs.fbs.cohort import Cohort
from design_envs.fbs.logs import Logs
from design_envs.fbs.readers import read_logs
from design_envs.fbs.scheme import BUILT_IN_STAGES, MAX_STAGES, UNMATCHED, Scheme, loose_key
from design_envs.fbs.synthetic import synthetic_logs
from design_envs.tables import is_summary, read_table

_READING_OPTIONS = ("columns", "dates", "sort", "sheet", "per_file", "show_names")
_ROUNDING = 0.03  # a printed row of two-digit probabilities can miss 1 by this much


def load_cohort(
    cohort: str | None, logs: str | Sequence[str] | None, scheme: str, reading: Mapping[str, Any] | None
) -> Cohort:
    """A user's `logs` or else a synthetic `cohort`, coded."""
    if logs is None:
        if reading:
            raise ValueError("reading holds options for logs, so it needs logs")
        found = synthetic_logs("home" if cohort is None else cohort)
    elif cohort is not None:
        raise ValueError("give a synthetic cohort or your own logs, not both")
    else:
        for option in reading or {}:
            checks.one_of("an option of reading", option, _READING_OPTIONS)
        found = read_logs(logs, **(reading or {}))
    chosen = found.scheme(scheme, "six")
    coded = found.code(chosen)
    if logs is not None:
        _warn_of_losses(found, chosen)
    return coded


def _warn_of_losses(logs: Logs, scheme: Scheme) -> None:
    unmatched = sum(row.times for row in logs.tally(scheme) if row.outcome == scheme.outcome(UNMATCHED))
    problems = list(logs.notes)
    if unmatched:
        problems.append(f"Actions that match no rule: {unmatched:,}.")
    if problems:
        more = " `design-envs logs` lists everything." * (len(problems) > 3 or unmatched > 0)
        warnings.warn(" ".join(problems[-3:]) + more, stacklevel=2)


def load_matrix(matrix: Any) -> tuple[Floats, tuple[str, ...]]:
    """A transition matrix, from nested lists or from a table's path, with the names of its stages."""
    values, names = _read_matrix(matrix) if isinstance(matrix, str | os.PathLike) else (matrix, ())
    try:
        rewards = np.array(values, np.float64, order="C")
    except (OverflowError, TypeError, ValueError):
        raise ValueError("matrix must be a square list of lists of numbers, or the path of a table") from None
    if rewards.ndim != 2 or not 2 <= len(rewards) == rewards.shape[1] <= MAX_STAGES:
        raise ValueError(f"matrix must be square, with 2 to {MAX_STAGES} rows, not of shape {rewards.shape}")
    for number, row in enumerate(rewards, 1):
        if not (row.min() >= 0 and (abs(row.sum() - 1) <= _ROUNDING or row.sum() == 0)):
            raise ValueError(f"row {number} of the matrix must be probabilities that sum to 1, or all be 0")
    built_in = {len(stages): stages for stages in BUILT_IN_STAGES.values()}
    return rewards, names or built_in.get(len(rewards)) or tuple(f"Stage {n}" for n in range(len(rewards)))


def _read_matrix(path: Any) -> tuple[Floats, tuple[str, ...]]:
    """The header names the next stages. A column of text may name the stage of each row, in any order.

    Beside such a column, totals and further text are left out.
    """
    table = read_table(path)
    keys = list(map(loose_key, table.names))
    texts = [place for place in range(len(keys)) if not table.is_numeric(place)]
    stages = [place for place, key in enumerate(keys) if place not in texts and not is_summary(key)]
    if texts and len(table):
        columns = (list(map(loose_key, table.text(place))) for place in texts)
        labels = max(columns, key=lambda cells: len(set(cells) & set(keys)))
        wanted = [keys[place] for place in stages]
        named = sorted(label for label in labels if not is_summary(label))
        if not wanted or named != sorted(set(wanted)) or len(named) != len(wanted):
            raise ValueError(f"{path}: the first column must name the same stages as the header, once each")
        table = table.take(np.array([labels.index(key) for key in wanted]))
    if len(stages) != len(table) or not stages:
        raise ValueError(f"{path}: a matrix needs a header that names the stages, and a row for each of them")
    return np.column_stack(list(map(table.numbers, stages))), tuple(table.names[place] for place in stages)
