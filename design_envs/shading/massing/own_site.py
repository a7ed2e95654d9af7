"""Read a user's site: a plot, its neighbours, its weather and the client's weights."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np

from design_envs._support.files import read_toml
from design_envs.core import checks
from design_envs.core.arrays import Floats, Ints
from design_envs.light import Neighbour
from design_envs.shading.massing.levels import CELL, OBJECTIVES, USUAL_WEIGHTS, Level
from design_envs.shading.massing.model import Model, Setting, Site, model_of
from design_envs.shading.massing.rays import windows_of
from design_envs.weather import BUILT_IN, read_weather

MAX_SITE_NEIGHBOURS = 500
OwnSite: TypeAlias = Mapping[str, Any] | str | os.PathLike[str]

_REQUIRED = ("plot", "weather", "cells")
_OPTIONAL = ("storeys", "rotation", "neighbours", "keep_clear", "weights", "bay", "storey_height")
_COLUMNS = ("west", "east", "south", "north", "height")
_HAIR = 1e-6  # metres


def read_site(given: OwnSite, level: Level) -> tuple[Setting, Model, Site, int]:
    """The setting, the model and the one site of a dict or a TOML file, and the number of cells to place."""
    if isinstance(given, Mapping):
        entries, folder = dict(given), Path()
    else:
        entries, folder = read_toml(Path(given)), Path(given).parent
    _check_keys("the site", entries, _REQUIRED, _OPTIONAL)
    bay = checks.number("bay", entries.get("bay", CELL[0]), 2, 30)
    cell = np.array([bay, bay, checks.number("storey_height", entries.get("storey_height", CELL[2]), 2, 30)])
    storeys = checks.whole_number(
        "storeys, at this level,", entries.get("storeys", level.shape[2]), 1, level.shape[2]
    )
    sides = checks.numbers("plot", entries["plot"], bay)
    if sides.shape != (2,):
        checks.refuse("plot", "a width and a depth in metres", entries["plot"])
    bays = ((sides + _HAIR) // bay).astype(int)
    if (bays > level.shape[:2]).any():
        raise ValueError(
            f"the plot is {bays[0]} by {bays[1]} bays of {bay:g} m, and this level holds {level.shape[0]} by "
            f"{level.shape[1]}: choose a larger level or a wider bay"
        )
    plot = np.append(sides, storeys * cell[2])

    corners = np.indices(level.shape[:2]).reshape(2, -1).T
    columns = ((corners[..., None] + [0, 1]) * bay).reshape(-1, 4)
    clear = _boxes("keep_clear", entries.get("keep_clear", []), ("x", "y"))
    limits = storeys * ((corners < bays).all(axis=1) & ~_overlaps(columns, clear).any(axis=1))
    if not limits.any():
        raise ValueError("keep_clear leaves no room to build")
    count = checks.whole_number("cells, on this plot,", entries["cells"], 1, int(limits.sum()))

    around = entries.get("neighbours", [])
    if isinstance(around, str | os.PathLike):
        around = _neighbour_rows(folder / checks.path("neighbours", around))
    boxes = _boxes("neighbours", around, ("x", "y", "height"))
    if (inside := _overlaps(np.array([[0, plot[0], 0, plot[1]]]), boxes)).any():
        raise ValueError(
            f"neighbour {inside.argmax() + 1} overlaps the plot, "
            f"which runs from (0, 0) to ({plot[0]:g}, {plot[1]:g})"
        )
    weather = entries["weather"]
    if isinstance(weather, str) and weather not in BUILT_IN and (folder / weather).is_file():
        weather = folder / weather
    rotations = np.array([checks.number("rotation", entries.get("rotation", 0), -360, 360) % 360])
    windows = windows_of(boxes, plot, cell)
    setting = Setting(
        level.shape, cell, plot, boxes, boxes[:, 4:], windows, [read_weather(weather)], rotations
    )
    model = model_of(setting)
    model = model._replace(hidden=np.bitwise_or.reduce(model.hidden, keepdims=True))
    # The observation shows the neighbours as the tallest on each of the level's lots.
    on_lots = (_overlaps(level.lots(plot, cell), boxes) * boxes[:, 4]).max(axis=1, initial=0) / cell[2]
    site = Site(0, 0, _weights(entries.get("weights")), on_lots.round().astype(np.int64), limits)
    return setting, model, site, count


def _check_keys(
    name: str, entries: Mapping[str, Any], required: tuple[str, ...], optional: tuple[str, ...]
) -> None:
    if unknown := [key for key in entries if key not in required + optional]:
        raise ValueError(f"{name} has no entry {unknown[0]!r}; it has {', '.join(required + optional)}")
    if missing := [key for key in required if key not in entries]:
        raise ValueError(f"{name} needs {' and '.join(missing)}")


def _weights(given: Any) -> Ints:
    weights = checks.named("weights", given)
    _check_keys("weights", weights, (), OBJECTIVES)
    usual = dict(zip(OBJECTIVES, np.divide(USUAL_WEIGHTS, 100), strict=True))
    asked = np.array(
        [checks.number(f"the weight of {name}", weight, 0, 10) for name, weight in (usual | weights).items()]
    )
    hundredths: Ints = (100 * asked).round().astype(np.int64)
    if not hundredths.any():
        raise ValueError("at least one weight must be 0.01 or more")
    return hundredths


def _neighbour_rows(path: Path) -> list[dict[str, Any]]:
    """A table's lengths may have units, in the header or in the cells."""
    from design_envs.tables import name_key, read_table, split_brackets
    from design_envs.tables.units import in_base_unit, is_unit

    table = read_table(path)
    names, columns = [name_key(split_brackets(name)[0]) for name in table.names], []
    for name in _COLUMNS:
        if names.count(name) != 1:
            raise ValueError(f"{table.source} needs one column each of {', '.join(_COLUMNS)}: see {name}")
        place = names.index(name)
        remarks = [remark[1:-1] for remark in split_brackets(table.names[place])[1]]
        unit = table.unit(place) or next(filter(is_unit, remarks), "m")
        base, size = in_base_unit(unit)
        if base != "m":
            raise ValueError(f"{table.source}: {name} must be a length, and {unit} is none")
        columns.append(table.numbers(place) * size)
    return [{"x": row[:2], "y": row[2:4], "height": row[4]} for row in np.transpose(columns).tolist()]


def _boxes(name: str, given: Any, keys: tuple[str, ...]) -> Floats:
    entries, boxes = checks.listed(name, given), []
    if len(entries) > MAX_SITE_NEIGHBOURS:
        raise ValueError(f"{name} has {len(entries):,} entries, and the limit is {MAX_SITE_NEIGHBOURS}")
    for number, entry in enumerate(entries, 1):
        where = f"entry {number} of {name}"
        _check_keys(where, checks.named(where, entry), keys, ())
        try:
            box = Neighbour(entry["x"], entry["y"], entry.get("height", 1))
        except ValueError as error:
            raise ValueError(f"{where}: {error}".replace("a neighbour's ", "")) from None
        boxes.append([*box.x, *box.y, box.height])
    return np.array(boxes, float).reshape(-1, 5)


def _overlaps(some: Floats, others: Floats) -> Any:
    """For each pair of boxes, whether their plans overlap."""
    ends = np.minimum(some[:, None, 1:4:2], others[:, 1:4:2])
    return (ends - np.maximum(some[:, None, 0:4:2], others[:, 0:4:2]) > _HAIR).all(axis=2)
