"""Read a file within a limit, and write files whole or not at all."""

import contextlib
import errno
import os
import re
import shutil
import time
import tomllib
import uuid
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from contextvars import ContextVar
from pathlib import Path
from typing import Any

from design_envs.core import checks

MAX_TOML_BYTES = 1_000_000
MAX_TOML_DEPTH = 20
# All that zipfile raises for a damaged archive, whose flags may come to say that it is encrypted.
ZIP_FAULTS = (zipfile.BadZipFile, zlib.error, EOFError, KeyError, RuntimeError, ValueError)
# tomllib's time and memory grow with the square of a key's parts, as in a.b.c = 1.
_LONG_KEY = re.compile(rb"""^[ \t[]*+(?:[\w \t"'-]++\.){%d}""" % MAX_TOML_DEPTH, re.MULTILINE)

_waiting: ContextVar[dict[Path, Path] | None] = ContextVar("scratch files and their targets", default=None)


def read_bytes(path: Path, most: int, kind: str) -> bytes:
    """A file of at most `most` bytes. A pipe has no size to ask for, so it is read no further than that."""
    with path.open("rb") as file:
        if (size := os.fstat(file.fileno()).st_size) <= most:
            data = file.read(most + 1) if size == 0 else file.read()
            if len(data) <= most:
                return data
    raise ValueError(f"{path} is larger than {most:,} bytes, the limit for {kind}")


def read_toml(path: Path) -> dict[str, Any]:
    """The entries of a user's TOML file."""
    data = read_bytes(path, MAX_TOML_BYTES, "a TOML file")
    too_deep = ValueError(f"{path} is nested deeper than {MAX_TOML_DEPTH} levels, which is the limit")
    if _LONG_KEY.search(data):
        raise too_deep
    try:
        entries = tomllib.loads(data.decode("utf-8-sig"))
    except ValueError as error:
        raise ValueError(f"{path} is not a TOML file in UTF-8: {error}") from None
    except RecursionError:
        raise too_deep from None
    level: list[Any] = [entries]
    for _ in range(MAX_TOML_DEPTH):
        parts = (part for whole in level for part in (whole.values() if isinstance(whole, dict) else whole))
        level = [part for part in parts if isinstance(part, dict | list)]
    if level:
        raise too_deep
    return entries


def check_outputs(*paths: str | Path | None, inputs: Iterable[str | Path | None] = ()) -> None:
    """Before long work: raise unless each file can be written, and none is an input or another of them.

    It leaves nothing behind. A None is passed over.
    """
    sources = [path for path in inputs if path is not None and os.path.exists(path)]  # noqa: PTH110
    targets: set[Path] = set()
    for path in (path for path in paths if path is not None):
        with _blaming(path):
            target = _target(path)
            if target.exists() and any(map(target.samefile, sources)):
                raise ValueError(f"writing {path} would overwrite an input; choose another name")
            if target in targets or targets & {*target.parents} or any(target in t.parents for t in targets):
                raise ValueError(f"{path} is named for two outputs; give each a file of its own")
            targets.add(target)
            trial = next(filter(Path.exists, target.parents)) / _scratch_name(target)
            try:
                trial.write_bytes(b"\n")
            finally:
                with contextlib.suppress(OSError):
                    trial.unlink()


@contextlib.contextmanager
def replacing(path: str | Path, cache: bool = False) -> Iterator[Path]:
    """Give a scratch path to write to, which takes the place of `path` if the block succeeds.

    The file of a `cache` is replaced whatever its owner and mode, if the folder allows it.
    """
    with together() as waiting, _blaming(path):
        target = Path(path) if cache else _target(path)
        target.parent.mkdir(parents=True, exist_ok=True)
        scratch = target.with_name(_scratch_name(target))
        try:
            scratch.touch()
            if target.exists() and not cache:
                shutil.copymode(target, scratch)  # a private file stays private
            yield scratch
        except BaseException:
            with contextlib.suppress(OSError):
                scratch.unlink()
            raise
        waiting[scratch] = target


@contextlib.contextmanager
def together() -> Iterator[dict[Path, Path]]:
    """Let all the files that `replacing` writes in this block appear at its end, or none of them."""
    if (outer := _waiting.get()) is not None:
        yield outer
        return
    waiting: dict[Path, Path] = {}
    token = _waiting.set(waiting)
    try:
        yield waiting
        for scratch, target in waiting.items():
            with _blaming(target):
                _rename(scratch, target)
    finally:
        _waiting.reset(token)
        for scratch in waiting:
            scratch.unlink(missing_ok=True)


def _target(path: str | Path) -> Path:
    """The file behind any links. Renaming would replace a device or a read-only file without asking."""
    target = Path(os.path.realpath(checks.path("path", path)))
    with contextlib.suppress(FileNotFoundError):
        target.stat()
        if not target.is_file():
            raise OSError(errno.EINVAL, "it is a folder" if target.is_dir() else "it is not a plain file")
        if not os.access(target, os.W_OK):
            raise PermissionError(errno.EACCES, "it is read-only")
    return target


def _rename(scratch: Path, target: Path) -> None:
    """Windows refuses while any program has the target open, which a virus scanner does for a moment."""
    for _ in range(20 if os.name == "nt" else 0):
        with contextlib.suppress(PermissionError):
            scratch.replace(target)
            return
        time.sleep(0.05)
    try:
        scratch.replace(target)
    except PermissionError as error:
        raise PermissionError(errno.EACCES, "it is another user's, or another program has it open") from error


def _scratch_name(target: Path) -> str:
    return f".{uuid.uuid4().hex}{target.suffix[:16]}"


@contextlib.contextmanager
def _blaming(path: str | Path) -> Iterator[None]:
    """Name the user's file in an error, and not the scratch one."""
    try:
        yield
    except OSError as error:
        raise type(error)(f"cannot write {path}: {error.strerror or error}") from error
