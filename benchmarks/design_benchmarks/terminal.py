"""What commands print. Results go to standard output, and progress to standard error."""

import contextlib
import json
import logging
import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any

import numpy as np
import rich.box
import rich.table
import typer
from rich.console import Console
from rich.text import Text

from design_benchmarks.blocks import Answer, Heading, Note, Table
from design_envs._support.text import printable

_CELL_STYLES = {"marked": "yellow", "featured": "bold yellow", "best": "bold", "": ""}

JsonOption = Annotated[bool, typer.Option("--json", help="Print the result as JSON.")]


def show(blocks: Iterable[Any]) -> None:
    """Print paragraphs, headings, notes and tables. Plots and pictures are left to the page."""
    console = Console(highlight=False)
    if not console.is_terminal:
        console.width = 200  # a file or a pipe has no edge at which to fold a table
    for block in blocks:
        if isinstance(block, Table):
            title = [plain(block.title, "bold")] if block.title else []
            console.print(*title, _rich_table(block), "")
        elif isinstance(block, Heading):
            console.print(Text("\n") + plain(block.text, "bold underline"))
        elif isinstance(block, Note):
            console.print(plain(block.text, "yellow"), soft_wrap=True)
        elif isinstance(block, str):
            console.print(plain(block, "bold" * isinstance(block, Answer)), soft_wrap=True)


def show_json(result: Any) -> None:
    """Print strict JSON, in which a number that is not finite is null."""
    print(json.dumps(_strict(result), indent=1, default=str))


def show_result(
    summary: Mapping[str, Any], blocks: Iterable[Any], written: Sequence[Path], as_json: bool
) -> None:
    """End a command: with its summary as JSON or else its blocks, and with the files that it wrote."""
    if as_json:
        show_json({**summary, "written": written})
    else:
        show([*blocks, *([f"Wrote {', '.join(map(str, written))}"] if written else [])])


@contextlib.contextmanager
def telling_how_files_are_read() -> Iterator[None]:
    """Print to standard error, once each, the notes of the environments that read a user's tables."""
    from design_envs.tables import READING_LOG

    logger, told = logging.getLogger(READING_LOG), set[str]()

    def tell(record: logging.LogRecord) -> bool:
        if record.msg not in told:
            told.add(record.msg)
            Console(stderr=True, highlight=False).print(plain(record.msg), soft_wrap=True)
        return False

    logger.setLevel(logging.INFO)
    logger.addFilter(tell)
    try:
        yield
    finally:
        logger.removeFilter(tell)
        logger.setLevel(logging.NOTSET)


def plain(text: str, style: str = "") -> Text:
    """Text on one line, in which neither markup nor control characters have any effect."""
    return Text(printable(text, " "), style)


def _rich_table(table: Table) -> rich.table.Table:
    drawn = rich.table.Table(box=rich.box.SIMPLE_HEAD, show_edge=False, padding=(0, 1, 0, 0))
    for name, numeric in zip(table.columns, table.numeric_columns(), strict=True):
        drawn.add_column(plain(name), justify="right" if numeric else "left", overflow="fold")
    for row in table.rows:
        drawn.add_row(*(plain(table.show(cell), _CELL_STYLES[table.style(cell)]) for cell in row))
    return drawn


def _strict(value: Any) -> Any:
    if isinstance(value, np.ndarray | np.generic):
        return _strict(value.tolist())
    if isinstance(value, Mapping):
        return {str(key): _strict(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_strict(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value
