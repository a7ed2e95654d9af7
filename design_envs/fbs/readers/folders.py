"""Read files and folders of logs, and gather each person's actions in order."""

import collections
import itertools
import math
import os
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from design_envs._support.text import printable
from design_envs.core import checks
from design_envs.core.arrays import Array
from design_envs.core.typed import typed
from design_envs.fbs.cohort import pseudonyms
from design_envs.fbs.logs import SYNTHETIC_PREFIX, Logs
from design_envs.fbs.readers.scores import PAPER_BUDGET, performance, read_scores
from design_envs.fbs.readers.tabular import read_tabular
from design_envs.fbs.readers.trail import DATE_ORDERS, NotALogError, Reading, Trail, person_key
from design_envs.fbs.scheme import loose_key

MAX_FILES = 200_000
_TABLES = (".csv", ".tsv", ".txt", ".xlsx", ".xlsm", ".xls", ".ods")
_LOG_FOLDERS = ("log", "logs", "energy3d")
_NAMED_BY_TIME = re.compile(r"[\d _T.-]{14,}\.json")

Paths = str | os.PathLike[str] | Iterable[str | os.PathLike[str]]


@dataclass
class _Person:
    name: str
    work: list[tuple[Trail, Reading]] = field(default_factory=list)


@typed
def read_logs(
    paths: Paths,
    *,
    scores: str | Path | None = None,
    budget: float = PAPER_BUDGET,
    dates: str | None = None,
    per_file: bool = False,
    show_names: bool = False,
    ignore: Iterable[str | Path] = (),
    progress: Callable[[int, int], None] | None = None,
) -> Logs:
    """Read Energy3D logs, Onshape audit trails and plain tables.

    Args:
        paths: Files, or folders to search to any depth. A folder of Energy3D logs is one person.
        scores: A table of designers' scores, which takes the place of any in the logs.
        budget: The budget in the score budget × net energy ÷ cost.
        dates: "dmy", "mdy" or "ymd", for dates such as 03/04/21 where it changes the order of actions.
        per_file: Take each Energy3D log for a person of its own.
        show_names: Label designers and files by their real names. Otherwise designers are D01, D02 and so
            on, in the order of their names.
        ignore: Files and folders that are no logs, though they may lie among them.
        progress: Called with the number of files read, and of all files.
    """
    if dates not in (None, *DATE_ORDERS):
        raise ValueError(f"dates must be one of {', '.join(DATE_ORDERS)}, not {dates!r}")
    if checks.number("the budget", budget) <= 0:
        raise ValueError(f"the budget must be a positive number, not {budget}")
    given = [Path(paths)] if isinstance(paths, str | os.PathLike) else [Path(path) for path in paths]
    files = _files(given, {Path(path).resolve() for path in (*ignore, scores) if path is not None})
    readings: dict[Path, Reading] = {}
    skipped: dict[Path, str] = {}
    for done, path in enumerate(files, 1):
        try:
            readings[path] = _read(path, dates)
        except (NotALogError, OSError) as error:
            skipped[path] = f"cannot be read ({error.strerror})" if isinstance(error, OSError) else str(error)
            if path in given and len(given) == 1:
                raise ValueError(f"{path} {skipped[path]}") from None
        if progress:
            progress(done, len(files))

    owners = _owners(readings, per_file)
    people = _people(readings, owners)
    if not people:
        reasons = skipped | {path: " and ".join(reading.losses) for path, reading in readings.items()}
        why = next((f"{path.name} {reason}" for path, reason in reasons.items() if reason), "it holds no log")
        raise ValueError(f"found no logged actions in {', '.join(map(str, given))}: {why}")
    real_names = [person.name for person in people]
    labels = tuple(printable(name, "?") for name in real_names) if show_names else pseudonyms(len(people))
    names, actions = _merge(people)

    label_of = dict(zip(map(person_key, real_names), labels, strict=True))
    problems = {path: [f"was skipped: it {why}"] for path, why in skipped.items()}
    problems |= {path: reading.losses for path, reading in readings.items()}
    notes = []
    for number, path in enumerate(files, 1):
        shown = path.name if _NAMED_BY_TIME.fullmatch(path.name) else f"{number} of {len(files)}"
        owner = label_of.get(person_key(owners.get(path, "")))
        title = f"File {printable(str(path), '?') if show_names else shown}{f' ({owner})' if owner else ''}"
        notes += [f"{title} {problem}." for problem in problems[path]]

    if scores is None:
        figures = np.array([_score(person, budget) for person in people])
    else:
        figures, remarks = read_scores(scores, real_names, labels, budget)
        notes += remarks
    synthetic = any(name.casefold().startswith(SYNTHETIC_PREFIX) for name in real_names)
    return Logs(
        labels, names, actions, figures, tuple(notes), "synthetic logs" if synthetic else "logs", synthetic
    )


def _read(path: Path, dates: str | None) -> Reading:
    if not _is_energy3d(path):
        return read_tabular(path, dates)
    from design_envs.fbs.readers.energy3d import read_energy3d  # which loads numba, as tables need not

    return read_energy3d(path)


def _is_energy3d(path: Path) -> bool:
    return path.suffix.lower() == ".json"


