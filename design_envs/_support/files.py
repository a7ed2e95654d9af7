"""Read a file within a limit, write files whole or not at all, and replace none that is another's."""

import contextlib
import errno
import hashlib
import itertools
import json
import os
import re
import shutil
import sys
import time
import tomllib
import uuid
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextvars import ContextVar
from pathlib import Path
from typing import Any

from design_envs.core import checks

MAX_TOML_BYTES = 1_000_000
MAX_TOML_DEPTH = 20
RECEIPTS = ".design-envs"  # a folder beside a command's outputs, which says what job wrote each
RECEIPT_VERSION = 1
# All that zipfile raises for a damaged archive, whose flags may come to say that it is encrypted.
ZIP_FAULTS = (zipfile.BadZipFile, zlib.error, EOFError, KeyError, RuntimeError, ValueError)
# tomllib's time and memory grow with the square of a key's parts, as in a.b.c = 1.
_LONG_KEY = re.compile(rb"""^[ \t[]*+(?:[\w \t"'-]++\.){%d}""" % MAX_TOML_DEPTH, re.MULTILINE)
_FOREIGN = "would be replaced, but this command did not write it, or it has been edited since"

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


class Job:
    """The files of one command. This is the one rule for what a command may replace.

    It replaces a file that the user named, or that the same job wrote and nobody has changed since. It
    removes only the latter kind, and never writes over an input. Commands with equal `details` are the
    same job.
    """

    def __init__(self, command: str, *details: object, inputs: Iterable[str | Path | None] = ()) -> None:
        self.command, self.key = command, hashlib.sha256(repr((command, *details)).encode()).hexdigest()
        self._inputs = list(inputs)
        self._named: list[Path] = []
        self._unnamed: list[Path] = []
        self._beside_named: set[Path] = set()

    def claim(self, *paths: Path, named: Iterable[Path | None] = ()) -> None:
        """Before long work: raise unless the job may write these files, and those that the user `named`."""
        all_named = [*self._named, *(path for path in named if path is not None)]
        check_outputs(*all_named, *self._unnamed, *paths, inputs=self._inputs)
        for path in paths:
            self._check(path)
        self._named, self._unnamed = all_named, [*self._unnamed, *paths]

    def adopt(self, *paths: Path) -> None:
        """Take as the job's own those of these files that exist: a release without receipts wrote them."""
        for path in filter(Path.is_file, paths):
            self._write_receipt(path, path)

    def place(
        self, out: Path | None, default: Path, files: Callable[[Path], Sequence[Path]] = lambda out: [out]
    ) -> Path:
        """Claim the `files` that go with the user's `out`, and return it.

        Without one, take `default` or, if that holds other results, the first free name like `default-2`.
        """
        if out is not None:
            beside = [path for path in files(out) if path != out]
            if is_file := out in files(out):  # to name run.csv is to name the page that was written with it
                self._beside_named.update(map(_real, beside))
            self.claim(*beside, named=[out] * is_file)
            return out
        numbered = (default.with_stem(f"{default.stem}-{number}") for number in itertools.count(2))
        out = next(o for o in itertools.chain([default], numbered) if all(map(self._may_write, files(o))))
        self.claim(*files(out))
        if out != default:
            print(f"{default} holds other results, so these go to {out}.", file=sys.stderr)
        return out

    @contextlib.contextmanager
    def writing(self) -> Iterator[None]:
        """As `together`, under the rule. A claimed file that it wrote before, but not now, is removed."""
        named = set(map(_real, self._named))
        with together() as waiting:
            yield
            written = {target: scratch for scratch, target in waiting.items()}
            for target in (target for target in written if target not in named):
                self._check(target)
                self._write_receipt(target, written[target])
                # The receipt comes first and fits both versions, so a kill between the two does no harm.
                waiting[written[target]] = waiting.pop(written[target])
        for path in self._unnamed:
            if _real(path) not in written and _receipt(path).get("job") == self.key:
                path.unlink()
                _receipt_path(path).unlink(missing_ok=True)

    def _write_receipt(self, target: Path, content: Path) -> None:
        receipt = {"version": RECEIPT_VERSION, "command": self.command, "job": self.key}
        digests = [sha256(path) for path in (content, target) if path.exists()]
        with replacing(_receipt_path(target), cache=True) as scratch:
            scratch.write_text(json.dumps(receipt | {"sha256": digests}), "ascii")

    def _may_write(self, path: Path) -> bool:
        receipt = _receipt(path)
        if _real(path) in self._beside_named and receipt.get("command") == self.command:
            return True
        return receipt.get("job") == self.key or not _real(path).exists()

    def _check(self, path: Path) -> None:
        if not self._may_write(path):
            author = _receipt(path).get("command")
            why = f"holds the results of an earlier, different `{author}` command" if author else _FOREIGN
            raise FileExistsError(f"{path} {why}. Move or delete it, or choose another --out")


def is_output(path: Path) -> bool:
    """Whether a `Job` wrote this file unasked, so that a search of a folder for inputs must pass it over."""
    return RECEIPTS in path.parts or bool(_receipt(path))


def _receipt(path: Path) -> dict[str, Any]:
    """Which job wrote a file. It is empty if none did, or if the file has changed since."""
    with contextlib.suppress(OSError, ValueError, KeyError, TypeError):
        receipt: dict[str, Any] = json.loads(read_bytes(_receipt_path(path), 1000, "a receipt"))
        if path.is_file() and sha256(path) in receipt["sha256"]:
            return receipt
    return {}


def _receipt_path(path: Path) -> Path:
    """A file for each output, so that commands that run side by side cannot lose each other's entries."""
    real = _real(path)
    return real.parent / RECEIPTS / hashlib.sha256(os.fsencode(real.name)).hexdigest()[:24]


def sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _real(path: str | Path) -> Path:
    return Path(os.path.realpath(path))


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
    target = _real(checks.path("path", path))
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
