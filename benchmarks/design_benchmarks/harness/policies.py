"""A user's function as an agent, and the test of whether a table can hold a policy."""

import inspect
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from design_agents.agent import Agent, Env
from design_benchmarks.harness.episodes import FIRST_SEED, play_out, shared_batch
from design_envs.core.arrays import Array, Bools
from design_envs.core.env import DesignEnv
from design_envs.core.finite import FiniteTask


class FunctionPolicy(Agent):
    """Acts by `policy(observations, masks)`, or by `policy(observations, masks, starts)`."""

    def __init__(self, env: Env, policy: Callable[..., Any]) -> None:
        super().__init__(env)
        parameters = list(inspect.signature(policy).parameters.values())
        third = parameters[2] if len(parameters) > 2 else None
        self._policy = policy
        self._takes_starts = (
            third is not None
            and third.kind in (third.POSITIONAL_ONLY, third.POSITIONAL_OR_KEYWORD)
            and (third.default is third.empty or "start" in third.name)
        )
        # Every agent's `predict` takes starts, so ask the agent itself.
        owner = getattr(policy, "__self__", None)
        self.has_memory = owner.stationary is False if isinstance(owner, Agent) else self._takes_starts

    def act(self, observations: Any, masks: Bools | None, starts: Bools) -> Array:
        actions = self._policy(observations, masks, *([starts] if self._takes_starts else []))
        if isinstance(actions, tuple) and len(actions) != len(starts):
            raise ValueError("the policy returned a tuple: return the actions alone, as in predict(...)[0]")
        return np.asarray(actions)


def is_stationary(env: DesignEnv, agent: Agent, briefs: str | Sequence[int]) -> bool:
    """Whether `agent` is deterministic and memoryless on a finite task.

    It plays the test episodes, and is then shown the same observations again, last step first and with no
    episode starting. A policy that samples or remembers gives other actions the second time.
    """
    if not isinstance(env.task, FiniteTask):
        return False
    decisions = []

    def noting(observations: Any, masks: Any, starts: Bools) -> Any:
        decisions.append((observations, masks, np.array(agent.predict(observations, masks, starts))))
        return decisions[-1][2]

    batch = shared_batch(env, env.task.test_episodes, briefs)
    play_out(batch, *batch.reset(seed=FIRST_SEED), noting)
    return all(
        np.array_equal(agent.predict(seen, masks, False), taken) for seen, masks, taken in decisions[::-1]
    )
