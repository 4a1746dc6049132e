"""The second pass over the rows, for all candidates together."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np

from regreport.arrays import Array
from regreport.design.build import Design
from regreport.execution.blocks import Block, BlockPlan
from regreport.fitting.back_transform import BackTransform, make_back_transforms
from regreport.fitting.batch import Batch, Evaluation, Place, evaluations, rows_at_once
from regreport.fitting.extremes import Extremes
from regreport.fitting.grouped import Runs
from regreport.fitting.solution import Solution
from regreport.inference.covariance import ScoreSums, cluster_scores, row_scores
from regreport.inference.diagnostics import Moments, Steps
from regreport.progress import tracked
from regreport.sums import Additive
from regreport.validation.held_out import HeldOutSums, LeaveOneOut, Splits, sum_losses
from regreport.validation.paired_losses import TESTED, LossProducts
from regreport.validation.refits import refit


@dataclass(frozen=True)
class BatchSums(Additive):
    compared_squares: Array | None  # of the residuals, where some are converted
    moments: Moments
    influence: Extremes  # Cook's distances, times k s²
    held_out: HeldOutSums
    scores: ScoreSums | None


@dataclass(frozen=True)
class Sums(Additive):
    batches: dict[int, BatchSums]
    steps: dict[int, Steps]
    losses: LossProducts
    log_weights: float


@dataclass(frozen=True)
class Scan:
    """All that a block needs. It travels to workers, so it holds no rows."""

    batches: Sequence[Batch]
    back_transforms: list[BackTransform]
    validations: Sequence[LeaveOneOut | Splits]
    plan: BlockPlan
    cov_type: str
    cluster: str | None

    @cached_property
    def places(self) -> dict[Solution, Place]:
        return {
            solution: Place(number, at)
            for number, batch in enumerate(self.batches)
            for at, solution in enumerate(batch.solutions)
        }

    def run(self, design: Design, anchors: Sequence[Solution]) -> Sums:
        places, size = [self.places[anchor] for anchor in anchors], rows_at_once(self.batches)
        sums = design.sweep(partial(self._on_block, places), size, "groups")
        if self.plan.folds:  # the rows came fold by fold, not next to their neighbours
            sums = replace(sums, steps=design.sweep(self._steps, size, "neighbours"))
        return replace(sums, losses=sums.losses.finished(places))

    def _steps(self, block: Block) -> dict[int, Steps]:
        return dict(enumerate(map(Steps.of, evaluations(self.batches, block))))

    def _on_block(self, anchors: Sequence[Place], block: Block) -> Sums:
        plan, folds = self.plan, self.plan.folds
        runs = {g: Runs.of(block.groups[g], levels.sizes) for g, levels in plan.groupings.items()}
        order = dict.fromkeys([*(place.batch for place in anchors), *range(len(self.batches))])
        found, steps = {}, {}

        def losses() -> Iterator[tuple[int, Array]]:
            yield TESTED, folds.times_tested[block.cells] if folds else np.ones(len(block))
            batches = [self.batches[at] for at in order]
            for at, on in zip(order, evaluations(batches, block), strict=True):
                found[at], compared = self._on_batch(at, on, runs.get(self.cluster or ""))
                if not folds:
                    steps[at] = Steps.of(on)
                yield at, compared

        products = LossProducts.of(losses(), anchors, runs.get(plan.held_out_together or ""))
        log_weights = 0.0 if block.weights is None else np.log(block.weights).sum()
        return Sums(found, steps, products, log_weights)

    def _on_batch(self, at: int, on: Evaluation, clusters: Runs | None) -> tuple[BatchSums, Array]:
        back, validation = self.back_transforms[at], self.validations[at]
        leverage = on.batch.leverage(on.matrix)
        left_out, lone = _left_out(on, leverage)
        squares = np.square(left_out)
        if isinstance(validation, LeaveOneOut):
            losses = validation.losses(on, left_out, squares, lone, back)
        else:
            losses = validation.losses(on, leverage, back)

        scores = compared = None
        if clusters:
            scores = cluster_scores(on, clusters)
        elif self.cov_type != "nonrobust":
            scores = row_scores(on, left_out, lone, self.cov_type)
        if back.applies:
            compared = back.losses(on, on.residuals, on.residuals**2, slice(None)).sum(axis=1)
        leverage *= squares
        sums = BatchSums(
            compared_squares=compared,
            moments=Moments.of(on),
            influence=Extremes.of(leverage, on.block, keep=3),
            held_out=sum_losses(on, losses),
            scores=scores,
        )
        return sums, losses.compared


def plan_scan(design: Design, batches: Sequence[Batch]) -> Scan:
    options, folds = design.options, design.plan.folds
    validations: list[LeaveOneOut | Splits] = []
    shared = None
    for batch in tracked(batches, "Refitting", len(batches)) if folds else batches:
        if folds and batch.shared is not shared:
            shared, reduced = batch.shared, batch.solutions[0].reduced
            training = [reduced.of_cells(cells) for cells in folds.train]
        validations.append(Splits(folds, refit(batch, training)) if folds else LeaveOneOut(batch))
    back_transforms = make_back_transforms(design, batches)
    return Scan(
        batches, back_transforms, validations, design.plan, options.cov_type, options.cluster
    )


def _left_out(on: Evaluation, leverage: Array) -> tuple[Array, Array | None]:
    """Leave-one-out errors, and the rows of leverage 1, on which they are left at zero."""
    slack, lone = 1 - leverage, None
    if leverage.max() > on.batch.full_leverage.min():
        lone = leverage > on.batch.full_leverage
        slack[lone] = np.inf
    return np.divide(on.residuals, slack, out=slack), lone
