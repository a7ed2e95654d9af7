"""The condo paper's reproduction as tables and plots."""

from pathlib import Path
from typing import Any

from plotly.subplots import make_subplots

from design_benchmarks.blocks import Heading, Marked, Note, Table
from design_benchmarks.page import COLOURS, Block, figure, write_page
from design_benchmarks.papers.condo.published import GAMMA, MODELS
from design_benchmarks.papers.condo.reproduction import (
    Q_LEARNING_STEPS,
    REWARDS,
    SOLVERS,
    Reproduction,
    state_name,
)
from design_envs.condo.sources import edmonton

TITLE = "The condo paper, reproduced"


def write(found: Reproduction, out: str | Path) -> list[Path]:
    """Write the page, which also draws the sensitivity studies."""
    write_page(out, TITLE, blocks(found) + _plots(found))
    return [Path(out)]


def blocks(found: Reproduction) -> list[Block]:
    """The paper's Tables 3 and 4 beside ours."""
    states = range(len(found.impacts))
    worst = max(abs(row["ours"] - row["paper"]) for row in found.impacts)
    parts: list[Block] = [
        Heading("Table 3: raw and collective impacts"),
        f"Our collective impact (CI) comes from equation 16. It is at most {worst:.4f} from the printed one.",
        _impacts(found),
        Heading(f"Table 4: each state's action at a discount of {GAMMA}"),
        Note(
            "The paper's pairwise probabilities are not published. We use the product of occurrences, and "
            "fit nothing to Table 4."
        ),
        "The solvers are finite-horizon backward induction (the first of 100 steps), policy iteration, "
        f"modified policy iteration, Q-learning ({Q_LEARNING_STEPS:,} steps, one seed), relative value "
        f"iteration, value iteration and Gauss-Seidel. The planners' back end is {found.backend}. Each cell "
        "is the paper's action / ours, and * marks a difference.",
    ]
    for model, moves in MODELS.items():
        columns = found.policies[model].values()
        rows = [[state_name(s), *(_pair(c["paper"][s], c["ours"][s]) for c in columns)] for s in states]
        parts.append(Table(f"{model}: {moves} back moves", ["State", *SOLVERS], rows))
    agreement = [
        [solver, model, len(states) - len(differ), ", ".join(differ)]
        for solver in SOLVERS
        for model in MODELS
        for differ in [found.policies[model][solver]["differ"]]
    ]
    return [
        *parts,
        Table("Agreement", ["Solver", "Model", f"Of {len(states)}", "States that differ"], agreement),
    ]


def _plots(found: Reproduction) -> list[Block]:
    discount = make_subplots(cols=len(MODELS), shared_yaxes=True, subplot_titles=list(MODELS))
    for column, changes in enumerate(found.discount_changes.values(), 1):
        for (solver, shares), colour in zip(changes.items(), COLOURS, strict=False):
            style = {"name": solver, "legendgroup": solver, "showlegend": column == 1, "marker_color": colour}
            discount.add_bar(x=list(shares), y=list(shares.values()), row=1, col=column, **style)
    figure("States whose action changes as the discount rises by 0.1", "Discount reached", base=discount)
    discount.update_xaxes(dtick=0.1).update_yaxes(tickformat=".0%")

    titles = ["Penalty (paper: −1)", "Start reward (paper: 1)", "End reward (paper: the option's CI)"]
    rewards = make_subplots(cols=len(REWARDS), shared_yaxes=True, subplot_titles=titles)
    for (model, counts), colour in zip(found.reward_changes.items(), COLOURS, strict=False):
        for column, count in enumerate(counts.values(), 1):
            style = {"name": model, "legendgroup": model, "showlegend": column == 1, "marker_color": colour}
            rewards.add_bar(x=[f"{v:g}" for v in count], y=list(count.values()), row=1, col=column, **style)
    figure("States whose action differs from that under the paper's rewards", "Value", base=rewards)
    rewards.update_xaxes(type="category").update_annotations(font_size=13)
    return [
        Heading("Sensitivity to the discount"),
        "The measure is that of the paper's Figures 6 and 7. Relative value iteration takes no discount.",
        discount,
        Heading("Sensitivity to the penalty, and to the start and end rewards"),
        f"One reward varies at a time, under policy iteration at a discount of {GAMMA}. The penalty is what "
        "a masked action pays. The start reward is the CI of Natural_Gas, which a move back to it costs. "
        "The end reward is what E pays.",
        rewards,
    ]


def _impacts(found: Reproduction) -> Table:
    catalogue = edmonton()
    rows = []
    for state, impact in enumerate(found.impacts):
        cost, time_on_market, fuel, warming, ozone, occurrence = catalogue.figures[state].tolist()
        raw: list[Any] = [occurrence, round(cost), time_on_market, round(fuel), warming, ozone]
        rows.append([state_name(state), *raw, impact["paper"], impact["ours"]])
    columns = ["State", "Occ", "CA$", "TOM", "FFC MJ", "GWP t", "ODP mg", "CI paper", "CI ours"]
    return Table("", columns, rows, digits=2)


def _pair(paper: str, ours: str) -> str:
    return f"{paper}/{ours}" if paper == ours else Marked(f"{paper}/{ours}*")
