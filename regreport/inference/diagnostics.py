"""Tests of the residuals and of the design, from sums over the rows."""

import math
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
import pandas as pd
from scipy.linalg.lapack import dtrtri
from scipy.special import chdtrc, fdtrc

from regreport.arrays import Array, row_dots, triangle
from regreport.design.fixed_effects import at_levels
from regreport.design.projection import dummies
from regreport.fitting.batch import Evaluation
from regreport.fitting.extremes import Extremes
from regreport.fitting.solution import Solution
from regreport.formula.parsing import Term
from regreport.sums import Additive


class Test(NamedTuple):
    statistic: float = math.nan
    p_value: float = math.nan
    effect: float = math.nan  # how large the departure is, whatever the number of rows


@dataclass(frozen=True)
class Moments(Additive):
    """With e for a residual and f for a fitted value of unit spread."""

    by_column: Array  # e², f² and f³ of each candidate, and 1, times each column of the matrix
    powers: Array  # e², e³, e⁴, f⁴, f⁵ and f⁶, by candidates
    # With absorbed effects, for each block: its levels, and the same sums for their dummies.
    by_level: tuple[tuple[Array, Array], ...]

    @classmethod
    def of(cls, on: Evaluation) -> Self:
        e, matrix, absorbed = on.residuals, on.matrix, on.batch.shared.absorbed
        stacked = np.empty((3 * len(e) + 1, e.shape[1]))
        e2, f2, f3 = stacked[:-1].reshape(3, *e.shape)
        stacked[-1] = 1
        np.square(e, out=e2)
        np.matmul(on.batch.unit_fitted, matrix, out=f3)  # for now, the weighted f itself
        if absorbed and on.batch.unit_effects is not None:
            codes = on.levels(absorbed)
            f3 += at_levels(on.batch.unit_effects, codes) * matrix[0]
        f = f3 if on.block.weights is None else f3 / matrix[0]
        np.multiply(f, f3, out=f2)
        np.multiply(f, f2, out=f3)
        pairs = (e, e), (e2, e), (e2, e2), (f2, f2), (f2, f3), (f3, f3)
        powers, by_level = np.array([row_dots(*pair) for pair in pairs]), []
        if absorbed:
            places, present = pd.factorize(codes.ravel())
            sums = dummies(places.reshape(codes.shape), matrix[0], len(present)).T @ stacked.T
            by_level.append((present, sums))
        return cls(stacked @ matrix.T, powers, tuple(by_level))

    def ssr(self, at: int) -> float:
        return float(self.powers[0, at])

    def lines_of(self, at: int) -> list[int]:
        """Where `by_column` has the sums of 1, and of that candidate's e², f² and f³."""
        candidates = self.powers.shape[1]
        return [-1, at, candidates + at, 2 * candidates + at]


@dataclass(frozen=True)
class Steps:
    """Products of neighbouring residuals. Adding joins the rows end to end."""

    products: Array
    first: Array
    last: Array

    @classmethod
    def of(cls, on: Evaluation) -> Self:
        e = on.residuals
        return cls(row_dots(e[:, 1:], e[:, :-1]), e[:, 0].copy(), e[:, -1].copy())

    def __add__(self, other: Self) -> Self:
        products = self.products + other.products + self.last * other.first
        return type(self)(products, self.first, other.last)


def influence(on: Evaluation) -> Extremes:
    """The largest of h e²/(1 − h)², which is Cook's distance times k s²."""
    distances = np.square(on.left_out.errors)
    distances *= on.left_out.leverage
    return Extremes.of(distances, on.block, keep=3)


def residual_tests(solution: Solution, moments: Moments, steps: Steps, at: int) -> dict[str, Test]:
    df, n = solution.df, solution.df.n
    e2, e3, e4, f4, f5, f6 = moments.powers[:, at].tolist()
    own = moments.lines_of(at)
    by_column = moments.by_column[own]
    projected = by_column @ solution.basis
    if absorbed := solution.coded.shared.absorbed:  # they span the constant, which came first
        sums = np.zeros((absorbed.effects.size, len(own)))
        for levels, block_sums in moments.by_level:
            sums[levels] += block_sums[:, own]
        projected = np.hstack([projected[:, 1:], absorbed.projection.coordinates(sums).T])
    # Inner products, within the model's span, of 1, e², f² and f³.
    inside = (projected @ projected.T).tolist()
    e1, _, ef2, ef3 = (by_column @ solution.residual).tolist()
    outside = f4 - inside[2][2], f5 - inside[2][3], f6 - inside[3][3]
    ends = steps.first[at] ** 2 + steps.last[at] ** 2
    return {
        "breusch_pagan": _breusch_pagan(n, df.rank, e2, e4, inside),
        "reset": _reset(df.resid, e2, (ef2, ef3), outside, (f4, f6)),
        "durbin_watson": _durbin_watson(n, 2 - (ends + 2 * steps.products[at]) / e2),
        "jarque_bera": _jarque_bera(n, e1 / n, e2 / n, e3 / n, e4 / n),
    }


