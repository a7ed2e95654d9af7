"""Tune an agent's settings with Optuna, on validation briefs and within one budget of trials."""

import json
import math
import shlex
import statistics
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

from design_agents.registry import agent_class
from design_benchmarks.harness.bench import check_workers, complete
from design_benchmarks.harness.folder import RunStore
from design_benchmarks.harness.listing import list_runs, require_runs
from design_benchmarks.harness.results import Result, Run
from design_benchmarks.harness.suites import MAX_SEEDS, choose_suite
from design_benchmarks.harness.worker import TIMEOUT
from design_envs._support.extras import require
from design_envs._support.files import Job
from design_envs.core.checks import whole_number
from design_envs.core.typed import typed
from design_envs.tables import write_csv

TRIALS = 20
_AT_ONCE = 4  # trials that are proposed together, whatever `jobs` is, so that it changes no result
_RANDOM_TRIALS = 7


class Trial(NamedTuple):
    """One choice of settings, and its mean score on validation briefs, which is NaN if it failed."""

    settings: dict[str, Any]
    score: float
    note: str


@dataclass(frozen=True)
class Tuning:
    """What `tune` found.

    Attributes:
        trials: In the order of their proposal. The first has the settings from which tuning started.
        best: The trial with the highest score.
        command: The `bench` command that scores the best settings on the test briefs.
        written: The file that lists the trials.
    """

    trials: list[Trial]
    best: Trial
    command: str
    written: Path

    def summary(self) -> dict[str, Any]:
        """The result as plain JSON values."""
        trials = [trial._asdict() for trial in self.trials]
        return {"trials": trials, "best": self.best._asdict(), "command": self.command}


@typed
def tune(
    out: str | Path,
    agent: str,
    suite: str | Path | None = None,
    envs: Sequence[str] = (),
    search: Mapping[str, Any] | None = None,
    settings: Mapping[str, Any] | None = None,
    trials: int = TRIALS,
    steps: int | None = None,
    jobs: int = 1,
    ray: str | None = None,
    timeout: float = TIMEOUT,
    depends_on: Sequence[str | Path] = (),
) -> Tuning:
    """Search for the settings with which an agent scores best on validation briefs.

    A trial trains the agent once on each task, under the benchmark's protocol and budget, with a seed that
    `bench` never uses. No test brief is played. The same call resumes.

    Args:
        out: The folder for the trials.
        agent: One of our names, `file.py:Class` or `module:Class`.
        suite: The tasks, as in `bench`.
        envs: Environment IDs, in place of the suite's.
        search: For each setting to vary, a list of choices, `"LOW:HIGH"` or `"LOW:HIGH:log"`. The default
            is the agent's `search_space`.
        settings: Settings that stay fixed.
        trials: How many trials to make. The protocol allows 20; report any other number.
        steps: Each trial's budget of steps, in place of the suite's.
        jobs: How many runs to do at a time on this machine.
        ray: The address of a Ray cluster to run on.
        timeout: The seconds without a step after which a trial fails.
        depends_on: As in `bench`.

    Returns:
        Every trial, and the best one.

    Examples:
        >>> done = tune("tuning", "sarsa", envs=["FBS-v0"], search={"gamma": "0.5:1.0"}, trials=3)
        >>> done.best.score >= done.trials[0].score
        True
    """
    require("optuna", "optuna", "tune")
    import optuna

    trials, (jobs, timeout) = whole_number("trials", trials, most=MAX_SEEDS), check_workers(jobs, timeout)
    fixed, out = dict(settings or {}), Path(out)

    def runs_of(proposed: dict[str, Any]) -> list[Run]:
        runs, skipped = list_runs(choose_suite(suite, envs, [agent], 1, fixed | proposed), steps, depends_on)
        require_runs(runs, skipped)
        return [replace(run, seed=MAX_SEEDS, split="validation") for run in runs]

    first = runs_of({})
    space = _space(agent, search, fixed)
    runs_of(dict.fromkeys(space, 0))  # which refuses a misspelt name before any trial
    job = Job("tune", agent, [(run.env, run.budget) for run in first], fixed, space)
    job.claim(table := out / "trials.csv")

    optuna.logging.set_verbosity(optuna.logging.WARNING)
    sampler = optuna.samplers.TPESampler(seed=0, n_startup_trials=_RANDOM_TRIALS, constant_liar=True)
    study = optuna.create_study(direction="maximize", sampler=sampler)
    # In a folder of their own, so that no report takes them for runs on test briefs.
    store = RunStore(out / "trials")
    done = [_trial(fixed, complete(first, store, jobs, ray, timeout)[0])]
    if math.isnan(done[0].score):
        raise ValueError(f"the first trial, with no setting varied, failed: {done[0].note}")
    while len(done) < trials:
        asked = [study.ask() for _ in range(min(_AT_ONCE, trials - len(done)))]
        proposals = [{name: _suggest(one, name, span) for name, span in space.items()} for one in asked]
        runs = [run for proposal in proposals for run in runs_of(proposal)]
        results = complete(runs, store, jobs, ray, timeout)[0]
        for place, (one, proposal) in enumerate(zip(asked, proposals, strict=True)):
            done.append(trial := _trial(fixed | proposal, results[place * len(first) :][: len(first)]))
            if math.isnan(trial.score):
                study.tell(one, state=optuna.trial.TrialState.FAIL)
            else:
                study.tell(one, trial.score)
        if all(math.isnan(trial.score) for trial in done[1:]):
            raise ValueError(f"every trial of the search has failed, the first with: {done[1].note}")

    with job.writing():
        rows = [
            [n, t.score, *(_typed(t.settings.get(key, "")) for key in space), t.note]
            for n, t in enumerate(done)
        ]
        write_csv(table, ["trial", "validation_score", *space, "note"], rows)
    best = max((trial for trial in done if not math.isnan(trial.score)), key=lambda trial: trial.score)
    options = [("--suite", suite), *(("--env", env) for env in envs), ("--steps", steps), ("--agent", agent)]
    options += [("--setting", f"{name}={_typed(value)}") for name, value in best.settings.items()]
    words = [str(word) for option in options if option[1] is not None for word in option]
    return Tuning(done, best, shlex.join(["design-envs", "bench", *words, "--out", "results"]), table)


