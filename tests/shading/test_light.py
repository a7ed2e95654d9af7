import numpy as np
import pytest

from design_envs.light import (
    Face,
    Neighbour,
    Rectangle,
    Shoebox,
    Window,
    beam_on_windows,
    fibonacci_lattice,
    illuminance,
    sun_directions,
    turned,
)
from design_envs.light.glass import pane


def roof(half, height, outer=0.0, inner=0.0, glazed=False):
    rectangle = Rectangle((-half, -half, height), (half, half, height))
    return Face(rectangle, 1, outer, inner, rectangle if glazed else None)


def south_wall(length=4.0, height=2.0):
    rectangle = Rectangle((-length / 2, 0, 0), (length / 2, 0, height))
    return Face(rectangle, -1, 0.0, 0.0, rectangle)


def test_the_open_sky_gives_its_lux():
    assert illuminance([], [[0, 0, 1]], 0.5, sky_lux=8000) == pytest.approx(8000, rel=0.002)


def test_a_black_canopy_leaves_the_integral_of_the_cie_sky():
    x, y = np.meshgrid(*[np.linspace(-2, 2, 801)[:-1] + 0.0025] * 2)
    rise = 3 / np.sqrt(x**2 + y**2 + 9)
    hidden = (3 / 7 * (1 + 2 * rise) * rise**4 / 9 / np.pi).mean() * 16
    lux = illuminance([roof(2, 4)], [[0, 0, 1]], 0.5, sensor_rays=20_000)
    assert lux == pytest.approx(5000 * (1 - hidden), rel=0.003)


def test_a_closed_box_is_dark():
    ends = np.array([[0, 0, 0], [5, 3, 2.5]])
    faces = []
    for axis, side in np.ndindex(3, 2):
        corners = ends.copy()
        corners[:, axis] = ends[side, axis]
        faces.append(Face(Rectangle(*map(tuple, corners)), 2 * side - 1, 0.5, 0.9))
    assert illuminance(faces, [[1, 1, 1], [4.9, 2.9, 0.1]], 0.9, patch_size=1).max() < 0.5


@pytest.mark.parametrize("transmittance", [0.0, 0.3, 0.88, 0.95, 1.0])
def test_glass_passes_its_transmittance_head_on_and_makes_no_light(transmittance):
    passed, reflected = pane(transmittance)
    assert passed[-1] == pytest.approx(transmittance, abs=0.003)
    assert (np.diff(passed) >= -1e-6).all()
    assert (passed + reflected).max() <= 1 + 1e-6


def test_the_sun_stands_where_the_almanac_puts_it():
    (noon,) = sun_directions(51.5, [172], [12])
    assert np.degrees(np.arcsin(noon[2])) == pytest.approx(90 - 51.5 + 23.44, abs=0.05)
    assert noon[1] < 0
    assert sun_directions(0, [81], [7])[0] == pytest.approx([np.cos(np.radians(15)), 0, 0.2588], abs=0.001)
    assert len(sun_directions(80, [355], np.arange(24))) == 0


def test_a_scene_turned_clockwise_has_its_y_axis_to_the_east():
    assert turned(np.array([1.0, 0, 0]), 90) == pytest.approx([0, 1, 0])


def test_an_overhang_casts_the_shadow_that_trigonometry_gives():
    overhang = Face(Rectangle((-50, -1, 2), (50, 0, 2)), 1, 0.0, 0.0)
    altitudes = np.radians([10, 30, 45, 60, 70])
    suns = np.column_stack([0 * altitudes, -np.cos(altitudes), np.sin(altitudes)])
    cosine, sunlit = beam_on_windows([south_wall(), overhang], [*suns, [0, 0.6, 0.8]])
    assert cosine[0] == pytest.approx([*np.cos(altitudes), 0], abs=1e-6)
    assert sunlit[0] == pytest.approx([*(1 - np.tan(altitudes) / 2).clip(0), 0], abs=0.01)


@pytest.mark.parametrize("count", [1, 2, 55, 128])
def test_a_lattice_has_one_point_in_each_row_and_column(count):
    assert (
        pytest.approx(np.tile(np.arange(count) + 0.5, (2, 1)))
        == np.sort(fibonacci_lattice(count) * count, axis=0).T
    )


@pytest.mark.parametrize(
    ("face", "cause"),
    [
        (Face(Rectangle((0, 0, 0), (1, 1, 1)), 1, 0.5, 0.5), "agree in one coordinate"),
        (south_wall()._replace(window=Rectangle((0, 0, 0), (9, 0, 1))), "not inside"),
        (south_wall()._replace(inner=1.0), "reflectances"),
        (south_wall()._replace(outward=0), "outward"),
        (south_wall(length=1e5), "within 1000 m"),
        (south_wall(length=np.nan), "within 1000 m"),
        (roof(400, 3, 0.5, 0.5), "patches"),
    ],
)
def test_a_bad_scene_is_refused(face, cause):
    with pytest.raises(ValueError, match=cause):
        illuminance([face], [[0, 1, 1]], 0.5, patch_size=4)


def test_the_default_patches_suit_a_small_room():
    room = Shoebox(3, 3, 2.4, [Window("south", 1, 1)], neighbours=[Neighbour((-10, 10), (-20, -8), 10)])
    faces, sensors = room.faces(), room.sensors()[::6]
    fine = illuminance(faces, sensors, 0.7, patch_size=0.7, patch_rays=1024, sensor_rays=8192)
    assert np.median(abs(illuminance(faces, sensors, 0.7) / fine - 1)) < 0.06  # 4 m patches are 13% off
