"""The best known form of each held-out site of the larger levels.

`python -m design_envs.shading.massing LEVEL RUNS SWEEPS SEED [SET ...]` searches for better ones.
"""

import functools
import json
from pathlib import Path

import numpy as np

from design_envs.shading.massing.search import Found

FILE = Path(__file__).parents[1] / "data" / "massing-best-v1.json"


@functools.cache
def best_known(level: str) -> dict[int, Found]:
    """By the site's number."""
    rows = json.loads(FILE.read_text("utf-8"))
    return {row["site"]: Found(np.array(row["form"]), row["worth"]) for row in rows if row["level"] == level}


def write_best_known(levels: dict[str, dict[int, Found]]) -> None:
    """Replace the file, with a line for each site."""
    rows = [
        json.dumps(
            {"level": level, "site": site, "worth": worth, "form": form.tolist()}, separators=(",", ":")
        )
        for level, sites in levels.items()
        for site, (form, worth) in sorted(sites.items())
    ]
    FILE.write_text("[\n" + ",\n".join(rows) + "\n]\n", "utf-8")
