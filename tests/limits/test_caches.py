"""Whatever happens to a cache's files, the next answer is right and the cache is whole again."""

import contextlib
import os
import random
import subprocess
import sys
import tempfile
from pathlib import Path
from unittest import mock

import gymnasium
import numpy as np
import pytest

from design_agents import load_agent, make_agent
from design_agents.search import optimize
from design_benchmarks.harness.bench import bench
from design_benchmarks.harness.results import Result
from design_benchmarks.harness.worker import Worker
from design_envs._support.imports import import_module
from design_envs.parametric import Integer, Problem
from design_envs.shading import tables

OTHER_USER = 65534
as_root = pytest.mark.skipif(not hasattr(os, "setresuid") or os.getuid() != 0, reason="acts as two users")


def damages(whole, flips):
    """The file emptied, cut short, zeroed, replaced, and with single bits flipped."""
    chance = random.Random(0)
    yield from (
        b"",
        whole[:9],
        whole[: len(whole) // 2],
        whole[:-5],
        bytes(len(whole)),
        chance.randbytes(300),
    )
    for bit in chance.sample(range(8 * len(whole)), flips):
        flipped = bytearray(whole)
        flipped[bit // 8] ^= 1 << bit % 8
        yield bytes(flipped)


@pytest.fixture(autouse=True)
def folder(monkeypatch):
    # Not pytest's own folder, which no other user may enter.
    with tempfile.TemporaryDirectory() as name, contextlib.chdir(name):
        Path(name).chmod(0o755)
        monkeypatch.setenv("DESIGN_ENVS_CACHE", "cache")
        monkeypatch.setattr(sys, "path", list(sys.path))
        yield


@contextlib.contextmanager
def another_user():
    os.setresuid(OTHER_USER, OTHER_USER, 0)
    try:
        yield
    finally:
        os.setresuid(0, 0, 0)


# Each of these uses a cache as a new process would, checks the answer, and says whether it had to work.
KERNEL = """
from design_envs.core.compiled import kernel

poly = lambda x: 3 * x * x + 7
poly.__module__ = "design_envs"  # only our own code is stored
poly = kernel(poly)
"""


def use_kernel():
    if not Path("poly.py").exists():
        Path("poly.py").write_text(KERNEL, encoding="utf-8")
    with mock.patch("numba.config.CACHE_DIR", "cache"):
        poly = sys.modules.pop(import_module("poly.py").__name__).poly
        assert poly(5) == 82
    return bool(poly.stats.cache_misses)


def use_table():
    right = np.arange(600.0).reshape(-1, 4)
    compute = mock.Mock(return_value=right)
    np.testing.assert_array_equal(tables._stored("table.npz", compute), right, strict=True)
    return compute.called


def use_runs():
    def execute(_, run, __):
        return Result.of(run, score=0.123456789, mean_return=-4.25)

    with mock.patch.object(Worker, "execute", execute), mock.patch(f"{bench.__module__}.write_reports"):
        done = bench("cache", envs=["FBS-v0"], agents=["random"], seeds=1)
    assert [(run.agent, run.score, run.mean_return) for run in done.results] == [
        ("random", 0.123456789, -4.25)
    ]
    return not done.reused


def stored_file():
    (file,) = (path for path in Path("cache").rglob("*") if path.is_file())
    return file


@pytest.mark.parametrize(("use", "flips"), [(use_kernel, 10), (use_table, 600), (use_runs, 60)])
def test_a_damaged_file_heals(use, flips):
    assert use() and not use()
    for damaged in damages(stored_file().read_bytes(), flips):
        stored_file().write_bytes(damaged)
        use()
        assert not use()


@pytest.mark.parametrize("use", [use_kernel, use_table])
def test_a_cache_that_cannot_be_written_costs_time_alone(use):
    use()
    (file := stored_file()).unlink()
    file.mkdir()
    assert use() and use()


@as_root
@pytest.mark.parametrize("use", [use_kernel, use_table, use_runs])
@pytest.mark.parametrize("mode", [0o600, 0o644])
def test_another_users_file_is_used_or_replaced(use, mode):
    use(), use()
    stored_file().chmod(mode)
    for path in Path("cache"), *Path("cache").rglob("*/"):
        path.chmod(0o777)
    with another_user():
        assert use() == (mode == 0o600)
        assert not use()


@as_root
@pytest.mark.parametrize("use", [use_kernel, use_table])
@pytest.mark.parametrize("mode", [0o755, 0o1777])
def test_another_users_damaged_file_that_must_stay_does_no_harm(use, mode):
    use(), use()
    (file := stored_file()).write_bytes(b"damaged")
    file.parent.chmod(mode)
    homeless = mock.patch.dict(os.environ, HOME="none", XDG_CACHE_HOME="none")
    with another_user(), homeless, mock.patch("tempfile.tempdir", "none"):
        assert use()
    assert stored_file().read_bytes() == b"damaged"


def test_processes_that_fill_the_caches_at_once_all_get_the_right_answers():
    Path("poly.py").write_text(KERNEL, encoding="utf-8")
    code = """
import sys, numpy, poly
from design_envs._support import table_cache
from design_envs.shading import tables
print(flush=True), sys.stdin.read()
assert poly.poly(5) == 82 and poly.poly(0.5) == 7.75
right = numpy.arange(50_000.0)
for _ in range(100):
    table_cache.write_table(table_cache.cache_folder() / "table.npz", right)
    assert (tables._stored("table.npz", None) == right).all()
"""
    start = {
        "stdin": subprocess.PIPE,
        "stdout": subprocess.PIPE,
        "env": os.environ | {"NUMBA_CACHE_DIR": "cache"},
    }
    with contextlib.ExitStack() as stack:
        children = [
            stack.enter_context(subprocess.Popen([sys.executable, "-c", code], **start)) for _ in "ab"
        ]
        for child in children:
            child.stdout.readline()
        for child in children:
            child.stdin.close()
    assert [child.returncode for child in children] == [0, 0]
    assert sorted(path.suffix for path in Path("cache").rglob("*.*")) == [".nbc", ".nbc", ".npz"]


def test_a_damaged_journal_is_never_misread():
    problem = Problem({"x": Integer(0, 7)}, lambda x: 1234.5678 * x)
    right = optimize(problem, journal="journal").history.figures
    whole, recovered = Path("journal").read_bytes(), set()
    in_a_result = whole.index(np.float64(1234.5678 * 3).tobytes())
    for place in in_a_result, *np.flatnonzero(np.frombuffer(whole, np.uint8))[::-1][:500:4]:
        Path("journal").write_bytes(whole[:place] + bytes([whole[place] ^ 4]) + whole[place + 1 :])
        try:
            result = optimize(problem, journal="journal", trust_journal=True)
        except ValueError as error:
            assert "journal" in str(error)
        else:
            np.testing.assert_array_equal(result.history.figures, right)
            recovered.add(result.recovered)
    assert 7 in recovered


def test_a_damaged_agent_is_refused_and_never_misread():
    env = gymnasium.make("DesignEnvs/FBS-v0")
    (agent := make_agent("q-learning", env).learn(100)).save("agent")
    for damaged in damages(Path("agent").read_bytes(), 500):
        Path("agent").write_bytes(damaged)
        try:
            loaded = load_agent("agent", env)
        except ValueError as error:
            assert str(error).startswith("agent ")
        else:
            assert (loaded.q == agent.q).all() and loaded.settings == agent.settings
