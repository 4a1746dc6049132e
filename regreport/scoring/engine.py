"""Fitting all candidates: reduce, solve, fit with statsmodels, and pass over the rows again."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from regreport.design.build import Design
from regreport.design.responses import ResponseTransform
from regreport.errors import RejectedError
from regreport.fitting.batch import make_batches
from regreport.fitting.reduction import reduce_matrices
from regreport.fitting.solution import Solution, solve
from regreport.fitting.statsmodels_fit import fit_with_statsmodels
from regreport.progress import tracked
from regreport.scoring.assembly import assemble
from regreport.scoring.fit import Fit
from regreport.scoring.scan import Scan, plan_scan
from regreport.validation.paired_losses import LossProducts

_ANCHORS = 24
_SPARE_ROWS = 200  # leave-one-out rarely strays from its forecast by the error of that many rows


@dataclass(frozen=True)
class Fits:
    design: Design
    candidates: list[Fit]
    means: dict[ResponseTransform, Fit]
    _scan: Scan
    _anchors: list[Solution]
    _products: LossProducts

    @property
    def mean(self) -> Fit:
        """Guessing the average, on the scale of the comparison."""
        return self.means[self.design.outcome]

    def margin_errors(self, leader: Fit, others: Sequence[Fit]) -> Iterator[float]:
        """The standard error of each one's held-out loss less the leader's."""
        anchors, products, places = self._anchors, self._products, self._scan.places
        if leader.solution not in anchors:
            anchors = [leader.solution]
            products = self._scan.run(self.design, anchors).losses
        lead, own = anchors.index(leader.solution), products.square(places[leader.solution])
        for fit in others:
            place = places[fit.solution]
            shared = products.with_anchors[place.batch][place.at, lead]
            margin = fit.held_out.loss - leader.held_out.loss
            yield products.standard_error(margin, products.square(place) + own - 2 * shared)


def fit_all(design: Design) -> Fits:
    reduced = reduce_matrices(design)
    solutions = [
        solve(coded, reduced[coded.shared])
        for coded in tracked(design.candidates, "Solving", len(design.candidates))
    ]
    if empty := [solution.coded.candidate.name for solution in solutions if not solution.rank]:
        fault = "has no intercept and only columns of zeros. Add a predictor that varies."
        raise RejectedError(dict.fromkeys(empty, fault))
    means = {scale: solve(coded, reduced[coded.shared]) for scale, coded in design.means.items()}

    scan = plan_scan(design, make_batches([*solutions, *means.values()], design.summary.n))
    anchors = [means[design.outcome], *_likely_winners(solutions, design)]
    sums = scan.run(design, anchors)
    references = fit_with_statsmodels(design, reduced, list(scan.places), sums.log_weights)
    fits = assemble(design, scan, sums, references, means)
    return Fits(
        design,
        [fits[solution] for solution in solutions],
        {scale: fits[solution] for scale, solution in means.items()},
        scan,
        anchors,
        sums.losses,
    )


def _likely_winners(solutions: Sequence[Solution], design: Design) -> list[Solution]:
    """A wrong guess costs another scan, and no accuracy."""
    errors = {solution: _expected_error(solution, design.summary.n) for solution in solutions}
    likely = sorted(solutions, key=errors.__getitem__)[:_ANCHORS]
    is_forecast = not (design.plan.folds or any(each.coded.converted for each in solutions))
    if len(solutions) <= _ANCHORS or not is_forecast:
        return likely
    bar = min(errors.values()) * (1 + _SPARE_ROWS / design.summary.n)
    return [solution for solution in likely if errors[solution] <= bar]


def _expected_error(solution: Solution, n: int) -> float:
    """Generalised cross-validation, as a share of the response's spread."""
    if not solution.coded.comparable or solution.rank == n:
        return math.inf
    reduced = solution.reduced
    left = np.linalg.norm(reduced.R @ solution.residual) / reduced.norms[solution.coded.response]
    return float(left / (n - solution.rank))
