"""Score a policy: 0 is uniform random play with masks ignored, and 1 is the optimum."""

import functools
import math
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from design_agents.agent import Agent, Env
from design_agents.random_play import RandomPlay
from design_agents.wrappers import unchanged
from design_benchmarks.harness.episodes import FIRST_SEED, Played, play_episodes, shared_batch
from design_benchmarks.harness.policies import FunctionPolicy, is_stationary
from design_envs.core.bellman import policy_return
from design_envs.core.env import DesignEnv
from design_envs.core.finite import FiniteTask
from design_envs.core.model import ModelTooLargeError


class Score(NamedTuple):
    score: float  # not clipped; NaN where the task has no optimum
    mean_return: float
    random_return: float
    optimal_return: float
    exact: bool  # computed on the exact model, not from episodes
    return_by_step: Sequence[float] = ()  # of a search: the mean best so far, after each evaluation

    @classmethod
    def between(cls, achieved: float, floor: float, optimum: float, exact: bool) -> "Score":
        score = (achieved - floor) / (optimum - floor) if optimum > floor else math.nan
        return cls(score, achieved, floor, optimum, exact)


class Scorer:
    """Scores undiscounted returns on the test briefs of one environment.

    A policy that fits in a table is scored exactly, if the task has an exact model. Any other is scored on
    seeded episodes that all agents, the random one and the optimum share. A `rough` scorer, for learning
    curves, takes a tenth of the episodes, and is exact only where there is one model.
    """

    def __init__(self, env: Env, briefs: str | Sequence[int] = "test", rough: bool = False) -> None:
        env = _bare(env)
        if env.task.reward_space is not None:
            raise ValueError("a score needs scalar rewards")
        self._env, self._briefs = env, briefs
        self._episodes = math.ceil(env.task.test_episodes / (10 if rough else 1))
        self._exact_briefs = np.array(env.task.briefs[briefs] if isinstance(briefs, str) else briefs)
        self._may_be_exact = isinstance(env.task, FiniteTask) and not (rough and len(self._exact_briefs) > 1)

    def score(self, agent: Agent) -> Score:
        if (exact := self._exact_return(agent)) is not None:
            return Score.between(exact, *self._exact_references, exact=True)
        played = self._play(agent)
        score = Score.between(float(played.returns.mean()), *self._episode_references, exact=False)
        return (
            score._replace(return_by_step=played.return_by_step.tolist())
            if self._env.task.searches
            else score
        )

    def references(self) -> Score:
        """The score of random play, which holds the returns that score 0 and 1."""
        return self.score(RandomPlay(self._env))

    def _exact_return(self, agent: Agent) -> float | None:
        if not self._may_be_exact:
            return None
        returns = []
        try:
            for env in self._env_of_each_brief():
                if (table := agent.policy_table(env)) is None:
                    return None
                returns.append(policy_return(env.model, table, env.episodes.horizon))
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
        return floor, DesignEnv(**self._env.arguments(briefs=self._exact_briefs.tolist())).optimal_return()

    def _play(self, agent: Agent) -> Played:
        return play_episodes(self._env, agent, self._episodes, self._briefs)

    @functools.cached_property
    def _episode_references(self) -> tuple[float, float]:
        floor, task = float(self._play(RandomPlay(self._env)).returns.mean()), self._env.task
        if task.optimum_kind is None:
            return floor, np.nan
        batch = shared_batch(self._env, self._episodes, self._briefs)
        batch.reset(seed=FIRST_SEED)
        return floor, float(np.mean(task.optimal_returns(batch.episodes)))


def scored_briefs(env: Env) -> str | Sequence[int]:
    """The briefs that were listed when `env` was made, or else the test briefs."""
    briefs: str | Sequence[int] = env.get_wrapper_attr("arguments")()["briefs"]
    return "test" if isinstance(briefs, str) else briefs


def score_policy(env: Env, policy: Callable[..., Any]) -> Score:
    """Score a policy from any library, as the benchmark would.

    A deterministic, memoryless policy is scored exactly where the task has an exact model. One that samples
    or remembers is scored on seeded episodes. `Score.exact` says which.

    Args:
        env: A design environment. It may have a time limit, but no wrapper that changes observations,
            actions or rewards. Its test briefs are used, unless it was made with a list of `briefs`.
        policy: `policy(observations, masks)` returns the actions for a batch. A policy with memory takes a
            third argument, `starts`, which is true in each row where an episode has just begun.

    Returns:
        The score, which is 0 for random play and 1 for the optimum, and the returns behind it.

    Example:
        >>> score_policy(env, lambda observations, masks: model.predict(observations)[0]).score
    """
    env = _bare(env)
    briefs, agent = scored_briefs(env), FunctionPolicy(env, policy)
    scorer = Scorer(env, briefs)
    agent.stationary = not agent.has_memory and is_stationary(env, agent, briefs)  # type: ignore[misc]
    return scorer.score(agent)


def _bare(env: Env) -> DesignEnv:
    if (bare := unchanged(env)) is None:
        raise ValueError(
            f"only a design environment without wrappers that change it can be scored, not {env}: "
            "pass env.unwrapped, and transform its observations and actions inside the policy"
        )
    return bare
