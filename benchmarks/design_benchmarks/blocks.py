"""The pieces of a result that a page and a terminal can both show. A plain string is a paragraph."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any


@dataclass(frozen=True)
class Heading:
    text: str


@dataclass(frozen=True)
class Note:
    """A paragraph that the reader must not miss."""

    text: str


class Marked(str):
    """A table cell that stands out."""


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
    def is_marked(cell: Any) -> bool:
        return isinstance(cell, Marked)
