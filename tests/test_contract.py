"""The contract that every environment keeps."""

import copy
import json
import pickle
import random
import subprocess
import sys
import warnings
from pathlib import Path

import gymnasium
import numpy as np
import pytest
from gymnasium import spaces
from gymnasium.envs.registration import EnvSpec
from gymnasium.error import ResetNeeded
from gymnasium.utils.env_checker import check_env
from gymnasium.vector import AutoresetMode, SyncVectorEnv
from numpy.testing import assert_allclose, assert_equal
from stable_baselines3.common import env_checker
from stable_baselines3.common.monitor import Monitor
from stable_baselines3.common.vec_env import DummyVecEnv

import example_tasks
from design_envs import env_ids
from design_envs.core.bellman import policy_return
from design_envs.core.finite import FiniteTask
from design_envs.sb3 import make_vec_env
from trajectories import GOLDEN, golden_trajectory, play, some_actions

OURS = [(env_id, {}) for env_id in env_ids()]
FREE_MOVES = [(env_id, {"moves": "free"}) for env_id in env_ids() if "Condo" in env_id]
CASES = [*OURS, *FREE_MOVES, *((env_id, {}) for env_id in example_tasks.IDS)]
# The papers behind these pay for steps in themselves.
PAYING_CYCLES = ("CondoPaper-v0", "FBS-v0")


class Case:
    def __init__(self, env_id, options):
        self.id, self.options = env_id, options
        self.name = "-".join([env_id.split("/")[1], *options.values()])
        self.vector_rewards = self.name.startswith("MO")

    def make(self, **options):
        return gymnasium.make(self.id, **self.options, **options)

    def make_vec(self, size, **options):
        return gymnasium.make_vec(self.id, size, **self.options, **options)

    def scalar(self):
        env = self.make()
        return (
            gymnasium.wrappers.TransformReward(env, lambda r: float(r.mean())) if self.vector_rewards else env
        )

    def finite(self, **options):
        task = self.make().task
        return self.make(briefs=[task.briefs["test"][0]], **options)


def cases(holds=lambda case: True, among=CASES):
    chosen = [case for case in (Case(*pair) for pair in among) if holds(case)]
    return pytest.mark.parametrize("case", chosen, ids=[case.name for case in chosen])


def is_finite(case):
    return isinstance(case.make().task, FiniteTask) and not case.vector_rewards


def has_masks(case):
    return isinstance(case.make().action_space, spaces.Discrete)


def batches(env, size, count, seed=1):
    actions = np.array(some_actions(env.single_action_space, size * count, seed))
    return actions.reshape(count, size, *actions.shape[1:])


def assert_same(ours, theirs):
    """Equal in structure, values and dtypes."""
    if isinstance(theirs, dict):
        assert ours.keys() == theirs.keys()
        for key in theirs:
            assert_same(ours[key], theirs[key])
    elif isinstance(theirs, tuple | list) or getattr(theirs, "dtype", None) == np.dtype(object):
        for own, other in zip(ours, theirs, strict=True):
            assert_same(own, other)
    else:
        assert_equal(ours, theirs)
        assert np.asarray(ours).dtype == np.asarray(theirs).dtype


def arrays_in(value):
    if isinstance(value, dict | tuple | list):
        return [a for part in (value.values() if isinstance(value, dict) else value) for a in arrays_in(part)]
    return [value] if isinstance(value, np.ndarray) else []


@cases()
def test_both_checkers_pass_without_a_warning(case):
    with warnings.catch_warnings(action="error"):
        if case.vector_rewards:
            warnings.filterwarnings("ignore", ".*different from the unwrapped version")
        check_env(case.scalar(), skip_render_check=case.vector_rewards, skip_close_check=case.vector_rewards)
        env_checker.check_env(case.scalar(), skip_render_check=False)


