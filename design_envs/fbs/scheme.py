"""Coding schemes: rules that turn the name of a logged action into a stage of design thinking."""

import csv
import fnmatch
import functools
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

DROPPED, UNMATCHED = -1, -2
DROP, NO_RULE = "drop", "no rule"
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
    """A way to code actions as stages of design thinking.

    Attributes:
        name: What reports call the scheme.
        stages: The names of the stages.
        rules: Pairs of a pattern and a stage, or "drop". The first to match wins. `*` stands for any text,
            and letter case is ignored.
        aliases: Where each action is a stage, the action of each. It may be private, and is never saved.

    Examples:
        >>> Scheme.from_rules("mine", [("Add *", "Make"), ("*", "Think")]).code("add wall")
        0
    """

    name: str
    stages: tuple[str, ...]
    rules: tuple[tuple[str, str], ...] = ()
    aliases: tuple[str, ...] = field(default=(), repr=False)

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
        """Make a scheme of rules alone.

        Args:
            name: What reports call the scheme.
            rules: Pairs of a pattern and a stage, or "drop".

        Returns:
            A scheme whose stages are those that the rules name, in order of appearance.
        """
        spelling = dict.fromkeys(_WORDS_FOR_DROP, DROP)
        spelt = tuple(
            (pattern, spelling.setdefault(loose_key(stage), stage.strip())) for pattern, stage in rules
        )
        return cls(name, tuple(stage for stage in spelling.values() if stage != DROP), spelt)

    def code(self, action: str) -> int:
        """Code one action. If no rule matches, the name of a stage codes as that stage.

        Args:
            action: The action as it was logged.

        Returns:
            The number of its stage, or `DROPPED` (-1), or `UNMATCHED` (-2).
        """
        if (rule := self._rule_for(action)) is not None:
            return DROPPED if rule[1] == DROP else self.stages.index(rule[1])
        name = loose_key(action)
        return self.aliases.index(name) if name in self.aliases else self._numbers.get(name, UNMATCHED)

    def pattern_for(self, action: str) -> str | None:
        """Find the rule that codes an action.

        Args:
            action: The action as it was logged.

        Returns:
            The pattern of the first rule that matches, or None.
        """
        rule = self._rule_for(action)
        return None if rule is None else rule[0]

    def number_of(self, stage: str) -> int | None:
        """Look up a stage.

        Args:
            stage: Its name, in any letter case.

        Returns:
            Its number, or None if there is no such stage.
        """
        return self._numbers.get(loose_key(stage))

    def outcome(self, code: int) -> str:
        """Put the result of `code` in words.

        Args:
            code: What `code` returned.

        Returns:
            The stage's name, "dropped" or "no rule".
        """
        return {DROPPED: "dropped", UNMATCHED: NO_RULE}.get(code) or self.stages[code]

    def _rule_for(self, action: str) -> tuple[str, str] | None:
        match = self._matcher.match(loose_key(action))
        return self.rules[int(match.lastgroup.removeprefix("rule"))] if match and match.lastgroup else None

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
