"""Names for the rows of an Onshape audit trail.

A description mixes Onshape's own words with what people typed: their names, and those of tabs, parts
and versions. Only the opening words that are Onshape's own are kept.
"""

import re
from collections.abc import Mapping

import numpy as np

from design_envs.core.arrays import Bools
from design_envs.fbs.vocabulary import HIDDEN, ONSHAPE_WORDS
from design_envs.tables import Table

_TAB = re.compile(r"tab .* of type \S+ (opened|closed|created|deleted|renamed|moved|copied|pasted)\b", re.I)
_ON_INSTANCE = {"add assembly instance": "insert :", "delete assembly instance": "delete :"}
_INSTANCE = re.compile(r"<\d+>$")  # as in Bracket <2>


def echoes(table: Table, roles: Mapping[str, int]) -> Bools:
    """The rows such as "Delete assembly instance" whose action a row beside them gives again, by name."""
    texts, (cells, rows) = table.columns[roles["action"]], table.distinct(roles["action"])
    found = np.array([cell.lower() in _ON_INSTANCE for cell in cells], bool)[rows]

    def same(role: str, row: int, other: int) -> bool:
        return role not in roles or table.columns[roles[role]][row] == table.columns[roles[role]][other]

    for row in np.flatnonzero(found).tolist():
        found[row] = any(
            texts[other].lower().startswith(_ON_INSTANCE[texts[row].lower()])
            and same("designer", row, other)
            and (same("time", row, other) or _INSTANCE.search(texts[other]))
            for other in (row - 1, row + 1)
            if 0 <= other < len(texts)
        )
    return found


def action_name(description: str) -> str:
    """Such as "Edit : sketch …" for "Edit : Sketch 10", or "Tab closed"."""
    if tab := _TAB.match(" ".join(description.split())):
        return f"Tab {tab[1].lower()}"
    words = description.lower().replace(":", " : ").split()
    known = next((place for place, word in enumerate(words) if word not in ONSHAPE_WORDS), len(words))
    if not known:  # kept whole, so that a user's rule can match it; reports count it and do not show it
        return description
    if ":" in words[:known]:  # what follows is a feature's name, of which one word tells its kind
        known = min(known, words.index(":") + 2)
    return " ".join(words[:known] + [HIDDEN] * (known < len(words))).capitalize()
