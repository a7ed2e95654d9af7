import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from design_envs.fbs.readers import read_logs
from design_envs.fbs.readers.energy3d import parse_energy3d
from design_envs.fbs.readers.trail import NotALogError

SAMPLES = Path(__file__).with_name("energy3d")
CLEAN = (SAMPLES / "clean.json").read_bytes()
SIX = ["Formulation", "Synthesis", "Synthesis", "Interpretation", "Evaluation", "Analysis", "Reformulation"]
seeded = settings(derandomize=True, deadline=None, max_examples=400, database=None)


def names(data):
    reading = parse_energy3d(data)
    return [reading.names[action] for trail in reading.trails for action in trail.actions]


def log(*records, time="2021-03-04 10:00:00"):
    rows = (f'{{"Timestamp": "{time}", "File": "a.ng3", {record}}}' for record in records)
    return ('{\n"Activities": [\n' + ",\n".join(rows) + "]\n}").encode()


def save(path, data):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(data)


@pytest.mark.parametrize("file", sorted({path.name for path in SAMPLES.glob("*.json")} - {"empty.json"}))
def test_each_common_fault_reads_as_the_clean_log(file):
    cohort = read_logs(SAMPLES / file).code("six")
    assert [cohort.stages[stage] for stage in cohort.sequences[0]] == SIX


def test_a_cut_log_loses_its_last_record_and_says_so():
    reading = parse_energy3d((SAMPLES / "cut-mid-record.json").read_bytes())
    assert reading.losses == ["lost its last record (line 13)"]
    assert names((SAMPLES / "cut-mid-record.json").read_bytes()) == names(CLEAN)[:-1]
    assert parse_energy3d(CLEAN).losses == []


def test_an_empty_log_does_not_stop_a_folder():
    logs = read_logs(SAMPLES, show_names=True)
    assert logs.code("six").lengths().tolist() == [7 * 7]
    assert any("empty.json" in note and "is empty" in note for note in logs.notes)
    with pytest.raises(ValueError, match="is empty"):
        read_logs(SAMPLES / "empty.json")


values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text() | st.just('{"Timestamp": "x", "Add Wall": 1}'),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(["Add Wall", "}"]), inner),
    max_leaves=6,
)
records = st.dictionaries(st.sampled_from(["Add Wall", "Note", "Camera", "Edit Roof"]), values, min_size=1)


@settings(seeded, max_examples=150)
@given(st.lists(records, max_size=5), st.sampled_from([None, 2]), st.booleans())
def test_sound_json_reads_as_a_json_parser_reads_it(activities, indent, sort_keys):
    whole = {
        "Version": "8.7.5",
        "Activities": [{"Timestamp": "2021-03-04 10:00:00", "File": "a", **row} for row in activities],
    }
    data = json.dumps(whole, indent=indent, sort_keys=sort_keys, ensure_ascii=False).encode()
    expected = [
        key for row in json.loads(data)["Activities"] for key in row if key not in ("Timestamp", "File")
    ]
    assert names(data) == expected
    assert parse_energy3d(data).losses == []


def test_a_cut_at_any_byte_keeps_just_the_whole_records_and_is_reported():
    text = CLEAN.decode()
    starts = [place for place in range(len(text)) if text.startswith('{"Timestamp"', place)]
    ends = [json.JSONDecoder().raw_decode(text, start)[1] for start in starts]
    for cut in range(len(CLEAN)):
        assert names(CLEAN[:cut]) == names(CLEAN)[: sum(end <= cut for end in ends)], cut
        assert parse_energy3d(CLEAN[:cut]).losses, cut


junk = st.binary(max_size=12) | st.sampled_from([b'"', b"{", b"}", b"\\", b"\0" * 40, b'{"Timestamp"', b'":'])
damage = st.tuples(st.integers(0, len(CLEAN)), st.integers(0, 80), junk)


@seeded
@given(st.lists(damage, min_size=1, max_size=6))
def test_damage_never_crashes_the_reader_and_costs_only_the_records_it_touches(blows):
    data = CLEAN
    for start, length, filling in blows:
        data = data[:start] + filling + data[start + length :]
    try:
        found = names(data)
    except NotALogError:
        assert b'{"Timestamp"' not in data
        return
    records = [b'{"Timestamp"' + part.rstrip(b",\n]") for part in CLEAN[:-3].split(b'{"Timestamp"')[1:]]
    untouched = [name for name, record in zip(names(CLEAN), records, strict=True) if record in data]
    remaining = iter(found)
    assert all(name in remaining for name in untouched)
    assert not any("someone" in name for name in found)


@pytest.mark.parametrize(
    "note", ['I told "Ada", "Ada Secret": fine', "a } brace", 'one " quote', "two\nlines", "ends in \\"]
)
def test_a_note_is_never_taken_for_an_action(note):
    assert names(log('"Add Wall": 1', f'"Note": "{note}"', '"Edit Wall": 1')) == [
        "Add Wall",
        "Note",
        "Edit Wall",
    ]


