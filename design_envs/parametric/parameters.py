"""The kinds of parameter. Search methods see each as a gene: a real number, or a whole one that counts."""

import decimal
import math
from collections.abc import Iterable
from typing import Any, TypeAlias

import numpy as np

from design_envs.core import checks
from design_envs.core.arrays import Array, Floats

MAX_VALUES = 2**50


class Real:
    """A parameter that is a number in a range, such as `Real(2, 8)` or `Real(0.9, 3.0, step=0.3)`.

    Args:
        low: The least value.
        high: The greatest value.
        step: If given, the values are `low`, `low + step` and so on, as far as `high`.
    """

    def __init__(self, low: float, high: float, step: float | None = None) -> None:
        self.low = checks.number("low", low, -1e300, 1e300)
        self.high = checks.number("high", high, self.low, 1e300)
        self.step = None if step is None else checks.number("step", step)
        self.gene = ("real", self.low, self.high)
        if self.step is not None:
            if not self.step > (self.high - self.low) / MAX_VALUES:
                raise ValueError(f"step must be above 0, and make at most 2^50 values, not {step!r}")
            low_end, high_end, stride = (decimal.Decimal(repr(x)) for x in (self.low, self.high, self.step))
            self.gene = ("integer", 0, math.floor((high_end - low_end) / stride + decimal.Decimal("1e-9")))
            self._decimals = -min(int(number.as_tuple().exponent) for number in (low_end, stride))
        elif self.low == self.high:
            self.step, self.gene, self._decimals = 1.0, ("integer", 0, 0), 17

    def values(self, genes: Floats) -> Array:
        if self.step is None:
            return genes.copy()
        return (self.low + self.step * genes).round(self._decimals).clip(self.low, self.high)

    def gene_of(self, name: str, value: Any) -> float:
        value = checks.number(name, value, self.low, self.high)
        return value if self.step is None else min(round((value - self.low) / self.step), self.gene[2])

    def __repr__(self) -> str:
        return f"Real({self.low}, {self.high}{'' if self.step is None else f', step={self.step}'})"


class Integer:
    """A parameter that is a whole number, such as `Integer(1, 6)`.

    Args:
        low: The least value.
        high: The greatest value, which is included.
    """

    def __init__(self, low: int, high: int) -> None:
        self.low = checks.whole_number("low", low, -MAX_VALUES, MAX_VALUES)
        self.high = checks.whole_number("high", high, self.low, MAX_VALUES)
        self.gene = ("integer", self.low, self.high)

    def values(self, genes: Floats) -> Array:
        return genes.astype(np.int64)

    def gene_of(self, name: str, value: Any) -> float:
        whole = int(value) if isinstance(value, float) and value.is_integer() else value
        return checks.whole_number(name, whole, self.low, self.high)

    def __repr__(self) -> str:
        return f"Integer({self.low}, {self.high})"


class Choice:
    """A parameter that is one of a list, such as `Choice(["timber", "steel"])`.

    Args:
        options: Different texts, numbers or truth values.
        order: With `"linear"`, searches treat neighbours in the list as alike. With `"circular"`, the last is
            also next to the first. By default the options have no order.
    """

    def __init__(self, options: Iterable[Any], order: str | None = None) -> None:
        listed = checks.listed("the options of a Choice", options)
        self.options = [option.item() if isinstance(option, np.generic) else option for option in listed]
        if not listed or not all(isinstance(option, str | int | float) for option in self.options):
            raise ValueError(f"a Choice takes a list of texts or numbers, not {options!r:.100}")
        if any(option != option for option in self.options):
            raise ValueError("a Choice cannot hold NaN")
        if len(set(self.options)) < len(listed):
            raise ValueError(f"a Choice lists {max(self.options, key=self.options.count)!r} twice")
        if isinstance(options, set | frozenset):  # whose order changes from run to run
            self.options.sort(key=repr)
        kinds = {None: "choice", "linear": "integer", "circular": "circular"}
        self.order = checks.one_of("order", order, kinds)
        self.gene = (kinds[order], 0, len(listed) - 1)
        self._table = np.array(self.options, object if len(set(map(type, self.options))) > 1 else None)

    def values(self, genes: Floats) -> Array:
        return self._table[genes.astype(np.int64)]

    def gene_of(self, name: str, value: Any) -> float:
        return self.options.index(checks.one_of(name, value, self.options))

    def __repr__(self) -> str:
        return f"Choice({self.options}{'' if self.order is None else f', order={self.order!r}'})"


Parameter: TypeAlias = Real | Integer | Choice
