"""Fitting all candidates: reduce, solve, fit with statsmodels, and pass over the rows again."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from regreport.arrays import Array, row_dots
from regreport.design.build import Design
from regreport.errors import RejectedError
from regreport.execution.blocks import Groups, Order
from regreport.execution.source import Rows
from regreport.fitting.back_transform import BackTransform
from regreport.fitting.batch import Evaluation, make_batches
from regreport.fitting.outliers import find_outliers, hold_out_outliers
from regreport.fitting.reduction import reduce_matrices
from regreport.fitting.scan import Job, scan
from regreport.fitting.solution import solve
from regreport.fitting.statsmodels_fit import fit_with_statsmodels, gets_rows
from regreport.inference.diagnostics import Moments, Steps, influence
from regreport.progress import tracked
from regreport.scoring.assembly import Assembler, BatchSums, Fits
from regreport.scoring.plan import Plan
from regreport.validation.course import CourseSums
from regreport.validation.held_out import HeldOutLosses, sampled_share
from regreport.validation.paired_losses import bucket_count
from regreport.validation.scheme import Validation


class Engine:
    """Fits once, and scores the fits by any plan. No result keeps it."""

    def __init__(self, design: Design, rows: Rows, likely: Validation) -> None:
        """Under the `likely` validation, scoring will not have to reduce the rows again."""
        self._design, self._rows, self._cells = design, rows, likely.cells
        everyone = design.everyone
        self._cell_rows = reduce_matrices(rows, (coded.shared for coded in everyone), self._cells)
        reduced = {shared: part.whole(shared.absorbed) for shared, part in self._cell_rows.items()}
        each = tracked(everyone, "Solving", len(everyone))
        self.solutions = [solve(coded, reduced[coded.shared]) for coded in each]
        if empty := [s.coded.candidate.name for s in self.solutions if not s.rank]:
            fault = "has no intercept and only columns of zeros. Add a predictor that varies."
            raise RejectedError(dict.fromkeys(empty, fault))
        self.gave_rows = rows.part is not None and gets_rows(design)
        self._theirs = fit_with_statsmodels(
            self.solutions, reduced, rows if self.gave_rows else None
        )
        self._batches = make_batches(self.solutions)
        self._scanned: dict[Validation, list[dict[str, Any]]] = {}

    def score(self, plan: Plan) -> Fits:
        validation, covariance = plan.validation, plan.covariance
        self._reduce_by_cell(validation)
        own = {f"scores {at}": job for at, job in enumerate(covariance.jobs(validation.order))}
        if validation in self._scanned:  # only the covariance is new
            more = scan(self._rows, self._batches, own)
            found = [a | b for a, b in zip(self._scanned[validation], more, strict=True)]
        else:
            found = self._scanned[validation] = self._scan(plan, own)
        sums = []
        for totals in found:
            others = {name: total for name, total in totals.items() if name not in own}
            sums.append(BatchSums(scores=[totals[name] for name in own], **others))
        assembler = Assembler(self._design, plan, self._batches, sums, self._cell_rows)
        return assembler.fits(self.solutions, self._theirs)

    def _reduce_by_cell(self, validation: Validation) -> None:
        if validation.cells and validation.cells is not self._cells:
            again = reduce_matrices(self._rows, self._cell_rows, validation.cells)
            self._cell_rows = {
                m: again[m].shifted_to(was.shift) for m, was in self._cell_rows.items()
            }
            self._cells = validation.cells

    def _scan(self, plan: Plan, own: dict[str, Job]) -> list[dict[str, Any]]:
        rows, batches, validation = self._rows, self._batches, plan.validation
        order, jobs = validation.order, dict(own)
        backs = [BackTransform({}, {})] * len(batches)
        if any(coded.converted for coded in self._design.candidates):
            # Errors cannot be converted until all rows have given their bias.
            first_pass = scan(rows, batches, {"back": Job(BackTransform.of, ())})
            backs = [sums["back"] for sums in first_pass]
            jobs["converted_ssr"] = Job(partial(_converted_ssr, backs), order)
        hold_outs = validation.prepare(rows, batches, self._cell_rows)
        buckets = bucket_count(validation.unit_count, len(self.solutions))
        share = sampled_share(self._design.summary.n, len(self.solutions))
        jobs |= {
            "back": Job(BackTransform.of, order),
            "losses": Job(HeldOutLosses(validation, hold_outs, backs, buckets, share), order),
            "moments": Job(Moments.of, _by_level(self._design) or order),
            "influence": Job(influence, order),
            "steps": Job(Steps.of, plan.sequence),
        }
        if plan.times and rows.part:
            jobs["courses"] = Job(CourseSums(plan.times, hold_outs), order)
        sums = scan(rows, batches, jobs | {"outliers": Job(find_outliers, order)})
        if hold_out_outliers(rows, batches, [found.pop("outliers") for found in sums]):
            sums = scan(rows, batches, jobs)
        return sums


def _by_level(design: Design) -> Order:
    """So that a block has few of the levels of the largest absorbed effects, if there are any."""
    sets = [c.shared.absorbed.effects.sets[0] for c in design.candidates if c.shared.absorbed]
    if not sets:
        return ()
    for factor in max(sets, key=lambda each: each.size).term:
        if factor.is_category and (levels := design.summary.factors[factor].levels):
            return (Groups(factor.columns[0], levels),)
    return ()


def _converted_ssr(backs: Sequence[BackTransform], on: Evaluation) -> Array:
    errors = backs[on.batch.number].errors(on, on.residuals)
    return row_dots(errors, errors)
