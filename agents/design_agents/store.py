"""The file in which an agent or a fitted model is kept: JSON and arrays in one `.npz`, with no pickles."""

import io
import json
import zipfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from design_envs._support.files import ZIP_FAULTS, replacing
from design_envs.core.arrays import Array

MAX_UNPACKED_BYTES = 4_000_000_000
_HEADER = "header.json"


def write_store(
    path: str | Path, kind: str, version: int, header: Mapping[str, Any], arrays: Mapping[str, Array]
) -> None:
    """Write the whole file, or leave the old one as it was."""
    text = json.dumps({"format": f"design-envs {kind}", "version": version, **header}, indent=1)
    with replacing(path) as scratch, zipfile.ZipFile(scratch, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(_HEADER, text)
        for name, array in arrays.items():
            with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                np.save(member, array, allow_pickle=False)


def read_store(path: str | Path, kind: str, version: int) -> tuple[dict[str, Any], dict[str, Array]]:
    """The header and the arrays of a file of this kind, in `version` or an earlier one."""
    file = Path(path).open("rb")  # noqa: SIM115
    try:
        with file, zipfile.ZipFile(file) as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_BYTES:
                raise ValueError(f"it unpacks to over {MAX_UNPACKED_BYTES:,} bytes, which is the limit")
            header = json.loads(archive.read(_HEADER))
            if header["format"] != f"design-envs {kind}":
                raise ValueError(f"its format is {header['format']!r}")
            if header["version"] > version:
                raise ValueError(f"it has format version {header['version']}: upgrade design-envs")
            # Each is read whole, so that its CRC is checked. Numpy loads no pickles unless it is asked to.
            members = [name for name in archive.namelist() if name.endswith(".npy")]
            arrays = {name[:-4]: np.load(io.BytesIO(archive.read(name))) for name in members}
    except (*ZIP_FAULTS, MemoryError, TypeError, OSError) as error:  # a damaged offset fails in `seek`
        raise ValueError(f"{path} cannot be read as a saved {kind}: {error}") from error
    return header, arrays
