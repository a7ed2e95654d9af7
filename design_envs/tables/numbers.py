"""Numbers as people write them."""

import math
import re
import unicodedata
from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from design_envs.core.arrays import Bools, Floats
from design_envs.tables.units import CURRENCY, UNIT

MISSING = ("", "NaN", "NA", "N/A", "#N/A", "null", "None", "NoData", "-", "–", "—")
_SIGNS = str.maketrans({"−": "-", "–": "-", "\u2010": "-", "\u2019": "'"})
_NUMBER = re.compile(
    rf"(?P<lead>[-+(]?) *(?P<before>{CURRENCY})? *(?P<sign>[-+(]?) *"
    r"(?P<digits>[.,]?\d(?:[\d.,' ]*\d)?\.?)(?P<exponent>[eE][-+]?\d{1,4})?"
    rf" *(?P<close>[-)]?) *(?P<after>%|{CURRENCY}|{UNIT})? *(?P<trail>[-)]?)"
)
_GROUPED = {
    mark: re.compile(
        rf"(?:\d*|[1-9]\d{{0,2}}(?P<gap>[{other}' ])(?:\d{{2,3}}(?P=gap))*\d{{3}})(?:[{mark}]\d*)?"
    )
    for mark, other in (".,", ",.")
}
_LONGEST = 100
# Lowest first: the least double, Rhino's unset value, the least single, and what programmers type.
NO_DATA = (
    -1.7976931e308,
    -1.23432101e308,
    -3.4028235e38,
    -1e30,
    -999999,
    -99999,
    -9999,
    -999.99,
    -999.9,
    -999,
)


class Reading(NamedTuple):
    """A number, and the unit, per cent sign or currency beside it."""

    value: float
    unit: str


def readings(text: str) -> dict[str, Reading]:
    """What `text` means under each decimal mark, "." and ",", with which it is a number."""
    if len(text) > _LONGEST:
        return {}
    if not text.isascii():
        # Superscripts would turn into plain digits, and 10² into 102.
        if any(unicodedata.category(character) == "No" for character in re.split("[a-zA-Z]", text)[0]):
            return {}
        text = unicodedata.normalize("NFKC", text).translate(_SIGNS)
    match = _NUMBER.fullmatch(text.strip())
    if match is None or (match["before"] and match["after"]):
        return {}
    sign = match["lead"] + match["sign"] + match["close"] + match["trail"]
    if sign not in ("", "+", "-", "()"):
        return {}
    unit = match["before"] or match["after"] or ""
    exponent = int((match["exponent"] or "e0")[1:]) - 2 * (unit == "%")
    found = {}
    for mark, pattern in _GROUPED.items():
        if grouped := pattern.fullmatch(match["digits"]):
            plain = match["digits"].replace(grouped["gap"] or " ", "").replace(mark, ".")
            value = float(f"{plain}e{exponent}")
            if math.isfinite(value):
                found[mark] = Reading(-value if sign in ("-", "()") else value, unit)
    return found


def parse_number(text: str) -> float:
    """Read one number that a user typed.

    Args:
        text: Such as "2,200,000", "0,5" or "$2.2e6". A lone point is a decimal point.

    Returns:
        The number. Text with two meanings, such as "1,234", raises ValueError.
    """
    found = readings(text)
    if not found or any(re.fullmatch(UNIT, unit) and not is_money(unit) for _, unit in found.values()):
        raise ValueError(f"{text!r} is not a number")
    if len(set(found.values())) > 1 and "," in text:
        raise ValueError(f"{text!r} may be {both_ways(found)}; write it in one of these ways")
    return next(iter(found.values())).value


def both_ways(found: dict[str, Reading]) -> str:
    """The two meanings of an ambiguous number, each spelled so that it has only one."""
    small, large = sorted((reading.value for reading in found.values()), key=abs)
    return f"{large:.12g} or {small:.12g}" + "0" * (not small.is_integer())


def is_money(unit: str) -> bool:
    return bool(re.fullmatch(CURRENCY, unit))


def shown_marks(cells: Collection[str]) -> set[str]:
    """The decimal marks of those cells that are a number under one mark alone."""
    return {
        mark
        for mark, other in (".,", ",.")
        if any(readings(cell).keys() == {mark} for cell in cells if mark in cell or cell.count(other) > 1)
    }


def placeholders(values: Floats, high: bool = False) -> Bools:
    """Find the -999 that Colibri, like many programs, writes where it has no value.

    Args:
        values: A column's numbers.
        high: Also find such as 9999 and 1e30, where they are over a hundred times all other numbers.

    Returns:
        True for each of `NO_DATA`, except in a column of whole numbers that come that low anyway.
    """
    found = np.zeros(len(values), bool)
    for placeholder in NO_DATA if (values <= -999).any() else ():
        if values.min(initial=0, where=~(found | np.isnan(values))) <= placeholder * (1 - 1e-6):
            equal = np.isclose(values, placeholder, rtol=1e-7 * (placeholder < -1e10))
            others = values[~(equal | found) & np.isfinite(values)]
            if (placeholder in (-999, -9999) and (others % 1).any()) or not (others < placeholder / 2).any():
                found |= equal
    top = np.fmax.reduce(values, initial=0) if high else 0
    if top >= 9999 and np.isclose(-top, NO_DATA, rtol=1e-7).any():
        others = abs(values[(values < top) & ~found])
        if 0 < others.max(initial=0) < top / 100:
            found |= values == top
    return found
