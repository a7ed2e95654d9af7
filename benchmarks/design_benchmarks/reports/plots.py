"""A benchmark's plots."""

import functools
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from plotly.subplots import make_subplots

from design_benchmarks.harness.results import Result
from design_benchmarks.page import COLOURS, Block, figure, label
from design_benchmarks.reports.boards import Board, group
from design_benchmarks.reports.statistics import estimate, interquartile_mean, performance_profile
from design_benchmarks.reports.tables import Standings
from design_envs.core.arrays import Floats

_LOG_TICKS = [float(f"{digit}e{power}") for power in range(-3, 7) for digit in (1, 3)]


def colours_for(agents: Sequence[str]) -> dict[str, str]:
    return {agent: COLOURS[place % len(COLOURS)] for place, agent in enumerate(agents)}


def board_plot(standings: Standings, board: Board) -> Block:
    """The interquartile means with their intervals, beside the performance profiles."""
    agents, thresholds = standings.ranked(board), np.linspace(-0.005, 0.995, 101)
    plot = make_subplots(
        cols=2, horizontal_spacing=0.1, subplot_titles=["Interquartile mean", "Performance profile"]
    )
    for agent, colour in colours_for(agents).items():
        scores, name = standings.book.matrix(agent, board.tasks), label(standings.agent_names[agent])
        value, low, high = estimate(interquartile_mean, scores)
        bars = {"array": [high - value], "arrayminus": [value - low]}
        style = {"marker": {"color": colour, "size": 8}, "legendgroup": name, "showlegend": False}
        plot.add_scatter(x=[value], y=[name], name=name, error_x=bars, mode="markers", row=1, col=1, **style)
        profile = estimate(functools.partial(performance_profile, thresholds=thresholds), scores)
        _line_with_band(plot, thresholds, *profile, name, colour, column=2)
    figure("With 95% intervals", base=plot, height=max(360, 140 + 26 * len(agents)))
    plot.update_yaxes(autorange="reversed", col=1).update_xaxes(title_text="Score")
    return plot.update_yaxes(title_text="Runs above the score", tickformat=".0%", col=2)


def learning_curves(results: Sequence[Result], names: Mapping[str, str]) -> list[Block]:
    """The mean and the range of the seeds, against steps and against seconds."""
    if not (learners := group((r for r in results if len(r.curve) > 1 and not r.failed), "agent")):
        return []
    plot = make_subplots(cols=2, shared_yaxes=True, horizontal_spacing=0.04)
    for agent, colour in colours_for(list(learners)).items():
        curves = [np.array(run.curve, np.float64) for run in learners[agent]]
        steps = curves[0][:, 0]
        scores, seconds = (np.array([np.interp(steps, c[:, 0], c[:, k]) for c in curves]) for k in (2, 1))
        for column, x in enumerate([steps, np.maximum(np.median(seconds, axis=0), 1e-3)], 1):
            _seeds_line(plot, x, scores, label(names[agent]), colour, column)
    figure(
        "Learning curves on the training briefs: the mean of the seeds, and their range",
        base=plot,
        height=360,
    )
    plot.update_xaxes(title_text="Steps", rangemode="tozero", col=1)
    plot.update_xaxes(title_text="Seconds", type="log", tickvals=_LOG_TICKS, col=2)
    return [plot.update_yaxes(title_text="Score", col=1)]


def search_curves(results: Sequence[Result], names: Mapping[str, str]) -> list[Block]:
    """The best found so far, against evaluations."""
    if not (searches := group((r for r in results if r.search_curve and not r.failed), "agent")):
        return []
    plot = make_subplots()
    for agent, colour in colours_for(list(searches)).items():
        curves = [np.array(run.search_curve, np.float64).T for run in searches[agent]]
        evaluations = curves[0][0]
        _seeds_line(
            plot,
            evaluations,
            np.array([np.interp(evaluations, *c) for c in curves]),
            label(names[agent]),
            colour,
            1,
        )
    figure("The best so far: the mean of the seeds, and their range", "Evaluations", "Return", 360, plot)
    return [plot.update_xaxes(type="log", tickvals=_LOG_TICKS)]


def _seeds_line(plot: Any, x: Floats, seeds: Floats, name: str, colour: str, column: int) -> None:
    _line_with_band(plot, x, seeds.mean(axis=0), seeds.min(axis=0), seeds.max(axis=0), name, colour, column)


def _line_with_band(
    plot: Any, x: Floats, middle: Floats, low: Floats, high: Floats, name: str, colour: str, column: int
) -> None:
    shared = {
        "mode": "lines",
        "legendgroup": name,
        "line_color": colour,
        "name": name,
        "row": 1,
        "col": column,
    }
    band = {"x": np.r_[x, x[::-1]], "y": np.r_[high, low[::-1]], "fill": "toself", "opacity": 0.35}
    plot.add_scatter(line_width=0, hoverinfo="skip", showlegend=False, **band, **shared)
    plot.add_scatter(
        x=x, y=middle, showlegend=not any(t.showlegend and t.name == name for t in plot.data), **shared
    )
    plot.update_layout(showlegend=True)
