"""Uniform random play, masks ignored: the zero of every score."""

import copy
from typing import Any

import numpy as np
from gymnasium import spaces

from design_agents.agent import Agent, Env
from design_envs.core.arrays import Array, Bools
from design_envs.core.host import TaskHost


class RandomPlay(Agent):
    """Takes any action with equal probability."""

    learns = False

    def __init__(self, env: Env, seed: int = 0, **settings: Any) -> None:
        super().__init__(env, seed, **settings)
        self._space = copy.deepcopy(env.action_space)
        self._space.seed(self.seed)

    @classmethod
    def unsuited(cls, env: Env) -> str | None:
        return None

    def act(self, observations: Any, masks: Bools | None, starts: Bools) -> Array:
        if isinstance(self._space, spaces.Discrete):
            return np.asarray(
                self._space.start + self._space.np_random.integers(0, self._space.n, len(starts))
            )
        return np.array([self._space.sample() for _ in starts])

    def policy_table(self, env: TaskHost) -> Array:
        return np.full(env.model.rewards.shape, 1 / env.model.n_actions)
