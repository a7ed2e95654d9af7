"""A stored run is reused only while it is current, and no file or result is lost."""

import csv
import shutil
import sys
from pathlib import Path

import pytest

from design_benchmarks.harness import libraries
from design_benchmarks.harness.bench import bench, report
from design_benchmarks.harness.cluster import check_shipped, unpack
from design_benchmarks.harness.inputs import Inputs, state_of
from design_benchmarks.harness.listing import list_runs
from design_benchmarks.harness.results import SCORE_COLUMNS
from design_benchmarks.harness.runs import execute
from design_benchmarks.harness.suites import choose_suite
from design_envs._support.imports import import_module

RELEASED = Path(__file__).parents[1] / "released" / "benchmark"
FBS = {"envs": ["FBS-v0"], "seeds": 1, "steps": 100, "baselines": False}
TRAINED = """
import numpy as np
from design_agents import Agent

class Trained(Agent):
    stationary = True
    def act(self, observations, masks, starts):
        return np.full(len(observations), int(np.loadtxt("weights" + ".txt")))
"""


@pytest.fixture(autouse=True)
def own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", sys.path.copy())


def rows(folder):
    with Path(folder, "scores.csv").open(encoding="utf-8-sig") as file:
        return list(csv.DictReader(file))


def watched(code):
    Path("script.py").write_text(code)
    inputs = Inputs(".")
    with inputs.watch():
        import_module("script.py")
    return inputs


def changed(inputs):
    return [key for key, state in inputs.states.items() if state_of(key, ".") != state]


def test_new_weights_give_a_new_run_and_the_old_one_is_kept():
    Path("mine.py").write_text(TRAINED)

    def run(action, seeds=1):
        Path("weights.txt").write_text(str(action))
        return bench("out", agents=["mine.py:Trained"], **FBS | {"seeds": seeds})

    assert run(0, seeds=2).results[0].score == pytest.approx(0.563, abs=1e-3)
    done = run(1)
    assert (done.reused, done.results[0].score) == (0, pytest.approx(1))
    assert "2 of mine.py:Trained" in done.remarks[0]
    assert [result.score for result in report(["out"]).results] == [pytest.approx(1)]
    Path("notes.txt").write_text("a file that it never reads")
    assert run(0, seeds=2).reused == 2


@pytest.mark.parametrize(
    ("code", "file"),
    [
        ("open('a.txt').read()", "a.txt"),
        ("import importlib; importlib.import_module('help' + 'er_of_reuse')", "helper_of_reuse.py"),
        ("import os; os.path.exists('later.npy')", "later.npy"),
        ("import pathlib; pathlib.Path('later.npy').is_file()", "later.npy"),
        ("import glob; glob.glob('data/*.npy')", "data/new.npy"),
        ("import sqlite3; sqlite3.connect('empty.db').close()", "empty.db"),
        ("open('link.txt').read()", "a.txt"),
    ],
)
def test_every_way_of_reading_is_noted(code, file):
    Path("data").mkdir()
    for name in "a.txt", "helper_of_reuse.py", "empty.db":
        Path(name).touch()
    if "link" in code:
        Path("link.txt").symlink_to("a.txt")
    inputs = watched(code)
    assert (changed(inputs), inputs.unseen) == ([], "")
    Path(file).write_text("x = 1")
    assert changed(inputs)


def test_a_variable_is_noted_without_its_value(monkeypatch):
    monkeypatch.setenv("RATE", "secret")
    inputs = watched("import os; os.getenv('RATE'); os.environ.get('ABSENT')")
    assert not changed(inputs) and "secret" not in str(inputs.states)
    monkeypatch.setenv("RATE", "other"), monkeypatch.setenv("ABSENT", "")
    assert changed(inputs) == ["variable:RATE", "variable:ABSENT"]


def test_what_a_run_writes_is_no_input():
    inputs = watched("""
import os, tempfile
os.makedirs("logs/first", exist_ok=True)
open("logs/a.txt", "a").write("x"), open("b.txt", "w").close(), open("b.txt").read()
tempfile.TemporaryFile().close()
""")
    assert (list(inputs.states), inputs.unseen) == (["file:script.py"], "")


@pytest.mark.parametrize(
    ("code", "why"),
    [
        ("import subprocess, sys; subprocess.run([sys.executable, '-c', ''])", "another process"),
        ("import python_calamine", "python_calamine"),
        ("import os\nos.path.exists('model') or open('model', 'w').close()", "reads and writes model"),
    ],
)
def test_reading_that_cannot_be_seen_is_admitted(code, why):
    assert why in watched(code).unseen


