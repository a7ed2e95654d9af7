"""Every planner's policy is evaluated here by plain linear algebra, and compared with every other policy."""

import functools
import itertools
import warnings

import gymnasium
import numpy as np
import pytest
from gymnasium import spaces, wrappers
from gymnasium.envs.toy_text import FrozenLakeEnv
from quantecon import markov
from scipy import sparse

from design_agents import make_agent, planning
from design_agents.planning import FiniteModel, toolbox_plan
from design_envs.core.bellman import policy_return

NAMES = ["value_iteration", "gauss_seidel", "policy_iteration", "modified_policy_iteration"]


def planners(gamma):
    """Each planner that takes this discount, from both back ends."""
    for name in NAMES:
        yield name, functools.partial(getattr(planning, name), gamma=gamma)
        if gamma < 1 or "policy" not in name:
            yield f"toolbox {name}", functools.partial(toolbox_plan, name, gamma=gamma)
    if gamma == 1:
        yield "relative", planning.relative_value_iteration


def random_problem(seed):
    """Few distinct numbers, so that ties and cycles that pay nothing are common. No cycle pays on the whole.

    A reward is a rise in potential less a cost. The last state absorbs and pays nothing.
    """
    rng = np.random.default_rng(seed)
    states, actions = rng.integers(2, 5), rng.integers(2, 4)
    moves = np.eye(states)[rng.integers(states, size=(2, actions, states))]
    moves = np.where(rng.random((actions, states, 1)) < 0.6, moves[0], moves.mean(axis=0))
    moves[-1] = (moves[-1] + np.eye(states)[-1]) / 2  # so every state can finish
    moves[:, -1] = np.eye(states)[-1]
    potential = rng.integers(-2, 3, states)
    rewards = (moves @ potential - potential - rng.choice([0, 0, 1], (actions, states))).T
    rewards[:, :-1][rng.random((states, actions - 1)) < 0.15] = -np.inf
    rewards[-1] = 0
    order = rng.permutation(actions)
    return moves[order], rewards[:, order]


def earned(moves, rewards, policy, gamma):
    """The sum of 2^20 steps' rewards, by doubling. It is -inf where the policy never stops being paid."""
    own = np.arange(len(policy))
    step, total = gamma * moves[policy, own], rewards[own, policy]
    if np.isinf(total).any():
        return np.full(len(own), -np.inf)
    paid = np.abs(total)
    for _ in range(20):
        total, step = total + step @ total, step @ step
    return np.where(step @ paid > 1e-9, -np.inf, total)


def with_ends(moves, rewards):
    """The same problem as a toy-text table, in which the last state is the end."""
    last = len(rewards) - 1
    return {
        state: {
            action: [(p, to, reward, to == last) for to, p in enumerate(moves[action, state]) if p]
            for action, reward in enumerate(rewards[state])
            if reward > -np.inf
        }
        for state in range(last + 1)
    }


@pytest.mark.parametrize("gamma", [0.5, 0.95, 1])
def test_each_policy_earns_its_values_and_no_other_earns_more(gamma):
    for seed in range(120 if gamma == 1 else 25):
        moves, rewards = random_problem(seed)
        policies = itertools.product(range(len(moves)), repeat=len(rewards))
        best = np.max([earned(moves, rewards, np.array(policy), gamma) for policy in policies], axis=0)
        table = with_ends(moves, rewards)
        model = FiniteModel.from_table(table) if seed % 2 else FiniteModel.from_arrays(moves, rewards)
        for name, planner in planners(gamma):
            plan = planner(model)
            assert plan.converged, (seed, name)
            assert earned(moves, rewards, plan.policy, gamma) == pytest.approx(plan.values, abs=1e-6), (
                seed,
                name,
            )
            assert plan.values == pytest.approx(best, abs=1e-6), (seed, name)
        for plan in (
            planning.backward_induction(model, 3, gamma),
            toolbox_plan("backward_induction", model, gamma, horizon=3),
        ):
            total, own = np.zeros(len(rewards)), np.arange(len(rewards))
            for policy in plan.policy[::-1]:
                total = rewards[own, policy] + gamma * moves[policy, own] @ total
            assert total == pytest.approx(plan.values), seed


def test_a_corridor_whose_end_absorbs():
    walk = [[0, 1, 0], [0, 0, 1], [0, 0, 1]]
    model = FiniteModel.from_arrays([np.eye(3), walk], [[0, 0], [0, 7], [0, 0]], initial=[1, 0, 0])
    toolbox_relative = functools.partial(toolbox_plan, "relative_value_iteration")
    for name, planner in [*planners(1), ("toolbox relative", toolbox_relative)]:
        plan = planner(model)
        assert plan.values[0] == pytest.approx(7) == policy_return(model, plan.policy, 50), name


def test_a_reward_whose_cost_can_be_put_off_is_not_counted():
    """Wait for nothing, or take 1 and then pay 2. Value iteration from zeros reports 1."""
    wait, take = [[1, 0, 0], [0, 0, 1], [0, 0, 1]], [[0, 1, 0], [0, 0, 1], [0, 0, 1]]
    model = FiniteModel.from_arrays([take, wait], [[1, 0], [-2, -2], [0, 0]])
    for name, planner in planners(1):
        plan = planner(model)
        assert (plan.values[0], plan.policy[0]) == (0, 1), name


