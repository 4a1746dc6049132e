"""How numerical libraries behave while we work."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from threading import Lock

import numpy as np
import scipy.linalg  # noqa: F401 (loads a second BLAS, which the controller must find)
from threadpoolctl import ThreadpoolController

_BLAS = ThreadpoolController()
_limiting = Lock()


@contextmanager
def quiet_numerics() -> Iterator[None]:
    """Undefined figures become NaN without a warning, and BLAS leaves threading to us."""
    with ExitStack() as stack:
        # Of calls that overlap, only the first knows the setting to put back.
        if _limiting.acquire(blocking=False):
            stack.callback(_limiting.release)
            stack.enter_context(_BLAS.limit(limits=1, user_api="blas"))
        stack.enter_context(np.errstate(all="ignore"))
        yield
