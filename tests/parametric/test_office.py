import re

import numpy as np
import pytest

from design_agents.search import optimize
from design_benchmarks.explorer import explore
from design_benchmarks.explorer.office import OfficeModel
from design_envs.heat import simulate
from design_envs.parametric import load_problem
from design_envs.parametric.office import Office

STREET = """
width = 7.2
glass = ["Double Clear", { name = "<b>mine", u_value = 1.1, shgc = 0.3, transmittance = 0.6, cost = 500 }]

[[windows]]
side = "South"
count = 2
sill = 0.9
fins = 0
louvres = 0

[[neighbours]]
x = [-25, 4]
y = [-21, -34]
height = 18
"""
PLAIN = {
    "south_width": 3.0,
    "south_sill": 0.9,
    "south_overhang": 0.0,
    "south_fins": 0.0,
    "south_louvres": 0,
    "glass": "double low-e",
}


@pytest.fixture(scope="module")
def miami():
    return Office("miami")


@pytest.fixture
def street(tmp_path):
    (tmp_path / "street.toml").write_text(STREET, encoding="utf-8-sig", newline="\r\n")
    return tmp_path / "street.toml"


def test_the_figures_follow_from_the_areas_and_the_two_simulations(miami):
    design = PLAIN | {"south_overhang": 1.0, "south_fins": 0.5, "south_louvres": 3}
    figures, lamps = miami.evaluate(**design), 7 * miami.daylight(design).electric_light
    glass, shades = 3 * 1.8, 3 * 1.0 + 2 * 0.5 * 1.8 + 2 * 3 * 0.2  # the overhang is the first slat
    assert figures["cost"] == pytest.approx((13.5 - glass) * 200 + glass * 400 + shades * 150)
    assert figures["window_to_wall_ratio"] == pytest.approx(glass / 13.5)
    lit, dark = (simulate(miami.shoebox(design), "miami", use=miami.use, lighting=n * lamps) for n in (1, 0))
    assert figures["energy"] == pytest.approx(lit.load / 3 + lamps.sum() / 1000, abs=1e-3)
    assert lit.cooling - dark.cooling == pytest.approx(figures["lighting"], rel=0.15)


def test_the_advice_is_what_an_architect_would_expect(miami):
    plain = miami.evaluate(**PLAIN)

    def change(office=miami, **changes):
        return {name: value - plain[name] for name, value in office.evaluate(**PLAIN | changes).items()}

    overhang, narrow = change(south_overhang=1.2), change(south_width=1.5)
    assert overhang["cooling"] < -5 and overhang["ase"] < -0.03 and overhang["lighting"] > 0
    assert narrow["sda"] < -0.2 and narrow["lighting"] > 1 and narrow["cooling"] < 0
    assert change(glass="double selective")["cooling"] < -5
    opposite = change(Office("miami", neighbours={"x": [-40, 40], "y": [-25, -12], "height": 30}))
    assert opposite["sda"] < -0.2 and opposite["cooling"] < -5
    assert Office("miami", rotation=180).evaluate(**PLAIN)["ase"] < 0.01


def test_a_file_and_keywords_describe_the_same_room(street):
    office = Office(file=street, depth=5)
    assert list(office.parameters) == ["south_width", "south_overhang", "glass"]
    room = office.shoebox({"south_width": 2.0, "south_overhang": 0.5, "glass": "<b>mine"})
    assert (room.width, room.depth, room.outside, room.glass.shgc) == (7.2, 5, ("south",), 0.3)
    np.testing.assert_allclose([window.across for window in room.windows], [(-2.8, -0.8), (0.8, 2.8)])
    assert room.neighbours[0].y == (-34, -21)


def test_every_design_of_a_random_office_can_be_built():
    random = np.random.default_rng(0)
    for _ in range(8):
        size = dict(
            zip(("width", "depth", "height"), random.uniform([2.5, 2.5, 2], [20, 20, 6]), strict=True)
        )
        sides = random.choice(["north", "east", "south", "west"], 2, replace=False).tolist()
        office = Office(**size, windows=[{"side": side, "count": random.integers(1, 5)} for side in sides])
        problem = office.problem()
        shares = np.vstack([random.random(len(problem.parameters)), np.ones(len(problem.parameters))])
        for design in problem.designs(problem.genes_at(shares)):
            office.shoebox(design).scene()


