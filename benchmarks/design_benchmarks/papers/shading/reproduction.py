"""The search of Chen, Janssen and Schlueter (2015), scored against the true Pareto front."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from design_agents.search import NSGA2, History, building_problem
from design_benchmarks.explorer import Exploration
from design_benchmarks.papers.shading.findings import Finding, check_findings, paper_analysis
from design_benchmarks.reports.statistics import Sample, interquartile_mean
from design_envs._support.extras import installed
from design_envs._support.progress import Progress, silent
from design_envs.core.arrays import Floats, Ints
from design_envs.core.checks import whole_number
from design_envs.core.typed import typed
from design_envs.shading import Building, Front, true_front
from design_envs.shading.assumptions import Changes
from design_envs.shading.tasks.shading_ga import PAPER_SETTING

POPULATION, GENERATIONS = 100, 50
EVALUATIONS = POPULATION * GENERATIONS
ANALYSED_RUNS = 20
PAPER = "The paper's NSGA-II"
# What is measured of each run, and the most that it can be. All but the first are percentages.
MEASURES = {"distinct_buildings": EVALUATIONS, "hypervolume": 100, "front_found": 100, "truly_optimal": 100}


@dataclass(frozen=True)
class Reproduction:
    building: Building
    front: Front
    designs: Ints  # the genes of all that the paper's search evaluated, on the first seed
    runs: dict[str, Floats]  # for each method: a row for each seed, and a column for each of MEASURES
    curves: dict[str, Floats]  # for each method: the mean percent of the hypervolume after each generation
    analysis: Exploration  # the paper's clusters and exemplars of `designs`
    findings: list[Finding]

    def summary(self) -> dict[str, Any]:
        """The figures, as plain JSON values. A measure is an interquartile mean and its 95% interval."""
        return {
            "designs": len(self.building),
            "front": {
                "buildings": len(self.front.genes),
                "points": len(self.front.points),
                "hypervolume": self.front.hypervolume,
            },
            "seeds": len(self.runs[PAPER]),
            "methods": {
                method: {
                    name: interquartile_mean(Sample(seeds[:, None], scale=(0, most)))
                    for (name, most), seeds in zip(MEASURES.items(), runs.T, strict=True)
                }
                for method, runs in self.runs.items()
            },
            "analysis": self.analysis.summary(),
            "findings": [
                {
                    "claim": finding.claim,
                    "holds": finding.holds,
                    "checks": [verdict._asdict() for verdict in finding.verdicts],
                }
                for finding in self.findings
            ],
        }


@typed
def reproduce_shading(seeds: int = 20, building: Changes = None, progress: Progress = silent) -> Reproduction:
    """Run the paper's search and some others with its budget, once for each seed."""
    seeds, space = whole_number("seeds", seeds, most=10_000), Building(building)
    front, methods = true_front(space), _methods(space)
    runs = {method: np.empty((seeds, len(MEASURES))) for method in methods}
    curves = {method: np.zeros(GENERATIONS) for method in methods}
    analyses = []
    for seed in range(seeds):
        progress(seed, seeds)
        for method, search in methods.items():
            history = search(seed)
            curve = [
                front.hypervolume_of(history.objectives[: POPULATION * (n + 1)]) for n in range(GENERATIONS)
            ]
            curves[method] += 100 * np.array(curve) / front.hypervolume / seeds
            runs[method][seed] = _measures(space, front, history)
            if method == PAPER and seed < ANALYSED_RUNS:
                analyses.append(paper_analysis(space, space.genes(history.genes), exemplars=seed == 0))
    designs = space.genes(methods[PAPER](0).genes)
    return Reproduction(space, front, designs, runs, curves, analyses[0], check_findings(space, analyses))


def _methods(building: Building) -> dict[str, Callable[[int], History]]:
    problem = building_problem(building)

    def sample(seed: int) -> History:
        genes = building.numbered(np.random.default_rng(seed).integers(len(building), size=EVALUATIONS))
        return History.of(problem, [(genes.astype(float), *problem.measure(genes.astype(float)))])

    methods: dict[str, Callable[[int], History]] = {
        PAPER: lambda seed: NSGA2(problem, seed, POPULATION, distinct=False, **PAPER_SETTING).run(
            EVALUATIONS
        ),
        "Our default NSGA-II": lambda seed: NSGA2(problem, seed, POPULATION).run(EVALUATIONS),
    }
    if installed("pymoo"):
        from design_agents.search.pymoo_adapter import pymoo_nsga2

        methods["pymoo's NSGA-II"] = lambda seed: pymoo_nsga2(problem, EVALUATIONS, seed, POPULATION)
    return {**methods, "Random sampling": sample}


def _measures(building: Building, front: Front, history: History) -> tuple[float, ...]:
    found = front.share_found(history.objectives)
    return (
        len(np.unique(building.number(building.canonical(history.genes)))),
        100 * front.hypervolume_share(history.objectives),
        100 * found,
        100 * found * len(front.points) / history.non_dominated().sum(),
    )
