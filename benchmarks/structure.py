"""What time and entities cost, over the plain run: python benchmarks/structure.py"""

from functools import partial

import numpy as np
import pandas as pd
from scipy.signal import lfilter
from timing import compare, race, show
from workloads import mixed

PLAIN = {"cv": "loo", "cov_type": "nonrobust"}


def costs(rows: int) -> list[str]:
    (data, formulas), rng = mixed(rows), np.random.default_rng(1)
    values = rng.integers(0, 50, rows, dtype=np.int8)
    kinds = values, values.astype(np.float32), pd.Categorical(values.astype(str))
    wide = data.join(pd.DataFrame({f"unused{at}": kinds[at % 3] for at in range(300)}))
    dated = data.assign(day=pd.date_range("2000-01-01", periods=rows, freq="h"))
    linked = dated.assign(y=data.y + lfilter([1], [1, -0.9], rng.normal(size=rows)))
    cases = [
        (data, PLAIN),
        (data, {}),
        (wide, {}),
        (dated, {}),
        (linked, {"cv": "forward", "cov_type": "nonrobust"}),
        (linked, {"cv": "loo", "cov_type": "HAC"}),
        (linked, {"cv": "loo", "cov_type": "HAC", "maxlags": 12}),
        (linked, {}),
    ]
    plain, *others = race(*(partial(compare, d, formulas, **options) for d, options in cases))
    return [f"{rows:,}", *(f"{time / plain:.2f}" for time in others)]


if __name__ == "__main__":
    nothing = ["nothing found", "300 more columns", "a date, unlinked"]
    headers = [*nothing, "forward", "HAC", "Newey-West", "a series, by default"]
    show([costs(rows) for rows in (1_000, 100_000, 1_000_000)], "rows", *headers)
