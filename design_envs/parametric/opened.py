"""Which of the user's files a model reads. Python reports each `open`, an import's too, to an audit hook."""

import contextlib
import functools
import importlib.util
import os
import sys
import sysconfig
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from design_envs._support.imports import is_ours

_LIBRARIES = [sysconfig.get_path(kind) for kind in ("stdlib", "purelib", "scripts")]
_NOT_USERS = [str(Path(__file__).parents[1]), *_LIBRARIES, "/dev", "/proc", "/sys"]
_SCRIPTS = (".py", ".sh", ".m", ".jl", ".R", ".rb", ".js")
_noting: dict[int, set[str]] = {}


@contextlib.contextmanager
def noting_files() -> Iterator[set[str]]:
    """Collect the files that this process opens for reading within the block."""
    _listen()
    files: set[str] = set()
    _noting[id(files)] = files
    try:
        yield files
    finally:
        del _noting[id(files)]


def users_modules() -> set[str]:
    """The files of the user's modules that this process has imported."""
    modules = (module for name, module in sys.modules.copy().items() if not is_ours(name))
    files = (getattr(module, "__dict__", {}).get("__file__") for module in modules)
    return {file for file in files if isinstance(file, str) and os.path.isabs(file) and _is_users(file)}  # noqa: PTH117


@functools.lru_cache(100_000)
def _is_users(file: str) -> bool:
    path = Path(file)
    is_cache = path.suffix in (".nbc", ".nbi")  # numba's
    return not (is_cache or "site-packages" in path.parts or any(map(path.is_relative_to, _NOT_USERS)))


@functools.cache
def _listen() -> None:
    """Once, since a hook cannot be removed."""

    def hook(event: str, arguments: tuple[Any, ...]) -> None:
        if _noting and event in ("open", "sqlite3.connect", "subprocess.Popen"):
            with contextlib.suppress(TypeError, ValueError, OSError):  # such as a file that has only a number
                read = set(filter(_is_users, _read_by(event, arguments)))
                for files in list(_noting.values()):
                    files |= read

    sys.addaudithook(hook)


def _read_by(event: str, arguments: tuple[Any, ...]) -> Iterator[str]:
    if event == "subprocess.Popen":
        # What it opens cannot be seen. Take the files in its command, and the scripts that those may import.
        _, command, folder, _ = arguments
        words = command.split() if isinstance(command, str) else map(os.fsdecode, command)
        for path in filter(os.path.isfile, (Path(folder or ".", word).absolute() for word in words)):
            yield from map(str, path.parent.glob(f"*{path.suffix}") if path.suffix in _SCRIPTS else [path])
    elif event != "open" or not arguments[2] & os.O_WRONLY:
        file = os.path.abspath(os.fsdecode(arguments[0]))  # noqa: PTH100
        yield importlib.util.source_from_cache(file) if file.endswith(".pyc") else file
