"""Wrote this folder's files, with release 0.1.0 (commit e735bb0) on the path. Run it with no other."""

import json
from pathlib import Path

import gymnasium
import numpy as np

from design_agents import AGENTS, make_agent
from design_agents.predictors import PREDICTORS
from design_agents.registry import agent_class
from design_benchmarks.datasets import record
from design_envs import env_ids
from design_envs.fbs import synthetic_logs

HERE = Path(__file__).parent
NETWORK = {"policy_kwargs": {"net_arch": [4]}, "n_envs": 2}
ROLLOUT = NETWORK | {"n_steps": 16, "batch_size": 32}
SETTINGS = {
    "ppo": ROLLOUT,
    "maskable-ppo": ROLLOUT,
    "preference-ppo": ROLLOUT,
    "recurrent-ppo": ROLLOUT | {"policy_kwargs": {"net_arch": [4], "lstm_hidden_size": 4}},
    "a2c": NETWORK | {"n_steps": 16},
    "dqn": NETWORK | {"buffer_size": 99},
    "sac": NETWORK | {"buffer_size": 99, "batch_size": 8},
}
PLACES = [
    ("DesignEnvs/Condo-v0", {"horizon": 20}),
    *(
        ("DesignEnvs/Parametric-v0", {"problem": name})
        for name in ("cube", "window-size", "shaded-room-front")
    ),
    *((env_id, {}) for env_id in env_ids()),
]


def write_agent(label, name, env_id, arguments):
    env = gymnasium.make(env_id, **arguments)
    agent = make_agent(name, env, 3, **SETTINGS.get(name, {})).learn(
        3000 if name in ("q-learning", "sarsa") else 128
    )
    agent.save(HERE / f"{label}.npz")
    moves, start = [], True
    env.action_space.seed(0)
    observation, info = env.reset(seed=0)
    for _ in range(12 if agent.weights() else 0):
        mask = info.get("action_mask")
        action = agent.predict(observation, mask, start)
        moves.append([np.asarray(part).tolist() for part in (observation, mask, start, action)])
        observation, _, *ends, info = env.step(env.action_space.sample())
        if start := any(ends):
            observation, info = env.reset()
    return {"agent": name, "env": env_id, "arguments": arguments, "settings": agent.settings, "moves": moves}


agents, forecasts = {}, {}
envs = [(place, gymnasium.make(place[0], **place[1])) for place in PLACES]
for name in AGENTS:
    agents[name] = write_agent(name, name, *next(p for p, env in envs if not agent_class(name).unsuited(env)))
for label, name, env_id in [
    ("sarsa-fbs", "sarsa", "DesignEnvs/FBS-v0"),
    ("plan-paper", "value-iteration", "DesignEnvs/CondoPaper-v0"),
    ("plan-lake", "policy-iteration", "FrozenLake-v1"),
    ("ppo-shading", "ppo", "DesignEnvs/Shading-v0"),
    ("ppo-brief", "maskable-ppo", "DesignEnvs/CondoBrief-v0"),
]:
    agents[label] = write_agent(label, name, env_id, {})

cohort = synthetic_logs("home").code("seven")
for name, kind in PREDICTORS.items():
    small = {key: 3 for key in ("units", "updates", "iterations", "phases", "order") if hasattr(kind, key)}
    predictor = kind(**small).fit(cohort)
    predictor.save(HERE / f"predictor-{name}.npz")
    forecasts[name] = predictor.probabilities(["Add Wall", "Camera", "Edit Wall", "Analysis"])

record("Condo-v0", 3, 0, {}, ["middling"], None, HERE / "minari")
(HERE / "expected.json").write_text(json.dumps({"agents": agents, "forecasts": forecasts}), encoding="utf-8")
