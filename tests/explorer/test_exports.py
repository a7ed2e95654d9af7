"""Tables as simulation tools export them and people edit them. All figures are invented."""

from pathlib import Path

import numpy as np
import openpyxl
import pytest

from design_benchmarks.cli import main
from design_benchmarks.explorer import explore
from design_envs.parametric import Choice, Problem
from design_envs.tables import write_workbook


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def explored(text, **options):
    Path("t.csv").write_text(text, encoding="utf-8")
    return explore("t.csv", **{"clusters": 1, "subclusters": 1, "archetypes": 0} | options)


def front(found, name="x"):
    return found.population[name][found.population.front].tolist()


def notes(found):
    return " ".join(found.summary()["notes"])


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("feasible", "0,,1,1"),
        ("Feasible", "infeasible,Not feasible,FEASIBLE,feasible"),
        ("out:feasible", "0.00,#N/A,1.00,1.00"),
        ("is_valid", "FALSE,no,TRUE,yes"),
        ("infeasible", "1,x,0,"),
        ("constraint violation", "0.3,,0,-1"),
        ("feasible (1/0)", "0,0,1,1"),
        ("error", "solver diverged,no licence,,none"),
        ("Status", "3 severe errors,Fatal,finished with no errors,ok"),
        ("status", "infeasible,infeasible,optimal,ok"),
        ("Run status", "Failed: no licence,timeout,done,done"),
    ],
)
def test_an_infeasible_or_failed_design_is_never_the_front(name, cells):
    rows = "".join(f"{x},{10 * x},{cell}\n" for x, cell in enumerate(cells.split(","), 1))
    found = explored(f"in:x,out:cost (minimize),{name}\n{rows}")
    assert front(found) == [3] and "Rows" in notes(found)
    found.write_table("again.csv")
    assert front(explore("again.csv", archetypes=0)) == [3]


def test_a_feasible_design_stands_for_its_cluster():
    found = explored("in:x,out:cost,feasible\n1,5,1\n2,6,0\n4,7,1\n")
    assert found["A"].exemplars[0].design["x"] == 1


def test_an_unclear_verdict_names_the_option_that_settles_it():
    text = "in:x,out:cost (minimize),feasible\n1,10,perhaps\n2,20,1\n"
    with pytest.raises(ValueError, match=r"line 2.*'perhaps'.*--ignore 'feasible'"):
        explored(text)
    assert front(explored(text, ignore="feasible")) == [1]


@pytest.mark.parametrize("cell", ["-999", "-999.0", "-9999", "NoData", "failed", "#DIV/0!", "-inf"])
def test_a_missing_output_is_left_out(cell):
    found = explored(f"in:x,out:cost,out:unwired\n1,{cell},-999\n2,5,-999\n3,6,-999\n", minimize="cost")
    assert (front(found), len(found)) == ([2], 2) and "line 2" in notes(found)


def test_a_real_minus_999_stays():
    found = explored("in:x,out:net\n1,-999\n2,-950\n3,-800\n", minimize="net")
    assert front(found) == [1] and "-999 is read as a number" in notes(found)


def test_an_optuna_study_has_the_best_trial_that_optuna_gives():
    optuna = pytest.importorskip("optuna")

    def objective(trial):
        depth = trial.suggest_float("depth", 0, 1)
        trial.report(-5, 0)
        if trial.number % 4 == 1:
            raise optuna.TrialPruned
        return float("nan") if trial.number % 4 == 2 else depth

    sampler = optuna.samplers.TPESampler(seed=0, constraints_func=lambda t: [0.5 - t.params["depth"], -1])
    study = optuna.create_study(sampler=sampler)
    study.optimize(objective, 10)
    frame = study.trials_dataframe()
    assert frame.value.min() == -5 and frame.value[frame.value > 0].min() < 0.5
    for found in (
        explored(frame.to_csv(), minimize="value", ignore="state"),
        explore(frame, minimize="value", archetypes=0),
    ):
        assert front(found, "number") == [str(study.best_trial.number)]
        assert [column.name for column in found.population.having("input")] == ["params_depth"]


@pytest.mark.parametrize(
    "rows",
    [
        "a,1,100\nb,2,110\nc,4,130\nAverage,2.3,113\nStDev,1.5,15\nMin,1,100\nCount,3,3",
        "Mean,2.33,113.33\na,1,100\nb,2,110\nc,4,130",
        "a,1,100\nb,2,110\nLow total,3,210\nc,4,130\nSubtotal,4,130\nGrand Total,7,340",
        "a,1,100\nb,2,110\nc,4,130\n,Std. dev.,15\n,Max,130",
        "a,1,100\nb,2,110\nc,4,130\nAverage,9,9",
        "a,1,100\nb,2,110\nc,4,130\nAverage,2.3,113\nRange,3,30\nCV,0.6,0.1\nBest,1,100",
        "a,1,100\nb,2,110\nc,4,130\n,2.33,113.3\n,1.53,15.3",
        "a,1,100\nname,in:x,out:cost (minimize)\nb,2,110\nc,4,130",
    ],
)
def test_summary_rows_are_no_designs(rows):
    found = explored(f"name,in:x,out:cost (minimize)\n{rows}")
    assert found.population["name"].tolist() == ["a", "b", "c"] and "left out" in notes(found).lower()


