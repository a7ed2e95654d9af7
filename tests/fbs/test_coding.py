from dataclasses import replace

import numpy as np
import pytest

from design_envs.fbs.cohort import Cohort
from design_envs.fbs.logs import Logs
from design_envs.fbs.readers import read_logs
from design_envs.fbs.readers.onshape import action_name
from design_envs.fbs.scheme import BUILT_IN_RULES, built_in_scheme
from design_envs.fbs.synthetic import synthetic_logs


def logs_of(*actions):
    names = tuple(dict.fromkeys(actions))
    return Logs(("D01",), names, (np.array([names.index(action) for action in actions]),), np.array([np.nan]))


@pytest.mark.parametrize(
    ("actions", "six", "seven"),
    [
        ("Add Wall|Paste Window|ADD RACK|add_roof|Formulation", "Formulation", "Formulation"),
        ("Add Tree|Add Maple", "dropped", "Formulation"),
        (
            "Edit Roof|Move Building|Resize Building|Rotate Rack|Set Size for Selected Window",
            "Synthesis",
            "Synthesis",
        ),
        (
            "Choose Size for All Solar Panels|Change Tilt Angle|Color Change for Selected Part",
            "Synthesis",
            "Synthesis",
        ),
        ("EnergyAnnualAnalysis|PvDailyAnalysis|Graph Tab: Energy|Graph Tab: Output", "Analysis", "Analysis"),
        ("BuildingCost|PvProjectCost|Graph Tab: Cost", "Evaluation", "Evaluation"),
        ("Remove Wall|Remove All Windows|Delete Door", "Reformulation", "Reformulation 1"),
        (
            "Remove HipRoof|Remove SolarPanel|Remove All Solar Panels|Remove Rack",
            "Reformulation",
            "Reformulation 2",
        ),
        ("Remove Tree|Remove Foundation", "Reformulation", "Reformulation 3"),
        ("Show Shadow|Show Heliodon|Animate Sun", "Interpretation", "dropped"),
        (
            "Camera|Top View|Save|Note|Undo|Change Date|Change Time|Change City|Graph Tab: Basics",
            "dropped",
            "dropped",
        ),
        ("Move|Convert to Gable|Type Change of Wall|Thermostat Adjustment", "Synthesis", "Synthesis"),
        ("WindowOptimizer|SolarPanelTiltAngleOptimizer", "Analysis", "Analysis"),
        ("Sun Beam", "Interpretation", "dropped"),
        ("Lock|Lock Edit Points|Environment Change|Theme Change|Change Ground Albedo", "dropped", "dropped"),
        ("Address book|Settings|Juggle", "no rule", "no rule"),
    ],
)
def test_the_built_in_rules(actions, six, seven):
    for name, expected in (("six", six), ("seven", seven)):
        scheme = built_in_scheme(name)
        assert {scheme.outcome(scheme.code(action)) for action in actions.split("|")} == {expected}


def test_the_tally_counts_what_was_dropped_and_what_matched_no_rule():
    tally = logs_of("Camera", "Add Wall", "Camera", "Juggle", "Camera", "Juggle").tally("six")
    assert tally == [("Camera", 3, "dropped"), ("(other text)", 2, "no rule"), ("Add Wall", 1, "Formulation")]


def test_a_users_rules_apply_in_order_and_only_the_star_is_special(tmp_path):
    (tmp_path / "rules.csv").write_text(
        "My scheme;\nAction;Stage\nline [a]?;Drop\nline*;Draw\narc;DRAW\n*;Think\n"
    )
    cohort = logs_of("Line [a]?", "Line a", "ARC", "arcade").code(tmp_path / "rules.csv")
    assert (cohort.stages, cohort.sequences[0].tolist()) == (("Draw", "Think"), [0, 0, 1])


def test_a_copy_of_the_built_in_rules_serves_both_schemes():
    logs = synthetic_logs()
    for name in ("six", "seven"):
        assert [row.outcome for row in logs.tally(logs.scheme(BUILT_IN_RULES, name))] == [
            row.outcome for row in logs.tally(name)
        ]


