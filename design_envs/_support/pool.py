"""The one process pool: a thread for each worker, which may drive a process of its own.

A library's pool breaks as a whole when one process is killed, and leaves that process's children running.
Here a crash or a hang costs one item.
"""

import contextlib
import math
import os
import pickle
import queue
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Generator, Iterable, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from typing import IO, Any, Protocol, TypeVar

from design_envs._support.process_group import ProcessGroup
from design_envs.core import checks

_SERVE = f"import sys; sys.path[:] = sys.argv[1:]; del sys.argv[1:]; import {__name__} as pool; pool._serve()"
_GLANCE = 0.2  # seconds; during a longer wait, Python on Windows would not answer Ctrl-C


class Closable(Protocol):
    def close(self) -> None: ...


Worker = TypeVar("Worker", bound=Closable)
Item = TypeVar("Item")
Done = TypeVar("Done")


def count_jobs(jobs: int, least: int, most: int) -> int:
    """How many workers `jobs` asks for. -1 is one for each core that this process may use."""
    if jobs != -1:
        return checks.whole_number("jobs", jobs, least, most)
    import joblib

    return min(int(joblib.cpu_count()), most)


def share_out(
    work: Callable[[Worker, Item], Done], items: Iterable[Item], workers: Sequence[Worker]
) -> Generator[tuple[Item, Done]]:
    """Each item with what `work` made of it, as it ends. An error in `work` is raised here.

    To close the generator early drops the items that wait, and closes the workers.
    """
    idle: queue.LifoQueue[Worker] = queue.LifoQueue()  # so that no more of them start up than are needed
    ended: queue.SimpleQueue[Future[tuple[Item, Done]]] = queue.SimpleQueue()
    for worker in reversed(workers):
        idle.put(worker)

    def do(item: Item) -> tuple[Item, Done]:
        worker = idle.get()
        try:
            return item, work(worker, item)
        finally:
            idle.put(worker)

    threads, futures = ThreadPoolExecutor(max(len(workers), 1)), []
    try:
        for item in items:
            futures.append(threads.submit(do, item))
            futures[-1].add_done_callback(ended.put)
        for _ in futures:
            while not (future := _next(ended)):
                pass
            yield future.result()
    finally:
        threads.shutdown(wait=False, cancel_futures=True)
        while running := [future for future in futures if not future.done()]:
            for worker in workers:
                worker.close()
            wait(running, _GLANCE)


class Process:
    """A Python process that calls functions for this one. It starts when it is needed, also after `close`.

    What it prints goes to standard error, so as not to mix with a command's results.
    """

    def __init__(self, variables: Mapping[str, str] | None = None) -> None:
        """`variables` are its defaults for environment variables."""
        self._variables, self._group = dict(variables or {}), ProcessGroup()
        self._child: subprocess.Popen[bytes] | None = None

    @property
    def is_running(self) -> bool:
        return self._child is not None and self._child.poll() is None

    def call(
        self,
        function: Callable[..., Done],
        *arguments: Any,
        timeout: float = math.inf,
        start_up: float = 0.0,
        on_news: Callable[[Any], None] = lambda news: None,
    ) -> Done:
        """The result of a module's function, which may `tell` news as it works.

        Raises:
            TimeoutError: `timeout` seconds passed without news. The first may take `start_up`.
            ChildProcessError: The function raised an error, or the process died.
        """
        child = self._child if self._child and self.is_running else self._start()
        assert child.stdin is not None
        try:
            with contextlib.suppress(OSError):  # a dead child is noticed below
                _write(child.stdin, pickle.dumps((function, arguments)))
            deadline = time.monotonic() + max(timeout, start_up)
            while (left := deadline - time.monotonic()) > 0:
                match _next(self._replies, min(left, _GLANCE)):
                    case "result", result:
                        return result  # type: ignore[no-any-return]
                    case "news", news:
                        on_news(news)
                        deadline = time.monotonic() + timeout
                    case "error", error:
                        raise ChildProcessError(error)
                    case _ if child.poll() is not None:
                        raise ChildProcessError(f"its process died, with the exit status {child.wait()}")
            raise TimeoutError(f"no answer in {timeout:g} s")
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        """End the process, and all that it started."""
        child, self._child = self._child, None
        self._group.kill()
        if child and child.stdin:
            with contextlib.suppress(OSError):
                child.stdin.close()

    def _start(self) -> subprocess.Popen[bytes]:
        self.close()
        self._replies: queue.SimpleQueue[Any] = queue.SimpleQueue()
        child = self._child = self._group.start(
            [sys.executable, "-c", _SERVE, *map(os.path.abspath, sys.path)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=self._variables | dict(os.environ),
        )
        threading.Thread(target=_forward, args=(child.stdout, self._replies), daemon=True).start()
        return child


def tell(news: Any) -> None:
    """Within a function that a `Process` calls: pass `news` to its caller."""
    _write(_to_parent[0], ("news", news))


_to_parent: list[IO[bytes]] = []


def _serve() -> None:
    from_parent, requests = os.fdopen(os.dup(0), "rb"), queue.SimpleQueue[bytes]()
    _to_parent.append(os.fdopen(os.dup(1), "wb"))
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    sys.stdout = sys.stderr  # which escapes what its encoding lacks, and knows a Windows console

    def listen() -> None:
        _forward(from_parent, requests)
        os._exit(1)  # the parent is gone, and on Windows nothing else would end this process

    threading.Thread(target=listen, daemon=True).start()
    while True:
        try:
            function, arguments = pickle.loads(requests.get())
            reply = "result", function(*arguments)
        except Exception as error:
            reply = "error", f"{type(error).__name__}: {error!s:.1000}"
        sys.stderr.flush()
        _write(_to_parent[0], reply)


def _write(stream: IO[bytes], message: Any) -> None:
    stream.write(pickle.dumps(message))
    stream.flush()


def _forward(stream: IO[bytes], messages: queue.SimpleQueue[Any]) -> None:
    with stream, contextlib.suppress(EOFError, OSError, pickle.UnpicklingError):
        while True:
            messages.put(pickle.load(stream))


def _next(items: queue.SimpleQueue[Item], seconds: float = _GLANCE) -> Item | None:
    with contextlib.suppress(queue.Empty):
        return items.get(timeout=seconds)
    return None
