"""Dates and clocks as people write them. pandas parses; this module keeps apart the meanings of 03/04/21."""

import re
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from design_envs.core.arrays import Array, Bools, Floats
from design_envs.fbs.readers.trail import DATE_ORDERS

DAY = 86_400
_LONGEST = 80
# An hour ahead of the same place's winter time, which is all that the order of one person's actions needs.
_SUMMER_TIMES = "ADT EDT CDT MDT PDT AKDT BST WEST CEST EEST AEDT ACDT NZDT".split()  # noqa: SIM905
_ODD_CLOCK = re.compile(r"(?<=\d)h(?=\d\d\b)|(?:(?<= \d)|(?<= \d\d))\.(?=\d\d(?:\.\d\d)?$)", re.MULTILINE)
_PAST_THE_HOUR = re.compile(
    r"^([^:\n]*:?)((?<=\d:)\d\d?(?:[:.]\d\d?(?:[.,]\d+)?)?(?![\d:])|)(.*)$", re.MULTILINE
)
# What is left of a stamp without its minutes and seconds.
_HOUR = re.compile(
    r"""(.*?) (?: (?<!\d) (\d{1,5}):(?!\d) [ ]?(?: ([ap])\.?m\b\.? )?
        (?: [ ]?\d+\.\d+(?![.\d]) )?  # the seconds since the program started, which some loggers add
        [ ]?( z\b | utc | gmt | (?-i:[A-Z]{2,3}T\b) )? [ ]?([+-]\d\d:?(?:\d\d)?\b)? (?: [ ]\(.*\) )? (.*)
    )?$""",
    re.IGNORECASE | re.VERBOSE,
)
_NUMERIC_DAY = r"^(?:[^\W\d]+[.,]* )?(\d{1,4})([-/. ]) ?(\d\d?)[-/. ] ?(\d{1,4})$"


class Times(NamedTuple):
    """What the cells of a column say. Each array has an entry for each cell."""

    seconds: Floats  # in a row for each of DATE_ORDERS; nan for what is no time
    dated: Bools  # whether the cell has a date, and is not only a clock or a duration
    impossible: Bools  # whether it has a clock such as 10:61:99


def read_times(cells: list[str], order: str | None = None) -> Times:
    """Read stamps, dates, clocks and durations.

    An order of day, month and year that the other cells rule out, or that is not the `order` asked for,
    gets the row of one that stands. So the rows differ only where the doubt remains.
    """
    seconds = np.full((len(DATE_ORDERS), len(cells)), np.nan)
    dated, impossible = np.ones(len(cells), bool), np.zeros(len(cells), bool)
    texts = np.array(cells, object)
    iso = np.array([cell[4:5] == "-" or cell[8:9] == "T" for cell in cells], bool)
    seconds[:, iso] = _parsed(texts[iso], "ISO8601")
    if len(rest := np.flatnonzero(np.isnan(seconds[0]))):
        lines = "\n".join(cell[:_LONGEST].replace("\n", " ") for cell in texts[rest])
        lines = lines if ":" in lines else _ODD_CLOCK.sub(":", lines)  # 9h30 and 9.30
        before, past, after = np.array(_PAST_THE_HOUR.findall(lines), object).T
        *starts, dated[rest], hour = _each(before + after, _hours)
        within = _each(past, _minutes_and_seconds)
        impossible[rest] = np.isnan(within) | dated[rest] & (3600 * hour + within > DAY)
        seconds[:, rest] = np.array(starts) + within
    unreadable = np.isnan(seconds).sum(axis=1)
    stands = np.array(DATE_ORDERS) == order if order else unreadable == unreadable.min()
    seconds[~stands] = seconds[stands.argmax()]
    return Times(seconds, dated & np.isfinite(seconds[0]), impossible)


def _each(texts: Array, meanings: Callable[[Array], Floats]) -> Floats:
    """Days, hours and minutes recur, so each is parsed once."""
    places, distinct = pd.factorize(texts)
    return meanings(distinct)[..., places]


def _parsed(texts: Any, pattern: str) -> Floats:
    moments = pd.to_datetime(pd.Series(texts, dtype=object), format=pattern, errors="coerce", utc=True)
    return np.array((moments.to_numpy("datetime64[us]") - np.datetime64(0, "us")) / np.timedelta64(1, "s"))


def _minutes_and_seconds(texts: Array) -> Floats:
    parts = (re.split("[:.]", text, maxsplit=1) for text in texts)
    minute, second = np.array(
        [(own[0] or 0, "".join(own[1:]).replace(",", ".") or 0) for own in parts], float
    ).T
    return np.where((minute < 60) & (second < 61), 60 * minute + second, np.nan)


def _hours(texts: Array) -> Floats:
    """The start of each hour under each of DATE_ORDERS, whether it is dated, and the hour itself."""
    matches = (_HOUR.match(" ".join(text.split())) for text in texts)
    before, clock, half, named, zone, after = np.array([own.groups("") for own in matches if own], object).T
    *days, dated = _each(before + " " + after, _days)
    hour = np.where(clock == "", 0, clock).astype(float)
    hour = np.where(half == "", hour, hour % 12 + 12 * np.isin(half, ("p", "P")))
    since = 3600 * hour + _each("1970-01-01T00:00" + zone, lambda zones: _parsed(zones, "ISO8601"))
    since -= 3600 * (np.isin(named, _SUMMER_TIMES) & (zone == ""))
    return np.vstack([np.array(days) + np.where(before + clock == "", np.nan, since), dated, hour])


def _days(cells: Array) -> Floats:
    """The start of each day under each of DATE_ORDERS, and a last row that tells dates from durations."""
    texts = pd.Series(cells, dtype=object).str.replace(
        r"^[ ,.]+|\.?(?: at|(?<![A-Z])T)?[ ,._-]*$", "", regex=True
    )
    first, mark, second, third = (part for _, part in texts.str.extract(_NUMERIC_DAY).fillna("").items())
    numeric, meanings = first + "/" + second + "/" + third, []
    for order in DATE_ORDERS:
        pattern = "/".join(f"%{letter}" for letter in order)
        meanings.append(np.fmax(_parsed(numeric, pattern), _parsed(numeric, pattern.replace("y", "Y"))))
    dmy, _, ymd = meanings
    days = np.where(first.str.len() == 4, ymd, np.where(mark == ".", dmy, meanings))
    spelt = ((first == "") & texts.str.contains(r"\d") & texts.str.contains("[A-Za-z]{3}")).to_numpy()
    count = pd.to_numeric(texts.replace("", "0 days").str.extract(r"^(\d+) days?$")[0]).to_numpy(float)
    days[:, spelt] = _parsed(texts[spelt], "mixed")
    return np.vstack([np.where(np.isnan(count), days, DAY * count), np.isnan(count)])
