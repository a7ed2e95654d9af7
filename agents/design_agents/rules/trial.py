"""Rules with a few candidates, which are tried on training briefs within the budget."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from gymnasium import spaces

from design_agents.agent import Agent, Env, Watch
from design_envs.core.arrays import Array, Bools
from design_envs.core.env import DesignEnv
from design_envs.core.vector import DesignVectorEnv

MOST_EPISODES = 2000  # for one candidate


class TriedRule(Agent):
    """Plays the same episodes with each of its `candidates`, and keeps the one with the best mean return.

    A subclass reads the present candidate from `choice`.
    """

    rule = True
    stationary = True

    def __init__(self, env: Env, seed: int = 0, **settings: Any) -> None:
        super().__init__(env, seed, **settings)
        assert isinstance(env, DesignEnv)
        self._host, self.task = env, env.task
        self.choice = np.asarray(self.candidates()[0])

    @classmethod
    def unsuited(cls, env: Env) -> str | None:
        return super().unsuited(env) if isinstance(env, DesignEnv) else "it needs a bare design environment"

    def candidates(self) -> Sequence[Any]:
        """The values of `choice` to try. A small budget reaches only the first ones."""
        raise NotImplementedError

    def train(self, steps: int, watch: Watch) -> None:
        candidates = self.candidates()[: steps // self.task.horizon]
        if not candidates:
            return
        count = min(steps // self.task.horizon // len(candidates), MOST_EPISODES)
        batch = DesignVectorEnv(num_envs=count, **self._host.arguments())
        returns = []
        for candidate in candidates:
            self.choice = np.asarray(candidate)
            returns.append(self._mean_return(batch))
        self.choice = np.asarray(candidates[int(np.argmax(returns))])

    def _mean_return(self, batch: DesignVectorEnv) -> float:
        observations, info = batch.reset(seed=self.seed)
        total, running = 0.0, np.ones(batch.num_envs, np.bool_)
        while running.any():
            self.steps_taken += int(np.count_nonzero(batch.episodes.clocks >= 0))
            actions = self.predict(observations, info.get("action_mask"))
            observations, rewards, terminations, truncations, info = batch.step(actions)
            total += rewards[running].sum()
            running &= ~(terminations | truncations)
        return total / batch.num_envs

    def weights(self) -> dict[str, Array]:
        return {"choice": self.choice}

    def set_weights(self, weights: dict[str, Array]) -> None:
        self.choice = weights["choice"]


class ConstantAction(TriedRule):
    """Takes one action for ever: any `Discrete` action, or the top, the bottom or the middle of a `Box`."""

    action_spaces = (spaces.Discrete, spaces.Box)

    def candidates(self) -> Sequence[Any]:
        space: Any = self.env.action_space
        if isinstance(space, spaces.Discrete):
            return range(space.start, space.start + space.n)
        return [space.high, space.low, (space.low + space.high) / 2]

    def act(self, observations: Any, masks: Bools | None, starts: Bools) -> Array:
        return np.repeat(self.choice[None], len(starts), axis=0)
