"""Do runs in child processes, so that an agent which hangs or dies takes only its own run with it."""

import functools
import threading
import time
from collections.abc import Callable, Generator, Sequence

from design_benchmarks.harness.results import Result, Run
from design_envs._support.pool import Process, share_out, tell

TIMEOUT = 600.0
_START_UP = 120.0  # however short the timeout, loading libraries may take this long
_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")

Report = Callable[[int, Run, int], None]  # the job, its run, and the steps so far


class Worker(Process):
    """A process that is kept for as long as it runs only our code."""

    def __init__(self, timeout: float = TIMEOUT) -> None:
        super().__init__(_ONE_THREAD)
        self._timeout = timeout

    def execute(self, run: Run, report: Callable[[int], None] = lambda steps: None) -> Result:
        """Do a run. It fails if `timeout` seconds pass without a step."""
        # Whatever a user's code leaves behind in a process must not reach another run.
        if run.has_users_files:
            self.close()
        try:
            result = self.call(_execute_here, run, timeout=self._timeout, start_up=_START_UP, on_news=report)
        except (ChildProcessError, TimeoutError) as error:
            hung = f"it took no step for {self._timeout:g} s, and was stopped; --timeout allows longer"
            note = hung if isinstance(error, TimeoutError) else str(error)
            result = Result.of(run, failed=True, note=note, libraries=run.libraries)
        if run.has_users_files or result.failed:
            self.close()
        result.ended_at = time.time()
        return result


def execute_locally(
    runs: Sequence[Run], jobs: int, timeout: float, report: Report
) -> Generator[tuple[Run, Result]]:
    """Each run with its result, as it ends."""
    workers = [Worker(timeout) for _ in range(jobs)]

    def work(worker: Worker, run: Run) -> Result:
        on_steps = functools.partial(report, workers.index(worker), run)
        on_steps(0)
        return worker.execute(run, on_steps)

    try:
        yield from share_out(work, runs, workers)
    finally:
        for worker in workers:
            worker.close()


def _execute_here(run: Run) -> Result:
    from design_benchmarks.harness.runs import Progress, execute

    def tell_steps() -> None:
        told = None
        while not done.wait(0 if told is None else 1):
            if (now := progress[0]()) != told:
                told = now
                tell(now[0])

    def on_loaded(given: Progress) -> None:
        progress.append(given)
        teller.start()

    progress: list[Progress] = []
    done, teller = threading.Event(), threading.Thread(target=tell_steps)
    result = execute(run, on_loaded)
    done.set()
    if teller.is_alive():
        teller.join()
    return Result.from_json(result.to_json())  # plain values, whatever an agent put there
