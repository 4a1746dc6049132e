"""Fitting all candidates: reduce, solve, fit with statsmodels, and pass over the rows again."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from regreport.arrays import Array
from regreport.design.build import Design
from regreport.design.scales import Scale
from regreport.errors import RejectedError
from regreport.fitting.assembly import assemble
from regreport.fitting.batch import make_batches
from regreport.fitting.fit import Fit
from regreport.fitting.margins import LossProducts
from regreport.fitting.reduction import reduce_panels
from regreport.fitting.reference import fit_references
from regreport.fitting.scan import Scan, plan_scan
from regreport.fitting.solution import Solution, solve
from regreport.progress import tracked

_ANCHORS = 24


@dataclass(frozen=True)
class Fits:
    design: Design
    candidates: list[Fit]
    means: dict[Scale, Fit]
    _scan: Scan
    _places: dict[Solution, int]  # in the scan
    _anchors: list[int]
    _products: LossProducts

    @property
    def mean(self) -> Fit:
        """Guessing the average, on the scale of the comparison."""
        return self.means[self.design.unit]

    def margin_errors(self, leader: Fit, others: Sequence[Fit]) -> Array:
        """The standard error of each one's held-out loss less the leader's."""
        lead, anchors, products = self._places[leader.solution], self._anchors, self._products
        if lead not in anchors:
            anchors = [lead]
            products = self._scan.run(self.design, anchors).losses
        places = [self._places[fit.solution] for fit in others]
        shared = products.with_anchors[anchors.index(lead), places]
        squares = products.squares[places] + products.squares[lead] - 2 * shared
        margins = np.array([fit.held_out.loss - leader.held_out.loss for fit in others])
        return products.standard_error(margins, squares)


def fit_all(design: Design) -> Fits:
    reduced = reduce_panels(design)
    solutions = [
        solve(spec, reduced[spec.panel])
        for spec in tracked(design.specs, "Solving", len(design.specs))
    ]
    if empty := [solution.spec.candidate.name for solution in solutions if not solution.rank]:
        fault = "has no intercept and only columns of zeros. Add a predictor that varies."
        raise RejectedError(dict.fromkeys(empty, fault))
    means = {scale: solve(spec, reduced[spec.panel]) for scale, spec in design.means.items()}

    scan = plan_scan(design, make_batches([*solutions, *means.values()]))
    scanned = [solution for batch in scan.batches for solution in batch.solutions]
    places = {solution: place for place, solution in enumerate(scanned)}
    likely = sorted(solutions, key=lambda solution: _expected_error(solution, design.census.n))
    anchors = [places[solution] for solution in [means[design.unit], *likely[:_ANCHORS]]]
    sums = scan.run(design, anchors)

    references = fit_references(design, reduced, scanned, sums.log_weights)
    fits = assemble(design, scan, sums, references, means)
    return Fits(
        design,
        [fits[solution] for solution in solutions],
        {scale: fits[solution] for scale, solution in means.items()},
        scan,
        places,
        anchors,
        sums.losses,
    )


def _expected_error(solution: Solution, n: int) -> float:
    """Generalised cross-validation, as a share of the response's spread."""
    if not solution.spec.comparable or solution.rank == n:
        return math.inf
    reduced = solution.reduced
    left = (
        np.linalg.norm(reduced.factor @ solution.residual) / reduced.norms[solution.spec.response]
    )
    return float(left / (n - solution.rank))
