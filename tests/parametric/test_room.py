import gymnasium
import numpy as np
import pytest
from numpy.testing import assert_allclose

from design_agents.search import optimize
from design_benchmarks.parametric import accuracy
from design_envs.core.chance import new_stream
from design_envs.parametric import load_problem
from design_envs.parametric.room import HIGH, LOW, NAMES, Room, load_fit, sunshine, tables
from design_envs.parametric.room.briefs import best_known, make_briefs
from design_envs.weather import BUILT_IN, read_weather
from design_envs.weather.sky import Sky

DESIGNS = np.random.default_rng(1).uniform(LOW, HIGH, (50, 12))


@pytest.mark.parametrize("name", BUILT_IN)
def test_unshaded_windows_agree_with_pvlib(name):
    assert accuracy.unshaded_error(Room(name, 22)) < 0.02


def test_shaded_windows_and_daylight_agree_with_radiance():
    pytest.importorskip("pyradiance")
    assert abs(accuracy.shaded_errors(Room("miami", 200), DESIGNS[0])).max() < 0.05
    points, median = accuracy.daylight_errors(Room(), DESIGNS[0])
    assert points < 3 and median < 0.05


def test_the_shipped_tables_are_what_rays_give():
    node = tables.nodes()[137]
    stored = np.tensordot(sunshine.scores()[137], sunshine.patterns(0), 1)[:, :2, sunshine.LOOKS[0]]
    energy = Sky.of(read_weather("miami")).energy(0)
    assert_allclose(stored @ energy, sunshine.traced(node) @ energy, rtol=0.01)
    assert_allclose(tables.shipped().lux[137], tables.traced_lux(np.pad(node, (0, 9))), rtol=5e-3, atol=4)


def test_turning_the_room_and_its_design_together_changes_nothing():
    turned = Room(rotation=100).evaluate(np.roll(DESIGNS, -3, axis=1))
    assert_allclose(turned, Room(rotation=10).evaluate(DESIGNS), rtol=1e-4)


@pytest.mark.parametrize("name", BUILT_IN)
def test_the_shipped_fits_are_what_the_simulation_gives(name, monkeypatch):
    shipped = Room(name, 30).evaluate(DESIGNS)
    monkeypatch.setattr(load_fit, "_shipped", dict)
    monkeypatch.setattr(load_fit, "cached", lambda name, compute: compute())
    assert_allclose(Room(name, 30).evaluate(DESIGNS), shipped, atol=0.05)


def mild():
    """Small loads are the hardest to fit."""
    climate = read_weather("greensboro")
    return climate._replace(temperature=14 + (climate.temperature - 14) / 3, infrared=None)


@pytest.mark.parametrize(("weather", "rotation"), [*zip(BUILT_IN, (0, -45, 105), strict=True), (mild(), 17)])
def test_the_fit_is_within_1_percent_of_the_simulation_also_at_optima(weather, rotation):
    room, random = Room(weather, rotation), np.random.default_rng(2)
    tastes = [np.array([1.0, 0, 0]), *random.dirichlet([1, 1, 1], 5)]
    optima = [best_known(make_briefs([room], taste), 0, 2, new_stream(0))[1] for taste in tastes]
    designs = LOW + (HIGH - LOW) * np.vstack(
        [optima, random.random((12, 12)), random.integers(2, size=(12, 12))]
    )
    fitted, simulated = room.evaluate(designs), room.simulate(designs)
    assert_allclose(fitted.load, simulated.load, rtol=0.01)
    assert (abs(fitted.heating - simulated.heating) < 0.01 * simulated.load).all()
    assert room.fit.extremes[0] == pytest.approx(fitted.load[0], rel=0.003)
    assert fitted.load.max() <= room.fit.extremes[1] * 1.001


def test_edited_weather_gets_a_fit_of_its_own_even_without_sun():
    dark = read_weather("miami")._replace(**dict.fromkeys(read_weather("miami")._fields[2:6], np.zeros(8760)))
    assert Room(dark).evaluate(DESIGNS[0]).load == pytest.approx(
        Room(dark).simulate(DESIGNS[0]).load, rel=0.01
    )
    assert Room(dark).evaluate(DESIGNS[0]).cooling < 0.1 < Room("miami").evaluate(DESIGNS[0]).cooling


def test_cost_follows_from_areas():
    figures, glass = Room().evaluate([4, 1, 0.5] * 4), 16 * 1.8
    assert figures.cost == pytest.approx(glass * 250 + (102.4 - glass) * 160 + 64 * 120 + 4 * 5.8 * 30)


@pytest.mark.parametrize("name", ["miami", "greensboro"])
def test_the_best_shade_differs_by_side_and_flips_in_a_mirrored_climate(name):
    def best(climate):
        brief = make_briefs([Room(climate)], np.array([0.5, 0.15, 0.35]))
        return (LOW + (HIGH - LOW) * best_known(brief, 0, 200, new_stream(0))[1]).reshape(4, 3)

    here, mirrored = best(read_weather(name)), best(read_weather(name).mirrored())
    assert here[2, 1] > here[0, 1] + 0.3
    assert mirrored[0, 1] > mirrored[2, 1] + 0.3
    assert_allclose(mirrored[[2, 0], 1], here[[0, 2], 1], atol=0.15)


def test_no_other_search_beats_the_best_known():
    problem = load_problem("shaded-room", weather="miami")
    assert optimize(problem, "nsga2").best["figures"]["utility"] == pytest.approx(problem.optimum, abs=0.002)


def test_steering_to_the_best_design_earns_the_optimum():
    env = gymnasium.make("DesignEnvs/ShadedRoom-v0", briefs="test", weather="sand-point")
    observation, _ = env.reset(seed=0)
    optimum, best = env.task.optimal_returns(env.episodes)[0], env.task.best_design(env.episodes.briefs[0])
    target, total = 2 * ([best[name] for name in NAMES] - LOW) / (HIGH - LOW) - 1, 0
    for _ in range(8):
        observation, reward, *_ = env.step((2 * (target - observation[:12])).clip(-1, 1))
        total += reward
    assert total == pytest.approx(optimum, abs=1e-5)


def test_a_design_out_of_range_is_refused():
    with pytest.raises(ValueError, match=r"north_overhang must be from 0 to 1\.5 m, not 2"):
        Room().evaluate([2, 2, 0] * 4)
    with pytest.raises(ValueError, match="not nan"):
        Room().evaluate([2, np.nan, 0] * 4)
