"""The outcome, the fit and the held-out predictions, period by period."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from regreport.arrays import Array, sums_by_code
from regreport.execution.blocks import Part
from regreport.execution.time_keys import TimeKeys
from regreport.fitting.batch import Evaluation
from regreport.validation.scheme import HoldOut

_MOST_POINTS = 300


class Course(NamedTuple):
    """Unweighted means on the fitted scale, over each period or, of many, each run of them."""

    rows: Array
    instants: Array
    actual: Array
    fitted: Array
    held_out: Array  # NaN where no row was tested


@dataclass(frozen=True, eq=False)
class CourseSums:
    """The job that adds up what each candidate's course is made of."""

    times: TimeKeys
    hold_outs: Sequence[HoldOut]  # by batch

    def __call__(self, on: Evaluation) -> list[Array]:
        block, frame = on.block, on.block.part.model_frame
        errors, tested = np.zeros(on.residuals.shape), np.zeros(len(block))
        for rows, values, *_ in self.hold_outs[on.batch.number](on):
            errors[:, rows] += values
            tested[rows] += 1
        residuals = on.residuals
        if block.weights is not None:
            residuals, errors = residuals / on.matrix[0], errors / on.matrix[0]
        summed = partial(sums_by_code, codes=block[self._points], size=_MOST_POINTS)
        responses = [solution.coded.candidate.response for solution in on.batch.solutions]
        actual = {each: summed(frame.numbers(each, block.rows))[0] for each in {*responses}}
        return [
            summed(np.array([np.ones(len(block)), block[self._instants], tested])),
            np.array([actual[each] for each in responses]),
            summed(residuals),
            summed(errors),
        ]

    def _points(self, part: Part) -> Array:
        ranks = part[self.times.ranks]
        return ranks // math.ceil((ranks.max() + 1) / _MOST_POINTS)

    def _instants(self, part: Part) -> Array:
        calendar, frame = self.times.structure.calendar, part.model_frame
        return calendar.instants(frame.table)[frame.kept] if calendar else frame.kept * 1.0


def course_of(sums: Sequence[Array], at: int) -> Course:
    """Of a batch's candidate at that place."""
    (rows, instants, tested), actual, residuals, errors = (s[:, sums[0][0] > 0] for s in sums)
    mean = actual[at] / rows
    misses = errors[at] / np.where(tested, tested, np.nan)
    return Course(rows, instants / rows, mean, mean - residuals[at] / rows, mean - misses)
