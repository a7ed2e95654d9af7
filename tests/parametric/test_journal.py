"""A journal's results are reused while they hold, and never after."""

import functools
import itertools
import json
import os
import shutil
import sqlite3
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from design_agents.search import optimize
from design_benchmarks.cli import main
from design_envs.parametric import Choice, Integer, Problem, Program, resuming
from design_envs.parametric.journal import Journal

pytestmark = pytest.mark.usefixtures("empty_folder")
RELEASED = Path(__file__).parents[1] / "released" / "journals"
LINE = {"x": Integer(0, 39)}
MODEL = """
import pathlib
from design_envs.parametric import Integer, Problem
AT_IMPORT = pathlib.Path("at_import.txt").read_text()

def fitness(x):
    import lucky
    bonuses = AT_IMPORT, pathlib.Path("at_call.txt").read_text(), lucky.NUMBER
    pathlib.Path("scratch.txt").write_text(str(x))
    return int(pathlib.Path("scratch.txt").read_text()) + 100 * (x in map(int, bonuses))

problem = Problem({"x": Integer(0, 39)}, fitness)
"""


def search(evaluate, parameters=LINE, features=(), **options):
    return optimize(Problem(parameters, evaluate, features=features), journal="journal", **options)


def best(result):
    return result.best["parameters"]["x"]


def command(capsys, *words):
    assert main(["optimize", *words, "--json"]) == 0
    return json.loads(capsys.readouterr().out)


def test_an_unchanged_model_is_checked_on_a_few_designs_only():
    calls = []

    def fitness(x):
        calls.append(x)
        return -abs(x - 20)

    search(fitness)
    assert (search(fitness).recovered, sorted(calls[40:])) == (40, [0, 20, 39])


def test_an_edit_to_any_file_that_was_read_shows_though_it_changes_one_design(capsys, monkeypatch):
    monkeypatch.setattr(resuming.Session, "_reproduces", lambda *_, **__: True)
    files = {"at_import.txt": "{}", "at_call.txt": "{}", "lucky.py": "NUMBER = {}"}
    for name, text in files.items():
        Path(name).write_text(text.format(-1))
    Path("model.py").write_text(MODEL)
    words = "model.py", "--journal", "kept", "--out", "a.csv"
    assert [command(capsys, *words)["recovered"] for _ in range(2)] == [0, 40]
    for lucky, (name, text) in enumerate(files.items(), 11):
        Path(name).write_text(text.format(lucky))
        for module in [module for module in sys.modules if module.startswith("model_")]:
            del sys.modules[module]  # as in a new process
        assert command(capsys, *words)["best"]["parameters"] == {"x": lucky}


@pytest.mark.parametrize("is_wrapped", [False, True])
def test_so_does_an_edit_beside_a_solvers_script(is_wrapped, monkeypatch):
    monkeypatch.setattr(resuming.Session, "_reproduces", lambda *_, **__: True)
    Path("solver.py").write_text("import lucky; print(int(str(lucky.NUMBER) in input()))")
    words = [sys.executable, "-SB", "solver.py"]
    wrapped = lambda x: float(subprocess.check_output(words, input=f"{x}\n".encode()))  # noqa: E731
    found = []
    for number in 1, 1, 2:
        Path("lucky.py").write_text(f"NUMBER = {number}")
        found.append(search(wrapped if is_wrapped else Program(words), {"x": Integer(0, 3)}))
    assert [(best(result), result.recovered) for result in found] == [(1, 0), (1, 4), (2, 0)]


@pytest.mark.parametrize("by_shell", [False, True])
def test_so_does_an_edit_to_data_that_only_the_solver_opens(by_shell, monkeypatch):
    monkeypatch.setattr(resuming.Session, "_reproduces", lambda *_, **__: True)
    Path("data").mkdir()
    words = [sys.executable, "-SBc", "print(int(open('data/lucky.dat').read() in input()))"]

    def through_files(x):
        Path("question").write_text(str(x))
        os.system(f'{sys.executable} -SBc "{words[2]}" < question > answer')
        return int(Path("answer").read_text())

    found = []
    for turn, number in enumerate("112"):
        Path("data/lucky.dat").write_text(number)
        Path("notes.md").write_text(f"Turn {turn}")
        Path("designs.csv").write_text(f"in:x,out:fitness\n{turn},0\n")
        found.append(search(through_files if by_shell else Program(words), {"x": Integer(0, 3)}))
    assert [(best(result), result.recovered) for result in found] == [(1, 0), (1, 4), (2, 0)]


def test_a_program_brings_in_no_file_from_outside_its_folder():
    search(Program([sys.executable, "-SBc", "print(1)"]), {"x": Integer(0, 1)})
    (model,) = Journal("journal").models().values()
    assert all(name.endswith((".py", "/sh")) for name in model.files)


class Lucky:
    def __init__(self, number):
        self.number = number

    def __call__(self, x):
        return x + 100 * (x == self.number)


