"""Do runs in a child process, so that an agent which hangs or dies takes only its own run with it.

Parent and child exchange lines of JSON. The child says each second how far it is, then sends its result.
"""

import contextlib
import json
import os
import queue
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from typing import IO, Any

from design_benchmarks.harness.results import Result, Run

PATIENCE = 600.0
_START_UP = 120.0  # however short the patience, loading libraries may take this long
_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")


class Worker:
    """A child process, which is started when needed and kept for as long as it runs only our code."""

    def __init__(self, patience: float = PATIENCE) -> None:
        self._patience = patience
        self._child: subprocess.Popen[str] | None = None

    def execute(self, run: Run, report: Callable[[int], None] = lambda steps: None) -> Result:
        """Do a run. It fails if `patience` seconds pass without a step."""
        # Whatever a user's code leaves behind in a process must not reach another run.
        alone = run.has_users_files
        if alone:
            self.close()
        try:
            result = self._converse(run, report)
        except (ChildProcessError, TimeoutError) as error:
            result = Result.of(run, failed=True, note=str(error), libraries=run.libraries)
        if alone or result.failed:
            self.close()
        result.ended_at = time.time()
        return result

    def close(self) -> None:
        child, self._child = self._child, None
        if child is not None:
            child.kill()
            child.wait()
            assert child.stdin is not None
            with contextlib.suppress(OSError):
                child.stdin.close()

    def _converse(self, run: Run, report: Callable[[int], None]) -> Result:
        child = self._child or self._start()
        with contextlib.suppress(OSError):  # a dead child is noticed below
            print(json.dumps(vars(run)), file=child.stdin, flush=True)
        latest, deadline = None, time.monotonic() + max(self._patience, _START_UP)
        while (wait := deadline - time.monotonic()) > 0:
            try:
                line = self._lines.get(timeout=wait)
            except queue.Empty:
                break
            if not line.endswith("\n"):
                raise ChildProcessError(f"its process died, with the exit status {child.wait()}")
            message = json.loads(line)
            if "result" in message:
                return Result.from_json(message["result"])
            if message != latest:
                latest, deadline = message, time.monotonic() + self._patience
                if message["left"] <= run.budget:  # otherwise it is being scored
                    report(run.budget - message["left"])
        raise TimeoutError(
            f"it took no step for {self._patience:g} s, and was stopped; --timeout allows longer"
        )

    def _start(self) -> subprocess.Popen[str]:
        self._child = child = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=_ONE_THREAD | dict(os.environ),
            encoding="utf-8",
        )
        self._lines: queue.SimpleQueue[str] = queue.SimpleQueue()
        threading.Thread(target=_forward, args=(child.stdout, self._lines), daemon=True).start()
        return child


def _forward(stream: IO[str], lines: queue.SimpleQueue[str]) -> None:
    with stream:
        for line in stream:
            lines.put(line)
    lines.put("")


def _serve() -> None:
    from design_benchmarks.harness.runs import execute
    from design_envs.core.budget import budget

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent answers Ctrl-C
    # An agent's prints go to standard error, and it reads nothing, so that it cannot disturb the exchange.
    requests, replies = os.fdopen(os.dup(0), encoding="utf-8"), os.fdopen(os.dup(1), "w", encoding="utf-8")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    sys.stdout = sys.stderr  # which escapes what its encoding lacks, and knows a Windows console
    speaking, running = threading.Lock(), threading.Event()

    def say(message: dict[str, Any], only_if_running: bool = False) -> None:
        with speaking:
            try:
                if running.is_set() or not only_if_running:
                    print(json.dumps(message), file=replies, flush=True)
            except OSError:
                os._exit(1)  # the parent is gone

    def beat() -> None:
        while running.wait():
            say({"left": int(budget.left[0])}, only_if_running=True)
            time.sleep(1)

    threading.Thread(target=beat, daemon=True).start()
    for line in requests:
        result = execute(Run(**json.loads(line)), running.set)
        running.clear()
        sys.stdout.flush()
        say({"result": result.to_json()})


if __name__ == "__main__":
    _serve()
