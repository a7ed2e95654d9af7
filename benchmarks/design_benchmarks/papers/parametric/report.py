"""The thesis's reproduction as tables and plots."""

from pathlib import Path

import numpy as np

from design_benchmarks.blocks import Heading, Marked, Table
from design_benchmarks.page import COLOURS, Block, Panels, figure, write_page
from design_benchmarks.papers.claims import Claim, verdicts
from design_benchmarks.papers.parametric.reproduction import (
    BUDGETS,
    COMPARED,
    GENERATIONS,
    KEEPING,
    OPTIMUM,
    RATES,
    Reproduction,
)

TITLE = "Genetic algorithms in parametric design: Doherty's thesis beside ours"
_THESIS_RATE = 0.03


def write(found: Reproduction, out: str | Path) -> list[Path]:
    """Write the page, which also draws each search."""
    write_page(out, TITLE, blocks(found) + _plots(found))
    return [Path(out)]


def blocks(found: Reproduction) -> list[Block]:
    """What the mutation rate does to the cube, and the best design that each method finds."""
    seeds, rows = len(next(iter(found.mutation.values()))), []
    for name, finals in found.finals().items():
        objective, goal, optimum = found.objectives[name]
        best = (np.nanmin if goal == "min" else np.nanmax)(list(finals.values()))
        texts = {method: "none" if np.isnan(value) else f"{value:,.5g}" for method, value in finals.items()}
        shown = [Marked(texts[m]) if finals.get(m) == best else texts.get(m) for m in COMPARED]
        rows.append([f"{name}, {goal} {objective}", BUDGETS[name], f"{optimum:,.5g}", *shown])
    return [
        *verdicts(_claims(found), "With the thesis's settings"),
        "The cube has three sides of 0 to 31, and its fitness is its volume. The thesis ran 100 designs with "
        "3% mutation. It found the largest volume three times in 100 generations, and lost it again. Its "
        "code had a sign error, so its curves are left out. A result holds here if it does in most runs.",
        Heading("The cube, and the six problems"),
        "A run lost the largest volume if a later generation lacked it. Last best and last mean are the "
        "final generation's volumes. A budget is in evaluations, and a problem's best method is marked.",
        Table(
            f"The cube after {GENERATIONS} generations of 100 designs, in {seeds} runs",
            ["Variant", "Mutation", "Runs that found it", "Runs that lost it", "Last best", "Last mean"],
            found.mutation_rows(),
        ),
        Table(
            f"The best design found: the median of {seeds} runs, at default settings",
            ["Problem", "Budget", "Best known", *COMPARED],
            rows,
        ),
    ]


def _claims(found: Reproduction) -> list[Claim]:
    runs = len(found.mutation["none", _THESIS_RATE])
    rows = dict(zip(found.mutation, found.mutation_rows(), strict=True))
    (reached, lost), lost_if_kept = rows["none", _THESIS_RATE][2:4], rows["best", _THESIS_RATE][3]
    return [
        Claim(
            f"The genetic algorithm finds the cube's largest volume, {OPTIMUM:,}",
            2 * reached > runs,
            f"in {reached} of {runs} runs",
        ),
        Claim(
            "It loses that design again",
            2 * lost > runs,
            f"in {lost} of {runs} runs, and in {lost_if_kept} if each generation keeps its best design",
        ),
    ]


def _plots(found: Reproduction) -> list[Block]:
    rates, methods = [], []
    for keep, variant in KEEPING.items():
        plot = figure(
            f"{variant}: best (solid) and mean (dotted), averaged over runs", "Generation", "Volume"
        )
        for rate, colour in zip(RATES, COLOURS, strict=False):
            for curve, dash in zip(found.mutation[keep, rate].mean(axis=0), ("solid", "dot"), strict=True):
                name, line = f"{rate:.1%}", {"color": colour, "dash": dash}
                plot.add_scatter(
                    y=curve, x0=1, name=name, legendgroup=name, showlegend=dash == "solid", line=line
                )
        rates.append(plot)
    for name, runs in found.methods.items():
        objective, _, optimum = found.objectives[name]
        plot = figure(
            f"{name}: the median best so far, and the best known (dotted)", "Evaluations", objective
        )
        for method in runs:
            line = {"color": COLOURS[COMPARED.index(method)], "shape": "hv"}
            plot.add_scatter(y=found.median(name, method), x0=1, name=method, mode="lines", line=line)
        methods.append(plot.add_hline(optimum, line_dash="dot", line_width=1))
    return [
        Heading("The effect of the mutation rate"),
        Panels(rates),
        Heading("The methods"),
        Panels(methods),
    ]
