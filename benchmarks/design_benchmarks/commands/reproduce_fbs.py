"""design-envs reproduce fbs: the two design-thinking papers' figures beside ours, on synthetic cohorts."""

from pathlib import Path
from typing import Annotated

import typer

from design_benchmarks import terminal
from design_benchmarks.commands.logs import NetworksOption, SeedOption, SensitivityOption


def reproduce_fbs_command(
    out: Annotated[Path, typer.Option(help="A folder for the page and the tables.")] = Path("results/fbs"),
    networks: NetworksOption = True,
    sensitivity: SensitivityOption = True,
    seed: SeedOption = 0,
    as_json: terminal.JsonOption = False,
) -> None:
    """The two design-thinking papers' figures beside ours, which come from synthetic cohorts."""
    from design_benchmarks.fbs import Settings, reproduction

    settings = Settings(networks=networks, sensitivity=sensitivity, seed=seed)
    out.mkdir(parents=True, exist_ok=True)
    with terminal.progress_bars() as bars:
        bar = bars.add_task("Generating", total=None)
        result = reproduction.reproduce_fbs(settings, lambda task: bars.update(bar, description=task))
        page = result.write(out)
    if as_json:
        terminal.show_json(result.as_json() | {"written": [page]})
    else:
        terminal.show([*result.summary_blocks(), f"Wrote {page}"])
