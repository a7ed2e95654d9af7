"""Who answers a player that asks for the best move."""

from typing import Any

import numpy as np

from design_agents.oracles.fronts import FrontOracle
from design_agents.registry import make_agent, oracle_for
from design_agents.table import ORACLES
from design_envs.core.arrays import Floats
from design_envs.core.bellman import action_values
from design_envs.core.env import DesignEnv
from design_envs.core.finite import FiniteTask
from design_envs.core.model import ModelTooLargeError

PLANNED_VALUES = 200_000_000  # states × steps; a longer plan would not fit in memory
OWN_CLAIMS = {
    "front-oracle": "Towards the nearest design of the Pareto front",
    "best-setting": "The best fixed setting",
    "best-form": "The next cell of the best known form",
}


class ExactPlan:
    """What each action is worth in each state, with any number of steps left."""

    def __init__(self, env: DesignEnv) -> None:
        self._model, self._best = env.model, [np.zeros(env.model.n_states)]
        for _ in range(env.task.horizon - 1):
            self._best.append(action_values(self._model, self._best[-1]).max(axis=1))
            if np.array_equal(self._best[-1], self._best[-2]):
                break

    @classmethod
    def of(cls, env: DesignEnv) -> "ExactPlan | None":
        task = env.task
        if not isinstance(task, FiniteTask) or task.reward_space is not None:
            return None
        try:
            return cls(env) if task.n_states * task.horizon <= PLANNED_VALUES else None
        except ModelTooLargeError:
            return None

    def worth(self, state: int, steps_left: int) -> Floats:
        """The expected return of each action, if the best moves follow it."""
        values: Floats = action_values(self._model, self._best[min(steps_left, len(self._best)) - 1])[state]
        return values

    def random_return(self, state: int, steps_left: int) -> float:
        values = np.zeros(self._model.n_states)
        for _ in range(steps_left):
            values, earlier = action_values(self._model, values).mean(axis=1), values
            if np.array_equal(values, earlier):
                break
        return float(values[state])


class Oracle:
    """One of our agents that knows the task, shown each observation once, in order."""

    def __init__(self, env: DesignEnv, name: str) -> None:
        self.claim = OWN_CLAIMS.get(name, "The optimal move" if ORACLES[name] else "The best known move")
        self._agent = make_agent(name, env)
        self._shown, self._advice = 0, None

    @classmethod
    def of(cls, env: DesignEnv) -> "Oracle | None":
        name = oracle_for(env)
        return cls(env, name) if name and env.task.optimum_kind else None

    def advise(self, observations: list[Any]) -> Any:
        if isinstance(self._agent, FrontOracle):
            return self._agent.towards_nearest(observations[-1])
        for step in range(self._shown, len(observations)):
            self._advice, self._shown = self._agent.predict(observations[step], start=step == 0), step + 1
        return self._advice
