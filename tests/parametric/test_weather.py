from pathlib import Path

import numpy as np
import pvlib
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from design_envs.weather import BUILT_IN, read_weather
from design_envs.weather.built_in import from_source

SAMPLES = Path(__file__).parents[3] / "shared" / "samples" / "weather"
SOURCE = read_weather("greensboro")
PLACE = "LOCATION,Greensboro,NC,USA,TMY3,723170,36.1,-79.95,-5.0,273.0"
NOON_1_JULY = 181 * 24 + 12


def year():
    days = np.arange("2001-01-01", "2002-01-01", dtype="datetime64[D]").repeat(24).tolist()
    hours = zip(days, *(values.tolist() for values in SOURCE[2:6]), strict=True)
    return [
        [1990 + day.month, day.month, day.day, hour % 24 + 1, 0, "?9", heat, *[9] * 6, *sun, 999999, 9999]
        for hour, (day, heat, *sun) in enumerate(hours)
    ]


def text_of(rows, place=PLACE):
    header = [place, 'COMMENTS 1,"Für alle, never closed', "DATA PERIODS,1,1,Data,Sunday, 1/ 1,12/31"]
    return "\n".join([*header, *(",".join(map(str, row)) for row in rows), ""])


@pytest.fixture
def read(tmp_path):
    def read(text, encoding="utf-8"):
        (tmp_path / "site.epw").write_bytes(text.encode(encoding))
        return read_weather(tmp_path / "site.epw")

    return read


def leap(rows):
    return [*rows[: 59 * 24], *([2004, 2, 29, *row[3:]] for row in rows[:24]), *rows[59 * 24 :]]


VARIANTS = {
    "latin-1": lambda: (text_of(year()), "latin-1"),
    "crlf, mark and blank lines": lambda: (text_of(year()).replace("\n", "\r\n\r\n"), "utf-8-sig"),
    "leap year": lambda: (text_of(leap(year())),),
    "extra fields": lambda: (text_of(year(), PLACE.replace("boro", "boro, Piedmont") + ",x,1,"),),
    "spreadsheet": lambda: (text_of(year()).lower().replace(",", ";").replace(".", ","),),
    "half hours": lambda: (text_of([row for row in year() for _ in range(2)]),),
    "decimal dates": lambda: (text_of([[*map(float, row[:4]), *row[4:]] for row in year()]),),
}


@pytest.mark.parametrize("variant", VARIANTS)
def test_files_as_people_save_them_read_alike(read, variant):
    climate = read(*VARIANTS[variant]())
    assert_array_equal(climate[2:6], SOURCE[2:6])
    assert_allclose(climate.sun, SOURCE.sun, atol=1e-5)
    assert (climate.filled, climate.latitude) == (0, 36.1)


@pytest.mark.parametrize("code", [9999, 999999, "", -999])
def test_a_missing_value_is_estimated_and_never_used(read, code):
    rows = year()
    for day, fields in enumerate([[13], [14], [15], [14, 15], [13, 14, 15]]):
        for field in fields:
            rows[NOON_1_JULY + 24 * day][field] = rows[24 * day][field] = code
    rows[NOON_1_JULY][6] = 99.9
    climate = read(text_of(rows))
    assert climate.filled == 17
    assert climate.temperature[NOON_1_JULY] == pytest.approx(SOURCE.temperature[NOON_1_JULY], abs=6)
    assert np.min(climate[3:6]) >= 0 and np.max(climate[3:6]) < 1100
    assert_allclose(np.sum(climate[3:6], axis=1), np.sum(SOURCE[3:6], axis=1), rtol=1e-3)
    assert climate.global_horizontal[NOON_1_JULY] == pytest.approx(SOURCE[3][NOON_1_JULY], rel=0.03)


def test_files_that_cannot_be_trusted_name_the_cause(read):
    rows = year()
    gap = [[*row[:6], 99.9, *row[7:]] if row[1] == 3 else row for row in rows]
    for text, cause in [
        ("a,b\n1,2\n", "no LOCATION"),
        (text_of(rows[:-24]), "0 rows for hour 1 of 31 December"),
        (text_of(gap), "temperature on more than 14 days"),
        (text_of([[*row[:13], 9999, 9999, 9999] for row in rows]), "lacks the global radiation"),
        (text_of(rows, PLACE.replace("-79", "79")), "sunshine at night"),
        (text_of([*rows[:5], rows[5][:9]]), "line 9 has 9 fields"),
    ]:
        with pytest.raises(ValueError, match=cause):
            read(text)
    with pytest.raises(ValueError, match="neither a file nor one of greensboro"):
        read_weather("atlantis")


@pytest.mark.parametrize("name", BUILT_IN)
def test_built_in_climates_equal_their_sources_and_the_sun_fits_their_hours(name):
    shipped, source = read_weather(name), from_source(name)
    assert_array_equal(shipped[2:6], source[2:6])
    assert_allclose(shipped.sun, source.sun, atol=1e-5)

    def misfit(sun):
        return abs(shipped[5] + shipped[4] * sun[:, 2].clip(0) - shipped[3]).mean()

    assert misfit(shipped.sun) < min(misfit((shipped.sun + np.roll(shipped.sun, h, 0)) / 2) for h in (-1, 1))


