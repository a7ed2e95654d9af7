import json
import zipfile
from pathlib import Path

import gymnasium
import pytest

from design_agents import make_agent
from design_agents.predictors import load_predictor
from design_benchmarks.cli import main
from design_benchmarks.harness.scoring import Scorer

CLEAN = Path(__file__).with_name("energy3d").joinpath("clean.json").read_text("utf-8")
SECRETS = ("someone", "jsmith", "lovelace", "example.com", "my landlord", "ada@")


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def everything_written(folder):
    for path in filter(Path.is_file, Path(folder).rglob("*")):
        if path.suffix == ".npz":
            with zipfile.ZipFile(path) as archive:
                yield from (archive.read(name).decode("latin-1") for name in archive.namelist())
        else:
            yield path.read_text(encoding="utf-8")


def test_no_login_name_address_or_note_reaches_any_output(capsys):
    Path("logs/jsmith").mkdir(parents=True)
    noted = CLEAN.replace('"Graph Tab": "Basics"', '"Note": "ask "my landlord", "My Landlord": first"')
    Path("logs/jsmith/jsmith-final.json").write_text(noted[:-20])
    rows = ["Tab Lovelace of type ASSEMBLY opened by Ada Lovelace", "Invite ada@example.com"]
    rows += ["Edit : Lovelace 1", "Insert feature : Sketch 1"] * 3
    trail = "".join(f"2021-04-09 23:22:11,ada@example.com,{row}\n" for row in rows)
    Path("logs/lovelace.csv").write_text("Event Time,User,Description\n" + trail + "broken,ada@example.com\n")
    typed = ["Ada Lovelace added a wall", "Add Lovelace", "Left a comment: my landlord", "Edit Wall"] * 2
    Path("logs/typed.csv").write_text("designer,action\n" + "".join(f"zoe,{row}\n" for row in typed))
    Path("logs/scores.csv").write_text("designer,score\njsmith,3\nada@example.com,4\neve@example.com,5\n")
    for options in ([], ["--json"], ["--scheme", "actions"]):
        assert (
            main(
                [
                    "logs",
                    "logs",
                    "--scores",
                    "logs/scores.csv",
                    "--no-networks",
                    "--out",
                    "logs/out",
                    *options,
                ]
            )
            == 0
        )
        text = "".join([*capsys.readouterr(), *everything_written("logs/out")]).lower()
        assert [secret for secret in SECRETS if secret in text] == []
        assert "lost its last record" in text and "was skipped" not in text


def test_a_study_among_its_logs_loses_no_file_and_never_reads_itself(capsys):
    def log(who):
        return "designer,action\n" + f"{who},Add Wall\n{who},Edit Wall\n" * 4

    Path("L/tables").mkdir(parents=True)
    for name in "a", "tables/session2", "tables/transfer":
        Path(f"L/{name}.csv").write_text(log(name))
    command = ["logs", "L", "--no-networks", "--out", "L", "--json"]
    assert main(command) == 1 and "transfer.csv" in capsys.readouterr().err
    Path("L/tables/transfer.csv").rename("L/b.csv")
    results = [(main(command), json.loads(capsys.readouterr().out)) for _ in range(2)]
    assert results[0] == results[1] and len(results[1][1]["designers"]) == 3 and not results[1][1]["notes"]
    assert Path("L/tables/session2.csv").read_text() == log("tables/session2")


def test_rules_for_own_actions_can_be_written_in_a_copy_of_the_coding_table(capsys):
    rows = "".join(f"a,{action}\n" for action in ["Add Wall", "Edit Wall", "Loft", "Ring Lovelace"] * 3)
    Path("log.csv").write_text("designer,action\n" + rows)
    assert main(["logs", "log.csv", "--no-networks", "--show-names", "--out", "first"]) == 0
    coding = Path("first/tables/coding.csv").read_text("utf-8")
    Path("rules.csv").write_text(
        coding.replace("Loft,3,no rule,no rule", "Loft,3,Synthesis,Synthesis"), "utf-8"
    )
    capsys.readouterr()
    assert main(["logs", "log.csv", "--no-networks", "--rules", "rules.csv", "--json"]) == 0
    result = json.loads(capsys.readouterr().out)
    stages = {row["action"]: row["six (rules file)"] for row in result["coding"]}
    assert (stages["Loft"], stages["(other text)"]) == ("Synthesis", "no rule")
    assert result["reading"][0] == "Read 1 table. Designer: designer. Action: action."


def test_the_page_the_tables_and_the_predictor(capsys):
    actions = ["Add Wall", "Edit Wall", "Edit Wall", "BuildingCost", "Camera", "=<b>Juggle</b> [red]"] * 5
    Path("log.csv").write_text(
        "designer,action\n" + "".join(f"{who},{what}\n" for who in "abc" for what in actions)
    )
    assert main(["logs", "log.csv", "--no-networks", "--target", "log.csv", "--show-names"]) == 0
    assert "=<b>Juggle</b> [red]" in capsys.readouterr().out
    assert Path("results/logs/tables/transfer.csv").exists()

    assert main(["logs", "log.csv", "--no-networks", "--json", "--show-names"]) == 0
    result = json.loads(capsys.readouterr().out)
    assert {"action": "Camera", "times": 15, "six": "dropped", "seven": "dropped"} in result["coding"]
    assert next(row["argmax"] for row in result["predictors"] if row["predictor"] == "markov-3") == 1
    assert not Path("results/logs/tables/transfer.csv").exists()
    assert "'=<b>Juggle</b> [red],15,no rule" in Path("results/logs/tables/coding.csv").read_text("utf-8")
    page = Path("results/logs/report.html").read_text(encoding="utf-8")
    assert (
        "<b>Juggle" not in page
        and "&lt;b&gt;Juggle" in page
        and "ROC curves" in page
        and "<script src" not in page
    )
    assert load_predictor("results/logs/predictor.npz").suggest(actions[:3]) == "Evaluation"


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["missing"], "no file or folder missing"),
        (["."], "holds no log"),
        ([".", "--folds", "1"], "folds must be"),
        ([".", "--dates", "first"], "dmy, mdy, ymd"),
    ],
)
def test_bad_input_ends_in_one_line(capsys, arguments, cause):
    assert main(["logs", *arguments]) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert cause in line


def test_the_reproduction_sets_ours_beside_the_papers_and_says_that_the_data_differ(capsys):
    assert main(["reproduce", "fbs", "--no-networks", "--json"]) == 0
    result = json.loads(capsys.readouterr().out)
    row = next(row for row in result["prediction_paper"] if row["predictor"] == "repeat-last")
    assert row["home, paper"] == 0.512 and row["home, synthetic"] == pytest.approx(0.512, abs=0.01)
    assert all(row["synthetic"] is not None for row in result["q_learning_paper"])
    assert "The data differ" in Path("results/fbs.html").read_text(encoding="utf-8")


def test_the_bayes_agent_scores_one_and_the_memoryless_agent_far_less():
    env = gymnasium.make("DesignEnvs/FBSAssist-v0")
    bayes, memoryless = (Scorer(env).score(make_agent(name, env)) for name in ("bayes", "memoryless"))
    assert bayes.score == 1 and memoryless.mean_return == pytest.approx(env.task.memoryless_return(), abs=1.2)
    with pytest.raises(ValueError, match="synthetic designer"):
        make_agent("bayes", gymnasium.make("DesignEnvs/FBSAssist-v0", cohort="home"))
