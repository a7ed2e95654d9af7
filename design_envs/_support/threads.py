"""Spread independent pieces of work over this machine's cores."""

import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from numba import config

Item = TypeVar("Item")
Answer = TypeVar("Answer")


def cores() -> int:
    """How many this process may use. `OMP_NUM_THREADS` lowers it, as it does for numpy and torch."""
    allowed, available = os.environ.get("OMP_NUM_THREADS", ""), int(config.NUMBA_NUM_THREADS)
    return min(max(int(allowed), 1), available) if allowed.isdecimal() else available


def in_threads(work: Callable[[Item], Answer], items: Sequence[Item]) -> Iterator[Answer]:
    """`map`, on every core. It pays where the time goes into kernels that are compiled with `nogil`."""
    alone = 1 if cores() > 1 and len(items) > 2 else len(items)  # the first may have kernels to compile
    yield from map(work, items[:alone])
    if items[alone:]:
        with ThreadPoolExecutor(cores()) as pool:
            yield from pool.map(work, items[alone:])
