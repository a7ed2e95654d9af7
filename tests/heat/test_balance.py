import dataclasses
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.linalg import expm

from design_benchmarks.papers.heat import ashrae
from design_envs.heat import Constructions, DoublePane, Layer, Site, Use, glazing, simulate
from design_envs.heat.constructions import conduction
from design_envs.heat.shadows import exposure
from design_envs.heat.zone import GLASS
from design_envs.light import Glass, Neighbour, Shoebox, Window, beam_on_windows
from design_envs.weather import read_weather
from design_envs.weather.sky import DIRECTIONS, EVEN

DENVER = Path(__file__).parents[3] / "shared" / "samples" / "weather" / "denver.epw"
SITE = Site("greensboro")
WINDOW = Window("south", 3, 1.8)
ROOM = Shoebox(4, 6, 3, [WINDOW])


def still(temperature):
    """No sun, a sky as warm as the air, and one temperature all year."""
    dark = dict.fromkeys(("global_horizontal", "direct_normal", "diffuse_horizontal"), np.zeros(8760))
    infrared = np.full(8760, 5.670374e-8 * (temperature + 273.15) ** 4)
    return SITE.climate._replace(
        temperature=np.full(8760, temperature), infrared=infrared, elevation=0, **dark
    )


@pytest.mark.skipif(not DENVER.is_file(), reason="the sample files are not here")
def test_the_loads_of_ashrae_140_are_in_range_or_within_1_percent_of_it():
    site = Site(DENVER)
    for case, ranges in ashrae.RANGES.items():
        for load, (least, most) in zip(ashrae.yearly_loads(case, site), ranges, strict=True):
            assert 0.99 * least <= load <= 1.01 * most, case


layers = st.builds(
    Layer, st.floats(0.01, 0.15), st.floats(0.04, 2), st.floats(10, 2400), st.floats(800, 1500)
)


@settings(max_examples=25)
@given(st.lists(layers, min_size=1, max_size=3), st.sampled_from([0.0, 18.0]))
def test_three_modes_conduct_like_a_fine_mesh(stack, outer_film):
    capacity = np.repeat([layer.capacity / 20 for layer in stack], 20)
    half = np.repeat([layer.resistance / 40 for layer in stack], 20)
    links = 1 / (np.append(1 / outer_film if outer_film else np.inf, half) + np.append(half, 1 / 8))
    # The state is the outside, the cells, the inside, and the heat that has entered from the inside.
    size = len(capacity) + 3
    rates, cells = np.zeros((size, size)), np.arange(1, size - 2)
    rates[cells, cells - 1], rates[cells, cells + 1] = links[:-1] / capacity, links[1:] / capacity
    rates[cells, cells] = -(links[:-1] + links[1:]) / capacity
    rates[-1, -3:-1] = -links[-1] / 3600, links[-1] / 3600
    hour, state = expm(rates * 3600), np.zeros(size)
    modes, stored, ours, fine = conduction(tuple(stack), 8.0, outer_film), np.zeros(3), [], []
    for angle in np.arange(72) * np.pi / 12:
        inside, outside = 2 * np.sin(angle), 10 * np.sin(angle / 2)
        state[[0, -2, -1]] = outside, inside, 0
        fine.append((state := hour @ state)[-1])
        ours.append(modes.admittance * inside - modes.transmittance * outside - stored.sum())
        stored = modes.decay * stored + modes.from_inside * inside + modes.from_outside * outside
    assert_allclose(ours, fine, atol=0.06 * np.abs(fine).max())


def test_steady_heating_follows_from_the_stated_u_values_and_the_air():
    def watts(**use):
        return simulate(ROOM, still(0.0), use=Use(gains=0, **use)).hourly_heating * 24

    # Heat reaches the 108 m² of surfaces by convection alone, and they share it by radiation.
    envelope, convection = 5.4 * 1.86 + 54.6 * 0.36 + 24 * 0.25, 108 * 1.8
    assert_allclose(watts(air_changes=0), 20 / (1 / envelope + 1 / convection), rtol=0.05)
    assert_allclose(watts(air_changes=2) - watts(air_changes=0), 20 * 1.292 * 1006 * 2 * 72 / 3600, rtol=2e-3)


def test_a_room_with_no_outside_must_be_cooled_by_just_its_gains():
    inner, lamps = Shoebox(4, 6, 3, outside=[]), np.tile(np.arange(24.0), 365)
    loads = simulate(inner, SITE, use=Use(air_changes=0), lighting=lamps)
    assert loads.heating == 0
    assert loads.cooling == pytest.approx(365 * (22 * 11.4 + lamps[:24].sum()) / 1000, rel=1e-3)


def test_free_cooling_takes_what_its_air_can_carry():
    def cooling(changes):
        use = Use(gains=60, schedule=1, free_cooling=changes)
        return simulate(ROOM, still(14.0), use=use).hourly_cooling.mean()

    assert cooling(0) - cooling(1) == pytest.approx(1.229 * 1006 * 3 * (24 - 14) / 3600, rel=2e-3)
    assert cooling(20) == 0


