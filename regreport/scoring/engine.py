"""Fitting all candidates: reduce, solve, pass over the rows again, and fit with statsmodels."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial

from regreport.arrays import Array, row_dots
from regreport.design.build import CodedCandidate, Design
from regreport.design.responses import ResponseTransform
from regreport.design.shared_matrix import SharedMatrix
from regreport.errors import RejectedError
from regreport.execution.source import Rows
from regreport.fitting.back_transform import BackTransform
from regreport.fitting.batch import Batch, Evaluation, make_batches
from regreport.fitting.reduction import CellRows, Reduced, reduce_matrices
from regreport.fitting.scan import Job, scan
from regreport.fitting.solution import Solution, solve
from regreport.fitting.statsmodels_fit import fit_with_statsmodels, gets_rows
from regreport.inference.covariance import Covariance
from regreport.inference.diagnostics import Moments, Steps, influence
from regreport.progress import tracked
from regreport.scoring.assembly import Assembler, BatchSums
from regreport.scoring.fit import Fit
from regreport.scoring.method import Method, choose_covariance, choose_validation
from regreport.validation.held_out import HeldOutLosses
from regreport.validation.paired_losses import PairedLosses, bucket_count
from regreport.validation.scheme import Validation


@dataclass(frozen=True)
class Fits:
    design: Design
    method: Method
    candidates: list[Fit]
    means: dict[ResponseTransform, Fit]
    paired: PairedLosses  # by each candidate's number

    @property
    def mean(self) -> Fit:
        """Guessing the average, on the scale of the comparison."""
        return self.means[self.design.outcome]


def fit_all(design: Design, rows: Rows) -> Fits:
    validation, covariance = choose_validation(design, rows), choose_covariance(design)
    everyone = [*design.candidates, *design.means.values()]
    cell_rows = reduce_matrices(rows, [coded.shared for coded in everyone], validation.cells)
    reduced = {shared: part.whole() for shared, part in cell_rows.items()}
    solutions = _solve_all(everyone, reduced)

    batches = make_batches(solutions)
    sums = _scan_all(rows, batches, cell_rows, validation, covariance)
    gave_rows = bool(rows.model_frame) and gets_rows(design)
    theirs = fit_with_statsmodels(solutions, reduced, rows if gave_rows else None)

    assembler = Assembler(design, batches, sums, cell_rows, validation, covariance)
    fits = [assembler.fit(s, theirs[s]) for s in tracked(solutions, "Scoring", len(solutions))]
    means = {transform: fits[coded.number] for transform, coded in design.means.items()}
    method = Method(
        validation.name, covariance.name, validation.description, covariance.description, gave_rows
    )
    return Fits(design, method, fits[: len(design.candidates)], means, assembler.paired)


def _solve_all(
    everyone: Sequence[CodedCandidate], reduced: Mapping[SharedMatrix, Reduced]
) -> list[Solution]:
    each = tracked(everyone, "Solving", len(everyone))
    solutions = [solve(coded, reduced[coded.shared]) for coded in each]
    if empty := [solution.coded.candidate.name for solution in solutions if not solution.rank]:
        fault = "has no intercept and only columns of zeros. Add a predictor that varies."
        raise RejectedError(dict.fromkeys(empty, fault))
    return solutions


def _scan_all(
    rows: Rows,
    batches: Sequence[Batch],
    cell_rows: Mapping[SharedMatrix, CellRows],
    validation: Validation,
    covariance: Covariance,
) -> list[BatchSums]:
    order, backs = validation.order, [BackTransform({}, {})] * len(batches)
    jobs = {"back": Job(BackTransform.of, order)}
    if any(solution.coded.converted for batch in batches for solution in batch.solutions):
        # Errors cannot be converted until all rows have given their bias.
        backs = [sums["back"] for sums in scan(rows, batches, {"back": Job(BackTransform.of, ())})]
        jobs["converted_ssr"] = Job(partial(_converted_ssr, backs), order)
    buckets = bucket_count(validation.unit_count, sum(map(len, batches)))
    losses = HeldOutLosses(validation, validation.prepare(batches, cell_rows), backs, buckets)
    jobs |= {
        "losses": Job(losses, order),
        "moments": Job(Moments.of, order),
        "influence": Job(influence, order),
        "steps": Job(Steps.of, ()),
        "scores": Job(covariance.sum_scores, covariance.order(order)),
    }
    return [BatchSums(**sums) for sums in scan(rows, batches, jobs)]


def _converted_ssr(backs: Sequence[BackTransform], on: Evaluation) -> Array:
    errors = backs[on.batch.number].errors(on, on.residuals)
    return row_dots(errors, errors)
