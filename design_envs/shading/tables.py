"""Tables of the two figures that need rays, for every form. The default ones ship; others are cached.

`python -m design_envs.shading` makes the shipped ones again.
"""

import contextlib
import functools
import hashlib
import io
import os
import sys
import zipfile
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from design_envs._support.files import ZIP_FAULTS, replacing
from design_envs._support.progress import progress_bars
from design_envs._support.threads import in_threads
from design_envs.core.arrays import Floats, Ints
from design_envs.shading import yearly
from design_envs.shading.assumptions import DATA, Assumptions, read_assumptions
from design_envs.shading.forms import FORMS, MIRROR_CLASS, TWIN
from design_envs.shading.physics import daylight, solar_factors

# Part of each table's name. Raise it when the physics changes, so that no cache outlives its code.
VERSION = 1


def solar_table(assumptions: Assumptions) -> Floats:
    """The mean of CF × SC2 over the windows, by form, window height and rotation."""
    return _stored(_solar_name(assumptions), lambda: compute_solar(assumptions))


def daylight_table(assumptions: Assumptions) -> Floats:
    """The daylit share of the floor, by form, window height and glazing."""
    return _stored(_daylight_name(assumptions), lambda: compute_daylight(assumptions))


def response_table(assumptions: Assumptions) -> Floats:
    """The `yearly.response` of half of the forms, by window height. It serves every climate."""
    heights = assumptions.window_heights

    def compute() -> Floats:
        sky = functools.partial(yearly.response, assumptions=assumptions)
        return _each_form(sky, np.arange(yearly.HALF), heights, "Sky on each form")

    return _stored(_name("response", assumptions.cell_size, assumptions.storey_height, heights), compute)


def compute_solar(assumptions: Assumptions) -> Floats:
    """Cast the rays for `solar_table`: once for a form and its twin."""
    table = np.empty((FORMS, len(assumptions.window_heights), assumptions.rotations))
    forms = np.flatnonzero(np.arange(FORMS) < TWIN)
    sun = functools.partial(solar_factors, rotations=assumptions.bearings, assumptions=assumptions)
    table[forms] = _each_form(sun, forms, assumptions.window_heights, "Sun on each form")
    table[TWIN[forms]] = np.roll(table[forms], assumptions.rotations // 2, axis=2)
    return table


def compute_daylight(assumptions: Assumptions) -> Floats:
    """Cast the rays for `daylight_table`: once for a form and its mirror images."""
    clarity = [glazing.transmittance for glazing in assumptions.glazings]

    def shares(form: int, height: float) -> list[float]:
        found = {value: daylight(form, height, value, assumptions) for value in set(clarity)}
        return [found[value] for value in clarity]

    forms, places = np.unique(MIRROR_CLASS, return_inverse=True)
    return np.asarray(_each_form(shares, forms, assumptions.window_heights, "Daylight in each form")[places])


def cache_folder() -> Path:
    """Where the tables of other buildings are kept: `DESIGN_ENVS_CACHE`, or else the user's cache folder."""
    import platformdirs

    return Path(os.environ.get("DESIGN_ENVS_CACHE") or platformdirs.user_cache_dir("design-envs"))


def _solar_name(given: Assumptions) -> str:
    return _name("solar", given.cell_size, given.storey_height, given.window_heights, given.rotations)


def _daylight_name(given: Assumptions) -> str:
    geometry = given.cell_size, given.storey_height, given.window_heights, given.sensor_height
    clarity = [glazing.transmittance for glazing in given.glazings]
    return _name("daylight", geometry, clarity, given.reflectances, given.sky_lux, given.target_lux)


def _name(kind: str, *inputs: object) -> str:
    return f"{kind}-v{VERSION}-{hashlib.sha256(repr(inputs).encode()).hexdigest()[:16]}.npz"


def _stored(name: str, compute: Callable[[], Floats]) -> Floats:
    if (DATA / name).is_file():
        return _read(DATA / name)
    with contextlib.suppress(OSError, *ZIP_FAULTS):
        return _read(cache_folder() / name)
    table = compute()
    with contextlib.suppress(OSError):
        _write(cache_folder() / name, table)
    return table


def _read(path: Path) -> Floats:
    with zipfile.ZipFile(path) as archive:
        # Read whole, so that its CRC is checked.
        table: Floats = np.load(io.BytesIO(archive.read("table.npy")))
    return table


def _write(path: Path, table: Floats) -> None:
    with replacing(path, cache=True) as scratch:
        np.savez(scratch, table=table)


def _each_form(
    figures: Callable[[int, float], ArrayLike], forms: Ints, heights: Sequence[float], description: str
) -> Floats:
    """Figures by form and window height, on every core."""
    rows = in_threads(lambda form: [figures(form, height) for height in heights], forms.tolist())
    with progress_bars() as bars:
        if bars.disable:  # a log or a notebook must still say why making an environment takes so long
            print(f"{description}...", file=sys.stderr)
        return np.array(list(bars.track(rows, len(forms), description=description)))


def remake_shipped_tables() -> None:
    """Cast every ray for the default building, and replace the tables in the package."""
    default = read_assumptions()
    fresh = {_solar_name(default): compute_solar(default), _daylight_name(default): compute_daylight(default)}
    for stale in DATA.glob("*.npz"):
        stale.unlink()
    for file_name, values in fresh.items():
        _write(DATA / file_name, values)
