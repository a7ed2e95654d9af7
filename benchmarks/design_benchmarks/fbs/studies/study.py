"""Run both papers' studies on a set of logs, as far as the data and the installed libraries allow."""

import collections
import contextlib
import math
from collections.abc import Callable
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np

from design_agents.predictors import Predictor
from design_benchmarks.fbs.studies.prediction import (
    LSTM_CHANGES,
    Comparison,
    compare,
    line_up,
    lstm_sensitivity,
)
from design_benchmarks.fbs.studies.rewards import MOST_FOLDS, RewardStudy, performers, study_rewards
from design_benchmarks.fbs.studies.scoring import splits
from design_benchmarks.fbs.studies.settings import Rows, Settings
from design_benchmarks.fbs.studies.transfer import TransferStudy, study_transfer
from design_envs._support.extras import MissingExtraError, require
from design_envs._support.progress import Progress, silent, ticker
from design_envs.core.typed import typed
from design_envs.fbs.cohort import Cohort
from design_envs.fbs.logs import Logs
from design_envs.fbs.scheme import Scheme, loose_key

FORMAT_VERSION = 1
FEWEST_ACTIONS = 4  # two to learn from, and two to test on
_FEW_DESIGNERS, _FEW_ACTIONS = 10, 1_000
_LIBRARIES = {"hmm": "hmmlearn", "feed-forward": "torch", "lstm": "torch"}  # each is an extra of that name
_TABLES = {
    "predictors": ("comparison", "predictors"),
    "stages": ("comparison", "stages"),
    "predictor_tests": ("comparison", "tests"),
    "agents": ("rewards", "agents"),
    "theta_sweep": ("rewards", "sweep"),
    "rewards": ("rewards", "rewards"),
    "performers": ("rewards", "groups"),
    "reward_tests": ("rewards", "tests"),
    "score_correlation": ("rewards", "correlations"),
    "transfer": ("transfer", "models"),
    "transfer_correlation": ("transfer", "correlations"),
}
TABLE_NAMES = ("coding", "designers", "lstm_sensitivity", *_TABLES)


@dataclass
class Study:
    """The results of `run_study`.

    Attributes:
        logs: The logs that were studied.
        settings: Folds, realisations and so on.
        states: The logs as coded for the Q-learning paper's studies.
        stages: The logs as coded for the prediction paper's.
        coding: What became of each action.
        target: The logs of the second task, if there is one.
        remarks: What was left out or cut down, and why.
        comparison: The predictors' cross-validated scores.
        sensitivity: The LSTM's scores under other settings.
        rewards: The Q-learning agent against its baselines.
        transfer: The first task's models, tested on the second.
    """

    logs: Logs
    settings: Settings
    states: Cohort
    stages: Cohort
    coding: Rows
    target: Logs | None = None
    remarks: list[str] = field(default_factory=list)
    comparison: Comparison | None = None
    sensitivity: Rows = field(default_factory=list)
    rewards: RewardStudy | None = None
    transfer: TransferStudy | None = None

    @property
    def synthetic(self) -> bool:
        return self.logs.synthetic or bool(self.target and self.target.synthetic)

    @property
    def reading(self) -> list[str]:
        """How the files were read, and what is kept out of the outputs."""
        lines = [
            *self.logs.reading,
            *(f"Target: {line}" for line in (self.target.reading if self.target else ())),
        ]
        labels = self.logs.labels(self.stages.scheme)
        rows = zip(self.logs.names, labels, self.logs.counts(), strict=True)
        if (hidden := [times for name, label, times in rows if name != label]) and not self.logs.show_names:
            lines.append(
                f"Actions whose text may be private, and is not shown in full: {sum(hidden):,} "
                f"({len(hidden):,} different). To write rules for them, list them with --show-names."
            )
        return lines

    @property
    def notes(self) -> list[str]:
        """What was lost or skipped in reading."""
        return [*self.logs.notes, *(f"Target: {note}" for note in (self.target.notes if self.target else ()))]

    def tables(self) -> dict[str, Rows]:
        """Collect the result's tables.

        Returns:
            Every table that has rows, by name, as a list of dictionaries.
        """
        parts = {name: getattr(self, part) for name, (part, _) in _TABLES.items()}
        tables = {name: getattr(part, _TABLES[name][1]) for name, part in parts.items() if part}
        own = {"coding": self.coding, "designers": self._designers(), "lstm_sensitivity": self.sensitivity}
        return {name: rows for name, rows in (own | tables).items() if rows}

    def summary(self) -> dict[str, Any]:
        """Give the whole result as plain JSON values.

        Returns:
            The settings, the schemes, the notes and every table.
        """
        codings = {
            cohort.scheme.name: {
                "stages": cohort.stages,
                "designers": len(cohort),
                "actions": int(cohort.lengths().sum()),
                "repeat_share": cohort.repeat_share(),
                "average_matrix": cohort.matrix().tolist(),
            }
            for cohort in (self.states, self.stages)
        }
        return {
            "version": FORMAT_VERSION,
            "data": self.logs.title,
            "target": self.target and self.target.title,
            "synthetic": self.synthetic,
            "settings": asdict(self.settings),
            "schemes": codings,
            "reading": self.reading,
            "notes": self.notes,
            "remarks": self.remarks,
            "q_table": self.rewards and self.rewards.q.tolist(),
            **self.tables(),
        }

    def best_predictor(self) -> Predictor:
        """Choose a predictor to keep.

        Returns:
            The predictor with the least log-loss, fitted anew to every designer.
        """
        if self.comparison is None:
            raise ValueError("no predictors were compared")
        name = min(self.comparison.predictors, key=lambda row: row["log_loss"])["predictor"]
        return line_up(self.settings)[name].fit(self.stages)

    def _designers(self) -> Rows:
        rows = {
            label: {
                "designer": label,
                "logged": len(actions),
                "coded": 0,
                "score": score if math.isfinite(score) else None,
            }
            for label, actions, score in zip(
                self.logs.designers, self.logs.actions, self.logs.scores.tolist(), strict=True
            )
        }
        for label, length in zip(self.stages.designers, self.stages.lengths().tolist(), strict=True):
            rows[label]["coded"] = length
        for name, scores in self.comparison.scores.items() if self.comparison else ():
            accuracy = dict(zip(_long_enough(self.stages).designers, scores.argmax.tolist(), strict=True))
            for label, row in rows.items():
                row[name] = accuracy.get(label)
        return list(rows.values())


