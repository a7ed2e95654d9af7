"""The self-shading building beside Radiance, pymoo and EnvPool."""

import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator

import gymnasium
import numpy as np

from design_agents.search import NSGA2, building_problem
from design_agents.search.pymoo_adapter import pymoo_nsga2
from design_benchmarks.shading.radiance import radiance_illuminance
from design_envs.shading import Building, daylit_share, forms, true_front
from timing import Row, batch_row, race, seconds, single_row, single_steps

SEARCHES = 20
WHOLE_SPACE = (
    "from design_envs.shading import Building, true_front; building = Building({});"
    "building.evaluate(building.all_genes()); true_front(building).hypervolume"
)


def rows() -> Iterator[Row]:
    yield single_row("Shading-v0")
    yield batch_row("Shading-v0", 1024, wide=True)
    yield batch_row("MOShading-v0", 1024, wide=True)
    yield daylight_row()
    yield from search_rows()
    whole_space("")
    yield Row(
        "All 752,640 designs and their front, in a new process", whole_space(""), "s", "the limit", 2, 1
    )
    yield Row(
        "The same for 12 m cells, casting every ray",
        whole_space("{'cell_size': 12}"),
        "s",
        "the limit",
        90,
        1,
    )


def daylight_row() -> Row:
    given, form = Building().assumptions, forms.form_number(2, "101001")
    faces, sensors = forms.faces(form, 2.1, given), forms.sensors(form, given)
    (ours,) = race(lambda: daylit_share(2, "101001", 2.1, 0.65))
    peer = seconds(lambda: radiance_illuminance(faces, sensors, 0.65))
    return Row("Daylight of one new building", 1000 * ours, "ms", "Radiance", 1000 * peer, 250)


def search_rows() -> Iterator[Row]:
    building = Building()
    problem, front = building_problem(building), true_front(building)
    searches = (lambda seed: NSGA2(problem, seed).run(5000), lambda seed: pymoo_nsga2(problem, 5000, seed))
    times, shares = np.empty((2, 2, SEARCHES))
    for seed in range(SEARCHES):
        for place, search in enumerate(searches):
            histories = []
            times[place, seed] = seconds(lambda: histories.append(search(seed)))  # noqa: B023
            shares[place, seed] = front.hypervolume_share(histories[0].objectives)
    (ours, peer), (our_share, peer_share) = (1000 * np.median(times, axis=1)).tolist(), shares.mean(axis=1)
    work = f"NSGA-II, 100 × 50, to {our_share:.2%} of the hypervolume"
    yield Row(work, ours, "ms", f"pymoo, to {peer_share:.2%}", peer, 20)

    (steered,) = race(single_steps(gymnasium.make("DesignEnvs/ShadingGA-v0"), 490))
    yield Row("ShadingGA-v0, one env", 490 / steered, "generations/s", "pymoo", 50_000 / peer, 20)


def whole_space(changes: str) -> float:
    with tempfile.TemporaryDirectory() as empty:
        command, variables = [sys.executable, "-c", WHOLE_SPACE.format(changes)], {"DESIGN_ENVS_CACHE": empty}
        return seconds(
            lambda: subprocess.run(command, env=os.environ | variables, check=True, capture_output=True)
        )
