"""Q-learning beside pymdptoolbox, and tuned PPO beside Stable-Baselines3's defaults."""

import time

import gymnasium
import numpy as np
import stable_baselines3
from mdptoolbox import mdp
from stable_baselines3.common.callbacks import BaseCallback

from design_agents import Agent, make_agent, tuned_steps
from design_benchmarks.harness.scoring import Scorer
from timing import Row, race

TARGET, SEEDS = 0.95, (0, 1, 2)


def rows():
    paper = gymnasium.make("DesignEnvs/CondoPaper-v0")
    matrices, steps, peer_steps = paper.model.to_mdptoolbox(dense=True), 2_000_000, 20_000
    for name in "CondoPaper-v0", "Condo-v0":
        env = gymnasium.make(f"DesignEnvs/{name}")
        ours, peer = race(
            lambda env=env: make_agent("q-learning", env).learn(steps),
            lambda: mdp.QLearning(*matrices, 0.99, peer_steps).run(),
        )
        # The peer keeps its best case, the small dense model.
        yield Row(f"Q-learning, {name}", steps / ours, "updates/s", "pymdptoolbox", peer_steps / peer, 100)

    make_agent("ppo", env).learn(1)  # torch loads much of itself on first use
    ours, peer = (np.mean([timed(seed) for seed in SEEDS]) for timed in (tuned_ppo, default_ppo))
    yield Row(f"PPO to a score of {TARGET} on Condo-v0", ours, "s", "default PPO", peer, 10)


class Reached(Exception):
    pass


class Stopwatch:
    """Stops a run when its greedy policy first reaches the target. Scoring is off the clock."""

    def __init__(self):
        self.scorer = Scorer(gymnasium.make("DesignEnvs/Condo-v0"))
        self.seconds, self.resumed = 0.0, time.perf_counter()

    def look(self, agent):
        self.seconds += time.perf_counter() - self.resumed
        if self.scorer.score(agent).score >= TARGET:
            raise Reached
        self.resumed = time.perf_counter()

    def time(self, train):
        try:
            train()
        except Reached:
            return self.seconds
        raise RuntimeError("the target was never reached")


def tuned_ppo(seed):
    watch, env = Stopwatch(), gymnasium.make("DesignEnvs/Condo-v0")
    agent = make_agent("ppo", env, seed)
    return watch.time(lambda: agent.learn(tuned_steps(env), lambda _: watch.look(agent)))


def default_ppo(seed):
    watch, env = Stopwatch(), gymnasium.make("DesignEnvs/Condo-v0")
    model = stable_baselines3.PPO("MlpPolicy", env, seed=seed, device="cpu")

    class Greedy(Agent):
        def act(self, observations, masks, starts):
            return model.predict(observations, deterministic=True)[0]

    class Look(BaseCallback):
        def _on_rollout_start(self):
            watch.look(Greedy(env))

        def _on_step(self):
            return True

    return watch.time(lambda: model.learn(1_000_000, Look()))
