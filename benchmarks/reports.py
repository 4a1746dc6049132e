"""Each way of showing 20 candidates, against `summary_col`: python benchmarks/reports.py"""

from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np  # noqa: F401 (statsmodels looks here for the names in a formula)
import statsmodels.formula.api as smf
from statsmodels.iolib.summary2 import summary_col
from timing import race, show
from workloads import mixed

import regreport as rr
from regreport.formats import SECTIONS

SUFFIXES = ".html", ".docx", ".xlsx", ".eml"


def measure(rows: int) -> list[str]:
    data, formulas = mixed(rows)
    cmp, fits = rr.compare(data, formulas), []
    for formula in formulas:
        fits.append(fit := smf.ols(formula, data).fit())
        summary_col([fit])  # so that it is timed on its figures, not on calculating them
    without_charts = [section for section in SECTIONS if section != "charts"]
    outputs = partial(cmp.to_html, sections=without_charts), cmp._repr_html_, cmp.to_html
    theirs, *times = race(lambda: summary_col(fits).as_html(), *outputs)
    ours = (f"{time * 1e3:.0f} ms ({time / theirs:.2f})" for time in times)
    return [
        f"{rows:,}",
        f"{theirs * 1e3:.0f} ms",
        *ours,
        f"{len(cmp.to_html().encode()) // 1000} kB",
    ]


def measure_files(rows: int) -> list[str]:
    cmp = rr.compare(*mixed(rows))
    with TemporaryDirectory() as folder:
        paths = [Path(folder, f"report{suffix}") for suffix in SUFFIXES]
        times = race(*(partial(cmp.save, path) for path in paths))
    return [f"{rows:,}", *(f"{time * 1e3:.0f} ms ({time / times[0]:.2f})" for time in times)]


if __name__ == "__main__":
    headers = ["rows", "`summary_col`", "page without charts", "notebook", "full page", "size"]
    show([measure(rows) for rows in (1_000, 100_000, 1_000_000)], *headers)
    show([measure_files(rows) for rows in (1_000, 100_000)], "rows", *SUFFIXES)