@pytest.mark.parametrize(
    ("entries", "message"),
    [
        ({"widht": 4}, "widht is not known. Did you mean width?"),
        ({"width": "4,5"}, "width must be a finite number"),
        ({"width": True}, "width must be a finite number"),
        ({"width": 4500}, "width must be a finite number from 1 to 60"),
        ({"version": 2}, "version should be 1"),
        ({"windows": []}, "windows should have at least 1"),
        ({"windows": ["south"]}, "windows 1 should be a table"),
        ({"windows": [{"side": "south"}] * 41}, "at most 40"),
        ({"windows": {"width": 2}}, "windows 1, side is missing"),
        ({"windows": {"side": "up"}}, "windows 1, side should be 'north'"),
        ({"windows": {"side": "south", "depth": 5}}, "must stand above the first [table]"),
        ({"windows": {"side": "south", "height": 1.5}}, "give its sill and its head"),
        ({"windows": {"side": "south", "width": [3, 2]}}, "width must be [least, most], in that order"),
        ({"windows": {"side": "south", "width": [0, 2]}}, "width must be a finite number of at least 0.05"),
        ({"windows": {"side": "south", "width": [1, 5]}}, "does not fit its wall of 4.5 m"),
        ({"windows": {"side": "south", "head": 3.2}}, "above the ceiling"),
        ({"windows": {"side": "south", "sill": [1, 2.7]}}, "must lie below its head"),
        ({"windows": {"side": "south", "louvres": 2.5}}, "a count of slats"),
        ({"windows": [{"side": "south"}] * 2}, "overlap"),
        ({"windows": {"side": "east"}, "outside": "south"}, "needs an outside wall"),
        ({"glass": "quadruple"}, "glass 1 must be one of"),
        ({"glass": ["double clear"] * 2}, "2 kinds of glass are called 'double clear'"),
        ({"neighbours": {"x": [0, 9], "y": [0, 9], "height": 9}}, "overlaps the room"),
        ({"reflectances": {"wall": 50}}, "the wall reflectance must be"),
        ({"reflectances": {"walls": 0.5}}, "reflectances, walls should be 'ceiling'"),
        ({"use": {"gains": [1, 2]}}, "gains must be one number, or 24"),
        ({"min_sda": 55}, "min_sda should be less than or equal to 1"),
    ],
)
def test_a_wrong_entry_is_named(entries, message):
    with pytest.raises(ValueError, match=re.escape(message)):
        Office(**entries)


def test_a_search_keeps_the_limits_and_the_explorer_draws_its_designs(street, tmp_path):
    problem = load_problem(str(street), weather="miami", min_sda=0.55, max_ase=0.2)
    result = optimize(problem, "random-search", 30)
    assert result.front
    assert all(one["figures"]["sda"] >= 0.55 and one["figures"]["ase"] <= 0.2 for one in result.front)
    result.history.write_csv(table := tmp_path / "designs.csv")
    found = explore(table, model=str(street), model_options={"weather": "miami"}, clusters=2, subclusters=1)
    design = found.population.design(0)
    shape = found.population.model.shape(design)
    assert "neighbour" in {face.kind for face in shape.faces}
    autonomy = np.reshape(shape.daylight.autonomy, (-1, shape.daylight.cells_a_line))
    assert autonomy[:, :4].mean() > autonomy[:, -4:].mean() + 5  # the south is the bright side
    assert np.mean(autonomy >= 50) == pytest.approx(design["sda"], abs=0.06)
    with pytest.raises(ValueError, match="give the --problem"):
        explore(table, model=str(street))


def test_the_explorer_knows_the_default_office_by_its_inputs(miami):
    assert tuple(miami.parameters) == OfficeModel.INPUTS
