"""Names for the rows of an Onshape audit trail.

A description mixes Onshape's own words with what people typed: their names, and those of tabs, parts
and versions. Only the opening words that are Onshape's own are kept.
"""

import re

from design_envs.fbs.vocabulary import HIDDEN, ONSHAPE_WORDS

_TAB = re.compile(r"tab .* of type \S+ (opened|closed|created|deleted|renamed|moved|copied|pasted)\b", re.I)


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
