"""`design-envs tune`."""

import json
import shlex
from pathlib import Path

import pytest

from design_benchmarks.cli import main
from design_benchmarks.harness.bench import report
from design_benchmarks.harness.runs import execute
from design_benchmarks.harness.tuning import tune
from design_benchmarks.harness.worker import Worker
from design_envs.core.host import TaskHost

pytest.importorskip("optuna")

AGENT = """
import numpy as np
from design_agents import Agent

class Aims(Agent):
    defaults = {"x": 0.9, "y": 0.0}
    search_space = {"x": "-1.0:1.0"}
    def act(self, observations, masks, starts):
        if self.settings["x"] < -0.9:
            raise ValueError("too far")
        return np.tile([self.settings["x"], self.settings["y"]], (len(starts), 1)).astype("f")
"""


@pytest.fixture(autouse=True)
def runs(tmp_path, monkeypatch):
    """The runs that were done, in this process."""
    monkeypatch.chdir(tmp_path)
    done = []
    monkeypatch.setattr(Worker, "execute", lambda _, run, __: done.append(run) or execute(run))
    return done


def test_it_finds_better_settings_resumes_and_names_the_command_that_tests_them(runs, capsys):
    words = shlex.split("tune --env Condo-v0 --agent q-learning --steps 3000 --out out --json")
    words += ["--search", "initial_value=[-5, 0, 5]", "--search", "rate_decay=0:1", "--setting", "epsilon=0"]
    assert main(words) == 0
    done = json.loads(capsys.readouterr().out)
    assert len(done["trials"]) == 20
    assert (
        done["best"]["score"] == max(trial["score"] for trial in done["trials"]) > done["trials"][0]["score"]
    )
    assert {(run.split, run.seed) for run in runs} == {("validation", 1000)}

    runs.clear()
    assert main([*words, "--jobs", "2"]) == 0
    assert (json.loads(capsys.readouterr().out), runs) == (done, [])
    with pytest.raises(ValueError, match="holds no benchmark"):
        report(["out"])
    assert main([*shlex.split(done["command"])[1:], "--seeds", "1", "--json"]) == 0
    (result,) = json.loads(capsys.readouterr().out)["results"]
    assert result["settings"].items() >= done["best"]["settings"].items()
    assert result["agent"].startswith("q-learning(epsilon=0, initial_value=")


def test_a_task_without_validation_briefs_lends_training_briefs_and_never_test_briefs(monkeypatch):
    Path("mine.py").write_text(AGENT)
    used, numbers = set(), TaskHost._brief_numbers
    monkeypatch.setattr(TaskHost, "_brief_numbers", lambda *given: used.update(got := numbers(*given)) or got)
    done = tune("out", "mine.py:Aims", envs=["example_tasks:Example/Aim-v0"], trials=8)
    assert done.best.score > done.trials[0].score
    assert used == set(range(8))


@pytest.mark.parametrize(
    ("agent", "search", "cause"),
    [
        ("random", None, "no search_space"),
        ("sarsa", {"gamma": "1:0.5"}, "LOW must be below HIGH"),
        ("sarsa", {"gamma": "0:1:log"}, "above 0"),
        ("sarsa", {"gamma": []}, "a list such as"),
        ("sarsa", {"gamma": 0.5}, "a list such as"),
        ("sarsa", {"gama": "0:1"}, "no setting 'gama'"),
    ],
)
def test_a_faulty_search_is_refused(agent, search, cause):
    with pytest.raises(ValueError, match=cause):
        tune("out", agent, envs=["FBS-v0"], search=search, steps=100)
