"""A progress bar, which appears only once the work has run for a while, and leaves no trace."""

import math
import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from typing import Any, NamedTuple, TypeVar

T = TypeVar("T")

_PATIENCE = 2.0  # seconds


class _CellOutput:
    """A file whose current line is one output of a notebook's cell.

    A notebook can empty such an output. It would keep a stream or a widget.
    """

    encoding = "utf-8"

    def __init__(self) -> None:
        self._handle: Any = None

    def write(self, text: str) -> None:
        if not text.startswith("\r"):  # only the cursor moves
            return
        shown = {"text/plain": text.strip()} if text.strip() else {}
        if self._handle:
            self._handle.update(shown, raw=True)
        elif shown:
            self._handle = sys.modules["IPython.display"].display(shown, raw=True, display_id=True)


class _Progress(NamedTuple):
    shown_from: float
    output: _CellOutput | None  # in place of standard error
    bars: ExitStack  # closes those that an error or an interrupt leaves open


_current: ContextVar[_Progress | None] = ContextVar("progress", default=None)


@contextmanager
def showing_progress(wanted: bool | None) -> Iterator[None]:
    """None shows it only to a person: in a terminal or a notebook, never in a log."""
    ipython = sys.modules.get("IPython")
    output = _CellOutput() if ipython and hasattr(ipython.get_ipython(), "kernel") else None
    is_watched = bool(output or (sys.stderr and sys.stderr.isatty()))
    wait = 0 if wanted else _PATIENCE if wanted is None and is_watched else math.inf
    with ExitStack() as bars:
        token = _current.set(_Progress(time.monotonic() + wait, output, bars))
        bars.callback(_current.reset, token)
        yield


def seconds_until_shown() -> float:
    progress = _current.get()
    return max(progress.shown_from - time.monotonic(), 0) if progress else math.inf


def bar(stage: str, total: int | None = None, done: int = 0) -> Any:
    from tqdm import tqdm  # most work never gets here

    progress, wait = _current.get(), seconds_until_shown()
    assert progress is not None
    made = tqdm(None, stage, total, leave=False, file=progress.output, initial=done, delay=wait)
    return progress.bars.enter_context(made)


def tracked(items: Iterable[T], stage: str, total: int) -> Iterator[T]:
    remaining, shown_from = iter(items), time.monotonic() + seconds_until_shown()
    for done, item in enumerate(remaining, 1):
        yield item
        if time.monotonic() >= shown_from:
            with bar(stage, total, done) as shown:
                for later in remaining:
                    yield later
                    shown.update()
