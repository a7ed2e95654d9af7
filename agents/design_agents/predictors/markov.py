"""Markov chains of any order."""

from dataclasses import dataclass

import numpy as np

from design_agents.predictors.base import Predictor, normalised, stage_shares
from design_envs.core import checks
from design_envs.core.arrays import Array, Floats, Ints
from design_envs.fbs.cohort import Cohort

MAX_ORDER = 1000


@dataclass(eq=False)
class Markov(Predictor):
    """The next stage depends on the last `order` stages.

    Args:
        order: The length of a context. One that was never seen gives way to the one a stage shorter.
        smoothing: How many actions' weight each context gives to the one a stage shorter.
        average: Take the mean of the designers' own first-order matrices, as the papers do. Otherwise every
            action counts alike.
    """

    name = "markov"
    order: int = 1
    smoothing: float = 1.0
    average: bool = False

    def __post_init__(self) -> None:
        self._check("order", 0, MAX_ORDER)
        checks.flag("average", self.average)
        self._check("smoothing", 1e-9)

    def _fit(self, cohort: Cohort) -> dict[str, Array]:
        """For each depth, the sorted keys of its contexts, and those of (context, next stage) with counts.

        A context's key joins the number of its shorter context to the stage that lengthens it. Only
        what was seen is kept, so memory grows with the data and never with stages to the power of order.
        """
        actions = np.concatenate(cohort.sequences)
        past = np.concatenate([np.arange(length) for length in cohort.lengths()])
        learnt: dict[str, Array] = {"shares": stage_shares(cohort)}
        steps, context = np.arange(len(actions)), np.zeros(len(actions), np.int64)
        for depth in range(1, min(self.order, past.max()) + 1):
            steps, context = steps[past[steps] >= depth], context[past[steps] >= depth]
            keys, context = np.unique(context * self.size + actions[steps - depth], return_inverse=True)
            pairs, counts = np.unique(context * self.size + actions[steps], return_counts=True)
            if self.average and depth == 1:
                rows, following = np.divmod(pairs, self.size)
                counts = cohort.matrix()[keys[rows], following] * np.bincount(context)[rows]
            learnt |= {f"contexts {depth}": keys, f"pairs {depth}": pairs, f"counts {depth}": counts}
        return learnt

    def _forecast(self, sequence: Ints) -> Floats:
        forecast = np.tile(self.learnt["shares"], (len(sequence) + 1, 1))
        steps, context = np.arange(len(forecast)), np.zeros(len(forecast), np.int64)
        for depth in range(1, self._depth() + 1):
            steps, context = steps[steps >= depth], context[steps >= depth]
            context, seen = _look_up(
                self.learnt[f"contexts {depth}"], context * self.size + sequence[steps - depth]
            )
            steps, context = steps[seen], context[seen]
            places, seen = _look_up(
                self.learnt[f"pairs {depth}"], context[:, None] * self.size + np.arange(self.size)
            )
            counts = np.where(seen, self.learnt[f"counts {depth}"][places], 0)
            forecast[steps] = normalised(counts + self.smoothing * forecast[steps])
        return forecast

    def _depth(self) -> int:
        return sum(name.startswith("contexts") for name in self.learnt)

    def _shapes(self) -> dict[str, tuple[int | None, ...]]:
        shapes: dict[str, tuple[int | None, ...]] = {"shares": (self.size,)}
        for depth in range(1, self._depth() + 1):
            pairs = (self.learnt.get(f"pairs {depth}", np.empty(0)).size,)
            shapes |= {f"contexts {depth}": (None,), f"pairs {depth}": pairs, f"counts {depth}": pairs}
        return shapes


def _look_up(keys: Ints, wanted: Ints) -> tuple[Array, Array]:
    """Where each wanted key stands among sorted `keys`, and whether it is there at all."""
    places = np.searchsorted(keys, wanted).clip(max=len(keys) - 1)
    return places, keys[places] == wanted
