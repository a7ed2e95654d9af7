"""The condo paper's reproduction as tables and plots."""

from pathlib import Path
from typing import Any

from design_benchmarks.blocks import Heading, Marked, Note, Table
from design_benchmarks.page import Block, Panels, figure, write_page
from design_benchmarks.papers.claims import Claim, verdicts
from design_benchmarks.papers.condo.published import GAMMA, MODELS
from design_benchmarks.papers.condo.reproduction import (
    Q_LEARNING_STEPS,
    SOLVERS,
    Reproduction,
    state_name,
)
from design_envs.condo.sources import edmonton

TITLE = "The condo paper, reproduced"
_ACTIONS = (
    "A state is the option on the table. F accepts it and goes forward to the next component, W swaps it for "
    "another of the same component, B goes back one component, and E accepts it as the last choice. That is "
    "the paper's model M1. In M2, B1 to B5 go back that many components."
)
_METRICS = (
    "Occ is how often an option occurs in the listings, CA$ its cost, and TOM its change to the time on the "
    "market. FFC is fossil fuel consumption, GWP global warming potential, and ODP ozone depletion "
    "potential. CI, the collective impact, joins them into the option's reward, by equation 16."
)
_SOLVER_NAMES = {
    "FHBI": "finite-horizon backward induction",
    "PI": "policy iteration",
    "MPI": "modified policy iteration",
    "RVI": "relative value iteration",
    "VI": "value iteration",
    "GSVI": "Gauss-Seidel value iteration",
}
_REWARD_TITLES = {
    "penalty": "The penalty (paper: −1)",
    "start_reward": "The start reward (paper: 1)",
    "end_reward": "The end reward (paper: the option's CI)",
}
_PRINTED_PRECISION = 0.01


def write(found: Reproduction, out: str | Path) -> list[Path]:
    """Write the page, which also draws the sensitivity studies."""
    write_page(out, TITLE, blocks(found) + _plots(found))
    return [Path(out)]


def blocks(found: Reproduction) -> list[Block]:
    """The paper's Tables 3 and 4 beside ours."""
    states = range(len(found.impacts))
    agreed = [len(states) - len(own["PI"]["differ"]) for own in found.policies.values()]
    remark = f"Policy iteration gives the printed action in {min(agreed)} of {len(states)} states."
    parts: list[Block] = [
        *verdicts(_claims(found), "In the paper's own model", remark),
        _ACTIONS,
        Heading("Table 3: raw and collective impacts"),
        _METRICS,
        _impacts(found),
        Heading(f"Table 4: each state's action at a discount of {GAMMA}"),
        Note(
            "The paper's pairwise probabilities are not published. We use the product of occurrences, and "
            "fit nothing to Table 4."
        ),
        "; ".join(f"{short} is {name}" for short, name in _SOLVER_NAMES.items())
        + ". FHBI shows the first of "
        f"100 steps, and Q-learning has {Q_LEARNING_STEPS:,} steps and one seed. The planners' back end is "
        f"{found.backend}. Each cell is the paper's action / ours, and * marks a difference.",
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


def _claims(found: Reproduction) -> list[Claim]:
    worst = max(abs(row["ours"] - row["paper"]) for row in found.impacts)
    columns = [column for own in found.policies.values() for column in own.values()]
    same = [len(found.impacts) - len(column["differ"]) for column in columns]
    alike = all(
        own[s]["ours"] == own["PI"]["ours"] for own in found.policies.values() for s in ("MPI", "VI", "GSVI")
    )
    restricted, free = found.policies.values()
    changed = [solver for solver in _SOLVER_NAMES if restricted[solver]["ours"] != free[solver]["ours"]]
    return [
        Claim(
            "Equation 16 gives Table 3's collective impacts",
            worst <= _PRINTED_PRECISION,
            f"at most {worst:.4f} from the printed value, which has two decimals",
        ),
        Claim(
            "Each solver gives Table 4's action in every state",
            min(same) == len(found.impacts),
            f"{min(same)} to {max(same)} of {len(found.impacts)} states agree, by solver",
        ),
        Claim(
            "Policy iteration, value iteration and their variants find one policy",
            alike,
            f"PI, MPI, VI and GSVI {'agree' if alike else 'do not agree'} in both models",
        ),
        Claim(
            "Free back moves change no planner's policy",
            not changed,
            f"M1 and M2 differ for {', '.join(changed) or 'no planner'}",
        ),
    ]


def _plots(found: Reproduction) -> list[Block]:
    discount, rewards = [], []
    for model, changes in found.discount_changes.items():
        plot = figure(
            f"{model}: states whose action changes as the discount rises by 0.1", "Discount reached"
        )
        for solver, shares in changes.items():
            plot.add_bar(x=list(shares), y=list(shares.values()), name=solver)
        discount.append(plot.update_xaxes(dtick=0.1).update_yaxes(tickformat=".0%"))
    for reward, title in _REWARD_TITLES.items():
        plot = figure(title, "Value", "States whose action changes", 320)
        for model, counts in found.reward_changes.items():
            plot.add_bar(
                x=[f"{value:g}" for value in counts[reward]], y=list(counts[reward].values()), name=model
            )
        rewards.append(plot.update_xaxes(type="category"))
    return [
        Heading("Sensitivity to the discount"),
        "The measure is that of the paper's Figures 6 and 7. Relative value iteration takes no discount.",
        Panels(discount),
        Heading("Sensitivity to the penalty, and to the start and end rewards"),
        f"One reward varies at a time, under policy iteration at a discount of {GAMMA}. The penalty is what "
        "a masked action pays. The start reward is the CI of Natural_Gas, which a move back to it costs. "
        "The end reward is what E pays.",
        Panels(rewards),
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
