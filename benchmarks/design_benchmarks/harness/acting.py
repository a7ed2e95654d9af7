"""An agent as the scorer meets it in a run: still sealed, and held to its allowance of simulated steps."""

import contextlib
from collections.abc import Iterator
from typing import Any

from design_agents.agent import Agent, batch_size
from design_benchmarks.harness.budget import Budget
from design_benchmarks.harness.policies import has_own_table
from design_envs.core import checks, meter
from design_envs.core.arrays import Array
from design_envs.core.host import TaskHost


class AllowanceError(RuntimeError):
    """An agent stepped environments while it chose an action, beyond what it declared."""


class Metered(Agent):
    """Passes each decision to `agent`, under the seal of `budget`."""

    def __init__(self, agent: Agent, budget: Budget) -> None:
        self.env, self._agent, self._budget = agent.env, agent, budget
        self.allowance = checks.whole_number("allowance", agent.allowance, 0)
        vars(self)["stationary"] = False if self.allowance else agent.stationary

    def predict(self, observation: Any, mask: Any = None, start: Any = None) -> Any:
        with self._deciding(batch_size(observation)):
            return self._agent.predict(observation, mask, start)

    @contextlib.contextmanager
    def _deciding(self, decisions: int) -> Iterator[Budget]:
        try:
            with self._budget.aside(self.allowance * decisions, self._budget.sealed) as allowed:
                yield allowed
        except meter.BudgetSpent as error:
            if self.allowance:
                cause = f"simulated more than its allowance of {self.allowance:,} steps a decision"
            else:
                cause = "stepped or reset an environment while it chose an action"
            raise AllowanceError(
                f"it {cause}; an agent that searches declares allowance = its most steps for a decision"
            ) from error


class MeteredTable(Metered):
    """The same, for an agent that writes its own `policy_table`."""

    def policy_table(self, env: TaskHost) -> Array | None:
        with self._deciding(0) as allowed:
            allowed.also_allowed = list(env.episodes.brief_pool)
            return self._agent.policy_table(env)


def metered(agent: Agent, budget: Budget) -> Metered:
    """`agent`, for the scorer."""
    return (MeteredTable if has_own_table(agent) and not agent.allowance else Metered)(agent, budget)
