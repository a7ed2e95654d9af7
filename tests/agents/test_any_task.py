"""Agents, scores, games and recordings on plain-Python tasks, Dict observations and offset actions."""

import gymnasium
import minari
import numpy as np
import pytest
from gymnasium import spaces, wrappers

import example_tasks  # noqa: F401
from design_agents import load_agent, make_agent
from design_benchmarks.datasets import record
from design_benchmarks.harness.scoring import score_policy
from design_benchmarks.playing import Game
from design_envs import register
from design_envs.core.plain import PlainFiniteTask

PLOTS = ["Example/Plot-v0", "Example/PlainPlot-v0"]


class Storeys(PlainFiniteTask):
    """Choose 3, 4 or 5 storeys for each of two blocks. The first pays for height, and the second costs."""

    observation_space, action_space = spaces.Discrete(3, start=1), spaces.Discrete(3, start=3)

    def __init__(self, horizon=4):
        self.horizon = horizon

    def start(self, state, brief, chance):
        state.block = 1

    def transition(self, state, action, chance):
        state.block += 1
        return action if state.block == 2 else -action, state.block == 3

    def observe(self, state):
        return state.block


@pytest.fixture(autouse=True, scope="module")
def _registered():
    register("Example/Storeys-v0", f"{__file__}:Storeys")


@pytest.mark.parametrize("name", ["q-learning", "sarsa", "value-iteration", "backward-induction"])
@pytest.mark.parametrize("env_id", [*PLOTS, "Example/Storeys-v0"])
def test_a_table_reaches_the_optimum(name, env_id, tmp_path):
    env = gymnasium.make(env_id, briefs=[0])
    make_agent(name, env).learn(1500).save(tmp_path / "agent.npz")
    score = score_policy(env, load_agent(tmp_path / "agent.npz", env).predict)
    assert score.score == pytest.approx(1, abs=1e-9 if score.exact else 0.1)
    assert score.exact == (name != "backward-induction")


@pytest.mark.parametrize("env_id", PLOTS)
def test_a_network_reads_dict_observations(env_id):
    env = gymnasium.make(env_id)
    agent = make_agent("maskable-ppo", env, n_envs=2, n_steps=16, batch_size=32).learn(32)
    assert "MultiInput" in type(agent.model.policy).__name__
    assert 0 < score_policy(gymnasium.make(env_id, briefs=[0, 1]), agent.predict).score <= 1


def test_maskable_ppo_takes_multidiscrete_actions():
    env = gymnasium.make("DesignEnvs/ShadingGA-v0")
    agent = make_agent("maskable-ppo", env, n_envs=2, n_steps=8, batch_size=16).learn(16)
    observation, _ = env.reset(seed=0)
    action = agent.predict(observation)
    assert action in env.action_space
    np.testing.assert_array_equal(agent.predict(observation, env.unwrapped.action_masks()), action)


@pytest.mark.parametrize("env_id", [*PLOTS, "Example/Storeys-v0"])
def test_the_hints_of_a_game_score_one(env_id):
    game = Game(env_id, seed=1)
    while not game.over:
        game.move(game.hint().move)
    assert game.outcome().score == pytest.approx(1)


@pytest.mark.parametrize("env_id", [*PLOTS, "Example/Storeys-v0"])
def test_an_optimal_recording_is_optimal(env_id, tmp_path):
    arguments = {"briefs": [0, 1], "mask_key": "mask"} if env_id in PLOTS else {}
    (found,) = record(env_id, 6, arguments=arguments, levels=["optimal"], name="tried", out=tmp_path).datasets
    dataset = minari.MinariDataset(tmp_path / found.id / "data")
    env = dataset.recover_environment()
    for episode, noted in zip(dataset, dataset.storage.get_episode_metadata(range(6)), strict=True):
        seen = env.reset(seed=int(noted["seed"]))[0]
        best = np.sort(seen["obs"]["worth"].ravel()[seen["mask"] == 1])[-2:].sum() if arguments else 5 - 3
        assert episode.rewards.sum() == best
        assert [env.step(action)[1] for action in episode.actions] == episode.rewards.tolist()


def test_a_time_limit_lowers_the_optimum_however_it_is_given():
    condo = "DesignEnvs/Condo-v0"
    optimum = gymnasium.make(condo, horizon=7).optimal_return()
    assert optimum == pytest.approx(0.850, abs=5e-4)
    for env in gymnasium.make(condo, max_episode_steps=7), wrappers.TimeLimit(gymnasium.make(condo), 7):
        best = make_agent("backward-induction", env).learn()
        assert env.unwrapped.initial_state_distrib @ best.plan.values == pytest.approx(optimum)
        with pytest.warns(RuntimeWarning, match="without a time limit") as caught:
            endless = make_agent("value-iteration", env).learn()
        score = score_policy(env, endless.predict)
        assert score.exact and score.optimal_return == pytest.approx(optimum) and score.score < 1
        assert f"earns {score.mean_return:.4g}" in str(caught[0].message)


def test_a_data_set_is_not_recovered_on_an_edited_file(tmp_path):
    rows = [
        "component,option,cost (min)",
        "Frame,Timber,41",
        "Frame,Steel,56",
        "Wall,Clay,18",
        "Wall,Brick,22",
    ]
    file, moved = tmp_path / "house.csv", tmp_path / "moved.csv"
    file.write_text("\n".join(rows), encoding="utf-8")
    (found,) = record("Condo-v0", 2, 0, {"catalogue": str(file)}, ["random"], out=tmp_path / "sets").datasets
    dataset = minari.MinariDataset(tmp_path / "sets" / found.id / "data")
    optimum = dataset.recover_environment(eval_env=True).optimal_return()
    file.rename(moved)
    file.write_text("\n".join(rows).replace("41", "99"), encoding="utf-8")
    with pytest.raises(ValueError, match="has changed since"):
        dataset.recover_environment()
    assert dataset.recover_environment(catalogue=str(moved)).optimal_return() == optimum
    assert dataset.recover_environment(digests=None).optimal_return() != optimum
