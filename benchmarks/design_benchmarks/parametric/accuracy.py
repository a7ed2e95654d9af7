"""Check the shaded room's sun and daylight against Radiance and pvlib, on random designs.

python -m design_benchmarks.parametric.accuracy
"""

from typing import Annotated

import numpy as np
import typer

from design_benchmarks.blocks import Table
from design_benchmarks.simulators.radiance import radiance_illuminance, radiance_irradiation
from design_benchmarks.terminal import show
from design_envs._support.extras import require
from design_envs.core.arrays import Floats
from design_envs.heat.shadows import exposure
from design_envs.heat.zone import GLASS
from design_envs.light import Face, Rectangle, fibonacci_lattice, turned
from design_envs.parametric.room import HIGH, LOW, Room, faces, geometry
from design_envs.parametric.room.sunshine import LOOKS
from design_envs.weather import BUILT_IN
from design_envs.weather.sky import DIRECTIONS, HORIZON, Sky

FLOOR_POINTS = 233
GROUND = Face(Rectangle((-300, -300, -0.01), (300, 300, -0.01)), 1, 0.2, 0.0)
SUN_CELL = 0.08  # the hours whose suns share a cell of about 4.5° are one source


def unshaded_error(room: Room) -> float:
    """The largest relative difference from pvlib, in the sun and sky on the four windows."""
    require("pvlib", "weather", "The comparison with pvlib")
    import pvlib

    climate = room.climate
    east, north, up = climate.sun.T
    sun = np.degrees(np.arccos(up)), np.degrees(np.arctan2(east, north))
    hours = climate.direct_normal, climate.global_horizontal, climate.diffuse_horizontal
    above_air = pvlib.irradiance.get_extra_radiation(np.arange(len(up)) // 24 + 1)
    theirs = [
        pvlib.irradiance.get_total_irradiance(
            90, room.rotation + 90 * side, *sun, *hours, above_air, albedo=0, model="perez"
        )["poa_global"]
        for side in range(4)
    ]
    direct = exposure(faces(LOW), 0.0).direct[GLASS, list(LOOKS)] / (LOW[0] * geometry.WINDOW_HEIGHT)
    ours = 1000 * direct @ Sky.of(climate).energy(room.rotation)
    return float(abs(ours / np.nansum(theirs, axis=1) - 1).max())


def shaded_errors(room: Room, design: Floats) -> Floats:
    """The relative difference of each window's yearly irradiation from Radiance's."""
    climate, sky = room.climate, Sky.of(room.climate)
    beam, band = sky.beam[sky.beam > 0], HORIZON > 0
    suns = turned(climate.sun[sky.beam > 0].clip([-1, -1, 0.02]), room.rotation)
    cells = np.unique(np.rint(suns / SUN_CELL), axis=0, return_inverse=True)[1].ravel()
    pooled = np.column_stack([np.bincount(cells, beam * part) for part in suns.T])
    # The bright band of the horizon is a ring of faint suns, just above it.
    ring = (DIRECTIONS[band] + [0, 0, 0.02]) * (HORIZON[band] * sky.horizon.sum())[:, None]
    sources = np.vstack([pooled, ring]) / 1000
    strength = np.linalg.norm(sources, axis=1)
    far_ground = GROUND.outer * climate.global_horizontal.sum() / 1000
    light = sources / strength[:, None], strength, sky.even.sum() / 1000, far_ground
    theirs = radiance_irradiation([*faces(design), GROUND], *light, geometry.TRANSMITTANCE)
    return np.asarray(room.irradiation(design) / theirs - 1)


def daylight_errors(room: Room, design: Floats) -> tuple[float, float]:
    """The error of the daylit share in points, and the median relative error of a sensor.

    Radiance's share comes from a finer lattice of its own, so the first includes our sensors' coarseness.
    """
    floor = np.insert((fibonacci_lattice(FLOOR_POINTS) - 0.5) * geometry.WIDTH, 2, geometry.SENSOR_HEIGHT, 1)
    sensors = np.vstack([floor, geometry.sensors()[::5]])
    lux = radiance_illuminance(faces(design), sensors, geometry.TRANSMITTANCE, geometry.SKY_LUX)
    points = 100 * abs(room.evaluate(design).daylight - np.mean(lux[:FLOOR_POINTS] >= geometry.TARGET_LUX))
    return float(points), float(np.median(abs(room.illuminance(design)[::5] / lux[FLOOR_POINTS:] - 1)))


def main(
    designs: Annotated[int, typer.Option(min=2, help="How many designs.")] = 12,
    seed: Annotated[int, typer.Option(min=0, help="Picks the designs and their rotations.")] = 0,
) -> None:
    """Compare random rooms with Radiance and pvlib. The exit status is 1 if an error passes its limit."""
    random = np.random.default_rng(seed)
    drawn = random.uniform(LOW, HIGH, (designs, len(LOW)))
    rows = []
    for name, some in zip(("miami", "sand-point"), np.array_split(drawn, 2), strict=True):
        errors = [shaded_errors(Room(name, random.uniform(0, 360)), design) for design in some]
        rows.append((f"Shaded irradiation in {name}, worst window", float(np.abs(errors).max()), 0.05))
    unshaded = max(unshaded_error(Room(name, random.uniform(0, 360))) for name in BUILT_IN * 4)
    points, medians = np.transpose([daylight_errors(Room(), design) for design in drawn])
    rows += [
        ("Unshaded irradiation against pvlib, worst window", unshaded, 0.02),
        ("Daylit share, worst design, in points", points.max(), 3.0),
        ("Daylit share, mean, in points", points.mean(), 1.5),
        ("Median error of a sensor, worst design", medians.max(), 0.05),
    ]
    show([Table("Errors", ["Measure", "Error", "Limit"], rows, 4)])
    raise typer.Exit(any(error > limit for _, error, limit in rows))


if __name__ == "__main__":
    typer.run(main)
