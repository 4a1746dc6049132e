"""White's covariance (HC0), and MacKinnon and White's corrections of it (HC1 to HC3)."""

from dataclasses import dataclass

import numpy as np

from regreport.arrays import Array
from regreport.execution.blocks import Order
from regreport.fitting.batch import Evaluation
from regreport.fitting.scan import Job
from regreport.fitting.solution import Solution
from regreport.fitting.statsmodels_fit import StatsmodelsFit
from regreport.inference.covariance import Covariance
from regreport.inference.estimates import Inference
from regreport.inference.levels import RowScores
from regreport.sums import Additive


@dataclass(frozen=True)
class _Sums(Additive):
    meat: list[Array]  # by candidate
    unknowable: dict[int, Array]  # the products of the rows of leverage 1
    levels: list[RowScores | None]
    unknowable_levels: dict[int, RowScores | None]


class Heteroskedastic(Covariance):
    """Σ e²/(1 − h)^d qq' over the rows, with d = 0, 0, 1 and 2."""

    def __init__(self, name: str) -> None:
        self.name, self.description = name, f"robust ({name})"
        self._uses_leverage = name in ("HC2", "HC3")

    def jobs(self, validation: Order) -> list[Job]:
        return [Job(self._sum_scores, validation)]

    def _sum_scores(self, on: Evaluation) -> _Sums:
        errors = on.left_out.errors if self._uses_leverage else on.residuals
        if self.name == "HC2":
            errors = np.sqrt(errors * on.residuals)
        lone = on.left_out.lone if self._uses_leverage else None
        sums = _Sums(meat=[], unknowable={}, levels=[], unknowable_levels={})
        for at, solution in enumerate(on.batch.solutions):
            scores = solution.basis.T @ on.matrix
            if lone is not None:
                sums.unknowable[at] = scores[:, lone[at]] @ scores[:, lone[at]].T
                sums.unknowable_levels[at] = RowScores.of(on, at, lone[at])
            scores *= errors[at]
            sums.meat.append(scores @ scores.T)
            sums.levels.append(RowScores.of(on, at, errors[at]))
        return sums

    def infer(
        self, solution: Solution, fit: StatsmodelsFit, sums: list[_Sums], at: int
    ) -> Inference:
        df, [found] = solution.df, sums
        correction = df.per_resid(df.n if self.name == "HC1" else df.resid)
        levels, of_lone = found.levels[at], found.unknowable_levels.get(at)
        return Inference(
            fit.coordinates,
            found.meat[at] * correction,
            found.unknowable.get(at),
            df.resid,
            levels=levels.covariance(correction) if levels else None,
            unknowable_levels=of_lone.covariance() if of_lone else None,
        )
