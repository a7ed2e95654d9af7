"""What Windows and macOS do differently, as far as any system can show it."""

import ast
import dataclasses
import os
import re
import shutil
import subprocess
import sys
import unicodedata
from pathlib import Path, PureWindowsPath

import gymnasium
import pytest
from numpy.testing import assert_equal

from design_benchmarks.harness.cluster import unpack
from design_benchmarks.harness.listing import list_runs
from design_benchmarks.harness.runs import execute
from design_benchmarks.harness.suites import choose_suite
from design_envs.fbs.readers import read_logs
from design_envs.parametric import Program

ROOT = Path(__file__).parents[1]
CP1252 = os.environ | {"PYTHONIOENCODING": "cp1252"}  # what a pipe or a file gets on Windows
NO_WINDOWS_NAME = re.compile(r'[<>:"\\|?*]|[ .](/|$)|(^|/)(con|prn|aux|nul|com\d|lpt\d)(\.|/|$)', re.I)
AGENT = """
from design_agents import Agent

class Mine(Agent):
    def train(self, steps, watch):
        print("γ = 1")

    def act(self, observations, masks, starts):
        return masks.argmax(1)
"""


@pytest.fixture(scope="module")
def tracked():
    if not (ROOT / ".git").exists():
        pytest.skip("this is no clone")
    names = subprocess.check_output(["git", "ls-files", "-z"], cwd=ROOT, encoding="utf-8").split("\0")
    return [name for name in names if (ROOT / name).is_file()]


def calls_in_the_locales_encoding(source):
    """Their lines. Ruff's rule sees only the paths whose type it can infer."""
    for call in (node for node in ast.walk(ast.parse(source)) if isinstance(node, ast.Call)):
        owner, _, name = ast.unparse(call.func).rpartition(".")
        keywords = {keyword.arg: keyword.value for keyword in call.keywords}
        if name in ("open", "fdopen") and not owner.endswith(("archive", "Image", "webbrowser")):
            modes = [*call.args[owner in ("", "os", "io") :][:1], keywords.get("mode")]
            mode = next(filter(None, modes), ast.Constant("r"))
            is_text = isinstance(mode, ast.Constant) and "b" not in mode.value
        else:
            is_text = name in ("read_text", "write_text") and len(call.args) == (name == "write_text")
            is_text |= "text" in keywords and owner == "subprocess"
        if is_text and "encoding" not in keywords:
            yield call.lineno


def test_all_text_is_read_and_written_in_a_named_encoding(tracked):
    wrong = "open(p)\np.open('w')\np.read_text()\np.write_text(t)\nsubprocess.run(c, text=True)\n"
    right = "open(p, 'rb')\np.open(mode='wb')\np.read_text('ascii')\np.write_text(t, encoding='utf-8')"
    assert sorted(calls_in_the_locales_encoding(wrong + right)) == [1, 2, 3, 4, 5]
    sources = [
        name
        for name in tracked
        if name.endswith(".py") and not name.startswith(("tests/", "benchmarks/speed/"))
    ]
    found = {name: list(calls_in_the_locales_encoding((ROOT / name).read_bytes())) for name in sources}
    assert {name: lines for name, lines in found.items() if lines} == {}


def test_every_file_can_be_checked_out_on_windows_and_macos(tracked):
    assert all(map(NO_WINDOWS_NAME.search, ["a/aux.py", "a:b", "a./b"]))
    assert [name for name in tracked if NO_WINDOWS_NAME.search(name) or len(name) > 100] == []
    paths = {str(path) for name in tracked for path in (Path(name), *Path(name).parents)}
    assert len({path.casefold() for path in paths}) == len(paths)


def test_a_command_writes_utf_8_whatever_the_locale(tmp_path):
    (tmp_path / "parts.csv").write_text("component,option,cost (min)\nRoof,γ-tin,1\nRoof,Slate,9\n", "utf-8")
    command = [sys.executable, "-m", "design_benchmarks", "select", "parts.csv"]
    assert "γ-tin" in subprocess.check_output(command, cwd=tmp_path, env=CP1252, encoding="utf-8")


