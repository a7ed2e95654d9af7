"""Note what a run really reads, so that its result is reused only while all of that is unchanged.

An input has a key, such as `file:weights.npy`, and a state, which is a digest. The kinds are `file`, `folder`
(its list of names), `variable` (of the environment) and `library`.
"""

# The hooks below see paths as text, and pathlib would call back into them.
# ruff: noqa: PTH100, PTH110, PTH113, PTH118, PTH119, PTH123, PTH208

import ast
import contextlib
import functools
import hashlib
import importlib.util
import os
import sys
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path
from types import FrameType
from typing import Any
from unittest import mock

from design_benchmarks.harness.libraries import installed_version, is_users, library_of
from design_envs._support.files import sha256

MISSING = "missing"
# Compiled libraries that open or look up a user's file through Python, where the hooks see it.
_TRANSPARENT = {
    "numpy",
    "scipy",
    "numba",
    "torch",
    "pandas",
    "sklearn",
    "matplotlib",
    "PIL",
    "yaml",
    "moocore",
}
_STARTS_A_PROGRAM = {"subprocess.Popen", "os.system", "os.exec", "os.spawn", "os.posix_spawn", "os.fork"}
_SYSTEM_FOLDERS = ("/dev/", "/proc/", "/sys/")
_watching: list["Inputs"] = []
_add_once = functools.cache(sys.addaudithook)  # since a hook cannot be removed


def state_of(key: str, folder: str) -> str:
    """The present state of an input. A relative path starts from `folder`."""
    kind, _, name = key.partition(":")
    if kind == "library":
        return installed_version(name)
    if kind == "variable":
        return _digest(os.environ[name]) if name in os.environ else MISSING
    path = os.path.join(folder, name)
    try:
        if kind == "folder":
            return _digest("/".join(sorted(set(os.listdir(path)) - {"__pycache__"})))
        if not os.path.isfile(path):
            return "no plain file" if os.path.exists(path) else MISSING
        return sha256(Path(path))[:16]
    except OSError:
        return MISSING


def conflict(one: Mapping[str, str], other: Mapping[str, str]) -> str | None:
    """A file or a variable that two runs both read, and found different."""
    differing = (key for key in one.keys() & other.keys() if one[key] != other[key])
    return min((key for key in differing if not key.startswith(("library:", "folder:"))), default=None)


def loaded_libraries() -> dict[str, str]:
    """The inputs that are the libraries which this process has imported."""
    tops = (module for name, module in list(sys.modules.items()) if "." not in name)
    found = filter(None, (library_of(os.path.realpath(file)) for file in _files_of(tops)))
    return {f"library:{library.name}": library.version for library in found}


