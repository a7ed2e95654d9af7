"""A user's task: plain Python equals compiled code, and each ordinary mistake is named."""

import json
import os
import random
import re
import subprocess
import sys
import traceback
from pathlib import Path

import gymnasium
import numpy as np
import pytest
from gymnasium import spaces

import example_tasks
from design_agents import make_agent
from design_benchmarks.harness.scoring import score_policy
from design_envs.core.chance import below
from design_envs.core.env import DesignEnv
from design_envs.core.plain import PlainFiniteTask
from design_envs.core.task import named_state
from design_envs.core.vector import DesignVectorEnv
from design_envs.testing.case import expect_same, play, some_actions
from trajectories import GOLDEN

GUIDE = (Path(__file__).parents[2] / "docs" / "own-environment.md").read_text("utf-8")
FILES = dict(re.findall(r'```python title="(.+?)"\n(.*?)```', GUIDE, re.S))
# As the first release's guide had it: a flat row.
FLAT = re.sub(r"state_dtype = .*", "state_size = 1", FILES["compiled_sites.py"]).replace(
    "state.grade", "state[0]"
)


@pytest.fixture
def made(tmp_path):
    def make(source, *changes, **arguments):
        for old, new in changes:
            assert old in source
            source = source.replace(old, new)
        (file := tmp_path / "mine.py").write_text(source.partition("\nregister(")[0], "utf-8")
        return DesignEnv(f"{file}:Sites", **arguments)

    return make


def trajectory(env):
    return [env.reset(seed=3), *play(env, some_actions(env.action_space, 200))]


def test_the_guides_task_is_the_same_in_plain_python_and_compiled(made):
    assert len(FILES["sites.py"].splitlines()) <= 30
    plain = made(FILES["sites.py"])
    learnt = make_agent("q-learning", plain).learn(2000).q
    for source in FILES["compiled_sites.py"], FLAT, FLAT.replace("@inlined\n", ""):
        other = made(source)
        expect_same(trajectory(other), trajectory(plain), "the trajectories differ")
        assert other.P == plain.P and other.optimal_return() == plain.optimal_return()
        assert (make_agent("q-learning", other).learn(2000).q == learnt).all()
    assert plain.optimal_return() == pytest.approx(8 - 0.5 * 7 / 3, abs=1e-4)
    assert score_policy(plain, lambda grades, masks: (grades >= 7).astype(int)).score == pytest.approx(
        1, abs=1e-4
    )


def test_generated_instances_grids_and_named_values_are_the_same_in_plain_python():
    compiled, plain = (
        DesignEnv(task(), briefs=[2]) for task in (example_tasks.Plot, example_tasks.PlainPlot)
    )
    expect_same(trajectory(plain), trajectory(compiled), "the trajectories differ")
    worth = compiled.reset(seed=0)[0]["worth"].ravel()
    best = np.mean([np.sort(np.delete(worth, closed))[-2:].sum() for closed in range(4)])
    assert compiled.optimal_return() == plain.optimal_return() == best


def test_a_brief_names_one_instance_whatever_the_seed():
    batch = DesignVectorEnv(example_tasks.Plot(), 200)
    worths = batch.reset(seed=0)[0]["worth"]
    assert len(set(batch.episodes.briefs)) == 200 and len(np.unique(worths, axis=0)) > 150
    again = batch.reset(seed=9, options={"brief": int(batch.episodes.briefs[5])})[0]
    assert (again["worth"] == worths[5]).all() and len(set(again["closed"])) == 4
    with pytest.raises(ValueError, match="too many to average"):
        batch.optimal_return()


def test_the_cost_is_the_violation_of_the_design_that_an_episode_ends_with():
    env = gymnasium.make("Example/Plot-v0")
    next(seed for seed in range(99) if env.reset(seed=seed)[0]["closed"] == 3)
    assert [env.step(action)[4]["cost"] for action in (0, 1)] == [0, 1]


def test_a_plain_rule_gives_a_real_traceback(made):
    env = made(FILES["sites.py"], ("-self.rent,", "-self.rents[0],"))
    env.reset()
    with pytest.raises(AttributeError) as raised:
        env.step(0)
    assert "self.rents[0]" in traceback.extract_tb(raised.tb)[-1].line


