"""The pool shares out work, and no process outlives its owner."""

import os
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path

import gymnasium
import joblib
import psutil
import pytest

from design_envs._support.pool import Process, count_jobs, share_out
from design_envs.parametric import Integer, Problem

OWNER = """
import os, subprocess, sys
from design_envs.parametric import Evaluator, Integer, Problem, Program
SOLVER = ["sh", "-c", "sleep 60 & echo $$ $! $PPID > pids.tmp; mv pids.tmp pids; wait"]

def holds_the_interpreter(x):
    subprocess.Popen(SOLVER)
    sum(range(10**12))

evaluate = Program(SOLVER) if sys.argv[1] == "program" else holds_the_interpreter
problem = Problem({"x": Integer(0, 1)}, evaluate)
Evaluator(problem, int(sys.argv[2]))(problem.genes({"x": 0})[None])
"""


class Worker(threading.Event):
    close = threading.Event.set


def test_workers_run_side_by_side_and_each_item_comes_once():
    meeting = threading.Barrier(3, timeout=120)

    def work(worker, item):
        meeting.wait()
        return item**2

    found = share_out(work, range(9), [Worker() for _ in range(3)])
    assert sorted(found) == [(item, item**2) for item in range(9)]


def test_an_error_reaches_the_caller():
    with pytest.raises(ZeroDivisionError):
        list(share_out(lambda worker, item: 1 / item, [1, 0, 2], [Worker()]))


def test_closing_ends_the_work_that_runs_and_drops_the_rest():
    begun = []

    def work(worker, item):
        begun.append(item)
        return item == 0 or worker.wait(120)

    found = share_out(work, range(100), [Worker()])
    assert next(found) == (0, True)
    found.close()
    assert begun in ([0], [0, 1])


def test_a_process_is_kept_until_it_fails_and_then_starts_again():
    process = Process()
    first = process.call(os.getpid)
    assert first == process.call(os.getpid) != os.getpid()
    with pytest.raises(TimeoutError):
        process.call(time.sleep, 60, timeout=0.1)
    with pytest.raises(ChildProcessError, match="exit status 5"):
        process.call(os._exit, 5)
    assert have_ended([first])


def have_ended(pids):
    deadline = time.monotonic() + 20
    while time.monotonic() < deadline:
        running = {own.pid for own in psutil.process_iter(["status"]) if own.info["status"] != "zombie"}
        if not running & set(pids):
            return True
        time.sleep(0.05)
    return False


@pytest.mark.skipif(sys.platform == "win32", reason="needs signals and sh")
@pytest.mark.usefixtures("empty_folder")
@pytest.mark.parametrize(
    ("kind", "jobs", "name"),
    [
        ("program", 0, "SIGTERM"),
        ("program", 2, "SIGINT"),
        ("program", 1, "SIGHUP"),
        ("function", 1, "SIGKILL"),
    ],
)
def test_a_solver_and_its_children_end_with_their_owner(kind, jobs, name):
    answers = "import signal as s; s.signal(s.SIGINT, s.default_int_handler); s.signal(s.SIGHUP, s.SIG_DFL)"
    with subprocess.Popen([sys.executable, "-c", answers + OWNER, kind, str(jobs)]) as owner:
        while owner.poll() is None and not Path("pids").exists():
            time.sleep(0.05)
        owner.send_signal(getattr(signal, name))
    assert have_ended(list(map(int, Path("pids").read_text("utf-8").split())))


def test_closing_an_environment_ends_its_workers():
    before = set(psutil.Process().children())
    env = gymnasium.make(
        "DesignEnvs/Parametric-v0", problem=Problem({"x": Integer(0, 99)}, lambda x: x), jobs=2
    )
    started = set(psutil.Process().children()) - before
    env.close()
    assert len(started) >= 2 and have_ended([child.pid for child in started])


def test_minus_one_job_is_one_a_core():
    assert (count_jobs(-1, 1, 1024), count_jobs(-1, 1, 1), count_jobs(0, 0, 8)) == (joblib.cpu_count(), 1, 0)
    with pytest.raises(ValueError, match="jobs"):
        count_jobs(-2, 0, 8)
