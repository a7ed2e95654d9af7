"""`design-envs explore`."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from design_benchmarks.commands.options import named_values
from design_benchmarks.terminal import JsonOption, progress, show, show_json

Names = list[str] | None


def _columns(flag: str, meaning: str) -> Any:
    return Option(flag, metavar="COLUMN", help=f"{meaning} Repeat for more.", rich_help_panel="Columns")


def explore_command(
    designs: Annotated[Path, Argument(help="A CSV file or a workbook, with a row for each design.")],
    out: Annotated[Path, Option(help="The page to write.")] = Path("results/explore.html"),
    table: Annotated[Path | None, Option(help="Also write every design with its cluster, as CSV.")] = None,
    minimize: Annotated[Names, _columns("--minimize", "An output of which less is better.")] = None,
    maximize: Annotated[Names, _columns("--maximize", "An output of which more is better.")] = None,
    outputs: Annotated[Names, _columns("--output", "An output with no direction.")] = None,
    inputs: Annotated[Names, _columns("--input", "A parameter of the design.")] = None,
    features: Annotated[Names, _columns("--feature", "What the second stage clusters by.")] = None,
    ignore: Annotated[Names, _columns("--ignore", "A column that is only shown.")] = None,
    categories: Annotated[Names, _columns("--category", "A column whose numbers are codes.")] = None,
    circular: Annotated[Names, _columns("--circular", "An angle in degrees.")] = None,
    clusters: Annotated[int | None, Option(help="Clusters by performance.", show_default="elbow")] = None,
    subclusters: Annotated[
        int | None, Option(help="Clusters in each of those.", show_default="elbow")
    ] = None,
    archetypes: Annotated[int, Option(help="Archetypes of each cluster.")] = 3,
    seed: Annotated[int, Option(help="The same seed gives the same clusters.")] = 0,
    problem: Annotated[str | None, Option(help="What evaluates exemplars: a name or file.py:name.")] = None,
    weather: Annotated[str | None, Option(help="The climate or EPW file of the room or building.")] = None,
    argument: Annotated[Names, Option(help="NAME=VALUE for the problem, as given to optimize.")] = None,
    building: Annotated[Path | None, Option(help="The TOML file of the designs' own building.")] = None,
    sheet: Annotated[str | None, Option(help="The sheet of a workbook.")] = None,
    decimal: Annotated[str | None, Option(help="The decimal mark, if the file does not show it.")] = None,
    as_json: JsonOption = False,
) -> None:
    """Clusters, exemplars and an interactive page for a table of designs."""
    files = [path.resolve() for path in (designs, out, table, building) if path]
    if len(set(files)) < len(files):
        raise ValueError("--out and --table must each name a file of their own, or one would be lost")
    from design_benchmarks.explorer import explore

    options = {"building": building, "weather": weather} | named_values("--argument", argument)
    with progress("Clustering") as report:
        found = explore(
            designs,
            minimize=minimize or (),
            maximize=maximize or (),
            outputs=outputs or (),
            inputs=inputs or (),
            features=features or (),
            ignore=ignore or (),
            categories=categories or (),
            circular=circular or (),
            clusters=clusters,
            subclusters=subclusters,
            archetypes=archetypes,
            seed=seed,
            model=problem,
            model_options={name: value for name, value in options.items() if value is not None},
            sheet=sheet,
            decimal=decimal,
            report=report,
        )
        found.write_page(out)
        if table:
            found.write_table(table)
    if as_json:
        show_json(found.summary() | {"page": out, "table": table})
    else:
        show([*found.blocks(), f"Wrote {out}" + (f" and {table}" if table else "")])
