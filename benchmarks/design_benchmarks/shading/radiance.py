"""Radiance's answers for a scene of `design_envs.light` faces, through pyradiance."""

import contextlib
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from design_envs._support.extras import require
from design_envs.core.arrays import Floats
from design_envs.light import Face, Rectangle
from design_envs.light.glass import transmissivity

# Without `-as 0`, Radiance's super-sampling loses much of the bounced light at this `-lw`. With it, these
# options agree with runs that are a hundred times finer in `-lw`.
DAYLIGHT_OPTIONS = "-ab 8 -ad 4096 -as 0 -aa 0 -lw 2e-4 -lr -16"
SUN_OPTIONS = "-ab 0 -dt 0 -dc 1 -dj 0 -ds 0"
YEAR_OPTIONS = "-ab 3 -ad 32 -as 0 -aa 0 -lw 1e-2 -lr -8 -dt 0 -dc 1 -dj 0 -ds 0"
GROUND_MARGIN, SUN_ANGLE = 60.0, 0.533


def radiance_illuminance(
    faces: Sequence[Face],
    sensors: Floats,
    transmittance: float,
    sky_lux: float = 5000.0,
    ground_reflectance: float = 0.2,
    options: str = DAYLIGHT_OPTIONS,
) -> Floats:
    """What `design_envs.light.illuminance` computes. Radiance's units are taken as lux throughout."""
    corners = np.array([face.rectangle for face in faces]).reshape(-1, 3)
    (west, south, _), (east, north, _) = corners.min(0) - GROUND_MARGIN, corners.max(0) + GROUND_MARGIN
    ground = Face(Rectangle((west, south, -0.01), (east, north, -0.01)), 1, ground_reflectance, 0.0)
    zenith, far_ground = 9 * sky_lux / (7 * np.pi), ground_reflectance * sky_lux / np.pi
    with _folder() as folder:
        (folder / "sky.cal").write_text("overcast = (1 + 2 * Dz) / 3;\n", encoding="ascii")
        sky = [
            f'void brightfunc overcast 2 overcast "{(folder / "sky.cal").as_posix()}" 0 0',
            f"overcast glow sky_glow 0 0 4 {_grey(zenith)} 0",
            "sky_glow source sky 0 0 4 0 0 1 180",
            f"void glow ground_glow 0 0 4 {_grey(far_ground)} 0",
            "ground_glow source far_ground 0 0 4 0 0 -1 180",
        ]
        rays = np.column_stack([sensors, np.tile([0, 0, 1], (len(sensors), 1))])
        return _irradiance(folder, [*sky, *_surfaces([*faces, ground], transmittance)], rays, options)


def radiance_sunlit_shares(faces: Sequence[Face], suns: Floats, beam: Floats, grid: int = 24) -> Floats:
    """For each window, its irradiance from all `suns` over what it would get with nothing in the way."""
    lights, rays = _suns(suns, beam * 1e6), _window_rays(faces, grid)
    solid = [face._replace(window=None) for face in faces]
    with _folder() as folder:
        shaded = _irradiance(folder, [*lights, *_surfaces(solid, 0.0)], np.concatenate(rays), SUN_OPTIONS)
        unshaded = _irradiance(folder, lights, np.array(rays)[:, 0], SUN_OPTIONS)
    shares: Floats = shaded.reshape(len(rays), -1).mean(axis=1) / unshaded
    return shares


def radiance_irradiation(
    faces: Sequence[Face], suns: Floats, beam: Floats, sky: float, ground: float, transmittance: float
) -> Floats:
    """The mean on the outside of each window, with reflections, from suns and an even sky and ground.

    `beam` is measured facing each sun, and `sky` and `ground` on a level surface that faces them.
    """
    lights = _suns(suns, beam / (2 * np.pi * (1 - np.cos(np.radians(SUN_ANGLE / 2)))))
    for name, strength, up in ("sky", sky, 1), ("ground", ground, -1):
        lights.append(f"void glow {name}_glow 0 0 4 {_grey(strength / np.pi)} 0")
        lights.append(f"{name}_glow source {name} 0 0 4 0 0 {up} 180")
    rays = _window_rays(faces, 16)
    with _folder() as folder:
        scene = [*lights, *_surfaces(faces, transmittance)]
        found = _irradiance(folder, scene, np.concatenate(rays), YEAR_OPTIONS)
    return np.asarray(found.reshape(len(rays), -1).mean(axis=1))


def _suns(suns: Floats, radiances: Floats) -> list[str]:
    lights = []
    for number, (sun, radiance) in enumerate(zip(suns, radiances, strict=True)):
        lights.append(f"void light beam{number} 0 0 3 {_grey(radiance)}")
        lights.append(f"beam{number} source sun{number} 0 0 4 {sun[0]} {sun[1]} {sun[2]} {SUN_ANGLE}")
    return lights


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


@contextlib.contextmanager
def _folder() -> Iterator[Path]:
    require("pyradiance", "dev", "The comparison with Radiance")
    with tempfile.TemporaryDirectory() as folder:
        yield Path(folder)


def _irradiance(folder: Path, scene: Sequence[str], rays: Floats, options: str) -> Floats:
    import pyradiance  # type: ignore[import-untyped]

    # The scene names a file, which Radiance opens in the locale's encoding.
    (folder / "scene.rad").write_text("\n".join(scene) + "\n", encoding="locale")
    (folder / "scene.oct").write_bytes(pyradiance.oconv(str(folder / "scene.rad")))
    answer = pyradiance.rtrace(
        rays.astype(float).tobytes(),
        str(folder / "scene.oct"),
        header=False,
        inform="d",
        outform="d",
        irradiance=True,
        params=options.split(),
    )
    return np.frombuffer(answer).reshape(-1, 3)[:, 1]


def _surfaces(faces: Sequence[Face], transmittance: float) -> Iterator[str]:
    yield f"void glass pane 0 0 3 {_grey(transmissivity(transmittance))}"
    for number, face in enumerate(faces):
        # A Radiance surface looks the same from both sides, so a face whose sides differ is two skins.
        one_skin = face.outer == face.inner or 0 in (face.outer, face.inner)
        skins = (
            [(max(face.outer, face.inner), 0.0)] if one_skin else [(face.outer, 5e-4), (face.inner, -5e-4)]
        )
        for skin, (reflectance, offset) in enumerate(skins):
            yield f"void plastic matt{number}_{skin} 0 0 5 {_grey(reflectance)} 0 0"
            for part in _opaque_parts(face):
                yield _polygon(f"matt{number}_{skin}", part, face.axis, offset * face.outward)
        if face.window:
            yield _polygon("pane", np.array(face.window), face.axis, 0.0)


def _opaque_parts(face: Face) -> Iterator[Floats]:
    rest = np.array(face.rectangle, float)
    if face.window is None:
        yield rest
        return
    for axis in range(3):
        for end in range(2):
            if rest[end, axis] != face.window[end][axis]:
                strip = rest.copy()
                strip[1 - end, axis] = rest[end, axis] = face.window[end][axis]
                yield strip


def _polygon(material: str, rectangle: Floats, axis: int, offset: float) -> str:
    corners = Rectangle(*rectangle).corners() + np.eye(3)[axis] * offset
    return f"{material} polygon face 0 0 12 {' '.join(map(str, corners.ravel()))}"


def _grey(value: float) -> str:
    return f"{value} {value} {value}"
