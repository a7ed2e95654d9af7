"""The planners as agents. They read the exact model, and take no steps to learn."""

from collections.abc import Mapping
from typing import Any, ClassVar, Self

import gymnasium
import numpy as np

from design_agents.agent import Agent, Env, Watch
from design_agents.planning import planners
from design_agents.planning.plan import MAX_ITERATIONS, TOLERANCE, Plan, Problem
from design_agents.planning.toolbox import toolbox_plan
from design_agents.tabular.worlds import StateNumbers
from design_agents.wrappers import time_limit, unchanged
from design_envs.core.arrays import Array, Bools
from design_envs.core.checks import one_of
from design_envs.core.env import DesignEnv
from design_envs.core.finite import FiniteTask
from design_envs.core.host import TaskHost
from design_envs.core.model import MAX_STATES
from design_envs.core.wrappers import changing_wrappers


class Planner(Agent):
    """After `learn`, `plan` holds the values and the policy. `backend` is "native" or "mdptoolbox"."""

    method: ClassVar[str]
    learns = False
    reads_model = True
    stationary = True
    defaults: ClassVar[Mapping[str, Any]] = {
        "gamma": 0.99,
        "tolerance": TOLERANCE,
        "max_iterations": MAX_ITERATIONS,
        "backend": "native",
    }

    def __init__(self, env: Env, seed: int = 0, **settings: Any) -> None:
        super().__init__(env, seed, **settings)
        one_of("backend", self.settings["backend"], ["native", "mdptoolbox"])
        self._numbers, self._first_action = StateNumbers(env), int(getattr(env.action_space, "start", 0))
        self._plan: Plan | None = None

    @classmethod
    def unsuited(cls, env: Env) -> str | None:
        bare = env.unwrapped
        for wrapper in changing_wrappers(env):
            if not (isinstance(wrapper, gymnasium.RewardWrapper) and _has_one_model(env)):
                return f"it cannot plan through the wrapper {type(wrapper).__name__}"
        if isinstance(bare, TaskHost) and isinstance(bare.task, FiniteTask):
            too_large = bare.task.n_states > MAX_STATES
            return f"its model would have over {MAX_STATES:,} states" if too_large else super().unsuited(env)
        return None if hasattr(bare, "P") else "it needs an exact model"

    @property
    def plan(self) -> Plan:
        if self._plan is None:
            if not _has_one_model(self.env):
                raise ValueError("each brief has its own plan: make the environment with briefs=[number]")
            raise ValueError("there is no plan yet: call learn()")
        return self._plan

    def train(self, steps: int, watch: Watch) -> None:
        if _has_one_model(self.env):
            self._plan = self._solve(self.env)

    def act(self, observations: Any, masks: Bools | None, starts: Bools) -> Array:
        return np.asarray(self._first_action + self.plan.policy[self._numbers.of(observations)])

    def policy_table(self, env: TaskHost) -> Array:
        own = self._numbers.host
        is_own_model = own is not None and own.task is env.task and own.model is env.model
        return self.plan.policy if is_own_model else self._solve(env.model).policy

    def for_brief(self, brief: int) -> Self:
        """A plan holds for one brief, so another brief needs a new one."""
        host = self.env.unwrapped
        if not isinstance(host, TaskHost) or list(host.episodes.brief_pool[:2]) == [brief]:
            return self
        if (bare := unchanged(self.env)) is None:
            raise ValueError("a plan under a wrapper holds for its own brief alone")
        return type(self)(DesignEnv(**bare.arguments(briefs=[brief])), self.seed, **self.settings).learn()

    def weights(self) -> dict[str, Array]:
        if not _has_one_model(self.env):
            return {}
        return {name: np.asarray(value) for name, value in vars(self.plan).items() if value is not None}

    def set_weights(self, weights: dict[str, Array]) -> None:
        if _has_one_model(self.env):
            gain = float(weights["gain"]) if "gain" in weights else None
            iterations, converged = int(weights["iterations"]), bool(weights["converged"])
            self._plan = Plan(weights["values"], weights["policy"], iterations, converged, gain)

    def _solve(self, problem: Problem) -> Plan:
        settings = dict(self.settings)
        if settings.pop("backend") == "mdptoolbox":
            return toolbox_plan(self.method, problem, **settings)
        plan: Plan = getattr(planners, self.method)(problem, **settings)
        return plan


class BackwardInduction(Planner):
    """Plans for the environment's time limit, unless given a `horizon`, and counts each episode's steps."""

    method = "backward_induction"
    stationary = False
    defaults: ClassVar[Mapping[str, Any]] = {"gamma": 1.0, "horizon": None, "backend": "native"}

    def __init__(self, env: Env, seed: int = 0, **settings: Any) -> None:
        super().__init__(env, seed, **settings)
        if self.settings["horizon"] is None:
            if (limit := time_limit(env)) is None:
                raise ValueError("this environment has no time limit, so backward induction needs horizon=")
            self.settings["horizon"] = limit
        self._steps: Any = 0

    def act(self, observations: Any, masks: Bools | None, starts: Bools) -> Array:
        self._steps = (
            np.zeros(len(starts), np.int64) if starts.all() else np.where(starts, 0, self._steps + 1)
        )
        steps = np.minimum(self._steps, len(self.plan.policy) - 1)
        return self._first_action + np.asarray(
            self.plan.policy[steps, self._numbers.of(observations)], np.int64
        )

    def policy_table(self, env: TaskHost) -> Array:
        table = super().policy_table(env)
        return table.take(np.arange(env.episodes.horizon), axis=0, mode="clip")


class ValueIteration(Planner):
    method = "value_iteration"


class GaussSeidel(Planner):
    method = "gauss_seidel"


class PolicyIteration(Planner):
    method = "policy_iteration"


class ModifiedPolicyIteration(Planner):
    method = "modified_policy_iteration"


class RelativeValueIteration(Planner):
    method = "relative_value_iteration"
    defaults: ClassVar[Mapping[str, Any]] = {k: v for k, v in Planner.defaults.items() if k != "gamma"}


def _has_one_model(env: Env) -> bool:
    return not isinstance(env.unwrapped, TaskHost) or len(env.unwrapped.episodes.brief_pool) == 1
