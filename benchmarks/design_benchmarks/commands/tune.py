"""`design-envs tune`."""

import math
from pathlib import Path
from typing import Annotated

from typer import Option

from design_benchmarks.blocks import Table
from design_benchmarks.commands.bench import (
    DependsOnOption,
    EnvsOption,
    JobsOption,
    RayOption,
    SettingOption,
    StepsOption,
    SuiteOption,
    TimeoutOption,
)
from design_benchmarks.commands.options import named_values
from design_benchmarks.harness.worker import TIMEOUT
from design_benchmarks.terminal import JsonOption, show_result, telling_how_files_are_read


@telling_how_files_are_read()
def tune_command(
    out: Annotated[Path, Option(help="The folder for the trials.")],
    agent: Annotated[str, Option(help="NAME, file.py:Class or module:Class.")],
    suite: SuiteOption = None,
    env: EnvsOption = None,
    search: Annotated[
        list[str] | None,
        Option(
            metavar="NAME=RANGE",
            help="A setting to vary, over LOW:HIGH, LOW:HIGH:log or a JSON list. Repeatable.",
            show_default="the agent's search_space",
        ),
    ] = None,
    setting: SettingOption = None,
    trials: Annotated[int | None, Option(help="How many to make.", show_default="the protocol's 20")] = None,
    steps: StepsOption = None,
    jobs: JobsOption = 1,
    ray: RayOption = None,
    timeout: TimeoutOption = TIMEOUT,
    depends_on: DependsOnOption = None,
    as_json: JsonOption = False,
) -> None:
    """Tune an agent's settings on validation briefs, with Optuna. The same command resumes."""
    from design_benchmarks.harness.tuning import TRIALS, tune

    given = named_values("--search", search), named_values("--setting", setting)
    count = TRIALS if trials is None else trials
    done = tune(out, agent, suite, env or (), *given, count, steps, jobs, ray, timeout, depends_on or ())
    names = list(done.trials[-1].settings)
    rows = [
        [number, trial.score, *(str(trial.settings.get(name, "default")) for name in names)]
        for number, trial in enumerate(done.trials)
    ]
    shown: list[Table | str] = [Table("Trials", ["Trial", "Validation score", *names], rows)]
    if failed := [trial for trial in done.trials if math.isnan(trial.score)]:
        shown.append(f"{len(failed)} trials failed, the first with: {failed[0].note}")
    shown += [
        f"Trial {done.trials.index(done.best)} is the best, at {done.best.score:.4f}; the starting settings "
        f"scored {done.trials[0].score:.4f}. The best of many trials is partly luck, so score it afresh:",
        done.command,
    ]
    show_result(done.summary(), shown, [done.written], as_json)
