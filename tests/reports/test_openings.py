"""The answers with which the other pages open, and the logs' heat map."""

import re

import numpy as np
import pytest

from browser import visit
from design_agents.predictors import load_predictor
from design_benchmarks.cli import main
from design_benchmarks.fbs import Settings, run_study
from design_benchmarks.fbs.studies import plots, report
from design_benchmarks.papers.claims import Claim, verdicts
from design_envs.fbs import read_logs
from design_envs.fbs.cohort import Cohort
from design_envs.tables import read_table, write_csv


def opening(page):
    return re.search(r'</h1>\s*<p class="answer">(.*?)</p>', page.read_text("utf-8"))[1]


def test_a_rare_transition_is_drawn_rare_and_with_its_count():
    # One designer left the first stage only twice, both times for the second. The other never did.
    cohort = Cohort.of([[0, 1, 0, 1], [0] * 76], ["Draw", "Think", "Rest"])
    assert cohort.matrix()[0, 1] == 0.5
    (heat,) = plots.heat_map("", cohort).data
    assert (heat.z[0][1], heat.text[0][1]) == (pytest.approx(2 / 77, abs=1e-4), "0.03<br>(2)")
    assert np.isnan(heat.z[2]).all()


def test_the_logs_page_names_the_best_predictor_and_its_file(tmp_path):
    actions = np.random.default_rng(0).choice(
        ["Add Wall", "Edit Wall", "Remove Wall"], (3, 30), p=[0.7, 0.2, 0.1]
    )
    rows = [(designer, action) for designer, own in enumerate(actions.tolist()) for action in own]
    write_csv(tmp_path / "log.csv", ["designer", "action"], rows)
    study = run_study(read_logs(tmp_path / "log.csv"), settings=Settings(networks=False, realisations=2))
    report.write(study, tmp_path)
    predictors = read_table(tmp_path / "tables" / "predictors.csv")
    best = study.comparison.predictors[predictors.numbers("log_loss").argmin()]["predictor"]
    with visit(tmp_path / "report.html", width=390) as seen:
        said = seen.page.locator("h1 + p").inner_text()
        assert (seen.errors, seen.page.evaluate("document.documentElement.scrollWidth")) == ([], 390)
    assert f"next stage is {best}, with a log-loss of {predictors.numbers('log_loss').min():.3f}" in said
    assert said.endswith(f"{best} was fitted again to all designers, and saved as predictor.npz.")
    assert type(load_predictor(tmp_path / "predictor.npz")) is type(study.best_predictor())
    report.write(study, tmp_path / "alone.html")
    assert "No predictor was saved" in opening(tmp_path / "alone.html")


def test_a_reproduction_names_the_results_that_do_not_hold():
    assert verdicts([Claim("Up", True, ""), Claim("Down", False, "")], "Here")[0] == (
        "Here, 1 of the 2 published results that we check hold. This does not: down."
    )


def test_a_search_and_a_selection_open_with_the_best_design(tmp_path, capsys):
    assert main(["select"]) == 0
    assert re.match(
        r"The best design has .*Vinyl \(Cladding\), at a utility of 0.9473", capsys.readouterr().out
    )
    assert main(["optimize", "cube", "--method", "hill-climbing", "--out", str(tmp_path / "cube.csv")]) == 0
    assert opening(tmp_path / "cube.html").startswith("The best design found has volume 29,791, at ")
