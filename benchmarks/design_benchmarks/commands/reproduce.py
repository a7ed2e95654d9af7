"""`design-envs reproduce`: a command for each source."""

from pathlib import Path
from typing import Annotated

from typer import Option, Typer

from design_benchmarks.commands.options import (
    BuildingOption,
    NetworksOption,
    PageOption,
    SeedOption,
    SensitivityOption,
    ending_in,
)
from design_benchmarks.terminal import JsonOption, show_result
from design_envs._support.files import check_outputs
from design_envs._support.progress import progress_bar

SeedsOption = Annotated[int, Option(help="How many times to run each search.")]

reproduce = Typer(help="Show a paper's tables and figures beside ours.")


@reproduce.command()
def condo(
    out: PageOption = Path("results/condo.html"),
    backend: Annotated[str, Option(help="Whose planners to run: native or mdptoolbox.")] = "native",
    as_json: JsonOption = False,
) -> None:
    """The condo paper's Tables 3 and 4 beside ours, and its sensitivity studies."""
    from design_benchmarks.papers.condo import report, reproduction

    check_outputs(ending_in(".html", "--out", out))
    with progress_bar("Solving") as progress:
        found = reproduction.reproduce_condo(backend, progress)
    show_result(found.summary(), report.blocks(found), report.write(found, out), as_json)


@reproduce.command()
def fbs(
    out: PageOption = Path("results/fbs.html"),
    networks: NetworksOption = True,
    sensitivity: SensitivityOption = True,
    seed: SeedOption = 0,
    as_json: JsonOption = False,
) -> None:
    """The two design-thinking papers' figures beside ours, which come from synthetic cohorts."""
    from design_benchmarks.fbs import Settings
    from design_benchmarks.papers.fbs import report, reproduction

    settings = Settings(networks=networks, sensitivity=sensitivity, seed=seed)
    check_outputs(*report.files(ending_in(".html", "--out", out)))
    with progress_bar("Studying") as progress:
        found = reproduction.reproduce_fbs(settings, progress)
    show_result(found.summary(), report.blocks(found), report.write(found, out), as_json)


@reproduce.command()
def shading(
    out: PageOption = Path("results/shading.html"),
    seeds: SeedsOption = 20,
    building: BuildingOption = None,
    as_json: JsonOption = False,
) -> None:
    """The self-shading paper's search against the true front, its clusters, and its findings."""
    from design_benchmarks.papers.shading import report, reproduction

    check_outputs(*report.files(ending_in(".html", "--out", out)), inputs=[building])
    with progress_bar("Searching") as progress:
        found = reproduction.reproduce_shading(seeds, building, progress)
    show_result(found.summary(), report.blocks(found), report.write(found, out), as_json)


@reproduce.command()
def thesis(
    out: PageOption = Path("results/thesis.html"), seeds: SeedsOption = 5, as_json: JsonOption = False
) -> None:
    """The effect of a genetic algorithm's mutation rate, and the search methods on six problems."""
    from design_benchmarks.papers.parametric import report, reproduction

    check_outputs(ending_in(".html", "--out", out))
    with progress_bar("Searching") as progress:
        found = reproduction.reproduce_thesis(seeds, progress)
    show_result(found.summary(), report.blocks(found), report.write(found, out), as_json)