@typed
def run_study(
    logs: Logs,
    *,
    target: Logs | None = None,
    scheme: str | Path | Scheme | None = None,
    settings: Settings | None = None,
    progress: Progress = silent,
) -> Study:
    """Run both papers' studies: compare predictors of the next stage, and test the Q-learning agent.

    Args:
        logs: From `read_logs` or `synthetic_logs`.
        target: The logs of a second task, for the transfer study.
        scheme: One coding for all studies. Without it, each paper's studies use that paper's.
        settings: Folds, realisations and so on.
        progress: Called with the work done and the total.

    Returns:
        The results, with remarks on what the data were too few for.
    """
    everything = logs if target is None else _both(logs, target)
    six, seven = (everything.scheme(scheme or column, column) for column in ("six", "seven"))
    coding = _coding(logs, six, seven, "source" if target else None)
    coding += _coding(target, six, seven, "target") if target else []
    study = Study(logs, settings or Settings(), *_coded(logs, six, seven), coding, target)
    parts = _count_parts(study.settings)
    tick = ticker(progress, parts)
    _predict(study, tick)
    states = _long_enough(study.states)
    if len(states):
        study.rewards = study_rewards(states, study.settings)
        _remark_on_rewards(study, states)
    else:
        study.remarks.append(f"Left out the Q-learning studies: nobody has {FEWEST_ACTIONS} coded actions.")
    tick()
    if target is None:
        study.remarks.append("Left out the transfer study: it needs the logs of a second task (--target).")
    elif len(states) and len(others := _long_enough(target.code(states.scheme))):
        study.transfer = study_transfer(states, others, study.settings)
    else:
        study.remarks.append(f"Left out the transfer study: each task needs {FEWEST_ACTIONS} coded actions.")
    progress(parts, parts)
    return study


def _count_parts(settings: Settings) -> int:
    """At most: the predictors, the changed LSTMs, the Q-learning studies and the transfer."""
    changed = (len(LSTM_CHANGES) - 1) * (settings.networks and settings.sensitivity)
    return len(line_up(settings)) + changed + 2


