"""Whether a candidate beats the baseline by more than the best of the search would by luck."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
from scipy.special import fdtrc, stdtr

from regreport.arrays import Array
from regreport.judging.thresholds import Thresholds
from regreport.scoring.assembly import Fits
from regreport.scoring.fit import Fit

_DRAWS = 2000


class Luck:
    def __init__(self, fits: Fits, searched: Sequence[Fit], limits: Thresholds) -> None:
        self._fits, self._limits = fits, limits
        self._searched = [
            fit for fit in searched if fit.coded.comparable and fit.p and fit.df_resid
        ]

    def is_beaten_by(self, fit: Fit) -> bool:
        if not (fit.p and fit.held_out.loss < self._fits.baseline.held_out.loss):
            return False
        baseline, level = self._fits.baseline.held_out, self._limits.luck_p_value
        ratio, p = fit.held_out.loss / baseline.loss, f_test(fit.r2, fit.p, fit.df_resid)
        if self._fits.method.passes_as_new:
            p = max(p, self._p_by_units(fit, ratio))
        else:
            p = max(p, _held_out_test(ratio, fit.p, fit.df_resid))
        # The bar lies between Bonferroni's and that of a single test, so it is seldom needed.
        return bool(p * len(self._searched) <= level or (p <= level and p <= self._bar))

    def _p_by_units(self, fit: Fit, ratio: float) -> float:
        """Across groups or stretches of time, the gain must be steady, or else large."""
        paired, baseline = self._fits.paired, self._fits.baseline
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

    @cached_property
    def _bar(self) -> float:
        """The p-value that the luckiest candidate reaches as seldom as one test reaches the level.

        If the response is noise, its coordinates on the triangle are independent normals.
        """
        rng, n = np.random.default_rng(0), self._searched[0].n
        noise: dict[object, tuple[Array, Array]] = {}
        best: dict[tuple[int, int], Array] = {}  # R² on each draw, by degrees of freedom
        for fit in self._searched:
            absorbed = fit.solution.df.rank - fit.solution.rank
            span = fit.solution.orthonormal[1 : n - absorbed]
            if fit.coded.shared not in noise:
                draws, rest = rng.normal(size=(len(span), _DRAWS)), n - 1 - len(span) - absorbed
                left, taken = (2 * rng.standard_gamma(df / 2, _DRAWS) for df in (rest, absorbed))
                total = np.square(draws).sum(axis=0) + left + taken
                noise[fit.coded.shared] = draws / np.sqrt(total), taken / total
            coordinates, of_effects = noise[fit.coded.shared]
            r2 = np.square(span.T @ coordinates).sum(axis=0) + of_effects
            best[fit.p, fit.df_resid] = np.maximum(best.get((fit.p, fit.df_resid), 0), r2)
        luckiest = np.min([f_test(r2, *df) for df, r2 in best.items()], axis=0)
        return float(np.quantile(luckiest, min(self._limits.luck_p_value, 1)))


def _held_out_test(ratio: float, p: int, df_resid: float) -> Any:
    """The F test of the R² that a ratio of held-out losses bears out, by the formula of GCV."""
    return f_test(1 - ratio * (df_resid / (df_resid + p)) ** 2, p, df_resid)


def f_test(r2: Array | float, p: int, df_resid: float) -> Any:
    r2 = np.clip(r2, 0, 1)
    return fdtrc(p, df_resid, r2 / (1 - r2) * df_resid / p)
