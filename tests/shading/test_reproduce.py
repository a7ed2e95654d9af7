import json

import numpy as np
import pytest

from design_benchmarks.cli import main
from design_benchmarks.shading.control import best_fixed_setting
from design_envs.shading import Building, true_front
from design_envs.shading.tasks.shading_ga import ShadingGA
from design_envs.tables import read_table


def test_the_command_reports_what_its_table_holds(tmp_path, capsys):
    assert main(["reproduce", "shading", "--seeds", "1", "--json", "--out", str(tmp_path / "page.html")]) == 0
    summary = json.loads(capsys.readouterr().out)
    assert set(summary["written"]) == set(map(str, tmp_path.glob("page*")))
    methods, clusters = summary["methods"], summary["analysis"]["clusters"]
    assert [cluster["name"] for cluster in clusters] == [a + n for a in "ABC" for n in ("", "1", "2", "3")]
    assert summary["analysis"]["designs"] == methods["The paper's NSGA-II"]["distinct_buildings"][0]
    assert {finding["holds"] for finding in summary["findings"]} == {True, False}
    designs, front = read_table(tmp_path / "page-designs.csv"), true_front(Building())
    objectives = np.column_stack(
        [designs.numbers(f"out:{name}") for name in ("thermal_transfer", "cost", "daylight")]
    )
    assert len(designs) == 5000
    assert methods["The paper's NSGA-II"]["hypervolume"][0] == pytest.approx(
        100 * front.hypervolume_share(objectives), abs=1e-3
    )
    assert methods["Our default NSGA-II"]["hypervolume"][0] > methods["Random sampling"]["hypervolume"][0]
    assert len(read_table(tmp_path / "page-front.csv")) == len(front.genes)
    assert "true front" in (tmp_path / "page.html").read_text(encoding="utf-8")


def test_in_one_generation_the_best_setting_explores():
    assert best_fixed_setting(ShadingGA(population=10, horizon=1), [(None, 30)])["mutation_rate"] >= 0.15
