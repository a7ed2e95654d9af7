"""Massing-v0: its physics against `design_envs.light`, and its optima against brute force."""

import itertools

import gymnasium
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_equal

from design_agents import make_agent
from design_envs import light
from design_envs.shading.massing.appraisal import SIGNS, appraise
from design_envs.shading.massing.best_known import best_known
from design_envs.shading.massing.model import POINT_OF_LOAD, POINT_OF_SKY, POINT_OF_SUN
from design_envs.shading.massing.rays import unpacked
from design_envs.shading.massing.search import anneal, enumerate_forms
from design_envs.shading.massing.sunshine import DIRECTIONS, FACING, winter_hours
from design_envs.shading.tasks.massing import RUNS, SWEEPS
from design_envs.weather import read_weather

ID = "DesignEnvs/Massing-v0"
SITE = {
    "plot": [18, 18],
    "cells": 6,
    "weather": "greensboro",
    "rotation": 20,
    "neighbours": [
        {"x": [-4, 26], "y": [25, 37], "height": 12},
        {"x": [-22, -9], "y": [2, 16], "height": 20},
    ],
}


def make(level="small", **keywords):
    return gymnasium.make(ID, level=level, **keywords)


def build(env, actions, brief=0):
    """The return of some actions, each of which must be allowed."""
    (_, info), total = env.reset(options={"brief": brief}), 0.0
    for action in actions:
        assert info["action_mask"][action]
        _, reward, _, _, info = env.step(action)
        total += reward
    return total


def play(env, agent, brief):
    (observation, info), total, ended = env.reset(options={"brief": brief}), 0.0, False
    while not ended:
        observation, reward, ended, _, info = env.step(agent.predict(observation, info["action_mask"]))
        total += reward
    return total


def at_random(env, brief, rng):
    _, info = env.reset(options={"brief": brief})
    for _ in range(env.task.horizon):
        *_, info = env.step(rng.choice(np.flatnonzero(info["action_mask"])))
    return env.episodes.states


def box_faces(low, high, pane=None):
    """Six faces. With `pane`, each wall has a window in its middle, of that share of its sides."""
    for axis, side in itertools.product(range(3), range(2)):
        ends = np.array([low, high], float)
        ends[:, axis] = ends[side, axis]
        inner = ends.mean(axis=0) + (ends - ends.mean(axis=0)) * (pane or 1)
        window = light.Rectangle(*map(tuple, inner)) if pane and axis < 2 else None
        yield light.Face(light.Rectangle(*map(tuple, ends)), 2 * side - 1, 0, 0, window)


def scene_of(env, pane=None):
    """The faces of the built cells, in the order of their numbers, and then those of the neighbours."""
    task, states = env.task, env.episodes.states
    places = np.argwhere(appraise(task.data.model, states).built[0])
    faces = [
        face
        for at in places
        for face in box_faces(at * task.setting.cell, (at + 1) * task.setting.cell, pane)
    ]
    boxes = [box for box in task.neighbours(states[0]) if box[4] > 0]
    around = [face for x0, x1, y0, y1, top in boxes for face in box_faces((x0, y0, 0), (x1, y1, top))]
    return np.ravel_multi_index(places.T, task.setting.shape), faces, around


def exposed_walls(env):
    """For each built cell, axis and side, whether no cell covers that wall."""
    built = np.pad(appraise(env.task.data.model, env.episodes.states).built[0], 1)
    covers = [[np.roll(built, way, axis)[built > 0] for way in (1, -1)] for axis in range(2)]
    return np.transpose(covers, (2, 0, 1)) == 0


@pytest.mark.parametrize("brief", range(3))
def test_each_ray_is_open_just_where_the_light_model_sees_the_sun(brief):
    env = make("medium")
    states = at_random(env, brief, np.random.default_rng(brief))
    cells, faces, around = scene_of(env, pane=1e-4)
    _, sunlit = light.beam_on_windows(faces + around, DIRECTIONS, points=1)
    ours = unpacked(states["open"][0, :360]).reshape(-1, 2, 1, 64)[cells] * FACING
    theirs = sunlit.reshape(ours.shape) * exposed_walls(env)[..., None]
    assert 0.1 < ours.sum() / FACING.sum() / len(cells) < 0.9
    assert (ours != theirs).mean() < 1e-3  # those rays start 1 mm off the wall, so a few graze an edge


