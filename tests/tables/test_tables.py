import datetime
import math
import re
import zipfile

import numpy as np
import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from design_envs.tables import NoHeaderError, delimited, parse_number, read_table, write_csv


@pytest.fixture
def saved(tmp_path):
    def save(text, *arguments, encoding="utf-8", **options):
        path = tmp_path / "table.csv"
        path.write_bytes(text.encode(encoding))
        return read_table(path, *arguments, **options)

    return save


@pytest.mark.parametrize("header", [None, ["name", "Unit cost"]])
@pytest.mark.parametrize(
    "text",
    [
        "name,unit_cost\n007,1200.5\nb,-3\n",
        "\ufeffName;Unit Cost\r\n007;1.200,5\r\n\r\n;\r\nb;−3",
        "Prices\n\nNAME\tUNIT COST\t\n007\t1 200,5 €\t\nb\t(3)\t\n",
        'sep=,\nname, unit cost\r"007" , "$1,200.50"\r  \rb, -$3\r',
        "Prices, by supplier\nunit cost;name\n1200,5;007\n3-;b\n",
    ],
)
def test_ways_of_saving_give_one_table(saved, text, header):
    table = saved(text, header)
    assert table.text("name") == ["007", "b"]
    assert table.numbers("unit cost").tolist() == [1200.5, -3]


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("a;b\n1,234;1\n2,5;1", [1.234, 2.5]),
        ("a;b\n1,234;0.5\n2;1", [1234, 2]),
        ("a;b\n1.234;0,5\n2;1", [1234, 2]),
        ("a,b\n1.234,1\n2,1", [1.234, 2]),
        ('a,b\n1.234,"0,5"\n2,1', [1234, 2]),
        ("a;b\n0,234;1\n12'345;1", [0.234, 12345]),
        ("a;b\n16%;1\n0;1\n−7 %;1", [0.16, 0, -0.07]),
        ("a;b\n1,23,456;1\n1,5E3;1", [123456, 1500]),
    ],
)
def test_numbers(saved, text, values):
    assert saved(text).numbers("a").tolist() == values


@pytest.mark.parametrize(
    ("cell", "message"),
    [
        ("1,234", "'1,234' may be 1234 or 1.2340"),
        ("1.234", "'1.234' may be 1234 or 1.2340"),
        ("1,000", "'1,000' may be 1000 or 1;"),
        ("", "the cell is empty"),
        ("nan", "'nan' is not a number"),
        ("1e999", "'1e999' is not a number"),
        ("10²", "'10²' is not a number"),
        ("1_0", "'1_0' is not a number"),
        ("1,2,3", "'1,2,3' is not a number"),
        ("5th", "'5th' is not a number"),
    ],
)
def test_a_doubtful_number_is_named_with_its_line(saved, cell, message):
    with pytest.raises(ValueError, match=f"line 4, column 'a': {message}"):
        saved(f"a;b\n1;x\n\n{cell};y\n").numbers("a")


@pytest.mark.parametrize("cells", ["5%;x\n5;x", "5 kg;x\n5;x", "5 kg;x\n5 m;x", "$5;x\n€5;x"])
def test_mixed_units_are_refused(saved, cells):
    with pytest.raises(ValueError, match=r"line 3.*one unit"):
        saved(f"a;b\n{cells}").numbers("a")


def test_options_for_missing_numbers_the_decimal_mark_and_privacy(saved):
    np.testing.assert_equal(saved("a;b\n;x\nn/a;x\n1,5;x").numbers("a", missing=True), [math.nan] * 2 + [1.5])
    assert saved("a;b\n1,234;x", decimal=",").numbers("a") == [1.234]
    with pytest.raises(ValueError, match=r"line 2, column 2: the cell is not a number$"):
        saved("a,b\n1,secret", private=True).numbers("b")


