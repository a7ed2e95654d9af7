"""The binary genetic algorithm of Doherty's thesis, with its variants."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from design_agents.search.protocol import Search, require_one_objective
from design_envs.core import checks
from design_envs.core.chance import new_stream
from design_envs.evolution.binary import Coding, spin, vary, wheel
from design_envs.evolution.nsga2 import MAX_POPULATION, scatter
from design_envs.parametric import Problem


def genetic_algorithm(
    problem: Problem,
    budget: int,
    seed: int,
    *,
    population: int = 100,
    bits: int = 12,
    crossover_rate: float = 0.9,
    mutation_rate: float | None = None,
    keep: str = "best",
    start: Sequence[Mapping[str, Any]] = (),
) -> Search:
    """Roulette selection, one-point crossover and bit mutation.

    `bits` is for each continuous parameter. `mutation_rate` is for each bit: by default 3%, or one flip a
    design where that is less. `keep` says who lives on unchanged: the `"best"`, the better `"half"`, or
    `"none"`, which can lose the best design. The first population begins with the designs in `start`.
    """
    require_one_objective(problem, "ga")
    size = checks.whole_number("population", population, 2, MAX_POPULATION)
    coding = Coding(problem.genome, checks.whole_number("bits", bits, most=50))
    length = len(coding.bits.kinds)
    crossing = checks.number("crossover_rate", crossover_rate, 0, 1)
    flipping = checks.number(
        "mutation_rate", min(0.03, 1 / length) if mutation_rate is None else mutation_rate, 0, 1
    )
    survivors = {"best": 1, "half": size // 2, "none": 0}
    kept = survivors[checks.one_of("keep", keep, survivors)]
    if not isinstance(start, list | tuple) or len(start) > size:
        raise ValueError(f"start must be a list of at most {size} designs, not {start!r:.100}")

    strings, chance = np.empty((size, length)), new_stream(seed)
    scatter(coding.bits, strings, chance)
    genes = coding.decode(strings)
    for place, design in enumerate(start):
        genes[place] = problem.genes(design)
        strings[place] = coding.encode(genes[place, None])
    while True:
        outcome = yield genes
        children = strings[spin(wheel(-outcome.losses[:, 0], outcome.violations), size - kept, chance)]
        vary(coding.bits, children, crossing, flipping, chance)
        best = outcome.order()[:kept]
        strings = np.concatenate([strings[best], children])
        genes = np.concatenate([genes[best], coding.decode(children)])
