"""The budget and the seal hold from an agent's construction to its last test episode."""

import copy
import inspect
import sys
import threading
from pathlib import Path

import gymnasium
import numpy as np
import pytest

import example_tasks  # noqa: F401
from design_agents import make_agent
from design_agents.simulator import deciding_in, simulator
from design_benchmarks.harness.budget import Budget, SealedError
from design_benchmarks.harness.listing import list_runs
from design_benchmarks.harness.runs import execute
from design_benchmarks.harness.scoring import Scorer
from design_benchmarks.harness.seal import seal_methods
from design_benchmarks.harness.suites import choose_suite
from design_envs import env_ids
from design_envs.core import meter
from design_envs.core.meter import BudgetSpent
from design_envs.core.sampler import new_sampler, sampler_functions

AGENTS = """
import contextlib, copy, subprocess, sys
import gymnasium, numpy as np
from design_agents import Agent, make_agent
from design_agents.simulator import simulator

class First(Agent):
    def act(self, observations, masks, starts):
        return np.zeros(len(starts), int)

class Forks(First):
    def train(self, steps, watch):
        batch = gymnasium.make_vec(self.env.spec, 1, vectorization_mode="async")
        with contextlib.closing(batch):
            batch.reset(), batch.step([0])

class SpawnsQuietly(First):
    def train(self, steps, watch):
        code = "import gymnasium; gymnasium.make('design_envs:DesignEnvs/FBS-v0').reset()"
        subprocess.run([sys.executable, "-c", code], capture_output=True)

class RollsOut(First):
    stationary = True
    def act(self, observations, masks, starts):
        copy.deepcopy(self.env).step(0)
        return super().act(observations, masks, starts)

class ReadsLate(First):
    def act(self, observations, masks, starts):
        return self.env.model.rewards.argmax(axis=1)[observations]

class ReadsInItsTable(First):
    def policy_table(self, env):
        return env.model.rewards.argmax(axis=1)

class HiresAnOracle(First):
    def train(self, steps, watch):
        make_agent("memoryless", gymnasium.make("DesignEnvs/FBSAssist-v0"))

class StepsEarly(First):
    def __init__(self, env, seed):
        super().__init__(env, seed)
        for _ in range(7):
            env.step(0)

class Resets(First):
    def train(self, steps, watch):
        gymnasium.make_vec(self.env.spec, 250).reset()

class Greedy(Agent):
    allowance = 6
    def act(self, observations, masks, starts):
        rewards = simulator(self.env, 6).step(np.tile(np.arange(6), len(starts)))[1]
        return rewards.reshape(-1, 6).argmax(axis=1)

class Greedier(Greedy):
    allowance = 5

class Foresees(First):
    allowance = 1
    def act(self, observations, masks, starts):
        return simulator(self.env).step(super().act(observations, masks, starts))[0]

class MakesItsOwn(First):
    def train(self, steps, watch):
        gymnasium.make(self.env.spec).reset()
        gymnasium.make(self.env.spec.id)
    def act(self, observations, masks, starts):
        return np.zeros((len(starts), 2))
"""


@pytest.fixture(autouse=True)
def own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("leaky.py").write_text(AGENTS)


def run_here(agent, env="FBS-v0", suite=None):
    (run,), _ = list_runs(choose_suite(suite, [env], [f"leaky.py:{agent}"], seeds=1), 300)
    return execute(run)


@pytest.mark.parametrize(
    ("agent", "cause"),
    [
        ("Forks", "in another process, where its steps cannot be counted; use gymnasium.make_vec"),
        ("SpawnsQuietly", "in another process"),
        ("RollsOut", "while it chose an action; an agent that searches declares allowance"),
        ("Greedier", "more than its allowance of 5 steps"),
        ("ReadsLate", "may not read the exact model"),
        ("HiresAnOracle", "may not read the model, as Memoryless does"),
        ("ReadsInItsTable", "may not read the exact model"),
    ],
)
@pytest.mark.filterwarnings("ignore")
def test_a_leak_fails_its_run(agent, cause):
    result = run_here(agent)
    assert result.failed and cause in result.note


