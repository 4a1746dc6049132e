"""`read_table` against `pandas.read_csv`, on clean files: python benchmarks/reading.py"""

import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from timing import peak_megabytes, race, show
from workloads import mixed, one_each

import regreport as rr


def orders(rows: int) -> pd.DataFrame:
    """Mostly text, which is our worst case among long tables."""
    rng = np.random.default_rng(0)
    days = pd.Timestamp("2020-01-01") + pd.to_timedelta(rng.integers(0, 1500, rows), "D")
    return pd.DataFrame(
        {
            "order": [f"order-{at}" for at in range(rows)],
            "day": days,
            "region": rng.choice(["North", "South", "East", "West"], rows),
            "units": rng.integers(1, 50, rows),
            "price": np.where(rng.random(rows) < 0.02, np.nan, rng.lognormal(size=rows).round(2)),
        }
    )


def readings(rows: int) -> pd.DataFrame:
    times = pd.date_range("2015-01-01", periods=rows, freq="5min")
    return mixed(rows)[0][["y", "x0"]].round(4).assign(time=times)


def three_columns(rows: int) -> pd.DataFrame:
    return mixed(rows)[0][["y", "x0", "channel"]]


DAY_FIRST = "%d/%m/%Y %H:%M"
LONG = 100_000, 1_000_000
# Each with its lengths, and the columns that `read_csv` must be told are dates.
TABLES = {
    "36 columns, mostly numbers": (lambda rows: mixed(rows)[0].round(4), LONG, []),
    "two numbers and a category": (three_columns, LONG, []),
    "an identifier, a date, a category, two numbers": (orders, LONG, ["day"]),
    "a different time on each row, two numbers": (readings, LONG, ["time"]),
    "1,000 numbers": (lambda rows: one_each(rows, 999)[0].round(4), [10_000], []),
}

if __name__ == "__main__":
    results = []
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "table.csv")
        for name, (make, lengths, dates) in TABLES.items():
            for rows in lengths:
                make(rows).to_csv(path, index=False, date_format=DAY_FIRST)
                read, plain = partial(rr.read_table, path), partial(pd.read_csv, path)
                # Like ours: on one thread, with one type for each column, and dates parsed.
                alike = partial(plain, low_memory=False, parse_dates=dates, date_format=DAY_FIRST)
                ours, *theirs = race(read, plain, alike)
                times = [f"{1000 * each:.0f} ms ({ours / each:.2f})" for each in theirs]
                peak = f"{peak_megabytes(read):,.0f} MB"
                results.append([name, f"{rows:,}", peak, f"{1000 * ours:.0f} ms", *times])
    show(
        results,
        "table",
        "rows",
        "peak memory",
        "`read_table`",
        "`read_csv`",
        "told the dates, on one thread",
    )
