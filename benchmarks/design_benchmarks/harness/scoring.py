"""Score a policy: 0 is uniform random play with masks ignored, and 1 is the optimum."""

import functools
import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from design_agents.agent import Agent, Env
from design_agents.random_play import RandomPlay
from design_envs.core.bellman import policy_return
from design_envs.core.env import DesignEnv
from design_envs.core.finite import FiniteTask
from design_envs.core.model import ModelTooLargeError
from design_envs.core.vector import DesignVectorEnv

# Far from any seed that a user would train with, and from the 32-bit seeds that agents derive.
_FIRST_EPISODE_SEED = 2**63


class Score(NamedTuple):
    score: float  # not clipped; NaN where the task has no optimum
    mean_return: float
    random_return: float
    optimal_return: float
    exact: bool  # computed on the exact model, not from episodes


class Scorer:
    """Scores undiscounted returns on the test briefs of one environment.

    A policy that fits in a table is scored exactly, if the task has an exact model. Any other is scored on
    seeded episodes that all agents, the random one and the optimum share. A `rough` scorer, for learning
    curves, takes a tenth of the episodes, or at most eight briefs.
    """

    def __init__(self, env: Env, briefs: str = "test", rough: bool = False) -> None:
        if not isinstance(env, DesignEnv):
            raise ValueError(f"only a design environment without wrappers can be scored, not {env}")
        if env.task.reward_space is not None:
            raise ValueError("a score needs scalar rewards")
        self._env, self._briefs = env, briefs
        self._episodes = math.ceil(env.task.test_episodes / (10 if rough else 1))
        numbers = env.task.briefs[briefs]
        self._exact_briefs = np.array(numbers[:: math.ceil(len(numbers) / 8) if rough else 1])

    def score(self, agent: Agent) -> Score:
        exact = self._exact_return(agent)
        achieved = self._episode_return(agent) if exact is None else exact
        floor, optimum = self._episode_references if exact is None else self._exact_references
        score = (achieved - floor) / (optimum - floor) if optimum > floor else np.nan
        return Score(score, achieved, floor, optimum, exact is not None)

    def _exact_return(self, agent: Agent) -> float | None:
        if not isinstance(self._env.task, FiniteTask):
            return None
        returns = []
        try:
            for env in self._env_of_each_brief():
                if (table := agent.policy_table(env)) is None:
                    return None
                returns.append(policy_return(env.model, table, env.task.horizon))
        except ModelTooLargeError:
            return None
        return float(np.mean(returns))

    def _env_of_each_brief(self) -> Iterator[DesignEnv]:
        for brief in self._exact_briefs.tolist():
            yield DesignEnv(**self._env.arguments(briefs=[brief]))

    @functools.cached_property
    def _exact_references(self) -> tuple[float, float]:
        floor = self._exact_return(RandomPlay(self._env))
        assert floor is not None
        return floor, self._env.task.optimal_return(self._exact_briefs)

    def _episode_return(self, agent: Agent) -> float:
        batch = self._new_batch()
        observations, info = batch.reset(seed=_FIRST_EPISODE_SEED)
        returns, running = np.zeros(self._episodes), np.ones(self._episodes, np.bool_)
        starts = running.copy()
        while running.any():
            actions = agent.predict(observations, info.get("action_mask"), starts)
            observations, rewards, terminations, truncations, info = batch.step(actions)
            returns += rewards * running
            running &= ~(terminations | truncations)
            starts = batch.episodes.clocks == 0
        return float(returns.mean())

    @functools.cached_property
    def _episode_references(self) -> tuple[float, float]:
        floor, task = self._episode_return(RandomPlay(self._env)), self._env.task
        if task.optimum_kind is None:
            return floor, np.nan
        batch = self._new_batch()
        batch.reset(seed=_FIRST_EPISODE_SEED)
        return floor, float(np.mean(task.optimal_returns(batch.episodes)))

    def _new_batch(self) -> DesignVectorEnv:
        return DesignVectorEnv(num_envs=self._episodes, **self._env.arguments(briefs=self._briefs))
