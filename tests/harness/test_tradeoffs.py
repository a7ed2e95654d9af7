import itertools

import gymnasium
import numpy as np
import pytest

from design_agents.agent import Agent
from design_agents.oracles.fronts import FrontOracle
from design_agents.random_play import RandomPlay
from design_agents.tradeoffs.preference_ppo import PreferencePPO
from design_agents.tradeoffs.preferences import PreferenceBatch, spread_preferences, utility
from design_benchmarks.harness.budget import Budget
from design_benchmarks.harness.episodes import FIRST_SEED, play_episodes
from design_benchmarks.harness.tradeoffs import TradeoffScorer, hypervolume
from design_envs.core import meter

CONDO, SHADING = "design_envs:DesignEnvs/MOCondo-v0", "design_envs:DesignEnvs/MOShading-v0"
QUICK = {
    "n_envs": 128,
    "n_steps": 16,
    "batch_size": 512,
    "n_epochs": 3,
    "gamma": 1.0,
    "gae_lambda": 0.8,
    "learning_rate": [0.01, 0.0],
    "policy_kwargs": {"net_arch": [32]},
}


def volume_by_cells(points, reference):
    """Cut space at every coordinate, and add up the cells that some point dominates."""
    points = np.reshape(points, (-1, len(reference)))
    edges = [np.unique([low, *column[column > low]]) for low, column in zip(reference, points.T, strict=True)]
    corners = np.array(list(itertools.product(*(edge[1:] for edge in edges)))).reshape(-1, len(edges))
    sides = np.array(list(itertools.product(*map(np.diff, edges)))).reshape(-1, len(edges))
    return sides.prod(axis=1)[(corners[:, None] <= points).all(axis=2).any(axis=1)].sum()


@pytest.mark.parametrize(("count", "objectives"), [(0, 3), (5, 1), (30, 2), (15, 3), (6, 5)])
def test_hypervolume_equals_a_count_of_cells(count, objectives):
    points = np.random.default_rng(count).uniform(-0.2, 1, (count, objectives))
    reference = np.full(objectives, -0.1)
    assert hypervolume(points, reference) == pytest.approx(volume_by_cells(points, reference))


def test_a_score_equals_one_worked_out_an_episode_at_a_time():
    class Hasty(Agent):
        """Goes straight on, but never finishes with an odd last option."""

        learns, vector_rewards = False, True

        def act(self, observations, masks, starts):
            return np.where((observations[:, -1] > 0) & (observations[:, -1] % 2 == 0), 3, 0)

    env = gymnasium.make(CONDO, metrics=["cost", "time_on_market", "warming"], horizon=8)
    agent, finished = Hasty(env), [[], [], [], []]
    for episode in range(128):
        observation, _ = env.reset(seed=FIRST_SEED + episode)
        total, terminated, truncated = np.zeros(3), False, False
        while not (terminated or truncated):
            observation, reward, terminated, truncated, _ = env.step(agent.predict(observation))
            total += reward
        finished[episode // 32] += [total] * terminated
    assert 0 < sum(map(len, finished)) < 128
    scorer = TradeoffScorer(env)
    scorer.portfolios = len(finished)
    score = scorer.score(agent)
    assert score.mean_return == pytest.approx(np.mean([volume_by_cells(p, [-0.1] * 3) for p in finished]))
    assert score.optimal_return == pytest.approx(volume_by_cells(env.pareto_front(), [-0.1] * 3))


@pytest.mark.parametrize(
    ("env_id", "arguments"),
    [(CONDO, {}), (CONDO, {"moves": "free"}), (SHADING, {}), (SHADING, {"horizon": 3})],
)
def test_the_oracle_scores_1_and_random_play_0(env_id, arguments):
    env = gymnasium.make(env_id, **arguments)
    scorer = TradeoffScorer(env)
    best = scorer.score(FrontOracle(env))
    assert best.score == pytest.approx(1, abs=1e-5)
    assert best.random_return < 0.93 * best.optimal_return
    assert scorer.score(RandomPlay(env)).score == 0
    assert 0 < abs(scorer.score(type("OwnDraws", (RandomPlay,), {})(env, seed=1)).score) < 0.1


def test_unsuitable_environments_are_refused():
    scalar = gymnasium.make("design_envs:DesignEnvs/Condo-v0")
    with pytest.raises(ValueError, match="vector rewards"):
        TradeoffScorer(scalar)
    for env in scalar, gymnasium.make(CONDO, mask_key="mask"):
        assert FrontOracle.unsuited(env)
        assert PreferencePPO.unsuited(env)


def test_any_run_of_preferences_is_spread_over_the_simplex():
    preferences = spread_preferences(320, 5)
    assert preferences.min() >= 0
    assert preferences.sum(axis=1) == pytest.approx(1)
    assert preferences.reshape(10, 32, 5).mean(axis=1) == pytest.approx(0.2, abs=0.05)


def test_balance_reaches_a_design_that_no_weighted_sum_does():
    front = np.array([[1, 0], [0.4, 0.4], [0, 1]])
    preferences = spread_preferences(50, 2)
    for balance, reached in (0, {0, 2}), (1, {0, 1, 2}):
        assert {utility(front, weights[None], balance).argmax() for weights in preferences} == reached


def test_an_unfinished_episode_earns_nothing_in_training():
    batch = PreferenceBatch(gymnasium.make_vec(CONDO, 4, horizon=6), balance=0)
    batch.seed(0)
    batch.reset()
    rewards = np.array([batch.step(np.zeros(4, np.int64))[1] for _ in range(6)])
    assert rewards[:5].sum(axis=0).min() > 0
    assert rewards.sum(axis=0) == pytest.approx(0, abs=1e-6)


def test_the_learner_learns_within_its_budget_and_survives_saving(tmp_path):
    env = gymnasium.make(CONDO)
    scorer = TradeoffScorer(env, rough=True)
    with meter.using(Budget(62_000, env, sealed=True)):
        agent = PreferencePPO(env, 1, **QUICK).learn(62_000)
    score = scorer.score(agent)
    assert score.score > 0.6
    assert scorer.score(agent) == score
    agent.save(tmp_path / "agent.npz")
    assert scorer.score(PreferencePPO.load(tmp_path / "agent.npz", env)) == score


def test_the_learner_follows_a_given_preference():
    env = gymnasium.make(SHADING)
    agent = PreferencePPO(env, 1, **QUICK | {"gamma": 0.99, "ent_coef": 0.1}).learn(62_000)
    cheap, bright = (
        play_episodes(env, agent.prefer(weights), 1, "test").returns[0] for weights in ([0, 1, 0], [0, 0, 1])
    )
    assert cheap[1] > bright[1]
    assert bright[2] > cheap[2] + 0.1
    for bad in [1, 1], [0, 0, 0], [1, -1, 1]:
        with pytest.raises(ValueError, match="weight"):
            agent.prefer(bad)
