"""The building's dimensions and materials, which users can replace."""

import dataclasses
import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from design_envs._support.files import read_toml
from design_envs.core.checks import number

DATA = Path(__file__).parent / "data"
VERSION = 1
MAX_DESIGNS = 20_000_000
MAX_WINDOWS = 1000


class Wall(NamedTuple):
    name: str
    u_value: float
    cost: float


class Glazing(NamedTuple):
    name: str
    u_value: float
    shading_coefficient: float
    transmittance: float
    cost: float


class Reflectances(NamedTuple):
    ceiling: float
    wall: float
    soffit: float
    floor: float
    roof: float
    ground: float


@dataclasses.dataclass(frozen=True)
class Assumptions:
    """The entries of `data/building.toml`. Make one with `read_assumptions`, which checks them."""

    cell_size: float
    storey_height: float
    window_heights: tuple[float, ...]
    rotations: int
    sky_lux: float
    target_lux: float
    sensor_height: float
    roof_u_value: float
    roof_cost: float
    soffit_cost: float
    walls: tuple[Wall, ...]
    glazings: tuple[Glazing, ...]
    reflectances: Reflectances

    @property
    def bearings(self) -> list[float]:
        """The rotations, in degrees clockwise."""
        return [360 * step / self.rotations for step in range(self.rotations)]

    def glazing(self, name: str) -> Glazing:
        """The glazing of this name."""
        return next(glazing for glazing in self.glazings if glazing.name == name)

    @property
    def rttv(self) -> float:
        """The roof's thermal transfer value in Singapore's code, with no skylights."""
        return 12.5 * self.roof_u_value


Changes = str | os.PathLike[str] | Mapping[str, Any] | None
Record = TypeVar("Record", Wall, Glazing, Reflectances)

_RANGES = {
    "cell_size": (2.0, 50.0),
    "storey_height": (2.0, 12.0),
    "transmittance": (0.0, 1.0),
    "shading_coefficient": (0.0, 1.2),
    "rotations": (2, 360),
    **dict.fromkeys(Reflectances._fields, (0.0, 0.95)),
}


def _read(path: Path) -> dict[str, Any]:
    if not (entries := read_toml(path)):
        raise ValueError(f"{path} has no entries; for the default building, give no file")
    return entries


_DEFAULTS = _read(DATA / "building.toml")


def read_assumptions(changes: Changes = None) -> Assumptions:
    """The default building with `changes`: a dict, or the path of a TOML file, of the entries that differ."""
    given = (
        _read(Path(changes)) if isinstance(changes, str | os.PathLike) else {} if changes is None else changes
    )
    _check_keys(given, list(_DEFAULTS), "the building", complete=False)
    entries = {**_DEFAULTS, **given}
    if entries.pop("version") != VERSION:
        raise ValueError(f"the building has version {given['version']!r}, but only {VERSION} is known")
    _check_keys(entries["reflectances"], Reflectances._fields, "reflectances", complete=False)
    lists = {
        "window_heights": tuple(_number(item, "window_heights") for item in _list(entries, "window_heights")),
        "walls": tuple(_record(Wall, item, "a wall") for item in _list(entries, "walls")),
        "glazings": tuple(_record(Glazing, item, "a glazing") for item in _list(entries, "glazings")),
        "reflectances": _record(Reflectances, {**_DEFAULTS["reflectances"], **entries["reflectances"]}, ""),
    }
    plain: dict[str, Any] = {key: _number(value, key) for key, value in entries.items() if key not in lists}
    if plain["rotations"] % 2:
        raise ValueError(f"rotations must be an even count of steps, not {plain['rotations']:g}")
    assumptions = Assumptions(**{**plain, **lists, "rotations": int(plain["rotations"])})
    _check_together(assumptions)
    return assumptions


def _check_together(assumptions: Assumptions) -> None:
    heights, storey = assumptions.window_heights, assumptions.storey_height
    if list(heights) != sorted(set(heights)) or heights[0] <= 0 or heights[-1] > storey:
        raise ValueError(f"window_heights must rise, from above 0 to at most the storey's {storey:g} m")
    if assumptions.sensor_height >= storey - 0.01:
        raise ValueError(f"sensor_height must be below the storey's {storey:g} m")
    for materials in (assumptions.walls, assumptions.glazings):
        names = [material.name for material in materials]
        if len(set(names)) < len(names):
            raise ValueError(f"two materials are named {max(names, key=names.count)!r}")
    if len(heights) * len(assumptions.glazings) > MAX_WINDOWS:
        raise ValueError(f"window heights times glazings must be at most {MAX_WINDOWS:,}")
    designs = 256 * len(heights) * len(assumptions.walls) * len(assumptions.glazings) * assumptions.rotations
    if designs > MAX_DESIGNS:
        raise ValueError(f"these choices make {designs:,} designs, and the limit is {MAX_DESIGNS:,}")


def _check_keys(given: object, known: Sequence[str], what: str, complete: bool) -> None:
    if not isinstance(given, Mapping):
        raise ValueError(f"{what} must be a table of {', '.join(known)}, not {given!r}")
    if unknown := [key for key in given if key not in known]:
        raise ValueError(f"{what} has no entry {unknown[0]!r}; its entries are {', '.join(known)}")
    if complete and (missing := [key for key in known if key not in given]):
        raise ValueError(f"{what} lacks {missing[0]!r}: {dict(given)}")


def _list(entries: Mapping[str, Any], key: str) -> Sequence[Any]:
    items = entries[key].tolist() if hasattr(entries[key], "tolist") else entries[key]
    if not isinstance(items, list | tuple) or not items:
        raise ValueError(f"{key} must be a list with at least one item, not {items!r}")
    return items


def _record(kind: type[Record], given: Any, what: str) -> Record:
    _check_keys(given, kind._fields, what, complete=True)
    return kind._make(
        _name(given[key]) if key == "name" else _number(given[key], key) for key in kind._fields
    )


def _name(value: object) -> str:
    if not isinstance(value, str) or not value.strip() or not value.isprintable():
        raise ValueError(f"a material's name must be printable text, not {value!r}")
    return value


def _number(value: object, key: str) -> float:
    return number(key, value, *_RANGES.get(key, (0.0, 1e12)))
