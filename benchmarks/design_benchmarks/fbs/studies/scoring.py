"""Splits by designer, and measures of a forecast. A sequence's first action is never scored."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from design_agents.predictors import LSTM, Predictor
from design_agents.predictors.base import normalised
from design_benchmarks.fbs.studies.settings import Settings
from design_envs._support.threads import cores
from design_envs.core.arrays import Floats, Ints
from design_envs.fbs.cohort import Cohort

ROC_GRID = np.linspace(0, 1, 101)
RULES = ("argmax", "sampled")
_LEAST_PROBABILITY = 1e-15
_ACTIONS_WORTH_A_PROCESS = 4000
_MOST_PROCESSES = 5  # each holds its own copy of torch


class Split(NamedTuple):
    train: Cohort
    test: Cohort
    rows: Ints  # the test designers' positions in the whole cohort


def splits(cohort: Cohort, folds: int, seed: int) -> list[Split]:
    """Folds of whole designers. A lone designer's earlier half is used to predict their later half."""
    if len(cohort) == 1:
        return [Split(*cohort.halves(), np.zeros(1, np.int64))]
    order = np.random.default_rng(seed).permutation(len(cohort))
    return [held_out(cohort, np.sort(rows)) for rows in np.array_split(order, min(folds, len(cohort)))]


def held_out(cohort: Cohort, rows: Ints) -> Split:
    return Split(cohort.without(rows), cohort.take(rows), rows)


def later_halves(split: Split) -> Split:
    return split._replace(test=split.test.halves()[1])


@dataclass(frozen=True)
class Scores:
    """One figure a designer."""

    argmax: Floats  # accuracy of the likeliest stage; a tie earns its share
    sampled: Floats  # accuracy of stages drawn from the forecast
    log_loss: Floats  # in nats an action

    def by(self, rule: str) -> Floats:
        return self.argmax if rule == "argmax" else self.sampled

    def means(self) -> dict[str, float]:
        return {name: float(values.mean()) for name, values in vars(self).items()}

    def take(self, rows: Ints) -> "Scores":
        return replace(self, **{name: values[rows] for name, values in vars(self).items()})

    @classmethod
    def joined(cls, parts: list["Scores"]) -> "Scores":
        return cls(
            *(np.concatenate(values) for values in zip(*(vars(part).values() for part in parts), strict=True))
        )


class Forecasts(NamedTuple):
    """A test cohort's forecasts, laid end to end, beside what happened."""

    probabilities: Floats
    actual: Ints
    lengths: Ints

    @classmethod
    def of(cls, predictor: Predictor, test: Cohort) -> "Forecasts":
        rows = [predictor.forecast(sequence[:-1])[1:] for sequence in test.sequences]
        return cls(
            np.concatenate(rows), np.concatenate([own[1:] for own in test.sequences]), test.lengths() - 1
        )

    def choices(self) -> Floats:
        """The argmax of each forecast as a row of weights, shared where stages tie."""
        return normalised(self.probabilities >= self.probabilities.max(axis=1, keepdims=True) - 1e-12)

    def scores(self, realisations: int, generator: np.random.Generator) -> Scores:
        happened = np.arange(len(self.actual)), self.actual
        chance = self.probabilities[happened].clip(0, 1)
        # A draw from the forecast is right with just this chance, so the number of right draws is binomial.
        right = generator.binomial(realisations, chance) / realisations
        steps = (self.choices()[happened], right, -np.log(np.maximum(chance, _LEAST_PROBABILITY)))
        starts = np.cumsum(self.lengths) - self.lengths
        return Scores(*(np.add.reduceat(values, starts) / self.lengths for values in steps))

    def confusion(self) -> Floats:
        """Counts of [actual stage, predicted stage]."""
        size = self.probabilities.shape[1]
        return np.column_stack([np.bincount(self.actual, weights, size) for weights in self.choices().T])

    def rocs(self) -> Iterator[tuple[int, float, Floats]]:
        """For each stage that both occurs and fails to: the area, and the curve on ROC_GRID."""
        from sklearn.metrics import roc_curve  # slow to load

        for stage, chances in enumerate(self.probabilities.T):
            if 0 < np.count_nonzero(self.actual == stage) < len(self.actual):
                false, true, _ = roc_curve(self.actual == stage, chances, drop_intermediate=False)
                yield stage, float(np.trapezoid(true, false)), np.interp(ROC_GRID, false, true)


def precision_recall_f1(confusion: Floats) -> tuple[Floats, Floats, Floats]:
    """By stage, and 0 where undefined. scikit-learn's own take labels, which cannot share out a tie."""
    right, predicted, actual = np.diag(confusion), confusion.sum(axis=0), confusion.sum(axis=1)
    precision, recall, f1 = (
        right / np.maximum(total, 1e-12) for total in (predicted, actual, (predicted + actual) / 2)
    )
    return precision, recall, f1


def score(
    fitted: Iterable[tuple[Predictor, Split]],
    settings: Settings,
    each: Callable[[Forecasts], None] | None = None,
) -> Scores:
    """The scores of each split's test designers, in their order in the cohort. `each` sees the forecasts."""
    generator = np.random.default_rng(settings.seed)
    parts, rows = [], []
    for predictor, split in fitted:
        forecasts = Forecasts.of(predictor, split.test)
        parts.append(forecasts.scores(settings.realisations, generator))
        rows.append(split.rows)
        if each:
            each(forecasts)
    return Scores.joined(parts).take(np.argsort(np.concatenate(rows)))


def fitted(predictor: Predictor, parts: Iterable[Split]) -> Iterator[tuple[Predictor, Split]]:
    """A fresh copy of the predictor for each split, fitted to its training side alone."""
    if isinstance(predictor, LSTM):
        return fitted_networks([predictor], list(parts))
    return ((replace(predictor).fit(split.train), split) for split in parts)


def fitted_networks(networks: Sequence[Predictor], parts: list[Split]) -> Iterator[tuple[Predictor, Split]]:
    """`fitted` of one network after another. A fit takes seconds, so each core takes some, in a process."""
    import joblib

    fits = [joblib.delayed(replace(network).fit)(split.train) for network in networks for split in parts]
    is_long = parts[0].train.lengths().sum() >= _ACTIONS_WORTH_A_PROCESS
    jobs = min(cores(), len(fits), _MOST_PROCESSES) if is_long else 1
    return zip(joblib.Parallel(jobs, return_as="generator")(fits), parts * len(networks), strict=True)
