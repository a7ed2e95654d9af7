"""What a benchmark leaves in its folder, and what it prints."""

from collections.abc import Sequence
from pathlib import Path

from design_benchmarks.blocks import Gallery, Heading, Table
from design_benchmarks.harness.results import SCORE_COLUMNS, Result, Skip
from design_benchmarks.page import Block, write_page
from design_benchmarks.reports.boards import group
from design_benchmarks.reports.export import export_table
from design_benchmarks.reports.plots import board_plot, learning_curves, search_curves
from design_benchmarks.reports.tables import Standings, notes
from design_envs._support.files import together
from design_envs.tables import write_csv

_METHOD = (
    "Each table compares agents only on tasks that they all ran. IQM is the interquartile mean of all runs, "
    "and the gap is the mean shortfall from 1. Low and high bound a 95% stratified bootstrap interval, which "
    "with few seeds tends to be too narrow."
)


def blocks(results: Sequence[Result], baselines: Sequence[Result], skipped: Sequence[Skip]) -> list[Block]:
    """For the terminal: each task's scores, the first leaderboard, and what went wrong."""
    standings = Standings([*results, *baselines])
    parts: list[Block] = [standings.task(env) for env in standings.task_names]
    parts += [standings.leaderboard(board) for board in standings.boards[:1] if len(board.tasks) > 1]
    return [*parts, standings.legend(), *notes(results, skipped)]


def report_files(out: Path) -> list[Path]:
    """Every file that `write_reports` may write."""
    names = "leaderboard", "improvement", "abilities", "tasks"
    tables = (out / "tables" / f"{name}.{kind}" for name in names for kind in ("csv", "md", "tex"))
    return [out / "scores.csv", out / "report.html", *tables]


@together()
def write_reports(
    out: Path, results: Sequence[Result], baselines: Sequence[Result], skipped: Sequence[Skip]
) -> list[Path]:
    """`scores.csv`, `report.html`, and each table in three formats under `tables/`."""
    rows = [[getattr(result, name) for name in SCORE_COLUMNS] for result in results]
    write_csv(out / "scores.csv", SCORE_COLUMNS, rows)

    standings = Standings([*results, *baselines])
    leaderboards = [standings.leaderboard(board) for board in standings.boards]
    improvements, abilities = standings.improvements(), standings.abilities()
    first = leaderboards[0] if leaderboards else Table("", ["Agent"], [])
    exported = {"leaderboard": first, "improvement": improvements, "abilities": abilities}
    for name, table in (exported | {"tasks": standings.all_tasks()}).items():
        export_table(table, out / "tables" / name)

    parts: list[Block] = [f"{standings.legend()} Scores are of final policies, undiscounted and not clipped."]
    parts += notes(results, skipped)
    if leaderboards:
        parts += [Heading("Leaderboard"), _METHOD]
    for board, table in zip(standings.boards, leaderboards, strict=True):
        parts += [table, board_plot(standings, board)]
    if improvements.rows:
        parts += [
            Heading("Probability of improvement"),
            "How often a run beats a rival's, on the tasks that both ran.",
        ]
        parts.append(improvements)
    if abilities.rows:
        parts += [Heading("By ability"), abilities]
    for env, own in group(standings.results, "env").items():
        parts += _task_section(standings, env, own)
    write_page(
        out / "report.html", "Benchmark report", [*parts, Heading("Set-up"), _set_up(standings.results)]
    )
    return [out / "scores.csv", out / "report.html", out / "tables"]


def _task_section(standings: Standings, env: str, results: Sequence[Result]) -> list[Block]:
    table, names = standings.task(env), standings.agent_names
    parts: list[Block] = [Heading(table.title), Table("", table.columns, table.rows)]
    parts += [*learning_curves(results, names), *search_curves(results, names)]
    shown = [result for result in results if result.picture and result.agent != "random"]
    oracles = [result for result in shown if result.reads_model and result.score > 0.999]
    optimal = max(oracles, key=lambda result: result.score, default=None)
    pictures = [(optimal.picture, f"The optimal policy ({names[optimal.agent]})")] if optimal else []
    pictures += [(result.picture, names[result.agent]) for result in shown if result not in oracles]
    if pictures:
        parts += [
            "Where each agent, with seed 0, ended the same test episode:",
            Gallery(pictures),
        ]
    return parts


def _set_up(results: Sequence[Result]) -> Table:
    rows = {
        (r.machine, ", ".join(f"{name} {version}" for name, version in r.libraries.items()), r.baseline)
        for r in results
        if r.machine
    }
    return Table("", ["Machine", "Libraries", "Baselines"], sorted(rows))
