"""A Parquet data set that the workers cannot hold: python benchmarks/beyond_memory.py"""

import tempfile
import time
from pathlib import Path

import dask.dataframe as dd
from distributed import Client, LocalCluster
from workloads import mixed

import regreport as rr

WORKERS, MEGABYTES_EACH = 2, 800
PARTS, ROWS_EACH = 200, 100_000

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        for part in range(PARTS):
            mixed(ROWS_EACH, seed=part)[0].to_parquet(Path(folder, f"part.{part:03}.parquet"))
        megabytes = sum(path.stat().st_size for path in Path(folder).iterdir()) / 1e6
        cluster = LocalCluster(
            n_workers=WORKERS,
            threads_per_worker=1,
            memory_limit=f"{MEGABYTES_EACH}MB",
            host="127.0.0.1",
            dashboard_address=None,
        )
        with cluster, Client(cluster):
            start, formulas = time.perf_counter(), mixed(100)[1]
            cmp = rr.compare(dd.read_parquet(folder), formulas)
            elapsed = time.perf_counter() - start
    print(
        f"{cmp.table.n.iloc[0]:,} rows, {megabytes:,.0f} MB of Parquet, "
        f"{megabytes / (WORKERS * MEGABYTES_EACH):.1f} times the workers' memory: {elapsed:.0f} s. "
        f"Cross-checks agree: {cmp.checks.agrees.all()}."
    )
