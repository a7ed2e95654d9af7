"""Tell the designs that failed, or that break a constraint, by the columns in which programs say so."""

import re
from collections.abc import Sequence

import numpy as np

from design_envs.core.arrays import Bools, Floats
from design_envs.tables import Table, is_error, listed, name_key, split_brackets
from design_envs.tables.numbers import MISSING

# With Optuna's states other than COMPLETE. A pruned trial has a value, but only that of a part of its run.
_FAILED = re.compile(
    r"(?:sim(?:ulation)?[ _])?(?:fail(?:ed|ure)?|err(?:or(?:ed)?)?|crash(?:ed)?|timed?[ _-]?out|diverged"
    r"|aborted|cancell?ed|killed|abandoned|pruned|running|waiting|pending|queued|skipped|incomplete"
    r"|early[ _]stopped|no[ _]?(?:data|result)|<null>|(?:not|did not)[ _](?:run|converged?))\b.*",
    re.IGNORECASE | re.DOTALL,
)
_TROUBLE = re.compile(r"(?<!no )(?<!0 )(?<!without )\b(?:errors?|fail(?:ed|ure)?|fatal)\b", re.IGNORECASE)
_MESSAGE = re.compile(r"(?:error|exception)s?(?:_(?:message|msg|text))?")
_STATUS = re.compile(r"(?:\w+_)?(?:state|status)|outcome|result")
_GOOD = re.compile(
    r"(?:is_?)?(?:feasible|valid|converged|success(?:ful)?|succeeded)\??|feasibility|constraints_(?:met|ok|satisfied)"
)
_BAD = re.compile(r"(?:is_?)?(?:infeasible|invalid|failed)\??")
_VIOLATION = re.compile(r"(?:total_)?constraint_violations?|system_attrs_constraints(?::.*)?")
_YES = "true yes y t x ok pass passed ✓ ✔ wahr ja vrai oui verdadero sí"
_NO = "false no n f ✗ ✘ falsch nein faux non falso"
_ANSWERS = dict.fromkeys(_YES.split(), 1.0) | dict.fromkeys(_NO.split(), 0.0)
_VERDICTS = {"feasible": 1.0, "valid": 1.0} | dict.fromkeys(
    ("infeasible", "not_feasible", "unfeasible", "invalid"), 0.0
)
_BLANK = set(map(name_key, MISSING))
_NO_ERROR = {*_BLANK, *_NO.split(), "0", "ok", "no_error", "no_errors", "success"}


def is_failure(cell: str) -> bool:
    """Whether a cell says that its run gave no figure."""
    return is_error(cell) or bool(_FAILED.fullmatch(cell))


def unfinished(table: Table, place: int, name: str, notes: list[str]) -> Bools | None:
    """The rows that a column of statuses marks as failed or unfinished, or None if it marks none."""
    key = name_key(split_brackets(name)[0])
    if table.plain[place] is not None or not (_STATUS.fullmatch(key) or _MESSAGE.fullmatch(key)):
        return None
    cells, rows = table.distinct(place)
    if _STATUS.fullmatch(key):
        failed = np.array(
            [is_failure(c.removeprefix("TrialState.")) or bool(_TROUBLE.search(c)) for c in cells]
        )
    else:
        is_text = not table.is_numeric(place)
        failed = np.array([is_text and name_key(cell) not in _NO_ERROR for cell in cells])
    if not failed.any():
        return None
    words = listed([cell for cell, own in zip(cells, failed, strict=True) if own], 5)
    notes.append(f"Rows left out because their {name} is {words}: {failed[rows].sum():,}.")
    return np.asarray(failed[rows])


def feasibility(table: Table, place: int, name: str, strict: bool) -> Floats | None:
    """1 for a feasible design, 0 for another and nan where it is not known; or None for another column."""
    key = name_key(split_brackets(name)[0])
    is_good, is_bad, is_violation = (bool(own.fullmatch(key)) for own in (_GOOD, _BAD, _VIOLATION))
    if not (is_good or is_bad or is_violation or _STATUS.fullmatch(key)):
        return None
    cells, rows = table.distinct(place)
    if is_violation:
        return np.array(list(map(_within, cells)))[rows]
    if not (is_good or is_bad):
        broken = np.array([_VERDICTS.get(name_key(cell)) == 0 for cell in cells])
        return 1.0 - broken[rows] if broken.any() else None
    flags = [_flag(cell, is_bad) for cell in cells]
    if None in flags and strict and key.endswith("feasible"):
        problem = f"says neither yes nor no; write 1 or 0, or pass --ignore {name!r}"
        raise table.error(place, cells[flags.index(None)], problem)
    return None if None in flags or np.isnan(np.array(flags)).all() else np.array(flags)[rows]


def all_of(flags: Sequence[Floats], table: Table, notes: list[str]) -> Floats:
    """1 for each design that every column calls feasible."""
    broken, unknown = np.equal(flags, 0).any(axis=0), np.isnan(flags).any(axis=0)
    if broken.any():
        notes.append(f"Rows that are infeasible, and so never on the front: {broken.sum():,}.")
    if (unknown := unknown & ~broken).any():
        first = table.where(int(unknown.argmax()))
        notes.append(
            f"Rows not known to be feasible, and so not on the front: {unknown.sum():,}, as at {first}."
        )
    return np.asarray(~(broken | unknown), float)


def _flag(cell: str, inverted: bool) -> float | None:
    key = name_key(cell)
    if key in _BLANK or key == "-999" or is_error(cell):
        return 1.0 if inverted and not cell else np.nan
    if key in _VERDICTS or is_failure(cell):
        return _VERDICTS.get(key, 0.0)
    answer = float(key[0]) if re.fullmatch(r"[01]([.,]0*)?", key) else _ANSWERS.get(key)
    return 1 - answer if inverted and answer is not None else answer


def _within(cell: str) -> float:
    """Optuna writes a number or a list for its constraints, and holds a trial feasible if none is above 0."""
    text = re.sub(r"[\w.]*\(|[)\[\]]", "", cell) if cell.endswith((")", "]")) else cell.replace(",", ".")
    try:
        return float(np.max([float(part) for part in text.split(",") if part.strip()]) <= 0)
    except ValueError:
        return np.nan
