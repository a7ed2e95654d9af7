"""Any discrete Gymnasium environment, seen as numbered states and actions."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np
from gymnasium import spaces

from design_agents.agent import Env
from design_envs.core.arrays import Array, Ints
from design_envs.core.finite import FiniteTask
from design_envs.core.host import TaskHost


class StateNumbers:
    """Numbers observations: as `encode` does in our finite tasks, and digit by digit elsewhere.

    `count` is 0 where the observations are not discrete.
    """

    def __init__(self, env: Env) -> None:
        self._space, bare = env.observation_space, env.unwrapped
        self.host: TaskHost | None = None
        if (
            isinstance(bare, TaskHost)
            and isinstance(bare.task, FiniteTask)
            and len(bare.episodes.brief_pool) == 1
            and self._space is bare.observation_space
        ):
            self.host, self.count = bare, bare.task.n_states
        else:
            self._sizes = list(_sizes(self._space))
            self.count = math.prod(self._sizes)

    def of(self, observations: Any) -> Ints:
        """The number of one observation, or of each in a batch."""
        if self.host is not None:
            return np.asarray(self.host.encode(observations))
        try:
            return np.asarray(np.ravel_multi_index(tuple(_digits(self._space, observations)), self._sizes))
        except (TypeError, ValueError) as error:
            raise ValueError(f"{observations!r:.200} is not an observation from {self._space}") from error


class GymnasiumWorld:
    """The `reset` and `step` of the learning loop, on an environment's own."""

    def __init__(self, env: Env, numbers: StateNumbers, seed: int) -> None:
        assert isinstance(env.action_space, spaces.Discrete)
        self._env, self._numbers, self._first_action = env, numbers, int(env.action_space.start)
        self._seed: int | None = seed

    def reset(self, allowed: Array) -> int:
        observation, info = self._env.reset(seed=self._seed)
        self._seed = None
        return self._see(observation, info, allowed)

    def step(self, action: int, allowed: Array) -> tuple[int, float, bool, bool]:
        observation, reward, terminated, truncated, info = self._env.step(self._first_action + action)
        return self._see(observation, info, allowed), float(reward), terminated, truncated

    def _see(self, observation: Any, info: dict[str, Any], allowed: Array) -> int:
        mask = info.get("action_mask")
        allowed[:] = 1 if mask is None or not np.any(mask) else mask
        return int(self._numbers.of(observation))


def _sizes(space: spaces.Space[Any]) -> Iterator[int]:
    if isinstance(space, spaces.Dict | spaces.Tuple):
        for part in space.values() if isinstance(space, spaces.Dict) else space:
            yield from _sizes(part)
    elif isinstance(space, spaces.Discrete):
        yield int(space.n)
    elif isinstance(space, spaces.MultiDiscrete):
        yield from space.nvec.ravel().tolist()
    elif isinstance(space, spaces.MultiBinary):
        yield from [2] * math.prod(space.shape)
    else:
        yield 0


def _digits(space: Any, observation: Any) -> Iterator[Any]:
    if isinstance(space, spaces.Dict | spaces.Tuple):
        keys: Any = space.keys() if isinstance(space, spaces.Dict) else range(len(space))
        for key in keys:
            yield from _digits(space[key], observation[key])
    elif isinstance(space, spaces.Discrete):
        yield observation - space.start
    else:
        digits = np.asarray(observation) - getattr(space, "start", 0)
        yield from digits.reshape(*digits.shape[: digits.ndim - len(space.shape)], -1).T
