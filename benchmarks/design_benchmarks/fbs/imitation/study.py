"""Set the optimal policy's transitions beside designers', and try their matrix as a reward for a learner."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import gymnasium
import numpy as np

from design_agents import make_agent
from design_benchmarks.fbs.imitation.learner import BATCH, N_FEATURES, Reward, learn, play
from design_benchmarks.harness.episodes import play_episodes, play_out, shared_batch
from design_benchmarks.reports.statistics import Estimate, Sample, interquartile_mean, p_value
from design_envs.core import checks
from design_envs.core.arrays import Array, Floats
from design_envs.core.typed import typed
from design_envs.fbs.cohort import Cohort
from design_envs.fbs.project.board import ACTIVITIES, HAND_IN
from design_envs.fbs.sources import load_cohort

STAGES = ACTIVITIES[:HAND_IN]
PLAIN, DESIGNERS, SHUFFLED, OPTIMAL, ALONE = (
    "No bonus",
    "Designers' bonus",
    "Shuffled bonus",
    "Optimal policy's bonus",
    "Designers' reward alone",
)
RATES, STRENGTHS = (0.03, 0.1, 0.3, 1.0), (0.03, 0.1, 0.3, 1.0)
TUNING_SEEDS, POINTS, TEST_EPISODES, TUNING_EPISODES = 3, 20, 500, 200


class Arm(NamedTuple):
    """The runs under one reward. A score is 0 for the untrained policy and 1 for the optimum."""

    strength: float
    curves: Floats  # seeds × points
    tuning: dict[float, float]  # the mean validation score in training, at each strength

    @property
    def speed(self) -> Sample:
        """Each seed's mean score in training: the area under its curve."""
        return Sample((self.curves[:, 1:] + self.curves[:, :-1]).mean(axis=1, keepdims=True) / 2)

    @property
    def final(self) -> Sample:
        return Sample(self.curves[:, -1:])


@dataclass(frozen=True)
class Imitation:
    """What `study_imitation` found.

    Attributes:
        title: What the designers are called.
        synthetic: Whether a generator made them.
        matrices: The transition matrices of `"designers"`, `"optimal"` and `"greedy"`, over `STAGES`.
        arms: The runs under each reward.
        episodes: The training episodes of a run.
        rate: The learning rate.
        greedy: The greedy rule's score.
    """

    title: str
    synthetic: bool
    matrices: dict[str, Floats]
    arms: dict[str, Arm]
    episodes: int
    rate: float
    greedy: float

    def distance(self, one: str, other: str, repeats: bool = True) -> float:
        """The total variation between two matrices' rows, on average: 0 if equal, and 1 if disjoint."""
        first, second = (self.matrices[name] * (1 - np.eye(HAND_IN) * (not repeats)) for name in (one, other))
        both = first.any(axis=1) & second.any(axis=1)
        shares = [own[both] / own[both].sum(axis=1, keepdims=True) for own in (first, second)]
        return float(np.abs(shares[0] - shares[1]).sum(axis=1).mean() / 2) if both.any() else np.nan

    def speed(self, arm: str) -> Estimate:
        """The interquartile mean of an arm's mean scores in training."""
        return interquartile_mean(self.arms[arm].speed)

    def p_value(self, arm: str, other: str = PLAIN) -> float:
        """Of the test that two arms learn equally fast."""
        return p_value(self.arms[arm].speed, self.arms[other].speed)

    def summary(self) -> dict[str, Any]:
        """The results, as plain values."""
        return {
            "designers": self.title,
            "synthetic": self.synthetic,
            "stages": list(STAGES),
            "matrices": {name: matrix.tolist() for name, matrix in self.matrices.items()},
            "distance": self.distance("designers", "optimal"),
            "episodes": self.episodes,
            "learning_rate": self.rate,
            "greedy": self.greedy,
            "rewards": {
                name: {
                    "strength": arm.strength,
                    "mean_score_in_training": list(map(float, self.speed(name))),
                    "final_score": list(map(float, interquartile_mean(arm.final))),
                    "p_value": self.p_value(name),
                    "curves": arm.curves.tolist(),
                }
                for name, arm in self.arms.items()
            },
        }


