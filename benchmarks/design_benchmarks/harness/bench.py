"""The main job: run a suite, keep each run as it ends, and report."""

import contextlib
import time
from collections.abc import Generator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from design_agents.registry import AGENTS, agent_class, tuned_steps
from design_benchmarks.harness import sources
from design_benchmarks.harness.cluster import execute_on_ray
from design_benchmarks.harness.pool import execute_locally
from design_benchmarks.harness.results import (
    Result,
    Run,
    Skip,
    baselines_for,
    merge_folders,
    read_results,
    write_results,
)
from design_benchmarks.harness.suites import Entry, Player, Suite, choose_suite, short_id
from design_benchmarks.harness.worker import PATIENCE
from design_benchmarks.reports.files import check_folder, write_reports
from design_envs._support.extras import MissingExtraError
from design_envs._support.files import check_outputs
from design_envs._support.pool import count_jobs
from design_envs._support.progress import progress_bars
from design_envs._support.text import printable
from design_envs.core.checks import number, whole_number
from design_envs.core.env import DesignEnv
from design_envs.core.typed import typed

MAX_JOBS = 1024
MAX_PATIENCE = 1_000_000  # seconds; Windows cannot wait much longer


@dataclass(frozen=True)
class Benchmark:
    results: list[Result]
    baselines: list[Result]
    skipped: list[Skip]
    reused: int  # runs that the folder already held
    out: Path
    written: list[Path]

    def summary(self) -> dict[str, Any]:
        """The result as plain JSON values, without the pictures."""

        def rows(results: list[Result]) -> list[dict[str, Any]]:
            return [
                {name: value for name, value in vars(one).items() if name != "picture"} for one in results
            ]

        return {
            "results": rows(self.results),
            "baselines": rows(self.baselines),
            "skipped": [skip._asdict() for skip in self.skipped],
            "reused": self.reused,
            "out": str(self.out),
        }


@typed
def bench(
    out: str | Path,
    suite: str | Path | None = None,
    envs: Sequence[str] = (),
    agents: Sequence[str] = (),
    seeds: int | None = None,
    steps: int | None = None,
    jobs: int = 1,
    ray: str | None = None,
    patience: float = PATIENCE,
    baselines: bool | None = None,
) -> Benchmark:
    """Run a suite, or `envs` and `agents` in place of its own. `steps` replaces every budget.

    Runs that `out` already holds, with the same settings and code, are not done again. By default our
    baselines join the report if any agent is not one of ours.
    """
    jobs, patience = count_jobs(jobs, 1, MAX_JOBS), number("patience", patience, 1, MAX_PATIENCE)
    chosen = choose_suite(suite, envs, agents, seeds)
    runs, skipped = list_runs(chosen, None if steps is None else whole_number("steps", steps))
    if not runs:
        first = skipped[0]
        raise ValueError(f"nothing can run: {first.agent} on {short_id(first.env)}: {first.reason}")
    out = Path(out)
    check_folder(out)
    check_outputs(out / "runs" / "trial.json")

    done = {run.path_in(out): result for run in runs if (result := _reuse(run, out))}
    reused, waiting = len(done), [run for run in runs if run.path_in(out) not in done]
    for run, result in _execute(waiting, jobs, ray, patience):
        write_results(run.path_in(out), [result])
        done[run.path_in(out)] = result
    return _finish([done[run.path_in(out)] for run in runs], skipped, reused, out, baselines)


@typed
def report(
    folders: Sequence[str | Path], out: str | Path | None = None, baselines: bool | None = None
) -> Benchmark:
    """Merge the runs of benchmark folders, and write the report into `out`. One folder may be its own."""
    if out is None and len(folders) != 1:
        raise ValueError("say with --out where the merged report goes")
    results = merge_folders(folders)
    check_folder(Path(out or folders[0]))
    return _finish(results, [], len(results), Path(out or folders[0]), baselines)


def list_runs(suite: Suite, steps: int | None = None) -> tuple[list[Run], list[Skip]]:
    """The runs of a suite, and the pairs that cannot run, each with its reason."""
    runs, skipped = [], []
    for entry in suite.entries:
        env = entry.make()
        if not isinstance(env, DesignEnv):
            raise ValueError(f"{entry.env} is not a design environment, so it has no score")
        with contextlib.chdir(entry.folder):
            for player in entry.agents:
                try:
                    reason = agent_class(player.agent).unsuited(env)
                except MissingExtraError as error:
                    reason = str(error)
                if reason:
                    skipped.append(Skip(entry.label, player.name, reason))
                else:
                    runs += _runs_of(
                        entry, env, player, steps or entry.steps or tuned_steps(env), suite.seeds
                    )
    return runs, skipped


def _runs_of(entry: Entry, env: DesignEnv, player: Player, budget: int, seeds: int) -> list[Run]:
    assert env.spec is not None
    arguments, settings = dict(env.spec.kwargs), dict(player.settings)
    code = [text for text in (player.agent, arguments["task"]) if ":" in text]
    files = sources.user_files([code, arguments, settings])
    roots = filter(
        None, (sources.import_root(text.rpartition(":")[0]) for text in code if ".py:" not in text)
    )
    shared = {
        "env": entry.label,
        "env_id": entry.env,
        "arguments": arguments,
        "agent": player.name,
        "location": player.agent,
        "settings": settings,
        "budget": budget,
        "abilities": list(entry.abilities),
        "folder": str(Path.cwd()),
        "import_roots": list(map(str, roots)),
        "files": list(map(str, files)),
        "files_digest": sources.digest(files),
        "own_digest": sources.own_digest(),
        "libraries": sources.library_versions(player.agent),
    }
    return [Run(seed=seed, **shared) for seed in range(seeds)]  # type: ignore[arg-type]


def _reuse(run: Run, out: Path) -> Result | None:
    """A run's kept result, unless it is missing, damaged or failed."""
    try:
        (result,) = read_results(run.path_in(out))
    except (OSError, ValueError):
        return None
    if result.failed or (result.agent, result.variant, result.seed) != (run.agent, run.variant, run.seed):
        return None
    # `report` takes the variant that was asked for last, even where the user went back to an older one.
    result.ended_at, result.abilities = time.time(), run.abilities
    write_results(run.path_in(out), [result])
    return result


def _execute(runs: list[Run], jobs: int, ray: str | None, patience: float) -> Generator[tuple[Run, Result]]:
    with progress_bars() as bars:
        overall = bars.add_task(f"{len(runs)} runs", total=len(runs))
        if ray is not None and runs:
            ending = execute_on_ray(runs, ray, patience)
        else:
            own = [bars.add_task("") for _ in range(min(jobs, len(runs)))]

            def show(job: int, run: Run, steps: int) -> None:
                description = printable(f"{run.agent} on {short_id(run.env)}, seed {run.seed}", " ")
                if steps == 0:
                    bars.reset(own[job], total=run.budget, description=description)
                bars.update(own[job], completed=steps)

            ending = execute_locally(runs, len(own), patience, show)
        with contextlib.closing(ending):
            for run, result in ending:
                bars.advance(overall)
                yield run, result


def _finish(
    results: list[Result], skipped: list[Skip], reused: int, out: Path, baselines: bool | None
) -> Benchmark:
    if baselines is None:
        baselines = any(result.agent not in AGENTS for result in results)
    shipped = baselines_for(results) if baselines else []
    return Benchmark(results, shipped, skipped, reused, out, write_reports(out, results, shipped, skipped))
