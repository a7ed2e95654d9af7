"""Two jobs beside one, on one task of the standard suite."""

import tempfile

from design_benchmarks.harness.bench import bench
from timing import Row, seconds


def rows():
    def run(jobs):
        with tempfile.TemporaryDirectory() as out:
            bench(out, "standard", envs=["ShadedRoom-v0"], seeds=8, jobs=jobs)

    two, one = (seconds(lambda jobs=jobs: run(jobs)) for jobs in (2, 1))
    yield Row("`bench` on ShadedRoom-v0, 8 seeds, two jobs", two, "s", "one job", one, 1.7)
