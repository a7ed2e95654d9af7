"""A paper's results, each with whether it holds here. Every reproduction opens with them."""

from collections.abc import Sequence
from typing import NamedTuple

from design_benchmarks.blocks import Answer, Marked, Table


class Claim(NamedTuple):
    text: str
    holds: bool
    evidence: str


def verdicts(claims: Sequence[Claim], where: str, remark: str = "") -> list[Answer | Table]:
    """How many hold `where`, and which do not; then each with its evidence."""
    failed = [claim.text[0].lower() + claim.text[1:] for claim in claims if not claim.holds]
    share = f"{len(claims) - len(failed)} of the {len(claims)}" if failed else "all the"
    count = f"{where}, {share} published results that we check hold."
    named = f"{'This does' if len(failed) == 1 else 'These do'} not: {'; '.join(failed)}." if failed else ""
    rows = [
        (claim.text, "holds" if claim.holds else Marked("does not hold"), claim.evidence) for claim in claims
    ]
    return [
        Answer(" ".join(filter(None, [count, named, remark]))),
        Table("", ["Published result", "Verdict", "Evidence here"], rows),
    ]
