import gymnasium
import numpy as np
import pytest
from numpy.testing import assert_allclose

from design_agents.search import optimize
from design_benchmarks.parametric import accuracy
from design_envs.core.chance import new_stream
from design_envs.parametric import load_problem
from design_envs.parametric.room import HIGH, LOW, NAMES, Room, geometry, tables
from design_envs.parametric.room.briefs import best_known, make_briefs
from design_envs.shading import Building, Design, yearly
from design_envs.weather import BUILT_IN, read_weather, sky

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
    assert_allclose(tables.shipped().sun[137], tables.sun_response(*node), atol=2e-3)
    assert_allclose(tables.shipped().lux[137], tables.traced_lux(np.pad(node, (0, 9))), rtol=5e-3, atol=4)


def test_turning_the_room_and_its_design_together_changes_nothing():
    turned = Room(rotation=100).evaluate(np.roll(DESIGNS, -3, axis=1))
    assert_allclose(turned, Room(rotation=10).evaluate(DESIGNS), rtol=1e-4)


def test_cost_and_the_load_without_sun_follow_from_areas():
    dark = read_weather("miami")._replace(temperature=np.zeros(8760))
    dark = dark._replace(**dict.fromkeys(dark._fields[3:6], np.zeros(8760)))
    figures, glass = Room(dark).evaluate([4, 1, 0.5] * 4), 16 * 1.8
    conductance = glass * geometry.GLASS_U + (102.4 - glass) * geometry.WALL_U + 64 * geometry.ROOF_U
    assert (figures.heating, figures.cooling) == pytest.approx((conductance * 20 * 8.76 / 64, 0), rel=1e-5)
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


def test_the_building_takes_weather(tmp_path, monkeypatch):
    monkeypatch.setenv("DESIGN_ENVS_CACHE", str(tmp_path))
    hot, cold = (Building({"window_heights": [2.4]}, name) for name in ("miami", "sand-point"))
    clear, dark = (Design(2, "101001", 2.4, "brick", g, 30) for g in ("double low-e", "double reflective"))
    assert hot.evaluate(dark).thermal_transfer < hot.evaluate(clear).thermal_transfer
    assert cold.evaluate(clear).thermal_transfer < cold.evaluate(dark).thermal_transfer
    assert hot.simulate(clear) == pytest.approx(hot.evaluate(clear))
    # One straight bar has windows on both long sides and both ends, and hardly shades them.
    energy = sky.exposure(hot.climate, np.ones(8760), 0, yearly.SKY_STEP).ravel()
    open_walls = Room("miami").irradiation(LOW)
    assert 0.75 < yearly.response(0, 2.4, hot.assumptions) @ energy / open_walls.mean() < 1
