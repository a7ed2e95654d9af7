"""A benchmark's results, sorted for a report: who is compared on what, and by which name and colour."""

import collections
import dataclasses
import functools
from collections.abc import Collection, Sequence
from typing import NamedTuple

from design_agents.table import AGENTS
from design_benchmarks.blocks import Featured, listed
from design_benchmarks.harness.results import Result
from design_benchmarks.harness.suites import short_id
from design_benchmarks.page import COLOURS
from design_benchmarks.reports.boards import ScoreBook, group, is_from_greedy, is_learner
from design_benchmarks.reports.statistics import SIGNIFICANCE, Estimate, p_value, probability_of_improvement
from design_envs.core.canvas import HIGHLIGHT

_TASK_MARKS = {"bound": "†", "best known": "‡"}
_LEGEND = {
    "*": "* reads the model, which learners never see.",
    "§": "§ is a simple rule.",
    "°": "° has shipped runs, timed on another machine.",
    "(sim ": "(sim n) may take up to n simulator steps for each decision.",
    "†": "† is scored against an upper bound, so 1 may be out of reach.",
    "‡": "‡ is scored against the best known return, which may be beaten.",
}


class Duel(NamedTuple):
    """One agent against another."""

    chance: Estimate  # that a run of the first beats one of the second
    p: float  # NaN if the seeds are too few for a test

    @property
    def significant(self) -> bool:
        return self.p < SIGNIFICANCE


class Standings:
    """Results by task and by agent. Each revision of a task is a task of its own."""

    def __init__(self, results: Sequence[Result]) -> None:
        self.results = _with_revisions_apart(results)
        self.by_task: dict[str, list[Result]] = group(self.results, "env")
        self.by_agent: dict[str, list[Result]] = group(self.results, "agent")
        # A merged report names an agent with its folder, in brackets.
        self.featured = [
            agent
            for agent, runs in self.by_agent.items()
            if agent.partition(" [")[0] not in AGENTS and not all(run.baseline for run in runs)
        ]
        self.book = ScoreBook(self.results)
        self.left_out = [env for env, runs in self.by_task.items() if not all(run.aggregate for run in runs)]
        self.aggregate = ScoreBook(result for result in self.results if result.env not in self.left_out)
        self.boards = self.aggregate.boards(self.featured)
        self.task_names = {
            env: short_id(env) + max(_TASK_MARKS.get(run.optimum, "") for run in runs)
            for env, runs in self.by_task.items()
        }

    def name(self, agent: str, tasks: Collection[str] = ()) -> str:
        """With the marks that its runs on these tasks call for, or else all of its runs."""
        runs = [run for run in self.by_agent[agent] if run.env in tasks or not tasks]
        flags = {"*": "reads_model", "§": "rule", "°": "baseline"}
        name = agent + "".join(
            mark for mark, flag in flags.items() if any(getattr(run, flag) for run in runs)
        )
        if allowance := max(run.allowance for run in runs):
            name += f" (sim {allowance:,})"
        return Featured(name) if agent in self.featured else name

    def legend(self) -> str:
        names = [*map(self.name, self.by_agent), *self.task_names.values()]
        marks = [meaning for mark, meaning in _LEGEND.items() if any(mark in name for name in names)]
        challenges = [env for env, runs in self.by_task.items() if any(map(is_from_greedy, runs))]
        scale = "A score of 0 is uniform random play, and 1 is the optimum."
        if challenges:
            gap = "the gap closed, from the greedy rule (0) to the optimum (1)"
            some = f"{scale} But on {listed(map(self.task_names.__getitem__, challenges), 20)}, it is {gap}."
            scale = f"A score is {gap}." if len(challenges) == len(self.by_task) else some
            marks.append("Shifted is the score on instances from outside the training range.")
            if all(run.optimum != "estimate" for run in self.results):
                marks.append("A task without a mark has an exact optimum.")
        return " ".join([scale, *marks])

    def learners(self, env: str) -> list[str]:
        """Those with a score on a task, the best mean first."""
        scored = [agent for agent, own in self.book.runs.items() if env in own and is_learner(own[env][0])]
        return sorted(scored, key=lambda agent: -self.mean_score(agent, env))

    def mean_score(self, agent: str, env: str) -> float:
        return float(self.book.sample(agent, [env]).scores.mean())

    def duel(self, one: str, other: str, tasks: Collection[str]) -> Duel:
        samples = self.book.sample(one, tasks), self.book.sample(other, tasks)
        return Duel(probability_of_improvement(*samples), p_value(*samples))

    def beats(self, one: str, other: str, env: str) -> bool:
        """Whether it won significantly, or in every pair of runs."""
        duel = self.duel(one, other, [env])
        return bool(duel.chance.value == 1 or (duel.significant and duel.chance.value > 0.5))

    @functools.cached_property
    def leaders(self) -> dict[str, list[str]]:
        """For each task: the best learner, and those that are tied with it."""
        ranked = {env: self.learners(env) for env in self.by_task}
        return {
            env: own[:1] + [agent for agent in own[1:] if not self.beats(own[0], agent, env)]
            for env, own in ranked.items()
        }

    def budgets_differ(self, env: str) -> bool:
        return len({run.budget for run in self.by_task[env] if is_learner(run) and run.steps}) > 1

    @functools.cached_property
    def colours(self) -> dict[str, str]:
        """One colour an agent, shared as little as can be within a task. The first featured one is orange."""
        colours = dict.fromkeys(self.featured[:1], HIGHLIGHT)
        palette = [colour for colour in COLOURS if colour not in colours.values()]
        order = sorted((not is_learner(runs[0]), -len(runs), agent) for agent, runs in self.by_agent.items())
        for agent in [agent for *_, agent in order if agent not in colours]:
            met = {run.agent for env in group(self.by_agent[agent], "env") for run in self.by_task[env]}
            near = collections.Counter(map(colours.get, met))
            used = collections.Counter(colours.values())
            colours[agent] = min((near[c], used[c], place, c) for place, c in enumerate(palette))[-1]
        return colours


def _with_revisions_apart(results: Sequence[Result]) -> list[Result]:
    mixed = {env for env, runs in group(results, "env").items() if len(group(runs, "revision")) > 1}
    return [
        dataclasses.replace(run, env=f"{run.env} revision {run.revision}") if run.env in mixed else run
        for run in results
    ]
