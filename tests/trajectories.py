"""Seeded play, and the golden files. `python tests/trajectories.py NAME` records the file of a new ID."""

import json
import random
import sys
from pathlib import Path

import gymnasium
import numpy as np
from gymnasium import spaces

import design_envs  # noqa: F401

GOLDEN = Path(__file__).with_name("golden")


def some_actions(space, count, seed=0):
    """From Python's own generator, whose `random()` never changes between versions."""
    draw = random.Random(seed).random
    if isinstance(space, spaces.Discrete):
        return [int(space.start + draw() * space.n) for _ in range(count)]
    shares = np.array([[draw() for _ in range(space.shape[0])] for _ in range(count)])
    if isinstance(space, spaces.Box):
        return list((space.low + shares * (space.high - space.low)).astype(space.dtype))
    return list((space.start + shares * space.nvec).astype(space.dtype))


def play(env, actions):
    """Every result of `step`, and of the `reset` after each episode."""
    results = []
    for action in actions:
        results.append(env.step(action))
        if results[-1][2] or results[-1][3]:
            results.append(env.reset())
    return results


def golden_trajectory(env_id):
    env = gymnasium.make(env_id)
    results = [env.reset(seed=0), *play(env, some_actions(env.action_space, 120))]
    return [
        np.hstack([*result[:-1], result[-1].get("action_mask", [])]).astype(float).round(7).tolist()
        for result in results
    ]


if __name__ == "__main__":
    for name in sys.argv[1:]:
        rows = ",\n".join(
            json.dumps(row, separators=(",", ":")) for row in golden_trajectory(f"DesignEnvs/{name}")
        )
        (GOLDEN / f"{name}.json").write_text(f"[\n{rows}\n]\n".replace(".0,", ","))
