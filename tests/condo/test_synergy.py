"""CondoSynergy-v0, its solvers and its agents, against brute force."""

import copy
import itertools
import logging
from dataclasses import replace

import gymnasium
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from design_agents import make_agent
from design_envs.condo import synthetic_catalogue
from design_envs.condo.elimination import eliminate, is_narrow
from design_envs.condo.synergies import Synergies
from design_envs.condo.tasks.condo_synergy import LEVELS, CondoSynergy
from design_envs.condo.tasks.synergy_graph import open_problem, whole_problem

ID = "DesignEnvs/CondoSynergy-v0"


def random_problem(sizes, density, seed):
    random, places = np.random.default_rng(seed), max(sizes)
    worth = np.where(np.arange(places) < np.c_[sizes], random.normal(size=(len(sizes), places)), -np.inf)
    options = np.flatnonzero(np.isfinite(worth))
    pairs = [(a, b) for a, b in itertools.combinations(options, 2) if a // places != b // places]
    pairs = np.array(pairs, np.int64).reshape(-1, 2)[random.random(len(pairs)) < density]
    return Synergies(worth, pairs, random.normal(size=len(pairs)))


def all_values(problem):
    """The worth of every design, in the order of itertools.product."""
    sizes, places = np.isfinite(problem.worth).sum(axis=1), problem.worth.shape[1]
    designs = np.array(list(itertools.product(*map(range, sizes)))) + places * np.arange(len(sizes))
    between = np.zeros((problem.worth.size,) * 2)
    between[*problem.pairs.T] = problem.effects
    return problem.worth.ravel()[designs].sum(1) + between[designs[:, :, None], designs[:, None]].sum((1, 2))


def play(env, agent, brief=None):
    observation, info = env.reset(seed=0, options=None if brief is None else {"brief": brief})
    total, ended = 0.0, False
    while not ended:
        assert env.observation_space.contains(observation)
        observation, reward, ended, _, info = env.step(agent.predict(observation, info["action_mask"]))
        total += reward
    return total


problems = st.builds(
    random_problem, st.lists(st.integers(1, 4), min_size=1, max_size=6), st.floats(0, 1), st.integers(0, 999)
)


@settings(max_examples=100, deadline=None, derandomize=True)
@given(problems)
def test_elimination_equals_brute_force(problem):
    design, bound, exact = eliminate(problem)
    assert exact
    assert bound == pytest.approx(all_values(problem).max()) == pytest.approx(problem.value(design))


@settings(max_examples=60, deadline=None, derandomize=True)
@given(problems, st.integers(1, 200))
def test_mini_buckets_never_fall_below_the_optimum(problem, most_entries):
    design, bound, _ = eliminate(problem, most_entries)
    assert problem.value(design) - 1e-9 <= all_values(problem).max() <= bound + 1e-9


def test_the_small_levels_optimum_is_the_best_of_all_episodes():
    env = gymnasium.make(ID, level="small").unwrapped
    designs = np.array(list(itertools.product(range(3), repeat=6)))
    for brief in range(10):
        batch = gymnasium.make_vec(ID, len(designs), level="small", briefs=[brief])
        batch.reset(seed=0)
        returns = sum(batch.step(actions)[1] for actions in designs.T)
        assert returns.max() == pytest.approx(env.optimal_return(brief))


@pytest.mark.parametrize("level", LEVELS)
def test_the_observation_is_the_rest_of_the_problem(level):
    env, recipe = gymnasium.make(ID, level=level).unwrapped, LEVELS[level]
    for split, components in ("test", recipe.components), ("shifted", recipe.shifted_components):
        observation, _ = env.reset(options={"brief": env.task.briefs[split][0]})
        left = whole_problem(env.episodes.states[0])
        assert len(left.worth) == components and is_narrow(left)
        assert len(np.unique(left.pairs, axis=0)) == len(left.pairs)
        for place in np.random.default_rng(0).integers(recipe.options, size=components):
            assert env.observation_space.contains(observation)
            for shown, expected in zip(open_problem(observation, recipe.options), left, strict=True):
                np.testing.assert_allclose(shown, expected, atol=1e-5)
            assert not any(
                part[left.worth.size :].any() for key, part in observation.items() if key != "globals"
            )
            observation, reward, ended, *_ = env.step(place)
            assert reward == pytest.approx(left.worth[0, place])
            left = left.after(place)
        assert ended


def test_the_baselines_stand_in_order_and_the_rule_leaves_room():
    env = gymnasium.make(ID, level="large").unwrapped
    briefs = env.task.briefs["validation"][:8]
    names = "greedy", "partner-rule", "synergy-beam", "belief-propagation", "variable-elimination"
    totals = np.array([sum(play(env, make_agent(name, env), brief) for brief in briefs) for name in names])
    gaps = (totals - totals[0]) / (sum(map(env.optimal_return, briefs)) - totals[0])
    assert (np.diff(gaps) > 0).all() and gaps[1] < 0.8 and gaps[-1] == pytest.approx(1)


def test_solvers_are_exact_where_theory_says_so():
    env = gymnasium.make(ID, level="small")
    for seed in range(10):
        problem = random_problem([3, 2, 3, 1, 3], 0.7, seed)
        beam = make_agent("synergy-beam", env, width=54).solve(problem)
        assert problem.value(beam) == pytest.approx(all_values(problem).max())
        in_chain = np.diff(problem.pairs // 3).ravel() == 1
        chain = Synergies(problem.worth, problem.pairs[in_chain], problem.effects[in_chain])
        beliefs = make_agent("belief-propagation", env, reinforcement=0).solve(chain)
        assert chain.value(beliefs) == pytest.approx(all_values(chain).max())


def test_the_optimal_policy_plans_again_after_a_choice_that_was_not_its_own():
    env = gymnasium.make(ID, level="small").unwrapped
    agent = make_agent("variable-elimination", env)
    for seed in range(5):
        observation, _ = env.reset(seed=seed)
        observation, *_ = env.step((agent.predict(observation) + 1) % 3)
        best, total = all_values(open_problem(observation, 3)).max(), 0.0
        for _ in range(5):
            observation, reward, *_ = env.step(agent.predict(observation))
            total += reward
        assert total == pytest.approx(best, abs=1e-5)


def test_a_step_keeps_earlier_observations_and_a_copy_goes_its_own_way():
    env = gymnasium.make(ID, level="small").unwrapped
    env.reset(seed=0)
    first = env.step(0)[0]
    kept, twin = copy.deepcopy(first), copy.deepcopy(env)
    np.testing.assert_equal(env.step(1)[0], twin.step(1)[0])
    np.testing.assert_equal(first, kept)


def test_a_horizon_too_short_for_a_design_has_no_optimum():
    task = CondoSynergy("small", horizon=5)
    assert task.optimum_kind is None
    with pytest.raises(ValueError, match="needs a horizon of 6"):
        task.optimal_return(np.array([0]))


@pytest.fixture
def house(tmp_path):
    files = {
        "catalogue": "component,option,cost (min),energy (min)\nHeating,Gas,0,10\nHeating,Pump,6,2\n"
        "Walls,Bare,0,8\nWalls,Wool,2,3\nWalls,Cork,4,0\nRoof,Tiles,0,0\n",
        "interactions": "option,other option,cost,energy\nWool,Pump,-1,4\nGas,Bare,,2\nTiles,Cork,1,\n",
        "exclusions": "option,excludes\nPump,Cork\n",
    }
    for name, text in files.items():
        (tmp_path / f"{name}.csv").write_text(text)
    return {name: str(tmp_path / f"{name}.csv") for name in files}


def test_a_users_catalogue_pays_its_utility_and_keeps_its_exclusions(house):
    env = gymnasium.make(ID, **house, weights={"cost": 1, "energy": 3}, info=True, render_mode="rgb_array")
    figures = {(0, 0): (0, 20), (0, 1): (2, 13), (0, 2): (5, 10), (1, 0): (6, 10), (1, 1): (7, 9)}
    returns = []
    for design, (cost, energy) in figures.items():
        env.reset()
        steps = [env.step(place) for place in (*design, 0)]
        returns.append(sum(step[1] for step in steps))
        assert returns[-1] == pytest.approx(0.25 * (10 - cost) / 10 + 0.75 * (18 - energy) / 16, abs=1e-6)
        assert [steps[-1][4][key] for key in ("objectives/cost", "objectives/energy", "cost")] == [
            cost,
            energy,
            0,
        ]
    assert env.unwrapped.optimal_return() == pytest.approx(max(returns))
    assert play(env, make_agent("variable-elimination", env)) == pytest.approx(max(returns))

    assert env.reset()[1]["action_mask"].tolist() == [1, 1, 0]
    steps = [env.step(1)]
    assert steps[0][4]["action_mask"].tolist() == [1, 1, 0]
    assert "Cork: excluded" in env.unwrapped.task.text(env.unwrapped.episodes.states[0])
    frame = env.render()
    steps += [env.step(2), env.step(0)]
    assert sum(step[1] for step in steps) < min(returns) and steps[-1][4]["cost"] == 1
    assert (env.render() != frame).any()


def test_exclusions_that_leave_no_design_are_refused(house, tmp_path):
    (tmp_path / "exclusions.csv").write_text("option,excludes\nPump,Tiles\nGas,Tiles\n")
    with pytest.raises(ValueError, match="no design at all"):
        CondoSynergy(**house)


def test_a_graph_too_wide_to_solve_gets_a_bound_and_says_so(caplog):
    """Each pair of first options gains, so the best design is known without a search."""
    catalogue = synthetic_catalogue(30, 2, exclusions=0)
    pairs = 2 * np.array(list(itertools.combinations(range(30), 2)))
    catalogue = replace(catalogue, interactions=pairs, effects=np.full((len(pairs), 1), -10_000.0))
    with caplog.at_level(logging.WARNING):
        task = CondoSynergy(catalogue=catalogue, weights={"cost": 1})
    assert task.optimum_kind == "bound" and "upper bound" in caplog.text
    problem = whole_problem(task.data.blank)
    best = problem.value(np.zeros(30, np.int64))
    assert best - 1e-6 <= eliminate(problem).bound <= 1.05 * best
