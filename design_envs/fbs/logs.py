"""Designers' logged actions by name, before they are coded."""

import collections
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import numpy as np

from design_envs._support.text import printable
from design_envs.core.arrays import Array, Floats
from design_envs.core.typed import typed
from design_envs.fbs.cohort import Cohort
from design_envs.fbs.scheme import MAX_STAGES, UNMATCHED, Scheme, built_in_scheme, loose_key
from design_envs.fbs.scheme_reader import read_rules
from design_envs.fbs.vocabulary import HIDDEN, unknown_words
from design_envs.tables import write_csv

SYNTHETIC_PREFIX = "synthetic-"
UNKNOWN = "(other text)"
_LONGEST_LABEL, _MOST_LISTED = 120, 12


class Tally(NamedTuple):
    """How often an action was logged, and its stage, or "dropped" or "no rule"."""

    action: str
    times: int
    outcome: str


@dataclass(frozen=True, eq=False)
class Logs:
    """Designers' actions, as `read_logs` or `synthetic_logs` gives them.

    Attributes:
        designers: A label for each designer.
        names: Each different action as it was logged. It may hold private text, so show `labels` instead.
        actions: For each designer, their actions as positions in `names`, oldest first.
        scores: Each designer's score, or nan.
        notes: What was lost or skipped in reading.
        title: What reports call these logs.
        synthetic: Whether a generator made them.
        reading: How the files were read: their kinds, and which column had which role.
        show_names: Whether outputs may show the full text of actions.
    """

    designers: tuple[str, ...]
    names: tuple[str, ...] = field(repr=False)
    actions: tuple[Array, ...]
    scores: Floats
    notes: tuple[str, ...] = ()
    title: str = "logs"
    synthetic: bool = False
    reading: tuple[str, ...] = ()
    show_names: bool = False

    def scheme(self, scheme: str | Path | Scheme, column: str = "seven") -> Scheme:
        """Look up a coding scheme.

        Args:
            scheme: "six", "seven", "actions" (each action is a stage), a rules file's path, or a scheme.
            column: Which to take from a rules file that has a column for each built-in scheme.

        Returns:
            The scheme. Under "actions", a stage whose text may not be shown is called "Action 1" and so on.
        """
        if isinstance(scheme, Scheme):
            return scheme
        if scheme in ("six", "seven"):
            return built_in_scheme(str(scheme))
        if scheme != "actions":
            return read_rules(scheme, column)
        if len(self.names) > MAX_STAGES:
            raise ValueError(
                f"the logs hold {len(self.names):,} action names, and at most {MAX_STAGES} can be "
                "stages: group them with a rules file"
            )
        pairs = sorted(zip(self.names, self.labels(), strict=True), key=lambda pair: pair[0].casefold())
        stages = tuple(name if name == label else f"Action {n}" for n, (name, label) in enumerate(pairs, 1))
        return Scheme("actions", stages, aliases=tuple(loose_key(name) for name, _ in pairs))

    @typed
    def code(self, scheme: str | Path | Scheme = "seven") -> Cohort:
        """Turn actions into stages. `tally` lists what became of each action.

        Args:
            scheme: "six", "seven", "actions", a rules file's path, or a scheme.

        Returns:
            The stages of each designer who has two or more.
        """
        scheme = self.scheme(scheme)
        codes = np.array([scheme.code(name) for name in self.names], dtype=np.int64)
        sequences = [stages[stages >= 0] for stages in (codes[actions] for actions in self.actions)]
        kept = [row for row, sequence in enumerate(sequences) if len(sequence) >= 2]
        if not kept:
            raise ValueError(f"no designer has two actions that the rules keep{self._advice(scheme)}")
        cohort = Cohort(scheme, self.designers, tuple(sequences), self.scores, self.title, self.synthetic)
        return cohort.take(kept)

    def labels(self, scheme: str | Path | Scheme = "seven") -> list[str]:
        """Give each of `names` a form that is safe to show.

        A text is shown only if a rule accounts for all of it: each word is the rule's own, or one of
        Energy3D's or Onshape's. Where a `*` matched anything else, the rule stands in for it, as in "Add …".

        Args:
            scheme: The scheme whose rules count, beside the built-in ones.

        Returns:
            A label for each name. With `show_names`, it is the name.
        """
        if self.show_names:
            return [
                printable(name[:_LONGEST_LABEL], "?") + HIDDEN * (len(name) > _LONGEST_LABEL)
                for name in self.names
            ]
        scheme = self.scheme(scheme)
        return [_safe_label(name, scheme) for name in self.names]

    def tally(self, scheme: str | Path | Scheme = "seven") -> list[Tally]:
        """Count what becomes of the actions.

        Args:
            scheme: "six", "seven", "actions", a rules file's path, or a scheme.

        Returns:
            A row for each of the `labels`, commonest first.
        """
        scheme = self.scheme(scheme)
        counts: collections.Counter[tuple[str, str]] = collections.Counter()
        for name, label, times in zip(self.names, self.labels(scheme), self.counts(), strict=True):
            counts[label, scheme.outcome(scheme.code(name))] += times
        rows = (Tally(label, times, outcome) for (label, outcome), times in counts.items())
        return sorted(rows, key=lambda row: (-row.times, row.action))

    def counts(self) -> list[int]:
        """Count the actions.

        Returns:
            How often each of `names` was logged.
        """
        return list(map(int, np.bincount(np.concatenate(self.actions), minlength=len(self.names))))

    def write(self, path: str | Path, scheme: str | Path | Scheme = "seven") -> None:
        """Write a plain table that `read_logs` reads back. Synthetic designers are named as such.

        Args:
            path: The CSV file.
            scheme: The scheme whose `labels` are written. Texts that share a label are numbered.
        """
        prefix, labels = SYNTHETIC_PREFIX if self.synthetic else "", self.labels(scheme)
        texts = [
            name
            if self.show_names or label == name
            else label.replace(HIDDEN, f"{HIDDEN}{n}").replace(UNKNOWN, f"Action {n}")
            for n, (name, label) in enumerate(zip(self.names, labels, strict=True), 1)
        ]
        rows = (
            (prefix + designer, texts[action], score)
            for designer, actions, score in zip(
                self.designers, self.actions, self.scores.tolist(), strict=True
            )
            for action in actions.tolist()
        )
        write_csv(path, ["designer", "action", "score"], rows)

    def _advice(self, scheme: Scheme) -> str:
        unmatched = [row for row in self.tally(scheme) if row.outcome == scheme.outcome(UNMATCHED)]
        if not unmatched:
            return ""
        which = f"{sum(row.times for row in unmatched):,} logged actions, whose text --show-names lists"
        if self.show_names:
            which = ", ".join(repr(row.action[:50]) for row in unmatched[:_MOST_LISTED])
        remedy = 'give a rules file, or the scheme "actions", in which each action is a stage'
        return f". No rule matches {which}: {remedy}"


def _safe_label(name: str, scheme: Scheme) -> str:
    own, built_in = scheme.pattern_for(name), built_in_scheme("seven").pattern_for(name)
    for pattern in own, built_in:
        if pattern is not None and (
            loose_key(name) == loose_key(pattern) or unknown_words(name) <= unknown_words(pattern)
        ):
            return printable(name, " ")
    if own is None and (number := scheme.code(name)) != UNMATCHED:
        return scheme.stages[number]
    return UNKNOWN if own is None or not own.strip("* ") else printable(own.replace("*", HIDDEN), " ")