def test_unknown_actions_get_advice_and_can_be_their_own_stages():
    logs = logs_of("sketch", "think", "sketch")
    with pytest.raises(ValueError, match=r"No rule matches 3 logged actions.*--show-names.*rules file"):
        logs.code()
    with pytest.raises(ValueError, match="No rule matches 'sketch', 'think'"):
        replace(logs, show_names=True).code()
    assert logs.code("actions").sequences[0].tolist() == [0, 1, 0]


def test_the_average_matrix_gives_each_designer_one_vote_on_each_row_they_used():
    cohort = Cohort.of([[0] * 9 + [1], [0, 1, 0]], "abc")
    np.testing.assert_allclose(cohort.matrix(), [[4 / 9, 5 / 9, 0], [1, 0, 0], [1 / 3] * 3])


@pytest.mark.parametrize(
    ("name", "figures"), [("home", (52, 17_510, 89, 629)), ("campus", (45, 102_855, 414, 7_231))]
)
@pytest.mark.parametrize("seed", [0, 1])
def test_the_synthetic_cohorts_have_the_papers_sizes(name, figures, seed):
    lengths = synthetic_logs(name, seed).code("six").lengths()
    assert (len(lengths), lengths.sum(), lengths.min(), lengths.max()) == figures


def test_the_synthetic_cohorts_repeat_as_often_as_the_papers_designers():
    home, parking = (synthetic_logs(name).code("seven") for name in ("home", "parking"))
    assert (round(home.repeat_share(), 3), round(parking.repeat_share(), 3)) == (0.512, 0.593)
    assert parking.lengths().mean() == 350


def test_a_synthetic_cohort_is_still_called_synthetic_after_a_trip_through_a_file(tmp_path):
    original = synthetic_logs()
    original.write(tmp_path / "copy.csv")
    copy = read_logs(tmp_path / "copy.csv")
    assert copy.synthetic and "synthetic" in copy.title
    np.testing.assert_equal(copy.code().sequences, original.code().sequences)
    np.testing.assert_equal(copy.scores, original.scores)


def test_onshape_counts_an_instance_both_ways_and_not_its_tabs_or_rollback_bar():
    rows = {
        "Move : Rollback bar": "dropped",
        "Insert tab : Part Studio 2": "dropped",
        "Create folder : Wall": "dropped",
        "Add assembly instance": "Formulation",
        "Delete assembly instance": "Reformulation",
        "Move : Extrude 1": "Synthesis",
    }
    six = built_in_scheme("six")
    assert {row: six.outcome(six.code(action_name(row))) for row in rows} == rows


def test_a_text_is_shown_only_if_a_rule_accounts_for_all_of_it(tmp_path):
    labels = {
        "Remove HipRoof": "Remove HipRoof",
        "U-Factor Change for Whole Building": "U-Factor Change for Whole Building",
        "Add Linden": "Add Linden",
        "Add Anna to the team": "Add …",
        "Share with Linden": "Share…",
        "Edit 555 0199": "Edit …",
        "Remove Berg's wall": "Remove …Wall…",
        "Cole asked about the cost": "…Cost",
        "Anna Berg added a wall": "(other text)",
    }
    assert logs_of(*labels).labels() == list(labels.values())
    (tmp_path / "rules.csv").write_text("action,stage\nLoft rail,Make\nSweep2 *,Make\n*,Think\n")
    own = logs_of("LOFT RAIL", "Sweep2 wall", "Sweep2 for Anna", "Anna", "Add Wall")
    assert own.labels(tmp_path / "rules.csv") == [
        "LOFT RAIL",
        "Sweep2 wall",
        "Sweep2 …",
        "(other text)",
        "Add Wall",
    ]


def test_written_logs_hold_no_private_text_and_code_alike(tmp_path):
    logs = logs_of("Add Anna", "Add Berg", "Cole left", "Remove Anna's wall", "Edit Wall")
    logs.write(tmp_path / "copy.csv")
    assert not any(name in (tmp_path / "copy.csv").read_text("utf-8") for name in ("Anna", "Berg", "Cole"))
    copy = read_logs(tmp_path / "copy.csv")
    assert len(copy.names) == 5 and copy.code().sequences[0].tolist() == [0, 0, 4, 1]
