"""Read CSV files and workbooks as people save them, and write CSV that a spreadsheet opens safely."""

from design_envs.tables.account import READING_LOG, ColumnUse, describe_columns, listed
from design_envs.tables.excel import is_workbook, sheet_names
from design_envs.tables.header import NoHeaderError, name_key, split_brackets
from design_envs.tables.numbers import parse_number, placeholders
from design_envs.tables.reading import read_table, table_of
from design_envs.tables.summaries import find_summaries, is_summary
from design_envs.tables.table import Table, is_error
from design_envs.tables.writing import write_csv, write_workbook

__all__ = [
    "READING_LOG",
    "ColumnUse",
    "NoHeaderError",
    "Table",
    "describe_columns",
    "find_summaries",
    "is_error",
    "is_summary",
    "is_workbook",
    "listed",
    "name_key",
    "parse_number",
    "placeholders",
    "read_table",
    "sheet_names",
    "split_brackets",
    "table_of",
    "write_csv",
    "write_workbook",
]