def test_missing_values_and_stray_commas_lose_nothing():
    data = log('"EnergyAnnualAnalysis": ', '"Add Wall": {"ID": 1,, },', '"PvDailyAnalysis": {"Hourly": ]}')
    assert names(data) == ["EnergyAnnualAnalysis", "Add Wall", "PvDailyAnalysis"]


def test_zeros_left_by_a_crash_are_reported():
    start = CLEAN.index(b'{"Timestamp": "2021-03-04 10:00:02"')
    data = CLEAN[:start] + b"\0" * 60 + CLEAN[start + 60 :]
    assert parse_energy3d(data).losses == ["lost 1 record (line 4)"]


def test_old_logs_have_several_keys_a_record_and_trees_by_species(tmp_path):
    old = log('"Add Oak": {}, "Heliodon": true, "Camera": {}', '"Shadow": true, "Edit Wall": {}', '"Cost": 1')
    save(tmp_path / "a" / "1.json", old)
    logs = read_logs(tmp_path)
    assert logs.code("seven").sequences[0].tolist() == [0, 1, 3]
    assert logs.code("six").sequences[0].tolist() == [1, 3]


def test_a_folder_is_a_person_whose_launches_are_put_in_order(tmp_path):
    save(tmp_path / "ada/Energy3D/log/b.json", log('"Add Wall": 1', time="2021-03-04 09:00:00"))
    save(tmp_path / "ada/Energy3D/log/a.json", log('"Edit Wall": 1', '"BuildingCost": 1'))
    save(tmp_path / "ada/Energy3D/log/house.ng3", b"\xac\xed")
    save(tmp_path / "ada/._a.json", b"\0\5")
    for session in ("monday", "tuesday"):
        save(tmp_path / session / "laptop/1.json", CLEAN)
    save(tmp_path / "settings.json", b'{"theme": "dark"}')
    logs = read_logs([tmp_path, tmp_path / "ada"], show_names=True)
    assert logs.designers == ("ada", "monday/laptop", "tuesday/laptop")
    assert logs.code().sequences[0].tolist() == [0, 1, 3]
    assert len(logs.notes) == 1 and "settings.json was skipped" in logs.notes[0]
    assert len(read_logs(SAMPLES, per_file=True).designers) == 7


@pytest.mark.parametrize("total", ["-12345.5", "-12,345.5", "-12345,5", "-12.345,5"])
def test_the_score_is_equation_five_on_the_last_full_year_and_cost(tmp_path, total):
    def year(months, net):
        return f'"EnergyAnnualAnalysis": {{"Months": {months}, "Net": {{"Monthly": [1]\n, "Total": {net}}}}}'

    costs = '"BuildingCost": [{"Foundation": 1, "Amount": 1.0E5}, {"Foundation": 2, "Amount": 60000.0}]'
    save(
        tmp_path / "a/1.json",
        log(year(12, 5), '"BuildingCost": {"Amount": 5}', year(12, total), costs, year(3, 9)),
    )
    shutil.copytree(SAMPLES, tmp_path / "b")
    np.testing.assert_allclose(read_logs(tmp_path).scores, [200_000 * 12_345.5 / 160_000, np.nan])


def test_the_panels_yield_does_not_replace_a_houses_net_energy(tmp_path):
    house = '"EnergyAnnualAnalysis": {"Months": 12, "Net": {"Total": 5000}}'
    panels = '"PvAnnualAnalysis": {"Months": 12, "Panel": "All", "Solar": {"Total": 8000}}'
    cost = '"BuildingCost": {"Amount": 100}'
    reading = parse_energy3d(log(house, panels))
    assert (reading.building_energy, reading.panel_yield) == (-5000, 8000)
    save(tmp_path / "a/1.json", log(house, cost))
    save(tmp_path / "a/2.json", log(panels, time="2021-03-05 10:00:00"))
    save(tmp_path / "b/1.json", log(panels, cost))
    mixed = read_logs(tmp_path, budget=100)
    np.testing.assert_equal(mixed.scores, [-5000, np.nan])
    assert "lack the building's net energy: 1" in mixed.notes[0]
    assert read_logs(tmp_path / "b", budget=100).scores.tolist() == [8000]


def test_a_large_log_reads_as_a_small_one(tmp_path):
    data = log(*['"Add Wall": 1', '"Edit Wall": 1'] * 10_000)[:-12]
    save(tmp_path / "a/1.json", data)
    logs = read_logs(tmp_path)
    assert [logs.names[action] for action in logs.actions[0]] == names(data)
    assert "lost its last record (line 20002)" in logs.notes[0]
