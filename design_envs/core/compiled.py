"""Compile functions with numba, with a disk cache that is found again and never goes stale.

Numba keys its cache on a function's name and its own file. It therefore misses an edit to a function
or a constant that comes from another file, and it never finds a loop that was handed a kernel as an
argument. Here each name carries a fingerprint of all that the function can reach, and a generic loop
gets its kernels as globals, through `specialise`.
"""

import contextlib
import functools
import hashlib
from collections.abc import Callable, Iterator
from pathlib import Path
from types import FunctionType, ModuleType
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys
from numba.cpython import hashing  # noqa: F401

Function = TypeVar("Function", bound=Callable[..., Any])


class _Cache(FunctionCache):  # type: ignore[misc]
    def load_overload(self, signature: Any, context: Any) -> Any:
        # Numba would first import its whole compiler, which takes half of a warm start. Cached code links
        # only to the runtime and to the symbols of `hashing`.
        rtsys.initialize(context)
        try:
            found = self._load_overload(signature, context)
        except Exception:
            # A damaged file, or one that names a type from a vanished module, would fail for good.
            self.flush()
            return None
        # Two processes that save at once can leave one signature's code under another's entry.
        wanted = tuple(getattr(signature, "args", signature))
        return found if found is not None and found.signature.args == wanted else None


def kernel(function: Function, **options: Any) -> Function:
    """Compile `function` on first use. `options` go to `numba.njit`.

    Indices are not checked, and a division by zero gives inf or nan, as in numpy.
    """
    source = cast(FunctionType, function)
    options = {"error_model": "numpy", "_nrt": True, **options}
    reach = [_file_digest(source.__code__.co_filename), *_describe(source.__globals__)]
    reach += [(name, sorted(value) if isinstance(value, set) else value) for name, value in options.items()]
    fingerprint = hashlib.sha256(repr(reach).encode()).hexdigest()[:16]
    source.__qualname__ = f"{source.__name__}_{fingerprint}"
    compiled = numba.njit(**options)(source)
    compiled.fingerprint = fingerprint
    # Numba refuses where there is no source file or no writable folder; the kernel then compiles each time.
    with contextlib.suppress(RuntimeError):
        if None not in reach:
            compiled._cache = _Cache(source)  # as `enable_caching` does
    return cast(Function, compiled)


def inlined(function: Function, **options: Any) -> Function:
    """Compile a small function of a hot loop: it is merged into its caller and may not make arrays.

    It runs without numba's reference counts, which cost more than a whole step of a small task.
    It may take views of arrays, and may call a `kernel` that makes arrays but returns none.
    """
    return kernel(function, _nrt=False, forceinline=True, **options)


def specialise(template: Function, **names: Any) -> Function:
    """Compile a copy of `template`, as `inlined` does, in which `names` replace its module's globals."""
    source = cast(FunctionType, template)
    return cast(Function, inlined(FunctionType(source.__code__, {**source.__globals__, **names})))


def entry_point(compiled: Any, *examples: Any) -> Callable[..., Any]:
    """The machine code of a kernel for arguments typed like `examples`, without numba's type checks.

    The checks take longer than a step. The caller must always pass arguments of just these types.
    """
    return cast(Callable[..., Any], compiled.compile(tuple(map(numba.typeof, examples))))


@functools.cache
def _file_digest(filename: str) -> str | None:
    path = Path(filename)
    return hashlib.sha256(path.read_bytes()).hexdigest() if path.is_file() else None


def _describe(namespace: dict[str, Any], into_modules: bool = True) -> Iterator[object]:
    """What numba would freeze into machine code from a module: kernels, constants and tuple layouts."""
    for name, value in list(namespace.items()):
        if name.startswith("__"):
            continue
        if isinstance(value, numba.core.dispatcher.Dispatcher):
            yield name, getattr(value, "fingerprint", None) or _file_digest(value.__code__.co_filename)
        elif isinstance(value, np.ndarray):
            yield name, value.shape, value.dtype.str, hashlib.sha256(value.tobytes()).hexdigest()
        elif isinstance(value, int | float | str | np.generic | np.dtype):
            yield name, value
        elif isinstance(value, tuple):
            yield name, list(_describe({str(place): item for place, item in enumerate(value)}, False))
        elif isinstance(value, type) and issubclass(value, tuple):
            yield name, getattr(value, "_fields", ())
        elif into_modules and isinstance(value, ModuleType) and _is_neighbour(value, namespace):
            yield name, list(_describe(vars(value), False))


def _is_neighbour(module: ModuleType, namespace: dict[str, Any]) -> bool:
    """Whether a module is ours or lies beside the importing file, so that it may hold kernels."""
    folder = Path(getattr(module, "__file__", None) or "/").parent
    return module.__name__.startswith("design_") or folder == Path(namespace.get("__file__", "")).parent
