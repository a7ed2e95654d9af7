"""The condo environments, one at a time and in batches, and a warm start."""

import subprocess
import sys

from timing import BATCH_GOALS, Row, batch_row, race, single_row

START = "import gymnasium, design_envs; e = gymnasium.make('DesignEnvs/Condo-v0'); e.reset(); e.step(0)"


def rows():
    for name in "Condo-v0", "CondoPaper-v0":
        for options in {}, {"moves": "free"}:
            yield single_row(name, **options)
            for size in BATCH_GOALS:
                yield batch_row(name, size, **options)
    ours, bare = race(*(lambda code=code: run(code) for code in (START, "import gymnasium")), rounds=7)
    yield Row("Condo-v0, warm start", ours, "s", "import gymnasium", bare, 1 / 6)


def run(code):
    subprocess.run([sys.executable, "-c", code], check=True)
