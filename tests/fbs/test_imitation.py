"""The study of imitation: its matrices, its learner, and that its answer follows its figures."""

import dataclasses

import gymnasium
import numpy as np
import pytest

from design_benchmarks.fbs.imitation import report, study, study_imitation
from design_benchmarks.fbs.imitation.learner import N_FEATURES, Reward, learn, play
from design_benchmarks.fbs.imitation.study import DESIGNERS, PLAIN, SHUFFLED, Arm, designers_matrix
from design_envs.fbs.cohort import Cohort
from design_envs.fbs.scheme import BUILT_IN_STAGES


@pytest.fixture(scope="module")
def found(tmp_path_factory):
    moves = ["Add Wall", "Edit Wall", "EnergyAnnualAnalysis", "Cost", "Remove Wall"] * 3
    (logs := tmp_path_factory.mktemp("logs") / "logs.csv").write_text(
        "designer,action\n" + "".join(f"{name},{move}\n" for name in "ab" for move in moves), encoding="utf-8"
    )
    with pytest.MonkeyPatch.context() as patch:
        for name, value in {"TUNING_SEEDS": 1, "TUNING_EPISODES": 20, "TEST_EPISODES": 20}.items():
            patch.setattr(study, name, value)
        return study_imitation(str(logs), seeds=4, episodes=640)


def test_a_users_logs_give_their_matrix_and_a_page(found, tmp_path):
    np.testing.assert_equal(found.matrices["designers"], np.roll(np.eye(4), 1, axis=1))
    assert found.matrices["optimal"][2, 3] > 0.2
    assert found.distance("optimal", "optimal") == 0 < found.distance("optimal", "designers", repeats=False)
    page = report.write(found, tmp_path / "page.html")[0].read_text(encoding="utf-8")
    assert "The mean score in training" in page and "designers are synthetic" not in page


def test_the_seven_stages_have_one_reformulation_and_no_formulation():
    matrix = designers_matrix(Cohort.of([[4, 0, 5, 6, 1]], BUILT_IN_STAGES["seven"]))
    np.testing.assert_allclose(matrix[0], [2 / 3, 1 / 3, 0, 0])
    with pytest.raises(ValueError, match="no designer makes two moves"):
        designers_matrix(Cohort.of([[0, 5, 0, 1]], BUILT_IN_STAGES["six"]))


@pytest.mark.parametrize(
    ("designers", "shuffled", "opening"),
    [(0.2, 0, "Yes"), (0.2, 0.2, "In part"), (-0.2, 0, "No:"), (0, 0.2, "No effect")],
)
def test_the_answer_follows_the_figures(found, designers, shuffled, opening):
    curves = np.linspace(0.5, 0.6, 10)[:, None].repeat(3, axis=1)
    leads = {PLAIN: 0, DESIGNERS: designers, SHUFFLED: shuffled}
    arms = found.arms | {name: Arm(1, curves + lead, {}) for name, lead in leads.items()}
    assert report.answer(dataclasses.replace(found, arms=arms)).startswith(opening)


def test_the_learner_learns_what_it_is_paid_for():
    batch = gymnasium.make_vec("DesignEnvs/FBSDesign-v0", 300, briefs="validation")
    batch.reset(seed=0)
    task, starts = batch.task, batch.episodes.states

    def trained(reward):
        return play(task, starts, learn(task, reward, 0.3, 100, 1, seed=0)[-1], seed=0)

    assert play(task, starts, np.zeros(N_FEATURES), 0)[0] < 0 < 1.5 < trained(Reward(np.zeros((4, 4))))[0]
    for following in 0, 1:  # a Reformulation is followed by another, or by a Synthesis
        bonus = np.zeros((4, 4))
        bonus[0, following] = 1
        protocols = trained(Reward(bonus, of_task=0.0, fades=False))[1]["protocol"]
        assert np.mean(protocols[:, 1] == following) > 0.9
