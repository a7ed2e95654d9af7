"""A benchmark's tables, which the terminal, the page and the exported files share."""

import itertools
from collections.abc import Sequence
from typing import Any

import numpy as np

from design_agents.registry import AGENTS
from design_benchmarks.blocks import Marked, Note, Table
from design_benchmarks.harness.results import Result, Skip
from design_benchmarks.harness.suites import short_id
from design_benchmarks.reports.boards import Board, ScoreBook, group
from design_benchmarks.reports.statistics import (
    estimate,
    interquartile_mean,
    optimality_gap,
    probability_of_improvement,
)

_TASK_MARKS = {"bound": "†", "best known": "‡"}
_LEGEND = {
    "*": "reads the model, which learners never see",
    "°": "is a shipped baseline, timed on another machine",
    "†": "is scored against an upper bound, so 1 may be out of reach",
    "‡": "is scored against the best known return, which may be beaten",
}


class Standings:
    """Results, with names that carry their marks."""

    def __init__(self, results: Sequence[Result]) -> None:
        self.results, self.book = results, ScoreBook(results)
        self.featured = [agent for agent in self.book.scores if agent not in AGENTS]
        self.boards = self.book.boards(self.featured)
        self.agent_names = {
            agent: agent + "*" * any(r.reads_model for r in runs) + "°" * all(r.baseline for r in runs)
            for agent, runs in group(results, "agent").items()
        }
        self.task_names = {
            env: short_id(env) + max(_TASK_MARKS.get(run.optimum, "") for run in runs)
            for env, runs in group(results, "env").items()
        }

    def legend(self) -> str:
        names = [*self.agent_names.values(), *self.task_names.values()]
        marks = [f"{mark} {meaning}." for mark, meaning in _LEGEND.items() if any(mark in n for n in names)]
        return " ".join(["A score of 0 is uniform random play, and 1 is the optimum.", *marks])

    def ranked(self, board: Board) -> list[str]:
        return sorted(
            board.agents, key=lambda a: -round(interquartile_mean(self.book.matrix(a, board.tasks)), 9)
        )

    def leaderboard(self, board: Board) -> Table:
        rows = []
        for agent in self.ranked(board):
            scores = self.book.matrix(agent, board.tasks)
            mean, gap = estimate(interquartile_mean, scores), estimate(optimality_gap, scores)
            rows.append([self.agent_names[agent], *mean, *gap, len(scores)])
        columns = ["Agent", "IQM", "IQM low", "IQM high", "Gap", "Gap low", "Gap high", "Seeds"]
        return Table("On " + ", ".join(self.task_names[task] for task in board.tasks), columns, rows)

    def improvements(self) -> Table:
        """Pairs of learners or searches, on the tasks that both ran: all, or the featured agents'."""
        planners = {result.agent for result in self.results if result.reads_model}
        agents = [
            *self.featured,
            *(a for a in self.book.scores if a not in {"random", *planners, *self.featured}),
        ]
        rows = []
        for one, other in itertools.combinations(agents, 2):
            tasks = self.book.shared_tasks(one, other)
            if tasks and (one in self.featured or not self.featured):
                # Scores that differ by rounding alone are ties.
                matrices = (self.book.matrix(agent, tasks).round(9) for agent in (one, other))
                chance = estimate(probability_of_improvement, *matrices)
                rows.append([self.agent_names[one], self.agent_names[other], *chance, len(tasks)])
        return Table("", ["Agent", "Against", "P(better)", "Low", "High", "Tasks"], rows, digits=2)

    def abilities(self) -> Table:
        """For each ability, the fullest comparison on its tasks."""
        rows: list[list[Any]] = []
        for ability in dict.fromkeys(ability for result in self.results for ability in result.abilities):
            tasks = {result.env for result in self.results if ability in result.abilities}
            book = ScoreBook(result for result in self.results if result.env in tasks)
            for board in book.boards(self.featured, most=1):
                names = ", ".join(self.task_names[task] for task in board.tasks)
                for place, agent in enumerate(a for a in self.ranked(board) if a != "random"):
                    mean = estimate(interquartile_mean, book.matrix(agent, board.tasks))
                    rows.append([ability, self.agent_names[agent], *mean, "" if place else names])
        return Table("", ["Ability", "Agent", "IQM", "Low", "High", "Tasks"], rows)

    def task(self, env: str) -> Table:
        rows: list[list[Any]] = []
        for agent, runs in group((r for r in self.results if r.env == env), "agent").items():
            good, name = [run for run in runs if not run.failed], self.agent_names[agent]
            seeds = len(good) if len(good) == len(runs) else Marked(f"{len(runs) - len(good)} failed")
            if not good:
                rows.append([name, *[None] * 4, seeds, None, None, None])
                continue
            scores = np.array([run.score for run in good])
            mean_return, seconds = np.mean([(run.mean_return, run.seconds) for run in good], axis=0)
            row = [name, scores.mean(), scores.min(), scores.max(), mean_return, seeds]
            rows.append([*row, max(run.steps for run in good), seconds, good[0].evaluation])
        rows.sort(key=lambda row: np.inf if row[4] is None else -row[4])
        columns = ["Agent", "Score", "Worst", "Best", "Return", "Seeds", "Steps", "Seconds", "Scored by"]
        return Table(self.task_names[env], columns, rows)

    def all_tasks(self) -> Table:
        tables = [self.task(env) for env in self.task_names]
        return Table("", ["Task", *tables[0].columns], [[t.title, *row] for t in tables for row in t.rows])


def notes(results: Sequence[Result], skipped: Sequence[Skip]) -> list[Note]:
    """What failed, what a run remarked, and what was left out."""
    lines = [f"{r.agent} on {short_id(r.env)}{' failed' * r.failed}: {r.note}" for r in results if r.note]
    for (agent, reason), skips in group(skipped, "agent", "reason").items():
        lines.append(f"Skipped {agent} on {', '.join(short_id(skip.env) for skip in skips)}: {reason}")
    return [Note(line) for line in dict.fromkeys(lines)]
