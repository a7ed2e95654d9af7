"""What every predictor of a designer's next stage can do."""

import abc
import dataclasses
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, ClassVar, Self

import numpy as np

from design_agents.store import write_store
from design_envs.core import checks
from design_envs.core.arrays import Array, Floats, Ints
from design_envs.core.typed import typed
from design_envs.fbs.cohort import Cohort, as_sequence
from design_envs.fbs.scheme import DROPPED, UNMATCHED, Scheme

FORMAT_VERSION = 1
PREDICTORS: dict[str, type["Predictor"]] = {}  # the classes that can be saved, by name


@dataclass(eq=False)
class Predictor(abc.ABC):
    """Fit to a cohort, then forecast anybody's next stage from their past alone.

    A subclass's fields are its settings. `_fit` returns named arrays, which are all that it has learnt,
    and `_forecast` reads them from `self.learnt`.
    """

    name: ClassVar[str]
    learnt: dict[str, Array] = field(default_factory=dict, init=False, repr=False)
    _scheme: Scheme | None = field(default=None, init=False, repr=False)
    synthetic: bool = field(default=False, init=False, repr=False)  # whether it learnt from synthetic data

    @abc.abstractmethod
    def _fit(self, cohort: Cohort) -> dict[str, Array]: ...

    @abc.abstractmethod
    def _forecast(self, sequence: Ints) -> Floats: ...

    def _shapes(self) -> dict[str, tuple[int | None, ...]]:
        """The shape of each learnt array, against which a saved file is checked. None is any length."""
        return {}

    @typed
    def fit(self, cohort: Cohort) -> Self:
        """Learn from designers' coded sequences, and forget any earlier fit.

        Args:
            cohort: From `Logs.code` or `Cohort.of`.

        Returns:
            This predictor.

        Examples:
            >>> from design_agents.predictors import Markov
            >>> Markov().fit(Cohort.of([[0, 1, 0, 1]], ["draw", "check"])).suggest(["draw"])
            'check'
        """
        if not len(cohort) or cohort.lengths().max() < 2:
            raise ValueError("a predictor needs a designer with two or more actions to learn from")
        self._scheme, self.synthetic = cohort.scheme, cohort.synthetic
        self.learnt = self._fit(cohort.take(np.flatnonzero(cohort.lengths())))
        return self

    def forecast(self, sequence: Sequence[int] | Array) -> Floats:
        """Forecast each step of one designer's sequence from the steps before it.

        Args:
            sequence: The numbers of the designer's stages, in order.

        Returns:
            One row more than there are actions. Row t holds each stage's probability after t actions.
        """
        return self._forecast(as_sequence(sequence, self.size))

    @typed
    def probabilities(self, history: Sequence[str | int] | Array) -> dict[str, float]:
        """The probability that each stage comes next.

        Args:
            history: What the designer has done so far: logged actions, stages or stages' numbers.

        Returns:
            The probabilities, by the stages' names.
        """
        numbers = [self._number(item) if isinstance(item, str) else item for item in history]
        kept = [number for number in numbers if number is not None]
        return dict(zip(self.scheme.stages, self.forecast(kept)[-1].tolist(), strict=True))

    def suggest(self, history: Sequence[str | int] | Array) -> str:
        """The likeliest next stage.

        Args:
            history: What the designer has done so far: logged actions, stages or stages' numbers.

        Returns:
            The stage's name.
        """
        probabilities = self.probabilities(history)
        return max(probabilities, key=probabilities.__getitem__)

    def save(self, path: str | Path) -> None:
        """Write the settings, the coding rules and the learnt arrays, for `load_predictor`.

        Args:
            path: The `.npz` file to write. It holds no designer's data.
        """
        if PREDICTORS.get(self.name) is not type(self):
            raise ValueError(f"add {type(self).__name__} to PREDICTORS, under a name of its own, to save it")
        header = {
            "predictor": self.name,
            "settings": {name: np.asarray(value).tolist() for name, value in self.settings.items()},
            "scheme": {part: getattr(self.scheme, part) for part in ("name", "stages", "rules")},
            "synthetic": self.synthetic,
        }
        write_store(path, "predictor", FORMAT_VERSION, header, self.learnt)

    def restore(self, scheme: Scheme, learnt: dict[str, Array]) -> None:
        """Take up what an earlier fit learnt. The shapes are checked, because compiled code trusts them."""
        self._scheme, self.learnt = scheme, learnt
        for name, shape in self._shapes().items():
            array = learnt[name]
            fits = array.ndim == len(shape) and all(
                map(lambda got, due: due in (got, None), array.shape, shape)
            )
            if not (fits and array.size and np.isfinite(array).all()):
                raise ValueError(f"the array {name!r} does not suit the predictor's settings")

    @property
    def scheme(self) -> Scheme:
        if self._scheme is None:
            raise ValueError(f"fit the {self.name} predictor to a cohort first")
        return self._scheme

    @property
    def size(self) -> int:
        """The number of stages. It also stands for "nothing yet" where a previous stage is needed."""
        return len(self.scheme.stages)

    @property
    def settings(self) -> dict[str, Any]:
        return {item.name: getattr(self, item.name) for item in dataclasses.fields(self) if item.init}

    def _number(self, name: str) -> int | None:
        number = self.scheme.number_of(name)
        code = self.scheme.code(name) if number is None else number
        if code == UNMATCHED:
            raise ValueError(f"{name!r} matches no rule, and is none of {', '.join(self.scheme.stages)}")
        return None if code == DROPPED else code

    def _check(self, setting: str, lowest: float, highest: float = checks.MAX_NUMBER) -> None:
        """Refuse a setting outside its range. An int as the lowest value asks for a whole number."""
        if isinstance(lowest, int):
            checks.whole_number(setting, getattr(self, setting), lowest, int(min(highest, checks.MAX_COUNT)))
        else:
            checks.number(setting, getattr(self, setting), lowest, highest)


def normalised(weights: Array) -> Floats:
    """Weights scaled to sum to 1 along the last axis."""
    shares: Floats = weights / weights.sum(axis=-1, keepdims=True)
    return shares


def stage_shares(cohort: Cohort) -> Floats:
    """How common each stage is. Half an action is added to each, so that none is impossible."""
    return normalised(cohort.stage_counts() + 0.5)


def excerpts(cohort: Cohort, most: int, seed: int) -> list[Ints]:
    """Everybody's sequence or, past `most` actions, random stretches that add up to about that many."""
    total = int(cohort.lengths().sum())
    if total <= most:
        return list(cohort.sequences)
    longest = max(2, min(1_000, most // 10))
    pieces = [
        own[start : start + longest] for own in cohort.sequences for start in range(0, len(own), longest)
    ]
    order = np.random.default_rng(seed).permutation(len(pieces))
    enough = np.searchsorted(np.cumsum([len(pieces[piece]) for piece in order]), most) + 1
    return [pieces[piece] for piece in np.sort(order[:enough])]
