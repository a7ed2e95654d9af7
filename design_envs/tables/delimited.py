"""Text files whose cells are parted by commas, semicolons, tabs or bars. pandas parses them."""

import contextlib
import csv
import functools
import io
import itertools
import warnings
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from design_envs.core.arrays import Array, Floats
from design_envs.tables.header import SEARCHED_ROWS, HeaderTest, find_header
from design_envs.tables.numbers import MISSING, readings, shown_marks
from design_envs.tables.table import Cells, Table, cleaned

if TYPE_CHECKING:
    import pandas as pd

MAX_COLUMNS = 16_384
MAX_CELLS = 200_000_000
_HEAD_BYTES = 2_000_000
_MISSING = sorted({*MISSING, *map(str.lower, MISSING)})


def read_delimited(
    source: str, text: str, test: HeaderTest | None, lenient: bool, decimal: str | None
) -> Table | None:
    """The table in a file's text, or None if no row is its header."""
    data = text.replace("\0", "").encode()
    head = list(map(bytes.decode, itertools.islice(io.BytesIO(data), 2 * SEARCHED_ROWS)))
    if (layout := _layout([line[:_HEAD_BYTES] for line in head], test)) is None:
        return None
    separator, above, names, sample = layout
    body, width = data[len("".join(head[:above]).encode()) :], len(names)
    count = np.count_nonzero(np.frombuffer(body, np.uint8) == ord("\n")) + (body[-1:] not in b"\n")
    if width > MAX_COLUMNS or count * width > MAX_CELLS:
        raise ValueError(f"{source} is past the limit of {MAX_COLUMNS:,} columns or {MAX_CELLS:,} cells")

    marks = {decimal} if decimal else shown_marks({cell for row in sample for cell in row})
    mark = min(marks) if len(marks) == 1 else "." if not marks and separator == "," else None
    firsts = enumerate(itertools.zip_longest(*sample[:10], fillvalue=""))
    words = {place for place, cells in firsts if any(cells) and not any(map(readings, cells))}
    parse = functools.partial(_parse, separator, width, mark or ".")
    lines, skipped, frame = above + 1 + np.arange(count), list[int](), None
    with contextlib.suppress(ValueError):
        frame = parse(body, words)
    # pandas neither numbers its rows nor tells of short ones, so any doubt means a look at each.
    if frame is None or len(frame) != count or (lenient and _may_be_short(frame, names, body, separator)):
        records = dict(_sound(source, body, separator, above + 1, names, skipped if lenient else None))
        body, lines = "".join(records.values()).encode(), np.array(list(records), np.int64)
        frame = parse(body, words, usecols=range(width))
    parsed, written = [series.to_numpy() for _, series in frame.items()], dict[int, Array]()

    def plain(place: int) -> Floats | None:
        return parsed[place].astype(float) if parsed[place].dtype.kind in ("iuf" if mark else "iu") else None

    def cells(place: int) -> Array:
        if place in words:
            return _cleaned(parsed[place])
        if place not in written:  # as 007 and 1.50 were written; one such column is usual, or else most
            wanted = set(range(width)) - words if written else {place}
            again = parse(body, wanted, usecols=sorted(wanted))
            written.update({own: again[own].to_numpy() for own in wanted})
        return _cleaned(written[place])

    header, numbers = tuple(map(cleaned, names)), tuple(map(plain, range(width)))
    return Table(
        source, header, Cells(width, cells), numbers, lines, tuple(skipped), separator, marks=frozenset(marks)
    )


def _parse(
    separator: str, width: int, mark: str, body: bytes, words: set[int], **more: Any
) -> "pd.DataFrame":
    """The columns in `words` as text, and the others as numbers where they can be."""
    import pandas as pd

    if tuple(map(int, pd.__version__.split(".")[:2])) < (3, 1):
        more["float_precision"] = "round_trip"
    # pandas takes the width from the first row, and would make an index of a longer row's first cells.
    first = separator.join("0" * width).encode() + b"\n"
    more["na_values"] = {place: _MISSING for place in range(width) if place not in words}
    with warnings.catch_warnings(action="ignore", category=pd.errors.DtypeWarning):
        frame: pd.DataFrame = pd.read_csv(
            io.BytesIO(first + body),
            sep=separator,
            decimal=mark,
            header=None,
            names=range(width),
            dtype=dict.fromkeys(words, object),
            keep_default_na=False,
            skipinitialspace=True,
            skip_blank_lines=False,
            **more,
        )
    return frame.iloc[1:]


def _cleaned(cells: Array) -> Array:
    joined = "".join(texts := cells.tolist())
    return np.fromiter(map(str.strip if joined.isascii() and "'" not in joined else cleaned, texts), object)


def _layout(head: list[str], test: HeaderTest | None) -> tuple[str, int, list[str], list[list[str]]] | None:
    """The separator that best makes a table of the first lines, the header's last line, it, and some rows."""
    layouts = []
    for separator in (mark for mark in "\t;,|" if mark == "," or any(mark in line for line in head)):
        records = itertools.islice(_records(head, separator), SEARCHED_ROWS)
        rows = {end: row for _, end, row in records if row and "".join(row).strip()}
        if (place := find_header(list(rows.values()), test)) is not None:
            names, *below = list(rows.values())[place:]
            width, agreeing = len(names), sum(len(row) == len(names) for row in below)
            rank = (width > 1, agreeing, width, width == 1 and separator == ",")
            layouts.append((rank, (separator, list(rows)[place], names, [row[:width] for row in below])))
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


def _may_be_short(frame: "pd.DataFrame", names: list[str], body: bytes, separator: str) -> bool:
    if b'"' not in body and body.count(separator.encode()) == len(frame) * (len(names) - 1):
        return False
    last = frame[_named(names) - 1]
    return bool((last.isna() | (last == "")).any())


def _named(names: list[str]) -> int:
    return max(place for place, name in enumerate(names, 1) if name.strip())


def _sound(
    source: str, body: bytes, separator: str, first: int, names: list[str], skipped: list[int] | None
) -> Iterator[tuple[int, str]]:
    """The line number and text of each sound row. Damaged ones go to `skipped`, or without it are errors."""
    lines, least = io.StringIO(body.decode()).readlines(), 0 if skipped is None else _named(names)
    for start, end, row in _records(lines, separator):
        if row is not None and not any(map(str.strip, row)):
            continue
        if row is not None and len(row) >= least and not any(map(str.strip, row[len(names) :])):
            yield first + start, "".join(lines[start:end])
        elif skipped is not None:
            skipped.append(first + start)
        elif row is None:
            raise ValueError(f"{source}, line {first + start}: a quote is not closed, or a cell is too long")
        else:
            raise ValueError(
                f"{source}, line {first + start}: {len(row)} cells under a header of {len(names)}; "
                "put quotes around a cell that holds the separator"
            )
