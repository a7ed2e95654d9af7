"""The main job: run a suite, and write `scores.csv` and `report.html`."""

import dataclasses
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import joblib

from design_agents.registry import agent_class, tuned_steps
from design_benchmarks.harness.report import Skip, write_report
from design_benchmarks.harness.runs import Result, Run, execute
from design_benchmarks.harness.scoring import Scorer
from design_benchmarks.harness.suites import Suite, choose_suite, short_id
from design_benchmarks.terminal import progress_bars
from design_envs.core.checks import whole_number
from design_envs.extras import MissingExtraError
from design_envs.tables import write_csv

_COLUMNS = [column.name for column in dataclasses.fields(Result) if column.name != "curve"]


@dataclass(frozen=True)
class Benchmark:
    results: list[Result]
    skipped: list[Skip]
    scores_path: Path
    report_path: Path


def bench(
    out: str | Path,
    suite: str | None = None,
    envs: Sequence[str] = (),
    agents: Sequence[str] = (),
    seeds: int | None = None,
    steps: int | None = None,
    jobs: int = 1,
) -> Benchmark:
    """Run a suite, or `envs` and `agents` in place of its own. `steps` replaces each learner's budget."""
    chosen = choose_suite(suite, envs, agents, seeds)
    runs, skipped = _list_runs(chosen, None if steps is None else whole_number("steps", steps))
    if not runs:
        raise ValueError(
            f"nothing can run: {skipped[0].agent} on {short_id(skipped[0].env)}: {skipped[0].reason}"
        )
    jobs = min(whole_number("jobs", jobs), len(runs))
    done = Benchmark([], skipped, Path(out) / "scores.csv", Path(out) / "report.html")
    Path(out).mkdir(parents=True, exist_ok=True)
    for result in _execute_all(runs, jobs):
        # The scores follow the runs, so that an interrupted benchmark keeps them, beside no older report.
        done.results.append(result)
        write_csv(done.scores_path, _COLUMNS, [[getattr(r, name) for name in _COLUMNS] for r in done.results])
        if len(done.results) == 1:
            done.report_path.unlink(missing_ok=True)
    write_report(done.report_path, chosen, done.results, skipped)
    return done


def _list_runs(suite: Suite, steps: int | None) -> tuple[list[Run], list[Skip]]:
    runs, skipped = [], []
    for entry in suite.entries:
        env = entry.make()
        Scorer(env)  # refuses at once what cannot be scored
        for name in entry.agents:
            try:
                reason = agent_class(name).unsuited(env)
            except MissingExtraError as error:
                reason = str(error)
            if reason:
                skipped.append(Skip(entry.label, name, reason))
                continue
            budget = steps if steps and agent_class(name).learns else tuned_steps(name, env)
            runs += [Run(entry, name, seed, budget) for seed in range(suite.seeds)]
    return runs, skipped


def _execute_all(runs: list[Run], jobs: int) -> Iterator[Result]:
    with progress_bars() as bars:
        overall = bars.add_task(f"{len(runs)} runs", total=len(runs))
        if jobs > 1:
            for result in joblib.Parallel(jobs, return_as="generator")(map(joblib.delayed(execute), runs)):
                bars.advance(overall)
                yield result
            return
        current = bars.add_task("")
        for run in runs:
            description = f"{run.agent} on {short_id(run.entry.label)}, seed {run.seed}"
            bars.reset(current, total=max(run.steps, 1), description=description)
            yield execute(run, lambda steps: bars.update(current, completed=steps))
            bars.advance(overall)
