"""Read JSON Lines, or a JSON list of objects, as a table."""

import io
import json
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from design_envs._support.files import read_bytes
from design_envs.tables import Table, table_of
from design_envs.tables.reading import MAX_BYTES

MAX_FIELDS = 1_000


def read_json_rows(path: Path) -> Table:
    """A row for each object. {"user": {"id": 1}} gives the column "user id"; damaged lines are `skipped`."""
    text = read_bytes(path, MAX_BYTES, "a table").decode("utf-8-sig", "backslashreplace")
    whole = _parsed(text) if text.lstrip().startswith("[") else None
    if isinstance(whole, list):
        objects = dict(enumerate(whole, 1))
    else:
        lines = enumerate(io.StringIO(text, newline=None), 1)
        objects = {number: _parsed(line.strip().rstrip(",")) for number, line in lines if line.strip()}
    rows = {number: _flat(row) for number, row in objects.items() if isinstance(row, dict)}
    if len({name for row in rows.values() for name in row}) > MAX_FIELDS:
        raise ValueError(f"{path} has more than {MAX_FIELDS:,} different fields, which is the limit")
    table = table_of(pd.DataFrame(list(rows.values()), dtype=object), str(path), np.fromiter(rows, int), True)
    skipped = tuple(number for number in objects if number not in rows)
    return replace(table, skipped=skipped, separator="" if whole else "\n")


def _parsed(text: str) -> Any:
    try:
        return json.loads(text, strict=False)
    except (ValueError, RecursionError):
        return None


def _flat(row: dict[str, Any]) -> dict[str, Any]:
    flat: dict[str, Any] = {}
    for name, value in row.items():
        parts = (
            {f"{name} {key}": part for key, part in value.items()}
            if isinstance(value, dict)
            else {name: value}
        )
        flat |= {key: part for key, part in parts.items() if not isinstance(part, dict | list)}
    return flat