def _breusch_pagan(n: int, k: int, e2: float, e4: float, inside: list[list[float]]) -> Test:
    """Koenker's form. The effect is the spread of the fitted variance over its mean."""
    explained, df = inside[1][1] - e2**2 / n, k - 1
    if (constant_left := n - inside[0][0]) > 1e-9 * n:  # the test needs a constant: add one
        explained, df = explained + (e2 - inside[0][1]) ** 2 / constant_left, k
    if not df or (spread := e4 - e2**2 / n) <= 1e-10 * e4:
        return Test()
    statistic = n * max(explained, 0) / spread
    return Test(statistic, chdtrc(df, statistic), math.sqrt(max(explained, 0) * n) / e2)


def _reset(
    df_resid: int,
    ssr: float,
    with_residuals: tuple[float, float],
    outside: tuple[float, float, float],
    lengths: tuple[float, float],
) -> Test:
    """Ramsey's F test of f² and f³. The effect is the share of the residuals that they explain."""
    (by_square, by_cube), (square, both, cube) = with_residuals, outside
    gains = []
    if square > 1e-9 * lengths[0]:
        gains.append(by_square**2 / square)
        by_cube, cube = by_cube - by_square * both / square, cube - both**2 / square
    if cube > 1e-9 * lengths[1]:
        gains.append(by_cube**2 / cube)
    df, share = df_resid - len(gains), min(sum(gains) / ssr, 1 - 1e-16)
    if not gains or df <= 0:
        return Test()
    statistic = share / (1 - share) * df / len(gains)
    return Test(statistic, fdtrc(len(gains), df, statistic), share)


def _durbin_watson(n: int, statistic: float) -> Test:
    """With a normal approximation. The effect is the correlation of neighbouring residuals."""
    correlation = abs(1 - statistic / 2)
    return Test(statistic, math.erfc(correlation * math.sqrt(n / 2)), correlation)


def _jarque_bera(n: int, m1: float, m2: float, m3: float, m4: float) -> Test:
    """The effect is the skewness, or half the excess kurtosis if that is more."""
    if (variance := m2 - m1**2) <= 1e-10 * m2:
        return Test()
    skew = (m3 - 3 * m1 * m2 + 2 * m1**3) / variance**1.5
    excess = (m4 - 4 * m1 * m3 + 6 * m1**2 * m2 - 3 * m1**4) / variance**2 - 3
    statistic = n / 6 * (skew**2 + excess**2 / 4)
    return Test(statistic, math.exp(-statistic / 2), max(abs(skew), abs(excess) / 2))


def variance_inflation(solution: Solution) -> dict[Term, Test]:
    """Fox and Monette's generalised VIF. The effect is its share per column: a plain VIF."""
    reduced, basis = solution.reduced, solution.basis
    columns = reduced.with_effects
    if not solution.has_constant:  # or predictors would seem related just by being far from zero
        centred = [0, *solution.used]
        basis = np.zeros((len(basis), len(centred)))
        basis[centred] = dtrtri(triangle(reduced.R[:, centred]))[0]
    plain = (row_dots(basis, basis) * reduced.norms**2).tolist()
    used, found = set(solution.used), {}
    for term, own in solution.coded.terms.items():
        kept = own if used.issuperset(own) else [column for column in own if column in used]
        if len(kept) == 1:
            found[term] = Test(plain[kept[0]], math.nan, plain[kept[0]])
        elif kept:
            size = _log_volume(columns[:, kept]) + _log_volume(basis[kept].T)
            found[term] = Test(np.exp(size), effect=np.exp(size / len(kept)))
        elif term in solution.coded.absorbed:  # it inflates the others as they inflate it
            others = solution.used[1:]
            size = _log_volume(columns[:, others]) - _log_volume(solution.columns[:, others])
            found[term] = Test(np.exp(size), effect=np.exp(size / len(solution.coded.dummies)))
    return found


def _log_volume(columns: Array) -> float:
    """The logarithm of the determinant of their inner products."""
    return 2 * np.log(np.abs(triangle(columns).diagonal())).sum() if columns.size else 0.0
