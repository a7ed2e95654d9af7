"""Turn a CSV file, a workbook or a data frame into a `Population`."""

import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np

from design_benchmarks.explorer.columns import Column, Role, category
from design_benchmarks.explorer.headers import Header, Roles, parse_headers
from design_benchmarks.explorer.model import FEASIBLE, Model, OtherModelError
from design_benchmarks.explorer.population import Population
from design_benchmarks.explorer.recognition import ModelSource, check_figures, find_model
from design_envs.core import checks
from design_envs.core.arrays import Array, Bools, Ints
from design_envs.tables import NoHeaderError, Table, name_key, read_table, table_of

if TYPE_CHECKING:
    import pandas as pd

Source: TypeAlias = "str | os.PathLike[str] | pd.DataFrame"

MAX_COLUMNS = 200
ADDED = ("cluster", "pareto_front")  # columns that the explorer writes, and so replaces
_SUMMARY = re.compile(r"(grand |sub-?)?(totals?|sum|average|mean|median):?", re.IGNORECASE)
_FLAGS = {"1": 1.0, "1.0": 1.0, "true": 1.0, "yes": 1.0, "0": 0.0, "0.0": 0.0, "false": 0.0, "no": 0.0}


def read_population(
    source: Source,
    roles: Roles,
    model: ModelSource,
    model_options: Mapping[str, Any],
    sheet: str | None,
    decimal: str | None,
) -> Population:
    """Read designs. Repeated designs count once, and those with a blank figure are left out."""
    if isinstance(source, str | os.PathLike):
        table, title = _read(Path(source), roles, sheet, decimal), Path(source).stem
    else:
        table, title = _table_of(source), "Designs"
    if len(table.names) > MAX_COLUMNS:
        raise ValueError(f"{table.source} has {len(table.names):,} columns; the limit is {MAX_COLUMNS}")
    if not len(table):
        raise ValueError(f"{table.source} has no designs below its header")
    headers = parse_headers(table.names, table.source)
    roles, notes = roles.among([header.name for header in headers]), list[str]()
    while _ends_in_summary(table):
        notes.append(f"The totals or averages at {table.where(len(table) - 1)} are left out.")
        table = table.take(np.arange(len(table) - 1))
    columns = _columns(table, headers, roles, notes)
    if model is None:  # whose own choices may differ in letter case alone
        columns = [_spelled_alike(column, notes) for column in columns]
    columns, found = _with_model(columns, model, model_options, notes)
    columns = [_overruled(column, roles, found) for column in columns]
    if not any(column.role == "output" for column in columns):
        raise ValueError(
            f"{table.source} has no column of performance: start its header with out:, or name it "
            f"with --minimize or --maximize. The columns are {', '.join(map(repr, table.names))}"
        )
    rows = np.flatnonzero(_complete(columns, table, notes))
    distinct = rows[_first_of_each(columns, rows)]
    if len(distinct) < len(rows):
        notes.append(f"Repeated designs count once: {len(rows):,} rows hold {len(distinct):,} designs.")
    return Population(title, tuple(columns), found, tuple(notes)).take(distinct)


def _read(path: Path, roles: Roles, sheet: str | None, decimal: str | None) -> Table:
    named = {name_key(Header.parse(name).name) for name in roles.names()}

    def is_header(keys: list[str]) -> bool:
        headers = [Header.parse(key) for key in keys if key]
        return len(headers) > 1 and any(header.role or header.name.strip("_") in named for header in headers)

    try:
        return read_table(path, is_header, sheet=sheet, decimal=decimal)
    except NoHeaderError:
        return read_table(path, sheet=sheet, decimal=decimal)


def _table_of(frame: "pd.DataFrame") -> Table:
    if not hasattr(frame, "columns"):
        checks.refuse("designs", "a path or a data frame", frame)
    return table_of(frame)


def _ends_in_summary(table: Table) -> bool:
    """Whether the last row is labelled as a total, in a column that does not otherwise use the word."""
    return len(table) > 2 and any(
        _SUMMARY.fullmatch(cells[-1]) and not (cells[:-1] == cells[-1]).any()
        for cells in list(table.columns)[:2]
    )


