"""Every figure of one candidate."""

import math
from dataclasses import dataclass
from functools import cached_property

from regreport.arrays import Array
from regreport.design.coded import CodedCandidate
from regreport.fitting.coefficients import Combinations
from regreport.fitting.crosscheck import CrossCheck
from regreport.fitting.extremes import Row
from regreport.fitting.solution import Solution
from regreport.formula.parsing import Term
from regreport.inference.diagnostics import Test
from regreport.inference.estimates import Estimates, Inference
from regreport.validation.course import Course, course_of

AVERAGE = "guessing the average"


@dataclass(frozen=True)
class Score:
    """On held-out rows, on the scale of the comparison."""

    loss: float
    loss_error: float  # its standard error
    r2: float
    rmse: float
    unweighted_rmse: float


@dataclass(frozen=True, eq=False)
class Baseline:
    name: str  # as a phrase
    number: int  # among the paired losses
    held_out: Score

    @property
    def named(self) -> str:
        """Inside a sentence."""
        return self.name if self.name == AVERAGE else f'"{self.name}"'


@dataclass(frozen=True)
class HeldOut(Score):
    penalty: float  # s² Σ 1/(1 − h)²: what the loss would be if the errors were even
    unpredictable_rows: int
    # For the cliff tests: on the fitted scale, without the unpredictable rows.
    r2_on_fitted_scale: float
    r2_without_worst: float
    worst_rows: list[Row]
    # How much worse than SStot the training mean does, when held-out rows differ as a whole.
    drift: float


@dataclass(frozen=True, eq=False)
class Fit:
    solution: Solution
    ssr: float
    r2: float
    adj_r2: float
    r2_uncentered: float
    r2_within: float  # of what absorbed effects leave; NaN without any
    rmse: float
    aic: float
    bic: float
    bias: float | None  # corrects the way back to the original units
    is_perfect: bool
    check: CrossCheck
    held_out: HeldOut
    coefficients: Estimates  # NaN where aliased
    combinations: Combinations  # that make them
    inference: Inference
    tests: dict[str, Test]
    inflation: dict[Term, Test]
    influential: list[tuple[Row, float]]  # the rows with the largest Cook's distances
    course_sums: tuple[list[Array], int] | None  # its batch's, and its place, if rows follow time
    shifted: dict[str, int]  # the columns that are the response so many periods earlier

    @property
    def coded(self) -> CodedCandidate:
        return self.solution.coded

    @property
    def name(self) -> str:
        return self.solution.coded.candidate.name

    @property
    def n(self) -> int:
        return self.solution.df.n

    @cached_property
    def p(self) -> int:
        return self.solution.df.model

    @property
    def df_resid(self) -> int:
        return self.solution.df.resid

    @property
    def course(self) -> Course | None:
        return self.course_sums and course_of(*self.course_sums)

    @property
    def aicc(self) -> float:
        size = self.solution.df.rank + 1
        spare = self.df_resid - 2
        return self.aic + 2 * size * (size + 1) / spare if spare > 0 else math.nan