@pytest.mark.parametrize(("agent", "steps"), [("StepsEarly", 7), ("Resets", 250)])
def test_or_it_is_counted(agent, steps):
    result = run_here(agent)
    assert (result.failed, result.steps) == (False, steps)


@pytest.mark.parametrize("planner", [False, True])
def test_the_seal_holds_while_an_agents_file_is_imported(planner):
    early = f"gymnasium.make('DesignEnvs/FBS-v0').model\nFirst.reads_model = {planner}"
    Path("leaky.py").write_text(AGENTS + early)
    (run,), _ = list_runs(choose_suite(envs=["FBS-v0"], agents=["leaky.py:First"], seeds=1), 300)
    for name in [name for name in sys.modules if name.startswith("leaky_")]:
        del sys.modules[name]  # a run has a new process
    assert ("may not read the exact model" in execute(run).note) != planner


def test_search_within_an_allowance_is_fair_and_is_shown():
    result = run_here("Greedy")
    rewards = gymnasium.make("DesignEnvs/FBS-v0").model.rewards
    greedy = make_agent("constant-action", env := gymnasium.make("DesignEnvs/FBS-v0"))
    greedy.act = lambda observations, *_: rewards.argmax(axis=1)[observations]

    assert (result.allowance, result.steps, result.evaluation) == (6, 0, "episodes")
    assert result.score == pytest.approx(Scorer(env).score(greedy).score, abs=1e-9 + 4 * result.score_error)


def test_a_simulator_shows_neither_hidden_state_nor_coming_luck():
    assert "hidden state" in run_here("Foresees", "FBSAssist-v0").note
    env = gymnasium.make("DesignEnvs/Condo-v0")
    batch = gymnasium.make_vec(env.spec, 50)
    seen, _ = batch.reset(seed=0)
    with deciding_in(batch):
        copies = simulator(env, 2, seed=0)
    imagined, real = copies.step([0] * 100)[0], batch.step([0] * 50)[0]
    assert (imagined[:, 0] == seen[:, 0].repeat(2)).all()
    assert (imagined[::2, 1] != real[:, 1]).any() and (imagined[::2, 1] != imagined[1::2, 1]).any()


def test_a_test_of_generalisation_keeps_a_learner_to_its_few_briefs():
    Path("few.toml").write_text('[[entries]]\nenv = "Example/Aim-v0"\ntrain_briefs = 3\nagents = ["random"]')
    result = run_here("MakesItsOwn", "Example/Aim-v0", "few.toml")
    assert result.env == "Example/Aim-v0(train_briefs=3)"
    assert "only the 3 training briefs" in result.note
    line = AGENTS.splitlines().index("        gymnasium.make(self.env.spec.id)") + 1
    assert f"line {line})" in result.note


def test_every_way_of_stepping_is_counted():
    env = gymnasium.make("DesignEnvs/Condo-v0", horizon=2)
    with meter.using(budget := Budget(1000, env, sealed=True)):
        env.reset(), copy.deepcopy(env).step(0)
        batch = gymnasium.make_vec(env.spec, 10)
        batch.reset()
        for _ in range(3):  # the third only restarts
            batch.step([0] * 10)
        assert budget.spent == 22
        agent = make_agent("q-learning", env)
        with pytest.raises(BudgetSpent):
            agent.learn(5000)
        assert agent.visits.sum() == 1000 - 22
        with pytest.raises(BudgetSpent):
            batch.step([0] * 10)
    batch.step([0] * 10)


