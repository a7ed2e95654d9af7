"""The design-thinking environments, the log readers and the study.

The study with its networks takes minutes, so it is timed only by `python benchmarks/speed/fbs.py`.
"""

import subprocess
import sys
import tempfile
from collections.abc import Iterator
from datetime import datetime, timedelta
from pathlib import Path

from design_envs.fbs.synthetic import ACTIONS, synthetic_logs
from timing import BATCH_GOALS, Row, batch_row, seconds, single_row

PAYLOAD = '{"Type": "Wall", "Building": 1, "ID": 2, "Coordinates": [{"x": 0.5, "y": -12.25, "z": 1}]}'
# The child reports its own peak: a forked process's `ru_maxrss` starts at its parent's.
READ = """
import re, sys
from design_envs.fbs.readers import read_logs
logs = read_logs(sys.argv[1])
assert len(logs.code("six")) and sum(row.times for row in logs.tally("six")) == int(sys.argv[2])
print(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1])
"""
COMMAND = "import sys; from design_benchmarks.cli import main; sys.exit(main())"


def events(count: int) -> Iterator[tuple[int, datetime, str]]:
    start = datetime(2021, 3, 4)
    return (
        (row, start + timedelta(seconds=3 * row), ACTIONS[row * row % 11 % len(ACTIONS)])
        for row in range(count)
    )


def write_energy3d(folder: Path, count: int, files: int) -> None:
    stream = events(count)
    for number in range(files):
        path = folder / f"person {number // 10}" / f"{number}.json"
        path.parent.mkdir(parents=True, exist_ok=True)
        records = (
            f'{{"Timestamp": "{time}", "File": "house.ng3", "{action}": {PAYLOAD}}}'
            for _, (_, time, action) in zip(range(count // files), stream, strict=False)
        )
        path.write_text('{\n"Activities": [\n' + ",\n".join(records) + "]\n}")


def write_table(folder: Path, count: int) -> None:
    with (folder / "log.csv").open("w") as file:
        file.write("designer;action;time\n")
        file.writelines(
            f"person {row % 500};{action};{time:%d/%m/%Y %H:%M:%S}\n" for row, time, action in events(count)
        )


def write_onshape(folder: Path, count: int) -> None:
    with (folder / "trail.csv").open("w") as file:
        file.write(",Event Time,Document,Tab,User,Description\n")
        for row, time, _ in events(count):
            backwards = datetime(2022, 1, 1) - (time - datetime(2021, 3, 4))
            file.write(
                f"{row},{backwards},Bracket,Studio 1,user{row % 50}@example.com,Edit : Sketch {row % 997}\n"
            )


def reading_rows(count: int = 1_000_000) -> Iterator[Row]:
    """Each in a new process, with its start and imports."""
    writers = {
        "one Energy3D log": lambda folder, count: write_energy3d(folder, count, 1),
        "2,000 Energy3D logs": lambda folder, count: write_energy3d(folder, count, 2_000),
        "a plain table": write_table,
        "an Onshape trail": write_onshape,
    }
    for name, write in writers.items():
        for size in (2_000, count):  # the first fills numba's cache
            with tempfile.TemporaryDirectory() as folder:
                write(Path(folder), size)
                printed: list[bytes] = []
                command = [sys.executable, "-c", READ, folder, str(size)]
                took = seconds(lambda c=command, p=printed: p.append(subprocess.check_output(c)))
        work = f"Read and code {count:,} actions in {name}"
        yield Row(work, took, "s", "the limit", 10, 1)
        yield Row(f"{work}, memory", int(printed[0]) / 1024, "MB", "the limit", 1_000, 1)


def study_row(networks: bool) -> Row:
    """The whole command, from its start to the written page, with transfer to the campus cohort."""
    with tempfile.TemporaryDirectory() as folder:
        for name in ("home", "campus"):
            synthetic_logs(name).write(Path(folder, f"{name}.csv"))
        command = [sys.executable, "-c", COMMAND, "logs", "home.csv", "--target", "campus.csv"]

        def run(*options: str) -> None:
            subprocess.run([*command, *options], cwd=folder, check=True, stdout=subprocess.DEVNULL)

        run("--no-networks")  # fills numba's cache
        took = seconds(lambda: run("--networks" if networks else "--no-networks"))
    work = f"`logs` on the synthetic home cohort, {'with' if networks else 'without'} networks"
    return Row(work, took, "s", "the limit", 300 if networks else 20, 1)


def rows() -> Iterator[Row]:
    for name in ("FBS-v0", "FBSAssist-v0"):
        yield single_row(name)
        yield from (batch_row(name, size) for size in BATCH_GOALS)
    yield from reading_rows()
    yield study_row(networks=False)


if __name__ == "__main__":
    print(study_row(networks=True))