def test_damaged_rows_are_errors_or_skipped(saved):
    text = ',who,what\n1,a,"two\nlines"\n2,"b,open\n3,c,x\n4,d,x,extra\n5,e\n6,f,"x"\n'
    with pytest.raises(ValueError, match="line 4: a quote"):
        saved(text, ["who"])
    with pytest.raises(ValueError, match="line 2: 3 cells under a header of 2"):
        saved("a,b\n1,2,5\n", ["a"])
    table = saved(text, ["who"], lenient=True)
    assert table.names == ("", "who", "what")
    assert table.text("what") == ["two\nlines", "x", "x"]
    assert (table.lines.tolist(), table.skipped) == ([2, 5, 8], (4, 6, 7))


def test_unreadable_files_name_the_cause(saved, tmp_path, monkeypatch):
    with pytest.raises(ValueError, match="is empty"):
        saved("\n")
    with pytest.raises(NoHeaderError, match="columns 'c'"):
        saved("a,b\n1,2", ["c"])
    with pytest.raises(ValueError, match="not UTF-8"):
        saved("a,b\né,2", encoding="cp1252")
    with pytest.raises(ValueError, match="two columns"):
        saved("a,A\n1,2").text("a")
    (tmp_path / "broken.xlsx").write_text("a,b")
    with pytest.raises(ValueError, match="cannot be read as a workbook"):
        read_table(tmp_path / "broken.xlsx")
    monkeypatch.setattr(delimited, "MAX_CELLS", 5)
    with pytest.raises(ValueError, match="or 5 cells"):
        saved("a,b\n" + "1,2\n" * 3)


