"""Whether a candidate beats the baseline by more than the best of the search would by luck."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy.special import fdtrc, stdtr

from regreport.arrays import Array
from regreport.design.shared_matrix import SharedMatrix
from regreport.judging.thresholds import Thresholds
from regreport.scoring.assembly import Fits
from regreport.scoring.fit import Baseline, Fit

_DRAWS = 2000


class Luck:
    def __init__(self, fits: Fits, searched: Sequence[Fit], limits: Thresholds) -> None:
        self._fits, self._limits = fits, limits
        self._searched = [
            fit for fit in searched if fit.coded.comparable and fit.p and fit.df_resid
        ]
        self._bars: dict[bool, float] = {}

    def is_beaten_by(self, fit: Fit) -> bool:
        p = self._p_value(fit, self._fits.baseline, fit.r2, fit.p)
        return self._clears_bar(p, within=False)

    def is_beaten_within(self, fit: Fit, alone: Fit) -> bool:
        """The same question of its terms, with its fixed effects `alone` for the baseline."""
        baseline = Baseline("its fixed effects alone", alone.coded.number, alone.held_out)
        p = self._p_value(fit, baseline, fit.r2_within, fit.p - alone.p)
        return self._clears_bar(p, within=True)

    def _p_value(self, fit: Fit, baseline: Baseline, r2: float, predictors: int) -> float:
        """Of the predictors that it adds to the baseline, and the R² that they bring."""
        if not (predictors and fit.held_out.loss < baseline.held_out.loss):
            return math.inf
        ratio = fit.held_out.loss / baseline.held_out.loss
        if self._fits.method.passes_as_new:
            held_out = self._p_by_units(fit, baseline, ratio)
        else:
            held_out = _held_out_test(ratio, predictors, fit.df_resid)
        return float(max(f_test(r2, predictors, fit.df_resid), held_out))

    def _clears_bar(self, p: float, *, within: bool) -> bool:
        # The bar lies between Bonferroni's and that of a single test, so it is seldom needed.
        level = self._limits.luck_p_value
        if p * len(self._searched) <= level:
            return True
        if p <= level and within not in self._bars:
            self._bars[within] = _bar(self._searched, level, within=within)
        return p <= level and p <= self._bars[within]

    def _p_by_units(self, fit: Fit, baseline: Baseline, ratio: float) -> float:
        """Across groups or stretches of time, the gain must be steady, or else large."""
        paired = self._fits.paired
        error = paired.margin_errors([fit.coded.number], baseline.number)[0]
        t, units = (baseline.held_out.loss - fit.held_out.loss) / error, len(paired.units)
        if t < self._limits.tie_standard_errors:
            return 1.0
        # A useless model loses out of sample, by about one standard error.
        steady = stdtr(max(units - 1, 1), -t - 1)
        # Satterthwaite's count of the independent errors that the baseline's loss is worth.
        worth = min(2 * (baseline.held_out.loss / baseline.held_out.loss_error) ** 2, fit.n)
        worth /= 1 + 3 / units**0.5  # few units seldom show how much they vary
        large = _held_out_test(ratio, 1, max(worth, units, 3) - 2)
        return float(min(steady, 2 * large))


def _bar(searched: Sequence[Fit], level: float, *, within: bool) -> float:
    """The p-value that the luckiest candidate reaches as seldom as one test reaches the level.

    If the response is noise, its coordinates on the triangle are independent normals. `within`
    tests the terms alone, on what the fixed effects leave.
    """
    rng, n = np.random.default_rng(0), searched[0].n
    noise: dict[SharedMatrix, tuple[Array, Array]] = {}
    best: dict[tuple[int, int], Array] = {}  # R² on each draw, by degrees of freedom
    for fit in searched:
        absorbed = fit.solution.df.rank - fit.solution.rank
        span = fit.solution.orthonormal[1 : n - absorbed]
        if fit.coded.shared not in noise:
            draws, rest = rng.normal(size=(len(span), _DRAWS)), n - 1 - len(span) - absorbed
            left, taken = (2 * rng.standard_gamma(df / 2, _DRAWS) for df in (rest, absorbed))
            total = np.square(draws).sum(axis=0) + left + taken
            noise[fit.coded.shared] = draws / np.sqrt(total), taken / total
        coordinates, of_effects = noise[fit.coded.shared]
        of_terms = np.square(span.T @ coordinates).sum(axis=0)
        r2 = of_terms / (1 - of_effects) if within else of_terms + of_effects
        predictors = fit.p - absorbed if within else fit.p
        if predictors:
            df = predictors, fit.df_resid
            best[df] = np.maximum(best.get(df, 0), r2)
    luckiest = np.min([f_test(r2, *df) for df, r2 in best.items()], axis=0)
    return float(np.quantile(luckiest, min(level, 1)))


def _held_out_test(ratio: float, p: int, df_resid: float) -> Any:
    """The F test of the R² that a ratio of held-out losses bears out, by the formula of GCV."""
    return f_test(1 - ratio * (df_resid / (df_resid + p)) ** 2, p, df_resid)


def f_test(r2: Array | float, p: int, df_resid: float) -> Any:
    r2 = np.clip(r2, 0, 1)
    return fdtrc(p, df_resid, r2 / (1 - r2) * df_resid / p)
