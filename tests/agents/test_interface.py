"""What every general agent does alike."""

import json
import random
import zipfile

import gymnasium
import numpy as np
import pytest
import torch

import example_tasks  # noqa: F401
from design_agents import Agent, load_agent, make_agent
from design_agents.store import write_store

SMALL = {"n_envs": 4, "n_steps": 16, "batch_size": 32}
SETTINGS = {
    "backward-induction": {},
    "value-iteration": {"backend": "mdptoolbox"},
    "gauss-seidel": {},
    "policy-iteration": {},
    "modified-policy-iteration": {},
    "relative-value-iteration": {},
    "q-learning": {},
    "sarsa": {"choice": "softmax"},
    "ppo": SMALL,
    "a2c": {"n_envs": 4, "n_steps": 16},
    "dqn": {"n_envs": 4, "learning_starts": 10},
    "maskable-ppo": SMALL,
    "recurrent-ppo": SMALL
    | {"n_epochs": 1, "policy_kwargs": {"lstm_hidden_size": 8, "activation_fn": "relu"}},
}


def paper(**options):
    return gymnasium.make("DesignEnvs/CondoPaper-v0", **options)


def trained(name, env, seed=0, watch=None):
    return make_agent(name, env, seed, **SETTINGS[name]).learn(200, watch)


@pytest.mark.parametrize("name", SETTINGS)
def test_an_agent_saves_and_loads_whole_without_pickles(name, tmp_path):
    env, path = paper(), tmp_path / "new" / "agent.npz"
    agent = trained(name, env)
    agent.save(path)
    loaded, every_state = load_agent(path, paper()), (np.arange(35), env.state_masks(), True)
    assert np.array_equal(loaded.predict(*every_state), agent.predict(*every_state))
    assert loaded.predict(7, env.state_masks()[7], True) == agent.predict(*every_state)[7]
    assert (loaded.settings, loaded.steps_taken) == (agent.settings, agent.steps_taken)
    np.testing.assert_equal(loaded.weights(), agent.weights())
    with np.load(path, allow_pickle=False) as archive:
        assert json.loads(archive["header.json"])["version"] == 2
        assert all(archive[key].dtype.kind in "biuf" for key in archive if key != "header.json")
    assert loaded.learn(200).steps_taken == 2 * agent.steps_taken <= 400


@pytest.mark.parametrize("name", ["q-learning", "ppo", "a2c", "dqn", "maskable-ppo", "recurrent-ppo"])
def test_the_seed_alone_decides_and_global_state_is_left_alone(name):
    def states():
        return random.getstate(), np.random.get_state(), torch.get_rng_state().numpy()  # noqa: NPY002

    env, before, watched = gymnasium.make("DesignEnvs/Condo-v0"), states(), []
    first = trained(name, env, 1, watched.append)
    np.testing.assert_equal(states(), before)
    assert watched == sorted(set(watched))
    assert watched[-1] == first.steps_taken
    torch.rand(1), np.random.random()  # noqa: NPY002
    np.testing.assert_equal(trained(name, env, 1).weights(), first.weights())
    assert not all(map(np.array_equal, trained(name, env, 2).weights().values(), first.weights().values()))


@pytest.mark.parametrize("name", ["q-learning", "policy-iteration", "maskable-ppo"])
@pytest.mark.parametrize("options", [{"mask_key": "mask"}, {"observation": "index"}])
def test_other_observation_forms(name, options):
    env = gymnasium.make("DesignEnvs/Condo-v0", **options)
    observation, info = env.reset(seed=0)
    assert trained(name, env).predict(observation, info["action_mask"]) == 0


def test_a_users_wrapper_is_not_bypassed():
    rewards = []
    env = gymnasium.wrappers.TransformReward(paper(), lambda reward: rewards.append(reward) or reward)
    assert trained("ppo", env).steps_taken == len(rewards) == 192


@pytest.mark.parametrize("env_id", ["Example/Aim-v0", "CartPole-v1"])
def test_other_spaces(env_id):
    env = gymnasium.make(env_id)
    for agent in trained("ppo", env), make_agent("random", env):
        assert agent.predict(env.reset()[0]) in env.action_space
    for name, reason in (
        ("q-learning", "discrete"),
        ("value-iteration", "exact model"),
        ("maskable-ppo", "masks"),
    ):
        with pytest.raises(ValueError, match=reason):
            make_agent(name, env)


def test_backward_induction_counts_the_steps_left():
    env = gymnasium.make("Example/Dice-v0", horizon=3)
    agent = make_agent("backward-induction", env).learn()
    assert [agent.predict(2, start=start) for start in (True, False, False, True)] == [0, 0, 1, 0]
    with pytest.raises(ValueError, match="start=True"):
        agent.predict(2)


def test_an_agent_that_would_lose_what_it_learnt_is_not_saved(tmp_path):
    class Forgetful(Agent):
        def train(self, steps, watch):
            self.table = [0]

    with pytest.raises(NotImplementedError, match="needs weights"):
        Forgetful(paper()).learn(1).save(tmp_path / "agent.npz")
    assert not any(tmp_path.iterdir())


def test_mistakes_are_named(tmp_path):
    path = tmp_path / "agent.npz"
    with pytest.raises(ValueError, match="no setting 'gama'; it has gamma"):
        make_agent("ppo", paper(), gama=1)
    with pytest.raises(ValueError, match=r"call learn\(\)"):
        make_agent("value-iteration", paper()).predict(0)
    trained("sarsa", paper()).save(path)
    with pytest.raises(ValueError, match="was saved for"):
        load_agent(path, paper(moves="free"))
    path.write_bytes(path.read_bytes()[:-40])
    with pytest.raises(ValueError, match="cannot be read"):
        load_agent(path, paper())
    write_store(path, "agent", 3, {}, {})
    with pytest.raises(ValueError, match="version 3: upgrade"):
        load_agent(path, paper())
    write_store(path, "agent", 1, {"agent": "Sarsa"}, {})
    with zipfile.ZipFile(path, "a") as archive, archive.open("q.npy", "w") as member:
        np.save(member, np.array([{}]), allow_pickle=True)
    with pytest.raises(ValueError, match="allow_pickle"):
        load_agent(path, paper())


def test_a_users_search_method_is_an_agent(tmp_path):
    source = tmp_path / "mine.py"
    source.write_text(
        "def corner(problem, budget, seed, *, side=1): yield problem.genome[side][None]",
        encoding="utf-8",
    )
    env = gymnasium.make("DesignEnvs/Parametric-v0", problem="cube")
    observation, _ = env.reset(seed=0)
    low, high = (make_agent(f"{source}:corner", env, side=n).predict(observation, start=True) for n in (1, 2))
    np.testing.assert_allclose([low, high], [env.action_space.low, env.action_space.high], atol=0.04)
