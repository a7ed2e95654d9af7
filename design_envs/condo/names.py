"""Match the names in a user's tables, and read a metric's heading."""

import difflib
import re
from collections.abc import Mapping
from typing import NamedTuple

from design_envs.tables import name_key

IGNORED = 0.0
_LESS = r"min|minimi[sz]e|(?:low|lower|less)_is_better|↓"
_MORE = r"max|maximi[sz]e|(?:high|higher|more)_is_better|↑"
_DIRECTIONS = {_LESS: -1.0, _MORE: 1.0, "ignore": IGNORED}
# Whole names only: "cost saving" and "carbon stored" are better high.
_BETTER_LOW = re.compile(
    r"cost|price|time_on_market|tom(_change)?|fossil_fuel|ffc|(global_)?warming|gwp|ozone|odp"
    r"|(embodied_)?carbon|co2e?|emissions"
)
_BRACKETS = re.compile(r"\(([^()]*)\)|\[([^\[\]]*)\]")
_FULL_WIDTH = str.maketrans("\uff08\uff09\uff3b\uff3d", "()[]")


class Heading(NamedTuple):
    """The parts of a column name such as "Cost [CA$] (min)"."""

    name: str
    unit: str
    direction: float | None


def label_key(label: str) -> str:
    """A component's or option's name without letter case, spacing or a closing full stop."""
    return name_key(label.rstrip(". ") or label)


def direction_of(word: str) -> float | None:
    """-1 for "min", 1 for "max", `IGNORED` for "ignore", and None for any other word."""
    return next((way for words, way in _DIRECTIONS.items() if re.fullmatch(words, name_key(word))), None)


def read_heading(text: str) -> Heading:
    """Split a column name. The last direction in brackets counts, so "time (min) (max)" is in minutes."""
    text = text.translate(_FULL_WIDTH)
    notes = [(round_ or square).strip() for round_, square in _BRACKETS.findall(text)]
    name = _BRACKETS.sub(" ", text).strip()
    if name.endswith(("↓", "↑")):
        name, notes = name[:-1], [*notes, name[-1]]
    stated = [place for place, note in enumerate(notes) if direction_of(note) is not None]
    direction = direction_of(notes.pop(stated[-1])) if stated else None
    return Heading(name_key(name), " ".join(notes), direction)


def usual_direction(metric: str) -> float | None:
    """-1 for the few metrics, such as cost, that nobody wants more of."""
    return -1.0 if _BETTER_LOW.fullmatch(metric) else None


def hint(label: str, known: Mapping[str, object]) -> str:
    """The end of a message about an unknown name: the nearest known one, if any is near."""
    nearest = difflib.get_close_matches(label_key(label), known, n=1)
    return f"; did you mean {nearest[0]!r}?" if nearest else ""
