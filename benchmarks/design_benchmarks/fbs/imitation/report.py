"""The study of imitation as a page, which opens with its answer."""

from pathlib import Path

import numpy as np
import plotly.graph_objects as go

from design_benchmarks.blocks import Answer, Heading, Note, Table
from design_benchmarks.fbs.imitation.study import (
    ALONE,
    DESIGNERS,
    OPTIMAL,
    PLAIN,
    SHUFFLED,
    STAGES,
    STRENGTHS,
    TEST_EPISODES,
    TUNING_SEEDS,
    Imitation,
)
from design_benchmarks.page import COLOURS, Block, Panels, figure, write_page
from design_benchmarks.reports.statistics import SIGNIFICANCE, Estimate, Sample, interquartile_mean
from design_envs.core.canvas import ACCENT, INK, MUTED, PAPER
from design_envs.palette import mixed

TITLE = "Does imitating designers help one to design?"
_MATRICES = {"designers": "The designers", "optimal": "The optimal policy", "greedy": "The greedy rule"}


def write(found: Imitation, out: str | Path) -> list[Path]:
    write_page(out, TITLE, blocks(found))
    return [Path(out)]


def blocks(found: Imitation) -> list[Block]:
    synthetic = "These designers are synthetic, and stand for no real people. Give --logs to study yours."
    return [
        answer(found),
        *([Note(synthetic)] if found.synthetic else []),
        *_learning(found),
        *_transitions(found),
        *_method(found),
    ]


def answer(found: Imitation) -> Answer:
    with_bonus, without = (found.speed(arm).value for arm in (DESIGNERS, PLAIN))
    if not found.p_value(DESIGNERS) < SIGNIFICANCE:
        verdict = (
            "No effect was found: a bonus from the {} did not change the speed of learning significantly"
        )
    elif with_bonus < without:
        verdict = "No: a bonus from the {} slowed learning down"
    elif found.p_value(DESIGNERS, SHUFFLED) < SIGNIFICANCE and with_bonus > found.speed(SHUFFLED).value:
        verdict = "Yes: a bonus from the {} sped learning up, and by more than a shuffled one"
    else:
        verdict = "In part: a bonus from the {} sped learning up, but did not clearly beat a shuffled one"
    return Answer(
        f"{verdict.format(found.title)}. The mean score in training was {with_bonus:.3f} with it and "
        f"{without:.3f} without ({_p(found.p_value(DESIGNERS))}). Paid by the designers' matrix alone, the "
        f"learner ended at {interquartile_mean(found.arms[ALONE].final).value:.2f}, where 0 is untrained "
        "and 1 is optimal."
    )


def _p(value: float) -> str:
    return "p < 0.001" if value < 0.001 else f"p = {value:.3f}"


def _with_interval(estimate: Estimate) -> str:
    return "{:.3f} ({:.3f} to {:.3f})".format(*estimate)


def _learning(found: Imitation) -> list[Block]:
    rows = [
        [
            name,
            f"{arm.strength:g}" if arm.tuning else None,
            _with_interval(found.speed(name)),
            _with_interval(interquartile_mean(arm.final)),
            None if name == PLAIN else _p(found.p_value(name)),
        ]
        for name, arm in found.arms.items()
    ]
    title = f"Interquartile means of {len(found.arms[PLAIN].curves)} seeds, with 95% intervals"
    columns = ["Reward", "Strength", "Mean score in training", "Final score", "Speed against no bonus"]
    plot = figure("Score on test projects, with 95% intervals", "Training episodes", "Score")
    for (name, arm), colour in zip(found.arms.items(), COLOURS, strict=False):
        x = np.linspace(0, found.episodes, arm.curves.shape[1])
        value, low, high = np.array([interquartile_mean(Sample(own[:, None])) for own in arm.curves.T]).T
        shown = {"legendgroup": name, "visible": "legendonly" if name == ALONE else True}
        band = {"fill": "toself", "fillcolor": colour, "opacity": 0.12, "mode": "none", "hoverinfo": "skip"}
        plot.add_scatter(x=[*x, *x[::-1]], y=[*high, *low[::-1]], showlegend=False, **band, **shown)
        plot.add_scatter(x=x.tolist(), y=value.tolist(), name=name, line_color=colour, mode="lines", **shown)
    for height, name in (found.greedy, "greedy"), (1, "optimum"):
        plot.add_hline(
            height, line_dash="dot", line_color=MUTED, annotation_text=name, annotation_position="top left"
        )
    lowest = min(np.median(arm.curves[:, 1]) for name, arm in found.arms.items() if name != ALONE)
    plot.update_yaxes(range=[min(lowest, found.greedy) - 0.05, 1.02])
    helped = found.p_value(OPTIMAL) < SIGNIFICANCE and found.speed(OPTIMAL).value > found.speed(PLAIN).value
    control = (
        f"As a control, a bonus from the optimal policy's own matrix {'did' if helped else 'did not'} speed "
        "learning up significantly. A matrix says which kind of activity comes next, not on which candidate."
    )
    return [Heading("Learning"), Table(title, columns, rows), control, plot]


