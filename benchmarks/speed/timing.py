"""What every timing shares. An area's file has `rows()`, which yields `Row`s; `run.py` prints them."""

import time
from collections.abc import Callable
from typing import NamedTuple

import gymnasium
import numpy as np
from gymnasium.vector.utils import batch_space

import design_envs  # noqa: F401

BATCH_GOALS = {16: 10, 1024: 4, 16384: 2}


class Row(NamedTuple):
    """Our figure beside a peer's. Units that end in "/s" are rates; for the others, less is better."""

    work: str
    ours: float
    unit: str
    peer_name: str = ""
    peer: float | None = None
    goal: float | None = None  # the least ratio

    @property
    def ratio(self) -> float | None:
        if self.peer is None:
            return None
        return self.ours / self.peer if self.unit.endswith("/s") else self.peer / self.ours


def seconds(work: Callable[[], object]) -> float:
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def race(*works: Callable[[], object], rounds: int = 5) -> list[float]:
    """The least seconds of each piece of work, taken in turns so that noise falls on all alike."""
    return np.min([[seconds(work) for work in works] for _ in range(rounds)], axis=0).tolist()


def random_actions(space: gymnasium.Space, count: int) -> list:
    """Drawn in advance, and too many for the processor to learn their order."""
    space = batch_space(space, count)
    space.seed(0)
    actions = space.sample()
    return actions.tolist() if actions.ndim == 1 else list(actions)


def single_steps(env: gymnasium.Env, steps: int) -> Callable[[], None]:
    actions = random_actions(env.action_space, steps)
    env.reset(seed=0)

    def work() -> None:
        for action in actions:
            _, _, terminated, truncated, _ = env.step(action)
            if terminated or truncated:
                env.reset()

    return work


def batch_steps(env, n_actions: int, size: int, calls: int) -> Callable[[], None]:
    actions = list(np.random.default_rng(0).integers(n_actions, size=(calls, size)))
    env.reset()

    def work() -> None:
        for batch in actions:
            env.step(batch)

    return work


def single_row(name: str, steps: int = 20_000, **options) -> Row:
    """One environment through `gymnasium.make`, beside FrozenLake."""
    envs = gymnasium.make(f"DesignEnvs/{name}", **options), gymnasium.make("FrozenLake-v1")
    ours, peer = race(*(single_steps(env, steps) for env in envs))
    return Row(f"{_label(name, options)}, one env", steps / ours, "steps/s", "FrozenLake-v1", steps / peer, 2)


def batch_row(name: str, size: int, wide: bool = False, **options) -> Row:
    """A native batch beside the faster peer or, with `wide` observations, beside EnvPool."""
    import envpool

    env = gymnasium.make_vec(f"DesignEnvs/{name}", size, **options)
    calls = min(2000, 2_000_000 // size)
    pool_calls = max(calls // 20, 5) if size > 16 else calls
    pool = envpool.make_gymnasium("FrozenLake-v1", num_envs=size, num_threads=1)
    ours, cartpole, pooled = race(
        batch_steps(env, env.single_action_space.n, size, calls),
        batch_steps(gymnasium.make_vec("CartPole-v1", size), 2, size, calls),
        batch_steps(pool, 4, size, pool_calls),
    )
    peers = {"EnvPool FrozenLake-v1": size * pool_calls / pooled}
    if not wide:
        peers["vector CartPole-v1"] = size * calls / cartpole
    peer = max(peers, key=peers.get)
    work = f"{_label(name, options)}, batch of {size:,}"
    return Row(work, size * calls / ours, "steps/s", peer, peers[peer], 5 if wide else BATCH_GOALS[size])


def _label(name: str, options: dict) -> str:
    return " ".join([name, *(f"{key}={value}" for key, value in options.items())])
