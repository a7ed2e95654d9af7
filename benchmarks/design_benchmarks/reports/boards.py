"""Choose which agents can be compared, and on which tasks."""

import math
import operator
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from design_benchmarks.harness.results import Result
from design_benchmarks.reports.statistics import Sample, middle_half_mean


def group(items: Iterable[Any], *names: str) -> dict[Any, list[Any]]:
    groups: dict[Any, list[Any]] = {}
    for item in items:
        groups.setdefault(operator.attrgetter(*names)(item), []).append(item)
    return groups


def is_learner(result: Result) -> bool:
    """Whether it had to find its policy by trial, as a search does too."""
    return not (result.reads_model or result.rule or result.agent == "random")


def is_from_greedy(result: Result) -> bool:
    """Whether the greedy rule scores 0, and not random play."""
    return math.isfinite(result.greedy_return)


def _random_score(run: Result) -> float:
    """What a run that learnt nothing would score."""
    if not is_from_greedy(run):
        return 0.0
    return min((run.random_return - run.greedy_return) / (run.optimal_return - run.greedy_return), 0.0)


@dataclass(frozen=True)
class Board:
    """Agents that all ran the same tasks."""

    agents: tuple[str, ...]
    tasks: tuple[str, ...]


class ScoreBook:
    """Each agent's scored runs by task. A task on which any of its runs failed counts as one that it did not
    run, since to keep the other seeds would flatter it.
    """

    def __init__(self, results: Iterable[Result]) -> None:
        self.runs: dict[str, dict[str, list[Result]]] = {}
        for (agent, env), runs in group(results, "agent", "env").items():
            if all(not run.failed and math.isfinite(run.score) for run in runs):
                self.runs.setdefault(agent, {})[env] = sorted(runs, key=lambda run: run.seed)

    def sample(self, agent: str, tasks: Collection[str]) -> Sample:
        """Every task gives the same number of seeds, so that none weighs more."""
        rows = list(zip(*(self.runs[agent][task] for task in tasks), strict=False))
        scores = np.array([[run.score for run in row] for row in rows])
        errors = np.array([[run.score_error for run in row] for row in rows])
        trained = any(is_learner(run) or run.steps for run in rows[0])
        constant = not trained and len(rows) > 1 and not np.ptp(scores, axis=0).any()
        return Sample(scores, errors, constant=constant, scale=(min(map(_random_score, rows[0])), 1.0))

    def ranked(self, agents: Iterable[str], tasks: Collection[str]) -> list[str]:
        """By interquartile mean, the best first."""
        return sorted(agents, key=lambda agent: -round(middle_half_mean(self.sample(agent, tasks).scores), 9))

    def shared_tasks(self, *agents: str) -> tuple[str, ...]:
        return tuple(task for task in self.runs[agents[0]] if all(task in self.runs[a] for a in agents))

    def contenders(self) -> list[str]:
        """The learners or, if there are none, the next most interesting agents."""
        learners = [a for a, own in self.runs.items() if all(is_learner(runs[0]) for runs in own.values())]
        return learners or [agent for agent in self.runs if agent != "random"] or list(self.runs)

    def boards(self, featured: Collection[str] = (), most: int = 4) -> list[Board]:
        """The fullest comparisons: those with featured agents first, then by how many pairs they compare.

        A board is left out if it would bring in no new contender.
        """
        rivals = {*self.contenders(), *(self.runs.keys() & featured)}
        task_sets = {tuple(sorted(self.shared_tasks(one, other))) for one in rivals for other in rivals}
        candidates = [
            Board(tuple(agent for agent, own in self.runs.items() if own.keys() >= set(tasks)), tasks)
            for tasks in sorted(filter(None, task_sets))
        ]

        def worth(board: Board) -> tuple[int, int, int]:
            compared, tasks = len(rivals.intersection(board.agents)), len(board.tasks)
            return len(set(board.agents) & set(featured)), (compared - 1) * tasks**2, tasks

        chosen: list[Board] = []
        for board in sorted(candidates, key=worth, reverse=True):
            if rivals.intersection(board.agents).difference(*(earlier.agents for earlier in chosen)):
                chosen.append(board)
        return chosen[:most]
