"""Text files whose cells are parted by commas, semicolons, tabs or bars. pandas parses them."""

import contextlib
import csv
import functools
import io
import itertools
import warnings
from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, cast

import numpy as np

from design_envs.core.arrays import Array, Floats
from design_envs.tables.header import SEARCHED_ROWS, HeaderTest, NoHeaderError, find_header
from design_envs.tables.numbers import MISSING, readings, shown_marks
from design_envs.tables.table import Cells, Table, cleaned

if TYPE_CHECKING:
    import pandas as pd

MAX_COLUMNS = 16_384
MAX_CELLS = 200_000_000
_BLOCK = 1_000_000
_MISSING = sorted({*MISSING, *map(str.lower, MISSING)})


class _Body(io.TextIOBase):
    """A file's text from some line on, without the null characters that a crash leaves."""

    def __init__(self, data: bytes, encoding: str, above: int = 0) -> None:
        self._file, self.start = io.TextIOWrapper(io.BytesIO(data), encoding, newline=""), ""
        self.head = [self._file.readline(_BLOCK).replace("\0", "") for _ in range(above)]

    def read(self, size: int | None = -1, /) -> str:
        start, self.start = self.start, ""
        return start + self._file.read(size).replace("\0", "")


def read_delimited(
    source: str, data: bytes, encoding: str, test: HeaderTest | None, lenient: bool, decimal: str | None
) -> Table | None:
    """The table in a file, or None if no row is its header."""
    import pandas as pd

    head = _Body(data, encoding, 2 * SEARCHED_ROWS).head
    if not any(map(str.strip, head)):
        raise NoHeaderError(f"{source} is empty")
    if (layout := _layout(head, test)) is None:
        return None
    separator, above, names, sample = layout
    width, end = len(names), b"\r" if head[above - 1].endswith("\r") else b"\n"
    count = _count(data, end) + (not data.endswith(end)) - above
    body = functools.partial(_Body, data, encoding, above)
    if width > MAX_COLUMNS or count * width > MAX_CELLS:
        raise ValueError(f"{source} is past the limit of {MAX_COLUMNS:,} columns or {MAX_CELLS:,} cells")

    marks = {decimal} if decimal else shown_marks({cell for row in sample for cell in row})
    mark = min(marks) if len(marks) == 1 else "." if not marks and separator == "," else None
    firsts = enumerate(itertools.zip_longest(*sample[:10], fillvalue=""))
    words = {place for place, cells in firsts if any(cells) and not any(map(readings, cells))}
    parse = functools.partial(_parse, separator, width, mark or ".")
    lines, skipped, frame = above + 1 + np.arange(count), list[int](), None
    with contextlib.suppress(pd.errors.ParserError):
        frame = parse(body, words)
    last, above_body = _named(names) - 1, "".join(head[:above]).count(separator)
    is_full = not lenient or (
        b'"' not in data and _count(data, separator.encode()) - above_body == count * (width - 1)
    )
    # pandas neither numbers its rows nor tells of short ones, so any doubt means a look at each.
    if frame is None or len(frame) != count or (not is_full and frame[last].isin([np.nan, ""]).any()):
        text = body().read()
        records = dict(_sound(source, text, separator, above + 1, names, skipped if lenient else None))
        body = functools.partial(_Body, "".join(records.values()).encode(), "utf-8")
        frame, lines = parse(body, words, usecols=range(width)), np.array(list(records), np.int64)
    parsed, written = [series.to_numpy() for _, series in frame.items()], dict[int, Array]()

    def plain(place: int) -> Floats | None:
        is_sure = parsed[place].dtype.kind in ("iuf" if mark else "iu")
        return parsed[place].astype(float, copy=False) if is_sure else None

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
    separator: str, width: int, mark: str, body: Callable[[], _Body], words: set[int], **more: Any
) -> "pd.DataFrame":
    """The columns in `words` as text, and the others as numbers where they can be."""
    import pandas as pd

    if tuple(map(int, pd.__version__.split(".")[:2])) < (3, 1):
        more["float_precision"] = "round_trip"
    # pandas takes the width from the first row, and would make an index of a longer row's first cells.
    text = body()
    text.start = separator.join("0" * width) + "\n"
    more["na_values"] = {place: _MISSING for place in range(width) if place not in words}
    with warnings.catch_warnings(action="ignore", category=pd.errors.DtypeWarning):
        frame: pd.DataFrame = pd.read_csv(
            cast("Any", text),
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
    joined = "\n".join(texts := cells.tolist()) + "\n"
    if not joined.isascii() or "'" in joined:
        return np.fromiter(map(cleaned, texts), object, len(texts))
    gaps = np.frombuffer(joined.encode(), np.uint8) <= ord(" ")
    is_padded = gaps[0] or (gaps[1:] & gaps[:-1]).any()
    return np.fromiter(map(str.strip, texts), object, len(texts)) if is_padded else cells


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


def _count(data: bytes, letter: bytes) -> int:
    """As `data.count`, in a tenth of the time."""
    blocks = np.array_split(np.frombuffer(data, np.uint8), 1 + len(data) // _BLOCK)
    return sum(int(np.count_nonzero(block == letter[0])) for block in blocks)


def _named(names: list[str]) -> int:
    return max(place for place, name in enumerate(names, 1) if name.strip())


def _sound(
    source: str, body: str, separator: str, first: int, names: list[str], skipped: list[int] | None
) -> Iterator[tuple[int, str]]:
    """The line number and text of each sound row. Damaged ones go to `skipped`, or without it are errors."""
    lines, least = io.StringIO(body, None).readlines(), 0 if skipped is None else _named(names)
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
