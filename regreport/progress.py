"""A progress bar, which appears only once the work has run for a while."""

import math
import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar

T = TypeVar("T")

_PATIENCE = 2.0  # seconds
_shown_from = ContextVar("shown_from", default=math.inf)


@contextmanager
def showing_progress(wanted: bool | None) -> Iterator[None]:
    """None shows it only to a person: in a terminal or a notebook, never in a log."""
    is_watched = "ipykernel" in sys.modules or bool(sys.stderr and sys.stderr.isatty())
    wait = 0 if wanted else _PATIENCE if wanted is None and is_watched else math.inf
    token = _shown_from.set(time.monotonic() + wait)
    try:
        yield
    finally:
        _shown_from.reset(token)


def seconds_until_shown() -> float:
    return max(_shown_from.get() - time.monotonic(), 0)


def tracked(items: Iterable[T], stage: str, total: int) -> Iterator[T]:
    remaining, shown_from = iter(items), _shown_from.get()
    for done, item in enumerate(remaining, 1):
        yield item
        if time.monotonic() >= shown_from:
            from tqdm.auto import tqdm  # most work never gets here

            yield from tqdm(remaining, stage, total, initial=done, leave=False)
