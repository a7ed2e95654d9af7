"""Checks of arguments, with messages that name the argument and say what is wanted."""

import os
import reprlib
from collections.abc import Collection, Mapping
from numbers import Integral, Real
from pathlib import Path
from typing import Any, NoReturn, TypeVar

import numpy as np

MAX_COUNT = 10**15  # of anything that has no lower limit of its own; compiled code counts in 64 bits
MAX_NUMBER = 1e100  # so that sums and squares stay finite
MAX_HORIZON = 1_000_000_000

Value = TypeVar("Value")


def refuse(name: str, wanted: str, value: Any) -> NoReturn:
    """Raise the `ValueError` of every check. A long value is cut short."""
    brief = reprlib.Repr()
    brief.maxstring = brief.maxother = 100
    raise ValueError(f"{name} must be {wanted}, not {brief.repr(value)}")


def whole_number(name: str, value: Any, least: int = 1, most: int = MAX_COUNT) -> int:
    """`value` as an int, if it is a whole number in range."""
    whole = int(value) if isinstance(value, Integral) and not isinstance(value, bool) else None
    if whole is not None and least <= whole <= most:
        return whole
    if most == MAX_COUNT and (whole is None or whole < least):
        refuse(name, f"a whole number of at least {least:,}", value)
    refuse(name, f"a whole number from {least:,} to {most:,}", value)


def seed(value: Any, name: str = "seed") -> int:
    """`value` as an int, if it is a whole number from 0 up. As in numpy, it may have any size."""
    if isinstance(value, Integral) and not isinstance(value, bool) and int(value) >= 0:
        return int(value)
    refuse(name, "a whole number of at least 0", value)


def horizon(steps: Any) -> int:
    """`steps`, if it can be the length of an episode."""
    return whole_number("horizon", steps, most=MAX_HORIZON)


def number(name: str, value: Any, least: float = -MAX_NUMBER, most: float = MAX_NUMBER) -> float:
    """`value` as a float, if it is a finite number in range."""
    real: Any = None
    if isinstance(value, Real) and not isinstance(value, bool):
        real = value if isinstance(value, int) else float(value)  # an int may be too large for a float
        if least <= real <= most and abs(real) < np.inf:
            return float(real)
    least, most = float(least), float(most)  # beside a float32, MAX_NUMBER would overflow
    if most < MAX_NUMBER or (real is not None and MAX_NUMBER < abs(real) < np.inf):
        refuse(name, f"a finite number from {least:g} to {most:g}", value)
    refuse(name, "a finite number" + f" of at least {least:g}" * (least > -MAX_NUMBER), value)


def schedule(name: str, value: Any) -> tuple[Any, Any]:
    """The first and the last of a setting that is `[first, last]`, or else one value throughout."""
    if not isinstance(value, list | tuple):
        return value, value
    if len(value) != 2:
        refuse(name, "a number or [first, last]", value)
    return value[0], value[1]


def numbers(name: str, value: Any, least: float = -MAX_NUMBER, most: float = MAX_NUMBER) -> Any:
    """`value` as an array of floats, if it holds nothing but finite numbers in range."""
    try:
        array = np.asarray(value)
    except ValueError:
        refuse(name, "numbers in rows of one length", value)
    if array.dtype.kind not in "iuf":
        refuse(name, "numbers", value)
    for extreme in (array.min(), array.max()) if array.size else ():
        number(f"every number in {name}", extreme.item(), least, most)
    return array.astype(np.float64, copy=False)


def one_of(name: str, value: Value, choices: Collection[Value]) -> Value:
    """`value`, if it is among `choices`."""
    comparable = [choice for choice in choices if isinstance(choice, bool) or not isinstance(value, bool)]
    if isinstance(value, np.ndarray) or value not in comparable:
        refuse(name, f"one of {', '.join(map(repr, choices))}", value)
    return value


def flag(name: str, value: Any) -> bool:
    """`value`, if it is a truth value. Left unchecked, the text "false" would count as true."""
    if not isinstance(value, bool | np.bool_):
        refuse(name, "True or False", value)
    return bool(value)


def path(name: str, value: Any) -> Path:
    """`value` as a `Path`. Empty text, as from a shell's unset variable, would mean the working folder."""
    if not isinstance(value, str | os.PathLike) or not str(value) or "\0" in str(value):
        refuse(name, "a path", value)
    return Path(value)


def listed(name: str, value: Any) -> list[Any]:
    """The items of a list, or of anything like one. A string or a dict is not taken apart."""
    if isinstance(value, str | bytes | Mapping) or not np.iterable(value):
        refuse(name, "a list", value)
    return list(value)


def texts(name: str, value: Any) -> list[str]:
    """A list of strings, or one string, as a list."""
    items = [value] if isinstance(value, str) else listed(name, value)
    if not all(isinstance(item, str) for item in items):
        refuse(name, "text, or a list of texts", value)
    return items


def named(name: str, value: Any) -> dict[str, Any]:
    """`value` as a dict, if its keys are strings. None is an empty one."""
    if value is not None and not (isinstance(value, Mapping) and all(isinstance(key, str) for key in value)):
        refuse(name, "a dict by name", value)
    return dict(value or {})


def instance(name: str, value: Value, kind: type) -> Value:
    """`value`, if it is of this class."""
    if not isinstance(value, kind):
        refuse(name, f"of the class {kind.__name__}", value)
    return value
