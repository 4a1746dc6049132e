"""How often the default verdict is right, on generated data: python benchmarks/advice.py

Each table is split in two. The comparison sees one part, and its promise is held to the other.
"""

from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd
from scipy.signal import lfilter
from statsmodels.regression.linear_model import OLS, RegressionResults
from timing import show

import regreport as rr

RUNS = 300
Tables = tuple[pd.DataFrame, pd.DataFrame]


def _table(values: np.ndarray, slope: float) -> pd.DataFrame:
    """The first column is the error, and only `x0` can matter."""
    data = pd.DataFrame(values[:, 1:]).add_prefix("x")
    return data.assign(y=values[:, 0] + slope * data.x0)


def skewed(rng: np.random.Generator, slope: float, rows: int = 80) -> Tables:
    data = _table(rng.gamma(2, 0.7, size=(rows + 2000, 41)), slope)
    return data[:rows], data[rows:]


def uneven(rng: np.random.Generator, slope: float, rows: int = 400) -> Tables:
    values = rng.uniform(0, 3, size=(rows + 2000, 41))
    values[:, 0] = values[:, 1] ** 2 * rng.normal(size=len(values)) / 3
    data = _table(values, slope)
    return data[:rows], data[rows:]


def quarterly(rng: np.random.Generator, slope: float, rows: int, dated: bool = True) -> Tables:
    """Drifting walks. If `x0` matters, what it leaves is persistent but not a walk."""
    length = rows + rows // 20
    values = np.cumsum(rng.normal(0.2, 1, size=(length, 41)), axis=0)
    if slope:
        values[:, 0] = lfilter([0.5], [1, -0.6], rng.normal(size=length))
    data = _table(values, slope)
    if dated:
        data["quarter"] = pd.period_range("1950Q1", periods=length, freq="Q").astype(str)
    return data[:rows][:: -1 if dated else 1], data[rows:]


def schools(rng: np.random.Generator, slope: float, count: int) -> Tables:
    """Of unequal size, with traits of the school as predictors."""
    at = np.repeat(np.arange(count + 200), rng.integers(3, 25, count + 200))
    values = rng.normal(size=(count + 200, 41))[at]
    values[:, 0] = 0.7 * values[:, 0] + 0.7 * rng.normal(size=len(at))
    data = _table(values, slope).assign(school=at)
    return data[at < count], data[at >= count]


KINDS: dict[str, Callable[..., Tables]] = {
    "80 skewed rows": skewed,
    "400 rows with uneven errors": uneven,
    "40 quarters, newest first": partial(quarterly, rows=40),
    "200 quarters, newest first": partial(quarterly, rows=200),
    "100 quarters, undated": partial(quarterly, rows=100, dated=False),
    "15 schools": partial(schools, count=15),
    "60 schools": partial(schools, count=60),
}
FEW, MANY = rr.nested("y", ["x0", "x1", "x2"]), [f"y ~ x{at}" for at in range(40)]


def stock(data: pd.DataFrame, predictor: str) -> RegressionResults:
    """As statsmodels has it by default."""
    return OLS(data.y.to_numpy(), np.c_[np.ones(len(data)), data[predictor]]).fit()


def trial(make: Callable[..., Tables]) -> list[str]:
    rng, found = np.random.default_rng(0), []
    for formulas in FEW, MANY:
        tables = [make(rng, 0)[0] for _ in range(RUNS)]
        found.append(f"{np.mean([rr.compare(t, formulas).best is not None for t in tables]):.0%}")
    significant = [min(stock(t, f"x{at}").f_pvalue for at in range(40)) < 0.05 for t in tables]
    found[-1] += f" ({np.mean(significant):.0%})"
    promised, real, held, held_by_stock = [], [], [], []
    for _ in range(RUNS):
        seen, unseen = make(rng, 1)
        cmp = rr.compare(seen, FEW)
        held.append(cmp.coefficients.conf_low[1] < 1 < cmp.coefficients.conf_high[1])
        low, high = stock(seen, "x0").conf_int()[1]
        held_by_stock.append(low < 1 < high)
        if cmp.best:
            promised.append(cmp.expected_error**2)
            real.append(np.mean((unseen.y - cmp.best.predict(unseen)) ** 2))
    honesty = np.sqrt(np.sum(promised) / np.sum(real))
    holds = f"{np.mean(held):.0%} ({np.mean(held_by_stock):.0%})"
    return [*found, f"{len(real) / RUNS:.0%}", f"{honesty:.2f}", holds]


if __name__ == "__main__":
    headers = [
        "3 useless",
        "40 useless",
        "a real one",
        "promised over real error",
        "interval holds",
    ]
    show([[name, *trial(make)] for name, make in KINDS.items()], "rows", *headers)
