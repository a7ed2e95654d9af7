"""Radiance's answers for our rooms and scenes, through pyradiance."""

import shutil
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from design_benchmarks.simulators import radiance_files as files
from design_benchmarks.simulators.radiance_files import Workshop, workshop
from design_envs.core.arrays import Array, Floats, Ints
from design_envs.light import Face, Shoebox, YearlyDaylight, turned
from design_envs.light.lattice import fibonacci_lattice
from design_envs.light.perez import WORKING_HOURS
from design_envs.light.yearly import summarise
from design_envs.weather import Weather, read_weather

# Without `-as 0`, Radiance's super-sampling loses much of the bounced light at this `-lw`. With it, these
# options agree with runs that are a hundred times finer in `-lw`.
DAYLIGHT_OPTIONS = "-ab 8 -ad 4096 -as 0 -aa 0 -lw 2e-4 -lr -16"
SUN_OPTIONS = "-ab 0 -dt 0 -dc 1 -dj 0 -ds 0"
YEAR_OPTIONS = "-ab 3 -ad 32 -as 0 -aa 0 -lw 1e-2 -lr -8 -dt 0 -dc 1 -dj 0 -ds 0"
# Each ray from a sensor goes on as a single path, for as long as Russian roulette lets it.
PATH_OPTIONS = "-ad 1 -as 0 -aa 0 -lw 0.1 -lr -16 -st 0"
# With fewer paths for each patch of the sky, the reflected sun is so noisy that sDA and UDI read low.
PATHS, SUBDIVISIONS = 28657, 1
LUMENS_A_WATT = 179  # Radiance's own convention
SUN_SOLID_ANGLE = 2 * np.pi * (1 - np.cos(np.radians(files.SUN_ANGLE / 2)))
INPUT_FILES = ("room.rad", "sky.rad", "suns.rad", "suns.mod", "weather.wea", "sensors.pts", "commands.txt")


class Skies(NamedTuple):
    """What `gendaymtx` makes of a climate. The matrices are radiances, by sky patch and working hour."""

    diffuse: Array
    total: Array
    sunny: Ints  # the places among the working hours of the suns in suns.rad


def radiance_daylight(
    room: Shoebox,
    weather: Weather,
    folder: Path | None = None,
    *,
    setpoint: float = 300.0,
    paths: int = PATHS,
) -> YearlyDaylight:
    """What `design_envs.light.yearly_daylight` computes, by Radiance, with its own sun and sky.

    Args:
        room: The room, with its shades and neighbours.
        weather: A built-in climate's name, an EPW file or a `Climate`.
        folder: Where to keep the `INPUT_FILES`, if anywhere.
        setpoint: The lux that the electric light keeps up.
        paths: How many paths of light are followed from each sensor.
    """
    with workshop() as shop:
        write_room(shop, room)
        skies = make_skies(shop, weather, room.reflectances.ground)
        year = year_of(room, trace_coefficients(shop, room, paths), skies, trace_suns(shop, skies), setpoint)
        if folder is not None:
            shop.write("commands.txt", shop.commands)
            Path(folder).mkdir(parents=True, exist_ok=True)
            for name in INPUT_FILES:
                shutil.copyfile(shop.folder / name, Path(folder) / name)
    return year


def write_room(shop: Workshop, room: Shoebox) -> None:
    """The room and its sensors, turned so that y points north, and a white sky."""
    faces = [*room.faces(), files.ground_under(room.faces(), room.reflectances.ground)]
    shop.write("room.rad", files.surfaces(faces, room.glass.transmittance, room.rotation))
    shop.write("sky.rad", [*files.glowing("sky", 1, 1), "sky source ground_half 0 0 4 0 0 -1 180"])
    shop.write(
        "sensors.pts", (f"{files.numbers(point)} 0 0 1" for point in turned(room.sensors(), -room.rotation))
    )


def make_skies(shop: Workshop, weather: Weather, ground: float, subdivisions: int = SUBDIVISIONS) -> Skies:
    """Write the weather and its suns, and make the sky of each working hour."""
    shop.write("weather.wea", files.weather_tape(read_weather(weather), WORKING_HOURS))
    shop.run("gendaymtx -n -D suns.rad -M suns.mod weather.wea")
    minutes = [
        int(name.removeprefix("solar")) for name in (shop.folder / "suns.mod").read_text("ascii").split()
    ]
    command = f"gendaymtx -h -of -m {subdivisions} -c 1 1 1 -g {files.grey(ground)}"
    diffuse, total = (
        _green(shop.run(f"{command}{part} weather.wea"), len(WORKING_HOURS)) for part in (" -s", "")
    )
    return Skies(diffuse, total, np.searchsorted(WORKING_HOURS, np.floor_divide(minutes, 60)))


