import dataclasses
import json

import numpy as np
import pytest

from design_benchmarks.cli import main
from design_benchmarks.simulators.energyplus import energyplus_loads, sample_weather
from design_benchmarks.simulators.energyplus_input import weather_text
from design_envs.heat import Site, simulate
from design_envs.light import Neighbour, Shoebox, Window
from design_envs.parametric.room import NAMES, Room
from design_envs.weather import read_weather

pytest.importorskip("pyenergyplus")


def test_a_room_and_the_effect_of_its_overhang_agree_with_energyplus():
    epw, window = sample_weather("San.Francisco"), Window("south", 3.5, 1.8)
    bare = Shoebox(
        5, 6, 3, [window], ["south", "roof"], rotation=25, neighbours=[Neighbour((0, 20), (-30, -18), 12)]
    )
    rooms = [bare, dataclasses.replace(bare, windows=[dataclasses.replace(window, overhang=1.0)])]
    ours, theirs = simulate(rooms, epw), [energyplus_loads(room, epw=epw) for room in rooms]
    assert ours.load == pytest.approx([loads.load for loads in theirs], rel=0.1)
    assert ours.load[1] - ours.load[0] == pytest.approx(theirs[1].load - theirs[0].load, rel=0.25)
    assert np.corrcoef(ours.hourly_cooling[0], theirs[0].hourly_cooling)[0, 1] > 0.98


def test_the_weather_that_we_write_reads_back(tmp_path):
    given = read_weather("sand-point")
    (tmp_path / "weather.epw").write_text(weather_text(Site(given)), encoding="utf-8")
    read = read_weather(tmp_path / "weather.epw")
    np.testing.assert_allclose(read[2:6], given[2:6], atol=0.5)
    np.testing.assert_allclose(read.sun, given.sun, atol=0.005)
    np.testing.assert_allclose([read.infrared, read.wind_speed], [given.infrared, given.wind_speed], atol=0.6)
    assert (read.elevation, read.time_zone, read.notes) == (given.elevation, -9, ())


@pytest.fixture
def table(empty_folder):
    """As a spreadsheet saves it, with semicolons and decimal commas."""
    designs = np.array([[6.5, 0, 0] * 4, [2.5, 1, 0.5] * 4])
    figures = Room("miami").evaluate(designs)
    rows = [
        [*(f"in:{name}" for name in NAMES), "out:load (minimize)"],
        *np.c_[designs, figures.load].round(2),
    ]
    (empty_folder / "designs.csv").write_text(
        "\n".join(";".join(map(str, row)) for row in rows).replace(".", ","), encoding="utf-8"
    )
    return ["simulate", "shaded-room-front", "designs.csv", "--no-radiance"]


def test_the_command_runs_the_best_row_and_keeps_its_files(table, empty_folder, capsys):
    assert main([*table, "--weather", "miami", "--set", "north_fin=0", "--keep", "kept", "--json"]) == 0
    result = json.loads(capsys.readouterr().out)
    assert list(result["design"].values()) == [2.5, 1, 0, *[2.5, 1, 0.5] * 3]
    load = result["figures"]["load"]
    assert load["ours"] == pytest.approx(load["theirs"], rel=0.1) and load["ours"] != load["theirs"]
    model = empty_folder / "kept" / "room.idf"
    assert model.read_text(encoding="utf-8").count("Shading:Building:Detailed") == 10

    model.write_text("carried on", encoding="utf-8")
    assert main([*table, "--weather", "miami", "--set", "north_fin=0", "--keep", "kept"]) == 1
    assert "room.idf" in capsys.readouterr().err and model.read_text(encoding="utf-8") == "carried on"


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ([], "give the --weather"),
        (["--weather", "miami", "--row", "9"], "rows 2 to 3"),
        (["--weather", "miami", "--set", "roof=1"], "no parameter 'roof'"),
        (["--weather", "miami", "--set", "north_fin=4"], "north_fin"),
    ],
)
def test_the_command_names_what_is_wrong(table, options, cause, capsys):
    assert main([*table, *options]) == 1
    assert cause in capsys.readouterr().err
