"""One policy has one score and a curve, whichever interface it came through."""

from pathlib import Path

import gymnasium
import numpy as np
import pytest

import example_tasks  # noqa: F401
from design_agents import Agent, load_agent, make_agent
from design_benchmarks.harness import episodes
from design_benchmarks.harness.bench import bench
from design_benchmarks.harness.listing import list_runs
from design_benchmarks.harness.runs import execute
from design_benchmarks.harness.scoring import Scorer, score_policy
from design_benchmarks.harness.suites import choose_suite
from design_benchmarks.harness.worker import Worker

AGENTS = """
import numpy as np
from design_agents import make_agent

class Twin:
    def __init__(self, env, seed):
        self.agent = make_agent("q-learning", env, seed)
    def learn(self, steps):
        self.agent.learn(steps)
    def predict(self, observations, masks, starts):
        return self.agent.act(observations, masks, starts)

class Noisy:
    "It draws from its own generator and the global one, in training and in predict."
    def __init__(self, env, seed, watched=True):
        self.env, self.rng, self.q = env, np.random.default_rng(seed), np.zeros((6, 6))
        self.lock = None if watched else (step for step in [])  # which cannot be copied
    def learn(self, steps):
        state, _ = self.env.reset()
        for _ in range(steps):
            action = self.predict(np.array([state]), None, None)[0]
            following, reward, _, truncated, _ = self.env.step(action)
            self.q[state, action] += reward
            state = self.env.reset()[0] if truncated else following
    def predict(self, observations, masks, starts):
        size = len(observations), 6
        return (self.q[observations] / 20 + self.rng.random(size) + np.random.random(size)).argmax(axis=1)
"""


@pytest.fixture(autouse=True)
def in_this_process(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(Worker, "execute", lambda _, run, __: execute(run))
    Path("twins.py").write_text(AGENTS)


def test_the_twin_ties_and_has_the_same_curve():
    done = bench("out", envs=["Condo-v0"], agents=["q-learning", "twins.py:Twin"], seeds=5, steps=4000)
    ours, twins = done.results[:5], done.results[5:]
    assert len({result.score for result in ours}) == 5
    for own, twin in zip(ours, twins, strict=True):
        assert (twin.score, twin.evaluation, twin.steps) == (own.score, "exact", own.steps)
        assert [point[::2] for point in twin.curve] == [point[::2] for point in own.curve]
    rows = Path("out/tables/improvement.csv").read_text("utf-8-sig").splitlines()
    assert any("twins.py:Twin" in row and "q-learning" in row and "tie" in row.lower() for row in rows), rows


def test_an_unasked_curve_changes_nothing_in_training():
    def run(watched):
        suite = choose_suite(
            envs=["FBS-v0"], agents=["twins.py:Noisy"], seeds=1, settings={"watched": watched}
        )
        return execute(list_runs(suite, 1000)[0][0])

    watched, alone = run(True), run(False)
    assert (len(watched.curve) > 8, len(alone.curve)) == (True, 1)
    assert (watched.score, watched.evaluation) == (alone.score, "episodes")


def test_a_false_promise_or_a_memory_gets_no_exact_score():
    env, rng = gymnasium.make("DesignEnvs/FBS-v0"), np.random.default_rng(0)

    class Samples(Agent):
        stationary = True

        def act(self, observations, masks, starts):
            return rng.integers(2, size=len(starts))

    class KeepsItsStart(Agent):
        def act(self, observations, masks, starts):
            if starts.all():
                self.first = observations.copy()
            return self.first

    assert not any(Scorer(env).score(kind(env)).exact for kind in (Samples, KeepsItsStart))


def test_the_stated_error_is_the_spread_over_other_test_episodes(monkeypatch):
    env, scores = gymnasium.make("DesignEnvs/FBSAssist-v0", horizon=8), []
    for shift in range(60):
        monkeypatch.setattr(episodes, "FIRST_SEED", 2**62 + 10_000 * shift)
        scores.append(score_policy(env, lambda observations, masks: observations % 6))
    assert np.std([one.score for one in scores]) == pytest.approx(scores[0].error, rel=0.3)


def test_scores_and_feasibility_by_brief_agree_with_playing_each_brief():
    briefs = [1000, 1001, 1002]
    env = gymnasium.make("DesignEnvs/Shading-v0", briefs=briefs)
    agent = make_agent("best-seen", env, designs=30).learn(30)
    score = score_policy(env, agent.predict)
    for brief in briefs:
        (observation, _), ended = env.reset(seed=0, options={"brief": brief}), False
        while not ended:
            observation, _, ended, *_ = env.step(agent.predict(observation))
        assert score.brief_feasible[brief] == env.design()["meets_brief"]
        assert score.brief_scores[brief] == pytest.approx(Scorer(env, [brief]).score(agent).score, abs=0.03)
    assert 0 < score.feasible < 1


def test_a_trained_policy_is_kept_and_earns_its_score():
    random, learner = bench("out", envs=["Condo-v0"], agents=["random", "sarsa"], seeds=1, steps=2000).results
    env = gymnasium.make("DesignEnvs/Condo-v0")
    assert score_policy(env, load_agent(Path("out", learner.policy), env).predict).score == learner.score
    assert (random.policy, learner.policy_content, learner.suite) == ("", "", "")


def test_generated_briefs_dict_observations_and_plain_python_are_scored():
    env = "Example/PlainPlot-v0"
    for result in bench("out", envs=[env], agents=["random", "constant-action"], seeds=1, steps=200).results:
        assert not result.failed, result.note
        assert np.isfinite(result.mean_return)
