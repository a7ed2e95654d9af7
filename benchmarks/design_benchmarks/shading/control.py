"""Does a learnt controller of the genetic algorithm beat fixed settings?

python -m design_benchmarks.shading.control
"""

import itertools
from collections.abc import Callable, Sequence
from typing import Annotated, Any

import gymnasium
import numpy as np
import typer
from scipy import stats

from design_agents.agent import Agent
from design_agents.oracles.shading import BestSetting, FixedSetting
from design_agents.registry import make_agent, tuned_steps
from design_benchmarks.blocks import Table
from design_benchmarks.terminal import show
from design_envs._support.progress import progress_bar
from design_envs.core.arrays import Array, Floats
from design_envs.core.vector import DesignVectorEnv
from design_envs.shading.tasks.shading_ga import CHOICES, ShadingGA, setting_of

# Successive halving: how many settings stay in each round, and how many more episodes each then plays.
ROUNDS = ((None, 4), (128, 12), (32, 48), (8, 200))
FIRST_TEST_SEED = 2**62
FEWEST_EPISODES = 100  # for their mean to be near normal


def final_shares(task: ShadingGA, policy: Callable[[Array], Array], episodes: int, seed: int) -> Floats:
    """The share of the true hypervolume with which each of some seeded episodes ends."""
    batch = DesignVectorEnv(task, num_envs=episodes)
    observations, _ = batch.reset(seed=seed)
    for _ in range(task.horizon):
        observations = batch.step(policy(observations))[0]
    shares: Floats = task.hypervolume_shares(batch.episodes.states)
    return shares


def best_fixed_setting(task: ShadingGA, rounds: Sequence[tuple[int | None, int]] = ROUNDS) -> dict[str, Any]:
    """The action that does best when it is taken at every step, found on training seeds."""
    actions = np.array(list(itertools.product(*(range(len(each)) for each in CHOICES.values()))))
    totals, seed = np.zeros(len(actions)), 0
    for kept, episodes in rounds:
        best = np.argsort(-totals, kind="stable")[:kept]
        actions, totals = actions[best], totals[best]
        for place, action in enumerate(actions):
            totals[place] += final_shares(task, _always(action), episodes, seed).sum()
        seed += episodes
    return setting_of(actions[totals.argmax()])


def _always(action: Array) -> Callable[[Array], Array]:
    return lambda observations: np.tile(action, (len(observations), 1))


def compare(learnt: Sequence[Agent], episodes: int) -> Table:
    """Controllers that were trained with different seeds, beside fixed settings, on shared test episodes."""
    env = learnt[0].env
    task = env.get_wrapper_attr("task")

    def play(agent: Agent) -> Floats:
        return 100 * final_shares(task, agent.predict, episodes, FIRST_TEST_SEED)

    paper, best, controllers = play(FixedSetting(env)), play(BestSetting(env)), np.array([*map(play, learnt)])
    # More episodes do not average away a controller's luck in training, so the seeds' range is shown too.
    by_seed, by_episode = controllers.mean(axis=1), controllers.mean(axis=0)
    rows = [
        ("Random settings", *_over_episodes(play(make_agent("random", env)))),
        ("The paper's setting", *_over_episodes(paper)),
        ("The best fixed setting", *_over_episodes(best)),
        ("PPO", *_over_seeds(by_seed)),
        ("PPO less the paper's setting", *_over_seeds(by_seed - paper.mean())),
        ("PPO less the paper's setting", *_over_episodes(by_episode - paper)),
        ("PPO less the best fixed setting", *_over_seeds(by_seed - best.mean())),
        ("PPO less the best fixed setting", *_over_episodes(by_episode - best)),
    ]
    title = f"Percent of the true hypervolume at the end, on {episodes:,} test episodes"
    return Table(title, ["Controller", "Mean", "From", "To", "Which is"], rows)


def _over_episodes(shares: Floats) -> tuple[Any, ...]:
    return shares.mean(), *stats.ttest_1samp(shares, 0).confidence_interval(), "a 95% interval over episodes"


def _over_seeds(means: Floats) -> tuple[Any, ...]:
    return means.mean(), means.min(), means.max(), "the range of the training seeds"


def main(
    seeds: Annotated[int, typer.Option(min=2, help="How many controllers to train.")] = 3,
    episodes: Annotated[
        int, typer.Option(min=FEWEST_EPISODES, help="How many test episodes each plays.")
    ] = 500,
    search: Annotated[bool, typer.Option(help="Only search for the best fixed setting again.")] = False,
) -> None:
    """Train PPO on ShadingGA-v0, and compare it with the paper's setting and the best fixed one."""
    if search:
        show([str(best_fixed_setting(ShadingGA()))])
        return
    env, learnt = gymnasium.make("DesignEnvs/ShadingGA-v0"), []
    with progress_bar("Training") as progress:
        for seed in range(seeds):
            progress(seed, seeds)
            learnt.append(make_agent("ppo", env, seed).learn(tuned_steps(env)))
    show([compare(learnt, episodes)])


if __name__ == "__main__":
    typer.run(main)