@pytest.mark.parametrize(
    "make",
    [
        Lucky,
        lambda n: lambda x: Lucky(n)(x),
        lambda n: functools.partial(lambda x, ns: Lucky(*ns)(x), ns=[n]),
    ],
)
def test_a_sweep_over_an_objects_state_shares_a_journal(make):
    results = [search(make(number)) for number in (-1, 17, 23, 17)]
    assert [(best(result), result.recovered) for result in results] == [(39, 0), (17, 0), (23, 0), (17, 40)]


@pytest.mark.parametrize("is_hit", [lambda x, wall: wall == "cob", lambda x, wall: x > 36])
def test_a_change_that_nothing_announces_shows_in_a_few_checks(is_hit, monkeypatch, caplog):
    def fitness(x, wall):
        return -abs(x - 20) - len(wall) + (hasattr(sys, "price") and is_hit(x, wall)) * 50

    parameters = LINE | {"wall": Choice(["brick", "cob", "a", "steel"])}
    monkeypatch.setattr(resuming, "_state", lambda problem: ["the same"])
    search(fitness, parameters)
    monkeypatch.setattr(sys, "price", 1, raising=False)
    assert is_hit(**search(fitness, parameters).best["parameters"])
    assert "journal are not used: a stored design now gives another result" in caplog.text


def test_failed_designs_are_tried_again():
    def fitness(x):
        return x / (x < 5 or Path("licence").exists())

    assert best(search(fitness, patience=40)) == 4
    Path("licence").touch()
    assert (best(result := search(fitness)), result.recovered, result.errors) == (39, 5, {})


def test_a_noisy_evaluator_resumes_on_trust_and_a_timer_is_no_noise():
    def noisy(x):
        return x + np.random.default_rng().normal()

    first = search(noisy)
    with pytest.raises(ValueError, match=r"noisy.*--trust-journal"):
        search(noisy)
    np.testing.assert_array_equal(search(noisy, trust_journal=True).history.figures, first.history.figures)
    clock = itertools.count()
    assert [search(lambda x: (x, next(clock)), features="time").recovered for _ in range(2)] == [0, 40]


def test_a_file_that_is_no_journal_is_refused_and_kept():
    Path("journal").write_text("my notes")
    with pytest.raises(ValueError, match="not a design-envs journal"):
        search(abs)
    assert Path("journal").read_text("utf-8") == "my notes"


@pytest.mark.parametrize("name", ["cube", "program"])
def test_a_released_journal_opens_whole(name):
    shutil.copytree(RELEASED, ".", dirs_exist_ok=True)
    _, *lines = map(json.loads, Path(f"{name}.journal").read_text("utf-8").splitlines())
    if name == "program" and not shutil.which("python"):
        pytest.skip("its command is python")
    program = Problem({"n": Integer(0, 9)}, Program(["python", "-S", "solver.py"]))
    worked = [line for line in lines if not line["error"]]
    for _ in range(2):
        result = optimize(
            name if name == "cube" else program, "random-search", len(lines), journal=f"{name}.journal"
        )
        assert result.recovered == len(worked) == {"cube": 12, "program": 9}[name]
    with sqlite3.connect(f"{name}.journal") as database:
        stored = database.execute("SELECT genes, error FROM results").fetchall()[: len(lines)]
    assert [(np.frombuffer(genes).tolist(), error) for genes, error in stored] == [
        (line["genes"], line["error"]) for line in lines
    ]


def test_the_command_removes_only_its_own_journal(capsys):
    Path("price.txt").write_text("2")
    Path("m.py").write_text(
        "import os, pathlib\nfrom design_envs.parametric import *\n"
        "def f(x):\n    if x == 7 and os.path.exists('stop'): raise KeyboardInterrupt\n"
        "    return x * int(pathlib.Path('price.txt').read_text())\n"
        "p = Problem({'x': Integer(0, 39)}, f)"
    )
    words = "m.py", "--jobs", "0", "--out", "run.csv"
    command(capsys, *words, "--journal", "run.journal")
    kept = Path("run.journal").read_bytes()
    assert command(capsys, *words)["recovered"] == 40 and Path("run.journal").read_bytes() == kept

    Path("stop").touch()
    assert main(["optimize", *words[:3]]) == 130
    Path("stop").unlink()
    command(capsys, *words[:3], "--evaluations", "2")
    assert command(capsys, *words[:3])["recovered"] > 0
    assert [path.name for path in Path().rglob("*.journal")] == ["run.journal"]


@pytest.mark.skipif(sys.platform == "win32", reason="needs a limit on the size of files")
def test_a_journal_that_cannot_grow_is_named_and_keeps_its_results():
    code = (
        "import resource, design_agents.search as s; s.optimize('cuboids', 'ga', 100);"
        "resource.setrlimit(resource.RLIMIT_FSIZE, (60_000, 60_000));"
        "s.optimize('cuboids', 'ga', 5000, journal='j')"
    )
    failed = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert "OSError: cannot write the journal j: " in failed.stderr
    assert optimize("cuboids", "ga", 5000, journal="j").recovered > 50
