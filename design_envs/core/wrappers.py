"""Which of an environment's wrappers change what an agent sees, does or earns."""

from collections.abc import Iterator
from typing import Any

import gymnasium
from gymnasium import wrappers

ADDED_BY_MAKE = (wrappers.TimeLimit, wrappers.OrderEnforcing, wrappers.PassiveEnvChecker)
# By name, so that Stable-Baselines3 need not be imported for its Monitor.
_RECORDERS = {"RecordEpisodeStatistics", "RecordVideo", "RenderCollection", "HumanRendering", "Monitor"}


def layers(env: gymnasium.Env[Any, Any]) -> Iterator[Any]:
    """The wrappers of `env`, from the outermost inwards."""
    while isinstance(env, gymnasium.Wrapper):
        yield env
        env = env.env


def changing_wrappers(env: gymnasium.Env[Any, Any]) -> list[Any]:
    """The wrappers that may change observations, actions or rewards, from the outermost inwards."""
    return [layer for layer in layers(env) if type(layer) not in ADDED_BY_MAKE and not _records(type(layer))]


def _records(kind: type) -> bool:
    return kind.__name__ in _RECORDERS and kind.__module__.startswith(("gymnasium.", "stable_baselines3."))
