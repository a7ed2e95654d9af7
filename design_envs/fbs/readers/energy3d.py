"""Read the log that Energy3D writes at each launch.

Only the names of actions, the last yearly energy and the last cost leave this module. Payloads, which
hold login names and notes, do not.
"""

import itertools
import json
import math
import mmap
import re
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from design_envs._support.files import read_bytes
from design_envs.core.arrays import Bools, Floats, Ints
from design_envs.fbs.readers.records import BROKEN, UNBALANCED, Data, Keys, Records, scan
from design_envs.fbs.readers.trail import DATE_ORDERS, ENERGY3D, NotALogError, Reading, Trail, counted_at

MAX_BYTES = 2_000_000_000
_LEAST_MAPPED = 1_000_000  # a copy of a large file would take longer than to parse it
_LIST = re.compile(rb'"Activities"\s*:\s*\[')
_RECORD = re.compile(rb'\{\s*"Timestamp"')
_TIME = re.compile(rb'"Timestamp"\s*:\s*"(\d{4}-\d\d-\d\d[ T]\d\d:\d\d:\d\d)')
_CLOSING = re.compile(rb'\]\s*(,\s*"Version"\s*:\s*"[^"]*")?[\s,]*\}\s*\Z')
_NAME = re.compile(r"[A-Z][A-Za-z0-9 ()&/+-]{1,99}")
_TAB = re.compile(rb'"\s*:\s*"([A-Za-z ]{1,20})"')
_NUMBER = rb'"\s*:\s*(-?\d(?:[.,]?\d)*(?:E-?\d+)?)'
_FULL_YEAR = re.compile(rb'"Months"\s*:\s*12\b')
_NET_CONSUMED = re.compile(rb'"Net"\s*:\s*\{[^{}]*"Total' + _NUMBER)
_ALL_PANELS_YIELD = re.compile(rb'"All"\s*,\s*"Solar"\s*:\s*\{[^{}]*"Total' + _NUMBER)
_AMOUNT = re.compile(rb'"Amount' + _NUMBER)
_FREE_TEXT, _SUMMARY, _UNREADABLE = ("Note", "Save"), "Event String", ""


def read_energy3d(path: Path) -> Reading:
    """The actions of one log, in the file's order, with whatever is wrong with it."""
    if _LEAST_MAPPED < path.stat().st_size <= MAX_BYTES:
        with path.open("rb") as file:
            return parse_energy3d(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ))
    return parse_energy3d(read_bytes(path, MAX_BYTES, "one Energy3D log"))


def parse_energy3d(data: Data) -> Reading:
    """As `read_energy3d`, from the file's bytes."""
    first = _RECORD.search(data)
    opening = _LIST.search(data, 0, first.start() if first else len(data))
    if not (opening or first):
        text = data[:].strip(b"\0 \t\r\n{")
        if len(text) > 50 or not (b'"Version"'.startswith(text[:9]) or b'"Activities"'.startswith(text[:12])):
            raise NotALogError("holds no Energy3D records")
        return Reading(ENERGY3D, losses=["is empty"])
    closing = _CLOSING.search(data, max(len(data) - 200, 0))
    end = closing.start() if closing and closing[1] else len(data)
    records, keys = scan(data, opening.end() if opening else first.start() if first else 0, end)
    names, actions = _names(data, keys)

    def named(*wanted: str) -> Bools:
        return np.array([name in wanted for name in names], bool)[actions]

    def records_with(chosen: Bools) -> Bools:
        return np.bincount(keys.record[chosen], minlength=len(records.start)) > 0

    summary = records_with(named(_SUMMARY))
    kept = (records.state != BROKEN)[keys.record] & (records.timed == 1)[keys.record]
    kept &= ~named(_SUMMARY, _UNREADABLE)
    _ignore_keys_in_free_text(data, records, keys, named(*_FREE_TEXT), kept)
    saved = records_with(kept)
    lost = ~saved & ~summary | records_with(named(_UNREADABLE)) & ~records_with(named(*_FREE_TEXT))

    reading = Reading(ENERGY3D, names, [Trail(None, actions[kept], _launch_times(data, int(kept.sum())))])
    if not opening:
        reading.losses.append("has lost its opening lines")
    if lost.any():
        where = _where(data, records.start[lost])
        last_alone = lost[-1] and lost.sum() == 1
        reading.losses.append(f"lost {where.replace('1 record', 'its last record') if last_alone else where}")
    if (mended := saved & ~lost & (records.state == UNBALANCED)).any():
        reading.losses.append(
            f"kept the action of {_where(data, records.start[mended])} with a damaged value"
        )
    if not closing and not lost[-1:].any():
        reading.losses.append("was never closed, as after a crash; all its whole records were read")

    def payloads(ending: str) -> Iterator[tuple[int, int]]:
        chosen = np.flatnonzero(kept & named(*(name for name in names if name.endswith(ending))))[::-1]
        return ((int(keys.end[key]), int(records.end[keys.record[key]])) for key in chosen)

    reading.building_energy = -_yearly(data, _NET_CONSUMED, payloads("EnergyAnnualAnalysis"))
    reading.panel_yield = _yearly(data, _ALL_PANELS_YIELD, payloads("PvAnnualAnalysis"))
    reading.cost = _cost(data, payloads("Cost"))
    return reading