def test_a_long_corridor_and_our_own_export():
    states = 3000
    walk = sparse.eye(states, k=1, format="lil")
    walk[-1, -1], rewards = 1, np.zeros((states, 2))
    rewards[-2, 1] = 7
    plan = planning.value_iteration(FiniteModel.from_arrays([sparse.eye(states), walk], rewards), 1)
    assert plan.values[0] == 7 and plan.policy[:-1].all()
    lake = FiniteModel.from_env(gymnasium.make("FrozenLake-v1", is_slippery=False))
    for name, planner in planners(1):
        policy = planner(FiniteModel.from_arrays(*lake.to_mdptoolbox())).policy
        assert policy_return(lake, policy[:-1], 100) == 1, name


def test_every_way_to_forbid_an_action_agrees_with_quantecon():
    rewards, by_state = (
        np.array([[3, 4], [-2, -np.inf]]),
        np.array([[[0.25, 0.75], [0, 1]], [[0, 1], [0, 0]]]),
    )
    pairs = [3, 4, -2], sparse.csr_array([[0.25, 0.75], [0, 1], [0, 1]])
    expected = markov.DiscreteDP(rewards, by_state, 0.8).solve().v
    first = {0: [(0.25, 0, 3, False), (0.75, 1, 3, False)], 1: [(1, 1, 4, False)]}
    moves, stay = by_state.swapaxes(0, 1), [(1, 1, -2, False)]
    for model in [
        FiniteModel.from_arrays(moves, rewards),
        FiniteModel.from_arrays(moves, rewards.view(np.matrix)),
        FiniteModel.from_arrays(moves, np.repeat(rewards.T[:, :, None], 2, axis=2)),
        FiniteModel.from_quantecon(rewards, by_state),
        FiniteModel.from_quantecon(*pairs, [0, 0, 1], [0, 1, 0]),
        FiniteModel.from_table({0: first, 1: {0: stay}}),
        FiniteModel.from_table([list(first.values()), [stay, []]]),
    ]:
        for name, planner in planners(0.8):
            assert planner(model).values == pytest.approx(expected), name
        assert np.isfinite(policy_return(model, [[0.5, 0.5], [1.0, 0.0]], 5))
    with pytest.raises(ValueError, match="action 1 in state 1, where it is forbidden"):
        planning.policy_values(model, [0, 1])
    with pytest.raises(ValueError, match="state 1 allows no action"):
        FiniteModel.from_table({0: first, 1: {}})


def test_a_planner_sees_a_reward_wrapper():
    env = gymnasium.make("FrozenLake-v1", is_slippery=False)
    env = wrappers.ClipReward(wrappers.TransformReward(env, lambda reward: 30 * reward - 1), -0.5, 9)
    agent = make_agent("value-iteration", env, gamma=1).learn()
    (state, _), total, ended = env.reset(), 0, False
    while not ended:
        state, reward, ended, *_ = env.step(agent.predict(state))
        total += reward
    assert total == agent.plan.values[0] == 9 - 5 * 0.5


class Gusty(FrozenLakeEnv):
    def step(self, action):
        return super().step(3 - action)


def test_what_the_model_lacks_is_refused():
    lake, taxi = gymnasium.make("FrozenLake-v1"), next(name for name in gymnasium.registry if "Taxi" in name)
    noise = np.random.default_rng(0).normal
    for cause, env in {
        "fickle passenger": gymnasium.make(taxi, fickle_passenger=True),
        "its own step": Gusty(),
        "NormalizeReward": wrappers.NormalizeReward(lake),
        "StickyAction": wrappers.StickyAction(lake, 0.5),
        "TransformAction": wrappers.TransformAction(lake, lambda action: 3 - action, None),
        "different results": wrappers.TransformReward(lake, noise),
    }.items():
        for plan in planning.value_iteration, lambda env: make_agent("policy-iteration", env).learn():
            with pytest.raises(ValueError, match=cause):
                plan(env)
    with pytest.raises(ValueError, match="TransformObservation"):
        make_agent("value-iteration", wrappers.TransformObservation(lake, lambda state: 15 - state, None))


class Storeys(gymnasium.Env):
    """Choose -1, 0 or 1 basements on plot 4 or 5. The first plot wants -1, and the second 1."""

    observation_space, action_space = spaces.Discrete(2, start=4), spaces.Discrete(3, start=-1)

    def __init__(self):
        self.P = {s: {a: [(1, s, a == 2 * s - 9, True)] for a in (-1, 0, 1)} for s in (4, 5)}


def test_spaces_that_do_not_start_at_zero():
    for name in "value-iteration", "backward-induction":
        agent = make_agent(name, wrappers.TimeLimit(Storeys(), 3)).learn()
        assert agent.predict([4, 5], start=True).tolist() == [-1, 1]


def test_values_that_a_time_limit_cuts_short_are_not_passed_off_as_returns():
    with pytest.warns(RuntimeWarning, match=r"100 steps the policy earns 0\.7\d*, not 0\.8235"):
        planning.value_iteration(gymnasium.make("FrozenLake-v1"), 1)
    hurried = gymnasium.make("FrozenLake-v1", is_slippery=False, max_episode_steps=5)  # the goal is 6 away
    for planner in planning.gauss_seidel, planning.policy_iteration, planning.modified_policy_iteration:
        with pytest.warns(RuntimeWarning, match=f"earns 0, not {0.9**5:.4g}"):
            planner(hurried, 0.9)
    with warnings.catch_warnings(action="error"):
        planning.value_iteration(gymnasium.make("DesignEnvs/Condo-v0"))
        planning.value_iteration(gymnasium.make("DesignEnvs/Condo-v0"), 1)
