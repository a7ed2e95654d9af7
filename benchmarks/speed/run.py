"""Time the package beside its peers, on one thread, and print a Markdown table.

python benchmarks/speed/run.py [AREA ...]
"""

import importlib
import os
import sys
from pathlib import Path

for variable in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"):
    os.environ[variable] = "1"

AREAS = sorted({path.stem for path in Path(__file__).parent.glob("*.py")} - {"run", "timing"})


def figure(value: float | None, unit: str) -> str:
    if value is None:
        return ""
    rounded = float(f"{value:.3g}")
    return f"{rounded:,.0f} {unit}" if rounded >= 100 else f"{rounded:g} {unit}"


def main(areas: list[str]) -> int:
    if unknown := set(areas) - set(AREAS):
        sys.exit(f"no area is called {min(unknown)}; choose from {', '.join(AREAS)}")
    print("| Work | Ours | Peer | Its figure | Ratio | Goal |\n| --- | ---: | --- | ---: | ---: | ---: |")
    misses = 0
    for area in areas or AREAS:
        for row in importlib.import_module(area).rows():
            missed = row.goal is not None and bool(row.ratio < row.goal)
            misses += missed
            goal = "" if row.goal is None else f"{row.goal:.3g}×" + " missed" * missed
            ratio = figure(row.ratio, "×").replace(" ", "")
            cells = (
                row.work,
                figure(row.ours, row.unit),
                row.peer_name,
                figure(row.peer, row.unit),
                ratio,
                goal,
            )
            print(f"| {' | '.join(cells)} |", flush=True)
    return int(misses > 0)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
