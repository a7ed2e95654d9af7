"""Find the logs among files and folders, and tell whose each is."""

import collections
import itertools
import os
from collections.abc import Iterator
from pathlib import Path

from design_envs._support.files import is_output
from design_envs.fbs.readers.trail import natural_key

MAX_FILES = 200_000
JSON_SUFFIXES = (".json", ".jsonl", ".ndjson")
_SUFFIXES = (*JSON_SUFFIXES, ".csv", ".tsv", ".txt", ".xlsx", ".xlsm", ".xls", ".ods")
_LOG_FOLDERS = ("log", "logs", "energy3d")


def find_files(given: list[Path], ignored: set[Path]) -> list[Path]:
    """Each file once: those named, and those in folders that may be logs and that no command wrote."""
    found: dict[Path, Path] = {}
    for path in given:
        if not path.exists():
            raise ValueError(f"there is no file or folder {path}")
        files = list(itertools.islice(_search(path), MAX_FILES + 1)) if path.is_dir() else [path]
        if len(found) + len(files) > MAX_FILES:
            raise ValueError(f"{path} holds more than {MAX_FILES:,} files, which is the limit")
        for file in files:
            real = file.resolve()
            within = (real, *real.parents[: len(file.parts) - len(path.parts) - 1])
            if file == path or (ignored.isdisjoint(within) and not is_output(file)):
                found.setdefault(real, file)
    return sorted(found.values(), key=lambda file: natural_key(file.as_posix()))


def _search(folder: Path) -> Iterator[Path]:
    visited = set()
    for root, folders, names in os.walk(folder, followlinks=True):
        if (real := Path(root).resolve()) in visited:
            folders.clear()
            continue
        visited.add(real)
        folders[:] = sorted(name for name in folders if not name.startswith((".", "__MACOSX")))
        for name in names:
            if name.lower().endswith(_SUFFIXES) and not name.startswith((".", "~$")):
                yield Path(root, name)


def find_owners(by_folder: dict[Path, bool]) -> dict[Path, str]:
    """A name for each file's owner: the shortest unique end of the path of its folder, or of itself."""
    homes = {}
    for path, is_by_folder in by_folder.items():
        full = Path(os.path.abspath(path))  # noqa: PTH100 (a link is named as the user sees it)
        home = full.parent if is_by_folder else full.with_suffix("")
        while home.name.casefold() in _LOG_FOLDERS:
            home = home.parent
        homes[path] = home.parts
    distinct = set(homes.values())
    endings = collections.Counter(parts[start:] for parts in distinct for start in range(len(parts)))
    return {
        path: "/".join(next((parts[-n:] for n in range(1, len(parts)) if endings[parts[-n:]] == 1), parts))
        for path, parts in homes.items()
    }