@pytest.fixture(scope="module")
def fresh_process():
    """What a second process, which imports nothing of ours by itself, loads and compiles for each ID."""
    for env_id in env_ids():
        gymnasium.make(env_id)
    script = """
import json, sys, gymnasium
from numba.core import event
seen = {}
for env_id in sys.argv[1:]:
    with event.install_recorder("numba:run_pass") as passes:
        env = gymnasium.make("design_envs:" + env_id)
        env.reset(seed=0), env.step(env.action_space.sample())
    seen[env_id] = {"modules": list(sys.modules), "compiler_passes": len(passes.buffer)}
from trajectories import golden_trajectory
for env_id in seen:
    seen[env_id]["trajectory"] = golden_trajectory(env_id)
print(json.dumps(seen))
"""
    command = [sys.executable, "-c", script, *env_ids()]
    return json.loads(subprocess.check_output(command, cwd=Path(__file__).parent))


@cases(among=OURS)
def test_a_second_process_loads_no_heavy_library_and_compiles_nothing(case, fresh_process):
    assert not {"torch", "pandas", "matplotlib", "plotly", "pygame"} & set(fresh_process[case.id]["modules"])
    assert fresh_process[case.id]["compiler_passes"] == 0


@cases(among=OURS)
def test_seed_zero_gives_the_golden_trajectory_in_any_process(case, fresh_process):
    here = golden_trajectory(case.id)
    assert here == fresh_process[case.id]["trajectory"]
    for row, golden in zip(here, json.loads((GOLDEN / f"{case.name}.json").read_text()), strict=True):
        assert_allclose(row, golden, atol=1e-6)


@cases()
def test_seeds_repeat_and_no_global_random_state_is_touched(case):
    before = random.getstate(), np.random.get_state()  # noqa: NPY002
    env = case.make()
    actions = some_actions(env.action_space, 40)
    env.reset()
    first, again = ([env.reset(seed=0), *play(env, actions)] for _ in range(2))
    assert_same(first, again)
    assert_equal((random.getstate(), np.random.get_state()), before)  # noqa: NPY002


@cases()
def test_a_time_limit_truncates_and_never_terminates(case):
    short, long = case.make_vec(20, horizon=2), case.make_vec(20, horizon=4)
    short.reset(seed=0), long.reset(seed=0)
    first, second = batches(short, 20, 2)
    _, _, ended_at_once, truncated, _ = short.step(first)
    assert not truncated.any()
    long.step(first)
    _, _, terminated, truncated, _ = short.step(second)
    assert_equal(truncated, ~ended_at_once)
    assert_equal(terminated, long.step(second)[2])