def hourly_winter_sun(climate, rotation):
    """Each fifth sunny hour of winter: its direction, and the kWh/m² that it stands for."""
    energy = climate.direct_normal * winter_hours(climate.latitude) * (climate.sun[:, 2] > 0) / 1000
    hours = np.flatnonzero(energy)[::5]
    return light.turned(climate.sun[hours], rotation), energy[hours] * energy.sum() / energy[hours].sum()


def test_sunshine_on_whole_walls_and_windows_agrees_with_the_real_sun_path():
    env, walls, windows = make("medium", briefs="test"), [], []
    task, model = env.task, env.task.data.model
    for brief in task.briefs["test"][:6]:
        build(env, task.best_actions(brief), brief)
        state, (cells, faces, around) = env.episodes.states[0], scene_of(env, pane=0.99)
        suns, energy = hourly_winter_sun(
            task.setting.climates[state.climate], task.setting.rotations[state.rotation]
        )
        cosine, sunlit = light.beam_on_windows(faces + around, suns, points=13)
        ours = (
            unpacked(state.open[:360]).reshape(-1, 2, 64)[cells] * model.winter[state.climate, state.rotation]
        )
        walls.append(
            [ours.sum() / 1e4 * POINT_OF_SUN, (cosine * sunlit) @ energy @ exposed_walls(env).ravel()]
        )

        panes = []
        for middle, axis, lot in zip(*task.setting.windows, strict=True):
            if middle[2] < 4 * state.storeys[lot]:
                half = 0.495 * task.setting.cell * (np.arange(3) != axis)
                pane = light.Rectangle(tuple(middle - half), tuple(middle + half))
                panes.append(light.Face(pane, 1 if middle[axis] < 0 else -1, 0, 0, pane))
        before, after = (
            np.multiply(*light.beam_on_windows(panes + scene, suns, points=13)) @ energy
            for scene in (around, around + scene_of(env)[1])
        )
        windows.append(
            [appraise(model, env.episodes.states).sun_taken.sum() * POINT_OF_SUN, (before - after).sum()]
        )
    assert_allclose(*np.transpose(walls), rtol=0.12)
    # Few rays decide what one form takes from the windows, so it is close only over several sites.
    assert_allclose(*np.transpose(windows), rtol=0.5)
    assert_allclose(*np.sum(windows, axis=0), rtol=0.06)


@pytest.mark.parametrize(("weather", "rotation"), [("miami", 0), ("sand-point", 37), ("greensboro", 260)])
def test_a_lone_cell_gets_what_pvlib_puts_on_four_walls(weather, rotation):
    irradiance, climate = pytest.importorskip("pvlib.irradiance"), read_weather(weather)
    env = make(site={"plot": [6, 6], "cells": 1, "weather": weather, "rotation": rotation})
    build(env, [0])
    found = appraise(env.task.data.model, env.episodes.states)
    east, north, up = climate.sun.T
    zenith, bearing = np.degrees(np.arccos(up.clip(1e-3))), np.degrees(np.arctan2(east, north))
    signs = 1.0 * (climate.temperature > 18) - (climate.temperature < 12)
    weather = climate.direct_normal, climate.global_horizontal, climate.diffuse_horizontal
    for ours, facing in zip(found.load[0, 0].ravel(), (270, 90, 180, 0), strict=True):
        hourly = irradiance.get_total_irradiance(
            90, facing + rotation, zenith, bearing, *weather, 1366, albedo=0, model="perez"
        )
        assert ours * POINT_OF_LOAD == pytest.approx(
            np.nansum(hourly["poa_global"] * signs) / 1000, rel=0.03, abs=8
        )
    assert_allclose(found.daylight[0, 0] * POINT_OF_SKY, 0.396, atol=0.002)  # the published figure
    assert found.envelope == pytest.approx(4 + 2 * 0.25 * 36 / 24)


def test_the_weather_mirrored_across_the_equator_gives_the_mirrored_optimum():
    across = [each | {"y": [18 - y for y in each["y"]]} for each in SITE["neighbours"]]
    south = SITE | {"weather": read_weather("greensboro").mirrored(), "rotation": -20, "neighbours": across}
    assert make(site=south).optimal_return() == pytest.approx(make(site=SITE).optimal_return(), abs=0.005)


