"""Check the heat balance against EnergyPlus on random rooms, and against ASHRAE Standard 140.

python -m design_benchmarks.papers.heat
"""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Annotated

import numpy as np
import typer

from design_benchmarks.blocks import Table
from design_benchmarks.papers.heat import ashrae, rooms
from design_benchmarks.simulators.energyplus import energyplus_loads, sample_weather
from design_benchmarks.terminal import show
from design_envs._support.progress import progress_bar, ticker
from design_envs.core.arrays import Floats
from design_envs.heat import Site, simulate
from design_envs.light import Shoebox
from design_envs.parametric.room import HIGH, LOW, Room

PLACES = ("Phoenix", "San.Francisco", "Denver", "Chicago", "Miami")
MOST_TOTAL, MOST_MOVE, SMALL_MOVE, MOST_REGRET, MOST_OUTSIDE = 0.10, 0.25, 1.5, 0.03, 0.05
_IS_WINDOW = np.arange(len(LOW)) % 3 == 0
# With free widths the least load always has the smallest windows, so rivals differ in their shades alone.
CONTESTS = {"Shades for 4 m windows": (np.where(_IS_WINDOW, 4, LOW), np.where(_IS_WINDOW, 4, HIGH))}
# The rooms of seeds 0 and 1 were used while the model was developed, so they are no test of it.
FRESH_SEED = 2


def both(cases: Sequence[Shoebox], epw: Path, tick: Callable[[], None]) -> Floats:
    """Ours and EnergyPlus's, which reads the weather itself: by room, the load and the two peaks."""
    site, figures = Site(epw), []
    for room in cases:
        pair = simulate(room, site), energyplus_loads(room, epw=epw)
        figures.append([(loads.load, loads.peak_heating, loads.peak_cooling) for loads in pair])
        tick()
    return np.array(figures).swapaxes(0, 1)


def against_energyplus(count: int, seed: int, contests: bool) -> tuple[list[Table], bool]:
    """Tables of the comparison, and whether every error is within its limit."""
    random, moves, regrets, totals, passed = np.random.default_rng(seed), [], [], [], True
    runs = count * (1 + len(rooms.MOVES)) + contests * len(CONTESTS) * (
        1 + rooms.RANDOM_RIVALS + rooms.NEAR_RIVALS
    )
    with progress_bar("EnergyPlus") as progress:
        tick = ticker(progress, len(PLACES) * runs)
        for place in PLACES:
            epw, name, figures = sample_weather(place), place.replace(".", " "), []
            for room in rooms.fresh_rooms(random, count):
                figures.append(pair := both(rooms.before_and_after(room, random), epw, tick))
                ours, theirs = pair[:, 1:, 0] - pair[:, :1, 0]
                moves += [
                    (name, *row) for row in zip(rooms.MOVES, ours.tolist(), theirs.tolist(), strict=True)
                ]
            for title, (low, high) in CONTESTS.items() if contests else ():
                entrants = rooms.best_and_rivals(Room(epw, random.uniform(-45, 45)), low, high, random)
                figures.append(pair := both(entrants, epw, tick))
                loads = pair[1, :, 0]
                regrets.append(
                    (name, title, loads[0], loads[1:].min(), 100 * (loads[0] / loads[1:].min() - 1))
                )
            ours, theirs = np.concatenate(figures, axis=1)
            errors, peaks = 100 * (ours[:, 0] / theirs[:, 0] - 1), abs(ours - theirs)[:, 1:].max(axis=0)
            totals.append((name, len(errors), errors.mean(), errors.min(), errors.max(), *peaks))
            passed &= abs(errors).max() <= 100 * MOST_TOTAL
    allowed = [abs(ours - theirs) / max(MOST_MOVE * abs(theirs), SMALL_MOVE) for *_, ours, theirs in moves]
    passed &= max(allowed) <= 1 and all(regret <= 100 * MOST_REGRET for *_, regret in regrets)
    judged = [(*row, share) for row, share in zip(moves, allowed, strict=True)]
    peak_columns = ["Peak heating, worst W/m²", "Peak cooling, worst W/m²"]
    return [
        Table(
            "Single moves, in kWh/m²",
            ["Climate", "Move", "Ours", "EnergyPlus", "Error over its limit"],
            judged,
        ),
        Table(
            "Errors of the yearly load",
            ["Climate", "Rooms", "Mean %", "Least %", "Most %", *peak_columns],
            totals,
        ),
        Table("Loads in EnergyPlus", ["Climate", "Choice", "Our best", "Best rival", "Excess %"], regrets),
    ], bool(passed)


def against_ashrae(denver: Path) -> tuple[Table, bool]:
    site, rows = Site(denver), []
    for case, ranges in ashrae.RANGES.items():
        for name, load, ends in zip(
            ("Heating", "Cooling"), ashrae.yearly_loads(case, site), ranges, strict=True
        ):
            rows.append((str(case), name, load, *ends, 100 * ashrae.outside_by(load, ends)))
    table = Table("ASHRAE 140, in MWh", ["Case", "Load", "Ours", "Least", "Most", "Outside by %"], rows)
    return table, all(abs(row[-1]) <= 100 * MOST_OUTSIDE for row in rows)


def main(
    count: Annotated[int, typer.Option("--rooms", min=0, help="In each climate. Each takes about 5 s.")] = 4,
    seed: Annotated[int, typer.Option(min=0, help="Picks the rooms and the rivals.")] = FRESH_SEED,
    rivals: Annotated[bool, typer.Option(help="Run our best designs against rivals: 3 minutes.")] = True,
    denver: Annotated[
        Path | None, typer.Option(help="The TMY3 file of Denver International Airport, for ASHRAE 140.")
    ] = None,
) -> None:
    """Compare the heat balance with EnergyPlus. The exit status is 1 if an error passes its limit."""
    tables, passed = against_energyplus(count, seed, rivals) if count else ([], True)
    if denver is not None:
        table, in_range = against_ashrae(denver)
        tables, passed = [*tables, table], passed and in_range
    show(tables)
    raise typer.Exit(not passed)


if __name__ == "__main__":
    typer.run(main)
