"""`design-envs record`."""

import contextlib
import sys
from pathlib import Path
from typing import Annotated

from typer import Option

from design_benchmarks.blocks import Table
from design_benchmarks.commands.options import EnvArgument, EnvKeywordOption, SeedOption, named_values
from design_benchmarks.terminal import JsonOption, show_result, telling_how_files_are_read
from design_envs._support.progress import progress_bar

_COLUMNS = ["Data set", "Policy", "Episodes", "Steps", "Mean return", "Score", "Standard error"]
_LEVELS = "random, middling or optimal. Repeatable."


@telling_how_files_are_read()
def record_command(
    env: EnvArgument,
    episodes: Annotated[int, Option(help="The episodes of each level.")] = 1000,
    level: Annotated[list[str] | None, Option(help=_LEVELS, show_default="all three")] = None,
    argument: EnvKeywordOption = None,
    name: Annotated[
        str | None, Option(help="As in DesignEnvs/NAME/random-v0.", show_default="the ID")
    ] = None,
    out: Annotated[Path | None, Option(help="The folder of the data sets.", show_default="Minari's")] = None,
    overwrite: Annotated[bool, Option("--overwrite", help="Replace data sets of the same name.")] = False,
    seed: SeedOption = 0,
    as_json: JsonOption = False,
) -> None:
    """Record random, middling and optimal play as Minari data sets, with reference scores."""
    from design_benchmarks.datasets import LEVELS, record

    arguments = named_values("--argument", argument)
    with contextlib.redirect_stdout(sys.stderr), progress_bar("Recording") as progress:
        recording = record(env, episodes, seed, arguments, level or LEVELS, name, out, overwrite, progress)
    table = Table("", _COLUMNS, recording.datasets)
    hint = [f"For minari.load_dataset, set MINARI_DATASETS_PATH to {recording.root}"] * bool(out)
    written = [recording.root / dataset.id for dataset in recording.datasets]
    show_result(recording.summary(), [table, *hint], written, as_json)
