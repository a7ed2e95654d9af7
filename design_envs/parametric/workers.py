"""Evaluate in other processes, so that a crash or an endless loop costs one design and not the search."""

import os
import pickle
import queue
import threading
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import BrokenExecutor, ThreadPoolExecutor, as_completed
from typing import Any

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
        self._problem, self._threads = problem, ThreadPoolExecutor(jobs)
        self._processes = [] if isinstance(problem.evaluate, Program) else [_Process(problem)]
        self._processes += [_Process(problem) for _ in range(jobs - 1) if self._processes]
        self._idle: queue.LifoQueue[_Process] = queue.LifoQueue()
        for process in self._processes:
            self._idle.put(process)

    def attempts(self, batches: Sequence[Floats]) -> Iterator[tuple[int, Attempt]]:
        """Each batch's place and its result, as soon as it ends."""
        places = {self._threads.submit(self._attempt, genes): place for place, genes in enumerate(batches)}
        for future in as_completed(places):
            yield places[future], future.result()

    def close(self) -> None:
        """Drop the calls that wait, and end those that run."""
        self._threads.shutdown(wait=False, cancel_futures=True)
        if isinstance(self._problem.evaluate, Program):
            self._problem.evaluate.stop()
        for process in self._processes:
            process.stop()

    def _attempt(self, genes: Floats) -> Attempt:
        if not self._processes:
            return attempt(self._problem, genes)
        process = self._idle.get()
        try:
            return process.attempt(genes)
        finally:
            self._idle.put(process)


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
            pool = self._pool = ProcessPoolExecutor(1)
            pool.submit(_settle, self._packed, os.getpid()).result()  # starting up is not timed
        try:
            result: Attempt = pool.submit(_attempt_here, genes).result(self._timeout)
        except TimeoutError:
            result = f"no answer in {self._timeout:g} s"
        except BrokenExecutor:
            result = "the evaluator's process crashed"
        else:
            return result
        self.stop()
        return result

    def stop(self) -> None:
        pool, self._pool = self._pool, None
        if pool is not None:
            pool.shutdown(kill_workers=True)


_settled: list[Problem] = []


def _settle(packed: bytes, parent: int) -> None:
    os.dup2(2, 1)  # what an evaluator prints must not mix with a command's results
    _settled.append(pickle.loads(packed))
    threading.Thread(target=_end_with, args=(parent,), daemon=True).start()


def _end_with(parent: int) -> None:
    while os.getppid() == parent:
        time.sleep(0.5)
    os._exit(1)


def _attempt_here(genes: Floats) -> Attempt:
    return attempt(_settled[0], genes)