def _space(agent: str, search: Mapping[str, Any] | None, fixed: Mapping[str, Any]) -> dict[str, Any]:
    """Each setting's list of choices, or its low end, high end and whether its scale is logarithmic."""
    if both := (search or {}).keys() & fixed.keys():
        raise ValueError(f"{min(both)} is given both as a fixed setting and as one to search")
    given = {
        name: span for name, span in (search or agent_class(agent).search_space).items() if name not in fixed
    }
    if not given:
        raise ValueError(f"{agent} has no search_space: name what to vary, as in --search gamma=0.9:1.0")
    return {
        name: span if isinstance(span, list) and span else _range(name, span) for name, span in given.items()
    }


def _range(name: str, text: Any) -> tuple[float, float, bool]:
    log = str(text).endswith(":log")
    try:
        low, high = (
            int(end) if end.lstrip("-").isdecimal() else float(end)
            for end in text.removesuffix(":log").split(":")
        )
        if (0 if log else -math.inf) < low < high < math.inf:
            return low, high, log
    except (AttributeError, ValueError):
        pass
    raise ValueError(
        f"search {name} over a list such as [16, 64], over LOW:HIGH or over LOW:HIGH:log, not {text!r}. "
        "LOW must be below HIGH, and with log above 0"
    )


def _suggest(trial: Any, name: str, span: Any) -> Any:
    if isinstance(span, list):  # by its place, since Optuna takes no lists or tables as choices
        return span[trial.suggest_categorical(name, range(len(span)))]
    low, high, log = span
    if isinstance(low, int) and isinstance(high, int) and (low, high) != (0, 1):
        return trial.suggest_int(name, low, high, log=log)
    return min(max(float(f"{trial.suggest_float(name, low, high, log=log):.4g}"), float(low)), float(high))


def _trial(settings: dict[str, Any], results: Sequence[Result]) -> Trial:
    if failed := [result for result in results if result.failed]:
        return Trial(settings, math.nan, failed[0].note)
    # A task without an optimum has a return, but no score.
    return Trial(settings, statistics.fmean(r.score if r.optimum else r.mean_return for r in results), "")


def _typed(value: Any) -> str:
    """A value as `--setting` takes it."""
    return value if isinstance(value, str) else json.dumps(value, separators=(",", ":"))
