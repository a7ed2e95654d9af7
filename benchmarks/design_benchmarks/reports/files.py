"""What a benchmark leaves in its folder, and what it prints."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from design_benchmarks.blocks import Table
from design_benchmarks.harness.results import SCORE_COLUMNS, Result, Skip
from design_benchmarks.page import Block, write_page
from design_benchmarks.reports import tables
from design_benchmarks.reports.answer import answer
from design_benchmarks.reports.curves import THRESHOLDS, area_under_curve, steps_to
from design_benchmarks.reports.export import export_table
from design_benchmarks.reports.sections import page_blocks
from design_benchmarks.reports.standings import Standings
from design_envs._support.files import together
from design_envs.tables import write_csv

_FIELDS = [*SCORE_COLUMNS, "score_error", "feasible", "allowance", "revision", "suite", "suite_version"]
_FIELDS += ["greedy_return", "shifted_score"]


def blocks(results: Sequence[Result], baselines: Sequence[Result], skipped: Sequence[Skip]) -> list[Block]:
    """For the terminal: each task's scores, the first leaderboard, what went wrong, and the answer."""
    standings = Standings([*results, *baselines])
    shown = [tables.task_scores(standings, env) for env in standings.by_task]
    shown += [tables.leaderboard(standings, board) for board in standings.boards[:1] if len(board.tasks) > 1]
    notes = tables.notes(results, baselines, skipped)
    return [*map(tables.without_empty_columns, shown), standings.legend(), *notes, answer(standings)]


def report_files(out: Path) -> list[Path]:
    """All that `write_reports` writes."""
    exports = (out / "tables" / f"{name}.{suffix}" for name in _EXPORTS for suffix in ("csv", "md", "tex"))
    return [out / "scores.csv", out / "report.html", *exports]


@together()
def write_reports(
    out: Path, results: Sequence[Result], baselines: Sequence[Result], skipped: Sequence[Skip]
) -> list[Path]:
    """`scores.csv`, `report.html`, and each table in three formats under `tables/`."""
    columns = [*_FIELDS, "auc", *(f"steps_to_{threshold}" for threshold in THRESHOLDS)]
    write_csv(out / "scores.csv", columns, map(_score_row, results))
    standings = Standings([*results, *baselines])
    for name, make in _EXPORTS.items():
        export_table(make(standings), out / "tables" / name)
    parts = page_blocks(standings, tables.notes(results, baselines, skipped))
    write_page(out / "report.html", "Benchmark report", list(parts))
    return [out / "scores.csv", out / "report.html", out / "tables"]


def _score_row(result: Result) -> list[object]:
    steps = (steps_to(result, threshold) for threshold in THRESHOLDS)
    return [*(getattr(result, name) for name in _FIELDS), area_under_curve(result), *steps]


def _first_leaderboard(standings: Standings) -> Table:
    return (
        tables.leaderboard(standings, standings.boards[0]) if standings.boards else Table("", ["Agent"], [])
    )


_EXPORTS: dict[str, Callable[[Standings], Table]] = {
    "overview": tables.overview,
    "leaderboard": _first_leaderboard,
    "improvement": tables.improvements,
    "abilities": tables.abilities,
    "tasks": partial(tables.of_all_tasks, make=tables.task_scores),
    "efficiency": partial(tables.of_all_tasks, make=tables.efficiency),
    "briefs": partial(tables.of_all_tasks, make=tables.each_brief),
}
