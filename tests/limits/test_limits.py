"""The table in docs/limits.md is the code's, and each of its limits refuses quickly and in little memory."""

import json
import re
import runpy
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

ROOT, SCRIPT = Path(__file__).parents[2], Path(__file__).with_name("oversized.py")
OVERSIZED = runpy.run_path(str(SCRIPT))
CASES, limit_of = OVERSIZED["CASES"], OVERSIZED["limit_of"]
# Constants that bound some work of ours, or a setting, and refuse no input for its size.
NO_LIMITS = {
    "MAX_ANSWER_BYTES",
    "MAX_CANDIDATES",
    "MAX_CHANGES",
    "MAX_CHECKED_STATES",
    "MAX_ITERATIONS",
    "MAX_SCRIPTED_DRAWS",
    "MAX_THREADS",
}
# A limit on a product is named as the most that the factor at fault may be.
AS_A_FACTOR = {"MAX_EVALUATIONS": lambda n: n // 100 - 1, "MAX_POLICY_ENTRIES": lambda n: n // 10}


def test_the_table_has_every_limit_as_the_code_has_it():
    page = (ROOT / "docs" / "limits.md").read_text(encoding="utf-8")
    rows = re.findall(r"^\|.+\| ([\d,e]+) \| `([\w.]+)` \|$", page, re.MULTILINE)
    written = {name: float(figure.replace(",", "")) for figure, name in rows}
    assert written == {re.sub(r"^design_\w+\.", "", name): limit_of(name) for name in CASES}

    in_code = {
        ".".join([*file.relative_to(package.parent).with_suffix("").parts, constant])
        for package in (ROOT / "design_envs", *ROOT.glob("*/design_*/"))
        for file in package.rglob("*.py")
        for constant in re.findall(r"^(MAX_\w+) =", file.read_text(encoding="utf-8"), re.MULTILINE)
        if constant not in NO_LIMITS
    }
    assert in_code == CASES.keys()


@pytest.fixture(scope="module")
def outcomes():
    with tempfile.TemporaryDirectory() as folder:
        child = subprocess.run([sys.executable, SCRIPT], cwd=folder, capture_output=True, encoding="utf-8")
    return [json.loads(line) for line in child.stdout.splitlines()], child


@pytest.mark.parametrize("name", CASES)
def test_a_larger_input_is_refused_by_name_under_the_caps(name, outcomes):
    lines, child = outcomes
    own = [(said, seconds) for case, said, seconds in lines if case == name]
    assert len(own) == len(CASES[name]), f"the child ended with {child.returncode}: {child.stderr}"
    limit = AS_A_FACTOR.get(name.rpartition(".")[2], lambda n: n)(limit_of(name))
    for said, seconds in own:
        assert said.startswith("refused: ") and (f"{limit:,}" in said or f"{limit:g}" in said)
        assert seconds < OVERSIZED["MOST_SECONDS"]


@pytest.mark.skipif(sys.platform != "linux", reason="the caps are Linux's")
def test_the_cap_on_memory_holds():
    with pytest.raises(MemoryError), OVERSIZED["caps"]():
        bytearray(2 * OVERSIZED["MOST_BYTES"])
