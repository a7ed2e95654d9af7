import gymnasium
import numpy as np
import pytest

from design_agents import make_agent
from design_agents.planning import value_iteration
from design_agents.tabular.agents import QLearning, Sarsa
from design_envs.core.bellman import action_values


class Bandit(gymnasium.Env):
    """One step, which pays the action's number. Its spaces do not start at 0."""

    observation_space = gymnasium.spaces.Discrete(1, start=5)
    action_space = gymnasium.spaces.Discrete(3, start=-1)

    def reset(self, seed=None, options=None):
        return 5, {}

    def step(self, action):
        return 5, float(action), True, False, {}


def test_q_learning_converges_to_the_planners_q_through_truncations():
    env = gymnasium.make("DesignEnvs/CondoPaper-v0", horizon=30)
    agent = QLearning(env, gamma=0.5, epsilon=1.0, rate_decay=0.8, use_masks=False).learn(3_000_000)
    assert agent.q == pytest.approx(action_values(env.model, value_iteration(env, 0.5).values, 0.5), abs=0.02)


def test_sarsa_converges_to_the_values_of_the_policy_that_it_follows():
    env = gymnasium.make("DesignEnvs/CondoPaper-v0")
    agent = Sarsa(env, gamma=0.5, epsilon=1.0, rate_decay=0.9, use_masks=False).learn(3_000_000)
    moves, rewards = env.model.to_mdptoolbox(dense=True)
    values = np.linalg.solve(np.eye(35) - 0.5 * moves.mean(axis=0), rewards.mean(axis=1))
    assert agent.q == pytest.approx(rewards + 0.5 * (moves @ values).T, abs=0.06)


@pytest.mark.parametrize("kind", [QLearning, Sarsa])
@pytest.mark.parametrize("choice", ["epsilon-greedy", "softmax"])
def test_the_compiled_loop_equals_the_python_loop(kind, choice):
    env = gymnasium.make("DesignEnvs/Condo-v0", horizon=20)
    counted = gymnasium.wrappers.RecordEpisodeStatistics(gymnasium.make(env.spec))
    compiled, interpreted = (kind(each, 3, choice=choice).learn(1500) for each in (env, counted))
    assert counted.episode_count > 70
    assert compiled.visits.sum() == compiled.steps_taken == 1500
    assert np.array_equal(compiled.q, interpreted.q)


def test_on_the_cliff_q_learning_takes_the_edge_and_sarsa_keeps_away():
    lengths = []
    for kind in QLearning, Sarsa:
        env = gymnasium.make("CliffWalking-v1", max_episode_steps=100)
        agent = kind(env, gamma=1, epsilon=0.2, learning_rate=0.1, rate_decay=0).learn(50_000)
        (state, _), steps, terminated = env.reset(), 0, False
        while not terminated and steps < 100:
            state, _, terminated, _, _ = env.step(agent.predict(state))
            steps += 1
        lengths.append(steps)
    assert lengths[0] == 13 < lengths[1] < 20


@pytest.mark.parametrize(
    ("settings", "shares"),
    [({"choice": "softmax", "temperature": 2}, np.exp([-0.5, 0, 0.5])), ({"epsilon": 0.3}, [0.1, 0.1, 0.8])],
)
def test_choices_have_the_right_frequencies(settings, shares):
    agent = QLearning(Bandit(), **settings).learn(10_000)
    assert agent.visits[0] / 10_000 == pytest.approx(shares / np.sum(shares), abs=0.015)
    assert agent.predict(5) == 1
    assert agent.predict(5, mask=[1, 1, 0]) == 0


def test_tuple_observations():
    agent = make_agent("q-learning", gymnasium.make("Blackjack-v1")).learn(30_000)
    assert [agent.predict((20, 10, 0)), agent.predict((11, 10, 0))] == [0, 1]
    with pytest.raises(ValueError, match="not an observation"):
        agent.predict((99, 10, 0))
