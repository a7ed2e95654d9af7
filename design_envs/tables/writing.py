"""Write tables in which text stays text when a spreadsheet opens it."""

import csv
import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from design_envs._support.files import replacing

_FORMULA = re.compile(r"'*(?:\s*[-+=@]|[\t\r])")


def write_csv(path: str | Path, names: Sequence[str], rows: Iterable[Iterable[object]]) -> None:
    """Write a CSV file in UTF-8, whole or not at all.

    Text that a spreadsheet would run as a formula gets an apostrophe first, which `read_table` takes off.

    Args:
        path: The file to write.
        names: The header.
        rows: The cells of each row. None and nan are blanks, and numbers keep every digit.
    """
    with replacing(path) as scratch, scratch.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(map(_guarded, names))
        writer.writerows(
            [_guarded(cell) if isinstance(cell, str) else None if cell != cell else cell for cell in row]
            for row in rows
        )


def write_workbook(
    path: str | Path, sheets: Mapping[str, tuple[Sequence[str], Iterable[Iterable[object]]]]
) -> None:
    """Write an .xlsx file, whole or not at all.

    Args:
        path: The file to write.
        sheets: The header and the rows of each sheet, by its title.
    """
    import openpyxl
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE

    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, (names, rows) in sheets.items():
        sheet = book.create_sheet(title)
        sheet.freeze_panes = "A2"
        for line, row in enumerate([names, *rows], 1):
            for column, value in enumerate(row, 1):
                if isinstance(value, str):
                    # Left to itself, openpyxl makes a formula of text that starts with "=".
                    sheet.cell(line, column, ILLEGAL_CHARACTERS_RE.sub("", value)).data_type = "s"
                else:
                    sheet.cell(line, column, value)
        for cell in sheet[1]:
            sheet.column_dimensions[cell.column_letter].width = max(20, len(cell.value) + 2)
    with replacing(path) as scratch:
        book.save(scratch)


def _guarded(text: str) -> str:
    return f"'{text}" if _FORMULA.match(text) else text


def unguarded(text: str) -> str:
    """Text as it was before `write_csv` guarded it."""
    return text[1:] if text.startswith("'") and _FORMULA.match(text) else text
