"""Coding schemes: rules that turn the name of a logged action into a stage of design thinking."""

import csv
import fnmatch
import functools
import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

DROPPED, UNMATCHED = -1, -2
DROP = "drop"
MAX_STAGES = 128
MAX_RULES = 5_000
BUILT_IN_RULES = Path(__file__).with_name("rules.csv")
_FIRST_FOUR = ("Formulation", "Synthesis", "Analysis", "Evaluation")
BUILT_IN_STAGES = {
    "six": (*_FIRST_FOUR, "Reformulation", "Interpretation"),
    "seven": (*_FIRST_FOUR, "Reformulation 1", "Reformulation 2", "Reformulation 3"),
}
_WORDS_FOR_DROP = {DROP, "dropped", "ignore", "ignored"}


def loose_key(name: str) -> str:
    """A name without regard to letter case, underscores and spacing."""
    return " ".join(name.replace("_", " ").casefold().split())


@dataclass(frozen=True)
class Scheme:
    """Stages, and (pattern, stage) rules of which the first to match wins. `*` stands for any text."""

    name: str
    stages: tuple[str, ...]
    rules: tuple[tuple[str, str], ...] = ()

    def __post_init__(self) -> None:
        if not 2 <= len(self.stages) <= MAX_STAGES:
            raise ValueError(f"a coding scheme needs 2 to {MAX_STAGES} stages, not {len(self.stages)}")
        if len(self.rules) > MAX_RULES:
            raise ValueError(f"a coding scheme may have {MAX_RULES:,} rules, not {len(self.rules):,}")
        if len(set(map(loose_key, self.stages))) < len(self.stages):
            raise ValueError("two stages of a coding scheme have the same name")
        for _, stage in self.rules:
            if stage != DROP and stage not in self.stages:
                raise ValueError(f"a rule names the stage {stage!r}, which the scheme does not have")

    @classmethod
    def from_rules(cls, name: str, rules: Iterable[tuple[str, str]]) -> "Scheme":
        """A scheme whose stages are those that its rules name, in order of appearance."""
        spelling = dict.fromkeys(_WORDS_FOR_DROP, DROP)
        spelt = tuple(
            (pattern, spelling.setdefault(loose_key(stage), stage.strip())) for pattern, stage in rules
        )
        return cls(name, tuple(stage for stage in spelling.values() if stage != DROP), spelt)

    def code(self, action: str) -> int:
        """An action's stage number, DROPPED or UNMATCHED. Failing a rule, a stage codes as itself."""
        name = loose_key(action)
        match = self._matcher.match(name)
        if match and match.lastgroup:
            stage = self.rules[int(match.lastgroup.removeprefix("rule"))][1]
            return DROPPED if stage == DROP else self.stages.index(stage)
        return self._numbers.get(name, UNMATCHED)

    def number_of(self, stage: str) -> int | None:
        """The number of the stage with this name, if there is one."""
        return self._numbers.get(loose_key(stage))

    def outcome(self, code: int) -> str:
        """What `code` returned, in words."""
        return {DROPPED: "dropped", UNMATCHED: "no rule"}.get(code) or self.stages[code]

    @functools.cached_property
    def _numbers(self) -> dict[str, int]:
        return {loose_key(stage): number for number, stage in enumerate(self.stages)}

    @functools.cached_property
    def _matcher(self) -> re.Pattern[str]:
        patterns = (
            fnmatch.translate(re.sub(r"[\[?]", r"[\g<0>]", loose_key(rule[0]))) for rule in self.rules
        )
        return re.compile("|".join(f"(?P<rule{row}>{pattern})" for row, pattern in enumerate(patterns)))


@functools.cache
def built_in_scheme(name: str) -> Scheme:
    """The `six` states of the Q-learning paper, or the `seven` stages of the prediction paper."""
    rows = csv.DictReader(BUILT_IN_RULES.read_text("utf-8").splitlines())  # read_table would import pandas
    rules = tuple((row["action"], row[name]) for row in rows)
    return Scheme(name, BUILT_IN_STAGES[name], rules)
