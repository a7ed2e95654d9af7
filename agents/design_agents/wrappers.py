"""An environment's time limit, and whether its bare task can stand in for it."""

from typing import Any

import gymnasium
from gymnasium import wrappers

from design_envs.core.env import DesignEnv
from design_envs.core.wrappers import ADDED_BY_MAKE, changing_wrappers, layers

Env = gymnasium.Env[Any, Any]


def time_limit(env: Env) -> int | None:
    """The step at which an episode of `env` is truncated, or None if it has no limit."""
    limits = [layer._max_episode_steps for layer in layers(env) if isinstance(layer, wrappers.TimeLimit)]
    if isinstance(env.unwrapped, DesignEnv):
        limits.append(env.unwrapped.episodes.horizon)
    return min(limits, default=None)


def unchanged(env: Env) -> DesignEnv | None:
    """A bare design environment that behaves as `env` does, time limit included, if there is one."""
    bare = env.unwrapped
    if not isinstance(bare, DesignEnv) or changing_wrappers(env):
        return None
    limit = time_limit(env)
    return bare if limit == bare.episodes.horizon else DesignEnv(**bare.arguments(max_episode_steps=limit))


def native(env: Env) -> DesignEnv | None:
    """As `unchanged`, but None if a wrapper records the steps, since a learner must then pass through it."""
    return unchanged(env) if all(type(layer) in ADDED_BY_MAKE for layer in layers(env)) else None
