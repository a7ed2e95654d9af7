"""The golden files. `python tests/trajectories.py NAME` records the file of a new ID."""

import json
import sys
from pathlib import Path

import gymnasium
import numpy as np

from design_envs.testing.case import play, some_actions

GOLDEN = Path(__file__).with_name("golden")


def digest(observation):
    """A Dict is too long to keep whole, so each of its arrays gives a sum that depends on the order."""
    if not isinstance(observation, dict):
        return observation
    return [np.ravel(part) @ np.cos(np.arange(np.size(part))) for part in observation.values()]


def golden_trajectory(env_id):
    env = gymnasium.make(env_id)
    results = [env.reset(seed=0), *play(env, some_actions(env.action_space, 120))]
    return [
        np.hstack([digest(seen), *rest, info.get("action_mask", [])]).astype(float).round(7).tolist()
        for seen, *rest, info in results
    ]


if __name__ == "__main__":
    for name in sys.argv[1:]:
        rows = ",\n".join(
            json.dumps(row, separators=(",", ":")) for row in golden_trajectory(f"DesignEnvs/{name}")
        )
        (GOLDEN / f"{name}.json").write_text(f"[\n{rows}\n]\n".replace(".0,", ","))
