"""Hold the callers of a public function to its annotations. Ranges are left to `checks`.

Unlike a type checker, it takes numpy's numbers and arrays for Python's, a path for text, and no bool for a
number.
"""

import functools
import inspect
import os
import types
import typing
from collections import abc
from numbers import Integral, Real
from pathlib import Path
from typing import Any, TypeVar, cast

import numpy as np

from design_envs.core import checks

Function = TypeVar("Function", bound=abc.Callable[..., Any])

_LISTS = (abc.Sequence, abc.Iterable, abc.Collection, list, tuple)
_STAND_INS: dict[type, Any] = {int: Integral, float: Real, Path: os.PathLike, str: (str, os.PathLike)}
_WORDS: dict[Any, str] = {
    types.NoneType: "None",
    bool: "True or False",
    int: "a whole number",
    float: "a number",
    str: "text",
    abc.Callable: "a function",
    **dict.fromkeys((Path, os.PathLike), "a path"),
    **dict.fromkeys((abc.Mapping, dict), "a dict"),
    **dict.fromkeys(_LISTS, "a list"),
}


class CallError(TypeError, ValueError):
    """Arguments do not fit a signature. Python raises a TypeError for that, and our commands a ValueError."""


def typed(function: Function) -> Function:
    """Make a function refuse by name any argument of the wrong type."""

    @functools.wraps(function)
    def checked(*arguments: Any, **keywords: Any) -> Any:
        signature, hints = _declared(function)
        try:
            given = signature.bind(*arguments, **keywords).arguments
        except TypeError as error:
            known = ", ".join(name for name in signature.parameters if name != "self")
            raise CallError(f"{function.__qualname__.removesuffix('.__init__')}({known}): {error}") from None
        for name in (name for name in given if name in hints):
            check_type(name, given[name], hints[name])
        return function(*arguments, **keywords)

    return cast(Function, checked)


def annotations(function: abc.Callable[..., Any]) -> dict[str, Any]:
    """The type of each named parameter, where it is declared."""
    return _declared(function)[1]


def check_type(name: str, value: Any, hint: Any) -> None:
    """Raise ValueError unless `value` is of the type `hint`."""
    options = _options(hint)
    if isinstance(value, str) and "a path" in map(_in_words, options):
        checks.path(name, value)
    if not _conforms(value, hint):
        checks.refuse(name, " or ".join(dict.fromkeys(map(_in_words, options))), value)


@functools.cache
def _declared(function: Any) -> tuple[inspect.Signature, dict[str, Any]]:
    signature, hints = inspect.signature(function), dict[str, Any]()
    for name, parameter in signature.parameters.items():
        if parameter.annotation is parameter.empty or str(parameter).startswith("*"):
            continue
        alone = types.SimpleNamespace(__annotations__={name: parameter.annotation})
        try:
            hints |= typing.get_type_hints(alone, getattr(inspect.unwrap(function), "__globals__", {}))
        except NameError:  # it is imported for type checkers alone
            continue
    return signature, hints


def _options(hint: Any) -> tuple[Any, ...]:
    return typing.get_args(hint) if typing.get_origin(hint) in (typing.Union, types.UnionType) else (hint,)


def _conforms(value: Any, hint: Any) -> bool:
    kind, parts = typing.get_origin(hint) or hint, typing.get_args(hint)
    if kind in (typing.Union, types.UnionType):
        return any(_conforms(value, part) for part in parts)
    if kind is typing.Literal:
        return any(type(value) is type(part) and value == part for part in parts)
    if isinstance(value, bool | np.bool_) and kind in (bool, int, float):
        return kind is bool
    if kind in (abc.Mapping, dict):
        return isinstance(value, abc.Mapping) and all(
            all(map(_conforms, pair, parts)) for pair in value.items()
        )
    if kind in _LISTS:
        if isinstance(value, str | bytes | abc.Mapping) or not np.iterable(value):
            return False
        if not isinstance(value, abc.Sized):  # a look at an iterator would use it up
            return kind is abc.Iterable
        return kind is tuple or all(_conforms(item, part) for part in parts for item in cast(Any, value))
    if kind is Any or not isinstance(kind, type) or getattr(kind, "_is_protocol", False):
        return True
    return isinstance(value, _STAND_INS.get(kind, kind))


def _in_words(hint: Any) -> str:
    kind, parts = typing.get_origin(hint) or hint, typing.get_args(hint)
    if kind is typing.Literal:
        return " or ".join(map(repr, parts))
    words = _WORDS.get(kind) or f"of the class {getattr(kind, '__name__', kind)}"
    if kind in (*_LISTS, abc.Mapping, dict) and parts and parts[-1] not in (Any, ...):
        return f"{words} (each {' or '.join(dict.fromkeys(map(_in_words, _options(parts[-1]))))})"
    return words
