"""Tell installed libraries from the user's own code, wherever on `sys.path` they lie."""

import functools
import hashlib
import os
import re
import sys
import sysconfig
from pathlib import Path
from typing import NamedTuple

import design_agents
import design_benchmarks
import design_envs

OUR_FOLDERS = [
    Path(str(package.__file__)).resolve().parent
    for package in (design_envs, design_agents, design_benchmarks)
]
_NOT_THE_USERS = tuple(
    os.path.realpath(folder) + os.sep
    for folder in (
        *map(str, OUR_FOLDERS),
        *map(sysconfig.get_path, ("stdlib", "platstdlib", "purelib", "platlib")),
    )
)


class Library(NamedTuple):
    """An installed distribution."""

    name: str
    version: str
    compiled: bool  # it has machine code, which can open files without Python's knowledge


def library_of(file: str) -> Library | None:
    """The distribution that installed a file, given by its real path."""
    for root in _roots(tuple(sys.path)):
        if file.startswith(root) and (found := _installed_in(root).get(file[len(root) :].split(os.sep)[0])):  # noqa: PTH206
            return found
    return None


def is_users(file: str) -> bool:
    """Whether a real path lies outside Python, design-envs and every installed library."""
    among_libraries = re.search(r"[\\/](site|dist)-packages[\\/]", file)
    return not (among_libraries or (file + os.sep).startswith(_NOT_THE_USERS) or library_of(file))


def installed_version(name: str) -> str:
    """The version of the first distribution of this name on `sys.path`, or "" if there is none."""
    libraries = (library for root in _roots(tuple(sys.path)) for library in _installed_in(root).values())
    return next((library.version for library in libraries if library.name == name), "")


@functools.cache
def _roots(search_path: tuple[str, ...]) -> list[str]:
    return [os.path.realpath(entry) + os.sep for entry in search_path]


@functools.cache
def _installed_in(root: str) -> dict[str, Library]:
    """By top-level name, from each installer's RECORD. An editable install lists none of its sources."""
    found: dict[str, Library] = {}
    for record in sorted(Path(root).glob("*.dist-info/RECORD")):
        name, _, version = record.parent.name.removesuffix(".dist-info").partition("-")
        listing = record.read_text(encoding="utf-8")
        # Installed from a folder or a repository, one version can have many builds.
        if record.with_name("direct_url.json").exists():
            version += "+" + hashlib.sha256(listing.encode()).hexdigest()[:8]
        library = Library(name, version, ".so," in listing or ".pyd," in listing)
        found |= dict.fromkeys(
            set(re.findall(r"^[^/,\n]+", listing, re.MULTILINE)) - {"__pycache__"}, library
        )
    return found
