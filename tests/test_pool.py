import threading

import joblib
import pytest

from design_envs._support.pool import Pool, count_jobs


class Worker(threading.Event):
    close = threading.Event.set


def test_workers_run_side_by_side_and_each_item_comes_once():
    meeting = threading.Barrier(3, timeout=120)

    def work(worker, item):
        meeting.wait()
        return item**2

    found = Pool([Worker() for _ in range(3)]).map(work, range(9))
    assert sorted(found) == [(item, item**2) for item in range(9)]


def test_an_error_reaches_the_caller():
    with pytest.raises(ZeroDivisionError):
        list(Pool([Worker()]).map(lambda worker, item: 1 / item, [1, 0, 2]))


def test_closing_ends_the_work_that_runs_and_drops_the_rest():
    pool, begun, threads = Pool([Worker()]), [], []

    def work(worker, item):
        begun.append(item)
        threads.append(threading.current_thread())
        return item == 0 or worker.wait(120)

    assert next(pool.map(work, range(100))) == (0, True)
    pool.close()
    threads[0].join(120)
    assert begun in ([0], [0, 1]) and not threads[0].is_alive()


def test_minus_one_job_is_one_a_core():
    assert (count_jobs(-1, 1, 1024), count_jobs(-1, 1, 1), count_jobs(0, 0, 8)) == (joblib.cpu_count(), 1, 0)
    with pytest.raises(ValueError, match="jobs"):
        count_jobs(-2, 0, 8)
