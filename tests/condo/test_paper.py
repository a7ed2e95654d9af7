"""CondoPaper-v0 and its study, against the paper's tables and equations."""

import re
from pathlib import Path

import gymnasium
import numpy as np
import pytest

from design_benchmarks.papers.condo import published
from design_benchmarks.papers.condo.reproduction import SOLVERS, reproduce_condo
from design_envs.condo.sources import edmonton
from design_envs.condo.tasks.condo_paper import collective_impact

PAPER = Path(__file__).parents[3] / "shared" / "papers" / "condo-mdp.txt"
CI = collective_impact(edmonton())


@pytest.fixture(scope="module")
def study():
    return reproduce_condo()


@pytest.mark.skipif(not PAPER.is_file(), reason="needs the paper's text")
def test_the_published_figures_are_transcribed_right():
    rows = [line.split("\t") for line in PAPER.read_text(encoding="utf-8").replace("−", "-").splitlines()]
    table3 = [row for row in rows if len(row) == 8 and row[0] != "State"]
    assert [float(row[-1]) for row in table3] == list(published.COLLECTIVE_IMPACT)
    printed = [[float(re.sub("[,%]", "", cell) or 1) for cell in [*row[2:7], row[1]]] for row in table3]
    assert np.array_equal(printed, edmonton().figures)
    table4 = [row[-14:] for row in rows if len(row) >= 15 and row[0] != "Subset"]
    ours = [published.POLICIES[model][solver] for solver in SOLVERS for model in published.MODELS]
    assert np.transpose(table4).tolist() == ours


def test_equation_16_gives_the_ci_column():
    assert np.abs(CI - published.COLLECTIVE_IMPACT).max() < 0.01


@pytest.mark.parametrize("model", published.MODELS)
def test_policy_iteration_agrees_with_table_4_but_for_four_states(study, model):
    assert study.policies[model]["PI"]["differ"] == [
        "Forced_Air",
        "Brick_Stucco",
        "Stone_Vinyl",
        "Brick_Vinyl",
    ]


def test_pymdptoolbox_finds_the_same_policies(study):
    assert reproduce_condo("mdptoolbox").policies == study.policies


def test_a_large_penalty_and_the_discount_of_rvi_change_nothing(study):
    for model in published.MODELS:
        assert not any(study.discount_changes[model]["RVI"].values())
        penalties = study.reward_changes[model]["penalty"]
        assert penalties[-5] == penalties[-1] == 0 < penalties[0.25]


def test_the_rewards_follow_equations_19_to_23():
    table = gymnasium.make("DesignEnvs/CondoPaper-v0", moves="free").P
    forward, back, back3, swap, end, tar, vinyl = 0, 1, 3, 6, 7, 11, 28

    def close(state, action, *expected):
        return np.allclose(table[state][action], [(*outcome, False) for outcome in expected])

    assert close(1, forward, (0.75, 8, CI[8]), (0.25, 9, CI[9]))
    assert close(tar, back, (0.75, 8, -CI[8]), (0.25, 9, -CI[9]))
    assert close(tar, back3, (1, 0, -CI[tar] - CI[8:10].mean() - CI[1:8].mean()))
    assert close(8, swap, (1, 9, CI[9] - CI[8]))
    assert close(vinyl, end, (1, vinyl, CI[vinyl]))
    for state, action in (vinyl, forward), (0, back), (0, swap), (tar, end), (8, back3):
        assert close(state, action, (1, state, -1))
    assert not any(outcome[3] for row in table.values() for outcomes in row.values() for outcome in outcomes)
