"""Keep arrays that are slow to compute in the user's cache folder, named after their inputs."""

import contextlib
import hashlib
import io
import os
import zipfile
from collections.abc import Callable
from pathlib import Path

import numpy as np

from design_envs._support.files import ZIP_FAULTS, replacing
from design_envs.core.arrays import Floats


def cache_folder() -> Path:
    """`DESIGN_ENVS_CACHE`, or else the user's cache folder."""
    import platformdirs

    return Path(os.environ.get("DESIGN_ENVS_CACHE") or platformdirs.user_cache_dir("design-envs"))


def table_name(kind: str, version: int, *inputs: object) -> str:
    """A file name. Each input's `repr` must show all of it."""
    return f"{kind}-v{version}-{hashlib.sha256(repr(inputs).encode()).hexdigest()[:16]}.npz"


def cached(name: str, compute: Callable[[], Floats]) -> Floats:
    """The cached table, or else a new one, which is stored if the folder allows it."""
    with contextlib.suppress(OSError, *ZIP_FAULTS):
        return read_table(cache_folder() / name)
    table = compute()
    with contextlib.suppress(OSError):
        write_table(cache_folder() / name, table)
    return table


def read_table(path: Path) -> Floats:
    with zipfile.ZipFile(path) as archive:
        # Read whole, so that its CRC is checked.
        table: Floats = np.load(io.BytesIO(archive.read("table.npy")))
    return table


def write_table(path: Path, table: Floats) -> None:
    with replacing(path, cache=True) as scratch:
        np.savez(scratch, table=table)
