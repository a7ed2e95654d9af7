"""Solve the paper's two models with its seven solvers, and vary what it varied."""

import itertools
from dataclasses import dataclass
from typing import Any

import numpy as np

from design_agents.registry import agent_class
from design_benchmarks.papers.condo import published
from design_envs._support.progress import Progress, silent
from design_envs.condo.sources import edmonton
from design_envs.condo.tasks.condo_paper import CondoPaper, collective_impact
from design_envs.core.checks import one_of
from design_envs.core.env import DesignEnv
from design_envs.core.typed import typed

SOLVERS = {
    "FHBI": "backward-induction",
    "PI": "policy-iteration",
    "MPI": "modified-policy-iteration",
    "Q-learning": "q-learning",
    "RVI": "relative-value-iteration",
    "VI": "value-iteration",
    "GSVI": "gauss-seidel",
}
Q_LEARNING_STEPS = 200_000
DISCOUNTS = [0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9]
REWARDS = {
    "penalty": [-5, -3, -2, -1, -0.5, -0.25, -0.1, 0, 0.05, 0.1, 0.25],
    "start_reward": [-5, -3, -2, -1, -0.5, 0, 0.5, 1, 2, 3, 5, 10],
    "end_reward": [-2, -1, -0.5, 0, 0.1, 0.25, 0.5, 1, 2, 5, 10],
}


@dataclass(frozen=True)
class Reproduction:
    """Each dict is by model (M1, M2), then by solver or by the reward that varies."""

    backend: str
    impacts: list[dict[str, Any]]  # Table 3: option, paper, ours
    policies: dict[str, dict[str, dict[str, Any]]]  # Table 4: paper, ours, and the states that differ
    discount_changes: dict[str, dict[str, dict[float, float]]]  # share of states changed by the last 0.1
    reward_changes: dict[str, dict[str, dict[float, int]]]  # states whose action differs from the default's

    def summary(self) -> dict[str, Any]:
        """The result as plain JSON values."""
        return dict(vars(self))


@typed
def reproduce_condo(backend: str = "native", progress: Progress = silent) -> Reproduction:
    """Solve every model. `backend` is whose planners to use; Q-learning is always ours."""
    one_of("backend", backend, ["native", "mdptoolbox"])
    catalogue = edmonton()
    columns = catalogue.options, published.COLLECTIVE_IMPACT, collective_impact(catalogue).tolist()
    impacts = [{"option": o, "paper": paper, "ours": ours} for o, paper, ours in zip(*columns, strict=True)]
    by_model: list[Any] = [{model: {} for model in published.MODELS} for _ in range(3)]
    found = Reproduction(backend, impacts, *by_model)

    pairs = list(itertools.product(published.MODELS.items(), SOLVERS))
    for done, ((model, moves), solver) in enumerate(pairs):
        progress(done, len(pairs))
        task = CondoPaper(moves)
        by_discount = {gamma: solve(solver, task, gamma, backend) for gamma in DISCOUNTS}
        paper, ours = published.POLICIES[model][solver], by_discount[published.GAMMA]
        differ = [state_name(state) for state in _differences(paper, ours)]
        found.policies[model][solver] = {"paper": paper, "ours": ours, "differ": differ}
        found.discount_changes[model][solver] = {
            higher: len(_differences(by_discount[lower], by_discount[higher])) / task.n_states
            for lower, higher in itertools.pairwise(DISCOUNTS)
        }

    for (model, moves), (reward, values) in itertools.product(published.MODELS.items(), REWARDS.items()):
        found.reward_changes[model][reward] = changes = {}
        for value in values:
            varied: dict[str, Any] = {reward: value}
            policy = solve("PI", CondoPaper(moves, **varied), published.GAMMA, backend)
            changes[value] = len(_differences(policy, found.policies[model]["PI"]["ours"]))
    return found


def solve(solver: str, task: CondoPaper, gamma: float, backend: str) -> list[str]:
    """The action that one of the paper's solvers gives each state; for backward induction, at the start."""
    kind, env = agent_class(SOLVERS[solver]), DesignEnv(task)
    settings: dict[str, Any] = {"gamma": gamma, "backend": backend, "use_masks": False}
    agent = kind(env, **{name: value for name, value in settings.items() if name in kind.defaults})
    actions = agent.learn(Q_LEARNING_STEPS * kind.learns).predict(np.arange(task.n_states), start=True)
    return [task.action_names[action] for action in actions]


def state_name(state: int) -> str:
    """An option's name, with its component where the name alone would not tell."""
    catalogue = edmonton()
    name, component = catalogue.options[state], catalogue.components[catalogue.component_of[state]]
    return name if catalogue.options.count(name) == 1 else f"{name} ({component.lower()})"


def _differences(one: list[str], other: list[str]) -> list[int]:
    return [state for state, (first, second) in enumerate(zip(one, other, strict=True)) if first != second]
