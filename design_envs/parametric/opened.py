"""Which of the user's files a model reads. Python reports each `open`, an import's too, to an audit hook."""

import contextlib
import functools
import importlib.util
import itertools
import os
import re
import sys
import sysconfig
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from design_envs._support.files import is_output
from design_envs._support.imports import is_ours

_LIBRARIES = [sysconfig.get_path(kind) for kind in ("stdlib", "purelib", "scripts")]
_NOT_USERS = [str(Path(__file__).parents[1]), *_LIBRARIES, "/dev", "/proc", "/sys"]
_SCRIPTS = (".py", ".sh", ".m", ".jl", ".R", ".rb", ".js")
ANY_FILE = "*"  # stands for whatever a program may read in a folder
_NO_INPUTS = (".log", ".out", ".err", ".md", ".html", ".pdf", ".docx", ".png", ".jpg", ".ipynb", ".pyc")
_MOST_NEARBY, _LARGEST_NEARBY = 2000, 100_000_000
_noting: dict[int, set[str]] = {}
_add_once = functools.cache(sys.addaudithook)  # since a hook cannot be removed


@contextlib.contextmanager
def noting_files() -> Iterator[set[str]]:
    """Collect the files that this process opens for reading within the block."""
    _add_once(_hook)
    files: set[str] = set()
    _noting[id(files)] = files
    try:
        yield files
    finally:
        del _noting[id(files)]


def possible_inputs(folder: Path) -> Iterator[str]:
    """The files of a folder and of those in it, but for documents, logs and the results of a search."""
    nearby = itertools.chain(folder.glob("[!.]*"), folder.glob("[!.]*/[!.]*"))
    for path in itertools.islice(nearby, _MOST_NEARBY):
        with contextlib.suppress(OSError):
            is_data = path.is_file() and path.suffix.lower() not in _NO_INPUTS and "journal" not in path.name
            if is_data and 0 < path.stat().st_size <= _LARGEST_NEARBY and not is_output(path):
                with path.open("rb") as file:
                    is_table_of_designs = re.match(rb"\W*in:", file.read(10))
                yield from [str(path)] * (not is_table_of_designs)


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


def _hook(event: str, arguments: tuple[Any, ...]) -> None:
    if _noting and event in ("open", "sqlite3.connect", "subprocess.Popen", "os.system"):
        with contextlib.suppress(TypeError, ValueError, OSError):  # such as a file that has only a number
            read = set(filter(_is_users, _read_by(event, arguments)))
            for files in list(_noting.values()):
                files |= read


def _read_by(event: str, arguments: tuple[Any, ...]) -> Iterator[str]:
    if event in ("subprocess.Popen", "os.system"):
        # What it opens cannot be seen. Take the files in its command, and the folders where it would look.
        command, folder = (arguments[0], None) if event == "os.system" else arguments[1:3]
        words = (
            os.fsdecode(command).split() if isinstance(command, str | bytes) else map(os.fsdecode, command)
        )
        if (start := Path(folder or ".").absolute()) != start.parent:  # a process in the root needs no folder
            yield str(start / ANY_FILE)
        for path in filter(os.path.isfile, (Path(folder or ".", word).absolute() for word in words)):
            yield str(path)
            if path.suffix in _SCRIPTS and path.parent != path.parent.parent:
                yield str(path.parent / ANY_FILE)
    elif event != "open" or not arguments[2] & os.O_WRONLY:
        file = os.path.abspath(os.fsdecode(arguments[0]))  # noqa: PTH100
        yield importlib.util.source_from_cache(file) if file.endswith(".pyc") else file
