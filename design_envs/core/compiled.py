"""Compile functions with numba.

Our own are kept on disk, and their indices are not checked. A user's are compiled in each process, so they
are never stale, and a stray index raises. Under `NUMBA_DISABLE_JIT=1` all stay plain Python.
"""

import functools
from collections.abc import Callable
from types import FunctionType
from typing import Any, TypeVar, cast

import numba
from numba.extending import is_jitted

from design_envs._support.imports import is_ours
from design_envs.core._jit import CachedKernel, CheckedKernel, PublicKernel, fingerprint

Function = TypeVar("Function", bound=Callable[..., Any])

_OPTIONS = {"nopython": True, "error_model": "numpy", "_nrt": True, "no_cfunc_wrapper": True}
_INLINED = {"_nrt": False, "forceinline": True}


def kernel(function: Function, **options: Any) -> Function:
    """Compile a function on first use. A division by zero gives inf or nan, as in numpy.

    Args:
        function: Python that numba can compile.
        options: those of `numba.njit`.
    """
    if numba.config.DISABLE_JIT:
        return function
    kind = CachedKernel if is_ours(str(function.__module__)) else CheckedKernel
    return cast(Function, kind(function, {}, _OPTIONS | options))


def unlocked(function: Function, **options: Any) -> Function:
    """A `kernel` that runs long, and so lets other threads run meanwhile."""
    return kernel(function, nogil=True, **options)


def inlined(function: Function, **options: Any) -> Function:
    """Compile a rule of a task, or another small function of a hot loop, into its caller.

    It runs without numba's reference counts, which cost more than a whole step of a small task. So it may
    make no list, dict or array. It may take views of arrays, and may call a `numba.njit` function that
    makes arrays but returns none.

    Args:
        function: Python that numba can compile.
        options: those of `numba.njit`.
    """
    return kernel(function, **_INLINED, **options)


def public(function: Function) -> Function:
    """An `inlined` function of ours that takes arrays, and that a task in plain Python may call as well."""
    if numba.config.DISABLE_JIT:
        return function
    return cast(Function, PublicKernel(function, {}, _OPTIONS | _INLINED))


def spliced(function: Function) -> Function:
    """Compile a thin function that calls large kernels: its body is copied into its caller before typing.

    Numba optimises a kernel again at each level of calls above it, so this shortens the first run.
    """
    return kernel(function, inline="always")


def specialise(template: Function, **names: Any) -> Function:
    """A copy of `template`, in which `names` replace its module's globals.

    It is compiled as `inlined` does, unless one of the names is a plain Python function. So one loop serves
    every task, compiled or not.
    """
    theirs = tuple(
        value for value in names.values() if is_jitted(value) and not isinstance(value, CachedKernel)
    )
    return cast(Function, _specialised(template, tuple(names.items()), theirs and fingerprint(theirs)))


@functools.cache
def _specialised(template: Any, names: tuple[tuple[str, Any], ...], users_code: object) -> Any:
    namespace = template.__globals__ | dict(names)
    function = FunctionType(template.__code__, namespace, None, template.__defaults__, template.__closure__)
    if numba.config.DISABLE_JIT or any(callable(value) and not is_jitted(value) for _, value in names):
        return function
    return CheckedKernel(function, {}, _OPTIONS | _INLINED) if users_code else inlined(function)


def entry_point(compiled: Any, *examples: Any) -> Callable[..., Any]:
    """The machine code of a kernel for arguments typed like `examples`, without numba's type checks.

    The checks take longer than a step. The caller must always pass arguments of just these types.
    """
    code = compiled.compile(tuple(map(numba.typeof, examples))) if is_jitted(compiled) else compiled
    return cast(Callable[..., Any], code)


def uncompiled(function: Function) -> Function:
    """The Python behind a kernel."""
    return getattr(function, "py_func", function)
