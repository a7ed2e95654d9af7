"""A compiled evaluator gives what the same function gives in Python, on every route."""

import pickle
import subprocess
import sys

import gymnasium
import numba
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_equal

from design_agents.search import optimize
from design_envs.parametric import Integer, Problem, Real, load_problem

RANGES = {"width": Real(1, 5), "floors": Integer(1, 9)}
LIMITS = {"at_most": {"cost": 25}, "features": ["height"]}


def in_python(width, floors):
    area = np.nan if floors == 4 else width * floors
    return {"area": area, "cost": width * floors + floors, "height": 3 * floors}


@numba.njit
def compiled(genes, figures):
    if genes[1] != 4:
        figures[0] = genes[0] * genes[1]
    figures[1], figures[2] = genes[0] * genes[1] + genes[1], 3 * genes[1]


@pytest.mark.parametrize("objectives", [{"area": "max"}, {"area": "max", "cost": "min"}], ids=["one", "two"])
def test_it_steps_as_the_python_evaluator_does(objectives):
    problems = (
        Problem(RANGES, compiled, objectives, batched="compiled", **LIMITS),
        Problem(RANGES, in_python, objectives, **LIMITS),
    )
    ours, theirs = (gymnasium.make_vec("DesignEnvs/Parametric-v0", 5, problem=p, horizon=7) for p in problems)
    assert (ours.task.evaluate is None) == (len(objectives) == 1)
    assert_equal(ours.reset(seed=0), theirs.reset(seed=0))
    statuses = set()
    for actions in np.random.default_rng(0).uniform(-1, 1, (30, 5, 2)).astype(np.float32):
        assert_equal(ours.step(actions), theirs.step(actions))
        statuses |= {design["last"]["status"] for design in ours.designs() if design["last"]}
    assert statuses == {"feasible", "infeasible", "failed"}


def test_a_stray_index_raises_and_a_plain_function_is_refused():
    problem = Problem(RANGES, compiled, batched="compiled", worst={"fitness": 0})
    env = gymnasium.make("DesignEnvs/Parametric-v0", problem=problem)
    env.reset(seed=0)
    with pytest.raises(IndexError):
        env.step(np.zeros(2, np.float32))
    with pytest.raises(ValueError, match=r"numba\.njit"):
        Problem(RANGES, in_python, batched="compiled")


def test_the_thesis_problems_equal_their_formulas():
    draw = np.random.default_rng(0).random
    cuboids, colour = load_problem("cuboids"), load_problem("colour", target=[5, 50, 95])
    centres, sizes = (genes := cuboids.genes_at(draw((200, 12)))).T.reshape(2, 2, 3, -1)
    overlap = (centres + sizes / 2).min(axis=0) - (centres - sizes / 2).max(axis=0)
    assert_allclose(cuboids.compute(genes)[:, 0], overlap.clip(0).prod(axis=0))
    genes = colour.genes_at(draw((50, 3)))
    assert_allclose(colour.compute(genes)[:, 0], np.linalg.norm(genes - [5, 50, 95], axis=1))


def test_a_pickled_environment_goes_on_in_another_process():
    env = gymnasium.make("DesignEnvs/Parametric-v0")
    env.reset(seed=0)
    code = "import pickle, sys; print(pickle.load(sys.stdin.buffer).step([1, 1, 1])[1])"
    assert float(subprocess.check_output([sys.executable, "-c", code], input=pickle.dumps(env))) == 31**3


def test_a_journal_is_not_used_once_the_problems_arguments_change(tmp_path):
    def search(target):
        return optimize(
            load_problem("colour", target=target), "random-search", 20, journal=tmp_path / "kept.journal"
        )

    search([1, 2, 3])
    assert search([1, 2, 3]).recovered == 20
    assert search([9, 9, 9]).recovered == 0


def test_one_design_can_be_tried_by_name():
    for evaluate, batched in (compiled, "compiled"), (in_python, False):
        problem = Problem(RANGES, evaluate, {"area": "max"}, batched=batched, **LIMITS)
        assert problem.figures_of({"floors": 3, "width": 2.0}) == {"area": 6, "cost": 9, "height": 9}
