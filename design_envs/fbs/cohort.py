"""Designers' sequences of stages, and their transition matrices."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from design_envs.core.arrays import Array, Floats, Ints
from design_envs.core.typed import typed
from design_envs.fbs.scheme import Scheme, loose_key


@dataclass(frozen=True, eq=False)
class Cohort:
    """Designers' coded work, as `Logs.code` gives it.

    Attributes:
        scheme: The coding scheme.
        designers: A label for each designer.
        sequences: For each designer, the numbers of their stages, oldest first.
        scores: Each designer's score, or nan.
        title: What reports call the cohort.
        synthetic: Whether a generator made it.
    """

    scheme: Scheme
    designers: tuple[str, ...]
    sequences: tuple[Ints, ...]
    scores: Floats
    title: str = "logs"
    synthetic: bool = False

    @classmethod
    @typed
    def of(cls, sequences: Iterable[Sequence[int] | Array], stages: str | Sequence[str]) -> "Cohort":
        """Make a cohort of sequences that are coded already.

        Args:
            sequences: For each designer, stage numbers from 0.
            stages: The names of the stages.

        Returns:
            A cohort without scores.

        Examples:
            >>> Cohort.of([[0, 1, 1]], ["Draw", "Think"]).repeat_share()
            0.5
        """
        scheme = Scheme("given", tuple(stages))
        checked = tuple(as_sequence(sequence, len(stages)) for sequence in sequences)
        return cls(scheme, pseudonyms(len(checked)), checked, np.full(len(checked), np.nan))

    @property
    def stages(self) -> tuple[str, ...]:
        """The names of the stages."""
        return self.scheme.stages

    def __len__(self) -> int:
        return len(self.sequences)

    def lengths(self) -> Ints:
        """Measure the sequences.

        Returns:
            The number of coded actions of each designer.
        """
        return np.array([len(sequence) for sequence in self.sequences], dtype=np.int64)

    def take(self, rows: Iterable[int] | Array) -> "Cohort":
        """Choose designers.

        Args:
            rows: Their positions.

        Returns:
            A cohort of those designers, in that order.
        """
        rows = list(rows)
        return replace(
            self,
            designers=tuple(self.designers[row] for row in rows),
            sequences=tuple(self.sequences[row] for row in rows),
            scores=self.scores[rows],
        )

    def without(self, rows: Iterable[int] | Array) -> "Cohort":
        """Leave designers out.

        Args:
            rows: Their positions.

        Returns:
            A cohort of all the others.
        """
        return self.take(np.setdiff1d(np.arange(len(self)), list(rows)))

    def only(self, designer: str | int) -> "Cohort":
        """Choose one designer.

        Args:
            designer: A label, such as "D07", or a position from 0.

        Returns:
            A cohort of that designer alone.
        """
        labels = [loose_key(label) for label in self.designers]
        if isinstance(designer, str) and loose_key(designer) in labels:
            return self.take([labels.index(loose_key(designer))])
        if isinstance(designer, int | np.integer) and 0 <= designer < len(self):
            return self.take([designer])
        raise ValueError(
            f"there is no designer {designer!r}: give a label from {self.designers[0]} to "
            f"{self.designers[-1]}, or a position from 0 to {len(self) - 1}"
        )

    def halves(self) -> tuple["Cohort", "Cohort"]:
        """Split each sequence in the middle.

        Returns:
            Everybody's earlier and later work. The last action of the first half opens the second.
        """
        cuts = [(sequence, (len(sequence) + 1) // 2) for sequence in self.sequences]
        return (
            replace(self, sequences=tuple(sequence[:cut] for sequence, cut in cuts)),
            replace(self, sequences=tuple(sequence[max(cut - 1, 0) :] for sequence, cut in cuts)),
        )

    def stage_counts(self) -> Ints:
        """Count the stages.

        Returns:
            How often each stage occurs, over all designers.
        """
        return np.bincount(np.concatenate(self.sequences), minlength=len(self.stages))

    def repeat_share(self) -> float:
        """Measure how often designers stay in a stage.

        Returns:
            The share of steps that repeat the stage before.
        """
        repeats = sum(np.count_nonzero(sequence[1:] == sequence[:-1]) for sequence in self.sequences)
        return float(repeats / max(np.maximum(self.lengths() - 1, 0).sum(), 1))

    def pair_counts(self) -> Iterator[Ints]:
        """Count the transitions.

        Yields:
            For each designer, how often each [stage, next stage] occurs.
        """
        size = len(self.stages)
        for sequence in self.sequences:
            yield np.bincount(sequence[:-1] * size + sequence[1:], minlength=size * size).reshape(size, size)

    def matrix(self) -> Floats:
        """Average the designers' transition matrices, each row over those who ever left that stage.

        Returns:
            The probability of each [stage, next stage]. A stage that nobody left has a uniform row.
        """
        total = np.zeros((len(self.stages),) * 2)
        for counts in self.pair_counts():
            total += counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
        total[total.sum(axis=1) == 0] = 1.0
        matrix: Floats = total / total.sum(axis=1, keepdims=True)
        return matrix


def pseudonyms(count: int) -> tuple[str, ...]:
    """D01, D02 and so on."""
    return tuple(f"D{number:0{max(2, len(str(count)))}}" for number in range(1, count + 1))


def as_sequence(stages: Sequence[int] | Array, size: int) -> Ints:
    """Stage numbers as an array, checked, because compiled code trusts them."""
    numbers = np.asarray(stages)
    if numbers.ndim != 1 or (
        numbers.size and (numbers.dtype.kind not in "iu" or numbers.min() < 0 or numbers.max() >= size)
    ):
        raise ValueError(f"a sequence must be a list of whole stage numbers from 0 to {size - 1}")
    return np.ascontiguousarray(numbers, dtype=np.int64)
