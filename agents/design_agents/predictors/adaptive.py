"""Our own predictor, which gets to know a designer as it watches."""

import itertools
from dataclasses import dataclass

import numpy as np

from design_agents.predictors.base import Predictor, excerpts, normalised
from design_agents.predictors.phases import expected_counts, filtered
from design_envs.core.arrays import Array, Floats, Ints
from design_envs.fbs.cohort import Cohort

_PATIENCES = (1.0, 2.0, 5.0, 12.0, 30.0, 80.0, 1e6)
_MEMORIES = (0.98, 1.0)


@dataclass(eq=False)
class Adaptive(Predictor):
    """A hidden-phase model of the cohort, corrected as it goes by the designer's own habits.

    In each phase the next stage depends on the last one. While forecasting, each stage and each pair of
    stages is scaled by how much more often this designer has used it than the model expected. How fast to
    believe that, and to forget it, is tuned on the training designers. Several fits are averaged.

    Args:
        phases: The number of hidden phases.
        members: The number of fits that are averaged.
        iterations: Of Baum-Welch, for each fit.
        smoothing: How many actions' weight draws a phase's rows towards its overall mix of stages.
        most_actions: Past this many actions, it learns from random stretches of the logs.
        seed: The same seed gives the same fit.
    """

    name = "adaptive"
    phases: int = 6
    members: int = 4
    iterations: int = 40
    smoothing: float = 30.0
    most_actions: int = 100_000
    seed: int = 0

    def __post_init__(self) -> None:
        self._check("phases", 1, 256)
        for setting in ("members", "iterations"):
            self._check(setting, 1)
        self._check("smoothing", 1e-9)
        self._check("most_actions", 2)
        self._check("seed", 0)

    def _fit(self, cohort: Cohort) -> dict[str, Array]:
        sequences = excerpts(cohort, self.most_actions, self.seed)
        generator = np.random.default_rng(self.seed)
        members = [self._fit_member(sequences, generator) for _ in range(self.members)]
        start, moves, emissions = map(np.array, zip(*members, strict=True))
        return {
            "start": start,
            "moves": moves,
            "emissions": emissions,
            "pace": self._tune(sequences, generator),
        }

    def _tune(self, sequences: list[Ints], generator: np.random.Generator) -> Floats:
        """The best (patience, memory) on designers whom a trial model has not seen, as new ones will be."""
        if len(sequences) == 1:
            sequences = np.array_split(sequences[0], 2)
        paces = np.array(list(itertools.product(_PATIENCES, _MEMORIES)))
        likelihoods = np.zeros(len(paces))
        for seen, unseen in itertools.permutations((sequences[::2], sequences[1::2])):
            trial = self._fit_member(seen, generator)
            for own, (place, pace) in itertools.product(unseen, enumerate(paces)):
                likelihoods[place] += np.log(filtered(own, *trial, *pace)[np.arange(len(own)), own]).sum()
        return np.array(paces[likelihoods.argmax()])

    def _fit_member(
        self, sequences: list[Ints], generator: np.random.Generator
    ) -> tuple[Floats, Floats, Floats]:
        """Baum-Welch from a random start, with each phase's rows drawn towards that phase's overall mix."""
        actions, ends = np.concatenate(sequences), np.cumsum([len(own) for own in sequences])
        start = np.full(self.phases, 1 / self.phases)
        moves = normalised(generator.random((self.phases,) * 2) + 2 * self.phases * np.eye(self.phases))
        emissions = np.repeat(
            generator.dirichlet(np.ones(self.size), (1, self.phases)), self.size + 1, axis=0
        )
        for _ in range(self.iterations):
            starts, moved, emitted = expected_counts(actions, ends, start, moves, emissions)
            start, moves = normalised(starts + 0.1), normalised(moved + 0.1)
            emissions = normalised(emitted + self.smoothing * normalised(emitted.sum(axis=0) + 0.1))
        return start, moves, emissions

    def _forecast(self, sequence: Ints) -> Floats:
        members = zip(self.learnt["start"], self.learnt["moves"], self.learnt["emissions"], strict=True)
        return normalised(
            np.sum([filtered(sequence, *member, *self.learnt["pace"]) for member in members], axis=0)
        )

    def _shapes(self) -> dict[str, tuple[int | None, ...]]:
        return {
            "start": (self.members, self.phases),
            "moves": (self.members, self.phases, self.phases),
            "emissions": (self.members, self.size + 1, self.phases, self.size),
            "pace": (2,),
        }