def trace_coefficients(
    shop: Workshop, room: Shoebox, paths: int = PATHS, subdivisions: int = SUBDIVISIONS
) -> tuple[Array, Array]:
    """The daylight coefficients of the light that comes straight from the sky, and of reflected light.

    Both runs get the same rays. With rays of their own, the noise of their difference would swamp it.
    """
    sensors, square = turned(room.sensors(), -room.rotation), fibonacci_lattice(paths)
    with (shop.folder / "rays.bin").open("wb") as rays:
        for sensor, shift in zip(sensors, np.random.default_rng(0).random((len(sensors), 2)), strict=True):
            area, turn = ((square + shift) % 1).T
            level, bearing = np.sqrt(area), 2 * np.pi * turn
            fan = [
                *np.tile(sensor, (paths, 1)).T,
                level * np.sin(bearing),
                level * np.cos(bearing),
                np.sqrt(1 - area),
            ]
            rays.write(np.array(fan, np.float32).T.tobytes())
    shop.run("oconv room.rad sky.rad", target="sky.oct")
    bins = f"-e MF:{subdivisions} -f reinhart.cal -b rbin -bn Nrbins -m sky"
    commands = (
        f"rcontrib -h -ff -c {paths} -ab {bounces} {PATH_OPTIONS} {bins} sky.oct" for bounces in (0, 12)
    )
    patches = 2 + 144 * subdivisions**2
    straight, total = (np.pi * _green(shop.run(command, "rays.bin"), patches) for command in commands)
    return straight, total - straight


def trace_suns(shop: Workshop, skies: Skies) -> Array:
    """The direct sun's lux, by sensor and working hour."""
    shop.run("oconv room.rad suns.rad", target="suns.oct")
    found = shop.run(f"rcontrib -h -faf -I+ -V+ {SUN_OPTIONS} -dr 0 -M suns.mod suns.oct", "sensors.pts")
    sunny = _green(found, len(skies.sunny))
    lux = np.zeros((len(sunny), len(WORKING_HOURS)), np.float32)
    lux[:, skies.sunny] = LUMENS_A_WATT * sunny
    return lux


def year_of(
    room: Shoebox, coefficients: tuple[Array, Array], skies: Skies, sun: Array, setpoint: float = 300.0
) -> YearlyDaylight:
    """Multiply the matrices, as `dctimestep` would, and count the hours."""
    straight, reflected = coefficients
    diffuse = LUMENS_A_WATT * (straight @ skies.diffuse + reflected @ skies.total)
    return summarise(room.sensors(), diffuse, sun, setpoint)


def radiance_illuminance(
    faces: Sequence[Face],
    sensors: Floats,
    transmittance: float,
    sky_lux: float = 5000.0,
    ground_reflectance: float = 0.2,
    options: str = DAYLIGHT_OPTIONS,
) -> Floats:
    """What `design_envs.light.illuminance` computes. Radiance's units are taken as lux throughout."""
    scene = [
        "void brightfunc overcast 2 (1+2*Dz)/3 . 0 0",
        *files.glowing("sky", 9 * sky_lux / (7 * np.pi), 1, "overcast"),
        *files.glowing("ground", ground_reflectance * sky_lux / np.pi, -1),
        *files.surfaces([*faces, files.ground_under(faces, ground_reflectance)], transmittance),
    ]
    return _irradiance(scene, np.column_stack([sensors, np.tile([0, 0, 1], (len(sensors), 1))]), options)


def radiance_sunlit_shares(faces: Sequence[Face], suns: Floats, beam: Floats, grid: int = 24) -> Floats:
    """For each window, its irradiance from all `suns` over what it would get with nothing in the way."""
    lights, rays = list(files.suns(suns, beam * 1e6)), _window_rays(faces, grid)
    solid = files.surfaces([face._replace(window=None) for face in faces], 0.0)
    shaded = _irradiance([*lights, *solid], np.concatenate(rays), SUN_OPTIONS)
    unshaded = _irradiance(lights, np.array(rays)[:, 0], SUN_OPTIONS)
    shares: Floats = shaded.reshape(len(rays), -1).mean(axis=1) / unshaded
    return shares


def radiance_irradiation(
    faces: Sequence[Face], suns: Floats, beam: Floats, sky: float, ground: float, transmittance: float
) -> Floats:
    """The mean on the outside of each window, with reflections, from suns and an even sky and ground.

    `beam` is measured facing each sun, and `sky` and `ground` on a level surface that faces them.
    """
    scene = [
        *files.suns(suns, beam / SUN_SOLID_ANGLE),
        *files.glowing("sky", sky / np.pi, 1),
        *files.glowing("ground", ground / np.pi, -1),
        *files.surfaces(faces, transmittance),
    ]
    rays = _window_rays(faces, 16)
    return np.asarray(
        _irradiance(scene, np.concatenate(rays), YEAR_OPTIONS).reshape(len(rays), -1).mean(axis=1)
    )


def _window_rays(faces: Sequence[Face], grid: int) -> list[Floats]:
    random, rays = np.random.default_rng(0), []
    for face in faces:
        if face.window:
            low, high = np.array(face.window)
            squares = np.indices((grid, grid)).reshape(2, -1).T
            within = np.insert((squares + random.random(squares.shape)) / grid, face.axis, 0, axis=1)
            normal = np.tile(np.eye(3)[face.axis] * face.outward, (grid**2, 1))
            rays.append(np.column_stack([low + within * (high - low) + 0.002 * normal, normal]))
    return rays


def _irradiance(scene: Sequence[str], rays: Floats, options: str) -> Floats:
    with workshop() as shop:
        shop.write("scene.rad", scene)
        shop.write("sensors.pts", map(files.numbers, rays))
        shop.run("oconv scene.rad", target="scene.oct")
        found = shop.run(f"rtrace -h -faf -I+ {options} scene.oct", "sensors.pts")
    return _green(found, len(rays)).ravel().astype(float)


def _green(colours: bytes, columns: int) -> Array:
    """Everything is grey, so one channel of three says it all."""
    return np.frombuffer(colours, np.float32)[1::3].reshape(-1, columns).copy()
