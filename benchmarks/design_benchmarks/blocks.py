"""The pieces of a result that a page and a terminal can both show. A plain string is a paragraph."""

import base64
import io
import itertools
import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from numbers import Integral, Real
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from PIL.Image import Image


class Answer(str):
    """The sentence or two with which a result opens."""


@dataclass(frozen=True)
class Heading:
    text: str


@dataclass(frozen=True)
class Note:
    """A paragraph that the reader must not miss."""

    text: str


@dataclass(frozen=True)
class Gallery:
    """Pictures side by side, each `encoded` and with its caption. A terminal leaves them out."""

    pictures: Sequence[tuple[str, str]]


def encoded(picture: "Image") -> str:
    """WebP in base 64, which is small enough to keep with each result."""
    file = io.BytesIO()
    picture.save(file, "WEBP", quality=70)
    return base64.b64encode(file.getvalue()).decode()


class Marked(str):
    """A table cell that stands out."""


class Featured(Marked):
    """A table cell whose whole row stands out."""


class Best(float):
    """A number in a table that is the best of its kind, or tied with it."""


@dataclass(frozen=True)
class Table:
    """Cells are text, numbers, or None for nothing. Real numbers show `digits` decimals."""

    title: str
    columns: Sequence[str]
    rows: Sequence[Sequence[Any]]
    digits: int = 3

    def show(self, cell: Any) -> str:
        if isinstance(cell, bool):
            return "yes" if cell else "no"
        if isinstance(cell, Integral):
            return f"{cell:,}"
        if isinstance(cell, Real):
            return "" if math.isnan(cell) else f"{cell:z,.{self.digits}f}"
        return "" if cell is None else str(cell)

    def numeric_columns(self) -> list[bool]:
        return [any(isinstance(row[place], Real) for row in self.rows) for place in range(len(self.columns))]

    @staticmethod
    def style(cell: Any) -> str:
        return {Marked: "marked", Featured: "featured", Best: "best"}.get(type(cell), "")


def digits_to_tell_apart(*groups: Iterable[float], fewest: int = 3, most: int = 5) -> int:
    """The fewest decimals at which numbers of one group look equal only if they do at `most`."""
    pairs = [
        pair
        for group in groups
        for pair in itertools.pairwise(sorted(filter(math.isfinite, group)))
        if round(pair[0], most) != round(pair[1], most)
    ]
    # Neighbours that merely round apart, as 0.9964 and 0.9966 do, would look further apart than they are.
    return next((n for n in range(fewest, most) if all(high - low >= 10**-n for low, high in pairs)), most)


def listed(words: Iterable[str], most: int = 6) -> str:
    """As in a sentence: "a, b and c"."""
    names = list(words)
    *others, last = names if len(names) <= most else [*names[: most - 1], f"{len(names) - most + 1:,} more"]
    return f"{', '.join(others)} and {last}" if others else last


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"
