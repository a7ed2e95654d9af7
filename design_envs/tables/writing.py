"""Write CSV in which text stays text when a spreadsheet opens it."""

import csv
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from design_envs.files import replacing

_FORMULA = re.compile(r"'*(?:\s*[-+=@]|[\t\r])")


def write_csv(path: str | Path, names: Sequence[str], rows: Iterable[Iterable[object]]) -> None:
    """Write a table whole or not at all, as UTF-8. None is a blank, and numbers keep all their digits.

    Text that a spreadsheet would run as a formula gets an apostrophe first, which `read_table` takes off.
    """
    with replacing(path) as scratch, scratch.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(map(_guarded, names))
        writer.writerows([_guarded(cell) if isinstance(cell, str) else cell for cell in row] for row in rows)


def _guarded(text: str) -> str:
    return f"'{text}" if _FORMULA.match(text) else text


def unguarded(text: str) -> str:
    """Text as it was before `write_csv` guarded it."""
    return text[1:] if text.startswith("'") and _FORMULA.match(text) else text