def test_an_agent_may_print_what_the_locale_lacks(tmp_path):
    folder = tmp_path / "my agents"
    folder.mkdir()
    (folder / "agents.py").write_text(AGENT, "utf-8")
    words = ["bench", "--env=CondoPaper-v0", f"--agent={folder / 'agents.py'}:Mine", "--seeds=1", "--out=out"]
    command = [sys.executable, "-m", "design_benchmarks", *words]
    done = subprocess.run(command, cwd=tmp_path, env=CP1252, capture_output=True)
    assert done.returncode == 0, done.stderr
    assert b"\\u03b3 = 1" in done.stderr


def test_spawned_environments_equal_the_native_batch():
    env_id = "design_envs:DesignEnvs/Condo-v0"
    native = gymnasium.make_vec(env_id, 2)
    spawned = gymnasium.make_vec(env_id, 2, "async", vector_kwargs={"context": "spawn"})
    try:
        assert_equal(spawned.reset(seed=0), native.reset(seed=0))
        for action in [0, 1, 0, 0, 2, 0]:
            assert_equal(spawned.step([action, 0]), native.step([action, 0]))
    finally:
        spawned.close()


def test_workers_end_with_a_killed_search_though_their_parents_number_stays():
    script = """
import os, time
from design_agents.search import optimize
from design_envs.parametric import Integer, Problem

def fitness(n):
    os.getppid = lambda number=os.getppid(): number  # as on Windows
    os.write(2, b"working\\n")
    time.sleep(200)

optimize(Problem({"n": Integer(0, 7)}, fitness), jobs=1)
"""
    with subprocess.Popen([sys.executable, "-c", script], stderr=subprocess.PIPE) as search:
        assert search.stderr.readline().strip() == b"working"
        search.kill()
        search.communicate(timeout=150)  # the pipe closes with the last process that holds it


def test_a_program_is_found_in_its_folder(tmp_path):
    name, text = ("model.bat", "@echo 7") if os.name == "nt" else ("model", "#!/bin/sh\necho 7")
    (tmp_path / name).write_text(text, "ascii")
    (tmp_path / name).chmod(0o755)
    assert Program([f"./{name}"], folder=tmp_path)(x=1) == 7


def test_a_run_from_windows_is_unpacked_on_any_machine_of_a_cluster(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("data").mkdir()
    Path("agents.py").write_text(AGENT, "utf-8")
    Path("data/parts.csv").write_text("component,option,cost (min)\nRoof,Tin,1\nRoof,Slate,9\n", "utf-8")
    suite = 'env = "Condo-v0"\nagents = ["agents.py:Mine"]\noptions = { catalogue = "data/parts.csv" }'
    Path("suite.toml").write_text(f"[[entries]]\n{suite}", "utf-8")
    (run,), _ = list_runs(choose_suite("suite.toml", seeds=1), 10)

    def on_windows(path):
        return str(PureWindowsPath("D:/Ada", Path(path).relative_to(run.folder)))

    files = {on_windows(file): Path(file).read_bytes() for file in run.files}
    theirs = dataclasses.replace(
        run,
        folder=r"D:\Ada",
        files=list(files),
        location=r"D:\Ada\agents.py:Mine",
        arguments=run.arguments | {"catalogue": r"data\parts.csv"},
    )
    expected = execute(run)
    Path("agents.py").unlink(), shutil.rmtree("data")
    result = execute(unpack(theirs, files, tmp_path / "node"))
    assert not result.failed, result.note
    assert result.mean_return == expected.mean_return


def test_a_folder_named_on_macos_finds_its_score(tmp_path):
    folder = tmp_path / "logs" / unicodedata.normalize("NFD", "Zoë")
    folder.mkdir(parents=True)
    shutil.copy(ROOT / "tests/fbs/energy3d/clean.json", folder)
    (tmp_path / "scores.csv").write_text("designer,score\nZoë,5\n", "utf-8")
    assert list(read_logs(folder.parent, scores=tmp_path / "scores.csv").scores) == [5]
