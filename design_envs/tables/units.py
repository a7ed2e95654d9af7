"""The units that designers write beside their numbers, and which of them are multiples of one another."""

import functools
import re
import unicodedata

CURRENCY = r"[A-Z]{0,3} ?[$¢£¥\u20a0-\u20bf]|USD|CAD|AUD|EUR|GBP|CHF|JPY|CNY|INR|SEK|NOK|DKK|PLN|kr\.?|zł"
_MULTIPLES: dict[str, dict[str, float]] = {
    "m": {"mm": 1e-3, "cm": 1e-2, "m": 1, "km": 1e3, 'in inch inches "': 0.0254, "ft feet": 0.3048},
    "kg": {"mg": 1e-6, "g": 1e-3, "kg": 1, "t tonne tonnes": 1e3, "lb lbs": 0.45359237},
    "kwh": {"wh": 1e-3, "kwh": 1, "mwh": 1e3, "gwh": 1e6, "kj": 1 / 3600, "mj": 1 / 3.6, "gj": 1e3 / 3.6},
    "w": {"w": 1, "kw": 1e3, "mw": 1e6},
    "s": {"ms": 1e-3, "s sec": 1, "min mins minutes": 60, "h hr hrs hours": 3600, "day days": 86400},
    "pa": {"pa": 1, "kpa": 1e3, "mpa": 1e6, "gpa": 1e9},
    "°": {"° deg degree degrees": 1},
    "eur": {"€ eur euro euros": 1},
    "gbp": {"£ gbp": 1},
}
_FACTORS = {
    word: (base, factor)
    for base, own in _MULTIPLES.items()
    for words, factor in own.items()
    for word in words.split()
}
_WORDS = "|".join(sorted(_FACTORS, key=len, reverse=True))
_OTHERS = r"° ?[cf]|years?|yrs?|lux|lx|dba?|kn|ppm|ach|k?btu|sq ?(?:m|ft)|rad|radians"
_CARBON = r" ?co2(?:[- ]?eq?\.?)?"
# Such as cm, m2, W/m2K and kg CO2e/yr. Other letters after a number make a label, as in 3B or 2nd.
UNIT = rf"(?i:(?:{_OTHERS}|{_WORDS})(?:\^?[23]|{_CARBON})?(?: ?[/·][\w/·^(). ]{{1,12}})?)"
_STARTS_AS_UNIT = re.compile(rf"(?:{UNIT}|{CURRENCY}|%)(?!\w)")


def is_unit(text: str) -> bool:
    """Whether text starts with a unit or a currency, as "mg CFC-11 eq" does."""
    return bool(_STARTS_AS_UNIT.match(unicodedata.normalize("NFKC", text)))


@functools.lru_cache(1024)
def in_base_unit(unit: str) -> tuple[str, float]:
    """A spelling that all multiples of a unit share, and the unit's size in it: t CO₂e is 1000 kgco2."""
    key = re.sub(_CARBON, " co2", unicodedata.normalize("NFKC", unit).casefold()).replace("^", "")
    first, power, rest = re.findall(r"(?s)([^\s\d/]*)([23]?)(.*)", key)[0]
    base, factor = _FACTORS.get(first, (first, 1.0))
    return base + power + rest.replace(" ", ""), factor ** int(power or 1)
