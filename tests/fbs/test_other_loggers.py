"""Times, people and actions as other loggers write them."""

from pathlib import Path

import pytest

from design_envs.fbs import read_logs

pytestmark = pytest.mark.usefixtures("empty_folder")


def read(*texts, **options):
    paths = [Path(f"{number}.csv") for number in range(len(texts))]
    for path, text in zip(paths, texts, strict=True):
        path.write_text(text, "utf-8")
    return read_logs(paths, **options)


def actions(*texts, **options):
    logs = read(*texts, **options)
    return ["".join(logs.names[action] for action in own) for own in logs.actions]


def log(column, cells, names="abcde"):
    return f"user,{column},action\n" + "".join(
        f"P,{cell},{name}\n" for cell, name in zip(cells, names, strict=False)
    )


@pytest.mark.parametrize("column", ["created_at", "eventTime", "time:timestamp", "Zeitpunkt"])
def test_stamps_order_a_log_under_any_name(column):
    newest_first = [f"2021-03-01 10:0{minute}:00" for minute in (3, 2, 1)]
    assert actions(log(column, newest_first, "cba")) == ["abc"]
    assert (
        actions(log("due", newest_first))
        == actions(log(column, newest_first), columns={"time": "none"})
        == ["abc"]
    )


def test_summer_time_dates_without_marks_and_milliseconds():
    night = [f"2021-11-07 01:{clock}" for clock in ("40:00 EDT", "50:00 EDT", "10:00 EST", "20:00 EST")]
    assert actions(log("time", night)) == ["abcd"]
    assert actions(log("date", ["28022021", "01032021", "02032021"])) == ["abc"]
    assert actions(log("time", [1614592800000, 1614592900000]), log("time", [1614593800], "c")) == ["abc"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (
            log("time", [f"2021-03-01 {own}" for own in ("11:40", "11:50", "12:30", "01:10", "01:20")]),
            "AM and PM",
        ),
        (
            log("time", [f"{own} 10:00:00" for own in ("Dec 29", "Dec 30", "Dec 31", "Jan 2", "Jan 3")]),
            "no year",
        ),
        (log("step,seconds", ["1,12", "2,3", "3,40", "4,7", "5,22"]), "duration"),
    ],
)
def test_times_that_leave_something_out_are_not_sorted_unasked(text, cause):
    with pytest.raises(ValueError, match=f"{cause}.*--sort rows"):
        read(text)
    assert actions(text, sort="rows") == ["abcde"]


@pytest.mark.parametrize(
    ("texts", "column"),
    [
        (["User,Subject,Action\npc,S1,a\n", "User,Subject,Action\npc,S2,b\n"], "Subject"),
        (["User,Action\nAdministrator,a\n", "User,Action\nAdministrator,b\n"], "none"),
        (["Designer,Designer ID,Action\nLi,1,a\nLi,2,b\n"], "Designer ID"),
    ],
)
def test_people_who_share_a_name_are_not_merged_unasked(texts, column):
    with pytest.raises(ValueError, match=f"(?s)(?=.*--column).*{column}"):
        read(*texts)
    assert actions(*texts, columns={"designer": column}) == ["a", "b"]


@pytest.mark.parametrize("named", [[], ["Delete : Bracket <2>"]])
def test_an_onshape_instance_is_deleted_once(named):
    rows = ["Delete assembly instance", *named, "Add assembly instance"]
    lines = (f"2021-03-01 10:0{5 - minute}:00,P,{row}\n" for minute, row in enumerate(rows))
    logs = read("Event Time,User,Description\n" + "".join(lines))
    assert [logs.names[action].split()[0] for action in logs.actions[0]] == ["Add", "Delete"]


@pytest.mark.parametrize(
    ("name", "stage"),
    [
        ("Add SolarPanel Array", "Formulation"),
        ("Add Parts", "Formulation"),
        ("Change Appearance", "Synthesis"),
        ("Change Cell Numbers", "Synthesis"),
        ("Change Monthly Tilt Angles for All Racks on Selected Foundation", "Synthesis"),
        ("Change Structure Type for All Parabolic Dishs on Selected Foundation", "Synthesis"),
        ("Set Shape for All Parabolic Troughs", "Synthesis"),
        ("SHGC Change for All Windows on Roof", "Synthesis"),
        ("Solar Cell Property Change for All Solar Panels", "Synthesis"),
        ("Temperature Effects Change for Selected Solar Panel", "Synthesis"),
        ("HeliostatAnnualAnalysis", "Analysis"),
        ("PvProjectCost", "Evaluation"),
        ("Remove All Elements of a Container", "Reformulation"),
        ("Remove Multiple Parts", "Reformulation"),
        ("Show Heat Flux Vectors", "Interpretation"),
        ("Change Ground Albedo", "dropped"),
        ("Change Time and Date", "dropped"),
    ],
)
def test_names_from_energy3ds_source_are_coded_and_shown_whole(name, stage):
    tally = str(read(f"user,action\nP,{name}\n").tally("six"))
    assert name in tally and stage in tally