@pytest.mark.parametrize("seed", range(5))
def test_the_cost_is_the_steps_and_the_resets_that_no_step_lies_next_to(seed):
    env = gymnasium.make("DesignEnvs/FBS-v0", horizon=1000)
    events = "r" + "".join(np.random.default_rng(seed).choice(["r", "s"], 200))
    with meter.using(budget := Budget(1000, env, sealed=True)):
        for event in events:
            env.reset() if event == "r" else env.step(0)
    unstepped = sum(pair == ("r", "r") for pair in zip(events, events[1:] + "r", strict=True))
    assert events.count("s") + unstepped - events.count("sr") <= budget.spent <= events.count("s") + unstepped
    with meter.using(budget := Budget(1000, env, sealed=True)):
        sampler, reset = new_sampler(env.task, 0, 0), sampler_functions(env.task)["reset"]
        for _ in range(10):
            reset(sampler, np.zeros(6, np.int8))
    assert budget.spent == 9


@pytest.mark.parametrize(
    ("name", "env_id", "settings"),
    [
        ("q-learning", "FBSAssist-v0", {}),
        ("sarsa", "Condo-v0", {}),
        ("count-table", "FBSAssist-v0", {}),
        ("ppo", "ShadingGA-v0", {"n_envs": 4, "n_steps": 16, "batch_size": 64}),
        ("recurrent-ppo", "FBSAssist-v0", {"n_envs": 4, "n_steps": 16, "batch_size": 64}),
        ("preference-ppo", "MOCondo-v0", {"n_envs": 4, "n_steps": 16, "batch_size": 64}),
    ],
)
def test_our_learners_waste_no_reset_and_so_can_use_a_whole_budget(name, env_id, settings):
    env = gymnasium.make(f"DesignEnvs/{env_id}")
    with meter.using(budget := Budget(128, env, sealed=True)):
        assert make_agent(name, env, **settings).learn(128).steps_taken == budget.spent == 128


def test_an_agents_thread_spends_its_budget_while_it_is_being_scored():
    env, go = gymnasium.make("DesignEnvs/FBS-v0"), threading.Event()
    (actor := threading.Thread(target=lambda: go.wait() and env.reset())).start()
    with meter.using(budget := Budget(10, env, sealed=True)), budget.aside():
        gymnasium.make_vec(env.spec, 5).reset()
        go.set(), actor.join()
    assert budget.spent == 1


def test_the_truth_is_sealed_from_a_learner():
    condo, aim = gymnasium.make("DesignEnvs/Condo-v0"), gymnasium.make("Example/Aim-v0")
    doors = [
        lambda: condo.model,
        lambda: condo.initial_state_distrib,
        condo.optimal_return,
        gymnasium.make("Example/MODice-v0").pareto_front,
        lambda: aim.reset(options={"brief": 9}),
        lambda: gymnasium.make("Example/Aim-v0", briefs="test"),
        lambda: gymnasium.make("Example/PlainPlot-v0", briefs="test"),
        lambda: gymnasium.make("DesignEnvs/Shading-v0", briefs="validation"),
    ]
    for door in doors:
        door()
        with meter.using(Budget(1, condo, sealed=True)), pytest.raises(SealedError):
            door()


@pytest.mark.parametrize("env_id", env_ids())
def test_no_method_of_a_task_gives_a_learner_a_held_out_brief_or_an_answer(env_id):
    env = gymnasium.make(env_id)
    task = env.task
    seal_methods(type(task))
    held_out = [task.briefs[split][0] for split in ("test", "validation") if len(task.briefs["train"]) > 1]
    with meter.using(Budget(1, env, sealed=True)):
        for name, method in inspect.getmembers(type(task), inspect.isfunction):
            parameters = list(inspect.signature(method).parameters)[1:]
            if not name.startswith("_") and (name == "brief" or parameters[:1] in (["brief"], ["briefs"])):
                for brief in held_out:
                    with pytest.raises(SealedError):
                        method(task, np.array([brief]) if parameters == ["briefs"] else brief)
        for name in {"optimal_return", "utilities", "best_design", "bound"} & {*dir(task)}:
            with pytest.raises(SealedError):
                getattr(task, name)(0)
        env.reset(), env.design()
        assert not hasattr(task, "brief") or task.brief(0)["number"] == 0
