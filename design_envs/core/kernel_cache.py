"""Machine code on disk: a file for each kernel and signature, which is used only if it is whole.

Numba's own cache keeps an index that two processes can garble, and runs whatever bytes it finds.
"""

import contextlib
import functools
import hashlib
import pickle
from pathlib import Path
from types import FunctionType
from typing import Any

import numba
from numba.core.caching import NullCache
from numba.core.runtime import rtsys
from numba.core.serialize import dumps
from numba.cpython import hashing  # noqa: F401

from design_envs._support.files import replacing
from design_envs.core.cache_folder import CodeStore

_CHECKSUM_BYTES = hashlib.sha256().digest_size


class KernelCache(NullCache):  # type: ignore[misc]
    """The cache of one function, whose qualified name carries its fingerprint."""

    def __init__(self, function: FunctionType) -> None:
        self._function = function

    @functools.cached_property
    def _store(self) -> Any:
        """None where no folder can be written to."""
        try:
            return CodeStore(self._function)
        except RuntimeError:
            return None

    def load_overload(self, signature: Any, context: Any) -> Any:
        if self._store is None:
            return None
        # Numba would first import its whole compiler, which takes half of a warm start. Cached code links
        # only to the runtime and to the symbols of `hashing`.
        rtsys.initialize(context)
        types = tuple(getattr(signature, "args", signature))
        # A file may be absent, another user's, or name a type from a module that has gone.
        with contextlib.suppress(OSError, ImportError, AttributeError):
            path = self._path(types, context.codegen())
            stored = path.read_bytes()
            checksum, code = stored[:_CHECKSUM_BYTES], stored[_CHECKSUM_BYTES:]
            if checksum == _checksum(path, code):
                found = self._store.rebuild(context, pickle.loads(code))
                return found if found.signature.args == types else None  # two types can share a name
        return None

    def save_overload(self, signature: Any, result: Any) -> None:
        if self._store is None or not self._store.check_cachable(result):
            return
        path, code = self._path(result.signature.args, result.codegen), dumps(self._store.reduce(result))
        with contextlib.suppress(OSError), replacing(path, cache=True) as scratch:
            scratch.write_bytes(_checksum(path, code) + code)

    def _path(self, types: tuple[Any, ...], codegen: Any) -> Path:
        key = self._store.filename_base, [*map(_layout, types)], codegen.magic_tuple(), numba.__version__
        digest = hashlib.sha256(repr(key).encode()).hexdigest()[:24]
        return Path(
            self._store.locator.get_cache_path(), f"{self._function.__name__.strip('<>')}-{digest}.nbc"
        )


def _layout(kind: Any) -> object:
    """A type's name leaves out the fields of a named tuple, whose order is compiled in."""
    if isinstance(kind, numba.types.BaseTuple):
        return str(kind), getattr(kind, "fields", ()), [*map(_layout, kind.types)]
    return str(kind)


def _checksum(path: Path, code: bytes) -> bytes:
    return hashlib.sha256(path.name.encode() + code).digest()
