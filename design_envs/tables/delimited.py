"""Text files whose cells are parted by commas, semicolons, tabs or bars. pandas parses them."""

import contextlib
import csv
import io
import itertools
import warnings
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from design_envs.core.arrays import Array, Floats
from design_envs.tables.header import SEARCHED_ROWS, HeaderTest, NoHeaderError, find_header
from design_envs.tables.numbers import MISSING, readings, shown_marks
from design_envs.tables.table import Cells, Table, cleaned

MAX_COLUMNS = 16_384
MAX_CELLS = 200_000_000
_MISSING = sorted({*MISSING, *map(str.lower, MISSING)})


def read_delimited(
    source: str, data: bytes, encoding: str, test: HeaderTest | None, lenient: bool, decimal: str | None
) -> Table | None:
    """The table in a file, or None if no row is its header."""
    import pandas as pd

    text = io.TextIOWrapper(io.BytesIO(data), encoding)
    head = list(itertools.islice(text, 2 * SEARCHED_ROWS))
    if not any(map(str.strip, head)):
        raise NoHeaderError(f"{source} is empty")
    if (layout := _layout(head, test)) is None:
        return None
    separator, above, names, sample = layout
    width, end = len(names), b"\n" if b"\n" in data else b"\r"
    blocks = np.array_split(np.frombuffer(data, np.uint8), 1 + len(data) // 2**20)  # bytes.count is slower
    count = sum(np.count_nonzero(block == end[0]) for block in blocks) + (not data.endswith(end)) - above
    if width > MAX_COLUMNS or count * width > MAX_CELLS:
        raise ValueError(f"{source} is past the limit of {MAX_COLUMNS:,} columns or {MAX_CELLS:,} cells")
    marks = {decimal} if decimal else shown_marks({cell for row in sample for cell in row})
    mark = min(marks) if len(marks) == 1 else "." if not marks and separator == "," else None
    firsts = enumerate(itertools.zip_longest(*(row[:width] for row in sample[:10]), fillvalue=""))
    words = {place for place, cells in firsts if any(cells) and not any(map(readings, cells))}
    options: dict[str, Any] = {"sep": separator, "decimal": mark or ".", "names": range(width)}

    # pandas does not number its rows, so it gets the file as it is only if each line is a whole row.
    # After skipping a line that ends in a lone \r, it loses the next one's first cell if that is empty.
    frame, lines, skipped = None, above + 1 + np.arange(count), list[int]()
    if sample and len(sample[0]) == width and end == b"\n" and b"\0" not in data:
        with contextlib.suppress(pd.errors.ParserError):
            frame = _parse(data, words, options := options | {"skiprows": above, "encoding": encoding})
    if frame is None or len(frame) != count or (lenient and frame[width - 1].isin([np.nan, ""]).any()):
        rows = dict(_sound(source, [*head[above:], *text], separator, above + 1, names, lenient, skipped))
        csv.writer(mended := io.StringIO(), delimiter=separator).writerows([range(width), *rows.values()])
        data, lines = mended.getvalue().replace("\0", "").encode(), np.array(list(rows), np.int64)
        frame = _parse(data, words, options := options | {"skiprows": 1, "encoding": "utf-8"})
    written = {place: frame[place].to_numpy() for place in (words if len(frame) else frame)}

    def plain(cells: Array) -> Floats | None:
        return cells.astype(float, copy=False) if cells.dtype.kind in ("iuf" if mark else "iu") else None

    def cells(place: int) -> Array:
        if place not in written:  # as 007 and 1.50 were written; one such column is usual, or else most
            wanted = set(range(width)) - written.keys() if len(written) > len(words) else {place}
            again = _parse(data, wanted, options | {"usecols": sorted(wanted)})
            written.update({own: again[own].to_numpy() for own in wanted})
        return _cleaned(written[place])

    header, numbers = tuple(map(cleaned, names)), tuple(plain(own.to_numpy()) for _, own in frame.items())
    return Table(
        source, header, Cells(width, cells), numbers, lines, tuple(skipped), separator, marks=frozenset(marks)
    )


def _parse(data: bytes, words: set[int], options: dict[str, Any]) -> Any:
    """A data frame with the columns in `words` as text, and the others as numbers where they can be."""
    import pandas as pd

    own: dict[str, Any] = {"keep_default_na": False, "skipinitialspace": True, "skip_blank_lines": False}
    own["na_values"] = {place: _MISSING for place in options["names"] if place not in words}
    if tuple(map(int, pd.__version__.split(".")[:2])) < (3, 1):
        own["float_precision"] = "round_trip"
    with warnings.catch_warnings(action="ignore", category=pd.errors.DtypeWarning):
        return pd.read_csv(io.BytesIO(data), dtype=dict.fromkeys(words, object), **own, **options)


def _cleaned(cells: Array) -> Array:
    """Most columns need no cleaning, which one look at all their text shows."""
    text = ("\n".join(cells.tolist()) + "\n").encode()
    gaps = np.frombuffer(text, np.uint8) <= ord(" ")
    if text.isascii() and b"'" not in text and not (gaps[0] or (gaps[1:] & gaps[:-1]).any()):
        return cells
    distinct = {cell: cleaned(cell) for cell in set(cells)}
    return np.fromiter(map(distinct.__getitem__, cells), object, len(cells))


def _layout(head: list[str], test: HeaderTest | None) -> tuple[str, int, list[str], list[list[str]]] | None:
    """The separator that best makes a table of the first lines, the header's last line, it, and some rows."""
    layouts = []
    for separator in (mark for mark in "\t;,|" if mark in "\t," or any(mark in line for line in head)):
        records = itertools.islice(_records(head, separator), SEARCHED_ROWS)
        rows = {end: row for _, end, row in records if row and "".join(row).strip()}
        if (place := find_header(list(rows.values()), test)) is not None:
            names, *below = list(rows.values())[place:]
            width, agreeing = len(names), sum(len(row) == len(names) for row in below)
            rank = (width > 1, agreeing, width, width == 1 and separator == ",")
            layouts.append((rank, (separator, list(rows)[place], names, below)))
    return max(layouts, key=lambda layout: layout[0])[1] if layouts else None


def _records(lines: Sequence[str], separator: str) -> Iterator[tuple[int, int, list[str] | None]]:
    """The lines that each row spans, and its cells: None for a line whose quote is never closed."""
    start = 0
    while start < len(lines):
        offset, rest = start, map(lines.__getitem__, range(start, len(lines)))
        reader = csv.reader(rest, delimiter=separator, skipinitialspace=True, strict=True)
        try:
            for row in reader:
                yield start, (start := offset + reader.line_num), row
        except csv.Error:  # spreadsheets accept text after a closing quote
            closed = lines[start].count('"') % 2 == 0 and len(lines[start]) < csv.field_size_limit()
            loose = csv.reader([lines[start]], delimiter=separator, skipinitialspace=True)
            yield start, (start := start + 1), next(loose) if closed else None


def _sound(
    source: str,
    lines: list[str],
    separator: str,
    first: int,
    names: list[str],
    lenient: bool,
    skipped: list[int],
) -> Iterator[tuple[int, list[str]]]:
    """Each sound row, as wide as the header, with its line. Damaged ones are errors, or go to `skipped`."""
    width, named = len(names), max(place for place, name in enumerate(names, 1) if name.strip())
    for start, _, row in _records(lines, separator):
        if row is not None and not any(map(str.strip, row)):
            continue
        if row is not None and len(row) >= named * lenient and not any(map(str.strip, row[width:])):
            yield first + start, row[:width] + [""] * (width - len(row))
        elif lenient:
            skipped.append(first + start)
        elif row is None:
            raise ValueError(f"{source}, line {first + start}: a quote is not closed, or a cell is too long")
        else:
            raise ValueError(
                f"{source}, line {first + start}: {len(row)} cells under a header of {width}; "
                "put quotes around a cell that holds the separator"
            )