def test_a_workbook(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Notes"])
    book.create_sheet("Empty")
    sheet = book.create_sheet("Data")
    sheet["B3"] = "Title"
    sheet.append([None, "Name", "Cost", "When"])
    sheet.append([None, "007", 1.234, datetime.datetime(2024, 1, 2)])
    sheet.append([])
    sheet.append([None, 12, "2,5", datetime.datetime(2024, 1, 2, 3, 4, 5)])
    book.save(tmp_path / "book.XLSX")
    table = read_table(tmp_path / "book.XLSX", ["name"])
    assert table.text("name") == ["007", "12"]
    assert table.numbers("cost").tolist() == [1.234, 2.5]
    assert table.text("when") == ["2024-01-02 00:00:00", "2024-01-02 03:04:05"]
    assert table.where(1, "cost").endswith("sheet 'Data', row 7, column 'Cost'")
    sheet["XFD1048576"] = 1
    book.save(tmp_path / "vast.xlsx")
    with pytest.raises(ValueError, match="XFD1048576"):
        read_table(tmp_path / "vast.xlsx", ["name"])


def test_written_text_is_no_formula(tmp_path):
    write_csv(tmp_path / "out.csv", ["=a", "b"], [["@x", -1.5], ["-y", None], ["z", np.float64(0.1)]])
    assert (tmp_path / "out.csv").read_text("utf-8").splitlines() == ["'=a,b", "'@x,-1.5", "'-y,", "z,0.1"]


@settings(derandomize=True, deadline=None, database=None, max_examples=150)
@given(
    st.lists(
        st.tuples(
            st.text("ab'=-+@\",;|\t\n é").map(str.strip), st.floats(allow_nan=False, allow_infinity=False)
        )
    )
)
def test_what_is_written_reads_back(tmp_path_factory, rows):
    path = tmp_path_factory.getbasetemp() / "round.csv"
    write_csv(path, ["name", "value"], rows)
    table = read_table(path, ["name", "value"])
    assert list(zip(table.text("name"), table.numbers("value"), strict=True)) == rows


def test_a_typed_number():
    assert [parse_number(text) for text in ("2,200,000", "0,5", "1.234", "$2.2e6")] == [
        2.2e6,
        0.5,
        1.234,
        2.2e6,
    ]
    with pytest.raises(ValueError, match="may be"):
        parse_number("1,234")


@pytest.mark.parametrize(
    ("text", "values", "unit"),
    [
        ("a\n0cm\n20 cm\n1.2m", [0, 20, 120], "cm"),
        ("a [m]\n20cm\n0.5", [0.2, 0.5], "m"),
        ("a\n45°\n90 deg\n0", [45, 90, 0], "°"),
        ("a;b\n0,5 m²;x\n200 cm²;y", [0.5, 0.02], "m2"),
        ("a\n1.5 tCO₂e\n250 kg CO2-eq", [1.5, 0.25], "tCO2e"),
        ("a\n0.18 W/m²K\n1.1 W/m2K", [0.18, 1.1], "W/m2K"),
    ],
)
def test_numbers_with_units(saved, text, values, unit):
    table = saved(text)
    assert (table.numbers(0).tolist(), table.unit(0)) == (values, unit)


def test_labels_that_start_with_a_number_are_no_numbers(saved):
    assert not saved("a\n1st\n2nd\n3B\n2x4\n3 bed").is_numeric("a")


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_cells_keep_their_spelling_and_their_lines(tmp_path, end, encoding):
    rows = [(f"{row:04}", "None" if row % 7 == 6 else f"{row / 4:.2f}", "TRUE") for row in range(500)]
    lines = ["Title", "code,size,lit", *map(",".join, rows[:300]), "", *map(",".join, rows[300:])]
    (tmp_path / "t.csv").write_bytes(end.join(lines).encode(encoding))
    table = read_table(tmp_path / "t.csv", encoding=encoding)
    assert list(zip(*map(table.text, range(3)), strict=True)) == rows
    assert table.lines[[0, 299, 300, -1]].tolist() == [3, 302, 304, 503]
    assert table.numbers("size", missing=True)[499] == 124.75


def test_a_first_row_that_is_too_long_or_a_late_one_that_is_short(saved):
    with pytest.raises(ValueError, match="line 2: 3 cells"):
        saved("a,b\n0,1,2\n1,3,4\n", ["a"])
    assert saved("a,b\n" + "x,y\n" * 300 + "x\nx,\n\0\0", lenient=True).skipped == (302, 304)


def test_one_column_of_decimal_commas_and_an_old_macs_line_ends(saved):
    assert saved("a\n1,5\n2,25", ["a"]).numbers("a").tolist() == [1.5, 2.25]
    assert saved("a,b\r,1\r2,3").text("a") == ["", "2"]


def test_a_thousands_mark_far_down_is_read_by_its_column(saved):
    assert saved("a;b\n" + "1.000;2\n" * 300 + "1.234,5;2\n").numbers("a")[[0, -1]].tolist() == [1000, 1234.5]


def workbook(path, rows, edit=lambda sheet: None, xml=(b"", b"")):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    edit(book.active)
    book.save(plain := path.with_stem("plain"))
    with zipfile.ZipFile(plain) as old, zipfile.ZipFile(path, "w") as new:
        for name in old.namelist():
            new.writestr(name, re.sub(*xml, old.read(name)))
    return read_table(path)


@pytest.mark.parametrize(
    ("cell", "xml", "message"),
    [
        ("#REF!", (b"", b""), "'#REF!' is a spreadsheet's error value"),
        ("=IF(1<2,3)", (b"", b""), r"'=IF\(1<2,3\)' is a formula with no stored value"),
        ("=1+2", (rb"<v ?/>|<v></v>", b"<v>0</v>"), "no stored value"),  # as XlsxWriter leaves it
    ],
)
def test_a_cell_that_was_not_computed_is_no_blank(tmp_path, cell, xml, message):
    table = workbook(tmp_path / "b.xlsx", [["a", "b"], [1, 2], [3, cell]], xml=xml)
    with pytest.raises(ValueError, match=f"row 3, column 'b': .*{message}"):
        table.numbers("b", missing=True)


def test_a_formula_with_its_value_durations_and_a_far_formatted_cell(tmp_path):
    def format_far(sheet):
        sheet["AZ1048576"].number_format = "0.00"

    rows = [["a", "b"], ["=1+2", datetime.timedelta(hours=49, seconds=1.5)]]
    table = workbook(tmp_path / "b.xlsx", rows, format_far, (rb"<v ?/>|<v></v>", b"<v>3</v>"))
    assert (table.numbers("a").tolist(), table.text("b")) == ([3], ["49:00:01.500000"])