def test_such_a_run_is_reused_only_when_the_user_names_its_files():
    Path("mine.py").write_text(f"{TRAINED}\nimport python_calamine")
    Path("weights.txt").write_text("1"), Path("book.xlsx").touch()
    job = FBS | {"agents": ["mine.py:Trained"]}
    bench("out", **job)
    again = bench("out", **job)
    assert again.reused == 0 and "--depends-on" in again.remarks[0]
    assert [bench("out", **job, depends_on=["book.xlsx"]).reused for _ in range(2)] == [0, 1]


@pytest.mark.filterwarnings("ignore:.*Overriding environment")
def test_the_keywords_of_register_are_part_of_a_run_and_tasks_are_never_pooled():
    def run(horizon, agent, out="out"):
        code = f'import design_envs\ndesign_envs.register("Mine-v0", "example_tasks:Dice", horizon={horizon})'
        Path("my_envs.py").write_text(code)
        return bench(out, envs=["my_envs.py:Mine-v0"], agents=agent, seeds=1)

    short, long = run(1, ["random", "backward-induction"]), run(3, ["backward-induction"])
    assert long.reused == 0 and long.results[0].optimal_return > short.results[0].optimal_return
    assert [row["agent"] for row in rows("out")] == ["backward-induction"]
    assert "1 of random" in long.remarks[0]
    run(2, ["random"], "other")
    assert {r.env for r in report(["out", "other"], "both").results} == {"Mine-v0 [out]", "Mine-v0 [other]"}


def test_budgets_settings_and_named_files_are_part_of_a_run():
    def stem(steps=5, price=1, **settings):
        Path("parts.csv").write_text(f"component,option,cost (min)\nRoof,Tin,{price}\nRoof,Slate,9\n")
        entry = 'env = "Condo-v0"\nagents = ["sarsa"]\noptions = { catalogue = "parts.csv" }'
        Path("s.toml").write_text(f"[[entries]]\n{entry}")
        return list_runs(choose_suite("s.toml", [], ["sarsa"], 1, settings), steps)[0][0].stem

    assert len({stem(), stem(), stem(steps=6), stem(price=2), stem(gamma=0.5)}) == 4


def test_a_run_on_a_cluster_fails_if_a_file_that_it_looked_for_stayed_behind(tmp_path):
    Path("mine.py").write_text(
        TRAINED.replace('int(np.loadtxt("weights" + ".txt"))', 'int(os.path.exists("w" + "n"))') + "import os"
    )
    Path("wn").touch()
    (run,), _ = list_runs(choose_suite(envs=["FBS-v0"], agents=["mine.py:Trained"], seeds=1), 10)
    result = execute(unpack(run, {file: Path(file).read_bytes() for file in run.files}, tmp_path / "node"))
    assert not result.failed
    assert "wn was not sent" in check_shipped(run, result).note


def test_a_library_is_not_the_users_code_wherever_it_is_installed():
    for file in "elsewhere/big/__init__.py", "elsewhere/own.py", "elsewhere/big-1.0.dist-info/RECORD":
        Path(file).parent.mkdir(parents=True, exist_ok=True)
        Path(file).write_text("big/__init__.py,,\n" if "RECORD" in file else "")
    sys.path.append(str(Path("elsewhere").resolve()))
    assert libraries.installed_version("big") == "1.0"
    assert set(watched("import big, own").states) == {"file:script.py", "file:elsewhere/own.py"}
    del sys.modules["big"], sys.modules["own"]


@pytest.mark.parametrize("file", ["scores.csv", "report.html", "tables/tasks.tex"])
def test_a_users_file_is_never_replaced(file):
    Path("tables").mkdir(), Path("runs").mkdir()
    Path(file).write_text("mine")
    with pytest.raises(FileExistsError, match=Path(file).name):
        bench(".", agents=["random"], **FBS)
    assert Path(file).read_text() == "mine" and not list(Path("runs").iterdir())


def test_a_second_command_keeps_the_first_ones_results_and_notes():
    bench("out", agents=["random", "sac"], **FBS)
    done = bench("out", agents=["sarsa"], **FBS)
    assert [row["agent"] for row in rows("out")] == ["random", "sarsa"]
    assert [result.agent for result in done.results] == ["sarsa"]
    assert [skip.agent for skip in report(["out"], "merged").skipped] == ["sac"]
    shutil.copytree("out", "copy")
    with pytest.raises(FileExistsError, match="different `report`"):
        report(["copy"], "merged")


def test_a_folder_of_the_first_release_opens_whole():
    shutil.copytree(RELEASED, "old")

    def cells(folder):
        return sorted([row[name] for name in SCORE_COLUMNS] for row in rows(folder))

    for _ in range(2):
        results = report(["old"]).results
        assert cells("old") == cells(RELEASED)
    learner = next(result for result in results if (result.agent, result.seed) == ("q-learning", 0))
    assert (learner.revision, len(learner.curve), bool(learner.picture)) == (1, 20, True)
    bench("old", agents=["random"], **FBS)
    assert len(rows("old")) == 7
