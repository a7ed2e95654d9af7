"""Our machine code on disk: a file for each kernel and signature, which is used only if it is whole.

Numba's own cache keeps an index that two processes can garble, and runs whatever bytes it finds.
"""

import contextlib
import functools
import hashlib
import os
import pickle
import stat
import sys
import tempfile
from pathlib import Path
from types import FunctionType
from typing import Any

import numba
import platformdirs
from numba.core.caching import NullCache
from numba.core.compiler import CompileResult
from numba.core.runtime import rtsys
from numba.core.serialize import dumps
from numba.cpython import hashing  # noqa: F401

from design_envs._support.files import replacing

_CHECKSUM_BYTES = hashlib.sha256().digest_size


class KernelCache(NullCache):  # type: ignore[misc]
    """The cache of one function, whose qualified name carries a digest of its code and argument types."""

    def __init__(self, function: FunctionType) -> None:
        self._function = function

    def load_overload(self, signature: Any, context: Any) -> Any:
        # Numba would first import its whole compiler, which takes half of a warm start. Cached code links
        # only to the runtime and to the symbols of `hashing`.
        rtsys.initialize(context)
        # A file may be absent, another user's, or name a type from a module that has gone.
        with contextlib.suppress(OSError, ImportError, AttributeError):
            path = self._path(context.codegen())
            stored = path.read_bytes()
            checksum, code = stored[:_CHECKSUM_BYTES], stored[_CHECKSUM_BYTES:]
            if checksum == _checksum(path, code):
                found = CompileResult._rebuild(context, *pickle.loads(code))
                return found if found.signature.args == signature else None  # two types can share a name
        return None

    def save_overload(self, signature: Any, result: Any) -> None:
        if not result.library.has_dynamic_globals:  # those are addresses in this process
            path, code = self._path(result.codegen), dumps(result._reduce())
            with contextlib.suppress(OSError), replacing(path, cache=True) as scratch:
                scratch.write_bytes(_checksum(path, code) + code)

    def _path(self, codegen: Any) -> Path:
        compiler = sys.version, numba.__version__, numba.config.BOUNDSCHECK, codegen.magic_tuple()
        key = repr((self._function.__module__, self._function.__qualname__, compiler)).encode()
        folder = numba.config.CACHE_DIR or _folder()
        return Path(
            folder, f"{self._function.__name__.strip('<>')}-{hashlib.sha256(key).hexdigest()[:24]}.nbc"
        )


@functools.cache
def _folder() -> Path:
    """In the user's cache or, in a container without a home, among the temporary files."""
    usual = platformdirs.user_cache_path("design-envs") / "kernels"
    with contextlib.suppress(OSError):
        usual.mkdir(parents=True, exist_ok=True)
        return usual
    with contextlib.suppress(OSError):
        if sys.platform != "win32":
            private = Path(tempfile.gettempdir(), f"design-envs-{os.geteuid()}")
            private.mkdir(0o700, exist_ok=True)
            found = private.lstat()
            # What lies in it is run, so nobody else may have made it or be able to write to it.
            if stat.S_ISDIR(found.st_mode) and found.st_uid == os.geteuid() and not found.st_mode & 0o077:
                return private
    return usual


def _checksum(path: Path, code: bytes) -> bytes:
    return hashlib.sha256(path.name.encode() + code).digest()
