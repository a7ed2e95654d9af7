"""The Gymnasium environment of any task."""

import dataclasses
import functools
from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces
from gymnasium.envs.registration import EnvSpec

from design_envs.core.arrays import Array, Bools
from design_envs.core.host import METADATA, TaskHost
from design_envs.core.loop import STEP
from design_envs.core.task import Task
from design_envs.registry import arguments_of_caller


class DesignEnv(TaskHost, gymnasium.Env[Any, Any]):
    """The Gymnasium environment of a task, which runs one episode at a time.

    Args:
        task: a `Task`, or its class as `module:Class` or `file.py:Class`.
        arguments: the keywords that every ID takes, and the task's own.
    """

    metadata = dict(METADATA)  # noqa: RUF012
    _spec: EnvSpec | None = None

    def __init__(self, task: Task | str, **arguments: Any) -> None:
        super().__init__(1, task, **arguments)
        self.observation_space, self.action_space = self._spaces
        self._stream_source: np.random.Generator | None = None
        self._action = self.episodes.no_actions.copy()
        self._outputs = self.episodes.new_outputs()

    @property
    def spec(self) -> EnvSpec | None:
        """How the environment was made. Its `max_episode_steps` is the horizon."""
        return self._spec

    @spec.setter
    def spec(self, spec: EnvSpec | None) -> None:
        if made := arguments_of_caller(gymnasium.make):
            # `make` tells its time limit only to a wrapper, of which the optimum would know nothing.
            given, registered = made["max_episode_steps"], made.get("env_spec")
            self._limit(getattr(registered, "max_episode_steps", None) if given is None else given)
        self._spec = spec and dataclasses.replace(spec, max_episode_steps=self.task.horizon)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        """Start an episode.

        Args:
            seed: restarts the random draws. Without one, the first reset takes `np_random_seed`.
            options: `{"brief": number}` sets the episode's brief.

        Returns:
            The first observation, and the info.
        """
        briefs = None if options is None else self._requested_briefs(options)
        if seed is not None:
            self.episodes.seed([seed])
            super().reset(seed=int(seed))
        elif self._np_random is None or self._np_random is not self._stream_source:
            # Gymnasium marks with -1 a generator that the user assigned to `np_random`.
            own = self.np_random_seed
            self.episodes.seed([own if own >= 0 else int(self.np_random.integers(2**63))])
        self._stream_source = self._np_random
        return self._present(*self.episodes.start(None, briefs, self._outputs))

    def step(self, action: Any) -> tuple[Any, Any, bool, bool, dict[str, Any]]:
        episodes = self.episodes
        if type(action) in _WHOLE_NUMBERS and episodes.masked and -(2**62) < action < 2**62:
            self._action[0] = action
            outputs = episodes.advance(self._action, STEP, self._outputs)
        else:
            outputs = episodes.step(
                action[None] if type(action) is np.ndarray else [action], STEP, self._outputs
            )
        observations, rewards, terminations, truncations, masks = outputs
        observation, info = self._present(observations, masks)
        reward = rewards.item() if rewards.ndim == 1 else rewards.flatten()
        return observation, reward, terminations.item(), truncations.item(), info

    def _present(self, observations: Array, masks: Array) -> tuple[Any, dict[str, Any]]:
        if self.render_mode == "human":
            self.render()
        info = {"action_mask": masks.flatten()} if self.episodes.masked else {}
        if self.reports:
            info |= {name: column.tolist()[0] for name, column in self.values().items()}
        if self._packs or observations.ndim > 2:
            if self._parts:
                return {key: part.copy() for key, part in self._parts}, info
            return self.pack(observations.copy()[0], masks[0]), info
        return observations.item() if observations.ndim == 1 else observations.flatten(), info

    @functools.cached_property
    def _parts(self) -> list[tuple[str, Array]]:
        """Views of the observation, if it is a plain `Dict` of arrays. Unpacking outlasts a step."""
        space = self.episodes.observation_space
        if self.mask_key or self._flattening or not isinstance(space, spaces.Dict):
            return []
        parts = [(key, self._outputs[0][key][0]) for key in space]
        plain = all(part.ndim and part.dtype == space[key].dtype for key, part in parts)
        return parts if plain else []

    def __getstate__(self) -> dict[str, Any]:
        """A copy of a view would no longer follow the outputs."""
        return {name: value for name, value in vars(self).items() if name != "_parts"}

    def action_masks(self) -> Bools:
        """Which actions have an effect now, under the name that sb3-contrib calls."""
        allowed: Bools = self._masks()[0]
        return allowed

    def design(self) -> dict[str, Any]:
        """The design as it stands, with its outputs, as plain JSON values."""
        self.episodes.require_start()
        return self.task.describe(self.episodes.states[0])

    def render(self) -> Any:
        frame = self._frame(0)
        if self.render_mode != "human":
            return frame
        return self._window.show(np.asarray(frame))

    def close(self) -> None:
        self._release()


_WHOLE_NUMBERS = frozenset({int, np.int64, np.int32})
