"""A score is called exact only where a table holds the whole policy."""

import gymnasium
import numpy as np
import pytest
from gymnasium import wrappers

from design_agents import make_agent
from design_agents.planning import value_iteration
from design_benchmarks.harness.scoring import score_policy
from design_envs.core.bellman import policy_return


@pytest.fixture(scope="module")
def env():
    return gymnasium.make("DesignEnvs/Condo-v0").unwrapped


@pytest.fixture(scope="module")
def best(env):
    return value_iteration(env, gamma=1).policy


@pytest.mark.parametrize("epsilon", [0.1, 0.001])
def test_a_policy_that_samples_is_scored_on_episodes(env, best, epsilon):
    rng = np.random.default_rng(0)

    def exploring(observations, masks):
        greedy = best[env.encode(observations)]
        return np.where(rng.random(len(greedy)) < epsilon, rng.integers(4, size=len(greedy)), greedy)

    shares = epsilon / 4 + (1 - epsilon) * np.eye(4)[best]
    score = score_policy(env, exploring)
    assert not score.exact
    assert score.mean_return == pytest.approx(policy_return(env.model, shares, 100), abs=0.015)


def test_a_policy_with_memory_is_told_when_episodes_start(env):
    plan = make_agent("backward-induction", env).learn()
    for policy in plan.predict, lambda observations, masks, starts: plan.predict(observations, masks, starts):
        score = score_policy(env, policy)
        assert not score.exact and score.score == pytest.approx(1, abs=0.02)


def test_hidden_memory_is_noticed(env, best):
    calls = []

    def impatient(observations, masks):
        calls.append(None)
        return best[env.encode(observations)] if len(calls) % 7 else np.zeros(len(masks), int)

    assert not score_policy(env, impatient).exact


def test_a_default_argument_is_not_taken_for_memory(env, best):
    score = score_policy(env, lambda observations, masks, table=best: table[env.encode(observations)])
    assert score.exact and score.score == pytest.approx(1)


def test_wrappers_that_only_record_are_seen_through_and_others_refused(env, best):
    def policy(observations, masks):
        return best[env.encode(observations)]

    assert score_policy(wrappers.RecordEpisodeStatistics(env), policy) == score_policy(env, policy)
    with pytest.raises(ValueError, match=r"pass env\.unwrapped"):
        score_policy(wrappers.TransformReward(env, lambda reward: -reward), policy)
