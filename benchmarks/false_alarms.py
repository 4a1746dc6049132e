"""How often a well-specified model shows a warning: python benchmarks/false_alarms.py"""

from collections import Counter

import numpy as np
import pandas as pd

import regreport as rr


def warnings_of_one_run(rows: int, seed: int) -> set[str]:
    rng = np.random.default_rng(seed)
    x, z, size = rng.normal(size=rows), rng.uniform(size=rows), rng.lognormal(size=rows)
    group = rng.integers(0, 4, rows)
    y = 5 + x + z + x * z + np.log(size) + group / 2 + rng.normal(size=rows)
    data = pd.DataFrame({"y": y, "x": x, "z": z, "size": size, "group": group})
    flags = rr.compare(data, "y ~ x * z + np.log(size) + C(group)").flags
    return set(flags.code[flags.severity != "note"])


if __name__ == "__main__":
    for rows, runs in (100, 1000), (1_000_000, 50):
        found = [warnings_of_one_run(rows, seed) for seed in range(runs)]
        causes = dict(Counter(code for codes in found for code in codes))
        print(f"{rows:,} rows: {sum(map(bool, found))} of {runs:,} runs {causes}")
