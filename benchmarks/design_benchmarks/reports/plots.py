"""A benchmark's plots. An agent has one colour in all of them, and a featured one a heavier line."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import plotly.graph_objects as go

from design_benchmarks.harness.results import Result
from design_benchmarks.page import Panels, figure, label
from design_benchmarks.reports.boards import Board, group, is_from_greedy
from design_benchmarks.reports.curves import band
from design_benchmarks.reports.standings import Standings
from design_benchmarks.reports.statistics import interquartile_mean, performance_profile
from design_benchmarks.reports.tables import by_brief
from design_envs.core.arrays import Floats

_LOG_AXIS = {"type": "log", "dtick": 1, "exponentformat": "none"}
_STRETCHED_TICKS = (-10, -1, 0, 0.5, 0.9, 0.97, 0.99, 0.997, 1, 1.003, 1.03, 2)


def board_plots(standings: Standings, board: Board) -> Panels:
    """The contenders' interquartile means and performance profiles, over the range of their scores."""
    shown = {*standings.aggregate.contenders(), *standings.featured}
    agents = standings.book.ranked((agent for agent in board.agents if agent in shown), board.tasks)
    samples = {agent: standings.book.sample(agent, board.tasks) for agent in agents}
    scores = np.concatenate([sample.scores.ravel() for sample in samples.values()])
    margin = 0.03 * np.ptp(scores) + 1e-6
    thresholds = np.linspace(scores.min() - margin, scores.max() + margin, 101)
    estimates = {agent: np.array(interquartile_mean(sample)) for agent, sample in samples.items()}
    means, place = _rows_figure("Interquartile mean, with its 95% interval", estimates)
    profiles = figure("Performance profile, with 95% intervals", "Score", "Runs above the score", 360)
    for agent, sample in samples.items():
        value, low, high = place(estimates[agent]).tolist()
        bars = {"array": [high - value], "arrayminus": [value - low], "visible": bool(np.isfinite(low))}
        _dots(means, standings, agent, board.tasks, estimates[agent][:1], x=[value], error_x=bars)
        _line(profiles, standings, agent, board.tasks, thresholds, *performance_profile(sample, thresholds))
    return Panels([means, profiles.update_yaxes(tickformat=".0%")])


def task_plots(standings: Standings, env: str) -> Iterator[go.Figure]:
    """Those that its runs have figures for."""
    runs = group((run for run in standings.by_task[env] if not run.failed), "agent")

    def curves(
        title: str, x: str, y: str, points: Callable[[Result], Any], **axis: Any
    ) -> Iterator[go.Figure]:
        plot = figure(f"{title}: the mean of the seeds, and their range", x, y, 360)
        for agent, own in runs.items():
            seeds = [np.array(points(run), np.float64).reshape(-1, 2) for run in own]
            if seeds := [kept for seed in seeds if len(kept := seed[np.isfinite(seed[:, 1])])]:
                _line(plot, standings, agent, [env], *band(seeds))
        if plot.data:
            yield plot.update_xaxes(**axis)

    if len(learners := standings.learners(env)) > 1:
        yield _final_scores(standings, env, learners)
    held_out = any(map(is_from_greedy, standings.by_task[env]))
    title = f"Learning on the {'validation' if held_out else 'training'} briefs"
    yield from curves(
        title, "Steps", "Score", lambda run: [(n, s) for n, _, s in run.curve], rangemode="tozero"
    )
    yield from curves(
        title, "Seconds", "Score", lambda r: [(max(t, 1e-3), s) for _, t, s in r.curve], **_LOG_AXIS
    )
    yield from curves("The best so far", "Evaluations", "Return", lambda run: run.search_curve, **_LOG_AXIS)

    plot = figure("Scores by test brief, from each agent's worst brief to its best", "Briefs", "Score", 360)
    for agent, own in runs.items():
        if len(scores := np.sort(list(by_brief(own, "brief_scores").values()))) > 1 and agent != "random":
            _line(plot, standings, agent, [env], np.arange(1.0, len(scores) + 1), scores)
    if plot.data:
        yield plot


def _final_scores(standings: Standings, env: str, agents: Sequence[str]) -> go.Figure:
    scores = {agent: standings.book.sample(agent, [env]).scores.ravel() for agent in agents}
    plot, place = _rows_figure("Each run's final score", scores)
    for agent, own in scores.items():
        _dots(plot, standings, agent, [env], own, x=place(own).round(7).tolist())
    return plot


def _rows_figure(title: str, rows: Mapping[str, Floats]) -> tuple[go.Figure, Callable[[Floats], Floats]]:
    """A plot with a row an agent, and what places a score on it.

    Where some scores are far nearer to 1 than others, a linear axis would pile those up.
    """
    plot = figure(title, "Score", height=max(360, 100 + 26 * len(rows))).update_layout(showlegend=False)
    plot.update_xaxes(zeroline=False).update_yaxes(type="category", autorange="reversed")
    places = _stretched(np.concatenate(list(rows.values())))
    if np.nanmax(places) - np.nanmin(places) < 2.5:
        return plot, np.asarray
    ticks = {"tickvals": _stretched(np.array(_STRETCHED_TICKS)), "ticktext": list(map(str, _STRETCHED_TICKS))}
    return plot.update_xaxes(title_text="Score, stretched near 1", **ticks), _stretched


def _stretched(scores: Floats) -> Floats:
    return np.arcsinh((scores - 1) / 1e-3)


def _dots(
    plot: go.Figure, standings: Standings, agent: str, tasks: Collection[str], scores: Floats, **trace: Any
) -> None:
    name, size = label(standings.name(agent, tasks)), 13 if agent in standings.featured else 9
    marker = {"color": standings.colours[agent], "size": size, "opacity": 0.75}
    trace |= {"customdata": scores.tolist(), "hovertemplate": "%{customdata:.5f}"}
    plot.add_scatter(y=[name] * len(scores), name=name, mode="markers", marker=marker, **trace)


def _line(
    plot: go.Figure,
    standings: Standings,
    agent: str,
    tasks: Collection[str],
    x: Floats,
    y: Floats,
    *ends: Floats,
) -> None:
    """With a band between the low and the high `ends`, if there are any."""
    name, colour = label(standings.name(agent, tasks)), standings.colours[agent]
    shared = {"name": name, "legendgroup": name, "line_color": colour}
    if ends and np.isfinite(ends).all():
        outline = {"x": np.r_[x, x[::-1]].tolist(), "y": np.r_[ends[1], ends[0][::-1]].round(5).tolist()}
        style = {"mode": "lines", "fill": "toself", "opacity": 0.35, "line_width": 0, "hoverinfo": "skip"}
        plot.add_scatter(showlegend=False, **outline, **style, **shared)
    mode, width = "lines" if len(x) > 1 else "markers", 4 if agent in standings.featured else 1.8
    plot.add_scatter(x=x.tolist(), y=y.round(5).tolist(), mode=mode, line_width=width, **shared)
    plot.update_layout(showlegend=True)
