"""A user's function as an agent, and the test of whether a table can hold a policy."""

import inspect
from collections.abc import Callable
from typing import Any

import numpy as np

from design_agents.agent import Agent, Env
from design_envs.core.arrays import Array, Bools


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
        owner = getattr(policy, "__self__", None)
        if isinstance(owner, Agent) and owner.stationary is False:
            vars(self)["stationary"] = False

    def act(self, observations: Any, masks: Bools | None, starts: Bools) -> Array:
        actions = self._policy(observations, masks, *([starts] if self._takes_starts else []))
        if isinstance(actions, tuple) and len(actions) != len(starts):
            raise ValueError("the policy returned a tuple: return the actions alone, as in predict(...)[0]")
        return np.asarray(actions)


class Witness(Agent):
    """Acts as `agent` does, and notes its decisions, to tell whether it is deterministic and memoryless."""

    def __init__(self, agent: Agent) -> None:
        self.env, self._agent = agent.env, agent
        self._decisions: list[tuple[Any, Any, Array]] = []

    def predict(self, observation: Any, mask: Any = None, start: Any = None) -> Any:
        shown = _rows(observation, np.copy), _rows(mask, np.copy)  # an agent may write into what it is given
        self._decisions.append((*shown, actions := np.array(self._agent.predict(observation, mask, start))))
        return actions

    def saw_a_table(self) -> bool:
        """Whether the agent repeats every decision: last step first, in other rows, with no episode starting.

        A policy that samples or remembers gives other actions the second time, or cannot answer at all.
        """
        try:
            return all(
                np.array_equal(
                    self._agent.predict(_rows(seen, _shifted), _rows(masks, _shifted), False), _shifted(taken)
                )
                for seen, masks, taken in reversed(self._decisions)
            )
        except Exception:
            return False


class Stationary(Agent):
    """An agent that has been seen to be deterministic and memoryless, and so has a `policy_table`."""

    stationary = True

    def __init__(self, agent: Agent) -> None:
        self.env, self._agent = agent.env, agent

    def act(self, observations: Any, masks: Bools | None, starts: Bools) -> Array:
        return np.asarray(self._agent.predict(observations, masks, starts))


def has_own_table(agent: Agent) -> bool:
    """Whether an agent gives its whole policy by a method of its own, as a planner does."""
    return type(agent).policy_table is not Agent.policy_table or "policy_table" in vars(agent)


def _shifted(rows: Array) -> Array:
    """All but the first row, so that none keeps its place, and the batch does not keep its size."""
    return rows[1:] if len(rows) > 1 else rows


def _rows(batch: Any, change: Callable[[Array], Array]) -> Any:
    if isinstance(batch, dict):
        return {key: _rows(part, change) for key, part in batch.items()}
    return None if batch is None else change(batch)
