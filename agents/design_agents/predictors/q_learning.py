"""The Q-learning paper's agent, as a predictor."""

from dataclasses import dataclass

import numpy as np
from scipy.special import softmax

from design_agents.predictors.base import Predictor, stage_shares
from design_agents.tabular import agents as tabular
from design_envs.core import checks
from design_envs.core.arrays import Array, Floats, Ints
from design_envs.core.env import DesignEnv
from design_envs.fbs.cohort import Cohort
from design_envs.fbs.tasks.fbs import FBS

THETAS = np.concatenate([[0.0], np.geomspace(0.1, 200, 67)])
_PLATEAU = 0.001


@dataclass(eq=False)
class QLearning(Predictor):
    """Learns Q on `FBS-v0`, rewarded from the cohort's average matrix, and forecasts softmax(θ Q).

    That is the paper's equation 2: θ = 0 chooses at random, and a large θ chooses the best.

    Args:
        theta: θ. By default it is tuned on the training designers.
        tune: `"accuracy"` takes the θ at which sampled accuracy levels off, as the paper does. `"log-loss"`
            gives calibrated probabilities.
        alpha: The learning rate.
        gamma: The discount.
        updates: The number of learning steps.
        seed: The same seed gives the same fit.
    """

    name = "q-learning"
    theta: float | None = None
    tune: str = "accuracy"
    alpha: float = 0.3
    gamma: float = 0.6
    updates: int = 10_000
    seed: int = 0

    def __post_init__(self) -> None:
        if self.theta is not None:
            self._check("theta", 0.0)
        checks.one_of("tune", self.tune, ("accuracy", "log-loss"))
        self._check("alpha", 1e-9, 1.0)
        self._check("gamma", 0.0, 0.999)
        self._check("updates", 1)
        self._check("seed", 0)

    def _fit(self, cohort: Cohort) -> dict[str, Array]:
        q = self._learn_q(cohort.matrix())
        theta = self._tuned_theta(q, cohort) if self.theta is None else self.theta
        return {"q": q, "theta": np.array(theta, float), "shares": stage_shares(cohort)}

    def _learn_q(self, matrix: Floats) -> Floats:
        # The paper does not give its ε. Q-learning is off-policy, so random actions will do.
        env = DesignEnv(FBS(matrix=matrix))
        agent = tabular.QLearning(
            env, self.seed, gamma=self.gamma, learning_rate=self.alpha, rate_decay=0, epsilon=1
        )
        return agent.learn(self.updates).q

    def _tuned_theta(self, q: Floats, cohort: Cohort) -> float:
        pairs = sum(cohort.pair_counts())
        choices = softmax(THETAS[:, None, None] * q, axis=-1)
        if self.tune == "log-loss":
            return float(THETAS[(pairs * np.log(choices + 1e-300)).sum(axis=(1, 2)).argmax()])
        accuracy = (pairs * choices).sum(axis=(1, 2)) / np.sum(pairs)
        return float(THETAS[np.argmax(accuracy >= accuracy.max() - _PLATEAU)])

    def _forecast(self, sequence: Ints) -> Floats:
        choices = softmax(self.learnt["theta"] * self.learnt["q"], axis=-1)
        return np.vstack([self.learnt["shares"], choices[sequence]])

    def _shapes(self) -> dict[str, tuple[int | None, ...]]:
        return {"q": (self.size, self.size), "theta": (), "shares": (self.size,)}
