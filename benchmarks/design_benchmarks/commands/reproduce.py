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
from design_envs._support.files import Job
from design_envs._support.progress import progress_bar

SeedsOption = Annotated[int, Option(help="How many times to run each search.")]

reproduce = Typer(help="Show a paper's tables and figures beside ours.")


@reproduce.command()
def condo(
    out: PageOption = None,
    backend: Annotated[str, Option(help="Whose planners to run: native or mdptoolbox.")] = "native",
    as_json: JsonOption = False,
) -> None:
    """The condo paper's Tables 3 and 4 beside ours, and its sensitivity studies."""
    from design_benchmarks.papers.condo import report, reproduction

    job = Job("reproduce condo", backend)
    page = job.place(ending_in(".html", "--out", out), Path("results/condo.html"))
    with progress_bar("Solving") as progress:
        found = reproduction.reproduce_condo(backend, progress)
    with job.writing():
        written = report.write(found, page)
    show_result(found.summary(), report.blocks(found), written, as_json)


@reproduce.command()
def fbs(
    out: PageOption = None,
    networks: NetworksOption = True,
    sensitivity: SensitivityOption = True,
    seed: SeedOption = 0,
    as_json: JsonOption = False,
) -> None:
    """The two design-thinking papers' figures beside ours, which come from synthetic cohorts."""
    from design_benchmarks.fbs import Settings
    from design_benchmarks.papers.fbs import report, reproduction

    settings = Settings(networks=networks, sensitivity=sensitivity, seed=seed)
    job = Job("reproduce fbs", settings)
    page = job.place(ending_in(".html", "--out", out), Path("results/fbs.html"), report.files)
    with progress_bar("Studying") as progress:
        found = reproduction.reproduce_fbs(settings, progress)
    with job.writing():
        written = report.write(found, page)
    show_result(found.summary(), report.blocks(found), written, as_json)


@reproduce.command()
def imitation(
    out: PageOption = None,
    logs: Annotated[
        list[Path] | None, Option(help="Your designers' logs, in place of synthetic ones. Repeatable.")
    ] = None,
    scheme: Annotated[str, Option(help="How to code them: six, seven, or a rules file.")] = "six",
    seeds: Annotated[int, Option(help="How many times to train under each reward.")] = 20,
    as_json: JsonOption = False,
) -> None:
    """The design-thinking papers' open question: does a reward from designers' logs speed up learning?"""
    from design_benchmarks.fbs.imitation import report, study_imitation

    paths = [str(path.resolve()) for path in logs or ()]
    job = Job("reproduce imitation", paths, scheme, seeds, inputs=[*(logs or ()), Path(scheme)])
    page = job.place(ending_in(".html", "--out", out), Path("results/imitation.html"))
    with progress_bar("Training") as progress:
        found = study_imitation(paths or None, scheme, seeds=seeds, progress=progress)
    with job.writing():
        written = report.write(found, page)
    show_result(found.summary(), report.blocks(found), written, as_json)


@reproduce.command()
def shading(
    out: PageOption = None,
    seeds: SeedsOption = 20,
    building: BuildingOption = None,
    as_json: JsonOption = False,
) -> None:
    """The self-shading paper's search against the true front, its clusters, and its findings."""
    from design_benchmarks.papers.shading import report, reproduction

    job = Job("reproduce shading", seeds, building, inputs=[building])
    page = job.place(ending_in(".html", "--out", out), Path("results/shading.html"), report.files)
    with progress_bar("Searching") as progress:
        found = reproduction.reproduce_shading(seeds, building, progress)
    with job.writing():
        written = report.write(found, page)
    show_result(found.summary(), report.blocks(found), written, as_json)


@reproduce.command()
def thesis(out: PageOption = None, seeds: SeedsOption = 5, as_json: JsonOption = False) -> None:
    """The effect of a genetic algorithm's mutation rate, and the search methods on six problems."""
    from design_benchmarks.papers.parametric import report, reproduction

    job = Job("reproduce thesis", seeds)
    page = job.place(ending_in(".html", "--out", out), Path("results/thesis.html"))
    with progress_bar("Searching") as progress:
        found = reproduction.reproduce_thesis(seeds, progress)
    with job.writing():
        written = report.write(found, page)
    show_result(found.summary(), report.blocks(found), written, as_json)
