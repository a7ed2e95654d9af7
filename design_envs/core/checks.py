"""Checks of arguments, with messages that say what is wanted."""

import math
from collections.abc import Collection
from numbers import Integral, Real
from typing import Any, TypeVar

Choice = TypeVar("Choice")


def whole_number(name: str, value: Any, least: int = 1, most: int | None = None) -> int:
    """`value` as an int, if it is a whole number in range."""
    if isinstance(value, Integral) and not isinstance(value, bool):
        whole = int(value)
        if least <= whole and (most is None or whole <= most):
            return whole
    span = f"of at least {least:,}" if most is None else f"from {least:,} to {most:,}"
    raise ValueError(f"{name} must be a whole number {span}, not {value!r}")


def number(name: str, value: Any, least: float = -math.inf, most: float = math.inf) -> float:
    """`value` as a float, if it is a finite number in range."""
    if isinstance(value, Real) and not isinstance(value, bool):
        real = float(value)
        if math.isfinite(real) and least <= real <= most:
            return real
    span = f" from {least:g} to {most:g}" if most < math.inf else f" of at least {least:g}"
    raise ValueError(f"{name} must be a finite number{span if least > -math.inf else ''}, not {value!r}")


def one_of(name: str, value: Choice, choices: Collection[Choice]) -> Choice:
    """`value`, if it is among `choices`."""
    if value not in list(choices):
        raise ValueError(f"{name} must be one of {', '.join(map(repr, choices))}, not {value!r}")
    return value


def horizon(steps: Any) -> int:
    """`steps`, if it can be the length of an episode."""
    return whole_number("horizon", steps, most=1_000_000_000)
