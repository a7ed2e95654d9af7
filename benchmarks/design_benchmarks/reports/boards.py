"""Choose which agents can be compared, and on which tasks."""

import math
import operator
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from design_benchmarks.harness.results import Result
from design_envs.core.arrays import Floats


def group(items: Iterable[Any], *names: str) -> dict[Any, list[Any]]:
    groups: dict[Any, list[Any]] = {}
    for item in items:
        groups.setdefault(operator.attrgetter(*names)(item), []).append(item)
    return groups


@dataclass(frozen=True)
class Board:
    """Agents that all ran the same tasks."""

    agents: tuple[str, ...]
    tasks: tuple[str, ...]


class ScoreBook:
    """Each agent's scores by task. A task on which any of its runs failed counts as one that it did not run,
    since to keep the other seeds would flatter it.
    """

    def __init__(self, results: Iterable[Result]) -> None:
        self.scores: dict[str, dict[str, list[float]]] = {}
        for (agent, env), runs in group(results, "agent", "env").items():
            if all(not run.failed and math.isfinite(run.score) for run in runs):
                runs.sort(key=lambda run: run.seed)
                self.scores.setdefault(agent, {})[env] = [run.score for run in runs]

    def matrix(self, agent: str, tasks: Collection[str]) -> Floats:
        """Seeds × tasks. Every task gives the same number of seeds, so that none weighs more."""
        columns = [self.scores[agent][task] for task in tasks]
        return np.array([column[: min(map(len, columns))] for column in columns]).T

    def shared_tasks(self, *agents: str) -> tuple[str, ...]:
        return tuple(task for task in self.scores[agents[0]] if all(task in self.scores[a] for a in agents))

    def boards(self, featured: Collection[str] = (), most: int = 4) -> list[Board]:
        """The fullest comparisons: those with featured agents first, then by how many pairs they compare.

        A board is left out if it would bring in no new agent.
        """
        rivals = [agent for agent in self.scores if agent != "random"] or list(self.scores)
        task_sets = {tuple(sorted(self.shared_tasks(one, other))) for one in rivals for other in rivals}
        candidates = [
            Board(tuple(agent for agent, own in self.scores.items() if own.keys() >= set(tasks)), tasks)
            for tasks in sorted(filter(None, task_sets))
        ]

        def worth(board: Board) -> tuple[int, int, int]:
            compared = len(set(board.agents) & set(rivals))
            return (
                len(set(board.agents) & set(featured)),
                (compared - 1) * len(board.tasks) ** 2,
                len(board.tasks),
            )

        chosen: list[Board] = []
        for board in sorted(candidates, key=worth, reverse=True):
            if set(board.agents) - {agent for earlier in chosen for agent in earlier.agents}:
                chosen.append(board)
        return chosen[:most]