def _files(given: list[Path], ignored: set[Path]) -> list[Path]:
    """Each file once: those named, and those in folders that may be logs, by name."""
    found: dict[Path, Path] = {}
    for path in given:
        if not path.exists():
            raise ValueError(f"there is no file or folder {path}")
        files = list(itertools.islice(_search(path), MAX_FILES + 1)) if path.is_dir() else [path]
        if len(found) + len(files) > MAX_FILES:
            raise ValueError(f"{path} holds more than {MAX_FILES:,} files, which is the limit")
        for file in files:
            real = file.resolve()
            if file == path or ignored.isdisjoint(
                (real, *real.parents[: len(file.parts) - len(path.parts) - 1])
            ):
                found.setdefault(real, file)
    return sorted(found.values(), key=lambda file: _natural(file.as_posix()))


def _search(folder: Path) -> Iterator[Path]:
    visited = set()
    for root, folders, names in os.walk(folder, followlinks=True):
        if (real := Path(root).resolve()) in visited:
            folders.clear()
            continue
        visited.add(real)
        folders[:] = sorted(name for name in folders if not name.startswith((".", "__MACOSX")))
        for name in names:
            if name.lower().endswith((".json", *_TABLES)) and not name.startswith((".", "~$")):
                yield Path(root, name)


def _natural(name: str) -> list[tuple[str, int]]:
    """A sort key under which user2 comes before user10."""
    return [(text, int(digits or -1)) for text, digits in re.findall(r"(\D*)(\d{0,18})", name.casefold())]


def _owners(readings: dict[Path, Reading], per_file: bool) -> dict[Path, str]:
    """Whose each file is, where it does not say: the shortest end of its home's path that is unique."""
    homes = {}
    for path, reading in readings.items():
        if any(trail.person is None for trail in reading.trails) or _is_energy3d(path):
            full = Path(os.path.abspath(path))  # noqa: PTH100 (a link is named as the user sees it)
            home = full.parent if _is_energy3d(path) and not per_file else full.with_suffix("")
            while home.name.casefold() in _LOG_FOLDERS:
                home = home.parent
            homes[path] = home.parts
    distinct = set(homes.values())
    endings = collections.Counter(parts[start:] for parts in distinct for start in range(len(parts)))
    return {
        path: "/".join(next(parts[-n:] for n in range(1, len(parts) + 1) if endings[parts[-n:]] == 1))
        for path, parts in homes.items()
    }


def _people(readings: dict[Path, Reading], owners: dict[Path, str]) -> list[_Person]:
    people: dict[str, _Person] = {}
    for path, reading in readings.items():
        for trail in reading.trails:
            if len(trail.actions):
                name = trail.person or owners[path]
                people.setdefault(person_key(name), _Person(name)).work.append((trail, reading))
    for person in people.values():
        if all(trail.times is not None for trail, _ in person.work):
            person.work.sort(key=lambda pair: 0 if pair[0].times is None else pair[0].times[0].min())
    return sorted(people.values(), key=lambda person: _natural(person.name))


def _merge(people: list[_Person]) -> tuple[tuple[str, ...], tuple[Array, ...]]:
    """One list of action names for all files, and each person's actions, oldest first."""
    shared: dict[str, tuple[int, str]] = {}
    places: dict[str, int] = {}
    translations: dict[int, Array] = {}
    merged = []
    for person in people:
        for _, reading in person.work:
            if id(reading) not in translations:
                for name in reading.names:
                    if name not in places:
                        places[name] = shared.setdefault(loose_key(name), (len(shared), name))[0]
                translations[id(reading)] = np.array([places[name] for name in reading.names], np.int32)
        actions = [translations[id(reading)][trail.actions] for trail, reading in person.work]
        merged.append(_in_order(actions, [trail.times for trail, _ in person.work]))
    # A name that only a lost record had may be a scrap of a note.
    used = np.flatnonzero(np.bincount(np.concatenate(merged)))
    renumbered = np.zeros(len(shared), np.int32)
    renumbered[used] = np.arange(len(used))
    names = [name for _, name in shared.values()]
    return tuple(names[place] for place in used), tuple(renumbered[actions] for actions in merged)


def _in_order(actions: list[Array], times: list[Array | None]) -> Array:
    """Actions by time. Files follow one another where one of them has no times."""
    known = [own for own in times if own is not None]
    if len(known) < len(times):
        pairs = zip(actions, times, strict=True)
        return np.concatenate([part if own is None else _in_order([part], [own]) for part, own in pairs])
    first, *others = np.concatenate(actions)[np.argsort(np.concatenate(known, axis=1), kind="stable")]
    if any((first != other).any() for other in others):
        raise ValueError(
            "dates such as 03/04/21 can be read in more than one way, and that changes the order of actions: "
            "give their order as dmy, mdy or ymd (--dates), or write them like 2021-04-03"
        )
    return np.array(first)


def _score(person: _Person, budget: float) -> float:
    """The last score that a person's logs give, or else one from their last energy and last cost."""

    def last(values: Iterable[float]) -> float:
        return next((value for value in reversed(list(values)) if math.isfinite(value)), math.nan)

    given = last(trail.score for trail, _ in person.work)
    energy = last(reading.net_energy for _, reading in person.work)
    cost = last(reading.cost for _, reading in person.work)
    return given if math.isfinite(given) else performance(budget, energy, cost)
