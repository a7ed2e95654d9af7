"""`design-envs bench` and `design-envs report`."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from design_benchmarks.commands.options import named_values
from design_benchmarks.harness.worker import TIMEOUT
from design_benchmarks.terminal import JsonOption, show_result, telling_how_files_are_read

if TYPE_CHECKING:
    from design_benchmarks.harness.bench import Benchmark

BaselinesOption = Annotated[
    bool | None, Option(help="Compare with our shipped runs.", show_default="if an agent is not one of ours")
]
SuiteOption = Annotated[
    str | None, Option(help="quick, standard, challenge, or your own FILE.toml.", show_default="quick")
]
EnvsOption = Annotated[list[str] | None, Option(help="An environment, in place of the suite's. Repeatable.")]
StepsOption = Annotated[
    int | None, Option(help="Each learner's budget of steps.", show_default="the suite's")
]
JobsOption = Annotated[int, Option(help="Runs at a time on this machine; -1 is one a core.")]
RayOption = Annotated[str | None, Option(help="The address of a Ray cluster to run on.")]
TimeoutOption = Annotated[float, Option(help="Seconds without a step, after which a run has hung.")]
SettingOption = Annotated[list[str] | None, Option(metavar="NAME=VALUE", help="For the agent. Repeatable.")]
DependsOnOption = Annotated[
    list[Path] | None,
    Option(help="A file or folder that runs read through another process or a compiled library. Repeatable."),
]


@telling_how_files_are_read()
def bench_command(
    out: Annotated[Path, Option(help="The folder for the runs, scores.csv and report.html.")],
    suite: SuiteOption = None,
    env: EnvsOption = None,
    agent: Annotated[
        list[str] | None,
        Option(help="NAME, file.py:Class or module:Class, in place of the suite's. Repeatable."),
    ] = None,
    seeds: Annotated[int | None, Option(help="Runs of each agent.", show_default="the suite's")] = None,
    steps: StepsOption = None,
    jobs: JobsOption = 1,
    ray: RayOption = None,
    timeout: TimeoutOption = TIMEOUT,
    setting: SettingOption = None,
    depends_on: DependsOnOption = None,
    baselines: BaselinesOption = None,
    as_json: JsonOption = False,
) -> None:
    """Train agents, and score them against each task's optimum. The same command resumes."""
    from design_benchmarks.harness.bench import bench

    chosen = suite, env or (), agent or (), seeds, steps
    done = bench(
        out, *chosen, jobs, ray, timeout, baselines, named_values("--setting", setting), depends_on or ()
    )
    _show(done, as_json, *([f"Reused {done.reused} of {len(done.results)} runs."] if done.reused else []))
    if failed := [result for result in done.results if result.failed]:
        raise ValueError(
            f"{len(failed)} of {len(done.results)} runs failed, the first with: {failed[0].note}"
        )


def report_command(
    folders: Annotated[list[Path], Argument(help="Folders that bench wrote.")],
    out: Annotated[
        Path | None, Option(help="The folder for the report.", show_default="the one given")
    ] = None,
    baselines: BaselinesOption = None,
    as_json: JsonOption = False,
) -> None:
    """Rebuild a benchmark's report from its runs, or merge several benchmarks into one."""
    from design_benchmarks.harness.bench import report

    _show(report(folders, out, baselines), as_json)


def _show(done: Benchmark, as_json: bool, *remarks: str) -> None:
    from design_benchmarks.reports.files import blocks

    shown = [] if as_json else blocks(done.results, done.baselines, done.skipped)
    show_result(done.summary(), [*shown, *remarks, *done.remarks], done.written, as_json)
