"""Score a policy on vector rewards: 0 is uniform random play, and 1 is the true front's hypervolume."""

import functools
import math
from collections.abc import Sequence
from typing import Any

import moocore
import numpy as np

from design_agents.agent import Agent, Env
from design_agents.random_play import RandomPlay
from design_benchmarks.harness.episodes import play_episodes
from design_benchmarks.harness.scoring import Score, score_between
from design_envs.core.arrays import Floats
from design_envs.core.env import DesignEnv

# Where moves are random, a design may not come up in time, so a small front gets several tries at each.
SMALLEST_PORTFOLIO = 32
EPISODES, ROUGH_EPISODES = 16_384, 1_638


def hypervolume(points: Floats, reference: Floats) -> float:
    """The volume above `reference` that the points dominate. All objectives are maximised."""
    return float(moocore.hypervolume(points, ref=reference, maximise=True)) if len(points) else 0.0


class TradeoffScorer:
    """Scores the mean hypervolume of portfolios: runs of neighbouring rows in a batch of shared episodes.

    A portfolio has as many episodes as the true front has designs. With fewer no agent could reach 1, and
    with many more random play would. Only terminated episodes count. An agent may pursue another preference
    in each row. A `rough` scorer, for learning curves, plays fewer portfolios.
    """

    def __init__(self, env: Env, briefs: str | Sequence[int] = "test", rough: bool = False) -> None:
        if not isinstance(env, DesignEnv):
            raise ValueError(f"only a design environment without wrappers can be scored, not {env}")
        task: Any = env.task
        if task.reward_space is None or not hasattr(task, "reference_point"):
            raise ValueError("a hypervolume needs vector rewards, and a task with a reference_point")
        self._env, self._briefs, self._reference = env, briefs, np.array(task.reference_point, np.float64)
        front = np.array(task.pareto_front())
        self._optimum = hypervolume(front, self._reference)
        self.portfolio_size = max(len(front), SMALLEST_PORTFOLIO)
        self.portfolios = math.ceil((ROUGH_EPISODES if rough else EPISODES) / self.portfolio_size)

    def score(self, agent: Agent) -> Score:
        volumes = self._hypervolumes(agent)
        return score_between(volumes, self._floors, np.full(len(volumes), self._optimum), exact=False)

    def _hypervolumes(self, agent: Agent) -> Floats:
        played = play_episodes(self._env, agent, self.portfolios * self.portfolio_size, self._briefs)
        portfolios = np.arange(len(played.returns)).reshape(self.portfolios, -1)
        designs = (played.returns[rows[played.finished[rows]]] for rows in portfolios)
        return np.array([hypervolume(points, self._reference) for points in designs])

    @functools.cached_property
    def _floors(self) -> Floats:
        return self._hypervolumes(RandomPlay(self._env))
