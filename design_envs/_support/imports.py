"""Load a user's own class or function from `file.py:name` or `module:name`."""

import importlib
import importlib.util
import sys
import sysconfig
import traceback
import zlib
from pathlib import Path
from types import ModuleType
from typing import Any

_OURS = ("design_envs", "design_agents", "design_benchmarks")


def load_object(location: str) -> Any:
    """The object at a location. A file can import its neighbours; a module may lie in the working folder."""
    source, _, name = location.rpartition(":")
    if not source or not name.isidentifier():
        raise ValueError(f"{location!r} is neither file.py:name nor module:name")
    module = import_module(source)
    if not hasattr(module, name):
        raise ValueError(f"{source} defines no {name}")
    return getattr(module, name)


def is_ours(module: str) -> bool:
    """Whether a module is part of design-envs, and so an error in it no fault of the user's."""
    return module.partition(".")[0] in _OURS


def users_fault(error: BaseException) -> str | None:
    """An error with the last line that it passed outside our packages and any library, if it passed one."""
    libraries = [sysconfig.get_path(kind) for kind in ("stdlib", "purelib", "platlib")]
    for frame, line in reversed(list(traceback.walk_tb(error.__traceback__))):
        file = Path(frame.f_code.co_filename)
        is_library = any(map(file.is_relative_to, libraries)) or "site-packages" in file.parts
        if file.is_file() and not is_library and not is_ours(frame.f_globals.get("__name__", "")):
            return f"{type(error).__name__}: {error!s:.1000} ({file.name}, line {line})"
    return None


def import_module(source: str) -> ModuleType:
    """The module at `file.py` or `module`."""
    if source.endswith(".py") and not Path(source).is_file():
        raise ValueError(f"there is no file {source}")
    if is_ours(source) and not source.endswith(".py"):
        return importlib.import_module(source)
    # Python trusts cached bytecode by size and second, so it can miss a quick edit.
    writes_none, sys.dont_write_bytecode = sys.dont_write_bytecode, True
    try:
        return _run_file(Path(source).resolve()) if source.endswith(".py") else _import(source)
    except (Exception, SystemExit) as error:
        raise ValueError(f"{source} cannot be imported: {type(error).__name__}: {error}") from error
    finally:
        sys.dont_write_bytecode = writes_none


def _import(name: str) -> ModuleType:
    _search_last(Path.cwd())
    return importlib.import_module(name)


def _run_file(path: Path) -> ModuleType:
    """Under a name of its own, so that a file called `agents.py` or `random.py` hides no other module."""
    name = f"{path.stem}_{zlib.crc32(bytes(path) + path.read_bytes()):08x}"
    if name not in sys.modules:
        _search_last(path.parent)
        spec = importlib.util.spec_from_file_location(name, path)
        assert spec is not None and spec.loader is not None
        sys.modules[name] = module = importlib.util.module_from_spec(spec)
        try:
            spec.loader.exec_module(module)
        except BaseException:
            del sys.modules[name]
            raise
    return sys.modules[name]


def _search_last(folder: Path) -> None:
    if str(folder) not in sys.path:
        sys.path.append(str(folder))
    importlib.invalidate_caches()