def _columns(table: Table, headers: Sequence[Header], roles: Roles, notes: list[str]) -> list[Column]:
    said = [roles.of(header.name) or header for header in headers]
    inputs_named = any(header.role == "input" for header in said)
    columns, assumed = [], []
    for place, (name, role, direction) in enumerate(said):
        if role is None and name in ADDED:
            continue
        if name_key(name) == FEASIBLE and set(map(str.lower, set(table.text(place)))) <= set(_FLAGS):
            flags = np.array([_FLAGS[cell.lower()] for cell in table.text(place)])
            columns.append(Column(FEASIBLE, "note", flags))
            continue
        if role is None and not inputs_named and not _is_label(table, place):
            role = "input"
            assumed.append(name)
        column = _column(table, place, name, role or "note", name in roles.categories)
        columns.append(replace(column, direction=direction))
    if assumed:
        notes.append(f"No inputs were named, so these are taken as inputs: {', '.join(assumed)}.")
    return columns


def _is_label(table: Table, place: int) -> bool:
    """Whether a column only tells rows apart: distinct names, or a count."""
    cells = table.text(place)
    if not table.is_numeric(place):
        return len(set(cells)) == len(cells)
    return any(cells == list(map(str, range(first, first + len(cells)))) for first in (0, 1))


def _column(table: Table, place: int, name: str, role: Role, coded: bool) -> Column:
    if role != "note" and not coded and table.is_numeric(place):
        return Column(name, role, table.numbers(place, missing=True))
    return category(name, "feature" if role == "output" else role, table.text(place))


def _spelled_alike(column: Column, notes: list[str]) -> Column:
    """A category in which "Tin" and "tin" are one level, under its commonest spelling."""
    if column.levels is None or column.role == "note":
        return column
    places, usual = column.values.astype(int), dict[str, str]()
    for level in (column.levels[place] for place in np.argsort(-np.bincount(places), kind="stable")):
        if (first := usual.setdefault(name_key(level), level)) != level:
            example = f"{level[:60]!r} counts as {first[:60]!r}"
    if len(usual) == len(column.levels):
        return column
    notes.append(f"In {column.name!r}, letter case and spacing are ignored: {example}.")
    spellings = np.array([usual[name_key(level)] for level in column.levels], object)
    merged = category(column.name, column.role, spellings[places].tolist())
    return replace(column, values=merged.values, levels=merged.levels)


def _with_model(
    columns: list[Column], source: ModelSource, options: Mapping[str, Any], notes: list[str]
) -> tuple[list[Column], Model | None]:
    if (model := find_model(source, options, columns)) is None:
        return columns, None
    try:
        adopted = model.adopt(columns)
        check_figures(model, adopted)
    except OtherModelError as error:
        if source is not None or options:
            raise
        notes.append(f"Exemplars are real designs, and none is drawn, because {error}.")
        return columns, None
    return adopted, model


def _overruled(column: Column, roles: Roles, model: Model | None) -> Column:
    changes: dict[str, Any] = {"period": 360.0, "unit": "°"} if column.name in roles.circular else {}
    if said := roles.of(column.name):
        if model and (said.role == "input") != (column.role == "input"):
            raise ValueError(f"the model settles its own inputs, so {column.name!r} must keep its role")
        changes |= {"role": said.role, "direction": said.direction}
    column = replace(column, **changes)
    if column.levels is not None and (column.role == "output" or column.direction or column.period):
        raise ValueError(f"the column {column.name!r} must hold numbers, not {column.levels[-1][:60]!r}")
    return column


def _complete(columns: list[Column], table: Table, notes: list[str]) -> Bools:
    """The rows with every figure. A failed simulation leaves a blank; a blank input is allowed."""
    complete, first = np.ones(len(table), bool), ""
    for column in columns:
        broken = np.isinf(column.values) if column.role in ("input", "note") else ~np.isfinite(column.values)
        if broken.any() and not first:
            first = f"{table.where(int(broken.argmax()))}, column {column.name!r}"
        complete &= ~broken
    if not complete.any():
        raise ValueError(f"every design has a blank or infinite figure, as at {first}")
    if first:
        notes.append(f"Rows left out for a blank or infinite figure: {(~complete).sum():,}, as at {first}.")
    return complete


def _first_of_each(columns: list[Column], rows: Array) -> Ints:
    """Where inputs tell designs apart, a name or a run number does not."""
    if any(column.role == "input" for column in columns):
        columns = [column for column in columns if column.role != "note" or column.name == FEASIBLE]
    values = np.column_stack([column.values[rows] + 0.0 for column in columns])  # -0 becomes 0
    _, first = np.unique(values.view(f"V{values.strides[0]}").ravel(), return_index=True)
    return np.sort(first)
