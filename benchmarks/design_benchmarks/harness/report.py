"""Show a benchmark's results, as a table and as a page with learning curves."""

import operator
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from design_benchmarks.blocks import Heading, Marked, Note, Table
from design_benchmarks.harness.runs import Result
from design_benchmarks.harness.suites import Suite, short_id
from design_benchmarks.page import COLOURS, Block, figure, label, write_page

_MEANING = "A score of 0 is uniform random play, and 1 is the optimum. Each is that of the final policy."
_REFERENCES = {
    "exact": "The optimum is exact",
    "estimate": "The optimal policy's return is estimated from episodes",
    "bound": "A score of 1 is an upper bound, which may be out of reach",
    "best known": "A score of 1 is the best known return, which may be beaten",
    "": "No optimum is known, so there are returns and no scores",
}


class Skip(NamedTuple):
    env: str
    agent: str
    reason: str


def summary(results: Sequence[Result], skipped: Sequence[Skip]) -> list[Block]:
    """A table for each environment, then what went wrong or was left out."""
    blocks: list[Block] = [_MEANING]
    for env, own in _group(results, "env").items():
        blocks += [Heading(short_id(env)), *_scores(own)]
    return blocks + _notes(results, skipped)


def write_report(path: Path, suite: Suite, results: Sequence[Result], skipped: Sequence[Skip]) -> None:
    learners = dict.fromkeys(result.agent for result in results if result.curve)
    colours = {agent: COLOURS[place % len(COLOURS)] for place, agent in enumerate(learners)}
    blocks: list[Block] = [
        f"{_MEANING} Each agent ran with {suite.seeds} seed{'s' * (suite.seeds > 1)}. Returns are "
        "undiscounted and scores are not clipped. Where a task has briefs, the tables are for its test "
        "briefs and the curves for its training briefs.",
        *_notes(results, skipped),
    ]
    for env, own in _group(results, "env").items():
        blocks += [Heading(short_id(env)), *_scores(own)]
        if curves := [result for result in own if result.curve and np.isfinite(result.score)]:
            blocks.append(_learning_curves(curves, colours))
    write_page(path, f"Benchmark: {suite.name} suite", blocks)


def _scores(results: Sequence[Result]) -> list[Block]:
    rows: list[list[Any]] = []
    for agent, runs in _group(results, "agent").items():
        if not (good := [run for run in runs if not run.failed]):
            rows.append([agent, Marked("failed"), *[None] * 7])
            continue
        scores = np.array([run.score for run in good])
        mean_return, seconds = np.mean([(run.mean_return, run.seconds) for run in good], axis=0)
        name = agent + "*" * good[0].reads_model
        rows.append([name, scores.mean(), scores.min(), scores.max(), mean_return, len(good), good[0].steps])
        rows[-1] += [seconds, good[0].evaluation]
    columns = ["Agent", "Score", "Worst", "Best", "Return", "Seeds", "Steps", "Seconds", "Scored"]
    remarks = [_REFERENCES[result.optimum] + "." for result in results if not result.failed][:1]
    remarks += ["* reads the model, which learners never see."] * any(run.reads_model for run in results)
    return [Table("", columns, rows), " ".join(remarks)]


def _notes(results: Sequence[Result], skipped: Sequence[Skip]) -> list[Block]:
    lines = [f"{r.agent} on {short_id(r.env)}{' failed' * r.failed}: {r.note}" for r in results if r.note]
    for (agent, reason), skips in _group(skipped, "agent", "reason").items():
        lines.append(f"Skipped {agent} on {', '.join(short_id(skip.env) for skip in skips)}: {reason}")
    return [Note(line) for line in dict.fromkeys(lines)]


def _learning_curves(results: Sequence[Result], colours: dict[str, str]) -> Block:
    plot = figure(
        "Learning curves: the mean of the seeds, and their range", "Share of the agent's steps", "Score"
    )
    for agent, runs in _group(results, "agent").items():
        steps = np.array([point[0] for point in runs[0].curve])
        scores = np.array([np.interp(steps, *np.transpose(run.curve)) for run in runs])
        shares, shared = steps / steps[-1], {"legendgroup": agent, "line_color": colours[agent]}
        band = np.r_[shares, shares[::-1]], np.r_[scores.max(axis=0), scores.min(axis=0)[::-1]]
        plot.add_scatter(
            x=band[0], y=band[1], fill="toself", mode="lines", line_width=0, opacity=0.35, showlegend=False,
            hoverinfo="skip", **shared,
        )  # fmt: skip
        plot.add_scatter(
            x=shares, y=scores.mean(axis=0), customdata=steps, name=label(f"{agent}, {steps[-1]:,} steps"),
            hovertemplate="%{y:.3f} after %{customdata:,} steps", mode="lines", **shared,
        )  # fmt: skip
    plot.add_hline(1, line_dash="dot", line_width=1)
    return plot.update_xaxes(tickformat=".0%").update_layout(showlegend=True)


def _group(items: Sequence[Any], *names: str) -> dict[Any, list[Any]]:
    groups: dict[Any, list[Any]] = {}
    for item in items:
        groups.setdefault(operator.attrgetter(*names)(item), []).append(item)
    return groups
