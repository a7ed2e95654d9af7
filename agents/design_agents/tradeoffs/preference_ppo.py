"""One policy for every trade-off: MaskablePPO that is told how much each objective matters."""

from collections.abc import Sequence
from typing import Any, ClassVar, Self

import numpy as np
import torch
from gymnasium import spaces

from design_agents.agent import Env
from design_agents.deep import MaskablePPO
from design_agents.tradeoffs.preferences import Features, PreferenceBatch, spread_preferences
from design_agents.wrappers import native
from design_envs.core import checks
from design_envs.core.arrays import Array, Bools, Floats, Ints
from design_envs.core.vector import DesignVectorEnv


class PreferencePPO(MaskablePPO):
    """Trains on a random preference in each episode, and plays another one in each row of a batch.

    `balance` shapes the utility (see `preferences.utility`). Actions are sampled at a `temperature`, so that
    like preferences give different designs; 0 takes the likeliest. `prefer` fixes one preference.
    """

    defaults: ClassVar[dict[str, Any]] = {"n_envs": 1, "threads": 1, "balance": 0.5, "temperature": 1.0}
    stationary = False  # it counts an episode's steps
    observation_spaces = (spaces.Box, spaces.MultiDiscrete)
    action_spaces = (spaces.Discrete,)
    vector_rewards = True
    _clocks: Ints
    _random: np.random.Generator

    def __init__(self, env: Env, seed: int = 0, **settings: Any) -> None:
        self._host: Any = native(env)
        super().__init__(env, seed, **settings)
        self._temperature = checks.number("temperature", self.settings["temperature"], 0)
        self._preferred: Floats | None = None
        self._features = Features(env.observation_space)
        self._begin(1)

    @classmethod
    def unsuited(cls, env: Env) -> str | None:
        if native(env) is None:
            return "it needs a design environment without wrappers"
        return super().unsuited(env) or (
            None if env.get_wrapper_attr("reward_dim") > 1 else "it needs two objectives"
        )

    def prefer(self, weights: Sequence[float] | None) -> Self:
        """Pursue one preference in every row of a batch, by the likeliest actions.

        Args:
            weights: One for each objective. None goes back to another preference in each row.

        Returns:
            This agent.
        """
        if weights is None:
            self._preferred = None
            return self
        given = np.array([checks.number("a weight", weight, 0) for weight in weights])
        if len(given) != self._host.reward_dim or not given.any():
            raise ValueError(f"give {self._host.reward_dim} weights that are not all 0, not {weights!r}")
        self._preferred = given / given.sum()
        return self

    def act(self, observations: Any, masks: Bools | None, starts: Bools) -> Array:
        if masks is None:
            raise ValueError(
                "PreferencePPO never learns to avoid masked actions: pass mask=info['action_mask']"
            )
        if len(starts) != len(self._clocks) or (starts.all() and len(starts) > 1):
            self._begin(len(starts))
        self._clocks = np.where(starts, 0, self._clocks + 1)
        preferences = self._spread if self._preferred is None else np.tile(self._preferred, (len(starts), 1))
        elapsed = self._clocks / self._host.task.horizon
        logits = self._logits(self._features.of(observations, preferences, elapsed))
        if self._temperature and self._preferred is None:
            # The largest logit after Gumbel noise is a draw from their softmax.
            logits -= self._temperature * np.log(self._random.standard_exponential(logits.shape))
        return np.asarray(np.where(masks, logits, -np.inf).argmax(axis=1))

    def _begin(self, rows: int) -> None:
        """A new batch starts from the same draws, so that a score depends on no earlier one."""
        self._spread = spread_preferences(rows, self._host.reward_dim)
        self._clocks = np.zeros(rows, np.int64)
        self._random = np.random.default_rng(self.seed)

    @torch.no_grad()
    def _logits(self, inputs: Array) -> Array:
        policy = self.model.policy
        return np.asarray(policy.action_net(policy.mlp_extractor.forward_actor(torch.from_numpy(inputs))))

    def _batch(self) -> PreferenceBatch:
        count = checks.whole_number("n_envs", self.settings["n_envs"])
        balance = checks.number("balance", self.settings["balance"], 0, 1)
        return PreferenceBatch(DesignVectorEnv(num_envs=count, **self._host.arguments()), balance)