@pytest.mark.parametrize("levels", ["Minimum Average Maximum", "none partial total", "min mean max " * 2])
def test_levels_that_are_named_like_summaries_stay(levels):
    rows = "".join(f"{level},{10 + row * row}\n" for row, level in enumerate(levels.split()))
    assert len(explored(f"in:level,out:cost\n{rows}")) == len(levels.split())


def test_a_column_is_named_with_or_without_its_unit():
    text = "Study 4,tower\nx,Cooling[kWh],Carbon (A1),Carbon (C1)\n5,3,1,2\n7,2,2,1\n"
    assert front(explored(text, minimize="cooling")) == [7]
    assert front(explored(text, minimize="carbon(a1)")) == [5]
    with pytest.raises(ValueError, match=r"may be 'Carbon \(A1\)' or 'Carbon \(C1\)'"):
        explored(text, minimize="Carbon")


def test_an_odd_cell_in_a_column_that_nobody_named():
    found = explored(
        "ID,mass,price,carbon\n1.01,20,$4,3\n01.1.2,10-15,€5,1\n2.04,30,$6,2\n", minimize="carbon"
    )
    assert found.summary()["columns"] == {
        "ID": "note",
        "mass": "input",
        "price": "note",
        "carbon": "minimize",
    }
    np.testing.assert_equal(found.population["mass"], [20, np.nan, 30])
    assert "'10-15'" in notes(found) and "'€5'" in notes(found)


def test_cells_with_units_are_numbers():
    column = explored("in:fin,out:load\n0cm,9\n30cm,7\n1.5 m,4\n").population.column("fin")
    assert (column.values.tolist(), column.unit) == ([0, 30, 150], "cm")


@pytest.mark.parametrize(("name", "unit"), [("Orientation", ""), ("turn [deg]", ""), ("turn", "°")])
def test_a_family_that_faces_north_has_its_centroid_there(name, unit):
    rows = "".join(f"{angle}{unit},{angle % 7}\n" for angle in (340, 350, 0, 10, 20))
    text = f"in:{name},out:load\n{rows}"
    assert explored(text)["A"].exemplars[0].ideal[name] == 0
    assert explored(text, linear=name)["A"].exemplars[0].ideal[name] == pytest.approx(144)
    assert explored(text, features=name).summary()["clusters"][0]["ranges"][name] == [340, 20]


def test_a_formula_without_a_value_is_not_a_failed_design():
    write_workbook("b.xlsx", {"Runs": (["in:x", "out:cost"], [[1, 5], [2, 6]])})
    book = openpyxl.load_workbook("b.xlsx")
    book.active["B2"] = "=A2*5"
    book.save("b.xlsx")
    with pytest.raises(ValueError, match=r"row 2.*no stored value"):
        explore("b.xlsx")


def test_the_command_says_how_it_read_the_table(capsys):
    Path("t.csv").write_text("run,azimuth,cost,out:light (maximize)\n1,10,5,1\n2,350,6,2\n")
    assert main(["explore", "t.csv", "--minimize", "cost"]) == 0
    assert capsys.readouterr().out.startswith(
        "Read t.csv. Minimised: cost (--minimize). Maximised: light (by the header). "
        "Inputs: azimuth (since none were named). Only shown: run. Angles: azimuth"
    )


def test_a_row_of_units_is_no_design():
    found = explored("name,in:fin,out:load\n,[m],kWh\na,0.5,9\nb,20cm,7\n")
    assert found.population["fin"].tolist() == [0.5, 0.2] and found.population.column("load").unit == "kWh"


def test_counts_of_things_are_numbers_and_other_large_numbers_no_angles():
    found = explored("in:height,in:rotation speed,out:load\n1 floor,10,9\n2 floors,350,7\n10 floors,90,4\n")
    assert found.population["height"].tolist() == [1, 2, 10]
    assert found.population.column("rotation speed").period is None


def test_a_problems_choices_stay_words():
    problem = Problem({"fin": Choice(["20cm", "40cm"])}, lambda fin: {"load": int(fin[:2])}, {"load": "min"})
    assert front(explored("in:fin,out:load\n20cm,20\n40cm,40\n", model=problem), "fin") == ["20cm"]


def test_spare_outputs_and_repeated_notes_never_stop_the_work():
    found = explored("in:x,out:cost,out:mass,note,note\n1,5,3,a,b\n2,4,3-4,a,c\n3,6,1,a,d\n", minimize="cost")
    assert front(found) == [2] and "'mass' is only shown" in notes(found)


def test_sizes_among_words_are_a_category():
    found = explored("in:fin,out:load\nnone,9\n30cm,7\n60cm,4\n")
    assert found.population["fin"].tolist() == ["none", "30cm", "60cm"]
