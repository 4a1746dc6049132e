"""What the benchmarks time, and how."""

import time
import tracemalloc
from collections.abc import Callable

import numpy as np  # noqa: F401 (statsmodels looks here for the names in a formula)
import pandas as pd
import statsmodels.formula.api as smf

import regreport as rr


def seconds(work: Callable[[], object], budget: float = 4) -> float:
    """The best of up to nine runs, stopping once the budget is spent."""
    times: list[float] = []
    while len(times) < 9 and sum(times) < budget:
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def peak_megabytes(work: Callable[[], object]) -> float:
    """The most that the work had allocated at once, through Python and NumPy."""
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


def compare(data: pd.DataFrame, formulas: list[str], **options: object) -> object:
    cmp = rr.compare(data, formulas, **options)
    return cmp.table, cmp.checks, cmp.flags, cmp.diagnostics, cmp.best, cmp.verdict


def loop(data: pd.DataFrame, formulas: list[str]) -> object:
    return [smf.ols(formula, data).fit().rsquared_adj for formula in formulas]
