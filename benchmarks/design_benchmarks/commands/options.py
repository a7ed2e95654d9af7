"""Options that several commands take."""

import json
from typing import Any


def named_values(option: str, texts: list[str] | None) -> dict[str, Any]:
    """From repeated NAME=VALUE. A value is JSON where it can be, and otherwise text."""
    pairs = {}
    for text in texts or ():
        name, equals, value = text.partition("=")
        if not equals:
            raise ValueError(f"{option} takes NAME=VALUE, not {text!r}")
        try:
            pairs[name.replace("-", "_")] = json.loads(value)
        except json.JSONDecodeError:
            pairs[name.replace("-", "_")] = value
    return pairs
