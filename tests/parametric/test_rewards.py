"""What Parametric-v0 pays, against brute force and moocore."""

import gymnasium
import moocore
import numpy as np
import pytest

from design_envs.parametric import Integer, Problem, Real


def make(problem, **options):
    env = gymnasium.make("DesignEnvs/Parametric-v0", problem=problem, **options).unwrapped
    env.reset(seed=0)
    return env


def earned(env, *genes):
    env.reset(seed=0)
    return sum(env.step(env.task.action_of(np.array(own, float)))[1] for own in genes)


def beam(genes):
    return {"cost": genes @ [5, 6, 7, 8], "weight": genes @ [8, 7, 6, 5], "strength": genes.sum(axis=1)}


def strong_beams(objectives, **options):
    sizes = dict.fromkeys("abcd", Integer(1, 10))
    problem = Problem(sizes, beam, objectives, at_least={"strength": 38}, batched="genes", **options)
    genes = problem.numbered(np.arange(10**4))
    return problem, genes[genes.sum(axis=1) >= 38]


@pytest.mark.parametrize("options", [{}, {"optimum": 244}])
def test_under_a_tight_constraint_a_cheaper_feasible_design_earns_more(options):
    problem, feasible = strong_beams({"cost": "min"}, **options)
    env = make(problem)
    rewards, costs = np.array([earned(env, genes) for genes in feasible]), beam(feasible)["cost"]
    assert rewards.min() > 0 == earned(env, [1, 1, 1, 1])
    assert (np.sign(rewards[:, None] - rewards) == np.sign(costs - costs[:, None])).all()
    assert rewards.max() == pytest.approx(env.optimal_return())


def test_under_a_tight_constraint_the_whole_front_earns_the_optimum():
    problem, feasible = strong_beams({"cost": "min", "weight": "min"})
    env = make(problem)
    assert 0 < earned(env, feasible[0]) < earned(env, *feasible) == pytest.approx(env.optimal_return())
    assert (env.task.optimum_kind, make(problem, horizon=2).task.optimum_kind) == ("exact", "bound")


def test_info_and_a_time_limit_follow_the_last_design():
    problem, feasible = strong_beams({"cost": "min", "weight": "min"})
    env = make(problem, info=True, max_episode_steps=2)
    observation, *_, info = env.step(env.task.action_of(np.array([9.0, 1, 4, 5])))
    assert (info["objectives/cost"], info["cost"], observation[-1]) == pytest.approx((119, 0.5, 0.5))
    assert (env.step(env.task.action_of(feasible[0]))[-1]["cost"], env.task.optimum_kind) == (0, "bound")


def test_a_worst_that_no_design_beats_is_refused():
    with pytest.raises(ValueError, match="no design is better than worst"):
        make(strong_beams({"cost": "min"}, worst={"cost": 200})[0]).optimal_return()


def sphere(count):
    names = [f"y{place}" for place in range(count)]
    return Problem(
        dict.fromkeys(names, Real(0.01, 1)),
        lambda genes: genes / np.linalg.norm(genes, axis=1, keepdims=True),
        dict.fromkeys(names, "max"),
        batched="genes",
        worst=dict.fromkeys(names, 0),
    )


@pytest.mark.parametrize(("count", "horizon"), [(2, 60), (3, 60), (6, 60), (10, 30), (31, 12)])
def test_rewards_add_up_to_the_hypervolume(count, horizon):
    env = make(problem := sphere(count), horizon=horizon)
    genes = np.random.default_rng(0).uniform(0.01, 1, (horizon, count))
    right = moocore.hypervolume(-problem.compute(genes), ref=np.zeros(count))
    assert earned(env, *genes) == pytest.approx(right, rel=1e-4, abs=0)


def test_a_horizon_that_would_take_hours_is_refused():
    with pytest.raises(ValueError, match="with 10 objectives, horizon must be a whole number from 1 to 30"):
        make(sphere(10))
