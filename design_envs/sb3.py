"""The Stable-Baselines3 `VecEnv` of any task, on the native batch."""

import time
from array import array
from collections.abc import Sequence
from typing import Any

import gymnasium
import numpy as np
from gymnasium.vector import AutoresetMode

from design_envs._support.extras import require
from design_envs.core import checks
from design_envs.core.arrays import Array, Bools
from design_envs.core.typed import typed
from design_envs.core.vector import DesignVectorEnv

require("stable_baselines3", "sb3", "The Stable-Baselines3 VecEnv")

from stable_baselines3.common.monitor import Monitor  # noqa: E402
from stable_baselines3.common.vec_env.base_vec_env import VecEnv, VecEnvIndices  # noqa: E402

# The methods of `Monitor`, and the attribute that each gives.
_MONITORED = {
    "get_total_steps": "total_steps",
    "get_episode_rewards": "episode_returns",
    "get_episode_lengths": "episode_lengths",
    "get_episode_times": "episode_times",
}


@typed
def make_vec_env(env_id: str, n_envs: int = 1, seed: int | None = None, **arguments: Any) -> "DesignVecEnv":
    """A Stable-Baselines3 `VecEnv` that steps all its episodes in one call.

    Args:
        env_id: one of our IDs, or one that you gave to `design_envs.register`.
        n_envs: the number of episodes that run side by side.
        seed: the first one's seed. The others take the numbers after it.
        arguments: the environment's keywords.
    """
    if "wrappers" in arguments or "vector_kwargs" in arguments:
        raise ValueError("a native batch takes no wrappers: use Stable-Baselines3's own make_vec_env")
    batch = gymnasium.make_vec(env_id, n_envs, autoreset_mode=AutoresetMode.DISABLED, **arguments)
    if not isinstance(batch, DesignVectorEnv):
        raise ValueError(f"{env_id} is not a design environment: use Stable-Baselines3's own make_vec_env")
    env = DesignVecEnv(batch)
    if seed is not None:
        env.seed(checks.seed(seed))
    return env


class DesignVecEnv(VecEnv):
    """Behaves as a `DummyVecEnv` of environments that are each wrapped in `Monitor`."""

    def __init__(self, batch: DesignVectorEnv) -> None:
        if batch.task.reward_space is not None:
            raise ValueError("Stable-Baselines3 takes no vector rewards: use the scalar environment")
        self.batch = batch
        super().__init__(batch.num_envs, batch.single_observation_space, batch.single_action_space)
        self.metadata = dict(batch.metadata)
        self._returns, self._lengths = np.zeros(self.num_envs), np.zeros(self.num_envs, np.int64)
        self._made_at = time.time()
        self._ended = array("d")  # the environment, return, length and time of each episode

    def reset(self) -> Any:
        self.batch.reset(seed=self._seeds)
        for i, options in enumerate(self._options):
            if options:
                only_this = np.arange(self.num_envs) == i
                self.batch.reset(seed=self._seeds, options={**options, "reset_mask": only_this})
        self._reset_seeds()
        self._reset_options()
        self._returns[:] = self._lengths[:] = 0
        observations, masks = self.batch.episodes.observe()
        self.reset_infos = self._infos(masks)
        return self.batch.pack(observations, masks)

    def step_async(self, actions: Array) -> None:
        self._actions = actions

    def step_wait(self) -> tuple[Any, Array, Bools, list[dict[str, Any]]]:
        observations, rewards, terminations, truncations, masks = self.batch.episodes.step(self._actions)
        self._returns += rewards
        self._lengths += 1
        ended, infos = terminations | truncations, self._infos(masks)
        for info, cut_short in zip(infos, (truncations & ~terminations).tolist(), strict=True):
            info["TimeLimit.truncated"] = cut_short
        if ended.any():
            finals, seconds = observations, round(time.time() - self._made_at, 6)
            observations, masks = self.batch.episodes.start(ended)
            places, returns = np.flatnonzero(ended).tolist(), self._returns[ended].round(6).tolist()
            for i, total, reset_info in zip(places, returns, self._infos(masks, ended), strict=True):
                self._ended.extend((i, self._returns.item(i), self._lengths.item(i), seconds))
                infos[i]["episode"] = {"r": total, "l": self._lengths.item(i), "t": seconds}
                infos[i]["terminal_observation"] = self.batch.pack(finals[i], infos[i].get("action_mask"))
                self.reset_infos[i] = reset_info
            self._returns[ended] = self._lengths[ended] = 0
        if self.render_mode == "human":
            self.batch.render()
        return self.batch.pack(observations, masks), rewards.astype(np.float32), ended, infos

    def _infos(self, masks: Array, chosen: Bools | slice = slice(None)) -> list[dict[str, Any]]:
        masked = self.batch.episodes.masked
        infos = [{"action_mask": mask} if masked else {} for mask in masks[chosen]]
        for name, column in self.batch.values().items() if self.batch.reports else ():
            for info, value in zip(infos, column[chosen].tolist(), strict=True):
                info[name] = value
        return infos

    def _monitored(self, name: str, indices: VecEnvIndices) -> list[Any]:
        """What each environment's `Monitor` would hold."""
        places, returns, lengths, times = np.array(self._ended).reshape(-1, 4).T
        chosen = self._get_indices(indices)
        if name == "total_steps":
            return [int(lengths[places == i].sum() + self._lengths[i]) for i in chosen]
        columns = {"episode_returns": returns, "episode_lengths": lengths.astype(int), "episode_times": times}
        return [columns[name][places == i].tolist() for i in chosen]

    def get_images(self) -> Sequence[Array | None]:
        return list(self.batch.render()) if self.render_mode == "rgb_array" else [None] * self.num_envs

    def get_attr(self, attr_name: str, indices: VecEnvIndices = None) -> list[Any]:
        if attr_name in _MONITORED.values():
            return self._monitored(attr_name, indices)
        own = {"observation_space": "single_observation_space", "action_space": "single_action_space"}
        return [getattr(self.batch, own.get(attr_name, attr_name)) for _ in self._get_indices(indices)]

    def set_attr(self, attr_name: str, value: Any, indices: VecEnvIndices = None) -> None:
        if len(set(self._get_indices(indices))) != self.num_envs:
            raise ValueError("the environments of a native batch share their attributes: set it on all")
        setattr(self.batch, attr_name, value)

    def env_method(
        self, method_name: str, *method_args: Any, indices: VecEnvIndices = None, **method_kwargs: Any
    ) -> Any:
        chosen = list(self._get_indices(indices))
        if method_name in _MONITORED:
            return self._monitored(_MONITORED[method_name], chosen)
        if method_name in ("reset", "step"):
            raise ValueError(f"a native batch cannot {method_name} by env_method: call {method_name}()")
        method = getattr(self.batch, "designs" if method_name == "design" else method_name)
        result = method(*method_args, **method_kwargs)
        one_each = method_name in ("action_masks", "design", "render") and result is not None
        return [result[i] if one_each else result for i in chosen]

    def env_is_wrapped(self, wrapper_class: type[Any], indices: VecEnvIndices = None) -> list[bool]:
        return [wrapper_class is Monitor for _ in self._get_indices(indices)]

    def close(self) -> None:
        self.batch.close()