@cases(lambda case: is_finite(case) and not case.name.startswith(PAYING_CYCLES))
def test_no_cycle_pays(case):
    """Bellman and Ford on the outcomes: the best sum of rewards along any path must stop growing."""
    model = case.finite().model
    sources = np.repeat(np.arange(model.rewards.size) // model.n_actions, np.diff(model.row_starts))
    going_on, best = ~model.ends, np.zeros(model.n_states)
    for _ in range(200):
        earlier = best.copy()
        np.maximum.at(
            best, sources[going_on], (model.rewards_by_outcome() + best[model.next_states])[going_on]
        )
        if np.allclose(best, earlier, rtol=0, atol=1e-12):
            return
    pytest.fail("some cycle pays")


@cases(lambda case: not is_finite(case) and "Example" not in case.id)
def test_no_sampled_return_to_a_state_pays(case):
    env = case.make()
    env.reset(seed=0)
    total, totals = 0.0, {}
    for action in some_actions(env.action_space, 200):
        _, reward, terminated, truncated, _ = env.step(action)
        total = total + np.asarray(reward, float)
        assert np.all(total <= totals.setdefault(env.episodes.states.tobytes(), total) + 1e-6)
        if terminated or truncated:
            env.reset()
            total, totals = 0.0, {}


@cases()
def test_results_are_fresh_inside_their_spaces_and_of_one_type(case):
    env, batch = case.make(horizon=3), case.make_vec(2, horizon=3, autoreset_mode="SameStep")
    single = [env.reset(seed=0), *play(env, some_actions(env.action_space, 12))]
    batched = [batch.reset(seed=0), *map(batch.step, batches(batch, 2, 6))]
    assert all(result[0] in env.observation_space for result in single)
    assert all(result[0] in batch.observation_space for result in batched)
    assert len({tuple((key, type(value)) for key, value in result[-1].items()) for result in single}) == 1
    assert {tuple(map(type, result[2:4])) for result in single if len(result) == 5} == {(bool, bool)}
    for results in single, batched:
        assert len({id(result[-1]) for result in results}) == len(results)
        arrays = arrays_in(results)
        assert not any(np.shares_memory(a, b) for i, a in enumerate(arrays) for b in arrays[:i])


@cases()
@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
def test_a_copy_taken_after_rendering_continues_identically(case, duplicate):
    env, batch = case.make(render_mode="rgb_array"), case.make_vec(3)
    env.reset(seed=1), batch.reset(seed=1)
    actions, rows = some_actions(env.action_space, 30), batches(batch, 3, 10)
    play(env, actions[:3]), batch.step(rows[0]), env.render()
    twin, twin_batch = duplicate(env), duplicate(batch)
    assert_same(play(twin, actions), play(env, actions))
    assert_same(list(map(twin_batch.step, rows)), list(map(batch.step, rows)))


@cases()
def test_the_spec_rebuilds_the_environment_from_json(case):
    env = case.make(horizon=3)
    rebuilt, actions = (
        gymnasium.make(EnvSpec.from_json(env.spec.to_json())),
        some_actions(env.action_space, 9),
    )
    assert_same([rebuilt.reset(seed=2), *play(rebuilt, actions)], [env.reset(seed=2), *play(env, actions)])


@cases()
def test_an_action_outside_the_space_is_refused_and_moves_nothing(case):
    env, batch, untouched = case.make(), case.make_vec(3), case.make_vec(3)
    space, good = env.action_space, batches(batch, 3, 1)[0]
    if isinstance(space, spaces.Box):
        strays = [space.low - 1, space.high + 1, space.low * np.nan]
    else:
        counts = space.n if isinstance(space, spaces.Discrete) else space.nvec
        strays = [space.start - 1, space.start + counts, space.start + 2**40, space.start + 0.5]
    for each in env, batch, untouched:
        each.reset(seed=0)
    for stray in [*strays, None, "F", 2**70, [good[0]] * 3]:
        with pytest.raises(ValueError, match="action"):
            env.step(stray)
    for stray in [*(np.array([*good[:2], stray]) for stray in strays), good[:2], good[None]]:
        with pytest.raises(ValueError, match="action"):
            batch.step(stray)
    assert_same(batch.step(good.tolist()), untouched.step(good.repeat(2, axis=0)[::2]))


@cases()
def test_a_step_before_a_reset_or_after_the_end_is_refused(case):
    env, batch = case.make(horizon=1), case.make_vec(2, horizon=1, autoreset_mode="Disabled")
    for each, action in (env, some_actions(env.action_space, 1)[0]), (batch, batches(batch, 2, 1)[0]):
        with pytest.raises(ResetNeeded):
            each.step(action)
        each.reset(), each.step(action)
        with pytest.raises(ResetNeeded):
            each.step(action)


@cases(has_masks)
@pytest.mark.parametrize(("key", "other_key"), [("action_mask", "observations"), ("mask", "obs")])
def test_one_mask_serves_four_conventions(case, key, other_key):
    plain, env = case.make(), case.make(mask_key=key)
    results = plain.reset(seed=0), env.reset(seed=0)
    for action in some_actions(env.action_space, 30):
        (bare, *_), (observation, *_, info) = results
        assert info["action_mask"].dtype == np.int8
        assert info["action_mask"].any()
        assert observation in env.observation_space
        assert_same(observation, {other_key: bare, key: info["action_mask"]})
        assert_equal(env.action_masks(), info["action_mask"] == 1)
        results = play(plain, [action])[-1], play(env, [action])[-1]


@cases()
@pytest.mark.parametrize("mode", AutoresetMode)
def test_the_native_batch_equals_sync_vector_env(case, mode):
    options = {"horizon": 7, "mask_key": "mask" if has_masks(case) and mode.value == "SameStep" else None}
    ours = case.make_vec(4, autoreset_mode=mode, **options)
    theirs = SyncVectorEnv([lambda: case.make(**options)] * 4, autoreset_mode=mode)
    if case.vector_rewards:  # as MO-Gymnasium's vector env does
        theirs._rewards = np.zeros((4, ours.reward_dim), np.float32)
    other_mode = case.make_vec(1, autoreset_mode="Disabled")
    assert ours.autoreset_mode is ours.metadata["autoreset_mode"] is mode
    assert ours.metadata is not other_mode.metadata
    assert (ours.observation_space, ours.action_space) == (theirs.observation_space, theirs.action_space)

    def reset(seed=None, chosen=None):
        assert_same(
            *(
                e.reset(seed=seed, options=None if chosen is None else {"reset_mask": chosen})
                for e in (ours, theirs)
            )
        )

    reset(0)
    for step, actions in enumerate(batches(ours, 4, 40)):
        result = ours.step(actions)
        assert_same(result, theirs.step(actions))
        if mode is AutoresetMode.DISABLED and (ended := result[2] | result[3]).any():
            reset(chosen=ended)
        if step == 17:
            reset([5, None, 0, 5])
        if step in (23, 24):
            reset(9, np.array([True, False, False, step == 23]))


@cases(lambda case: case.make().task.branches_on_action)
def test_a_large_batch_equals_a_small_one(case):
    large, small = case.make_vec(100, autoreset_mode="SameStep"), case.make_vec(5, autoreset_mode="SameStep")
    large.reset(seed=0), small.reset(seed=95)
    for actions in batches(large, 100, 150):
        assert_same([part[95:] for part in large.step(actions)[:4]], small.step(actions[95:])[:4])


@cases()
def test_max_episode_steps_shortens_a_batch_as_it_does_one_env(case):
    ours = case.make_vec(2, max_episode_steps=2)
    singles = [case.make(max_episode_steps=2) for _ in range(2)]
    ours.reset(seed=0), [env.reset(seed=seed) for seed, env in enumerate(singles)]
    action = some_actions(ours.single_action_space, 1, seed=1)[0]
    for _ in range(2):
        truncated = ours.step([action] * 2)[3]
        assert truncated.tolist() == [env.step(action)[3] for env in singles]
    assert truncated.all()


@cases(lambda case: not case.vector_rewards)
def test_the_sb3_vec_env_equals_dummy_vec_env(case):
    ours = make_vec_env(case.id, 4, seed=3, horizon=7, **case.options)
    theirs = DummyVecEnv([lambda: Monitor(case.make(horizon=7))] * 4)
    theirs.seed(3)
    assert (ours.observation_space, ours.action_space) == (theirs.observation_space, theirs.action_space)
    assert_same(ours.reset(), theirs.reset())
    episodes = 0
    for actions in batches(ours.batch, 4, 30):
        results = ours.step(actions), theirs.step(actions)
        for own, other in zip(results[0][3], results[1][3], strict=True):
            if "episode" in other:
                episodes += 1
                mine, expected = own.pop("episode"), other.pop("episode")
                assert mine == pytest.approx(expected | {"t": mine["t"]}, abs=2e-6)
        assert_same(*results)
        assert_same(ours.reset_infos, theirs.reset_infos)
        if has_masks(case):
            assert_same(ours.env_method("action_masks"), theirs.env_method("action_masks"))
    assert episodes >= 16


@cases()
def test_vector_rewards_live_under_mo_ids_alone(case):
    env = case.make()
    env.reset(seed=0)
    rewards = [result[1] for result in play(env, some_actions(env.action_space, 60)) if len(result) == 5]
    assert np.isfinite(rewards).all()
    if case.vector_rewards:
        assert all(reward in env.reward_space for reward in rewards)
        assert {point.shape for point in env.pareto_front(gamma=1.0)} == {(env.reward_dim,)}
    else:
        assert {type(reward) for reward in rewards} == {float}
        assert not any(hasattr(env, name) for name in ("reward_space", "reward_dim", "pareto_front"))


@cases()
def test_rendering_follows_the_design(case):
    text, picture = case.make(render_mode="ansi"), case.make(render_mode="rgb_array")
    text.reset(seed=0), picture.reset(seed=0)
    frames = {}
    for action in some_actions(text.action_space, 25, seed=1):
        play(text, [action]), play(picture, [action])
        if len(frames) < 3 and (design := json.dumps(text.design())) not in frames:
            frames[design] = text.render(), picture.render()
    assert len(frames) > 1
    assert len({words for words, _ in frames.values()}) > 1
    assert len({pixels.tobytes() for _, pixels in frames.values()}) > 1
    assert len({(pixels.shape, pixels.dtype.name) for _, pixels in frames.values()}) == 1

    import pygame

    window = case.make(render_mode="human")
    window.reset(seed=0), picture.reset(seed=0)
    assert_equal(pygame.surfarray.array3d(pygame.display.get_surface()).swapaxes(0, 1), picture.render())
    pickle.dumps(window)
    window.close()
    assert not pygame.display.get_init()


@cases(is_finite)
def test_encode_decode_and_the_index_observation_agree(case):
    env, indexed = case.finite(), case.finite(observation="index")
    numbers = np.arange(indexed.observation_space.n)
    assert_equal(env.encode(env.decode(numbers)), numbers)
    assert len(env.P) == len(numbers) == len(env.initial_state_distrib)
    env.reset(seed=0), indexed.reset(seed=0)
    actions = some_actions(env.action_space, 100)
    for seen, numbered in zip(play(env, actions), play(indexed, actions), strict=True):
        assert env.encode(seen[0]) == numbered[0]
        assert_equal(env.decode(numbered[0]), seen[0])
        assert_equal(env.state_masks()[numbered[0]], seen[-1]["action_mask"])
    for bad in -1, len(numbers), 0.5:
        with pytest.raises(ValueError, match="state number"):
            env.decode(bad)


@cases(is_finite)
def test_sampled_steps_agree_with_the_exact_model(case):
    from scipy.stats import chi2

    env, size, horizon = case.finite(observation="index", horizon=60), 4000, 60
    batch = gymnasium.make_vec(env.spec, size)
    states, _ = batch.reset(seed=0)
    assert np.all(env.initial_state_distrib[states] > 0)
    running, returns, steps = np.ones(size, bool), np.zeros(size), []
    for actions in np.random.default_rng(0).integers(env.action_space.n, size=(horizon, size)):
        following, rewards, terminated, truncated, _ = batch.step(actions)
        steps.append(np.column_stack([states, actions, following, rewards.round(9), terminated])[running])
        returns += rewards * running
        running &= ~(terminated | truncated)
        states = following

    counts = {}
    for row, count in zip(*np.unique(np.concatenate(steps), axis=0, return_counts=True), strict=True):
        counts.setdefault((int(row[0]), int(row[1])), {})[tuple(row[2:])] = count
    statistic = freedom = 0
    for (state, action), seen in counts.items():
        expected = {}
        for probability, following, reward, terminated in env.P[state][action]:
            outcome = following, np.round(reward, 9), terminated
            expected[outcome] = expected.get(outcome, 0) + probability * sum(seen.values())
        assert seen.keys() <= expected.keys()
        if min(expected.values()) >= 5:
            statistic += sum((seen.get(outcome, 0) - mean) ** 2 / mean for outcome, mean in expected.items())
            freedom += len(expected) - 1
    assert statistic <= (chi2.ppf(0.9999, freedom) if freedom else 1e-9)

    exact = policy_return(env.model, np.full(env.model.rewards.shape, 1 / env.action_space.n), horizon)
    assert returns.mean() == pytest.approx(exact, abs=4 * returns.std() / size**0.5)
    assert exact < env.optimal_return()


@cases(lambda case: len(case.make().task.briefs["train"]) > 1)
def test_briefs_are_numbered_disjoint_and_can_be_chosen(case):
    briefs = case.make().task.briefs
    assert not set(briefs["train"]) & set(briefs["test"])
    for split in briefs:
        batch = case.make_vec(50, briefs=split)
        batch.reset(seed=0)
        assert len(drawn := set(batch.episodes.briefs.tolist())) > 1
        assert drawn <= set(briefs[split])
    env, wanted = case.make(), briefs["test"][-1]
    assert_same(env.reset(seed=0, options={"brief": wanted}), case.make(briefs=[wanted]).reset(seed=0))
    with pytest.raises(ValueError, match="no brief"):
        env.reset(options={"brief": 10**12})
