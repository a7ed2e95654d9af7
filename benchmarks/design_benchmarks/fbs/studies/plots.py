"""The plots of a study's page."""

import numpy as np
import plotly.graph_objects as go

from design_benchmarks.fbs.studies.prediction import Comparison
from design_benchmarks.fbs.studies.rewards import RewardStudy
from design_benchmarks.fbs.studies.scoring import ROC_GRID
from design_benchmarks.fbs.studies.transfer import TransferStudy
from design_benchmarks.page import COLOURS, Panels, figure, label
from design_envs.core.arrays import Floats
from design_envs.core.canvas import ACCENT, HIGHLIGHT, INK, MUTED, PAPER
from design_envs.fbs.cohort import Cohort
from design_envs.palette import mixed

MOST_ROC_PANELS = 12
_MOST_NUMBERED_STAGES = 12


def heat_map(title: str, cohort: Cohort) -> go.Figure:
    """How often each transition was made, and its share of the moves from its stage.

    All designers' moves are pooled. The mean of their own shares, which is FBS-v0's reward, can rest on one
    designer's single move, so only the pointer shows it.
    """
    counts, names = np.sum(list(cohort.pair_counts()), axis=0), list(map(label, cohort.stages))
    totals = counts.sum(axis=1, keepdims=True)
    shares = (counts / np.where(totals > 0, totals, np.nan)).round(4)
    heat = go.Heatmap(z=shares.tolist(), x=names, y=names, zmin=0, zmax=1, xgap=1, ygap=1, showscale=False)
    heat.update(
        colorscale=[[0, "#f6f8f8"], [1, mixed(ACCENT, PAPER, 0.35)]],
        customdata=np.dstack(np.broadcast_arrays(counts, totals, cohort.matrix().round(4))).tolist(),
        hoverongaps=False,
        hovertemplate="%{y} → %{x}: %{customdata[0]:,} of %{customdata[1]:,}<br>"
        "Mean of the designers' own shares: %{customdata[2]:.3f}<extra></extra>",
    )
    if len(names) <= _MOST_NUMBERED_STAGES:
        cells = [
            [f"{count / row.sum():.2f}<br>({count})" if count else "" for count in row] for row in counts
        ]
        heat.update(text=cells, texttemplate="%{text}", textfont_color=INK)
    plot = figure(title, "next stage", "", 440).add_trace(heat)
    axis = {"type": "category", "showgrid": False, "ticks": "", "tickfont_size": 10}
    plot.update_layout(margin_r=4).update_xaxes(tickangle=-35, **axis)
    return plot.update_yaxes(autorange="reversed", **axis)


def accuracy_bars(title: str, comparison: Comparison) -> go.Figure:
    rows = comparison.predictors
    names = [row["predictor"] for row in rows]
    errors = {"array": [row["standard_error"] for row in rows], "thickness": 1}
    plot = figure(title, "", "accuracy")
    plot.add_bar(x=names, y=[row["argmax"] for row in rows], error_y=errors, name="argmax, ± standard error")
    plot.add_bar(x=names, y=[row["sampled"] for row in rows], name="sampled")
    repeat = float(comparison.scores["repeat-last"].argmax.mean())
    return plot.add_hline(
        repeat,
        line_dash="dot",
        line_color=MUTED,
        annotation_text="repeat-last",
        annotation_position="top left",
    )


def roc_curves(title: str, comparison: Comparison, stages: list[str]) -> Panels:
    plots = [figure(f"{stage}: {title}", "false positive rate", "true positive rate") for stage in stages]
    for plot, stage in zip(plots, stages, strict=True):
        for name, curves in comparison.curves.items():
            x, y = [0, *ROC_GRID.round(2)], [0, *curves[stage].round(4)]
            plot.add_scatter(x=x, y=y, name=name, mode="lines", line_width=1.5)
    return Panels(plots)


def theta_sweep(title: str, study: RewardStudy) -> go.Figure:
    plot = figure(title, "θ", "sampled accuracy")
    thetas = [f"{row['theta']:g}" for row in study.sweep]
    plot.add_scatter(x=thetas, y=[row["sampled"] for row in study.sweep], name="q-learning")
    baselines = (
        ("markov", "sampled", HIGHLIGHT),
        ("markov", "argmax", COLOURS[2]),
        ("repeat-last", "argmax", MUTED),
    )
    for name, rule, colour in baselines:
        level = [float(study.scores[name].by(rule).mean())] * len(thetas)
        plot.add_scatter(
            x=thetas, y=level, mode="lines", line={"dash": "dot", "color": colour}, name=f"{name}, {rule}"
        )
    return plot.update_xaxes(type="category")


def score_against_accuracy(title: str, cohort: Cohort, accuracy: Floats) -> go.Figure:
    plot = figure(title, "the designer's score", "sampled accuracy of q-learning")
    names = list(map(label, cohort.designers))
    return plot.add_scatter(x=cohort.scores.tolist(), y=accuracy.tolist(), text=names, mode="markers")


def transfer_points(title: str, study: TransferStudy) -> go.Figure:
    plot = figure(title, "markov, from the target (sampled)", "q-learning, transferred (sampled)")
    for group, colour in (("everybody", MUTED), ("high", ACCENT), ("low", HIGHLIGHT)):
        rows = [row for row in study.designers if row["group"] == group]
        x, y = ([row[name] for row in rows] for name in ("baseline", "transferred"))
        marker = {"color": colour, "size": 5 if group == "everybody" else 9}
        plot.add_scatter(
            x=x, y=y, text=[label(row["designer"]) for row in rows], mode="markers", marker=marker, name=group
        )
    return plot
