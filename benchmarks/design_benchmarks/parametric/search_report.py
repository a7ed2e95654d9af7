"""What a search found, as tables and plots."""

import itertools
from pathlib import Path
from typing import Any

import numpy as np

from design_agents.search import Result
from design_benchmarks.blocks import Answer, Note, Table, counted, digits_to_tell_apart, listed
from design_benchmarks.page import COLOURS, Block, Panels, figure, label, write_page
from design_envs._support.text import short_figure
from design_envs.core.canvas import MUTED

MOST_POINTS, MOST_OBJECTIVES, FRONT_ROWS = 5000, 4, 12


def files(out: str | Path) -> list[Path]:
    """The table of designs, and the page beside it."""
    return [Path(out), Path(out).with_suffix(".html")]


def write(result: Result, out: str | Path, title: str = "A search") -> list[Path]:
    """Write the designs to a CSV file, and a page beside it."""
    table, page = files(out)
    result.history.write_csv(table)
    write_page(page, title, blocks(result) + _plots(result))
    return [table, page]


def blocks(result: Result) -> list[Block]:
    """How the search ended, and its best design or some of its front."""
    history, problem, front = result.history, result.history.problem, result.front
    spent = f"{result.method} evaluated {len(history.genes):,} designs; {result.ending}."
    parts: list[Block] = [Answer(f"{_outcome(result)} {spent}")]
    if result.recovered:
        parts.append(f"It resumed with {result.recovered:,} saved results.")
    parts += [Note(f"{count:,} failed: {error}") for error, count in list(result.errors.items())[:3]]
    if len(result.errors) > 3:
        parts.append(Note(f"{sum(list(result.errors.values())[3:]):,} more failed in other ways."))
    if not front:
        return [
            *parts,
            _design("The nearest", history.designs(history.violations.argmin(0, keepdims=True))[0]),
        ]
    if len(problem.objectives) == 1:
        known = (
            [] if problem.optimum is None else [f"Optimum ({problem.optimum_kind}): {problem.optimum:,.6g}"]
        )
        return [*parts, _design("The best design", front[0]), *known]
    front.sort(key=lambda design: design["figures"][problem.figures[0]])
    shown = [front[place] for place in np.unique(np.linspace(0, len(front) - 1, FRONT_ROWS).astype(int))]
    inputs = list(problem.parameters) if len(problem.parameters) <= 6 else []
    rows = [
        [*(design["figures"][name] for name in problem.objectives), *map(design["parameters"].get, inputs)]
        for design in shown
    ]
    title = f"{len(shown)} of the {len(front):,} designs that no other beats"
    figures = list(zip(*rows, strict=True))[: len(problem.objectives)]
    digits = digits_to_tell_apart(*figures, fewest=2, most=8)
    return [*parts, Table(title, [*problem.objectives, *inputs], rows, digits)]


def _outcome(result: Result) -> str:
    problem, front = result.history.problem, result.front
    if not front:
        return "No design kept every limit."
    values = {name: [design["figures"][name] for design in front] for name in problem.objectives}
    if len(values) > 1:
        spans = (
            f"{name} from {short_figure(min(own))} to {short_figure(max(own))}"
            for name, own in values.items()
        )
        designs = counted(len(front), "design")
        return f"Found {designs} that no other beats, with {listed(spans, MOST_OBJECTIVES)}."
    ((name, (best, *_)),) = values.items()
    settings = (f"{parameter} {_shown(value)}" for parameter, value in front[0]["parameters"].items())
    return f"The best design found has {name} {best:,.6g}, at {listed(settings)}."


def _shown(value: Any) -> str:
    return f"{value:,.6g}" if isinstance(value, float) else str(value)


def _design(title: str, design: dict[str, Any]) -> Table:
    rows = [
        (kind.removesuffix("s"), name, _shown(value))
        for kind, values in design.items()
        for name, value in values.items()
    ]
    return Table(title, ["Kind", "Name", "Value"], rows)


def _plots(result: Result) -> list[Block]:
    """Best and mean fitness against evaluations and, with several objectives, their trade-offs."""
    history, names = result.history, list(result.history.problem.objectives)[:MOST_OBJECTIVES]
    parts = []
    for objective, name in enumerate(names):
        spent, best, mean = result.curves(objective)
        some = _some(len(spent))
        plot = figure(f"The search: {name}", "Evaluations", name)
        curves = {"Best so far": history.best_so_far(objective)[spent - 1]}
        for title, values in (curves | {"Best of the round": best, "Mean of the round": mean}).items():
            style = {"mode": "lines+markers" if len(some) < 60 else "lines"}
            width = 4 if title in curves else 1.5
            plot.add_scatter(x=spent[some], y=values[some], name=title, line_width=width, **style)
        parts.append(plot)
    feasible, front = np.flatnonzero(history.violations == 0), np.flatnonzero(history.non_dominated())
    for x, y in itertools.combinations(range(len(names)), 2):
        plot = figure(f"{names[y]} against {names[x]}", names[x], names[y], 460)
        for title, rows, colour, size in (
            ("Evaluated", feasible, MUTED, 3),
            ("Unbeaten", front, COLOURS[1], 5),
        ):
            points, marker = history.figures[rows[_some(len(rows))]], {"color": colour, "size": size}
            plot.add_scatter(x=points[:, x], y=points[:, y], name=label(title), mode="markers", marker=marker)
        parts.append(plot)
    return [Panels(parts)]


def _some(count: int) -> Any:
    return np.unique(np.linspace(0, count - 1, min(count, MOST_POINTS)).astype(int))
