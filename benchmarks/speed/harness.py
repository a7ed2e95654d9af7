"""Two jobs beside one, on the standard suite's first task."""

import tempfile

from design_benchmarks.harness.bench import bench
from timing import Row, seconds


def rows():
    def run(jobs):
        with tempfile.TemporaryDirectory() as out:
            bench(out, "standard", envs=["Condo-v0"], seeds=10, jobs=jobs)

    two, one = (seconds(lambda jobs=jobs: run(jobs)) for jobs in (2, 1))
    yield Row("bench on Condo-v0, 10 seeds, two jobs", two, "s", "one job", one, 1.7)
