"""Check a room's yearly daylight against Radiance, on random rooms among neighbours.

python -m design_benchmarks.papers.daylight
"""

from collections.abc import Iterator, Sequence
from typing import Annotated

import numpy as np
import typer

from design_benchmarks.blocks import Table
from design_benchmarks.simulators import radiance
from design_benchmarks.simulators.radiance_files import workshop
from design_benchmarks.terminal import show
from design_envs._support.progress import progress_bar
from design_envs.light import Glass, Neighbour, Shoebox, Window, YearlyDaylight, yearly_daylight
from design_envs.light.parts import SIDES
from design_envs.light.shoebox import facing
from design_envs.weather import BUILT_IN, Weather

MEAN_POINTS, WORST_POINTS = 3.0, 6.0
MEASURES = ("sDA", "ASE", "UDI", "Electric light")
# The rooms of seed 0 were used while the model was developed, so they are no test of it.
FRESH_SEED = 1
# Radiance's sky gets 577 patches, four for each of ours, so that it does not share our blur.
PATHS, SUBDIVISIONS = 75025, 2


def random_room(random: np.random.Generator) -> Shoebox:
    """An office with one or two outside walls, some shades, and one to three buildings before each wall."""
    width, depth, height = random.uniform([3.5, 4.5, 2.7], [9, 10, 3.6]).round(1).tolist()
    outside = ["south", *random.choice(["east", "west", "north"], int(random.random() < 0.35)).tolist()]
    elevation = float(random.choice([0, 3.5, 7, 14]))
    windows, neighbours = [], []
    for side in outside:
        length, across = (width, depth) if side in SIDES[::2] else (depth, width)
        windows += _random_windows(random, side, length, height)
        for _ in range(random.integers(1, 4)):
            gap, middle, half, tall = random.uniform([8, -25, 4, 6], [35, 25, 14, 22]).round(1).tolist()
            away = tuple(facing(side)[1] * (across / 2 + gap + end) for end in (0, 12))
            along = (middle - half, middle + half)
            x, y = (along, away) if side in SIDES[::2] else (away, along)
            neighbours.append(Neighbour(x, y, tall + elevation / 2, round(random.uniform(0.15, 0.5), 2)))
    return Shoebox(
        *(width, depth, height, windows, outside),
        glass=Glass(transmittance=round(random.uniform(0.4, 0.8), 2)),
        rotation=round(random.uniform(-130, 130)),
        elevation=elevation,
        neighbours=neighbours,
        building_beyond=float(random.choice([0, 10])),
        building_above=float(random.choice([0, 7])),
    )


def _random_windows(random: np.random.Generator, side: str, length: float, height: float) -> list[Window]:
    count, share, sill = int(random.integers(1, 4)), random.uniform(0.45, 0.9), random.uniform(0.3, 1.1)
    overhang, fins, slats = random.uniform([0.3, 0.2, 0.12], [1.2, 0.6, 0.3]) * (
        random.random(3) < [0.5, 0.3, 0.3]
    )
    bay, glass_height = length / count, height - random.uniform(0.1, 0.5) - sill
    shades = {
        "overhang": overhang,
        "fins": fins,
        "louvres": int(random.integers(3, 9)),
        "louvre_depth": slats,
    }
    return [
        Window(side, share * bay, glass_height, sill, (place + 0.5) * bay - length / 2, **shades)
        for place in range(count)
    ]


def radiance_years(room: Shoebox, climates: Sequence[Weather], paths: int) -> Iterator[YearlyDaylight]:
    """Radiance's year in each climate. One set of coefficients serves them all."""
    with workshop() as shop:
        radiance.write_room(shop, room)
        coefficients = radiance.trace_coefficients(shop, room, paths, SUBDIVISIONS)
        for weather in climates:
            skies = radiance.make_skies(shop, weather, room.reflectances.ground, SUBDIVISIONS)
            yield radiance.year_of(room, coefficients, skies, radiance.trace_suns(shop, skies))


def in_points(year: YearlyDaylight) -> list[float]:
    """The `MEASURES`, in percent. The last is the lamps' mean share of full power in working hours."""
    return [100 * share for share in (year.sda, year.ase, year.udi, year.electric_light.mean() * 24 / 10)]


def main(
    rooms: Annotated[int, typer.Option(min=1, help="How many rooms. Each takes about a minute.")] = 12,
    seed: Annotated[int, typer.Option(min=0, help="Picks the rooms.")] = FRESH_SEED,
    weather: Annotated[list[str] | None, typer.Option(help="A climate or an EPW file. Repeatable.")] = None,
    paths: Annotated[int, typer.Option(min=64, help="Radiance's paths from each sensor.")] = PATHS,
) -> None:
    """Compare random rooms with Radiance. The exit status is 1 if an error passes its limit."""
    random, climates = np.random.default_rng(seed), weather or BUILT_IN
    rows, errors = [], []
    with progress_bar("Radiance") as progress:
        for number in range(rooms):
            progress(number, rooms)
            room = random_room(random)
            for climate, year in zip(climates, radiance_years(room, climates, paths), strict=True):
                ours, theirs = in_points(yearly_daylight(room, climate)), in_points(year)
                rows.append((number, climate, *map("{:.1f} / {:.1f}".format, ours, theirs)))
                errors.append(np.subtract(ours, theirs))
    bias, mean, worst = np.mean(errors, axis=0), np.abs(errors).mean(axis=0), np.abs(errors).max(axis=0)
    summary = list(zip(MEASURES, bias.tolist(), mean.tolist(), worst.tolist(), strict=True))
    show(
        [
            Table("Ours / Radiance's, in percent", ["Room", "Climate", *MEASURES], rows),
            Table("Errors, in points", ["Measure", "Bias", "Mean", "Worst"], summary),
        ]
    )
    raise typer.Exit(bool(mean.max() > MEAN_POINTS or worst.max() > WORST_POINTS))


if __name__ == "__main__":
    typer.run(main)