WAIT = "    return -market.rent"
MISTAKES = {
    "counted from one": ([("= below(", "= 1 + below(")], "outside"),
    "too few states": ([("float(rent)), grades,", "float(rent)), 5,")], "outside n_states"),
    "too short a state": ([(WAIT, f"    state[1] += 1\n{WAIT}")], r"mine.py, line \d+: state\[1\] \+= 1"),
    "numpy's generator": (
        [("below(chance, ", "np.random.randint("), ("from typing", "import numpy as np\nfrom typing")],
        "draws from random or numpy.random",
    ),
    "a part that the number lacks": (
        [("state_size = 1", "state_size = 2"), (WAIT, f"    state[1] += 1\n{WAIT} * state[1]")],
        "number and restore must keep all",
    ),
    "a hidden state": ([("observe=grade", "observe=inlined(lambda market, state: 0)")], "observed alike"),
}


@pytest.mark.parametrize("mistake", MISTAKES)
def test_a_mistake_in_compiled_rules_is_named(made, mistake):
    changes, message = MISTAKES[mistake]
    with pytest.raises((ValueError, IndexError), match=message):
        made(FLAT, *changes).optimal_return()


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("below(chance, self.grades)", "__import__('random').randrange(10)", "draws from random"),
        ("below(chance, self.grades)", "1 + below(chance, self.grades)", r"10 is outside Discrete\(10\)"),
        ("-self.rent, False", "-self.rent", "return reward, terminated"),
        ("return state.grade\n", "return state.grade / 2\n", "whole number"),
        ("return state.grade\n", "return state.grade // 2\n", "observed alike"),
        ("def observe", "def observed", "needs a method observe"),
    ],
)
def test_a_mistake_in_plain_python_is_named(made, old, new, message):
    with pytest.raises((ValueError, NotImplementedError), match=message):
        trajectory(env := made(FILES["sites.py"], (old, new)))
        env.optimal_return()


class Walk(PlainFiniteTask):
    """It never terminates, observes its own clock, and has actions from -1."""

    observation_space, action_space = (
        spaces.MultiDiscrete([4, 7], start=[0, -3]),
        spaces.Discrete(3, start=-1),
    )
    horizon, closed = 3, 0

    def start(self, state, brief, chance):
        state.time, state.place = 0, 0

    def transition(self, state, action, chance):
        state.time, state.place = state.time + 1, state.place + action * self.draw(chance)
        return -state.place, False

    def draw(self, chance):
        return below(chance, 2)

    def observe(self, state):
        return [state.time, state.place]

    def close(self):
        Walk.closed += 1


def test_the_search_for_states_ends_at_the_horizon_and_takes_offset_actions():
    env = DesignEnv(Walk())
    assert (env.task.n_states, env.optimal_return()) == (1 + 3 + 5 + 7, 0.5 + 1 + 1.5)
    assert make_agent("q-learning", env, gamma=1).learn(3000).predict(np.array([0, 0])) == -1


def test_a_generator_of_the_tasks_own_cannot_pass_for_exact(monkeypatch):
    own = random.Random(0)
    monkeypatch.setattr(Walk, "draw", lambda self, chance: own.randrange(2))
    with pytest.raises(ValueError, match="chance"):
        DesignEnv(Walk()).optimal_return()


@pytest.mark.parametrize("kind", [DesignEnv, DesignVectorEnv])
def test_the_environment_that_made_a_task_closes_it(kind, monkeypatch):
    monkeypatch.setattr(Walk, "closed", 0)
    env = kind(f"{__name__}:Walk")
    kind(**env.arguments()).close()
    assert Walk.closed == 0
    env.close()
    assert Walk.closed == 1


def test_a_field_that_numpy_would_hide_is_refused():
    with pytest.raises(ValueError, match="'size'"):
        named_state(size=int)


def test_our_tasks_give_their_golden_trajectories_without_the_compiler():
    names = ["Condo-v0", "CondoBrief-v0", "MOCondo-v0", "CondoPaper-v0", "FBS-v0", "FBSAssist-v0"]
    names += ["Shading-v0", "MOShading-v0", "Parametric-v0"]
    code = "import json, sys, trajectories as t; print(json.dumps([*map(t.golden_trajectory, sys.argv[1:])]))"
    command = [sys.executable, "-W", "error", "-c", code, *(f"DesignEnvs/{name}" for name in names)]
    printed = subprocess.check_output(command, cwd=GOLDEN.parent, env=os.environ | {"NUMBA_DISABLE_JIT": "1"})
    for name, rows in zip(names, json.loads(printed), strict=True):
        golden = json.loads((GOLDEN / f"{name}.json").read_text("utf-8"))
        np.testing.assert_allclose(np.concatenate(rows), np.concatenate(golden), atol=1e-6, err_msg=name)
