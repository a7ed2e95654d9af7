"""Present any Gymnasium spaces in the forms that Stable-Baselines3 takes.

It counts discrete values from 0, and takes no grid of them, no Tuple and no Dict within a Dict.
"""

from collections.abc import Iterator
from typing import Any

import gymnasium
import numpy as np
import torch
from gymnasium import spaces
from stable_baselines3.common.preprocessing import is_image_space
from stable_baselines3.common.vec_env import VecEnv, VecEnvWrapper

from design_agents.agent import Env
from design_envs.core.arrays import Array

_SMALLEST_IMAGE = 36  # pixels a side, which its convolutional network needs


class Translation:
    """Between an environment's spaces and the algorithm's. It translates one member or a batch alike."""

    def __init__(self, observation_space: spaces.Space[Any], action_space: spaces.Space[Any]) -> None:
        self._given_actions, self.action_space = action_space, _from_zero(action_space)
        self._parts = {_key(path): (path, part) for path, part in _parts(observation_space)}
        seen = [(key, _observed(part, bool(path))) for key, (path, part) in self._parts.items()]
        self._composite = isinstance(observation_space, spaces.Dict | spaces.Tuple)
        self.observation_space: Any = spaces.Dict(seen) if self._composite else seen[0][1]
        self.needed = (self.observation_space, self.action_space) != (observation_space, action_space)

    @property
    def network(self) -> str:
        """The kind of Stable-Baselines3 policy that suits the observations."""
        return (
            "MultiInput" if self._composite else "Cnn" if _is_large_image(self.observation_space) else "Mlp"
        )

    def observations(self, given: Any) -> Any:
        """What the algorithm sees of the environment's observations."""
        if not self.needed:
            return given
        seen = {}
        for key, (path, part) in self._parts.items():
            values, space = given, self.observation_space[key] if self._composite else self.observation_space
            for step in path:
                values = values[step]
            values = np.asarray(values) - getattr(part, "start", 0)
            if isinstance(part, spaces.Box) and part.dtype != space.dtype:
                values = values / 255
            seen[key] = values.reshape(values.shape[: values.ndim - len(part.shape)] + space.shape).astype(
                space.dtype
            )
        return seen if self._composite else seen[""]

    def actions(self, chosen: Any) -> Any:
        """The environment's actions for the algorithm's."""
        space: Any = self._given_actions
        if isinstance(space, spaces.MultiDiscrete):
            chosen = np.reshape(chosen, np.shape(chosen)[:-1] + space.shape)
        return chosen + space.start if hasattr(space, "start") else chosen

    def wrap(self, env: Env) -> Env:
        """One environment, as the algorithm takes it."""
        if not self.needed:
            return env
        env = gymnasium.wrappers.TransformObservation(env, self.observations, self.observation_space)
        return gymnasium.wrappers.TransformAction(env, self.actions, self.action_space)


class TranslatedBatch(VecEnvWrapper):
    """A batch of environments, as the algorithm takes it."""

    def __init__(self, batch: VecEnv, translation: Translation) -> None:
        super().__init__(batch, translation.observation_space, translation.action_space)
        self._translation = translation

    def reset(self) -> Any:
        return self._translation.observations(self.venv.reset())

    def step_async(self, actions: Array) -> None:
        self.venv.step_async(self._translation.actions(actions))

    def step_wait(self) -> Any:
        observations, rewards, ended, infos = self.venv.step_wait()
        for row in np.flatnonzero(ended):
            infos[row]["terminal_observation"] = self._translation.observations(
                infos[row]["terminal_observation"]
            )
        return self._translation.observations(observations), rewards, ended, infos


def _parts(space: Any, path: tuple[Any, ...] = ()) -> Iterator[tuple[tuple[Any, ...], Any]]:
    if isinstance(space, spaces.Dict | spaces.Tuple):
        for key, part in space.items() if isinstance(space, spaces.Dict) else enumerate(space):
            yield from _parts(part, (*path, key))
    else:
        yield path, space


def _key(path: tuple[Any, ...]) -> str:
    """Torch names a layer after each key, and refuses dots and the names of its own methods."""
    key = "/".join(map(str, path)).replace(".", ",")
    return f"{key}/" if hasattr(torch.nn.ModuleDict(), key) else key


def _from_zero(space: spaces.Space[Any]) -> spaces.Space[Any]:
    if isinstance(space, spaces.Discrete) and space.start:
        return spaces.Discrete(space.n)
    if isinstance(space, spaces.MultiDiscrete) and (space.start.any() or len(space.shape) != 1):
        return spaces.MultiDiscrete(space.nvec.ravel())
    return space


def _observed(space: spaces.Space[Any], in_dict: bool) -> spaces.Space[Any]:
    if isinstance(space, spaces.Box) and not space.shape:
        return spaces.Box(space.low[None], space.high[None], dtype=space.dtype.type)
    if in_dict and is_image_space(space) and not _is_large_image(space):
        return spaces.Box(0, 1, space.shape)  # or it would be given to the convolutional network
    return _from_zero(space)


def _is_large_image(space: Any) -> bool:
    return is_image_space(space) and sorted(space.shape)[1] >= _SMALLEST_IMAGE