@pytest.mark.skipif(not SAMPLES.is_dir(), reason="the sample files are not here")
@pytest.mark.parametrize(
    ("name", "total", "note"),
    [
        ("singapore", 1787, "clock is 30 minutes behind"),
        ("chicago", 1407, None),
        ("denver", None, None),
        ("mannheim", None, "clock is 26 minutes behind"),
    ],
)
def test_real_files_agree_with_pvlib(name, total, note):
    climate = read_weather(SAMPLES / f"{name}.epw")
    with (SAMPLES / f"{name}.epw").open(encoding="latin-1") as file:
        table, place = pvlib.iotools.read_epw(file)
    assert note in climate.notes[0] if note else not climate.notes
    if name == "mannheim":
        table["dni"] = (
            climate.direct_normal
        )  # the file keeps solar time, and its beam was derived by the clock
        east, west, *_ = on_walls(climate)
        assert abs(east / west - 1) < 0.03
        assert not climate.direct_normal[climate.sun[:, 2] < -0.15].any()
    assert_array_equal(climate[2:6], table[["temp_air", "ghi", "dni", "dhi"]].T)
    assert climate.latitude == place["latitude"]
    assert total in (None, round(climate.global_horizontal.sum() / 1000))


def on_walls(climate):
    """The yearly beam on the east, west, north and south walls, and half of an even sky."""
    facing = climate.sun @ np.array([[1, -1, 0, 0], [0, 0, 1, -1], [0, 0, 0, 0]])
    beam = climate.direct_normal * (climate.sun[:, 2] > 0)
    return (
        beam @ facing.clip(0) + (climate.diffuse_horizontal.sum() + 0.2 * climate.global_horizontal.sum()) / 2
    )


def shifted(hours, rows=None):
    """Rows that hold the radiation of `hours` later, interpolated as a converter would."""
    rows, every = rows or year(), np.arange(8760)
    for field in 13, 14, 15:
        values = np.interp(every + hours, every, [row[field] for row in rows], period=8760)
        for row, value in zip(rows, values.round(), strict=True):
            row[field] = value
    return rows


@pytest.mark.parametrize("hours", [-2, -1.3, -0.5, 0.15, 0.5, 1, 1.75])
def test_a_clock_that_is_off_leaves_each_wall_its_sun(read, hours):
    other_zone = text_of(year(), PLACE.replace("-5.0", str(hours - 5)))
    for climate in read(other_zone), read(text_of(shifted(hours))):
        assert_allclose(on_walls(climate), on_walls(SOURCE), rtol=0.03)
        assert "its clock is" in climate.notes[0]


def test_a_clock_is_set_without_the_beam_in_utc_and_in_summer_time(read):
    only_global = [[*row[:14], 9999, 9999] for row in year()]
    right = on_walls(read(text_of(only_global)))
    assert_allclose(on_walls(read(text_of(shifted(1, only_global)))), right, rtol=0.03)
    assert_array_equal(read(text_of(shifted(-5)))[3:6], SOURCE[3:6])
    summer = read(text_of([*year()[: 84 * 24], *shifted(-1)[84 * 24 : 300 * 24], *year()[300 * 24 :]]))
    assert_allclose(on_walls(summer), on_walls(SOURCE), rtol=0.03)
    assert "depending on the month" in summer.notes[0]


@pytest.mark.parametrize(("zone", "said"), [(0, "319 minutes ahead"), (-5, "19 minutes ahead")])
def test_the_offset_that_pvgis_declares_is_taken_and_told_once(read, caplog, zone, said):
    text = text_of(shifted(-5 - zone - 0.32)).replace(
        "DATA", "COMMENTS 2,Irradiance Time Offset (h):-0.82\nDATA"
    )
    read(text)
    assert_allclose(on_walls(read(text)), on_walls(SOURCE), rtol=0.03)
    (message,) = caplog.messages
    assert message.startswith(f"Read site.epw. By its header's time offset, its clock is {said}")


def test_a_beam_at_night_is_cleared_and_counted(read):
    climate = read(text_of([[*row[:14], 300, *row[15:]] if row[3] == 3 else row for row in year()]))
    assert_array_equal(climate[2:6], SOURCE[2:6])
    assert (climate.filled, climate.notes) == (
        365,
        ("Hours of the night whose direct sun was set to 0: 365.",),
    )


@pytest.mark.parametrize("hours", [-2, 1])
def test_a_beam_that_was_derived_by_the_wrong_clock_is_derived_again(read, hours):
    rows = shifted(hours)
    for row, height in zip(rows, SOURCE.sun[:, 2], strict=True):
        row[14] = min(round(max(row[13] - row[15], 0) / height), 1300) if height > 0.05 else 0
    climate = read(text_of(rows))
    assert_allclose(on_walls(climate), on_walls(SOURCE), rtol=0.03)
    assert "derived from the other two" in climate.notes[1]