def test_rewards_are_the_gains_shown_and_add_up_to_the_weighted_objectives():
    env, rng = make("medium", info=True), np.random.default_rng(0)
    for brief in range(3):
        (observation, info), total, ended = env.reset(options={"brief": brief}), 0.0, False
        while not ended:
            assert_equal(observation["grid"][1].ravel(), info["action_mask"])
            action = rng.choice(np.flatnonzero(info["action_mask"]))
            shown = observation["grid"][2].flat[action]
            observation, reward, ended, _, info = env.step(action)
            assert 54 * reward == pytest.approx(shown, abs=1e-5)
            total += reward
        objectives = [value for name, value in info.items() if name.startswith("objectives/")]
        assert total == pytest.approx(observation["globals"][1:5] @ (SIGNS * objectives), abs=1e-6)
        assert_equal(env.task.read(observation["grid"], observation["globals"]), env.task.site(brief))


def test_masked_actions_still_build_a_whole_form_that_stands():
    env = make()
    env.reset(seed=0)
    for _ in range(8):
        observation, _, ended, *_ = env.step(26)
    assert ended and stands({*map(tuple, np.argwhere(observation["grid"][0]))})
    assert observation["grid"][0].sum() == 8


def stands(cells):
    standing = {(x, y, z) for x, y, z in cells if all((x, y, below) in cells for below in range(z))}
    return all(
        standing & {(x, y, z), (x - 1, y, z), (x + 1, y, z), (x, y - 1, z), (x, y + 1, z)}
        for x, y, z in cells
    )


