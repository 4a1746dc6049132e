"""Settings of the whole process, which we borrow while we work."""

import gc
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, nullcontext
from threading import Lock

import numpy as np
import scipy.linalg  # noqa: F401 (loads a second BLAS, which the controller must find)
from threadpoolctl import ThreadpoolController

_BLAS = ThreadpoolController()
_lock, _silence, _calls = Lock(), ExitStack(), 0


@contextmanager
def quiet_numerics() -> Iterator[None]:
    """Undefined figures become NaN without a warning. Calls from several threads may overlap."""
    global _calls
    with _lock:
        _calls += 1
        if is_first := _calls == 1:
            _silence.enter_context(warnings.catch_warnings(action="ignore"))
    try:
        with _tuned() if is_first else nullcontext(), np.errstate(all="ignore"):
            yield
    finally:
        with _lock:
            _calls -= 1
            if not _calls:
                _silence.close()


@contextmanager
def _tuned() -> Iterator[None]:
    """BLAS leaves threading to us. Only the thread that limited it can undo that."""
    # Full collections would go over every candidate's results again and again. Young ones go on.
    young, middle, old = gc.get_threshold()
    gc.set_threshold(young, middle, 100 * old)
    try:
        with _BLAS.limit(limits=1, user_api="blas"):
            yield
    finally:
        gc.set_threshold(young, middle, old)
