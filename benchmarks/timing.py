"""What the benchmarks time, and how."""

import time
import tracemalloc
from collections.abc import Callable

import numpy as np  # noqa: F401 (statsmodels looks here for the names in a formula)
import pandas as pd
import statsmodels.formula.api as smf
from tabulate import tabulate

import regreport as rr


def race(*works: Callable[[], object], budget: float = 8) -> list[float]:
    """The best seconds of each, over up to nine rounds. Taking turns evens out a busy machine."""
    times: list[list[float]] = [[] for _ in works]
    for _ in range(9):
        for work, taken in zip(works, times, strict=True):
            if sum(taken) < budget:
                start = time.perf_counter()
                work()
                taken.append(time.perf_counter() - start)
    return [min(taken) for taken in times]


def show(rows: list[list[str]], *headers: str) -> None:
    print(tabulate(rows, headers, "github", disable_numparse=True), end="\n\n", flush=True)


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
