"""Each kind of comparison, through each way of asking for it: python benchmarks/interfaces.py"""

import subprocess
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from timing import peak_megabytes, race, show
from workloads import Work, all_subsets, mixed, panel

import regreport as rr

SUFFIXES = ".html", ".md", ".docx", ".xlsx", ".eml", ".json"


def hourly(rows: int) -> Work:
    data, formulas = mixed(rows, seed=1)
    hours = pd.date_range("1990-01-01", periods=rows, freq="h")
    data = data.assign(hour=hours, y=data.y + 3 * np.sin(np.arange(rows) / 50))
    return data, [f"{formula} + lag(y)" for formula in formulas[:10]]


def firms(rows: int) -> Work:
    return panel(rows, rows // 10, 20, "| firm + year", seed=1)


KINDS: dict[str, tuple[Callable[[int], Work], dict[str, str]]] = {
    "20 candidates": (partial(mixed, seed=1), {}),
    "a series, with a lag": (hourly, {}),
    "fixed effects, with a focus": (firms, {"focus": "x0", "cluster": "firm"}),
    "255 subsets": (partial(all_subsets, terms=8, seed=1), {}),
}


def measure(work: Work, options: dict[str, str], folder: Path) -> list[float]:
    """Each output is timed on a new comparison, so that none profits from another's work."""
    data, formulas = work
    fresh = partial(rr.compare, data, formulas, **options)
    outputs = [rr.Comparison._repr_html_]
    outputs += [lambda cmp, s=suffix: cmp.save(folder / f"report{s}") for suffix in SUFFIXES]
    data.to_csv(table := folder / "table.csv", index=False)
    command = [sys.executable, "-m", "regreport", str(table), "-o", str(folder / "report.html")]
    command += [word for formula in formulas for word in ("-f", formula)]
    command += [word for name, value in options.items() for word in (f"--{name}", value)]
    function, by_command = race(
        fresh, partial(subprocess.run, command, check=True, capture_output=True)
    )
    shown = [min(seconds(output, fresh()) for _ in range(2)) for output in outputs]
    return [function, *shown, by_command]


def seconds(work: Callable[[rr.Comparison], object], cmp: rr.Comparison) -> float:
    start = time.perf_counter()
    work(cmp)
    return time.perf_counter() - start


def largest() -> list[list[str]]:
    data, formulas = all_subsets(500, 16)
    many = partial(rr.compare, data, formulas[:50_000])
    data, formulas = mixed(5_000_000)
    long = partial(rr.compare, data, formulas[-1])
    jobs = {
        "`to_json`, 50,000 candidates": (many, rr.Comparison.to_json),
        "`.results`, 40 columns on 5,000,000 rows": (long, lambda cmp: cmp["M1"].results),
        "`predict` on those rows": (long, lambda cmp: cmp["M1"].predict(data)),
    }
    return [
        [name, f"{seconds(job, fresh()):.1f} s", f"{peak_megabytes(partial(job, fresh())):,.0f} MB"]
        for name, (fresh, job) in jobs.items()
    ]


if __name__ == "__main__":
    table = []
    with TemporaryDirectory() as scratch:
        for name, (make, options) in KINDS.items():
            for rows in 2_000, 200_000:
                times = measure(make(rows), options, Path(scratch))
                table.append([name, f"{rows:,}", *(f"{each:.2f}" for each in times)])
    show(table, "work", "rows", "`compare`", "notebook", *SUFFIXES, "command")
    show(largest(), "work", "time", "extra peak memory")
