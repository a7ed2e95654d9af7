"""The code and the data that a run names. What it really reads is noted as it runs, in `inputs`."""

import ast
import functools
import hashlib
import importlib.metadata
import importlib.util
import os
import platform
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from design_benchmarks.harness.libraries import OUR_FOLDERS, is_users

MAX_FILES = 20_000
_LIBRARIES = (
    "design-envs",
    "gymnasium",
    "numpy",
    "numba",
    "scipy",
    "torch",
    "stable-baselines3",
    "sb3-contrib",
)


@functools.cache
def own_digest() -> str:
    """Of the environments, the agents, their data and settings, and the harness."""
    return digest(file for folder in (*OUR_FOLDERS[:2], Path(__file__).parent) for file in _files_in(folder))


def digest(files: Iterable[Path]) -> str:
    """Of the files' contents alone, so that it is the same in another folder or on another machine."""
    digests = b"".join(hashlib.sha256(file.read_bytes()).digest() for file in files)
    return hashlib.sha256(digests).hexdigest()[:16]


def named_files(values: Any) -> list[Path]:
    """The user's files that nested values name, as a path, `file.py:name` or `module:name`."""
    found: list[Path | None] = []
    for text in _strings(values):
        source, _, name = text.rpartition(":")
        if source and name.isidentifier():
            found.append(Path(source).resolve() if source.endswith(".py") else _module_file(source))
        elif text and os.path.exists(text):  # noqa: PTH110, which unlike Path.exists takes any text
            path = Path(text).resolve()
            found += _files_in(path) if path.is_dir() else [path]
    return [file for file in dict.fromkeys(found) if file is not None and file.is_file()]


def with_imports(files: Iterable[Path]) -> list[Path]:
    """`files`, with the user's modules that they import and the files that those name: what Ray is sent."""
    found: dict[Path, None] = {}
    for file in files:
        _add_code(file, found) if file.suffix == ".py" else found.setdefault(file)
    return list(found)


def import_root(module: str) -> Path | None:
    """The folder from which a user's own module is imported."""
    if (file := _module_file(module)) is None:
        return None
    return file.parents[module.count(".") + (file.name == "__init__.py")]


def library_versions(agent: str) -> dict[str, str]:
    """Of Python, our main libraries, and whichever one supplies the agent."""
    package = agent.rpartition(":")[0].partition(".")[0]
    return _versions(package if package.isidentifier() else "")


@functools.cache
def _versions(package: str) -> dict[str, str]:
    names = [*_LIBRARIES, *(importlib.metadata.packages_distributions().get(package, []) if package else [])]
    found = (next(iter(importlib.metadata.distributions(name=name)), None) for name in names)
    return {"python": platform.python_version()} | {each.name: each.version for each in found if each}


def _add_code(file: Path | None, found: dict[Path, None]) -> None:
    """Follow imports in the text, not as they ran, so that those inside functions count too."""
    if file is None or file in found or not file.is_file():
        return
    found[file] = None
    try:
        tree = ast.parse(file.read_bytes())
    except SyntaxError:
        return
    _add_code(file.with_name("__init__.py"), found)
    for node in ast.walk(tree):
        if isinstance(node, ast.Constant) and isinstance(node.value, str) and Path(node.value).suffix:
            beside = (os.path.join(folder, node.value) for folder in (file.parent, "."))  # noqa: PTH118
            found |= {Path(path).resolve(): None for path in beside if os.path.isfile(path)}  # noqa: PTH113
        if not isinstance(node, ast.Import | ast.ImportFrom):
            continue
        parent, level = getattr(node, "module", None) or "", getattr(node, "level", 0)
        for module in filter(None, [parent, *(f"{parent}.{alias.name}".strip(".") for alias in node.names)]):
            beside_file = _file_under(file.parents[max(level - 1, 0)], module)
            _add_code(beside_file or (None if level else _module_file(module)), found)


def _module_file(module: str) -> Path | None:
    """A module's source, unless it is ours or installed. Nothing is imported."""
    top = module.partition(".")[0]
    try:
        spec = importlib.util.find_spec(top) if top.isidentifier() else None
    except ValueError:
        return None
    if spec is None:
        return _file_under(Path.cwd(), module)
    places = spec.submodule_search_locations or [spec.origin or ""]
    file = _file_under(Path(next(iter(places))).parent, module) if spec.origin != "built-in" else None
    return file if file is not None and is_users(str(file)) else None


def _file_under(folder: Path, module: str) -> Path | None:
    stem = folder.joinpath(*module.split("."))
    return next((f.resolve() for f in (stem / "__init__.py", Path(f"{stem}.py")) if os.path.isfile(f)), None)  # noqa: PTH113


def _files_in(folder: Path) -> list[Path]:
    files = []
    for file in folder.rglob("*"):
        if file.is_file() and "__pycache__" not in file.parts and not file.name.startswith("."):
            files.append(file)
        if len(files) > MAX_FILES:
            raise ValueError(f"{folder} holds over {MAX_FILES:,} files, the limit for the data of a run")
    return sorted(files, key=Path.as_posix)


def _strings(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list | tuple):
        for part in value.values() if isinstance(value, dict) else value:
            yield from _strings(part)
