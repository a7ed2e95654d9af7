"""Read a catalogue from a CSV file or a workbook, with a row an option."""

import contextlib
from dataclasses import replace
from pathlib import Path

import numpy as np

from design_envs.condo.catalogue import FAMILIARITY, Catalogue
from design_envs.condo.names import IGNORED, Heading, direction_of, label_key, read_heading, usual_direction
from design_envs.condo.relations import read_exclusions, read_listings, smoothed_occurrence
from design_envs.core.arrays import Floats, Ints
from design_envs.core.typed import typed
from design_envs.tables import NoHeaderError, Table, is_workbook, name_key, read_table, sheet_names

MAX_OPTIONS = 1_000_000
MAX_METRICS = 100
MAX_FIGURE = 1e100
LISTINGS, EXCLUSIONS = "listings", "exclusions"
_COMPONENT = ("component", "components", "category")
_OPTION = ("option", "options", "alternative", "state")
_OCCURRENCE = ("occurrence", "occurrences", "occ")
_TOTALS = {"total", "totals", "subtotal", "grand_total", "sum"}


@typed
def read_catalogue(
    path: str | Path, listings: str | Path | None = None, exclusions: str | Path | None = None
) -> Catalogue:
    """Read a catalogue. A workbook may hold the two other tables as sheets "listings" and "exclusions"."""
    sheets = list(map(name_key, sheet_names(path))) if is_workbook(path) else []
    return with_tables(
        catalogue_of(_main_table(path, sheets)),
        listings or (path if LISTINGS in sheets else None),
        exclusions or (path if EXCLUSIONS in sheets else None),
    )


def with_tables(
    catalogue: Catalogue, listings: str | Path | None, exclusions: str | Path | None
) -> Catalogue:
    """A catalogue with more exclusions, and with its occurrence counted from listings."""
    if exclusions is not None:
        pairs = read_exclusions(catalogue, exclusions, _sheet(exclusions, EXCLUSIONS))
        catalogue = replace(catalogue, exclusions=np.unique(np.vstack([catalogue.exclusions, pairs]), axis=0))
    if listings is not None:
        projects = read_listings(catalogue, listings, _sheet(listings, LISTINGS))
        if len(projects):
            catalogue = replace(catalogue, listings=projects)
            catalogue = with_occurrence(catalogue, smoothed_occurrence(catalogue))
    return catalogue


def with_occurrence(catalogue: Catalogue, occurrence: Floats) -> Catalogue:
    """A catalogue with this occurrence, which is also its last metric, familiarity."""
    others = len(catalogue.metrics) - (FAMILIARITY in catalogue.metrics)
    return replace(
        catalogue,
        occurrence=occurrence,
        metrics=(*catalogue.metrics[:others], FAMILIARITY),
        figures=np.column_stack([catalogue.figures[:, :others], occurrence]),
        directions=np.append(catalogue.directions[:others], 1.0),
        units=(*catalogue.units[:others], ""),
    )


def _sheet(path: str | Path, name: str) -> str | None:
    return name if is_workbook(path) and name in map(name_key, sheet_names(path)) else None


def _main_table(path: str | Path, sheets: list[str]) -> Table:
    def is_header(keys: list[str]) -> bool:
        return not set(keys).isdisjoint(_COMPONENT) and not set(keys).isdisjoint(_OPTION)

    for sheet in sheets or [""]:
        if sheet not in (LISTINGS, EXCLUSIONS):
            with contextlib.suppress(NoHeaderError):
                return read_table(path, is_header, sheet=sheet or None)
    raise ValueError(f"{path} is no catalogue: it needs a header with 'component', 'option' and the metrics")


def _labels(table: Table, names: tuple[str, ...]) -> list[str]:
    return table.text(table.find(*names) or 0)


def _split_directions(table: Table) -> tuple[Table, list[Heading]]:
    """The rows that are options, and the headings with what a row of directions adds to them."""
    if len(table) > MAX_OPTIONS:
        raise ValueError(f"{table.source} has {len(table):,} options; the limit is {MAX_OPTIONS:,}")
    headings = list(map(read_heading, table.names))
    kept = np.ones(len(table), bool)
    for row, labels in enumerate(zip(_labels(table, _COMPONENT), _labels(table, _OPTION), strict=True)):
        if all(labels):
            continue
        label = label_key("".join(labels).rstrip(":"))
        ways = [direction_of(cells[row]) for cells in table.columns] if label in ("", "direction") else []
        for place, way in enumerate(ways):
            if way is not None:
                headings[place] = headings[place]._replace(direction=way)
        kept[row] = label not in _TOTALS and all(way is None for way in ways)
    if not kept.any():
        raise ValueError(f"{table.source} has a header but no options")
    return table.take(kept), headings


