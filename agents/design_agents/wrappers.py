"""What an environment's wrappers change, and so whether its task or its exact model can stand in for it."""

from collections.abc import Iterator
from typing import Any

import gymnasium
from gymnasium import wrappers

from design_envs.core.env import DesignEnv

Env = gymnasium.Env[Any, Any]

_ADDED_BY_MAKE = (wrappers.TimeLimit, wrappers.OrderEnforcing, wrappers.PassiveEnvChecker)
# By name, so that Stable-Baselines3 need not be imported for its Monitor.
_RECORDERS = {"RecordEpisodeStatistics", "RecordVideo", "RenderCollection", "HumanRendering", "Monitor"}


def layers(env: Env) -> Iterator[Any]:
    """The wrappers of `env`, from the outermost inwards."""
    while isinstance(env, gymnasium.Wrapper):
        yield env
        env = env.env


def time_limit(env: Env) -> int | None:
    """The step at which an episode of `env` is truncated, or None if it has no limit."""
    limits = [layer._max_episode_steps for layer in layers(env) if isinstance(layer, wrappers.TimeLimit)]
    if isinstance(env.unwrapped, DesignEnv):
        limits.append(env.unwrapped.episodes.horizon)
    return min(limits, default=None)


def changing_wrappers(env: Env) -> list[Any]:
    """The wrappers that may change observations, actions or rewards, from the outermost inwards."""
    return [
        layer
        for layer in layers(env)
        if type(layer) not in _ADDED_BY_MAKE
        and not (
            type(layer).__name__ in _RECORDERS
            and type(layer).__module__.startswith(("gymnasium.", "stable_baselines3."))
        )
    ]


def unchanged(env: Env) -> DesignEnv | None:
    """A bare design environment that behaves as `env` does, time limit included, if there is one."""
    bare = env.unwrapped
    if not isinstance(bare, DesignEnv) or changing_wrappers(env):
        return None
    limit = time_limit(env)
    return bare if limit == bare.episodes.horizon else DesignEnv(**bare.arguments(max_episode_steps=limit))


def native(env: Env) -> DesignEnv | None:
    """As `unchanged`, but None if a wrapper records the steps, since a learner must then pass through it."""
    return unchanged(env) if all(type(layer) in _ADDED_BY_MAKE for layer in layers(env)) else None
