"""The design-thinking papers' main results, each put to the synthetic cohorts."""

from collections.abc import Iterator

from design_benchmarks.fbs.studies.significance import paired_test
from design_benchmarks.papers.claims import Claim
from design_benchmarks.papers.fbs.reproduction import Reproduction
from design_benchmarks.reports.statistics import SIGNIFICANCE

# The prediction paper's order of accuracy, in pairs.
_PREDICTORS = (
    ("The LSTM predicts better than the hidden Markov model", "lstm", "hmm"),
    ("The hidden Markov model predicts better than repeating the last stage", "hmm", "repeat-last"),
    ("Repeating the last stage predicts better than a Markov chain", "repeat-last", "markov"),
)
# The Q-learning paper's results, and the tests of a study that stand for them.
_REWARDS = {
    "High performers are easier to predict (planted here)": "high beats low (q-learning, average)",
    "For high performers, an average reward beats their own": "average beats individual (q-learning, high)",
    "For high performers, Q-learning beats a Markov chain, if both sample their predictions": (
        "q-learning beats markov (average, high)"
    ),
}


def claims(found: Reproduction) -> Iterator[Claim]:
    """Those whose predictors ran. One holds if a one-sided t-test is significant, as in the papers."""
    for text, better, worse in _PREDICTORS:
        tests = {}
        for name, study in ("home", found.home), ("parking lot", found.parking):
            if study.comparison and {better, worse} <= study.comparison.scores.keys():
                one, other = (study.comparison.scores[predictor].argmax for predictor in (better, worse))
                tests[name] = float(one.mean() - other.mean()), paired_test(one, other)
        if tests:
            yield Claim(text, all(_significant(p) for _, p in tests.values()), _evidence(tests))
    for text, hypothesis in _REWARDS.items():
        rows = [row for row in found.home.tables().get("reward_tests", ()) if row["hypothesis"] == hypothesis]
        if tests := {row["measure"]: (row["difference"], row["p"]) for row in rows}:
            yield Claim(text, _significant(tests["sampled"][1]), _evidence(dict(reversed(tests.items()))))


def _significant(p: float | None) -> bool:
    return p is not None and p < SIGNIFICANCE


def _evidence(tests: dict[str, tuple[float, float | None]]) -> str:
    return "; ".join(
        f"{name}: accuracy {lead:+.3f}{'' if _significant(p) or lead <= 0 else ', not significant'}"
        for name, (lead, p) in tests.items()
    )
