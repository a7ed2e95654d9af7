"""Match the names in a user's tables, and read a metric's heading."""

import difflib
import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from design_envs.tables import name_key, split_brackets
from design_envs.tables.units import is_unit

IGNORED = 0.0
_LESS = r"min|minimi[sz]e|(?:low|lower|less)_is_better|↓"
_MORE = r"max|maximi[sz]e|(?:high|higher|more)_is_better|↑"
_DIRECTIONS = {_LESS: -1.0, _MORE: 1.0, "ignore": IGNORED}
# Whole names only: "cost saving" and "carbon stored" are better high.
_BETTER_LOW = re.compile(
    r"cost|price|time_on_market|tom(_change)?|fossil_fuel|ffc|(global_)?warming|gwp|ozone|odp"
    r"|(embodied_)?carbon|co2e?|emissions"
)
# The modules of a building's life in EN 15978, such as A1-A3, B6 and D.
_STAGES = re.compile(r"(?:modules?[ _])?(?:[a-d]\d?\b[-–+,&/ _]*)+\d?", re.IGNORECASE)
_STAGE_IN_NAME = re.compile(
    r"(?<![^\W_])(?:modules?|[abc][1-8](?:[-–][1-8])?|d|(?<=\()[abc](?=\)))(?![^\W_])"
)


class Heading(NamedTuple):
    """The parts of a column name such as "Carbon (A1-A3) [kg] (min)"."""

    name: str
    unit: str
    direction: float | None
    remarks: tuple[str, ...] = ()  # what else stands in brackets
    reason: str = "by the header"  # where the direction came from

    @property
    def full_name(self) -> str:
        """The name with what tells it from a namesake."""
        remarks = " ".join(self.remarks) or self.unit
        return name_key(f"{self.name} ({remarks})") if remarks else self.name


def label_key(label: str) -> str:
    """A component's or option's name without letter case, spacing or a closing full stop."""
    return name_key(label.rstrip(". ") or label)


def direction_of(word: str) -> float | None:
    """-1 for "min", 1 for "max", `IGNORED` for "ignore", and None for any other word."""
    return next((way for words, way in _DIRECTIONS.items() if re.fullmatch(words, name_key(word))), None)


def read_heading(text: str) -> Heading:
    """Split a column name. The last direction in brackets counts, so "time (min) (max)" is in minutes."""
    name, remarks = split_brackets(text)
    if name.endswith(("↓", "↑")):
        name, remarks = name[:-1], [*remarks, f"({name[-1]})"]
    stated = [place for place, remark in enumerate(remarks) if direction_of(remark[1:-1]) is not None]
    direction = direction_of(remarks.pop(stated[-1])[1:-1]) if stated else None
    inside = [remark[1:-1].strip() for remark in remarks]
    square = [own for own, remark in zip(inside, remarks, strict=True) if remark[0] == "["]
    last_word = re.split(r"[\s_]+", name.strip())[1:][-1:]  # as in embodied_kgCO2e
    units = [
        *filter(is_unit, square + inside),
        *(own for own in square if not _STAGES.fullmatch(own)),
        *(word for word in last_word if len(word) > 2 and is_unit(word)),
    ]
    unit = units[0] if units else ""
    return Heading(name_key(name), unit, direction, tuple(own for own in inside if own != unit))


def metrics_called(name: str, metrics: Sequence[str]) -> list[int]:
    """The places of the metrics that a user may mean, who adds or leaves out what stands in brackets."""
    heading = read_heading(name)
    for key in (name_key(name), heading.full_name, heading.name):
        if key in metrics:
            return [metrics.index(key)]
    return [place for place, metric in enumerate(metrics) if read_heading(metric).name == heading.name]


def without_stages(metric: str) -> str:
    """A name that all stages of one metric share, such as carbon_(a1-a3) and carbon_c4."""
    bare, count = _STAGE_IN_NAME.subn("", metric)
    return "stage of " + re.sub(r"[\W_]", "", bare) if count else metric


def usual_direction(metric: str) -> float | None:
    """-1 for the few metrics, such as cost, that nobody wants more of."""
    return -1.0 if _BETTER_LOW.fullmatch(metric) else None


def hint(label: str, known: Mapping[str, object]) -> str:
    """The end of a message about an unknown name: the nearest known one, if any is near."""
    nearest = difflib.get_close_matches(label_key(label), known, n=1)
    return f"; did you mean {nearest[0]!r}?" if nearest else ""
