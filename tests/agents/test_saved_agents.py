"""A saved agent goes to its own task alone, and what release 0.1.0 saved opens whole."""

import json
from pathlib import Path

import gymnasium
import minari
import numpy as np
import pytest
from gymnasium import wrappers

import example_tasks  # noqa: F401
from design_agents import load_agent, make_agent
from design_agents.identity import difference, identity
from design_agents.planning import value_iteration
from design_agents.predictors import load_predictor
from design_agents.store import read_store
from design_benchmarks.harness.scoring import score_policy
from design_envs import env_ids
from design_envs.parametric import Integer, Problem

RELEASED = Path(__file__).parents[1] / "released" / "agents"
EXPECTED = json.loads((RELEASED / "expected.json").read_text(encoding="utf-8"))
ROWS = ["Frame,Timber,41", "Frame,Steel,56", "Wall,Clay,18", "Wall,Brick,22", "Wall,Glass,35"]


def make(name, **arguments):
    return gymnasium.make(f"DesignEnvs/{name}-v0", **arguments)


def catalogue(path, rows):
    path.write_text("\n".join(["component,option,cost (min)", *rows]), encoding="utf-8")
    return make("Condo", catalogue=str(path))


def test_a_sorted_catalogue_is_another_task_and_a_moved_one_is_not(tmp_path):
    path, file = tmp_path / "agent.npz", tmp_path / "a.csv"
    make_agent("value-iteration", catalogue(file, ROWS)).learn().save(path)
    moved = catalogue(tmp_path / "b.csv", ROWS)
    assert score_policy(moved, load_agent(path, moved).predict).score == pytest.approx(1)
    for rows in sorted(ROWS), [*ROWS[:3], "Wall,Brick,23", ROWS[4]]:
        with pytest.raises(ValueError, match=r"another task.*transfer=True"):
            load_agent(path, catalogue(file, rows))
    other = catalogue(file, sorted(ROWS))
    assert score_policy(other, load_agent(path, other, transfer=True).predict).score < 0.5


def test_what_makes_a_task_another():
    lake, pole = gymnasium.make("FrozenLake-v1"), gymnasium.make("CartPole-v1")
    for one, other, cause in [
        (make("Condo"), make("Condo", max_episode_steps=70), "time limit"),
        (make("Condo"), make("Condo", weights={"ozone": 1}), "other observations or rewards"),
        (make("CondoBrief", briefs=[1]), make("CondoBrief", briefs=[2]), "brief 1"),
        (make("Parametric", problem="cube"), make("Parametric", problem="colour"), "arguments"),
        (lake, gymnasium.make("FrozenLake-v1", is_slippery=False), "other observations"),
        (pole, gymnasium.make("CartPole-v1", sutton_barto_reward=True), "arguments"),
        (wrappers.NormalizeObservation(pole), pole, "NormalizeObservation"),
    ]:
        assert cause in difference(identity(one), other)
    for one, same in [
        (make("CondoBrief"), make("CondoBrief", briefs="test", render_mode="ansi")),
        (make("CondoBrief"), make("CondoBrief", briefs=[1000])),
        (wrappers.TransformReward(pole, abs), gymnasium.make("CartPole-v1", sutton_barto_reward=False)),
    ]:
        assert difference(identity(one), same) is None


def test_a_correction_of_physics_leaves_the_task_the_same():
    earlier = identity(make("Condo")) | {"revision": -1, "checksum": [1.0, 2.0]}
    assert difference(earlier, make("Condo")) is None
    assert "arguments" in difference(earlier, make("Condo", weights={"ozone": 1}))


@pytest.mark.parametrize("env_id", [*env_ids(), "Example/Plot-v0", "Example/PlainPlot-v0"])
def test_every_task_is_itself(env_id):
    assert difference(identity(gymnasium.make(env_id)), gymnasium.make(env_id)) is None


@pytest.mark.filterwarnings("ignore:.*did not record the task")
@pytest.mark.parametrize("label", EXPECTED["agents"])
def test_a_released_agent_opens_whole_and_acts_the_same(label):
    saved, path = EXPECTED["agents"][label], RELEASED / f"{label}.npz"
    agent = load_agent(path, gymnasium.make(saved["env"], **saved["arguments"]))
    assert agent.settings.items() >= saved["settings"].items() and agent.seed == 3
    np.testing.assert_equal(agent.weights(), read_store(path, "agent", 1)[1])
    for observation, mask, start, action in saved["moves"]:
        seen = np.array(observation, agent.env.observation_space.dtype)
        np.testing.assert_allclose(agent.predict(seen, mask, start), action, atol=1e-5)


def test_a_released_agent_says_that_its_task_is_unknown():
    with pytest.warns(UserWarning, match="did not record the task"):
        agent = load_agent(RELEASED / "value-iteration.npz", env := make("Condo", horizon=20))
    values = value_iteration(env.unwrapped.model, gamma=1).values
    assert agent.plan.values == pytest.approx(values)  # so states are numbered as they were


@pytest.mark.parametrize("name", EXPECTED["forecasts"])
def test_a_released_predictor_forecasts_the_same(name):
    predictor = load_predictor(RELEASED / f"predictor-{name}.npz")
    forecast = predictor.probabilities(["Add Wall", "Camera", "Edit Wall", "Analysis"])
    assert forecast == pytest.approx(EXPECTED["forecasts"][name], abs=1e-6) and predictor.synthetic


def test_a_released_data_set_replays():
    dataset = minari.MinariDataset(RELEASED / "minari/DesignEnvs/Condo-v0/middling-v0/data")
    env = dataset.recover_environment()
    assert len(dataset) == 3
    for episode, noted in zip(dataset, dataset.storage.get_episode_metadata(range(3)), strict=True):
        seen = [env.reset(seed=int(noted["seed"]))[0]]
        observations, rewards, *_ = zip(*map(env.step, episode.actions), strict=True)
        np.testing.assert_array_equal([*seen, *observations], episode.observations)
        np.testing.assert_allclose(rewards, episode.rewards)
    best = dataset.recover_environment(eval_env=True).unwrapped.optimal_return()
    assert minari.get_normalized_score(dataset, np.array([best])) == pytest.approx(1)


def test_problems_that_are_given_as_objects_are_told_apart():
    def search_of(name):
        return gymnasium.make(
            "DesignEnvs/Parametric-v0", problem=Problem({name: Integer(0, 9)}, lambda **_: 1)
        )

    assert difference(identity(search_of("width")), search_of("width")) is None
    assert "depth" in difference(identity(search_of("width")), search_of("depth"))
