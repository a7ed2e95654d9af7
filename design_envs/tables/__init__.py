"""Read CSV files and workbooks as people save them, and write CSV that a spreadsheet opens safely."""

from design_envs.tables.excel import is_workbook, sheet_names
from design_envs.tables.header import NoHeaderError, name_key
from design_envs.tables.numbers import parse_number
from design_envs.tables.reading import MAX_CELLS, MAX_COLUMNS, MAX_ROWS, read_table
from design_envs.tables.table import Table
from design_envs.tables.writing import write_csv, write_workbook

__all__ = [
    "MAX_CELLS",
    "MAX_COLUMNS",
    "MAX_ROWS",
    "NoHeaderError",
    "Table",
    "is_workbook",
    "name_key",
    "parse_number",
    "read_table",
    "sheet_names",
    "write_csv",
    "write_workbook",
]
