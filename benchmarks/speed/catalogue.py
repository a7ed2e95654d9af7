"""CondoBrief-v0 and MOCondo-v0, `select`, and how loading and stepping grow with the catalogue."""

import functools
import subprocess
import sys
import tempfile
import tracemalloc
from collections.abc import Callable, Iterator
from pathlib import Path

import gymnasium

from design_envs.condo.synthetic import synthetic
from design_envs.condo.template import write_catalogue
from timing import BATCH_GOALS, Row, batch_row, batch_steps, race, seconds, single_row

# Ten times the catalogue may cost about ten times as much.
LINEAR = 1 / 12


def rows() -> Iterator[Row]:
    yield single_row("CondoBrief-v0")
    yield batch_row("CondoBrief-v0", 1024, wide=True)
    yield single_row("MOCondo-v0")
    for size in BATCH_GOALS:
        yield batch_row("MOCondo-v0", size)
    with tempfile.TemporaryDirectory() as folder:
        shapes = (100, 20), (1000, 20), (100, 200)
        files = [write_catalogue(synthetic(*shape, seed=7), Path(folder, f"{shape}.csv")) for shape in shapes]
        yield select_row(*files[1])
        yield from growth_rows("1,000 × 20", files[1], files[0])
        yield from growth_rows("100 × 200", files[2], files[0])


def select_row(catalogue: Path, exclusions: Path) -> Row:
    script = "import sys; from design_benchmarks.cli import main; sys.exit(main())"
    command = [
        sys.executable,
        "-c",
        script,
        "select",
        catalogue,
        "--exclusions",
        exclusions,
        "--budget",
        "16e6",
    ]
    taken = seconds(lambda: subprocess.run(command, check=True, capture_output=True))
    return Row("`select` on 1,000 × 20 options with a budget, the whole command", taken, "s", "Limit", 10, 1)


def growth_rows(label: str, large: list[Path], small: list[Path]) -> Iterator[Row]:
    makers = [
        functools.partial(
            gymnasium.make_vec, "DesignEnvs/CondoBrief-v0", 16, catalogue=path, exclusions=pairs
        )
        for path, pairs in (large, small)
    ]
    steps = race(*(batch_steps(make(), 4, 16, 1000) for make in makers))
    figures = {
        ("load", "s"): race(*makers, rounds=3),
        ("memory", "MB"): list(map(peak_megabytes, makers)),
        ("a step of 16", "ms"): steps,
    }
    for (work, unit), (ours, peer) in figures.items():
        yield Row(f"CondoBrief-v0 on {label} options, {work}", ours, unit, "100 × 20 options", peer, LINEAR)


def peak_megabytes(make: Callable[[], gymnasium.vector.VectorEnv]) -> float:
    tracemalloc.start()
    make().reset()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6
