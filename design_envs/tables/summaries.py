"""Find the rows of totals, averages and the like, which people put below or between their data."""

import contextlib
import itertools
import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from design_envs.core.arrays import Bools, Ints
from design_envs.tables.account import listed
from design_envs.tables.table import Table

# Words that can only label a summary, and then, by pandas' name for each statistic, those that may also name
# a design or an option, as "Average" and "Total heat recovery" do.
_WORDS = {
    "certain": r"sub[- ]?totals?|grand total|zwischensumme|sous-total|(?:st|std|standard)[. _]*"
    r"(?:dev(?:iation)?|err(?:or)?)(?:\.?[ps])?|variance",
    "sum": r"totals?|sum|summe|gesamt|totale|totaal|σ",  # noqa: RUF001
    "mean": r"average|avg|mean|mittelwert|moyenne",
    "median": "median",
    "min": "min|minimum",
    "max": "max|maximum",
    "count": "count",
    "std": "sd|std",
    "other": r"range|spread|iqr|cv|n|var|mode|best|worst|q[13]|p\d\d|quartile|(?:25|50|75)%",
}
_LABEL = re.compile("|".join(rf"(?P<{name}>(?<!\w)(?:{words})(?!\w))" for name, words in _WORDS.items()))
_STEMS = "tota sum gesamt σ av mea med min mit max count dev err std sd varia moy range best".split()  # noqa: RUF001, SIM905


class Summaries(NamedTuple):
    """What `find_summaries` found.

    Attributes:
        rows: True for each row that sums up others.
        doubtful: The label of each row that is named like a summary, but whose figures are none.
        notes: A sentence on the rows that sum up others, if there are any.
    """

    rows: Bools
    doubtful: dict[int, str]
    notes: list[str]


def is_summary(label: str) -> bool:
    """Tell whether a label may be that of a summary row.

    Args:
        label: A row's first cell.

    Returns:
        True for such as "Total", "Wall subtotal", "Average:" and "StDev".
    """
    match = _LABEL.search(label.casefold())
    if match is None or match.lastgroup == "other":
        return False
    return _is_whole(match) or match.lastgroup in ("certain", "sum", "mean")


def find_summaries(table: Table, labels: Sequence[int], groups: Ints | None = None) -> Summaries:
    """Find the rows that sum up others.

    A word such as "Subtotal" settles it. One such as "Average" needs more: that it stands among numbers,
    that the row lacks a label that all others have, or that its figures are that statistic of the others.

    Args:
        table: The table.
        labels: The places of the columns in which such a word may stand.
        groups: For each row, the group that a subtotal would cover. By default, the rows since the last.

    Returns:
        The summary rows, and those that are in doubt.
    """
    labels, once = [place for place in labels if table.plain[place] is None], groups is None
    found = {row: (place, match) for place in labels for row, match in _labelled(table, place, once)}
    unlabelled = [row for row in _unlabelled_foot(table) if once and row not in found]
    rows, ordinary = np.zeros(len(table), bool), np.ones(len(table), bool)
    if not found and not unlabelled:
        return Summaries(rows, {}, [])
    # A weak word, such as "Range", counts only right below another.
    for row in sorted(found):
        if found[row][1].lastgroup == "other" and not (row - 1 in found and _is_whole(found[row][1])):
            del found[row]
    ordinary[[*found, *unlabelled]] = False
    data = table.take(ordinary)
    numeric = {place for place in labels if data.is_numeric(place)}
    required = [place for place in labels if len(data) and all(data.columns[place])]
    for row, (place, match) in found.items():
        lacking = any(not table.columns[own][row] for own in required if own > place or _is_whole(match))
        certain = match.lastgroup == "certain" and (_is_whole(match) or "total" in match[0])
        rows[row] = certain or (is_summary(match.string) and (place in numeric or lacking))
    runs = np.cumsum(ordinary & ~np.roll(ordinary, 1), dtype=np.int64) if groups is None else groups
    claims = [(row, str(match.lastgroup)) for row, (_, match) in found.items() if not rows[row]]
    claims += itertools.product(unlabelled, ("sum", "mean", "std", "median", "min", "max"))
    rows[_computed(table, claims, ordinary, runs) if claims else []] = True
    for row in sorted(found):
        rows[row] |= row > 0 and rows[row - 1] and runs[row] == runs[row - 1] and _is_whole(found[row][1])

    names = {row: table.columns[place][row] for row, (place, _) in found.items()}
    left = [f"{names.get(row, '')!r} (line {table.lines[row]})" for row in np.flatnonzero(rows).tolist()]
    doubtful = {row: names[row] for row in names if not rows[row] and is_summary(names[row])}
    return Summaries(rows, doubtful, [f"Left out as totals or averages: {listed(left)}."] * bool(left))


