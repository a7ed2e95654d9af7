"""The best policy that we have for a task."""

import functools
from typing import Any, Protocol

import numpy as np

from design_agents.planning import backward_induction
from design_agents.registry import agent_class, oracle_for
from design_agents.table import ORACLES
from design_envs.core.arrays import Array, Bools
from design_envs.core.env import DesignEnv
from design_envs.core.finite import FiniteTask
from design_envs.core.model import ModelTooLargeError
from design_envs.core.vector import DesignVectorEnv

PLAN_BYTES = 20_000_000  # kept at once, unless one brief's plan is larger


class Expert(Protocol):
    name: str
    is_optimal: bool
    observation: str  # the kind that it reads, whatever kind is recorded
    most_briefs: int  # in one batch

    def act(self, batch: DesignVectorEnv, observations: Any, rows: Bools) -> Array:
        """The actions of some rows of the batch."""


class Planned:
    """Backward induction, with a plan for each brief."""

    name, is_optimal, observation = "backward-induction", True, "index"

    def __init__(self, task: FiniteTask, first_brief: int) -> None:
        self.most_briefs = max(1, PLAN_BYTES // (task.n_states * task.horizon))
        self._plan = functools.lru_cache(self.most_briefs)(
            lambda brief: backward_induction(task.model(brief), task.horizon).policy
        )
        self._plan(first_brief)

    def act(self, batch: DesignVectorEnv, observations: Any, rows: Bools) -> Array:
        briefs, steps = batch.episodes.briefs[rows], batch.episodes.clocks[rows]
        actions = np.empty(len(briefs), np.int64)
        for brief in np.unique(briefs).tolist():
            own = briefs == brief
            actions[own] = self._plan(brief)[steps[own], observations[rows][own]]
        return actions + getattr(batch.single_action_space, "start", 0)


class Told:
    """One of `ORACLES`."""

    observation, most_briefs = "default", 2**62

    def __init__(self, name: str, env: DesignEnv) -> None:
        self.name, self._agent = name, agent_class(name)(env)
        self.is_optimal = ORACLES[name] and env.task.optimum_kind in ("exact", "estimate")

    def act(self, batch: DesignVectorEnv, observations: Any, rows: Bools) -> Array:
        starts = batch.episodes.clocks == 0
        if self._agent.stationary is False:  # it must follow every row
            return np.asarray(self._agent.predict(observations, None, starts)[rows])
        if not rows.any():
            return batch.episodes.no_actions[rows]
        if isinstance(observations, dict):
            seen = {key: part[rows] for key, part in observations.items()}
        else:
            seen = observations[rows]
        return np.asarray(self._agent.predict(seen, None, starts[rows]))


def expert_for(env: DesignEnv) -> Expert:
    """The exact plan, where the task has a model that fits, and otherwise the oracle that suits it."""
    task, reason = env.task, ""
    if isinstance(task, FiniteTask) and task.reward_space is None and task.optimum_kind == "exact":
        try:
            return Planned(task, int(env.episodes.brief_pool[0]))
        except ModelTooLargeError as error:
            reason = f" ({error})"
    plain = DesignEnv(**env.arguments(observation="default", mask_key=None))
    if name := oracle_for(plain):
        return Told(name, plain)
    raise ValueError(
        f"no optimal policy is known for this task{reason}, so only the level random can be recorded"
    )
