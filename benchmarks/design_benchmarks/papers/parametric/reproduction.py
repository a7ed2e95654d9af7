"""The thesis's experiment on the mutation rate, and a comparison of the methods that it describes."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from design_agents.search import optimize
from design_envs._support.extras import installed
from design_envs._support.progress import Progress, silent
from design_envs.core.arrays import Floats
from design_envs.core.checks import whole_number
from design_envs.core.typed import typed
from design_envs.parametric import load_problem

RATES, GENERATIONS, OPTIMUM = (0.001, 0.01, 0.03, 0.1, 0.3), 100, 31**3
KEEPING = {"none": "As in the thesis", "best": "Keeping the best", "half": "Keeping the better half"}
BUDGETS = {"cube": 1000, "cuboids": 2000, "colour": 1000, "window-size": 40, "window-placement": 400}
BUDGETS |= {"shaded-room": 2000}
COMPARED = ("enumeration", "random-search", "hill-climbing", "stepping", "bisection", "ga", "nsga2", "cma-es")


@dataclass(frozen=True)
class Reproduction:
    mutation: dict[tuple[str, float], Floats]  # by who is kept and the rate: best and mean, by seed
    methods: dict[str, dict[str, Floats]]  # by problem and method: the best so far, by seed
    objectives: dict[str, tuple[str, str, float]]  # by problem: name, direction and optimum

    def mutation_rows(self) -> list[tuple[Any, ...]]:
        rows = []
        for (keep, rate), runs in self.mutation.items():
            best, mean = runs[:, 0], runs[:, 1]
            reached = np.maximum.accumulate(best, axis=1) == OPTIMUM
            lost = (reached & (best < OPTIMUM)).any(axis=1)
            last = round(best[:, -1].mean()), round(mean[:, -1].mean())
            rows.append((KEEPING[keep], f"{rate:.1%}", int(reached[:, -1].sum()), int(lost.sum()), *last))
        return rows

    def finals(self) -> dict[str, dict[str, float]]:
        return {
            name: {method: float(self.median(name, method)[-1]) for method in runs}
            for name, runs in self.methods.items()
        }

    def median(self, name: str, method: str) -> Floats:
        """Over seeds. A run with no feasible design yet counts as the worst."""
        worst = np.inf if self.objectives[name][1] == "min" else -np.inf
        middle = np.median(np.nan_to_num(self.methods[name][method], nan=worst), axis=0)
        return np.where(np.isfinite(middle), middle, np.nan)

    def summary(self) -> dict[str, Any]:
        """The result as plain JSON values."""
        names = ("variant", "mutation_rate", "found", "lost", "last_best", "last_mean")
        mutation = [dict(zip(names, row, strict=True)) for row in self.mutation_rows()]
        return {"mutation": mutation, "median_best": self.finals(), "budgets": BUDGETS}


@typed
def reproduce_thesis(seeds: int = 5, progress: Progress = silent) -> Reproduction:
    """Run each experiment from `seeds` seeds."""
    runs, found = range(whole_number("seeds", seeds, most=1000)), Reproduction({}, {}, {})
    for keep in KEEPING:
        for rate in RATES:
            found.mutation[keep, rate] = np.array([_generations(keep, rate, seed) for seed in runs])
    for done, (name, budget) in enumerate(BUDGETS.items()):
        progress(done, len(BUDGETS))
        problem = load_problem(name)
        optimum = problem.optimum
        if optimum is None:
            optimum = optimize(problem, "enumeration").history.best_so_far()[-1]
        found.objectives[name], found.methods[name] = (*next(iter(problem.objectives.items())), optimum), {}
        unsuited = {"stepping", "bisection"} if len(problem.parameters) > 1 else {"cma-es"}
        unsuited |= set() if installed("pymoo") else {"cma-es"}
        for method in (method for method in COMPARED if method not in unsuited):
            curves = [optimize(problem, method, budget, seed).history.best_so_far() for seed in runs]
            found.methods[name][method] = np.array([np.pad(c, (0, budget - len(c)), "edge") for c in curves])
    return found


def _generations(keep: str, rate: float, seed: int) -> Floats:
    result = optimize("cube", "ga", 32**3, seed, rounds=GENERATIONS, keep=keep, mutation_rate=rate)
    return np.array(result.curves()[1:])