def _unlabelled_foot(table: Table) -> range:
    """The last few rows, if they alone have an empty first cell."""
    first = table.plain[0]
    blank = np.flatnonzero(table.columns[0] == "" if first is None else np.isnan(first))
    is_foot = 0 < len(blank) <= 10 and blank[0] == len(table) - len(blank) > 1
    return range(blank[0], len(table)) if is_foot else range(0)


def _is_whole(match: re.Match[str]) -> bool:
    return match[0] == re.sub(r"\(.*\)", "", match.string).strip(" .:*=")


def _labelled(table: Table, place: int, once: bool) -> list[tuple[int, re.Match[str]]]:
    """With `once`, a word other than "total" that recurs is a level of a category, as in low, mean, max."""
    joined = "\n".join(table.text(place)).casefold()
    if not any(all(letter in joined for letter in stem) and stem in joined for stem in _STEMS):  # for speed
        return []
    cells, places = table.distinct(place) if once else (table.text(place), np.arange(len(table)))
    counts, is_category = np.bincount(places), once and not table.is_numeric(place)
    matches = {
        code: match
        for code, cell in enumerate(cells)
        if (match := _LABEL.search(cell.casefold()))
        and not (is_category and counts[code] > 1 and match.lastgroup not in ("certain", "sum"))
    }
    return [(row, matches[places[row]]) for row in np.flatnonzero(np.isin(places, list(matches))).tolist()]


def _computed(table: Table, claims: list[tuple[int, str]], ordinary: Bools, groups: Ints) -> list[int]:
    """The rows that hold their statistic of their group or of the whole table, and lie at an end of it."""
    import pandas as pd

    figures = {}
    for place in filter(table.is_numeric, range(len(table.names))):
        with contextlib.suppress(ValueError):
            figures[place] = table.numbers(place, missing=True, skip=bool)
    frame, found = pd.DataFrame(figures, index=range(len(table))), []
    for owners in (groups, np.zeros_like(groups)) if figures else ():
        members = frame[ordinary].groupby(owners[ordinary])
        ends = pd.Series(np.flatnonzero(ordinary)).groupby(owners[ordinary]).agg(["min", "max"])
        for statistic in {own for _, own in claims} - {"certain", "other"}:
            rows = np.array([row for row, own in claims if own == statistic])
            given, due = frame.to_numpy()[rows], members.agg(statistic).reindex(owners[rows]).to_numpy(float)
            first, last = ends.reindex(owners[rows]).to_numpy(float).T
            rounded = [due.round(digits) for digits in range(4)] * (statistic not in ("min", "max"))
            is_near = np.isclose(given, due, rtol=0.05)
            agreeing = (np.isclose(given, [due, *rounded], rtol=1e-3).any(axis=0) & is_near).sum(axis=1)
            share = agreeing / np.maximum(np.isfinite(given).sum(axis=1), 1)
            may_lead = (owners is groups) | ~np.isin(groups[rows], groups[ordinary])
            outside = (((rows < first) & may_lead) | (rows > last)) & ((first < last) | (statistic == "sum"))
            found += rows[outside & (share > (0.5 if rounded else 0.99))].tolist()
    return found
