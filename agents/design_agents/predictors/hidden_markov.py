"""A hidden Markov model, fitted by hmmlearn."""

import contextlib
import logging
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from design_agents.predictors.base import Predictor, excerpts, normalised
from design_agents.predictors.phases import filtered
from design_envs._support.extras import require
from design_envs.core.arrays import Array, Floats, Ints
from design_envs.fbs.cohort import Cohort

_TRIAL_ITERATIONS = 15
_PRIOR = 1.05  # a twentieth of an action in every cell, so that nothing is impossible


@dataclass(eq=False)
class HiddenMarkov(Predictor):
    """Stages come from hidden states. Each random start gets a short trial, and the likeliest is finished.

    Args:
        states: The number of hidden states.
        starts: The number of random starts.
        iterations: The most iterations of Baum-Welch, for the likeliest start.
        most_actions: Past this many actions, it learns from random stretches of the logs.
        seed: The same seed gives the same fit.
    """

    name = "hmm"
    states: int = 7
    starts: int = 4
    iterations: int = 100
    most_actions: int = 30_000
    seed: int = 0

    def __post_init__(self) -> None:
        self._check("states", 1, 256)
        for setting in ("starts", "iterations"):
            self._check(setting, 1)
        self._check("most_actions", 2)
        self._check("seed", 0)

    def _fit(self, cohort: Cohort) -> dict[str, Array]:
        require("hmmlearn", "hmmlearn", "The hidden Markov predictor")
        sequences = excerpts(cohort, self.most_actions, self.seed)
        data = np.concatenate(sequences)[:, None], [len(sequence) for sequence in sequences]
        generator = np.random.default_rng(self.seed)
        with _quiet_hmmlearn():
            trials = [self._start(generator, len(data[0])).fit(*data) for _ in range(self.starts)]
            best = max(trials, key=lambda model: model.monitor_.history[-1])
            best.n_iter = best.monitor_.n_iter = self.iterations
            best.fit(*data)
        return {"start": best.startprob_, "moves": best.transmat_, "emissions": best.emissionprob_}

    def _start(self, generator: np.random.Generator, actions: int) -> Any:
        from hmmlearn.hmm import CategoricalHMM

        model = CategoricalHMM(
            self.states,
            startprob_prior=_PRIOR,
            transmat_prior=_PRIOR,
            emissionprob_prior=_PRIOR,
            n_features=self.size,
            n_iter=min(_TRIAL_ITERATIONS, self.iterations),
            tol=1e-5 * actions,
            init_params="",
            implementation="scaling",
        )
        model.startprob_ = np.full(self.states, 1 / self.states)
        model.transmat_ = normalised(generator.random((self.states,) * 2) + self.states * np.eye(self.states))
        model.emissionprob_ = generator.dirichlet(np.ones(self.size), self.states)
        return model

    def _forecast(self, sequence: Ints) -> Floats:
        # hmmlearn's own posteriors are smoothed, which would let the future in.
        emissions = np.repeat(self.learnt["emissions"][None], self.size + 1, axis=0)
        return filtered(sequence, self.learnt["start"], self.learnt["moves"], emissions)

    def _shapes(self) -> dict[str, tuple[int | None, ...]]:
        return {"start": (self.states,), "moves": (self.states,) * 2, "emissions": (self.states, self.size)}


@contextlib.contextmanager
def _quiet_hmmlearn() -> Iterator[None]:
    """It logs each tiny fall in likelihood, which a prior causes by design."""
    logger = logging.getLogger("hmmlearn.base")
    level = logger.level
    logger.setLevel(logging.ERROR)
    try:
        yield
    finally:
        logger.setLevel(level)
