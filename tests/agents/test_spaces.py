"""Every learner acts within the action space, and reads observations of any shape."""

import subprocess
import sys

import gymnasium
import numpy as np
import pytest
from gymnasium import spaces

from design_agents import load_agent, make_agent

ON_POLICY = {"n_steps": 32, "learning_rate": 0.02, "policy_kwargs": {"net_arch": [8]}}
SETTINGS = {
    "q-learning": {},
    "sarsa": {},
    "ppo": ON_POLICY | {"batch_size": 32},
    "a2c": ON_POLICY | {"n_steps": 8},
    "dqn": {
        "learning_starts": 60,
        "learning_rate": 0.02,
        "buffer_size": 300,
        "policy_kwargs": {"net_arch": [8]},
    },
    "maskable-ppo": ON_POLICY | {"batch_size": 32},
    "recurrent-ppo": ON_POLICY | {"batch_size": 32, "n_epochs": 2, "policy_kwargs": {"lstm_hidden_size": 4}},
}


class OneChoice(gymnasium.Env):
    """One step, which pays for each entry of the action that is at its highest."""

    def __init__(self, observation_space, action_space):
        self.observation_space, self.action_space = observation_space, action_space
        self.counts = getattr(action_space, "nvec", getattr(action_space, "n", None))
        self.best = action_space.start + self.counts - 1
        observation_space.seed(0)
        self.observation = observation_space.sample()

    def reset(self, seed=None, options=None):
        return self.observation, {}

    def step(self, action):
        assert action in self.action_space
        return self.observation, float(np.mean(action == self.best)), True, False, {}

    def action_masks(self):
        return np.ones(np.sum(self.counts), np.bool_)


def choice(agent, env):
    return agent.predict(env.observation, env.action_masks(), start=True)


@pytest.mark.parametrize("name", SETTINGS)
def test_spaces_that_do_not_start_at_zero(name):
    env = OneChoice(spaces.Discrete(2, start=7), spaces.Discrete(3, start=3))
    assert choice(make_agent(name, env, **SETTINGS[name]).learn(256), env) == 5


@pytest.mark.parametrize("name", ["ppo", "maskable-ppo"])
def test_a_grid_of_offset_actions(name):
    env = OneChoice(spaces.Discrete(1), spaces.MultiDiscrete([[2], [3]], start=[[-4], [9]]))
    assert choice(make_agent(name, env, **SETTINGS[name]).learn(256), env).tolist() == [[-3], [11]]


GRID = spaces.MultiDiscrete(np.full((2, 3), 3), start=np.full((2, 3), -1))
MIXED = {
    "grid": GRID,
    "values": spaces.Tuple([spaces.Discrete(2), spaces.Box(0, 1, ())]),
    "site": spaces.Dict({"a.b": spaces.Box(0, 255, (4, 4, 3), np.uint8), "used": spaces.MultiBinary((2, 2))}),
}


@pytest.mark.parametrize("name", ["ppo", "dqn", "recurrent-ppo"])
@pytest.mark.parametrize(
    ("space", "extractor"),
    [
        (GRID, "Flat"),
        (spaces.Dict(MIXED), "Combined"),
        (spaces.Box(0, 255, (36, 36, 3), np.uint8), "NatureCNN"),
    ],
)
def test_the_policy_suits_the_observations(name, space, extractor, tmp_path):
    env = OneChoice(space, spaces.Discrete(2))
    agent = make_agent(name, env, **SETTINGS[name]).learn(32)
    assert extractor in agent.model.policy.features_extractor_class.__name__
    agent.save(tmp_path / "agent.npz")
    assert choice(load_agent(tmp_path / "agent.npz", env), env) == choice(agent, env)


@pytest.mark.skipif(sys.platform == "win32", reason="needs an alarm")
def test_ctrl_c_stops_a_long_learn_and_keeps_what_was_learnt():
    script = """
import signal, gymnasium, design_agents
agent = design_agents.make_agent("q-learning", gymnasium.make("design_envs:DesignEnvs/Condo-v0")).learn(1)
signal.signal(signal.SIGALRM, signal.default_int_handler)
signal.setitimer(signal.ITIMER_REAL, 0.5)
try:
    agent.learn(10**13)
except KeyboardInterrupt:
    print(agent.visits.sum() - agent.steps_taken, agent.visits.sum())
"""
    uncounted, steps = map(int, subprocess.check_output([sys.executable, "-c", script], timeout=120).split())
    assert 0 <= uncounted <= 500_000 and steps > 1
