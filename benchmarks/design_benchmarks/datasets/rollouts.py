"""Play seeded episodes on the native batch: an expert's actions, with a share of random ones."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from gymnasium import spaces

from design_benchmarks.datasets.experts import Expert
from design_envs.core.arrays import Array, Bools, Floats, Ints
from design_envs.core.env import DesignEnv
from design_envs.core.vector import DesignVectorEnv

MOST_IN_BATCH = 1000
BATCH_NUMBERS = 20_000_000  # of observations, over all the steps of a batch
TRIALS = 14  # halvings; in a search, one step of the expert's in a thousand can be enough
TRIAL_EPISODES = 200, 1000  # the least and the most
TRIAL_BRIEFS = 10_000  # a generated task has far too many to list
SEARCHED_BRIEFS = 8  # of those, where the expert runs a long search for each


class Episode(NamedTuple):
    """Named as Minari names them. `observations` and `infos` have one entry more than the rest."""

    seed: int
    observations: Array | dict[str, Array]
    actions: Array
    rewards: Floats
    terminations: Bools
    truncations: Bools
    infos: dict[str, Array]


class Rollout(NamedTuple):
    """Each list has an entry a step, and each entry a row an episode. Rows go on past their `lengths`."""

    seeds: Ints
    lengths: Ints
    returns: Floats  # with vector rewards, the mean over the objectives
    seen: list[tuple[Any, dict[str, Any]]]
    steps: list[tuple[Array, Array, Bools, Bools]]

    def episodes(self) -> Iterator[Episode]:
        observations, infos = zip(*self.seen, strict=True)
        columns = [np.stack(column, axis=1) for column in zip(*self.steps, strict=True)]
        seen = _by_episode(observations)
        masks = {key: _by_episode([info[key] for info in infos]) for key in {"action_mask"} & infos[0].keys()}
        for row, (seed, length) in enumerate(zip(self.seeds.tolist(), self.lengths.tolist(), strict=True)):
            own, info = _of_episode(seen, row, length + 1), _of_episode(masks, row, length + 1)
            actions, rewards, terminations, truncations = (column[row, :length] for column in columns)
            yield Episode(seed, own, actions, rewards, terminations, truncations, info)


def _by_episode(steps: Any) -> Any:
    if isinstance(steps[0], dict):
        return {key: _by_episode([step[key] for step in steps]) for key in steps[0]}
    return np.stack(steps, axis=1)


def _of_episode(parts: Any, row: int, length: int) -> Any:
    if isinstance(parts, dict):
        return {key: _of_episode(part, row, length) for key, part in parts.items()}
    return parts[row, :length]


def play(env: DesignEnv, seeds: Ints, expert: Expert | None, random_share: float) -> Rollout:
    """An episode for each seed. If the expert cannot read their observations, it watches a twin."""
    size, random = len(seeds), np.random.default_rng(seeds[0])
    batch = twin = DesignVectorEnv(num_envs=size, **env.arguments())
    batch.action_space.seed(int(random.integers(2**63)))
    shown, info = batch.reset(seed=seeds.tolist())
    rollout = Rollout(seeds, np.zeros(size, np.int64), np.zeros(size), [(shown, info)], [])
    expert = expert if random_share < 1 else None
    if expert and _readable(env, expert) != env.arguments():
        twin = DesignVectorEnv(num_envs=size, **_readable(env, expert))
        shown = twin.reset(seed=seeds.tolist())[0]
    running = np.ones(size, np.bool_)
    while running.any():
        actions = batch.action_space.sample()
        if expert:
            heeded = running & (random.random(size) >= random_share)
            actions[heeded] = expert.act(twin, shown, heeded)
        observations, rewards, terminations, truncations, info = batch.step(actions)
        shown = observations if twin is batch else twin.step(actions)[0]
        rollout.seen.append((observations, info))
        rollout.steps.append((actions, rewards, terminations, truncations))
        rollout.lengths[running] += 1
        rollout.returns[running] += rewards.reshape(size, -1).mean(axis=1)[running]
        running &= ~(terminations | truncations)
    return rollout


def _readable(env: DesignEnv, expert: Expert) -> dict[str, Any]:
    return env.arguments(observation=expert.observation, mask_key=None)


def batches(env: DesignEnv, seeds: Ints, expert: Expert | None) -> Iterator[Ints]:
    """Split the seeds, so that neither a batch's steps nor the plans for its briefs fill the memory."""
    numbers = env.task.horizon * spaces.flatdim(env.observation_space)
    size = int(np.clip(BATCH_NUMBERS // numbers, 1, MOST_IN_BATCH))
    groups = [seeds]
    if expert and len(env.episodes.brief_pool) > expert.most_briefs:
        briefs = np.concatenate([_briefs(env, seeds[at : at + size]) for at in range(0, len(seeds), size)])
        places = np.unique(briefs, return_inverse=True)[1] // expert.most_briefs
        groups = [seeds[places == place] for place in np.random.default_rng(0).permutation(places.max() + 1)]
    for group in groups:
        yield from (group[at : at + size] for at in range(0, len(group), size))


def _briefs(env: DesignEnv, seeds: Ints) -> Ints:
    batch = DesignVectorEnv(num_envs=len(seeds), **env.arguments())
    batch.reset(seed=seeds.tolist())
    return batch.episodes.briefs


def middling_share(env: DesignEnv, expert: Expert) -> float:
    """The share of random actions that brings the expert's return halfway down to random play's."""
    pool = env.episodes.brief_pool
    searches = isinstance(pool, range) and env.task.optimum_kind == "best known"
    briefs: Any = [*map(int, pool[: min(expert.most_briefs, SEARCHED_BRIEFS if searches else TRIAL_BRIEFS)])]
    few = DesignEnv(**_readable(env, expert) | {"briefs": briefs})
    trials = list(batches(few, np.arange(np.clip(env.task.test_episodes, *TRIAL_EPISODES)), expert))

    def returns(share: float) -> Floats:
        return np.concatenate([play(few, seeds, expert, share).returns for seeds in trials])

    low, high, halfway = 0.0, 1.0, (returns(0) + returns(1)) / 2
    for _ in range(TRIALS):
        share = (low + high) / 2
        excess = returns(share) - halfway
        if abs(excess.mean()) <= excess.std() / np.sqrt(len(excess)):  # these episodes can tell no more
            break
        low, high = (share, high) if excess.mean() > 0 else (low, share)
    return share
