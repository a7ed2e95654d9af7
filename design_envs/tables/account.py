"""Tell a user how their table was read."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

# The logger on which readers tell how they read a file, since `gymnasium.make` returns no notes.
READING_LOG = "design_envs.reading"
_NAMED = 12


class ColumnUse(NamedTuple):
    """What a reader made of one column.

    Attributes:
        name: The column's name.
        role: Such as "Minimised" or "Designer".
        reason: Where the role came from, such as "by its header" or "--minimize".
    """

    name: str
    role: str
    reason: str = ""


def describe_columns(source: str, uses: Iterable[ColumnUse]) -> str:
    """Say in one paragraph which column had which role, and why.

    Args:
        source: The file.
        uses: Each column's role. Roles are told in the order in which they first come.

    Returns:
        Such as "Read t.csv. Inputs: x, y (by the header). Minimised: cost (--minimize)."
    """
    roles: dict[str, dict[str, list[str]]] = {}
    for name, role, reason in uses:
        roles.setdefault(role, {}).setdefault(reason, []).append(name)
    sentences = [f"Read {source}."]
    for role, reasons in roles.items():
        parts = (listed(names, 100) + f" ({reason})" * bool(reason) for reason, names in reasons.items())
        sentences.append(f"{role}: {'; '.join(parts)}.")
    return " ".join(sentences)


def listed(names: Sequence[str], most: int = _NAMED) -> str:
    """List names for a message.

    Args:
        names: All of them.
        most: How many to show.

    Returns:
        Such as "a, b and 7 more".
    """
    shown = ", ".join(name[:90] for name in names[:most])
    return shown + f" and {len(names) - most:,} more" * (len(names) > most)
