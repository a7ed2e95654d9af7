"""Imports run one way: benchmarks use agents, and agents use environments."""

import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]


@pytest.mark.parametrize(
    ("folder", "barred"),
    [("design_envs", "design_agents|design_benchmarks"), ("agents/design_agents", "design_benchmarks")],
)
def test_no_package_imports_one_above_it(folder, barred):
    sources = {file: file.read_text(encoding="utf-8") for file in (ROOT / folder).rglob("*.py")}
    assert sources
    assert [file for file, text in sources.items() if re.search(rf"(from|import) ({barred})\b", text)] == []
