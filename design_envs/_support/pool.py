"""Share out work among workers that each drive a process of their own, with a thread to wait on each."""

import contextlib
import queue
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from typing import Generic, Protocol, TypeVar

from design_envs.core import checks


class Closable(Protocol):
    def close(self) -> None: ...


Worker = TypeVar("Worker", bound=Closable)
Item = TypeVar("Item")
Done = TypeVar("Done")


class Pool(Generic[Worker]):
    """A library's pool of processes breaks as a whole when one is killed. Here that costs one item."""

    def __init__(self, workers: Sequence[Worker]) -> None:
        self.workers = workers
        self._waiting: deque[int] = deque()

    def map(self, work: Callable[[Worker, Item], Done], items: Sequence[Item]) -> Iterator[tuple[Item, Done]]:
        """Each item with what `work` made of it, as it ends. An error in `work` is raised here."""
        waiting = self._waiting = deque(range(len(items)))
        ended: queue.SimpleQueue[tuple[Item, Done] | Exception] = queue.SimpleQueue()

        def drive(worker: Worker) -> None:
            if sys.platform != "win32":  # its process inherits this, and so is deaf to Ctrl-C as it starts up
                signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
            while True:
                try:
                    item = items[waiting.popleft()]
                except IndexError:
                    return
                try:
                    ended.put((item, work(worker, item)))
                except Exception as error:
                    ended.put(error)
                    return

        for worker in self.workers[: len(items)]:
            threading.Thread(target=drive, args=(worker,), daemon=True).start()
        for _ in items:
            if isinstance(outcome := _next_item(ended), Exception):
                raise outcome
            yield outcome

    def close(self) -> None:
        """Drop the items that wait, and end the work that runs."""
        self._waiting.clear()
        for worker in self.workers:
            worker.close()


def count_jobs(jobs: int, least: int, most: int) -> int:
    """How many workers `jobs` asks for. -1 is one for each core that this process may use."""
    if jobs != -1:
        return checks.whole_number("jobs", jobs, least, most)
    import joblib

    return min(int(joblib.cpu_count()), most)


def _next_item(items: queue.SimpleQueue[Item]) -> Item:
    """As `items.get()`, during which Python on Windows would not answer Ctrl-C."""
    while True:
        with contextlib.suppress(queue.Empty):
            return items.get(timeout=0.2)
