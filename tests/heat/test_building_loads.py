import gymnasium
import numpy as np
import pytest

from design_envs.heat import simulate
from design_envs.pareto import non_dominated
from design_envs.shading import Building, Design, forms, true_front, yearly
from design_envs.shading.assumptions import read_assumptions
from design_envs.shading.building import SIGNS

USUAL = read_assumptions()
SMALL = {
    "window_heights": [2.4],
    "rotations": 4,
    "walls": [USUAL.walls[place]._asdict() for place in (2, 6)],
    "glazings": [USUAL.glazings[place]._asdict() for place in (2, 6)],
}
CLEAR = Design(2, "101001", 2.4, "brick", "double low-e", 90)


@pytest.fixture(scope="module")
def hot():
    return Building(SMALL, "miami")


def test_the_table_holds_the_simulation_of_each_design(hot):
    for design in CLEAR, Design(0, "110100", 2.4, "insulated panel", "double reflective", 270):
        wall = next(wall for wall in USUAL.walls if wall.name == design.wall)
        zone = yearly.zone_of(forms.form_number(*design[:2]), 2.4, USUAL.glazing(design.glazing), USUAL)
        direct = simulate(
            zone._replace(rotation=design.rotation),
            "miami",
            constructions=yearly.constructions_of(wall, USUAL),
        )
        assert zone.volume() == pytest.approx(10 * 16 * 16 * 4)
        assert hot.evaluate(design).thermal_transfer == pytest.approx(direct.load, rel=0.005)
        assert hot.simulate(design) == pytest.approx(hot.evaluate(design), rel=1e-4)


def test_dark_glass_pays_where_it_is_hot_and_twins_agree(hot):
    assert hot.evaluate(CLEAR._replace(glazing="double reflective")).ettv < hot.evaluate(CLEAR).ettv
    genes = hot.all_genes()
    assert (hot.objectives(genes) == hot.objectives(hot.twin(genes))).all()


def test_the_front_in_a_climate_is_that_of_brute_force(hot):
    figures = hot.objectives(hot.all_genes())
    np.testing.assert_array_equal(
        true_front(hot).points, np.unique(figures[non_dominated(figures * SIGNS)], axis=0)
    )


def test_tasks_in_a_climate_are_at_their_second_revision():
    for name in "Shading", "MOShading", "ShadingGA":
        assert gymnasium.make(f"DesignEnvs/{name}-v0", building=SMALL, weather="miami").task.revision == 2
        assert gymnasium.make(f"DesignEnvs/{name}-v0").task.revision == 1
    assert gymnasium.make("DesignEnvs/ShadedRoom-v0").task.revision == 2
    for problem, revision in ("shaded-room", 2), ("shaded-room-front", 2), ("building", 1), ("cube", 1):
        assert gymnasium.make("DesignEnvs/Parametric-v0", problem=problem).task.revision == revision
