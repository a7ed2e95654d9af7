"""Outputs appear whole or not at all, and never cost the user another file."""

import os
import stat
from pathlib import Path

import pytest

from design_envs._support.files import Job, check_outputs, is_output, replacing, together

pytestmark = pytest.mark.usefixtures("empty_folder")
posix = pytest.mark.skipif(os.name != "posix", reason="needs links, pipes and modes")


def write(path, text="new"):
    with replacing(path) as scratch:
        scratch.write_text(text, encoding="utf-8")


def contents():
    return {str(path): path.read_text(encoding="utf-8") for path in Path().rglob("*") if path.is_file()}


@pytest.mark.parametrize("fault", [KeyboardInterrupt, OSError])
def test_files_that_belong_together_change_together(fault):
    write("first", "old")
    with pytest.raises(fault), together():
        write("first")
        with replacing("second") as scratch:
            scratch.write_text("half")
            raise fault
    assert contents() == {"first": "old"}
    with together():
        write("first")
        write("second")
        assert Path("first").read_text(encoding="utf-8") == "old"
    assert contents() == {"first": "new", "second": "new"}


@posix
def test_a_link_is_written_through_and_a_private_file_stays_private():
    Path("real").touch(0o600)
    Path("link").symlink_to("real")
    write("link")
    assert Path("link").is_symlink() and Path("real").read_text(encoding="utf-8") == "new"
    assert stat.S_IMODE(Path("real").stat().st_mode) == 0o600


@posix
@pytest.mark.parametrize("attempt", [write, check_outputs])
def test_what_is_not_a_plain_file_is_never_replaced(attempt):
    os.mkfifo("pipe")
    Path("folder").mkdir()
    Path("file").touch()
    Path("loop").symlink_to("loop")
    for path in "pipe", "folder", "file/below", "loop", "x" * 300:
        with pytest.raises(OSError, match=f"^cannot write {path}: "):
            attempt(path)
    assert Path("pipe").is_fifo() and contents() == {"file": ""}


def test_an_input_is_not_an_output_under_any_name():
    write("input")
    os.link("input", "alias")
    for name in "input", "new/../input", "alias":
        with pytest.raises(ValueError, match="would overwrite an input"):
            check_outputs(name, inputs=[None, "edmonton", "input"])
    for pair in ("a", "./a"), ("a", "a/b"), ("a/b", "a"):
        with pytest.raises(ValueError, match="two outputs"):
            check_outputs(*pair)
    check_outputs("new/deep/a", None, "new/deep/b", inputs=["input"])
    assert sorted(map(str, Path().iterdir())) == ["alias", "input"]


def run(job, out=None, default="r.csv", text="new"):
    table = job.place(out and Path(out), Path(default), lambda out: [out, out.with_suffix(".html")])
    with job.writing():
        write(table, text)
        write(table.with_suffix(".html"), text)
    return str(table)


def test_a_job_replaces_what_was_named_and_what_it_wrote_but_no_other_file():
    write("a.csv", "mine")
    run(Job("search", 1), "a.csv")
    run(Job("search", 2), "a.csv", text="newer")
    assert contents()["a.csv"] == contents()["a.html"] == "newer"
    with pytest.raises(FileExistsError, match="earlier, different `search`"):
        run(Job("explore"), "a.csv")
    write("a.html", "edited")
    before = contents()
    with pytest.raises(FileExistsError, match=r"a\.html would be replaced"):
        run(Job("search", 2), "a.csv")
    assert contents() == before


def test_another_job_gets_another_default_name(capsys):
    assert [run(Job("search", n)) for n in (1, 2, 1, 3, 2)] == [
        "r.csv",
        "r-2.csv",
        "r.csv",
        "r-3.csv",
        "r-2.csv",
    ]
    assert "r.csv holds other results, so these go to r-3.csv" in capsys.readouterr().err
    assert is_output(Path("r.csv"))
    write("r.csv", "edited")
    assert not is_output(Path("r.csv")) and run(Job("search", 1)) == "r-4.csv"


def test_a_file_that_appears_during_the_work_is_kept():
    job = Job("search")
    job.claim(Path("late"))
    write("late", "mine")
    with pytest.raises(FileExistsError), job.writing():
        write("other")
        write("late")
    assert contents() == {"late": "mine"}


def test_only_a_jobs_own_leftovers_are_removed():
    for names in "abc", "a":
        job = Job("study")
        job.claim(*map(Path, "abc"))
        if names == "a":
            write("c", "edited")
        with job.writing():
            for name in names:
                write(name)
    assert [Path(name).exists() for name in "abc"] == [True, False, True]
