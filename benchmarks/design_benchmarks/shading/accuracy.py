"""Check the building's daylight and shadows against Radiance, on random designs.

python -m design_benchmarks.shading.accuracy
"""

from collections.abc import Sequence
from typing import Annotated, NamedTuple

import numpy as np
import typer

from design_benchmarks.blocks import Table
from design_benchmarks.simulators.radiance import (
    DAYLIGHT_OPTIONS,
    radiance_illuminance,
    radiance_sunlit_shares,
)
from design_benchmarks.terminal import show
from design_envs._support.progress import progress_bar
from design_envs.light import turned
from design_envs.shading import Building, Design, forms, physics

WORST_POINTS, MEAN_POINTS, MEDIAN_ERROR, WORST_SUNLIT = 3.0, 1.5, 0.05, 0.02


class Comparison(NamedTuple):
    design: Design
    ours: float  # the daylit share, as `Building.simulate` gives it
    radiance: float
    median_error: float  # of a sensor's illuminance, relative to Radiance's
    sunlit_error: float  # the largest difference in a window's G

    @property
    def points(self) -> float:
        return 100 * abs(self.ours - self.radiance)


def compare(building: Building, design: Design, options: str = DAYLIGHT_OPTIONS) -> Comparison:
    """One design, by our rays and by Radiance's."""
    given, form = building.assumptions, forms.form_number(design.core, design.sides)
    clarity = given.glazing(design.glazing).transmittance
    faces, sensors = forms.faces(form, design.window_height, given), forms.sensors(form, given)
    lux = radiance_illuminance(faces, sensors, clarity, given.sky_lux, given.reflectances.ground, options)
    sunlit = radiance_sunlit_shares(faces, turned(physics.SUNS, design.rotation), physics.BEAM)
    return Comparison(
        design,
        building.simulate(design).daylight,
        float(np.mean(lux >= given.target_lux)),
        float(np.median(abs(physics.sensor_lux(form, design.window_height, clarity, given) / lux - 1))),
        float(abs(physics.sunlit_shares(faces, [design.rotation])[0] - sunlit).max()),
    )


def summary(comparisons: Sequence[Comparison]) -> list[tuple[str, float, float]]:
    """Each measure of error, with its limit."""
    points = [each.points for each in comparisons]
    return [
        ("Daylit share, worst design, in points", max(points), WORST_POINTS),
        ("Daylit share, mean, in points", float(np.mean(points)), MEAN_POINTS),
        (
            "Median error of a sensor, worst design",
            max(each.median_error for each in comparisons),
            MEDIAN_ERROR,
        ),
        ("Sunlit share G, worst window", max(each.sunlit_error for each in comparisons), WORST_SUNLIT),
    ]


def main(
    designs: Annotated[int, typer.Option(min=1, help="How many designs. Each takes about 10 s.")] = 16,
    seed: Annotated[int, typer.Option(min=0, help="Picks the designs.")] = 0,
    options: Annotated[str, typer.Option(help="The options of rtrace for daylight.")] = DAYLIGHT_OPTIONS,
) -> None:
    """Compare random designs with Radiance. The exit status is 1 if an error passes its limit."""
    building, comparisons = Building(), []
    with progress_bar("Radiance") as progress:
        for done, number in enumerate(
            np.random.default_rng(seed).choice(len(building), designs, replace=False)
        ):
            progress(done, designs)
            comparisons.append(compare(building, building.design(building.numbered(number)), options))
    columns = ["Core", "Sides", "Window", "Glazing", "Ours", "Radiance", "Median error", "Error in G"]
    rows = [(*each.design[:3], each.design.glazing, *each[1:]) for each in comparisons]
    errors = summary(comparisons)
    show([Table("Designs", columns, rows), Table("Errors", ["Measure", "Error", "Limit"], errors)])
    raise typer.Exit(any(error > limit for _, error, limit in errors))


if __name__ == "__main__":
    typer.run(main)
