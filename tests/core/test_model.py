import itertools

import gymnasium
import numpy as np
import pytest
from mdptoolbox import mdp
from scipy import sparse

import example_tasks
from design_envs.core.bellman import optimal_return, policy_return
from design_envs.core.env import DesignEnv
from design_envs.core.model import FiniteModel, ModelTooLargeError


def arrays(states=3, actions=2):
    rng = np.random.default_rng(0)
    return rng.dirichlet(np.ones(states), (actions, states)), rng.normal(size=(actions, states, states))


def test_several_draws_in_a_step_are_enumerated():
    env = gymnasium.make("Example/Dice-v0")
    rolled = np.zeros(6)
    for probability, face, reward, _ in env.P[2][0]:
        rolled[face] += probability
        assert reward == face - 2.25
    assert rolled == pytest.approx(np.convolve(np.convolve([1, 1, 1], [1, 1, 1]), [0.9, 0.1]) / 9)
    assert env.initial_state_distrib.tolist() == [0.5, 0.5, 0, 0, 0, 0]


def test_a_python_evaluator_sees_the_hidden_brief():
    env = gymnasium.make("Example/Aim-v0")
    env.reset(options={"brief": 9})
    assert env.step([0.0, 0.0])[1] == pytest.approx(-0.4)
    assert not hasattr(env, "P")


def test_the_optimum_and_policy_returns_equal_brute_force():
    moves, payments = arrays()
    model, expected, states = (
        FiniteModel.from_arrays(moves, payments),
        (moves * payments).sum(2),
        np.arange(3),
    )
    returns = []
    for policy in np.reshape(list(itertools.product([0, 1], repeat=9)), (-1, 3, 3)):
        here, total = np.full(3, 1 / 3), 0
        for actions in policy:
            total, here = total + here @ expected[actions, states], here @ moves[actions, states]
        returns.append(total)
        assert policy_return(model, policy, 3) == pytest.approx(total)
    assert optimal_return(model, 3) == pytest.approx(max(returns))
    assert policy_return(model, np.full((3, 2), 0.5), 3) == pytest.approx(np.mean(returns))


def test_every_array_form_gives_the_same_model():
    moves, payments = arrays()
    expected = (moves * payments).sum(axis=2).T
    for transitions in moves, moves.tolist(), [sparse.csr_matrix(m) for m in moves]:
        for rewards in payments, expected, [sparse.coo_array(m) for m in payments]:
            model = FiniteModel.from_arrays(transitions, rewards)
            for same in model, FiniteModel.from_table(model.to_table()):
                assert np.allclose(same.to_mdptoolbox(dense=True)[0], moves)
                assert np.allclose(same.rewards, expected)
    assert FiniteModel.from_arrays(moves, [1, 2, 3]).rewards.tolist() == [[1, 1], [2, 2], [3, 3]]


def test_the_export_ends_episodes_in_an_absorbing_state():
    env = gymnasium.make("Example/Dice-v0")
    solver = mdp.FiniteHorizon(*env.model.to_mdptoolbox(dense=True), 1, 4)
    solver.run()
    assert env.initial_state_distrib @ solver.V[:6, 0] == pytest.approx(env.optimal_return())


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ([0.5, 0.25, 0], r"state 2, action 1 sum to 0\.75, not 1"),
        ([0, 0, 0], "state 2, action 1 sum to 0, not 1"),
        ([1.5, -0.5, 0], "state 2, action 1 include one that is negative"),
        ([np.nan, 1, 0], "state 2, action 1 include one that is negative or NaN"),
    ],
)
def test_a_faulty_row_is_named(row, message):
    moves, payments = arrays()
    moves[1, 2] = row
    with pytest.raises(ValueError, match=message):
        FiniteModel.from_arrays(moves, payments)


def test_other_faults_are_named():
    moves, _ = arrays()
    for message, make in {
        "matrix for each action": lambda: FiniteModel.from_arrays(moves.swapaxes(0, 1), np.zeros(3)),
        "rewards must have": lambda: FiniteModel.from_arrays(moves, np.zeros((2, 3))),
        "state 1, action 0 is not finite": lambda: FiniteModel.from_arrays(moves, [0, np.inf, 0]),
        "next state": lambda: FiniteModel.from_table({0: {0: [(1.0, 5, 0.0, False)]}}),
        "at least one state": lambda: FiniteModel.from_table({}),
        "no exact model": lambda: FiniteModel.from_env(gymnasium.make("CartPole-v1")),
    }.items():
        with pytest.raises(ValueError, match=message):
            make()


def test_too_many_states_are_refused_at_once():
    class Huge(example_tasks.Dice):
        n_states = 10**30

    with pytest.raises(ModelTooLargeError, match="5,000,000"):
        DesignEnv(Huge()).optimal_return()
