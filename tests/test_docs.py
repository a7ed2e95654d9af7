"""Every Python and shell block of the README and the manual runs, page by page, in an empty folder."""

import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from design_benchmarks.cli import main

ROOT = Path(__file__).parents[1]
BLOCK = re.compile(r"^```(\w*)\n(.*?)^```", re.MULTILINE | re.DOTALL)
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
each_page = pytest.mark.parametrize("page", PAGES, ids=[page.name for page in PAGES])
# CI itself is this command.
TEST_COMMAND = "python run.py pytest"


@each_page
def test_the_blocks_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    names = {"__name__": "docs"}
    for language, code in BLOCK.findall(page.read_text(encoding="utf-8")):
        assert language in ("python", "bash", "text", "csv", "toml", "json")
        if language == "python":
            exec(compile(code, page.name, "exec"), names)
        elif language == "bash":
            run_shell(code)


def run_shell(code):
    """Our own commands run in this process, which spares each its imports."""
    lines = code.replace("\\\n", " ").replace("python run.py design-envs", "design-envs").splitlines()
    if all(line.startswith("design-envs") or line == TEST_COMMAND for line in lines if line):
        for line in filter(None, lines):
            assert line == TEST_COMMAND or main(shlex.split(line, comments=True)[1:]) == 0, line
    else:
        subprocess.run(["bash", "-euc", code], check=True)


@each_page
def test_the_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", BLOCK.sub("", page.read_text(encoding="utf-8")))
    assert [target for target in targets if not (page.parent / target).exists()] == []