def test_set_points_hold_and_sums_agree():
    lowest = np.array([15] * 7 + [21] * 12 + [15] * 5)
    loads = simulate(ROOM, SITE, use=Use(heating_setpoint=lowest))
    air, lowest = loads.air_temperature, np.tile(lowest, 365)
    assert (air >= lowest).all() and air.max() == 24 and air.min() < 18
    assert (air == lowest)[loads.hourly_heating > 0].all() and (air == 24)[loads.hourly_cooling > 0].all()
    assert loads.monthly_heating.sum() + loads.monthly_cooling.sum() == pytest.approx(loads.load)
    assert loads.monthly_heating[1] == pytest.approx(loads.hourly_heating[744:1416].sum() / 1000, rel=1e-5)
    assert loads.monthly_cooling.argmax() in (6, 7) and loads.peak_heating == loads.hourly_heating.max()


def test_a_batch_equals_its_rooms_one_by_one():
    kinds = [ROOM, Shoebox(5, 5, 3, [WINDOW], ["south", "floor"], Glass(5.0, 0.8), elevation=4)]
    rooms = [dataclasses.replace(kinds[place % 2], rotation=30 * (place == 3)) for place in range(70)]
    lamps = np.random.default_rng(0).uniform(0, 10, (70, 8760))
    batch = simulate(rooms, SITE, lighting=lamps)
    for place in 0, 1, 3, 69:
        assert_allclose(
            np.array(batch)[:, place], simulate(rooms[place], SITE, lighting=lamps[place]), atol=0.01
        )
    assert simulate([], SITE).load.shape == (0,)


def test_turning_a_room_is_moving_its_window_and_a_mirrored_climate_swaps_the_sides():
    east = Shoebox(6, 4, 3, [dataclasses.replace(WINDOW, side="east")])
    assert simulate(east, SITE).load == pytest.approx(
        simulate(dataclasses.replace(ROOM, rotation=-90), SITE).load, rel=0.005
    )
    southern = simulate(dataclasses.replace(ROOM, rotation=180), read_weather("greensboro").mirrored())
    assert southern.load == pytest.approx(simulate(ROOM, SITE).load, rel=0.005)


def test_shadows_agree_with_the_other_ray_caster_and_with_view_factors():
    shaded = dataclasses.replace(WINDOW, overhang=0.8, fins=0.4, louvres=4)
    faces = Shoebox(4, 6, 3, [shaded], neighbours=[Neighbour((-9, 3), (-20, -12), 9)]).faces()
    cosine, sunlit = beam_on_windows(faces, DIRECTIONS, points=377)
    assert_allclose(exposure(faces, 0.2).direct[GLASS].sum(axis=0) / 5.4, (cosine * sunlit)[0], atol=0.03)
    # Far above open ground, a wall sees half of the sky and half of the ground.
    high = exposure(dataclasses.replace(ROOM, elevation=300).faces(), 0.2)
    assert [part[GLASS].sum(axis=0) @ EVEN / 5.4 for part in high] == pytest.approx([0.5, 0.1], abs=0.002)


@given(st.floats(0.5, 6.5), st.floats(0.1, 0.85))
def test_glass_keeps_energy_and_lets_in_its_stated_gain(u_value, shgc):
    optics = glazing.optics_of(Glass(u_value, shgc))
    assert (optics.transmitted >= -1e-3).all() and (optics.transmitted + optics.absorbed <= 1).all()
    inward = (1 / 21 + optics.depth[-1]) / (1 / 21 + optics.resistance + 1 / 8)
    assert optics.transmitted[-1] + inward * optics.absorbed[-1] == pytest.approx(shgc, abs=0.01)


def test_two_clear_panes_pass_what_their_reflections_leave():
    assert glazing.optics_of(DoublePane()).transmitted[-1] == pytest.approx(
        0.834**2 / (1 - 0.075**2), abs=2e-3
    )


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: Use(heating_setpoint=25), "above cooling_setpoint"),
        (lambda: Use(schedule=[1] * 23), "24, 168 or 8,760"),
        (lambda: Use(gains=np.nan), "gains"),
        (lambda: Layer(100, 1.1), "thickness"),
        (lambda: Constructions(wall=[]), "layers in the wall"),
        (lambda: Constructions(roof=[0.3]), "roof"),
        (lambda: Constructions.with_u_values(wall=0), "wall's U-value"),
        (lambda: simulate("office"), "rooms"),
        (lambda: simulate(ROOM, SITE, lighting=[1, 2]), "8,760"),
        (lambda: simulate([ROOM] * 10_001, SITE), "10,000"),
    ],
)
def test_bad_input_is_named(call, cause):
    with pytest.raises(ValueError, match=cause):
        call()
