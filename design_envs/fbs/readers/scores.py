"""Designers' scores: from a file, from the logs, or by the Q-learning paper's equation 5."""

import functools
import math
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from design_envs.core.arrays import Floats
from design_envs.fbs.readers import columns
from design_envs.fbs.readers.people import Person
from design_envs.fbs.readers.trail import counted_at, person_key
from design_envs.tables import ColumnUse, NoHeaderError, describe_columns, name_key, read_table

PAPER_BUDGET = 200_000.0
_DESIGNER = (*columns.NAMES["designer"], "folder name id")
_FIGURES = {"energy": ("net_energy annual_net_energy ane", "energy"), "cost": ("cost",)}


class Scores(NamedTuple):
    values: Floats  # for each person, or nan
    how: list[str]
    notes: list[str]


def performance(budget: float, net_energy: float, cost: float) -> float:
    """Budget × yearly net energy produced ÷ cost, or nan without a cost."""
    return budget * net_energy / cost if cost > 0 else math.nan


def logged_scores(people: Sequence[Person], budget: float) -> Scores:
    """The last score that each person's logs give, or else one from their last energy and last cost.

    A building's net energy and its panels' yield cannot be compared, so all are scored on the commoner one.
    """

    def last(values: Iterable[float]) -> float:
        return next((value for value in reversed(list(values)) if math.isfinite(value)), math.nan)

    given = np.array([last(trail.score for trail, _ in person.work) for person in people])
    building, panels, cost = (
        np.array([last(getattr(reading, figure) for _, reading in person.work) for person in people])
        for figure in ("building_energy", "panel_yield", "cost")
    )
    is_farm = (np.isfinite(panels) & np.isnan(building)).sum() > np.isfinite(building).sum()
    (energy, other), name = (
        ((panels, building), "panels' yield") if is_farm else ((building, panels), "building's net energy")
    )
    computed = np.array([performance(budget, *pair) for pair in zip(energy, cost, strict=True)])
    how = [f"Scores are the budget × the {name} ÷ cost."] * bool(np.isfinite(computed).any())
    lacking = int((np.isnan(given) & np.isnan(energy) & np.isfinite(other)).sum())
    notes = [f"Designers who have no score, as their logs lack the {name}: {lacking}."] * bool(lacking)
    return Scores(np.where(np.isfinite(given), given, computed), how, notes)


def read_scores(
    path: str | Path, people: Sequence[str], labels: Sequence[str], budget: float, given: Mapping[str, str]
) -> Scores:
    """Each person's score. The file names people as the logs do or, throughout, by a report's `labels`."""
    try:
        table = read_table(path, functools.partial(_is_header, given=given), private=True)
    except NoHeaderError:
        raise ValueError(
            f'{path}: a scores file needs the columns "designer" and "score" (or "energy" and "cost")'
        ) from None
    options = [place for tier in columns.candidates(table, "designer", _DESIGNER) for place in tier]
    options = [
        place for place, key in enumerate(table.keys) if key == name_key(given.get("designer", "?"))
    ] + options
    for names in people, labels:
        matches = {place: _matches(table.text(place), names) for place in options}
        who = max(options, key=lambda place: len(set(matches[place]) - {-1}), default=-1)
        if (owners := np.array(matches.get(who, []), int)).max(initial=-1) >= 0:
            break
    else:
        raise ValueError(
            f"{path} names none of the logs' designers; name them as their folders or designer column do"
        )
    strangers, table = table.lines[owners < 0], table.take(owners >= 0)

    places = {"score": columns.find(table, "score", given)}
    if places["score"] is None:
        places = {role: columns.find(table, role, {}, names) for role, names in _FIGURES.items()}
    used = {role: place for role, place in places.items() if place is not None}
    if len(used) < len(places):
        raise ValueError(f'{path}: a scores file needs a "score" column, or "energy" and "cost"')
    figures = zip(*(table.numbers(place, missing=True) for place in used.values()), strict=True)
    scores = np.full(len(people), np.nan)
    for row, (owner, own) in enumerate(zip(owners[owners >= 0], figures, strict=True)):
        if math.isfinite(value := own[0] if len(own) == 1 else performance(budget, *own)):
            if np.isfinite(scores[owner]) and scores[owner] != value:
                raise ValueError(f"{table.where(row)}: this designer has another score above")
            scores[owner] = value
    uses = (
        ColumnUse(table.names[place], role.capitalize()) for role, place in ({"designer": who} | used).items()
    )
    notes = [f"The scores file has {counted_at(strangers, 'row')} for nobody in the logs."] * bool(
        len(strangers)
    )
    return Scores(scores, [describe_columns("the scores file", uses)], notes)


def _matches(cells: list[str], names: Sequence[str]) -> list[int]:
    """Each cell's place among the names, or -1."""
    places = {person_key(name): place for place, name in enumerate(names)}
    unpadded = {key.lstrip("0"): place for key, place in places.items() if key.isdecimal()}  # 007 becomes 7
    keys = map(person_key, cells)
    return [places.get(key, unpadded.get(key.lstrip("0"), -1) if key.isdecimal() else -1) for key in keys]


def _is_header(keys: list[str], given: Mapping[str, str]) -> bool:
    named = {role for role, name in given.items() if name_key(name) in keys}
    has_score = "score" in named or columns.has(keys, columns.NAMES["score"])
    has_figures = all(columns.has(keys, names) for names in _FIGURES.values())
    return ("designer" in named or columns.has(keys, _DESIGNER)) and (has_score or has_figures)
