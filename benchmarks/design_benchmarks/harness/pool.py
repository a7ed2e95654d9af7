"""Spread runs over this machine's cores."""

import contextlib
import functools
from collections.abc import Callable, Generator, Sequence

from design_benchmarks.harness.results import Result, Run
from design_benchmarks.harness.worker import Worker
from design_envs._support.pool import Pool

Report = Callable[[int, Run, int], None]  # the job, its run, and the steps so far


def execute_locally(
    runs: Sequence[Run], jobs: int, patience: float, report: Report
) -> Generator[tuple[Run, Result]]:
    """Each run with its result, as it ends."""
    workers = [Worker(patience) for _ in range(jobs)]

    def work(worker: Worker, run: Run) -> Result:
        on_steps = functools.partial(report, workers.index(worker), run)
        on_steps(0)
        return worker.execute(run, on_steps)

    with contextlib.closing(Pool(workers)) as pool:
        yield from pool.map(work, runs)
