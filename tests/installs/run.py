"""Install the project as users do, into clean environments outside the checkout, and check each.

    python tests/installs/run.py                              wheel, git and lowest
    python tests/installs/run.py python --python python3.15   another Python, without torch

It needs git and a package index, and takes the working tree as it stands, committed or not.
"""

import argparse
import contextlib
import re
import shutil
import sys
import tempfile
import time
import tomllib
from collections.abc import Callable, Iterator
from pathlib import Path

import checks
from installation import ROOT, CheckFailed, Installation, Snapshot

PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
TEST_TOOLS = ["pytest", "hypothesis"]
RLLIBS_GYMNASIUM = "1.2.2"
# A machine unlike the usual one: its text is ASCII, and its processor has no AVX and no fused multiply-add.
ODD_MACHINE = {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0", "NUMBA_CPU_NAME": "generic"}

# A case yields its checks. Each returns a remark on what it saw, or raises CheckFailed.
Checks = Iterator[tuple[str, Callable[[], str]]]


def wheel(snapshot: Snapshot, place: Installation) -> Checks:
    """The wheel, built from the source archive, without extras."""
    yield "build", lambda: checks.archives_are_complete(snapshot)
    yield "install", lambda: place.install(str(snapshot.wheel))
    yield "no torch", lambda: checks.has_no_torch(place)
    yield "quick suite", lambda: checks.quick_suite(place, has_torch=False)
    yield "own agent", lambda: checks.own_agent(place)
    yield "read-only, no home", lambda: checks.read_only(place)


def git(snapshot: Snapshot, place: Installation) -> Checks:
    """A git URL, cloned as on Windows, with the sb3 extra and the newest libraries."""

    def contract_on(requirement: str) -> str:
        place.install(requirement)
        return checks.contract(place)

    address = snapshot.repository.as_uri().replace("://", "://localhost", 1)  # an older pip wants a host
    url = f"design-envs[sb3,window] @ git+{address}"
    crlf = {"GIT_CONFIG_COUNT": "1", "GIT_CONFIG_KEY_0": "core.autocrlf", "GIT_CONFIG_VALUE_0": "true"}
    yield "install", lambda: place.install(url, *TEST_TOOLS, variables=crlf)
    yield "same bytes", lambda: checks.installed_files_are_unchanged(snapshot, place)
    yield "quick suite", lambda: checks.quick_suite(place, has_torch=True)
    yield "contract, newest Gymnasium", lambda: checks.contract(place)
    yield "contract, RLlib's Gymnasium", lambda: contract_on(f"gymnasium=={RLLIBS_GYMNASIUM}")


def lowest(snapshot: Snapshot, place: Installation) -> Checks:
    """The lowest version that we admit of each library, on an odd machine."""
    yield "install", lambda: place.install(f"{snapshot.wheel}[all]", *lowest_versions(), *TEST_TOOLS)
    place.variables |= ODD_MACHINE
    yield "contract, lowest Gymnasium", lambda: checks.contract(place)
    yield "commands", lambda: checks.commands(place)
    yield "extras", lambda: checks.extras(place)


def python(snapshot: Snapshot, place: Installation) -> Checks:
    """The wheel, with the newest libraries and without torch, on the interpreter of --python."""
    yield "install", lambda: place.install(f"{snapshot.wheel}[window]", *TEST_TOOLS)
    yield "contract", lambda: checks.contract(place)
    yield "quick suite", lambda: checks.quick_suite(place, has_torch=False)
    yield "own agent", lambda: checks.own_agent(place)
    yield "commands", lambda: checks.commands(place)


CASES = {case.__name__: case for case in (wheel, git, lowest, python)}


def lowest_versions() -> list[str]:
    """A pin at each lower bound of the package and of the extra "all". Torch stays at constraints.txt's."""
    extras = PROJECT["optional-dependencies"]
    in_all = extras["all"][0].partition("[")[2].rstrip("]").split(",")
    wanted = {
        *PROJECT["dependencies"],
        *extras["all"],
        *(requirement for name in in_all for requirement in extras[name]),
    }
    pins = (re.sub(r">=([^,;]+)[^;]*", r"==\1", requirement) for requirement in sorted(wanted))
    return [pin for pin in pins if not pin.startswith(("torch=", "design-envs"))]


def run_case(name: str, snapshot: Snapshot, place: Installation) -> Iterator[tuple[str, ...]]:
    # There the tests can import only the installed packages.
    shutil.copytree(snapshot.repository / "tests", place.work / "tests")
    shutil.copy(snapshot.repository / "pyproject.toml", place.work)
    for title, check in CASES[name](snapshot, place):
        print(f"{name}: {title}", file=sys.stderr)
        began = time.perf_counter()
        try:
            verdict, remark = "ok", check()
        except CheckFailed as failure:
            print(failure, file=sys.stderr)
            verdict, remark = "FAILED", str(failure).splitlines()[0]
        yield name, title, verdict, f"{time.perf_counter() - began:.0f} s", remark
        if verdict != "ok" and title in ("build", "install"):
            return


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    summaries = "\n".join(f"{name}: {case.__doc__}" for name, case in CASES.items())
    parser.add_argument("cases", nargs="*", default=["wheel", "git", "lowest"], help=summaries)
    parser.add_argument("--python", default=sys.executable, help="The interpreter for the case python.")
    parser.add_argument("--keep", type=Path, help="A new folder in which to leave the environments.")
    options = parser.parse_args()
    if unknown := set(options.cases) - set(CASES):
        parser.error(f"there is no case {unknown.pop()}; choose from {', '.join(CASES)}")
    if not (interpreter := shutil.which(options.python)):
        parser.error(f"there is no interpreter {options.python}")
    if options.keep and options.keep.exists():
        parser.error(f"{options.keep} exists already")

    rows = [("Case", "Check", "Result", "Time", "Seen")]
    with contextlib.nullcontext(options.keep) if options.keep else tempfile.TemporaryDirectory() as scratch:
        snapshot = Snapshot(Path(scratch, "source").resolve())
        for name in dict.fromkeys(options.cases):
            own_python = str(Path(interpreter).absolute()) if name == "python" else sys.executable
            rows += run_case(name, snapshot, Installation(Path(scratch, name).resolve(), own_python))
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        print("  ".join(map(str.ljust, row, widths)).rstrip())
    return any(row[2] == "FAILED" for row in rows)


if __name__ == "__main__":
    sys.exit(main())
