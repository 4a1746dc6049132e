"""Generated tables and candidate lists for the benchmarks."""

from collections.abc import Callable
from itertools import combinations

import numpy as np
import pandas as pd

Work = tuple[pd.DataFrame, list[str]]


def _predictors(rows: int, columns: int, rng: np.random.Generator) -> pd.DataFrame:
    data = pd.DataFrame({f"x{at}": rng.normal(size=rows) for at in range(columns)})
    effects = (data[name] / (at + 1) for at, name in enumerate(data.columns[:12]))
    return data.assign(y=10 + sum(effects) + rng.normal(size=rows))


def mixed(rows: int, seed: int = 0) -> Work:
    """20 overlapping candidates of 3 to 40 columns, with categories, a log and an interaction."""
    rng = np.random.default_rng(seed)
    data = _predictors(rows, 30, rng).assign(
        size=rng.lognormal(size=rows),
        region=rng.choice([f"region {at}" for at in range(8)], rows),
        channel=rng.choice(["web", "shop", "phone", "post"], rows),
        weight=rng.uniform(0.5, 2, rows),
        store=rng.integers(0, max(40, rows // 200), rows),
    )
    data["y"] += np.log(data["size"]) + (data["channel"] == "web")
    widths = {f"x{at}": 1 for at in range(30)}
    widths |= {"region": 7, "channel": 3, "np.log(size)": 1, "x0:x1": 1}
    formulas = []
    for columns in np.linspace(3, 40, 20).round():
        terms, room = [], columns - 1
        for term in rng.permutation(list(widths)):
            if widths[term] <= room:
                terms.append(term)
                room -= widths[term]
        formulas.append("y ~ " + " + ".join(terms))
    return data, formulas


def all_subsets(rows: int, terms: int = 10, seed: int = 0) -> Work:
    data = _predictors(rows, terms, np.random.default_rng(seed))
    chosen = (c for size in range(terms) for c in combinations(data.columns[:terms], size + 1))
    return data, ["y ~ " + " + ".join(names) for names in chosen]


def one_each(rows: int, candidates: int = 300, seed: int = 0) -> Work:
    data = _predictors(rows, candidates, np.random.default_rng(seed))
    return data, [f"y ~ x{at}" for at in range(candidates)]


def wide_category(rows: int, levels: int = 400, seed: int = 0) -> Work:
    rng = np.random.default_rng(seed)
    store = rng.integers(0, levels, rows)
    data = _predictors(rows, 8, rng).assign(store=[f"store {at}" for at in store])
    data["y"] += rng.normal(size=levels)[store]
    others = ["x0", "x1 + x2", "x0 + x3 + x4", "x0 * x1", "x2 + x5 + x6", "x0 + x1 + x2 + x7"]
    return data, [f"y ~ {terms} + store" for terms in others]


def panel(rows: int, firms: int, periods: int, effects: str, seed: int = 0) -> Work:
    """Each firm in periods of its own, in order. Ten candidates have 2 to 11 predictors."""
    rng = np.random.default_rng(seed)
    cells = np.sort(rng.choice(firms * periods, rows, replace=False))
    firm, year = np.divmod(cells, periods)
    data = _predictors(rows, 11, rng).assign(firm=firm, year=1000 + year)
    data["y"] += rng.normal(size=firms)[firm] + rng.normal(size=periods)[year]
    sides = (" + ".join(f"x{at}" for at in range(size)) for size in range(2, 12))
    return data, [f"y ~ {side} {effects}" for side in sides]


WORKLOADS: dict[str, Callable[[], Work]] = {
    "20 candidates, 1,000 rows": lambda: mixed(1_000),
    "20 candidates, 100,000 rows": lambda: mixed(100_000),
    "20 candidates, 1,000,000 rows": lambda: mixed(1_000_000),
    "1,023 subsets of 10 terms, 2,000 rows": lambda: all_subsets(2_000),
    "300 one-predictor candidates, 50,000 rows": lambda: one_each(50_000),
    "6 candidates sharing 400 levels, 30,000 rows": lambda: wide_category(30_000),
}
