"""Radiance's input files for our faces and weather, and a folder in which its programs run."""

import contextlib
import os
import shlex
import subprocess
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import numpy as np

from design_envs._support.extras import require
from design_envs.core.arrays import Floats, Ints
from design_envs.light import Face, Rectangle, turned
from design_envs.light.glass import transmissivity
from design_envs.weather import Climate

SUN_ANGLE = 0.533  # degrees
GROUND_MARGIN = 200.0
SKIN = 5e-4


class Workshop:
    """A folder in which Radiance's programs run. `commands` lists what was run."""

    def __init__(self, folder: Path) -> None:
        require("pyradiance", "simulators", "The comparison with Radiance")
        import pyradiance  # type: ignore[import-untyped]  # which also tells Radiance where its library is

        self.folder, self._programs = folder, Path(pyradiance.BINPATH)
        self.commands: list[str] = []

    def write(self, name: str, lines: Iterable[str]) -> None:
        (self.folder / name).write_text("\n".join(lines) + "\n", encoding="ascii")

    def run(self, command: str, source: str | None = None, target: str | None = None) -> bytes:
        """Run a program on the file `source`. Its output is returned, and kept in any `target`."""
        program, *arguments = shlex.split(command)
        with (self.folder / source if source else Path(os.devnull)).open("rb") as given:
            call = [str(self._programs / program), *arguments]
            done = subprocess.run(call, stdin=given, capture_output=True, cwd=self.folder, check=False)
        if done.returncode:
            raise RuntimeError(f"Radiance's {program} failed: {done.stderr.decode(errors='replace').strip()}")
        self.commands.append(command + f" < {source}" * bool(source) + f" > {target}" * bool(target))
        if target:
            (self.folder / target).write_bytes(done.stdout)
        return done.stdout


@contextlib.contextmanager
def workshop() -> Iterator[Workshop]:
    """A `Workshop` in a temporary folder."""
    with tempfile.TemporaryDirectory() as folder:
        yield Workshop(Path(folder))


def surfaces(faces: Sequence[Face], transmittance: float, rotation: float = 0.0) -> Iterator[str]:
    """Materials and polygons, turned `rotation` degrees clockwise."""

    def polygon(material: str, rectangle: Rectangle, face: Face, offset: float) -> str:
        corners = turned(rectangle.corners() + np.eye(3)[face.axis] * face.outward * offset, -rotation)
        return f"{material} polygon {face.kind or 'face'} 0 0 12 {numbers(corners.ravel())}"

    yield f"void glass pane 0 0 3 {grey(transmissivity(transmittance))}"
    for number, face in enumerate(faces):
        # A Radiance surface looks the same from both sides, so a face whose sides differ is two skins.
        one_skin = face.outer == face.inner or face.inner == 0
        skins = (
            [(max(face.outer, face.inner), 0.0)] if one_skin else [(face.outer, SKIN), (face.inner, -SKIN)]
        )
        for skin, (reflectance, offset) in enumerate(skins):
            yield f"void plastic matt{number}_{skin} 0 0 5 {grey(reflectance)} 0 0"
            yield from (
                polygon(f"matt{number}_{skin}", part, face, offset)
                for part in face.rectangle.less(face.window)
            )
        if face.window:
            yield polygon("pane", face.window, face, 0.0)


def ground_under(faces: Sequence[Face], reflectance: float) -> Face:
    """The ground, to well beyond the faces."""
    corners = np.array([face.rectangle for face in faces]).reshape(-1, 3)
    (west, south, _), (east, north, _) = corners.min(0) - GROUND_MARGIN, corners.max(0) + GROUND_MARGIN
    return Face(Rectangle((west, south, -0.01), (east, north, -0.01)), 1, reflectance, 0.0, kind="ground")


def glowing(name: str, radiance: float, up: int, pattern: str = "void") -> list[str]:
    """The upper (`up` is 1) or the lower (-1) half of the distant world, whose material is `name`."""
    return [
        f"{pattern} glow {name} 0 0 4 {grey(radiance)} 0",
        f"{name} source {name}_half 0 0 4 0 0 {up} 180",
    ]


def suns(directions: Floats, radiances: Floats) -> Iterator[str]:
    """A light source for each direction."""
    for number, (sun, radiance) in enumerate(zip(directions, radiances, strict=True)):
        yield f"void light beam{number} 0 0 3 {grey(radiance)}"
        yield f"beam{number} source sun{number} 0 0 4 {numbers(sun)} {SUN_ANGLE}"


def weather_tape(climate: Climate, hours: Ints) -> Iterator[str]:
    """A .wea file of some hours of the year. Its longitude is counted from the time zone's meridian."""
    east, north, up = climate.sun[12::24].T  # at 12:30
    latitude = np.radians(climate.latitude)
    hour_angle = np.degrees(np.arctan2(-east, up * np.cos(latitude) - north * np.sin(latitude)))
    yield from ("place site", f"latitude {climate.latitude}", f"longitude {7.5 - hour_angle.mean():.3f}")
    yield from ("time_zone 0", "site_elevation 0", "weather_data_file_units 1")
    for hour, day in zip(hours, (np.datetime64("2001-01-01") + hours // 24).tolist(), strict=True):
        radiation = climate.direct_normal[hour], climate.diffuse_horizontal[hour]
        yield f"{day.month} {day.day} {hour % 24 + 0.5} {numbers(radiation)}"


def numbers(values: Iterable[float]) -> str:
    return " ".join(f"{value:.9g}" for value in values)


def grey(value: float) -> str:
    return numbers([value] * 3)
