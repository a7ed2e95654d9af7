"""Anneal a level's held-out sites again, print what that gains, and keep any better form."""

import sys

from design_envs.shading.massing.best_known import best_known, write_best_known
from design_envs.shading.massing.levels import LEVELS
from design_envs.shading.massing.search import anneal
from design_envs.shading.tasks.massing import Massing

if __name__ == "__main__":
    level, (runs, sweeps, seed) = sys.argv[1], map(int, sys.argv[2:5])
    task, known = Massing(level), best_known(level)
    for brief in (
        brief for split in sys.argv[5:] or ("validation", "test", "shifted") for brief in task.briefs[split]
    ):
        found = anneal(task.data.model, task.site(brief), task.data.to_place, runs, sweeps, seed)
        old = known.get(brief, found)
        print(brief, old.worth, found.worth, flush=True)
        known[brief] = max(old, found, key=lambda each: each.worth)
        write_best_known({name: best_known(name) for name in LEVELS})
