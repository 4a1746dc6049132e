"""Covariances for errors that are linked in time (HAC)."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Self

import numpy as np
from scipy.ndimage import uniform_filter1d

from regreport.arrays import Array, run_starts
from regreport.execution.blocks import Order
from regreport.execution.time_keys import TimeKeys
from regreport.fitting.batch import Evaluation
from regreport.fitting.scan import Job
from regreport.fitting.solution import Solution
from regreport.fitting.statsmodels_fit import StatsmodelsFit
from regreport.inference.covariance import Covariance
from regreport.inference.estimates import Inference
from regreport.wording import count

_MOST_COSINES = 64  # by then t is all but normal
_MOST_STEPS = 256  # over a longer series, each cosine is taken as level within a step


class Cosine(Covariance):
    """The equal-weighted cosine estimator: the mean of ΛΛ', with Λ = √2 Σ cos(πjt/T) q e."""

    name = "HAC"

    def __init__(self, times: TimeKeys, periods: int) -> None:
        self._times, self._periods = times, periods
        terms, steps = (
            min(round(0.4 * periods ** (2 / 3)), _MOST_COSINES),
            min(periods, _MOST_STEPS),
        )
        angles = np.outer(np.arange(terms) + 1, np.arange(steps) + 0.5) * np.pi / steps
        self._cosines = np.sqrt(2) * np.cos(angles)  # terms by steps
        self.description = f"robust to errors linked in time (HAC, {count(terms, 'cosine')})"

    def jobs(self, validation: Order) -> list[Job]:
        return [Job(self._sum_scores, (self._times.ranks,))]

    def _sum_scores(self, on: Evaluation) -> Array:
        """Terms by candidates by columns."""
        steps = on.block[self._times.ranks] * self._cosines.shape[1] // self._periods
        starts = run_starts(steps)
        runs = pairwise([*starts.tolist(), len(steps)])
        sums = [on.residuals[:, start:stop] @ on.matrix[:, start:stop].T for start, stop in runs]
        return np.tensordot(self._cosines[:, steps[starts]], sums, 1)

    def infer(
        self, solution: Solution, fit: StatsmodelsFit, sums: list[Array], at: int
    ) -> Inference:
        scores, df = sums[0][:, at] @ solution.basis, solution.df
        covariance = scores.T @ scores / len(scores) * df.per_resid(df.n)
        return Inference(fit.coordinates, covariance, None, len(scores), is_hotelling=True)


@dataclass(frozen=True)
class _Stretch:
    """One candidate's scores over some consecutive rows. Adding joins the rows end to end."""

    lags: int
    meat: Array
    head: Array  # the first and the last `lags` scores, which reach into the neighbours
    tail: Array

    def __add__(self, other: Self) -> Self:
        lags = self.lags
        parts = np.hstack([self.tail, other.head]), self.tail, other.head
        joined, *apart = (_bartlett(np.pad(part, [(0, 0), (lags, lags)]), lags) for part in parts)
        head, tail = np.hstack([self.head, other.head]), np.hstack([self.tail, other.tail])
        ends = head[:, :lags], tail[:, max(tail.shape[1] - lags, 0) :]
        return type(self)(lags, self.meat + other.meat + joined - apart[0] - apart[1], *ends)


class NeweyWest(Covariance):
    """Σ (1 − |l|/(L + 1)) Γₗ over the lags up to L, with statsmodels' small-sample correction."""

    name = "HAC"

    def __init__(self, times: TimeKeys, lags: int) -> None:
        self._times, self._lags = times, lags
        self.description = (
            f"robust to errors linked in time (HAC, Newey-West, {count(lags, 'lag')})"
        )

    def jobs(self, validation: Order) -> list[Job]:
        return [Job(self._sum_scores, (self._times.ranks,))]

    def _sum_scores(self, on: Evaluation) -> list[_Stretch]:
        lags, rows, found = self._lags, len(on.block), []
        # One array for all: allocating it afresh would cost more than the arithmetic.
        room = np.empty((max(solution.rank for solution in on.batch.solutions), rows + 2 * lags))
        for solution, residuals in zip(on.batch.solutions, on.residuals, strict=True):
            padded = room[: solution.rank]
            padded[:, :lags] = padded[:, lags + rows :] = 0
            scores = np.matmul(solution.basis.T, on.matrix, out=padded[:, lags : lags + rows])
            scores *= residuals
            ends = scores[:, :lags].copy(), scores[:, max(rows - lags, 0) :].copy()
            found.append(_Stretch(lags, _bartlett(padded, lags), *ends))
        return found

    def infer(
        self, solution: Solution, fit: StatsmodelsFit, sums: list[list[_Stretch]], at: int
    ) -> Inference:
        df = solution.df
        return Inference(fit.coordinates, sums[0][at].meat * df.per_resid(df.n), None, df.resid)


def _bartlett(padded: Array, lags: int) -> Array:
    """The meat of scores that have `lags` zeros on each side. It overwrites them.

    Two rows l apart share L + 1 − l windows of L + 1 rows, which is Bartlett's weight.
    """
    uniform_filter1d(padded, lags + 1, output=padded, mode="constant")
    return padded @ padded.T * (lags + 1)
