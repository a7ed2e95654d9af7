"""Preferences among objectives, and the batch that turns vector rewards into one reward under them."""

from typing import Any

import numpy as np
from gymnasium import spaces
from scipy.stats import qmc
from stable_baselines3.common.vec_env.base_vec_env import VecEnv, VecEnvIndices

from design_envs.core.arrays import Array, Bools, Floats
from design_envs.core.observations import Flattening
from design_envs.core.vector import DesignVectorEnv


def spread_preferences(count: int, objectives: int) -> Floats:
    """Rows of weights that sum to 1. Any run of neighbouring rows covers the simplex evenly."""
    cuts = qmc.Halton(objectives - 1, scramble=False).random(count + 1)[1:]
    return np.diff(np.sort(cuts, axis=1), axis=1, prepend=0, append=1)


def utility(returns: Floats, preferences: Floats, balance: float) -> Floats:
    """A weighted sum at `balance` 0. At 1, Tchebycheff's: the objective that is furthest behind its weight.

    A sum is best at the corners of the front's convex hull alone; the other reaches the designs between.
    Both are 0 for returns of 0, and suit objectives that range from 0 to 1.
    """
    weighted = (returns * preferences).sum(axis=1)
    weakest = (returns - preferences).min(axis=1) + preferences.max(axis=1)
    return np.asarray((1 - balance) * weighted + balance * weakest)


class Features:
    """What the network sees: the observation, the preference, and the share of the horizon that is gone."""

    def __init__(self, space: spaces.Space[Any]) -> None:
        self._one_hot = Flattening(space) if isinstance(space, spaces.MultiDiscrete) else None

    def of(self, observations: Array, preferences: Floats, elapsed: Floats) -> Array:
        flat = self._one_hot.rows(observations) if self._one_hot else observations
        centred = preferences * preferences.shape[1] - 1
        return np.concatenate([flat, centred, elapsed[:, None]], axis=1, dtype=np.float32)


class PreferenceBatch(VecEnv):
    """Draws a preference for each episode, and pays the gain in its utility.

    Only finished designs count, so an episode that runs out of time pays back all that it earned.
    """

    def __init__(self, batch: DesignVectorEnv, balance: float) -> None:
        self.batch, self._balance = batch, balance
        self._features = Features(batch.single_observation_space)
        self._preferences = np.zeros((batch.num_envs, batch.reward_dim))
        self._returns, self._earned = np.zeros_like(self._preferences), np.zeros(batch.num_envs)
        size = spaces.flatdim(batch.single_observation_space) + batch.reward_dim + 1
        super().__init__(batch.num_envs, spaces.Box(-np.inf, np.inf, (size,)), batch.single_action_space)

    def reset(self) -> Array:
        self.batch.episodes.seed(self._seeds)
        self._random = np.random.default_rng(self._seeds[0])
        self._reset_seeds()
        return self._restart(np.ones(self.num_envs, np.bool_))

    def step_async(self, actions: Array) -> None:
        self._actions = actions

    def step_wait(self) -> tuple[Array, Array, Bools, list[dict[str, Any]]]:
        _, vectors, terminations, truncations, _ = self.batch.episodes.step(self._actions)
        self._returns += vectors
        self._returns[truncations & ~terminations] = 0
        rewards = utility(self._returns, self._preferences, self._balance) - self._earned
        self._earned += rewards
        ended = terminations | truncations
        return self._restart(ended), rewards.astype(np.float32), ended, [{} for _ in ended]

    def _restart(self, rows: Bools) -> Array:
        self._preferences[rows] = self._random.dirichlet(np.ones(self.batch.reward_dim), rows.sum())
        self._returns[rows] = self._earned[rows] = 0
        observations, _ = self.batch.episodes.start(rows)
        elapsed = self.batch.episodes.clocks / self.batch.task.horizon
        return self._features.of(observations, self._preferences, elapsed)

    def env_method(
        self, method_name: str, *method_args: Any, indices: VecEnvIndices = None, **method_kwargs: Any
    ) -> Any:
        return getattr(self.batch, method_name)(*method_args, **method_kwargs)[self._get_indices(indices)]

    def get_attr(self, attr_name: str, indices: VecEnvIndices = None) -> list[Any]:
        return [getattr(self.batch, attr_name) for _ in self._get_indices(indices)]

    def set_attr(self, attr_name: str, value: Any, indices: VecEnvIndices = None) -> None:
        setattr(self.batch, attr_name, value)

    def env_is_wrapped(self, wrapper_class: type[Any], indices: VecEnvIndices = None) -> list[bool]:
        return [False for _ in self._get_indices(indices)]

    def close(self) -> None:
        self.batch.close()
