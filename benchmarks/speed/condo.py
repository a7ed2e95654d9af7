"""The condo environments, one at a time and in batches, and warm starts: theirs and the slowest."""

import subprocess
import sys

from design_envs import env_ids
from timing import BATCH_GOALS, Row, batch_row, race, single_row

START = "import gymnasium, design_envs; e = gymnasium.make({!r}); e.reset(); e.step(e.action_space.sample())"


def rows():
    for name in "Condo-v0", "CondoPaper-v0":
        for options in {}, {"moves": "free"}:
            yield single_row(name, **options)
            for size in BATCH_GOALS:
                yield batch_row(name, size, **options)
    programs = ["import gymnasium", *map(START.format, env_ids())]
    bare, *starts = race(*(lambda code=code: run(code) for code in programs), rounds=4)
    by_id = dict(zip(env_ids(), starts, strict=True))
    for env_id in "DesignEnvs/Condo-v0", max(by_id, key=by_id.get):
        yield Row(f"{env_id.split('/')[1]}, warm start", by_id[env_id], "s", "import gymnasium", bare, 1 / 6)


def run(code):
    subprocess.run([sys.executable, "-c", code], check=True)
