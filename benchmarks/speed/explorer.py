"""`design-envs explore`, from the file to the page, in a process of its own."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from design_envs.shading import Building, write_designs
from timing import Row

COMMAND = "import sys; from design_benchmarks.cli import main; sys.exit(main())"
WRITE = "import sys, explorer; explorer.write_sample(sys.argv[1], int(sys.argv[2]))"


def write_sample(path: str, size: int) -> None:
    building = Building()
    write_designs(
        path, building, building.numbered(np.random.default_rng(1).permutation(len(building))[:size])
    )


def run(table: Path, page: Path) -> tuple[float, float]:
    """Seconds, and the peak of memory in MB."""
    began = time.perf_counter()
    arguments = [sys.executable, "-c", COMMAND, "explore", table, "--out", page]
    with subprocess.Popen(arguments, stdout=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise RuntimeError(f"explore failed on {table}")
    return time.perf_counter() - began, usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e6 / 1024)


def rows() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder:
        table, page = Path(folder, "designs.csv"), Path(folder, "page.html")
        for size, limit in ((5000, 10), (len(Building()), 60)):
            # A child's peak starts from its parent's, so another process writes the table.
            subprocess.run(
                [sys.executable, "-c", WRITE, table, str(size)], cwd=Path(__file__).parent, check=True
            )
            seconds, memory = run(table, page)
            work = f"explore, {size:,} designs"
            yield Row(f"{work}, file to page", seconds, "s", "the limit", limit, 1)
            yield Row(f"{work}, peak memory", memory, "MB", "the limit", 2000, 1)
            yield Row(f"{work}, page", page.stat().st_size / 1e6, "MB", "the limit", 15, 1)
