"""`read_table` against `pandas.read_csv`, on clean files: python benchmarks/reading.py"""

import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from timing import peak_megabytes, race, show
from workloads import mixed

import regreport as rr


def orders(rows: int) -> pd.DataFrame:
    """Mostly text, which is our worst case."""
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


TABLES = {
    "36 columns, mostly numbers": lambda rows: mixed(rows)[0].round(4),
    "an identifier, a date, a category, two numbers": orders,
}

if __name__ == "__main__":
    results = []
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "table.csv")
        for name, make in TABLES.items():
            for rows in 100_000, 1_000_000:
                make(rows).to_csv(path, index=False)
                ours, theirs = race(partial(rr.read_table, path), partial(pd.read_csv, path))
                peak = peak_megabytes(partial(rr.read_table, path))
                times = f"{ours:.2f} s", f"{theirs:.2f} s", f"{ours / theirs:.2f}"
                results.append([name, f"{rows:,}", *times, f"{peak:,.0f} MB"])
    show(results, "table", "rows", "`read_table`", "`read_csv`", "ratio", "peak memory")