def _coded(logs: Logs, six: Scheme, seven: Scheme) -> tuple[Cohort, Cohort]:
    """The logs under each scheme. If one of them keeps next to nothing, the other serves for both."""
    cohorts = []
    for scheme in (six, seven):
        with contextlib.suppress(ValueError):
            cohorts.append(logs.code(scheme))
    cohorts = cohorts or [logs.code(seven)]  # which raises, with advice
    return cohorts[0], cohorts[-1]


def _both(logs: Logs, target: Logs) -> Logs:
    """Logs with the action names of both tasks, from which one scheme is made for the two."""
    names = tuple({loose_key(name): name for name in target.names + logs.names}.values())
    return replace(logs, names=names, show_names=logs.show_names and target.show_names)


def _long_enough(cohort: Cohort) -> Cohort:
    return cohort.take(np.flatnonzero(cohort.lengths() >= FEWEST_ACTIONS))


def _coding(logs: Logs, six: Scheme, seven: Scheme, task: str | None) -> Rows:
    """A row for each label. Texts that may not be shown share one, and are only counted."""
    schemes = {scheme.name: scheme for scheme in (six, seven)}
    counts: collections.Counter[tuple[str, ...]] = collections.Counter()
    for name, label, times in zip(logs.names, logs.labels(seven), logs.counts(), strict=True):
        counts[label, *(scheme.outcome(scheme.code(name)) for scheme in schemes.values())] += times
    return [
        {**({"task": task} if task else {}), "action": label, "times": times}
        | dict(zip(schemes, outcomes, strict=True))
        for (label, *outcomes), times in sorted(counts.items(), key=lambda row: (-row[1], row[0]))
    ]


def _predict(study: Study, tick: Callable[[], None]) -> None:
    cohort, settings, remarks = _long_enough(study.stages), study.settings, study.remarks
    if short := len(study.logs.designers) - len(cohort):
        remarks.append(f"Left out designers with fewer than {FEWEST_ACTIONS} coded actions: {short}.")
    if not len(cohort):
        remarks.append("Left out the comparison of predictors: no designer remains.")
        return
    if len(cohort) == 1:
        remarks.append(
            "With one designer, the earlier half of their work predicts the later half. Left out: "
            "cross-validation by designer, the t-tests, and average against individual rewards."
        )
    elif len(cohort) < settings.folds:
        remarks.append(f"The predictors have {len(cohort)} folds, one a designer, and not {settings.folds}.")
    if len(cohort) < _FEW_DESIGNERS or cohort.lengths().sum() < _FEW_ACTIONS:
        remarks.append("These data are few, so differences between predictors may be chance.")

    entrants = line_up(settings)
    if not settings.networks:
        del entrants["feed-forward"], entrants["lstm"]
        remarks.append("Left out the feed-forward and LSTM networks, as asked.")
    for name, module in _LIBRARIES.items():
        try:
            if name in entrants:
                require(module, module, "it")
        except MissingExtraError as error:
            del entrants[name]
            remarks.append(f"Left out {name}, as {module} is not installed; {error}")
    folds = splits(cohort, settings.folds, settings.seed)
    study.comparison = compare(entrants, folds, settings, tick)
    if "lstm" in entrants and settings.sensitivity:
        known = study.comparison.scores["lstm"]
        study.sensitivity = lstm_sensitivity(entrants["lstm"], known, folds, settings, tick)
    else:
        remarks.append("Left out the LSTM's sensitivity to its settings.")


def _remark_on_rewards(study: Study, cohort: Cohort) -> None:
    settings, remarks = study.settings, study.remarks
    if 1 < len(cohort) < settings.q_folds:
        remarks.append(
            f"The Q-learning agent has {len(cohort)} folds, one a designer, and not {settings.q_folds}."
        )
    if len(cohort) > MOST_FOLDS:
        remarks.append(f"The Markov baseline has {MOST_FOLDS} folds, and does not leave one designer out.")
    scored, groups = int(np.isfinite(cohort.scores).sum()), performers(cohort, settings.group_size)
    if not groups:
        remarks.append(
            "Left out high against low performers: it needs six designers whose scores differ (--scores), "
            f"and {scored} have a score."
        )
    elif (size := len(groups["high"])) < settings.group_size:
        remarks.append(
            f"The high and low groups have {size} designers each, a third of the {scored} with scores."
        )
    if groups and scored < len(cohort):
        remarks.append(f"Designers without a score, who are in neither group: {len(cohort) - scored}.")