def _names(data: Data, keys: Keys) -> tuple[list[str], Ints]:
    """The distinct names, and each key's place among them. A graph tab is named with its payload."""
    digests = np.unique(keys.digest)
    actions, firsts = np.searchsorted(digests, keys.digest), np.zeros(len(digests), np.int64)
    firsts[actions] = np.arange(len(actions))
    texts = (data[keys.start[key] : keys.end[key]].decode("ascii", "replace") for key in firsts)
    names = [text if _NAME.fullmatch(text) else _UNREADABLE for text in texts]
    if "Graph Tab" in names:
        tabs: dict[bytes, int] = {}
        for key in np.flatnonzero(actions == names.index("Graph Tab")):
            if tab := _TAB.match(data, keys.end[key]):
                actions[key] = tabs.setdefault(tab[1], len(names) + len(tabs))
        names += [f"Graph Tab: {tab.decode()}" for tab in tabs]
    return names, actions


def _ignore_keys_in_free_text(data: Data, records: Records, keys: Keys, free: Bools, kept: Bools) -> None:
    """Quotes in a note are not escaped, so what follows one counts only if its record is sound JSON."""
    for key in np.flatnonzero(free[:-1] & (keys.record[:-1] == keys.record[1:])):
        record = keys.record[key]
        try:
            json.loads(data[records.start[record] : records.end[record]].decode("latin-1"), strict=False)
        except (ValueError, RecursionError):
            kept[key + 1 : np.searchsorted(keys.record, record, side="right")] = False


def _where(data: Data, starts: Ints) -> str:
    lines = np.cumsum([data[a:b].count(b"\n") for a, b in itertools.pairwise([0, *starts[:10]])]) + 1
    return counted_at(lines, "record", len(starts))


def _launch_times(data: Data, count: int) -> Floats | None:
    """The first time stamp for every action, so that the order within a file is kept."""
    for stamp in _TIME.finditer(data):
        try:
            seconds = np.datetime64(stamp[1].decode(), "s").astype(np.float64)
        except ValueError:
            continue
        return np.broadcast_to(seconds, (len(DATE_ORDERS), count))
    return None


def _yearly(data: Data, total: re.Pattern[bytes], newest_first: Iterator[tuple[int, int]]) -> float:
    for start, end in newest_first:
        if _FULL_YEAR.search(data, start, end) and (found := total.search(data, start, end)):
            return _number(found[1])
    return math.nan


def _cost(data: Data, newest_first: Iterator[tuple[int, int]]) -> float:
    for start, end in newest_first:
        if amounts := _AMOUNT.findall(data, start, end):
            return sum(map(_number, amounts))
    return math.nan


def _number(text: bytes) -> float:
    """The logger prints energies to two decimals, so a comma before three digits separates thousands."""
    try:
        return float(re.sub(rb"[.,](?=\d{3}[.,])|,(?=\d{3}$)", b"", text).replace(b",", b"."))
    except ValueError:
        return math.nan
