"""The table of interactions, as people save it."""

import numpy as np
import pytest

from design_benchmarks.condo import select
from design_envs.condo import load_catalogue, write_catalogue
from design_envs.condo.tasks.condo import Condo
from design_envs.condo.tasks.condo_synergy import CondoSynergy

HOUSE = """component,option,cost [EUR] (min),energy [kWh] (min)
Heating,Gas,4000,9000
Heating,Pump,12000,2500
Walls,Bare,0,6000
Walls,Wool,11000,1000
"""


@pytest.fixture
def read(tmp_path):
    def read(text):
        (tmp_path / "house.csv").write_text(HOUSE)
        (tmp_path / "pairs.csv").write_text(text, encoding="utf-8")
        return load_catalogue(tmp_path / "house.csv", interactions=tmp_path / "pairs.csv")

    return read


@pytest.mark.parametrize(
    "text",
    [
        "option,other_option,cost,energy\nPump,Wool,-1500.5,3400\nGas,Bare,,200\n",
        "Pairs\n\nOption A;Option B;Energy;COST;Why\nwool;PUMP;3400;-1500,5;size\n;;;;\nGas;Bare;200;-;\n",
        "component,option,other component,other option,cost (min),energy [MWh]\n"
        "Heating,Pump,Walls,Wool,-1500.5,3.4\nWalls,Bare,Heating,Gas,0,+0.2\n",
        "id,option,other option,cost,energy\n1,Pump,Wool,-€1500.50,3.4 MWh\n2,Gas,Bare,,200 kWh\n",
        "option,other option,cost,energy\n,,EUR,MWh\n"
        "Pump,Wool,-1500.5,3.4\nGas,Bare,,0.2\nTotal,,-1500.5,3.6\n",
        "option,other option,cost,energy,area (ignore)\nPump,Wool,-1500.5,3400,5\nGas,Bare,,200,6\n",
    ],
)
def test_each_spelling_gives_the_same_pairs(read, text):
    catalogue = read(text)
    assert catalogue.interactions.tolist() == [[1, 3], [0, 2]]
    np.testing.assert_allclose(catalogue.effects, [[-1500.5, 3400], [0, 200]])


@pytest.mark.parametrize(
    ("rest", "message"),
    [
        ("cost\nPump,Wool,1\nWool,Pump,1\n", "line 3: the pair repeats that of line 2"),
        ("cost\nPump,Gas,1\n", "both options are of one component"),
        ("cost\nPump,Wol,1\n", "did you mean 'wool'"),
        ("enrgy\nPump,Wool,1\n", "did you mean 'energy'"),
        ("energy\nPump,Wool,-10%\n", "it is in %; give the amount that a pair adds, in kWh"),
        ("energy [%]\nPump,Wool,-10\n", "it is in %"),
        ("cost [USD]\nPump,Wool,10\n", "it is in USD"),
        ("energy\nPump,Wool,lots\n", "'lots' is not a number"),
        ("energy\nPump,Wool,#REF!\n", "error value"),
        ("energy,Energy [MWh]\nPump,Wool,1,1\n", "two columns change 'energy'"),
        ("why\nPump,Wool,warm\n", "needs a column for a metric"),
    ],
)
def test_a_doubtful_table_is_refused_by_its_cause(read, rest, message):
    with pytest.raises(ValueError, match=message):
        read(f"option,other option,{rest}")


def test_interactions_are_written_and_read_back(read, tmp_path):
    catalogue = read("option,other option,energy\nPump,Wool,3400\n")
    main, pairs = write_catalogue(catalogue, tmp_path / "out.csv")
    (workbook,) = write_catalogue(catalogue, tmp_path / "out.xlsx")
    for again in load_catalogue(main, interactions=pairs), CondoSynergy(catalogue=workbook).catalogue:
        assert (again.interactions.tolist(), again.effects.tolist()) == ([[1, 3]], [[0, 3400]])
        assert not any("not read" in note for note in again.notes)


@pytest.mark.parametrize("user", [select, Condo])
def test_what_only_adds_figures_up_refuses_interactions(read, user):
    with pytest.raises(ValueError, match="cannot count this catalogue's interactions"):
        user(read("option,other option,energy\nPump,Wool,3400\n"))
