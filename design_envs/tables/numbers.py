"""Numbers as people write them."""

import math
import re
import unicodedata
from typing import NamedTuple

_SIGNS = str.maketrans({"−": "-", "–": "-", "\u2010": "-", "\u2019": "'"})
_CURRENCY = r"[A-Z]{0,3} ?[$¢£¥\u20a0-\u20bf]|USD|CAD|AUD|EUR|GBP|CHF|JPY|CNY|INR|SEK|NOK|DKK|PLN|kr\.?|zł"
_NUMBER = re.compile(
    rf"(?P<lead>[-+(]?) *(?P<before>{_CURRENCY})? *(?P<sign>[-+(]?) *"
    r"(?P<digits>[.,]?\d(?:[\d.,' ]*\d)?\.?)(?P<exponent>[eE][-+]?\d{1,4})?"
    rf" *(?P<close>[-)]?) *(?P<after>%|{_CURRENCY})? *(?P<trail>[-)]?)"
)
_GROUPED = {
    mark: re.compile(
        rf"(?:\d*|[1-9]\d{{0,2}}(?P<gap>[{other}' ])(?:\d{{2,3}}(?P=gap))*\d{{3}})(?:[{mark}]\d*)?"
    )
    for mark, other in (".,", ",.")
}
_LONGEST = 100


class Reading(NamedTuple):
    """A number, and the per cent or currency sign beside it."""

    value: float
    unit: str


def readings(text: str) -> dict[str, Reading]:
    """What `text` means under each decimal mark, "." and ",", with which it is a number."""
    if len(text) > _LONGEST:
        return {}
    if not text.isascii():
        # Superscripts would turn into plain digits, and 10² into 102.
        if any(unicodedata.category(character) == "No" for character in text):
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
    """One number that a user typed, such as "2,200,000" or "0,5". A lone point is a decimal point."""
    found = readings(text)
    if not found:
        raise ValueError(f"{text!r} is not a number")
    if len(set(found.values())) > 1 and "," in text:
        raise ValueError(f"{text!r} may be {both_ways(found)}; write it in one of these ways")
    return next(iter(found.values())).value


def both_ways(found: dict[str, Reading]) -> str:
    """The two meanings of an ambiguous number, each spelled so that it has only one."""
    small, large = sorted((reading.value for reading in found.values()), key=abs)
    return f"{large:.12g} or {small:.12g}" + "0" * (not small.is_integer())
