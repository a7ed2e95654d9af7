"""Excel and OpenDocument workbooks. calamine parses them."""

import contextlib
import functools
import html
import re
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import numpy as np

from design_envs.tables.header import SEARCHED_ROWS, HeaderTest, find_header
from design_envs.tables.table import NO_VALUE, Table, as_text, table_of_columns

MAX_UNPACKED_BYTES = 2_000_000_000
MAX_SHEET_CELLS = 50_000_000
_SUFFIXES = {".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"}
_DIMENSION = re.compile(rb'dimension ref="\w+:([A-Z]+)(\d+)"')
_FILLED = re.compile(rb' r="([A-Z]+)(\d+)"[^>]*(?<!/)>(?!</)')
_FORMULA = re.compile(rb' r="([A-Z]+)(\d+)"([^>]*)><f\b[^>]*>([^<]*)(?:</f>)?(?:<v>([^<]*))?')


def is_workbook(path: str | Path) -> bool:
    """Tell a workbook from a text file.

    Args:
        path: The file's name.

    Returns:
        Whether it ends as an Excel or OpenDocument workbook's does.
    """
    return Path(path).suffix.lower() in _SUFFIXES


def sheet_names(path: str | Path) -> list[str]:
    """List a workbook's sheets.

    Args:
        path: The workbook.

    Returns:
        The names of its visible sheets, and then of the hidden ones.
    """
    with _opened(Path(path)) as (book, _):
        sheets = sorted(book.sheets_metadata, key=lambda sheet: not str(sheet.visible).endswith(".Visible"))
        return [sheet.name for sheet in sheets]


def read_sheet(source: str, path: Path, sheet: str, test: HeaderTest | None) -> Table | None:
    """The table on a sheet, or None if no row is its header."""
    from python_calamine import CellError

    with _opened(path) as (book, archive):
        formulas = _survey(source, archive, sheet) if archive else {}
        rows = book.get_sheet_by_name(sheet, load_merged_cells=False).to_python(False, preserve_errors=True)
    shape = np.max([(len(rows), len(rows[0]) if rows else 0), *((r + 1, c + 1) for r, c in formulas)], axis=0)
    grid = np.full(shape, "", object)
    for place, row in enumerate(rows):
        grid[place, : len(row)] = [cell.value if type(cell) is CellError else cell for cell in row]
    for cell, formula in formulas.items():
        grid[cell] = f"{NO_VALUE} ={formula}"
    if (top := find_header([list(map(as_text, row)) for row in grid[:SEARCHED_ROWS]], test)) is None:
        return None
    return table_of_columns(source, grid[top], list(grid[top + 1 :].T), np.arange(top + 1, len(grid)) + 1)


@contextlib.contextmanager
def _opened(path: Path) -> Iterator[tuple[Any, zipfile.ZipFile | None]]:
    """The workbook and, for an .xlsx file, its archive."""
    from python_calamine import CalamineError, CalamineWorkbook

    faults = (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, KeyError, ElementTree.ParseError)
    try:
        with path.open("rb") as file:
            archive = zipfile.ZipFile(file) if zipfile.is_zipfile(file) else None
            if archive and sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_BYTES:
                raise ValueError(f"{path} unpacks to over {MAX_UNPACKED_BYTES:,} bytes, which is the limit")
            file.seek(0)
            with CalamineWorkbook.from_filelike(file) as book:
                yield book, archive if archive and "xl/workbook.xml" in archive.namelist() else None
    except (CalamineError, *faults) as error:
        raise ValueError(f"{path} cannot be read as a workbook ({error}); save it again as .xlsx") from None


def _survey(source: str, archive: zipfile.ZipFile, sheet: str) -> dict[tuple[int, int], str]:
    """Check a sheet's size, and find its formulas without a stored value, which calamine reads as blanks."""
    book, links = archive.read("xl/workbook.xml"), archive.read("xl/_rels/workbook.xml.rels")
    entry = {own.get("name"): own for own in ElementTree.fromstring(book).iterfind(".//{*}sheet")}[sheet]
    targets = {link.get("Id"): link.get("Target", "") for link in ElementTree.fromstring(links)}
    target = next(targets[value] for key, value in entry.items() if key.endswith("}id"))
    xml = archive.read("xl/" + target.removeprefix("/").removeprefix("xl/"))

    # A sheet is held as a full rectangle. Its declared size counts formatted empty cells too.
    for cells in (_DIMENSION.findall(xml[:4096]), None):
        cells = _FILLED.findall(xml) if cells is None else cells
        column = max({own for own, _ in cells}, key=_column_number, default=b"")
        row = max((int(own) for _, own in cells), default=0)
        if 0 < _column_number(column) * row <= MAX_SHEET_CELLS:
            break
    if _column_number(column) * row > MAX_SHEET_CELLS:
        raise ValueError(
            f"{source} has values as far as cell {column.decode()}{row}, past the limit of "
            f"{MAX_SHEET_CELLS:,} cells; delete the stray ones, or save the table as CSV"
        )
    found = _FORMULA.findall(xml) if b"<f" in xml else []
    # XlsxWriter stores 0 for every formula, and asks the spreadsheet to calculate them on opening.
    zeros = b'fullCalcOnLoad="1"' in book and all(value in (b"", b"0") for *_, value in found)
    return {
        (int(row) - 1, _column_number(column) - 1): html.unescape(formula.decode())
        for column, row, attributes, formula, value in found
        if (zeros or not value) and b't="str"' not in attributes
    }


def _column_number(letters: bytes) -> int:
    return functools.reduce(lambda number, letter: 26 * number + letter - 64, letters, 0)
