"""Read a CSV file, a workbook or a data frame into a `Table`."""

import encodings
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from design_envs._support.files import read_bytes
from design_envs.core.arrays import Ints
from design_envs.core.typed import typed
from design_envs.tables.delimited import read_delimited
from design_envs.tables.excel import is_workbook, read_sheet, sheet_names
from design_envs.tables.header import SEARCHED_ROWS, HeaderTest, NoHeaderError, name_key
from design_envs.tables.table import Table, table_of_columns

if TYPE_CHECKING:
    import pandas as pd

MAX_BYTES = 2_000_000_000


@typed
def read_table(
    path: str | Path,
    header: Sequence[str] | HeaderTest | None = None,
    *,
    sheet: str | None = None,
    lenient: bool = False,
    private: bool = False,
    decimal: str | None = None,
    encoding: str = "utf-8-sig",
) -> Table:
    """Read a table from a CSV file or a workbook.

    Args:
        path: A workbook, or a text file with commas, semicolons, tabs or bars between its cells.
        header: Names that the header must hold, or a test of a row's `name_key`s. Without it, the
            header is the first of the fullest rows.
        sheet: The sheet of a workbook. Without it, the first that has such a header, hidden ones last.
        lenient: Skip rows of the wrong length or with an open quote, and list them in `skipped`.
            Otherwise a short row ends in blanks, and the others are errors.
        private: Keep the cells' contents out of messages.
        decimal: The decimal mark, "." or ",", for a file that does not show it.
        encoding: That of a text file.

    Returns:
        The table, without the rows above its header and without empty rows.

    Example:
        `read_table("walls.csv", ["name", "cost"]).numbers("cost")`
    """
    if decimal not in (None, ".", ","):
        raise ValueError(f'the decimal mark must be "." or ",", not {decimal!r}')
    if encodings.search_function(encoding) is None:
        raise ValueError(f"there is no encoding called {encoding!r}")
    if sheet is not None and not is_workbook(path):
        raise ValueError(f"{path} is not a workbook, so it has no sheet {sheet!r}")
    test, wanted = _header_test(header)
    if is_workbook(path):
        table = _read_workbook(Path(path), test, sheet, private)
    else:
        data = read_bytes(Path(path), MAX_BYTES, "a table")
        try:
            table = read_delimited(str(path), data, encoding, test, lenient, decimal)
        except UnicodeError:
            name = encoding.upper().removesuffix("-SIG")
            raise ValueError(f'{path} is not {name} text; save it as "CSV UTF-8" or as .xlsx') from None
    if table is None:
        raise NoHeaderError(f"{path} has no header{wanted} in its first {SEARCHED_ROWS} rows")
    return replace(_trimmed(table), decimal=decimal, private=private)


def table_of(
    frame: "pd.DataFrame", source: str = "the table", lines: Ints | None = None, private: bool = False
) -> Table:
    """Make a table of a pandas data frame.

    Args:
        frame: The data. Text in it is read with a decimal point.
        source: What messages call the table.
        lines: What messages call each row. By default they count from 0.
        private: Keep the cells' contents out of messages.

    Returns:
        A table with the frame's rows and columns.
    """
    columns = [
        series.to_numpy()
        if isinstance(series.dtype, np.dtype) and series.dtype.kind in "iuf"
        else series.astype(object).where(series.notna(), "").to_numpy()
        for _, series in frame.items()
    ]
    numbers = np.arange(len(frame)) if lines is None else np.asarray(lines)
    return replace(table_of_columns(source, list(frame), columns, numbers), decimal=".", private=private)


def _header_test(header: Sequence[str] | HeaderTest | None) -> tuple[HeaderTest | None, str]:
    if header is None or callable(header):
        return header, "" if header is None else " with the expected columns"
    return set(map(name_key, header)).issubset, f" with the columns {', '.join(map(repr, header))}"


def _read_workbook(path: Path, test: HeaderTest | None, sheet: str | None, private: bool) -> Table | None:
    sheets = sheet_names(path)
    chosen = [name for name in sheets if sheet is None or name_key(name) == name_key(sheet)]
    if not chosen:
        raise ValueError(f"{path} has no sheet called {sheet!r}, only {', '.join(map(repr, sheets))}")
    for name in chosen:
        source = f"{path}, sheet {name!r}" if len(sheets) > 1 else str(path)
        if (table := read_sheet(source, path, name, test)) is not None:
            others = [repr(other) for other in chosen if other != name]
            note = f"Other sheets, which were not read: {len(others) if private else ', '.join(others)}."
            return replace(table, notes=(note,) if others else ())
    return None


def _trimmed(table: Table) -> Table:
    """The table without empty rows, and without empty columns that have no name."""
    places = [place for place, name in enumerate(table.names) if name or not table.blank([place]).all()]
    empty = table.blank(places)
    return table.take(~empty, places) if empty.any() or len(places) < len(table.names) else table