@typed
def study_imitation(
    logs: str | Sequence[str] | None = None,
    scheme: str = "six",
    reading: Mapping[str, Any] | None = None,
    seeds: int = 20,
    episodes: int = 3200,
    progress: Callable[[int, int], None] | None = None,
) -> Imitation:
    """Find out whether a reward from designers' logs speeds up learning on the medium `FBSDesign-v0`.

    The learning rate, and then each bonus's strength, are chosen on validation projects with other seeds.

    Args:
        logs: A path, or a list of paths, of your own logs. By default the synthetic home cohort.
        scheme: `"six"`, `"seven"`, or a rules file with the task's four activities among its stages.
        reading: Options of `read_logs`, as in `FBS-v0`.
        seeds: The runs under each reward.
        episodes: The training episodes of a run, rounded down to a multiple of 640.
        progress: A callback, which is given the runs done and their total.

    Returns:
        The transition matrices, and the learning curves on test projects.

    Example:
        `study_imitation("studio.csv").speed("Designers' bonus")`
    """
    seeds = checks.whole_number("seeds", seeds, 4, 1000)
    updates = checks.whole_number("episodes", episodes, BATCH * POINTS, 10**7) // (BATCH * POINTS) * POINTS
    cohort = load_cohort(None, logs, scheme, reading)
    matrices = {"designers": designers_matrix(cohort)}
    done, total = 0, TUNING_SEEDS * (len(RATES) + 3 * len(STRENGTHS)) + 5 * seeds
    if progress:
        progress(done, total)
    env: Any = gymnasium.make("design_envs:DesignEnvs/FBSDesign-v0").unwrapped
    for name, agent in ("optimal", "index"), ("greedy", "greedy"):
        matrices[name] = _matrix_of(play_episodes(env, make_agent(agent, env), 1000, "train").final_states)
    tuning, test = _Yardstick(env, TUNING_EPISODES, "validation"), _Yardstick(env, TEST_EPISODES, "test")

    def runs(arm: str, strength: float, rate: float, yardstick: _Yardstick) -> Arm:
        nonlocal done
        curves = []
        for seed in range(TUNING_SEEDS) if yardstick is tuning else range(TUNING_SEEDS, TUNING_SEEDS + seeds):
            weights = learn(env.task, _reward(arm, strength, matrices, seed), rate, updates, POINTS, seed)
            curves.append([yardstick.score(own, seed) for own in weights])
            if progress:
                progress(done := done + 1, total)
        return Arm(strength, np.array(curves), {})

    rate = max(RATES, key=lambda rate: runs(PLAIN, 0, rate, tuning).speed.scores.mean())
    arms = {PLAIN: runs(PLAIN, 0, rate, test)}
    for arm in DESIGNERS, SHUFFLED, OPTIMAL:
        tried = {own: float(runs(arm, own, rate, tuning).speed.scores.mean()) for own in STRENGTHS}
        arms[arm] = runs(arm, max(tried, key=tried.__getitem__), rate, test)._replace(tuning=tried)
    arms[ALONE] = runs(ALONE, 1, rate, test)
    return Imitation(cohort.title, cohort.synthetic, matrices, arms, updates * BATCH, rate, test.greedy())


def designers_matrix(cohort: Cohort) -> Floats:
    """The mean of the designers' own matrices, once all stages but the task's four are struck out."""
    firsts = [name.split()[0].capitalize() for name in cohort.stages]  # the seven have three Reformulations
    places = np.array([STAGES.index(name) if name in STAGES else -1 for name in firsts])
    kept = [own[own >= 0] for own in (places[sequence] for sequence in cohort.sequences)]
    if not any(len(own) > 1 for own in kept):
        raise ValueError(f"no designer makes two moves among the stages {', '.join(STAGES)}")
    return _mean_matrix(kept)


def _mean_matrix(sequences: Iterable[Array]) -> Floats:
    return Cohort.of([own for own in sequences if len(own) > 1], STAGES).matrix()


def _matrix_of(states: Array) -> Floats:
    """Each episode counts as one designer."""
    return _mean_matrix(state["protocol"][: state["steps"]] for state in states)


def _reward(arm: str, strength: float, matrices: dict[str, Floats], seed: int) -> Reward:
    """A bonus's rows sum to 0, so that it pays for the choice of an activity and not for working longer."""
    matrix = matrices["optimal" if arm == OPTIMAL else "designers"]
    if arm == ALONE:
        return Reward(matrix, of_task=0.0, fades=False)
    if arm == SHUFFLED:
        matrix = np.random.default_rng(seed).permuted(matrix, axis=1)
    return Reward(strength * (matrix - matrix.mean(axis=1, keepdims=True)))


class _Yardstick:
    """Held-out episodes, whose projects and luck every policy shares."""

    def __init__(self, env: Any, count: int, briefs: str) -> None:
        self._env, self._batch = env, shared_batch(env, count, briefs)
        self._batch.reset(seed=0)
        self._starts = self._batch.episodes.states.copy()
        self._floor = np.mean(
            [play(env.task, self._starts, np.zeros(N_FEATURES), seed)[0] for seed in range(9)]
        )
        self._span = env.task.optimal_returns(self._batch.episodes).mean() - self._floor

    def score(self, weights: Floats, seed: int) -> float:
        return float((play(self._env.task, self._starts, weights, seed)[0] - self._floor) / self._span)

    def greedy(self) -> float:
        played = play_out(self._batch, *self._batch.reset(seed=0), make_agent("greedy", self._env).predict)
        return float((played.returns.mean() - self._floor) / self._span)
