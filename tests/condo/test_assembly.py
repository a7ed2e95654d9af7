"""Condo-v0, against brute force on the catalogue's raw figures."""

import itertools

import gymnasium
import numpy as np
import pytest

from design_agents.planning import backward_induction, policy_iteration, policy_values, value_iteration
from design_envs.condo.sources import edmonton
from design_envs.core.bellman import policy_return

CATALOGUE = edmonton()
DESIGNS = np.array(list(itertools.product(*map(range, CATALOGUE.starts[:-1], CATALOGUE.starts[1:]))))
TOTALS = CATALOGUE.figures[DESIGNS].sum(axis=1)
GOODNESS = TOTALS * [-1, -1, -1, -1, -1, 1]
UTILITY = ((GOODNESS - GOODNESS.min(axis=0)) / np.ptp(GOODNESS, axis=0)).mean(axis=1)
BEST = ["Natural_Gas", "Hot_Water", "Wood_Frame", "Asphalt_Shingles", "Laminate_Flooring", "Vinyl"]
both_moves = pytest.mark.parametrize("moves", ["restricted", "free"])


def make(**options):
    return gymnasium.make("DesignEnvs/Condo-v0", **options)


def names(design):
    return [CATALOGUE.options[option] for option in DESIGNS[design]]


def score(env, policy):
    floor = policy_return(env.model, np.full(env.model.rewards.shape, 1 / env.action_space.n), 100)
    return (policy_return(env.model, policy, 100) - floor) / (env.optimal_return() - floor)


def test_the_best_designs_and_the_front():
    assert len(DESIGNS) == 6048
    assert (names(UTILITY.argmax()), round(UTILITY.max(), 4)) == (BEST, 0.9473)
    affordable = np.where(TOTALS[:, 0] <= 2_200_000, UTILITY, 0)
    assert np.count_nonzero(affordable) == 266
    assert (names(affordable.argmax()), round(affordable.max(), 4)) == ([*BEST[:-1], "Stucco"], 0.9369)
    outcomes, counts = np.unique(TOTALS[:, :5].round(6), axis=0, return_counts=True)
    front = [i for i, outcome in enumerate(outcomes) if (outcomes <= outcome).all(axis=1).sum() == 1]
    assert (counts[front].sum(), len(front)) == (56, 8)


@both_moves
def test_a_return_is_the_designs_utility_less_the_start_and_the_effort(moves):
    env, rng = make(moves=moves, horizon=10_000), np.random.default_rng(0)
    assert env.model.n_states == 6798
    for seed in range(20):
        env.reset(seed=seed)
        total, terminated = env.design()["utility"], False
        while not terminated:
            action = 0 if rng.random() < 0.4 else rng.integers(env.action_space.n)
            observation, reward, terminated, _, _ = env.step(action)
            total += reward + 0.002
        design = np.ravel_multi_index(observation - 1, CATALOGUE.sizes)
        assert total == pytest.approx(UTILITY[design]) == env.design()["utility"]
        assert list(env.design()["choices"].values()) == names(design)


def test_each_action_leads_where_it_should():
    env = make(moves="free")

    def outcomes(observation, action):
        return {tuple(env.decode(s).tolist()): p for p, s, _, _ in env.P[env.encode(observation)][action]}

    here = [1, 3, 2, 2, 0, 0]
    assert outcomes([1, 3, 0, 0, 0, 0], 0) == pytest.approx(
        {(1, 3, 1, 0, 0, 0): 0.75, (1, 3, 2, 0, 0, 0): 0.25}
    )
    assert outcomes(here, 1) == {(1, 3, 2, 0, 0, 0): 1}
    assert outcomes(here, 3) == {(1, 0, 0, 0, 0, 0): 1}
    swaps = {(1, 3, 2, roof, 0, 0): share / 0.65 for roof, share in [(1, 0.55), (3, 0.05), (4, 0.05)]}
    assert outcomes(here, 6) == pytest.approx(swaps)


@both_moves
def test_just_the_masked_actions_change_nothing_and_cost_their_effort(moves):
    env = make(moves=moves)
    idle = [[row[a] == [(1.0, state, -0.002, False)] for a in row] for state, row in env.P.items()]
    assert np.array_equal(idle, ~env.state_masks())


@both_moves
@pytest.mark.parametrize(("gamma", "expected"), [(0.4, 0.88), (0.9, None), (0.99, 0.998), (1, 1)])
def test_the_optimal_policy_finishes_from_every_state(moves, gamma, expected):
    env = make(moves=moves)
    for planner in value_iteration, policy_iteration:
        policy = planner(env, gamma).policy
        finished = {state for state, row in env.P.items() if row[policy[state]][0][3]}
        for _ in range(12):
            finished |= {s for s, row in env.P.items() if any(o[1] in finished for o in row[policy[s]])}
        assert len(finished) == 6798
        if expected and moves == "restricted":
            assert score(env, policy) == pytest.approx(expected, abs=0.002)


def test_the_optimum_equals_a_search_over_acceptance_sets():
    """Components are independent, so the optimum accepts, for each, its best few options."""
    env, total = make(horizon=2000), -6 * 0.002
    worth = CATALOGUE.merits().mean(axis=1)
    for first, stop in itertools.pairwise(CATALOGUE.starts[1:]):
        own, shares = (
            worth[first:stop],
            CATALOGUE.occurrence[first:stop] / CATALOGUE.occurrence[first:stop].sum(),
        )
        swaps = (1 - np.eye(len(own))) * shares / (1 - shares[:, None])
        values = [
            shares
            @ np.linalg.solve(np.eye(len(own)) - swaps * refused[:, None], np.where(refused, -0.002, own))
            for refused in (own < least for least in own)
        ]
        total += max(values)
    assert env.optimal_return() == pytest.approx(total, abs=1e-9)
    assert policy_values(env, policy_iteration(env, 1).policy, 1)[0] == pytest.approx(total, abs=1e-7)


def test_reference_scores():
    env = make()
    on_last = env.decode(np.arange(6798))[:, -1] > 0
    assert score(env, np.where(on_last, 3, 0)) == pytest.approx(0.60, abs=0.01)
    assert score(env, backward_induction(env, 100).policy) == pytest.approx(1, abs=1e-12)


@pytest.mark.parametrize(
    "options",
    [
        {"moves": "any"},
        {"effort": -1},
        {"effort": float("nan")},
        {"horizon": 0},
        {"horizon": 2.5},
        {"weights": {"price": 1}},
        {"weights": {"cost": -1}},
        {"observation": "pixels"},
        {"mask_key": "legal"},
        {"briefs": "all"},
    ],
)
def test_a_bad_argument_is_named(options):
    with pytest.raises(ValueError, match=f"{next(iter(options))}|price"):
        make(**options)


def test_an_impossible_observation_has_no_number():
    with pytest.raises(ValueError, match=r"no state is observed as \[1 0 1"):
        make().encode([1, 0, 1, 0, 0, 0])