def brute_force(env):
    """Try each allowed action in each form that the environment can reach. Returns the last forms' worths."""
    batch = gymnasium.make_vec(ID, 1, **env.arguments()).episodes
    batch.start()
    for _ in range(env.task.horizon):
        rows, actions = np.nonzero(batch.observe()[1])
        forms = batch.states["form"][rows]
        forms[np.arange(len(rows)), actions // 3] |= 1 << actions % 3
        _, first = np.unique(forms @ 8 ** np.arange(9), return_index=True)
        batch, parents = type(batch)(env.task, len(first), batch.brief_pool), batch
        batch.copy_from(parents, rows[first])
        batch.step(actions[first])
    return batch.states["worth"] / 1e6 / env.task.data.to_place


@settings(max_examples=4, deadline=None, derandomize=True)
@given(brief=st.integers(0, 10**12 - 1))
def test_the_small_optimum_equals_brute_force(brief):
    env = make(briefs=[brief])
    assert env.optimal_return() == pytest.approx(brute_force(env).max(), abs=1e-9)


def test_an_optimum_with_hanging_cells_equals_brute_force_and_is_annealed():
    weights = {"daylight": 1, "solar_load": 0, "sun_taken": 0, "envelope": 0}
    walls = [{"x": [-9, 30], "y": y, "height": 8} for y in ([-9, 0], [6, 15])]
    env = make(site=SITE | {"plot": [18, 6], "cells": 4, "neighbours": walls, "weights": weights})
    form, worth = env.task.best_form()
    assert (form & (form + 1)).any()
    assert (
        env.optimal_return() == pytest.approx(brute_force(env).max()) == build(env, env.task.best_actions())
    )
    assert anneal(env.task.data.model, env.task.site(0), 4, RUNS, SWEEPS).worth == worth


def test_the_masks_reach_every_form_that_stands_and_no_other():
    env = make(site=SITE | {"cells": 4})
    assert len(brute_force(env)) == sum(
        stands({*cells}) for cells in itertools.combinations(np.ndindex(3, 3, 3), 4)
    )


def test_annealing_finds_the_enumerated_optimum_on_100_of_100_small_sites():
    task = make().task
    for site in map(task.site, range(100)):
        assert (
            anneal(task.data.model, site, 8, RUNS, SWEEPS).worth
            == enumerate_forms(task.data.model, site, 8).worth
        )


@pytest.mark.parametrize("level", ["medium", "large"])
def test_each_best_known_form_earns_its_value_and_beats_a_short_search(level):
    env = make(level)
    task, held_out = (
        env.task,
        [b for split in ("validation", "test", "shifted") for b in env.task.briefs[split]],
    )
    assert sorted(best_known(level)) == held_out
    for brief in held_out:
        actions = task.best_actions(brief)
        assert len(actions) == task.horizon
        assert build(env, actions, brief) == pytest.approx(env.optimal_return(brief), abs=1e-9)
    for brief in held_out[::13]:
        assert (
            anneal(task.data.model, task.site(brief), task.horizon, 1, 300, seed=9).worth
            <= task.best_form(brief).worth
        )


def test_shifted_sites_have_a_climate_that_training_never_shows():
    task = make().task
    assert {task.site(brief).climate for brief in range(200)} == {0, 1}
    assert {task.setting.climates[task.site(brief).climate].name for brief in task.briefs["shifted"]} == {
        "miami"
    }


def test_a_shorter_horizon_has_its_own_optimum():
    env = make(briefs=[5], max_episode_steps=3).unwrapped
    assert env.optimal_return() == pytest.approx(brute_force(env).max())


def test_the_agents_rank_as_their_effort_does():
    env = make("medium", briefs="validation")
    names = "greedy", "massing-climb", "perimeter-rule", "massing-annealing", "best-form"
    greedy, climb, rule, annealing, best = (
        np.array([play(env, make_agent(name, env), brief) for brief in env.task.briefs["validation"]])
        for name in names
    )
    assert (climb >= greedy - 1e-9).all() and climb.mean() > greedy.mean()
    assert (
        greedy.mean() < rule.mean() < annealing.mean() <= best.mean() == pytest.approx(env.optimal_return())
    )


@pytest.mark.parametrize(
    "table",
    [
        "west,east,south,north,height\n-4,26,25,37,12\n-22,-9,2,16,20\n",
        "Survey\n\nName;HEIGHT (cm);West;East;South;North\nA;1200;-4,0;26;25;37\n;;;;;\nB;2000;-9;-22;2;16\n",
    ],
)
def test_a_site_in_files_is_the_same_as_in_a_dict(tmp_path, table):
    (tmp_path / "around.csv").write_text(table)
    path = tmp_path / "site.toml"
    path.write_text(
        'plot = [18, 18]\ncells = 6\nweather = "greensboro"\nrotation = 20\nneighbours = "around.csv"'
    )
    assert_equal(make(site=path).reset()[0], make(site=SITE).reset()[0])


def test_a_generated_site_is_the_same_when_given_as_ones_own():
    env = make("medium", briefs="test")
    brief = next(brief for brief in env.task.briefs["test"] if env.task.site(brief).limits.all())
    observation, facts = env.reset(options={"brief": brief})[0], env.design()
    boxes = env.task.neighbours(env.episodes.states[0])
    own = {"plot": [36, 36], "cells": 54, "weather": facts["climate"], "rotation": facts["rotation"]}
    around = [{"x": box[:2], "y": box[2:4], "height": box[4]} for box in boxes.tolist() if box[4]]
    assert_equal(
        make("medium", site=own | {"neighbours": around, "weights": facts["weights"]}).reset()[0], observation
    )


def test_a_podium_and_its_tower_share_their_windows():
    tower = SITE["neighbours"][0]
    twice = SITE | {"neighbours": [tower | {"height": 8}, *SITE["neighbours"]]}
    assert_equal(make(site=twice).reset()[0], make(site=SITE).reset()[0])


def test_nothing_is_built_beyond_the_plot_the_height_limit_or_on_ground_kept_clear():
    env = make(site=SITE | {"plot": [17, 18], "storeys": 2, "keep_clear": [{"x": [7, 8], "y": [0, 6]}]})
    assert env.reset()[0]["grid"][3].sum(axis=2).tolist() == [[2, 2, 2], [0, 2, 2], [0, 0, 0]]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"plot": [40, 18]}, "larger level or a wider bay"),
        ({"cells": 28}, "cells, on this plot, must be a whole number from 1 to 27"),
        ({"neighbors": []}, "no entry 'neighbors'"),
        ({"neighbours": [{"x": [10, 30], "y": [5, 9], "height": 9}]}, "neighbour 1 overlaps the plot"),
        ({"neighbours": [{"x": [20, 30], "y": [5, 9]}]}, "entry 1 of neighbours needs height"),
        ({"neighbours": [{"x": [20, 20], "y": [5, 9], "height": 9}]}, "entry 1 of neighbours: x must be"),
        ({"weights": {"daylight": -1}}, "the weight of daylight"),
        ({"keep_clear": [{"x": [0, 18], "y": [0, 18]}]}, "leaves no room"),
        ({"weather": "mars"}, "neither a file nor"),
    ],
)
def test_a_faulty_site_is_refused_by_name(change, message):
    with pytest.raises(ValueError, match=message):
        make(site=SITE | change)