def catalogue_of(table: Table) -> Catalogue:
    table, headings = _split_directions(table)
    components, owners = _components(table)
    metrics = _metrics(table, headings)
    order = np.argsort(owners, kind="stable")
    options = _labels(table, _OPTION)
    sizes = np.bincount(owners)
    catalogue = Catalogue(
        components=components,
        options=tuple(options[row] for row in order),
        starts=np.concatenate([[0], np.cumsum(sizes)]),
        occurrence=1 / sizes[owners[order]],
        metrics=tuple(heading.name for heading in metrics.values()),
        figures=np.column_stack([_figures(table, place) for place in metrics])[order],
        directions=np.array([heading.direction for heading in metrics.values()]),
        units=tuple(heading.unit for heading in metrics.values()),
    )
    occurrence = _occurrence(table, headings, owners)
    return catalogue if occurrence is None else with_occurrence(catalogue, occurrence[order])


def _components(table: Table) -> tuple[tuple[str, ...], Ints]:
    """The components as first spelled, and the component of each row."""
    labels = _labels(table, _COMPONENT)
    keys = {label: label_key(label) for label in set(labels)}
    named = [keys[label] for label in labels if label]
    named_once = len(set(named)) == len(named)  # as merged cells leave them, above blanks
    components: dict[str, tuple[int, str]] = {}
    owners: list[int] = []
    seen: dict[tuple[int, str], int] = {}
    for row, (label, option) in enumerate(zip(labels, _labels(table, _OPTION), strict=True)):
        if not option or not (label or (named_once and owners)):
            raise ValueError(f"{table.where(row)}: the row names no {'component' if option else 'option'}")
        owners.append(
            components.setdefault(keys[label], (len(components), label))[0] if label else owners[-1]
        )
        if (first := seen.setdefault((owners[-1], label_key(option)), row)) != row:
            raise ValueError(
                f"{table.where(row)}: {option!r} repeats the option of line {table.lines[first]}"
            )
    return tuple(label for _, label in components.values()), np.array(owners)


def _metrics(table: Table, headings: list[Heading]) -> dict[int, Heading]:
    """The columns that are metrics. Other text is left alone, but a number never is without a word."""
    metrics: dict[int, Heading] = {}
    labels = (table.find(*_COMPONENT), table.find(*_OPTION))
    for place, heading in enumerate(headings):
        way = usual_direction(heading.name) if heading.direction is None else heading.direction
        if place in labels or heading.name in _OCCURRENCE or way == IGNORED:
            continue
        if way is None and not table.is_numeric(place):
            continue
        column = f"{table.source}, column {table.names[place] or place + 1!r}"
        if way is None or not heading.name:
            name = heading.name if heading.name.isidentifier() else "NAME"
            raise ValueError(
                f"{column}: say which way is better, by calling it '{name} (min)' or '{name} (max)', "
                f"or leave it out with '{name} (ignore)'"
            )
        if heading.name == FAMILIARITY or any(heading.name == other.name for other in metrics.values()):
            raise ValueError(f"{column}: the name {heading.name!r} is taken by another metric; rename it")
        metrics[place] = heading._replace(direction=way)
    if not 0 < len(metrics) <= MAX_METRICS:
        raise ValueError(f"{table.source} needs 1 to {MAX_METRICS} metrics, in columns such as 'cost (min)'")
    return metrics


def _figures(table: Table, place: int) -> Floats:
    figures = table.numbers(place)
    if abs(figures[row := int(np.abs(figures).argmax())]) > MAX_FIGURE:
        raise ValueError(f"{table.where(row, place)}: {figures[row]:g} is past the limit of {MAX_FIGURE:g}")
    return figures


def _occurrence(table: Table, headings: list[Heading], owners: Ints) -> Floats | None:
    """Shares as they are given, and counts as shares. A component with only blanks has equal shares."""
    places = [
        place
        for place, heading in enumerate(headings)
        if heading.name in _OCCURRENCE and heading.direction != IGNORED
    ]
    if len(places) > 1:
        raise ValueError(f"{table.source} has two columns of occurrence; remove one")
    if not places or np.isnan(given := table.numbers(places[0], missing=True)).all():
        return None
    totals = np.bincount(owners, np.nan_to_num(given, posinf=0))[owners]
    wrong = np.flatnonzero((np.isnan(given) & (totals > 0)) | (given < 0) | (given > MAX_FIGURE))
    if len(wrong):
        raise ValueError(
            f"{table.where(wrong[0], places[0])}: the cell needs a share or a count, from 0 up, "
            "unless the whole component's cells are blank"
        )
    shares = given / np.where(totals > 0, totals, 1) if np.nanmax(given) > 1 else given
    return np.where(totals > 0, shares, 1 / np.bincount(owners)[owners])
