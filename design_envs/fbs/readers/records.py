"""Find the records of an Energy3D log, and the keys of each, without asking for valid JSON.

The logger joins strings by hand and escapes nothing, so a JSON parser refuses many real files whole.
This scanner follows only quotes and braces, and starts afresh at each `{"Timestamp"`. It therefore
passes over bad numbers and stray commas, and damage costs only the record that it touches.
"""

import mmap
from typing import NamedTuple

import numpy as np

from design_envs.core.arrays import Array, Ints
from design_envs.core.compiled import inlined

Data = bytes | mmap.mmap
WHOLE, UNBALANCED, BROKEN = range(3)
_USUAL_LEAST_BYTES = 48  # of a record
_OPEN, _CLOSE, _QUOTE, _COLON, _COMMA, _BACKSLASH, _END_OF_LIST, _SPACE = b'{}":,\\] '
_TIMESTAMP, _FILE, _PROJECT = (
    np.frombuffer(key, np.uint8) for key in (b'"Timestamp"', b'"File"', b'"Project"')
)


class Keys(NamedTuple):
    """The keys of all records, other than Timestamp, File and Project."""

    record: Ints
    start: Ints  # of the key's text, inside its quotes
    end: Ints
    digest: Ints  # equal for equal texts


class Records(NamedTuple):
    start: Ints
    end: Ints
    state: Ints  # UNBALANCED ends in a brace, as a record should; BROKEN is cut short or is stray text
    timed: Ints  # 1 if it has a Timestamp


def scan(data: Data, start: int, end: int) -> tuple[Records, Keys]:
    """The records between two bytes."""
    text = np.frombuffer(data, np.uint8)[:end]
    counts = (len(text) // _USUAL_LEAST_BYTES,) * 2
    while True:
        records, keys = (np.empty((count, 4), np.int64) for count in counts)
        counts = _scan(text, start, records, keys)
        if counts[0] <= len(records) and counts[1] <= len(keys):
            return Records(*records[: counts[0]].T), Keys(*keys[: counts[1]].T)


@inlined
def _is_at(text: Array, place: int, word: Array) -> bool:
    if place + len(word) > len(text):
        return False
    same = 0
    while same < len(word) and text[place + same] == word[same]:
        same += 1
    return same == len(word)


@inlined
def _skip_space(text: Array, place: int) -> int:
    while place < len(text) and text[place] <= _SPACE:
        place += 1
    return place


@inlined
def _opens_record(text: Array, place: int) -> bool:
    return bool(text[place] == _OPEN and _is_at(text, _skip_space(text, place + 1), _TIMESTAMP))


@inlined
def _string_end(text: Array, place: int) -> int:
    """Where the string that opens at `place` closes, or the next record or the file's end cuts it off."""
    place += 1
    while place < len(text) and text[place] != _QUOTE and not _opens_record(text, place):
        place += 2 if text[place] == _BACKSLASH else 1
    return min(place, len(text))


@inlined
def _digest(text: Array, start: int, end: int) -> int:
    digest = 0
    for place in range(start, end):
        digest = (digest ^ text[place]) * 0x100000001B3 + 1
    return digest


@inlined
def _state_of_unclosed(text: Array, end: int) -> int:
    last = end - 1
    while text[last] <= _SPACE or text[last] == _COMMA:
        last -= 1
    return UNBALANCED if end < len(text) and text[last] == _CLOSE else BROKEN


@inlined
def _put(table: Array, row: int, first: int, second: int, third: int, fourth: int) -> None:
    if row < len(table):
        table[row, 0], table[row, 1], table[row, 2], table[row, 3] = first, second, third, fourth


@inlined
def _scan(text: Array, place: int, records: Array, keys: Array) -> tuple[int, int]:
    """Fill the two tables as far as they reach, and return how many rows each needs."""
    record_count = key_count = 0
    while True:
        while place < len(text) and (text[place] <= _SPACE or text[place] in (_COMMA, _END_OF_LIST, _CLOSE)):
            if text[place] == 0:  # a crash can leave zeros where records were
                break
            place += 1
        if place == len(text):
            return record_count, key_count
        start, timed, depth, previous = place, 0, 1, _OPEN
        is_record = text[place] == _OPEN
        place += 1
        while place < len(text) and depth > 0 and not _opens_record(text, place):
            byte = text[place]
            if is_record and byte == _QUOTE:
                end = _string_end(text, place)
                if end == len(text) or text[end] != _QUOTE:
                    place = end
                    break
                colon = _skip_space(text, end + 1)
                if depth == 1 and previous in (_OPEN, _COMMA) and colon < len(text) and text[colon] == _COLON:
                    if _is_at(text, place, _TIMESTAMP):
                        timed = 1
                    elif not (_is_at(text, place, _FILE) or _is_at(text, place, _PROJECT)):
                        digest = _digest(text, place + 1, end)
                        _put(keys, key_count, record_count, place + 1, end, digest)
                        key_count += 1
                place = end
            elif is_record:
                depth += int(byte == _OPEN) - int(byte == _CLOSE)
            if byte > _SPACE:
                previous = byte
            place += 1
        state = WHOLE if depth == 0 else _state_of_unclosed(text, place) if is_record else BROKEN
        _put(records, record_count, start, place, state, timed)
        record_count += 1
