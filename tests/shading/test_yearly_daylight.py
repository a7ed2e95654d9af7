from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose

from design_envs.light import (
    Glass,
    Neighbour,
    Shoebox,
    Sky,
    Window,
    dome,
    illuminance,
    turned,
    yearly_daylight,
)
from design_envs.light.coefficients import daylight_coefficients
from design_envs.light.outdoors import Outdoors
from design_envs.light.perez import WORKING_HOURS
from design_envs.light.yearly import hourly_lux, summarise
from design_envs.weather import read_weather

WINDOWS = [Window("south", 3, 1.8, overhang=0.5, fins=0.3), Window("east", 2, 1.5, offset=1, louvres=4)]
ROOM = Shoebox(5, 8, 3, WINDOWS, ["south", "east"], Glass(transmittance=0.4), rotation=25, elevation=3)
STREET = replace(ROOM, neighbours=[Neighbour((-15, 6), (-28, -16), 13)], building_beyond=5, building_above=3)


@pytest.fixture(scope="module")
def sky():
    return Sky("greensboro")


def test_a_year_agrees_with_radiance(tmp_path, sky):
    pytest.importorskip("pyradiance")
    from design_benchmarks.simulators.radiance import INPUT_FILES, radiance_daylight

    room = replace(STREET, windows=WINDOWS[:1])
    ours, theirs = yearly_daylight(room, sky), radiance_daylight(room, "greensboro", tmp_path, paths=4181)
    assert all(0.05 < share < 0.95 for share in theirs[:3])
    assert_allclose(ours[:3], theirs[:3], atol=0.04)
    assert abs(ours.sunlit_hours - theirs.sunlit_hours).mean() < 5
    assert abs(ours.electric_light - theirs.electric_light)[WORKING_HOURS].mean() < 0.025
    assert sorted(path.name for path in tmp_path.iterdir()) == sorted(INPUT_FILES)


def test_the_measures_count_hours_as_they_are_defined():
    diffuse, sun = np.zeros((2, 4, 3650), np.float32)
    diffuse[0, :1825], diffuse[1, :1824], diffuse[2], diffuse[3] = 300, 3000, 99, 150
    sun[2, :251], sun[3, :250], sun[3, 250:300] = 1001, 5000, 1000
    year = summarise(np.zeros((4, 3)), diffuse, sun)
    assert (year.sda, year.ase) == (0.25, 0.25)
    assert year.udi == pytest.approx((1825 + 1824 + 251 + 3400) / (4 * 3650))
    last_day = year.electric_light[-24:]
    assert_allclose(last_day, [0] * 8 + [(1 + 1 + 0.67 + 0.5) / 4] * 10 + [0] * 6, rtol=1e-6)


def test_the_sky_has_a_plausible_efficacy_and_keeps_the_suns_light(sky):
    climate = read_weather("greensboro")
    on_level = dome.CENTRES[:, 2] * dome.SOLID_ANGLES / np.pi @ sky.diffuse[1:]
    assert 110 < on_level.sum() / climate.diffuse_horizontal[WORKING_HOURS].sum() < 135
    assert_allclose(dome.SOLID_ANGLES / np.pi @ (sky.total - sky.diffuse)[1:], sky.beam, rtol=1e-4, atol=0.1)
    assert dome.SOLID_ANGLES.sum() == pytest.approx(2 * np.pi)


@pytest.mark.parametrize("rotation", [0, 77, -400])
def test_each_patch_of_the_sky_is_found_in_its_own_direction(rotation):
    table = dome.patch_map(rotation)
    found = [dome.patch_towards(table, *direction) for direction in turned(dome.CENTRES, rotation)]
    assert found == list(range(1, dome.PATCHES))


def test_the_coefficients_give_what_the_overcast_solver_does():
    sensors = STREET.sensors()
    straight, reflected = daylight_coefficients(Outdoors(STREET), sensors.astype(np.float32))
    overcast = 5000 * np.append(1, (1 + 2 * dome.CENTRES[:, 2]) * 3 / 7)
    expected = illuminance(STREET.faces(), sensors, 0.4, patch_size=1.5, patch_rays=256, sensor_rays=4096)
    assert np.median(abs((straight + reflected) @ overcast / expected - 1)) < 0.05


def test_the_sun_reaches_a_sensor_just_when_it_stands_in_the_window(sky):
    room = Shoebox(4, 6, 3, [Window("south", 2, 1, sill=1.3)], ["south"])
    east, north, up = sky.sun.T
    in_window = (north < 0) & (abs(east) <= -north) & (up >= -0.5 * north) & (up <= -1.5 * north)
    _, (sun,) = hourly_lux(room, sky, np.array([[0, -2, 0.8]]))
    assert ((sun > 0) == in_window & (sky.beam > 0)).all()
    assert 0.65 < sun.sum() / (sky.beam * up)[in_window].sum() < 0.73


def test_turning_a_room_is_like_moving_its_window(sky):
    south = Shoebox(4, 7, 3, [Window("south", 2, 1.5, fins=0.4)], ["south"], rotation=90)
    west = Shoebox(7, 4, 3, [Window("west", 2, 1.5, fins=0.4)], ["west"])
    assert_allclose(yearly_daylight(south, sky)[:3], yearly_daylight(west, sky)[:3], atol=0.025)


def test_a_room_without_a_view_is_dark(sky):
    walled_in = replace(ROOM, windows=WINDOWS[:1], neighbours=[Neighbour((-90, 90), (-30, -4), 90)])
    for room in replace(ROOM, windows=[]), walled_in:
        year = yearly_daylight(room, sky)
        assert year[:3] == (0, 0, 0)
        assert year.electric_light.sum() == pytest.approx(3650, rel=0.01)


def test_walls_are_cut_so_that_each_face_has_one_window():
    windows = [Window("north", 1, 0.5, sill, offset) for sill in (1, 2) for offset in (-1.5, 0, 1.5)]
    walls = [face for face in Shoebox(4, 5, 3, windows, ["north"]).faces() if face.kind == "wall"]
    assert sum(face.rectangle.area for face in walls) == pytest.approx(12)
    assert [face.window.area for face in walls] == pytest.approx([0.5] * 6)


def test_the_rooms_building_closes_around_it():
    faces = [face for face in STREET.faces() if face.kind in ("building", "wall")]
    assert sum(face.rectangle.area for face in faces) == pytest.approx(2 * (10 + 13) * 9 + 10 * 13)


def test_a_sensor_outside_the_room_is_refused(sky):
    with pytest.raises(ValueError, match="is not inside the room"):
        yearly_daylight(ROOM, sky, [[0, 0, 0.8]])  # the floor is 3 m up


def test_any_room_gives_a_year(sky):
    random = np.random.default_rng(0)
    for _ in range(15):
        width, depth, height = random.uniform(1.5, [12, 12, 5]).round(1).tolist()
        gap, beyond, above, up = random.choice([0, 1e-5, 0.1, 0.7, 30], 4).tolist()
        window = Window("south", width * random.choice([0.3, 1]), height - 0.3, 0.3, fins=gap / 10, louvres=2)
        beside = Neighbour((width / 2 + gap, 90), (-60, 60), 50)
        place = {"elevation": up, "building_beyond": beyond, "building_above": above, "neighbours": [beside]}
        year = yearly_daylight(Shoebox(width, depth, height, [window], ["south"], **place), sky)
        assert year.udi > 0 and 0 <= year.electric_light.min() <= year.electric_light.max() <= 1
