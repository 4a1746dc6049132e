"""Spreading work over threads."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import islice
from typing import TypeVar

import numpy as np

T = TypeVar("T")
R = TypeVar("R")

_CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
THREADS = min(_CORES or 1, 8)


def in_threads(task: Callable[[T], R], items: Iterable[T], threads: int) -> Iterator[R]:
    """Results in order. Only a few run ahead, which bounds memory and lets Ctrl-C act at once."""

    def quietly(item: T) -> R:
        with np.errstate(all="ignore"):  # undefined figures are NaN, and are dealt with as such
            return task(item)

    if threads == 1:
        yield from map(quietly, items)
        return
    remaining = iter(items)
    pool = ThreadPoolExecutor(threads)
    try:
        running: deque[Future[R]] = deque(
            pool.submit(quietly, item) for item in islice(remaining, 2 * threads)
        )
        while running:
            yield running.popleft().result()
            running.extend(pool.submit(quietly, item) for item in islice(remaining, 1))
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
