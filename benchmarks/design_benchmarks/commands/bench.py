"""`design-envs bench`."""

import dataclasses
from pathlib import Path
from typing import Annotated

from typer import Option

from design_benchmarks.terminal import JsonOption, show, show_json


def bench_command(
    out: Annotated[Path, Option(help="The folder for scores.csv and report.html.")],
    suite: Annotated[str, Option(help="A suite from `design-envs list`.")] = "quick",
    env: Annotated[
        list[str] | None, Option(help="An environment, in place of the suite's. Repeatable.")
    ] = None,
    agent: Annotated[list[str] | None, Option(help="An agent, in place of the suite's. Repeatable.")] = None,
    seeds: Annotated[int | None, Option(help="Runs of each agent.", show_default="the suite's")] = None,
    steps: Annotated[int | None, Option(help="Each learner's budget.", show_default="as tuned")] = None,
    jobs: Annotated[int, Option(help="Runs at a time.")] = 1,
    as_json: JsonOption = False,
) -> None:
    """Train agents, and score them against each task's optimum."""
    from design_benchmarks.harness.bench import bench
    from design_benchmarks.harness.report import summary

    done = bench(out, suite, env or (), agent or (), seeds, steps, jobs)
    if as_json:
        show_json(dataclasses.asdict(done) | {"skipped": [skip._asdict() for skip in done.skipped]})
    else:
        show([*summary(done.results, done.skipped), "", f"Wrote {done.scores_path} and {done.report_path}"])
    if failures := [result for result in done.results if result.failed]:
        raise ValueError(
            f"{len(failures)} of {len(done.results)} runs failed, the first with {failures[0].note}"
        )
