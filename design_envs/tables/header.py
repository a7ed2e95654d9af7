"""Find the row of column names, below any titles."""

import re
import unicodedata
from collections.abc import Callable, Sequence

from design_envs.tables.numbers import readings

SEARCHED_ROWS = 100
_GAPS = re.compile(r"[\s_]+")
_BRACKETS = re.compile(r"\([^()]*\)|\[[^\[\]]*\]")
_FULL_WIDTH = str.maketrans("\uff08\uff09\uff3b\uff3d", "()[]")

HeaderTest = Callable[[list[str]], bool]


class NoHeaderError(ValueError):
    """A file has no row of the column names that were expected."""


def name_key(name: str) -> str:
    """Spell a name without the differences that people overlook.

    Args:
        name: Such as " Event  Time".

    Returns:
        The name in lower case, with an underscore for each gap: "event_time".
    """
    return _GAPS.sub("_", unicodedata.normalize("NFKC", name).casefold().strip())


def split_brackets(name: str) -> tuple[str, list[str]]:
    """Part a column's name from its remarks in brackets.

    Args:
        name: Such as "Cooling[kWh] (min)".

    Returns:
        The bare name and the remarks, each with its brackets: "Cooling" and ["[kWh]", "(min)"].
    """
    name = name.translate(_FULL_WIDTH)
    return _BRACKETS.sub(" ", name).strip(), _BRACKETS.findall(name)


def find_header(rows: Sequence[Sequence[str]], test: HeaderTest | None) -> int | None:
    """The place of the first row whose keys pass `test` or, without one, of the row that names most."""
    if test is not None:
        keys = (list(map(name_key, row)) for row in rows)
        return next((place for place, row in enumerate(keys) if any(row) and test(row)), None)
    # A title fills fewer cells than the header. The first cell is often blank, above row labels.
    filled: list[int] = []
    for row in rows:
        count = sum(bool(cell.strip()) for cell in row[1:]) + any(map(str.strip, row))
        is_data = 2 * sum(bool(readings(cell)) for cell in row) >= count > 0
        if is_data and max(filled, default=0) >= max(count - 1, 2):
            break
        filled.append(count)
    return filled.index(max(filled)) if any(filled) else None