class Inputs:
    """What this process reads within `watch`.

    Attributes:
        states: Each input's state when it was first read.
        unseen: Why the run may have read more than that, or "".
    """

    def __init__(self, folder: str) -> None:
        self.states: dict[str, str] = {}
        self.unseen = ""
        self._folder = os.path.realpath(folder)
        self._written: set[str] = set()
        self._busy = threading.local()

    @contextlib.contextmanager
    def watch(self) -> Iterator[None]:
        """Python reports each open to an audit hook. It reports no look-up, so those are wrapped."""
        _add_once(_hook)
        environ, loaded = type(os.environ), set(sys.modules)
        _watching.append(self)
        try:
            with (
                mock.patch.object(os, "stat", self._reporting("os.stat", os.stat)),
                mock.patch.object(os.path, "exists", self._reporting("os.stat", os.path.exists)),
                mock.patch.object(os.path, "isfile", self._reporting("os.stat", os.path.isfile)),
                mock.patch.object(environ, "__getitem__", self._reporting("os.getenv", environ.__getitem__)),
                mock.patch.object(sys, "dont_write_bytecode", True),  # which can outlive a quick edit
            ):
                yield
        finally:
            _watching.remove(self)
            self._conclude({name: new for name, new in sys.modules.copy().items() if name not in loaded})

    def _reporting(self, event: str, function: Callable[..., Any]) -> Callable[..., Any]:
        @functools.wraps(function)
        def reported(*arguments: Any, **keywords: Any) -> Any:
            if arguments:
                self.hear(event, arguments)
            return function(*arguments, **keywords)

        for able in (os.supports_dir_fd, os.supports_fd, os.supports_follow_symlinks):
            if function in able:
                able.add(reported)
        return reported

    def hear(self, event: str, arguments: tuple[Any, ...]) -> None:
        """Take one event, unless it comes of taking another."""
        if not getattr(self._busy, "now", False):
            with self.paused():
                self._note(event, arguments, _callers(sys._getframe(2)))

    @contextlib.contextmanager
    def paused(self) -> Iterator[None]:
        """Note nothing that this thread does within the block."""
        self._busy.now = True
        try:
            yield
        finally:
            self._busy.now = False

    def _note(self, event: str, arguments: tuple[Any, ...], callers: list[FrameType]) -> None:
        by_user = [_is_users_code(frame.f_code.co_filename) for frame in callers]
        nearest = callers[0].f_globals.get("__name__", "") if callers else ""
        if nearest.startswith(("numba.", "design_envs.core.")):
            return  # the cache of machine code
        by_us = nearest.startswith("design_envs.")
        if event == "open":
            self._opened(arguments[0], arguments[2], by_us)
        elif event in ("os.rename", "os.mkdir"):
            if key := self._key("file", arguments[event == "os.rename"]):
                self._written.add(key)
                if event == "os.mkdir":
                    self.states.pop(key, None)
        elif event == "os.putenv":
            self._written.add(f"variable:{os.fsdecode(arguments[0])}")
        elif event == "os.getenv":
            if any(by_user[:1]) and not str(arguments[1]).endswith("_NUM_THREADS"):  # the harness sets those
                self._read(f"variable:{arguments[1]}")
        elif event in _STARTS_A_PROGRAM:
            if any(by_user) or by_us:
                self.unseen = "it starts another process"
        elif event == "ctypes.dlopen":
            if any(by_user[:1]):
                self.unseen = "it loads machine code"
        elif any(by_user) and event in ("os.listdir", "os.scandir"):
            self._read(self._key("folder", "." if arguments[0] is None else arguments[0]))
        elif any(by_user) and not by_us:
            self._read(self._key("file", arguments[0]))

    def _opened(self, path: Any, flags: int, by_us: bool) -> None:
        if isinstance(path, str) and path.endswith(".pyc"):
            with contextlib.suppress(ValueError):
                path = importlib.util.source_from_cache(path)
        if (key := self._key("file", path)) is None:
            return
        reads = not flags & (os.O_WRONLY | os.O_TRUNC | os.O_EXCL)
        # A file that design-envs itself does not find is an error, or a cache that it will fill.
        if reads and (not by_us or os.path.exists(path)):
            self._read(key)
        if flags & (os.O_WRONLY | os.O_RDWR):
            self._written.add(key)

    def _read(self, key: str | None) -> None:
        if key is not None and key not in self.states and key not in self._written:
            self.states[key] = state_of(key, self._folder)

    def _key(self, kind: str, path: Any) -> str | None:
        if not isinstance(path, str | bytes | os.PathLike) or "\0" in (text := os.fsdecode(path)):
            return None
        real = os.path.realpath(text)
        if real.startswith(_SYSTEM_FOLDERS) or not is_users(real):
            return None
        named = os.path.abspath(text)  # a link may come to point elsewhere
        with contextlib.suppress(ValueError):  # it is on another drive
            named = os.path.relpath(named, self._folder)
        return f"{kind}:{named.replace(os.sep, '/')}"

    def _conclude(self, imported: dict[str, Any]) -> None:
        for file in _files_of(imported.values()):
            if not file.endswith(".py") and (key := self._key("file", file)) and os.path.isfile(file):
                self._read(key)
                self.unseen = f"it imports {os.path.basename(file)}, which is machine code"
        if any(".popen_" in name for name in imported):  # multiprocessing loads these as it starts one
            self.unseen = "it starts another process"
        for key in sorted(self.states):
            name = key.partition(":")[2]
            if key in self._written:
                del self.states[key]
                if key.startswith("file:"):
                    self.unseen = f"it both reads and writes {name}"
            elif key.endswith(".py") and (library := _opaque_import(os.path.join(self._folder, name))):
                self.unseen = f"it imports {library}, which can open files without Python's knowledge"


_EVENTS = _STARTS_A_PROGRAM | {
    *("open", "os.listdir", "os.scandir", "os.rename", "os.mkdir", "os.putenv"),
    *("sqlite3.connect", "ctypes.dlopen"),
}


def _hook(event: str, arguments: tuple[Any, ...]) -> None:
    if _watching and event in _EVENTS:
        _watching[-1].hear(event, arguments)


def _callers(frame: FrameType | None) -> list[FrameType]:
    """The frames outside the standard library, from the nearest back to the import that runs them, if any."""
    frames = []
    while frame is not None:
        name = str(frame.f_globals.get("__name__"))
        if name in ("platform", "ctypes.util") or "importlib" in name:
            break
        if name.partition(".")[0] not in sys.stdlib_module_names and name != __name__:
            frames.append(frame)
        frame = frame.f_back
    return frames


@functools.cache
def _is_users_code(file: str) -> bool:
    return not file.startswith("<") and is_users(os.path.realpath(file))


def _opaque_import(source: str) -> str | None:
    """A compiled library that a source file imports, and whose reading may not be seen."""
    try:
        with open(source, "rb") as file:
            nodes = list(ast.walk(ast.parse(file.read())))
    except (OSError, SyntaxError, ValueError):
        return None
    names = [alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names]
    names += [node.module or "" for node in nodes if isinstance(node, ast.ImportFrom) and not node.level]
    for name in sorted({name.partition(".")[0] for name in names} - _TRANSPARENT):
        for path in _files_of([sys.modules.get(name)]):
            if (library := library_of(os.path.realpath(path))) and library.compiled:
                return name
    return None


def _files_of(modules: Iterable[Any]) -> Iterator[str]:
    files = (getattr(module, "__dict__", {}).get("__file__") for module in modules)
    return (file for file in files if isinstance(file, str))


def _digest(text: str) -> str:
    return hashlib.sha256(os.fsencode(text)).hexdigest()[:16]
