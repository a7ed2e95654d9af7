"""Evaluate in other processes, so that a crash or an endless loop costs one design and not the search."""

import multiprocessing
import os
import pickle
import signal
import sys
import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import BrokenExecutor
from typing import Any

from design_envs._support.pool import Pool
from design_envs.core.arrays import Floats
from design_envs.parametric.problem import Problem
from design_envs.parametric.program import Program

Attempt = Floats | str  # a row of figures for each design, or why the call failed


def attempt(problem: Problem, genes: Floats) -> Attempt:
    """One call of the evaluator, in this process."""
    try:
        return problem.compute(genes)
    except (Exception, SystemExit) as error:
        return f"{type(error).__name__}: {error}"[:500]


class Workers:
    """Makes up to `jobs` calls at once. A function runs in worker processes; a `Program` has its own."""

    def __init__(self, problem: Problem, jobs: int) -> None:
        kind = _Launcher if isinstance(problem.evaluate, Program) else _Process
        self._pool: Pool[_Launcher | _Process] = Pool([kind(problem) for _ in range(jobs)])

    def attempts(self, batches: Sequence[Floats]) -> Iterator[tuple[int, Attempt]]:
        """Each batch's place and its result, as soon as it ends."""
        return self._pool.map(lambda worker, place: worker.attempt(batches[place]), range(len(batches)))

    def close(self) -> None:
        """Drop the calls that wait, and end those that run."""
        self._pool.close()


class _Launcher:
    """Calls a `Program`, which starts a process for each call."""

    def __init__(self, problem: Problem) -> None:
        self._problem = problem

    def attempt(self, genes: Floats) -> Attempt:
        return attempt(self._problem, genes)

    def close(self) -> None:
        assert isinstance(self._problem.evaluate, Program)
        self._problem.evaluate.stop()


class _Process:
    """A pool of one, since a pool breaks as a whole when one of its workers dies."""

    def __init__(self, problem: Problem) -> None:
        import cloudpickle

        try:
            self._packed = cloudpickle.dumps(problem)
        except (TypeError, ValueError, pickle.PicklingError) as error:
            raise ValueError(
                f"the evaluator cannot be sent to another process ({error}): use 0 jobs and no timeout"
            ) from None
        self._timeout = problem.timeout
        self._pool: Any = None

    def attempt(self, genes: Floats) -> Attempt:
        from joblib.externals.loky import ProcessPoolExecutor

        if (pool := self._pool) is None:
            self._lifeline = multiprocessing.Pipe(duplex=False)
            pool = self._pool = ProcessPoolExecutor(
                1, initializer=_follow_parent, initargs=self._lifeline[:1]
            )
            pool.submit(_settle, self._packed).result()  # starting up is not timed
        try:
            result: Attempt = pool.submit(_attempt_here, genes).result(self._timeout)
        except TimeoutError:
            result = f"no answer in {self._timeout:g} s"
        except BrokenExecutor:
            result = "the evaluator's process crashed"
        else:
            return result
        self.close()
        return result

    def close(self) -> None:
        pool, self._pool = self._pool, None
        if pool is not None:
            pool.shutdown(kill_workers=True)


_settled: list[Problem] = []


def _settle(packed: bytes) -> None:
    os.dup2(2, 1)  # what an evaluator prints must not mix with a command's results
    sys.stdout = sys.stderr  # which escapes what its encoding lacks, and knows a Windows console
    _settled.append(pickle.loads(packed))


def _follow_parent(lifeline: Any) -> None:
    """End when the parent does, which closes this pipe. On Windows `os.getppid` would never change."""

    def end() -> None:
        try:
            lifeline.recv_bytes()
        finally:
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent answers Ctrl-C
    threading.Thread(target=end, daemon=True).start()


def _attempt_here(genes: Floats) -> Attempt:
    return attempt(_settled[0], genes)