def _transitions(found: Imitation) -> list[Block]:
    pairs = ("designers", "optimal"), ("designers", "greedy"), ("greedy", "optimal")
    rows = [
        [
            f"{_MATRICES[one]} and {_MATRICES[other].lower()}",
            *(found.distance(one, other, own) for own in (True, False)),
        ]
        for one, other in pairs
    ]
    lead = found.matrices["designers"] - found.matrices["optimal"]
    stage, following = np.unravel_index(
        (np.abs(lead) * found.matrices["designers"].any(axis=1, keepdims=True)).argmax(), lead.shape
    )
    shares = [found.matrices[name][stage, following] for name in ("designers", "optimal")]
    return [
        Heading("Transitions"),
        f"The designers differ most from the optimal policy after {STAGES[stage]}: {STAGES[following]} comes "
        f"next in {shares[0]:.0%} of their moves, and in {shares[1]:.0%} of the policy's.",
        Panels([_heat_map(title, found, name) for name, title in _MATRICES.items()]),
        Table(
            "Distance between matrices, from 0 (equal) to 1",
            ["Pair", "All moves", "Without repeats"],
            rows,
            2,
        ),
        "The distance is the mean total variation of the rows. A log has a move for each click, and the task "
        "one for each piece of work, so the last column compares only the changes of stage. Stages that the "
        "task lacks, such as Formulation, are struck out of the logs.",
    ]


def _heat_map(title: str, found: Imitation, name: str) -> go.Figure:
    heat = go.Heatmap(
        z=found.matrices[name].round(4).tolist(), x=STAGES, y=STAGES, zmin=0, zmax=1, xgap=1, ygap=1
    )
    heat.update(colorscale=[[0, "#f6f8f8"], [1, mixed(ACCENT, PAPER, 0.35)]], showscale=False)
    heat.update(texttemplate="%{z:.2f}", textfont_color=INK, hovertemplate="%{y} → %{x}: %{z}<extra></extra>")
    axis = {"showgrid": False, "ticks": "", "tickfont_size": 10}
    plot = figure(title, "next stage", "", 300).add_trace(heat)
    return plot.update_xaxes(**axis).update_yaxes(autorange="reversed", **axis)


def _method(found: Imitation) -> list[Block]:
    rows = [[name, *found.arms[name].tuning.values()] for name in (DESIGNERS, SHUFFLED, OPTIMAL)]
    return [
        Heading("Method"),
        "The task is FBSDesign-v0 at its medium level, whose projects are synthetic. The learner is "
        f"REINFORCE on a linear softmax policy, with {found.episodes:,} episodes and Adam at a rate of "
        f"{found.rate:g}, which was the best without a bonus. It never hands in the stock design. Scores are "
        f"of the task's own reward, on {TEST_EPISODES} test episodes that all runs share. The intervals and "
        "the Mann-Whitney tests are over the seeds.",
        "A bonus is the step's entry in a matrix, less its row's mean, times a strength. It fades to nothing "
        "in the first half of training. The shuffled matrix has the designers' entries in a random order "
        "within each row. The last reward is that of FBS-v0: the plain entry, and nothing for the design.",
        Table(
            f"Mean score in training by strength: {TUNING_SEEDS} other seeds, on validation projects",
            ["Reward", *(f"{own:g}" for own in STRENGTHS)],
            rows,
        ),
    ]
