"""The second pass over the rows, for all candidates together."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from regreport.arrays import Array
from regreport.design.blocks import Block, Cutter
from regreport.design.build import Design
from regreport.design.tally import Tally
from regreport.fitting.batch import Batch, Evaluation, evaluations
from regreport.fitting.covariance import ScoreSums, cluster_scores, row_scores
from regreport.fitting.diagnostics import Moments, Steps
from regreport.fitting.extremes import Extremes
from regreport.fitting.grouped import Runs
from regreport.fitting.heldout import HeldOutSums, LeaveOneOut, fold_losses, sum_losses
from regreport.fitting.margins import LossProducts
from regreport.fitting.reduction import BLOCK_ROWS
from regreport.fitting.refits import Refit, refit
from regreport.fitting.restoring import Restorer, make_restorers
from regreport.progress import tracked

_LOSSES_AT_ONCE = 4_000_000


@dataclass(frozen=True)
class BatchSums(Tally):
    compared_squares: Array | None  # of the residuals, where some are converted
    moments: Moments
    steps: Steps | None
    influence: Extremes  # Cook's distances, times k s²
    held_out: HeldOutSums
    scores: ScoreSums | None


@dataclass(frozen=True)
class Sums(Tally):
    batches: list[BatchSums]
    losses: LossProducts
    log_weights: float


@dataclass(frozen=True)
class Scan:
    """All that a block needs. It travels to workers, so it holds no rows."""

    batches: Sequence[Batch]
    restorers: list[Restorer]
    validations: Sequence[LeaveOneOut | list[Refit]]
    cutter: Cutter
    cov_type: str
    cluster: str | None

    def run(self, design: Design, anchors: list[int]) -> Sums:
        candidates = sum(map(len, self.batches))
        size = min(BLOCK_ROWS, max(256, _LOSSES_AT_ONCE // candidates))
        sums = design.sweep(partial(self._on_block, anchors), size, "groups")
        batches = sums.batches
        if self.cutter.folds:  # the rows came fold by fold, not next to their neighbours
            steps = design.sweep(self._steps, size, "neighbours")
            batches = [replace(b, steps=s) for b, s in zip(batches, steps, strict=True)]
        return Sums(batches, sums.losses.finished(anchors), sums.log_weights)

    def _steps(self, block: Block) -> list[Steps]:
        return [Steps.of(on) for on in evaluations(self.batches, block)]

    def _on_block(self, anchors: list[int], block: Block) -> Sums:
        cutter, folds = self.cutter, self.cutter.folds
        runs = {g: Runs.of(block.groups[g], levels.sizes) for g, levels in cutter.groupings.items()}
        losses = np.empty((sum(map(len, self.batches)) + 1, len(block)))
        losses[-1] = folds.times_tested[block.cells] > 0 if folds else 1
        found, start = [], 0
        for at, on in enumerate(evaluations(self.batches, block)):
            stop = start + len(on.batch)
            sums, losses[start:stop] = self._on_batch(at, on, runs.get(self.cluster or ""))
            found.append(sums)
            start = stop
        products = LossProducts.of(losses, anchors, runs.get(cutter.held_out_together or ""))
        return Sums(found, products, 0.0 if block.weights is None else np.log(block.weights).sum())

    def _on_batch(self, at: int, on: Evaluation, clusters: Runs | None) -> tuple[BatchSums, Array]:
        restorer, validation, folds = self.restorers[at], self.validations[at], self.cutter.folds
        leverage = on.batch.leverage(on.matrix)
        left_out, lone = _left_out(on, leverage)
        squares = np.square(left_out)
        if isinstance(validation, LeaveOneOut):
            losses = validation.losses(on, left_out, squares, lone, restorer)
        elif folds:
            losses = fold_losses(on, leverage, folds, validation, restorer)

        scores = compared = None
        if clusters:
            scores = cluster_scores(on, clusters)
        elif self.cov_type != "nonrobust":
            scores = row_scores(on, left_out, lone, self.cov_type)
        if restorer.applies:
            compared = restorer.losses(on, on.residuals, on.residuals**2, slice(None)).sum(axis=1)
        leverage *= squares
        sums = BatchSums(
            compared_squares=compared,
            moments=Moments.of(on),
            steps=None if folds else Steps.of(on),
            influence=Extremes.of(leverage, on.block, keep=3),
            held_out=sum_losses(on, losses),
            scores=scores,
        )
        return sums, losses.compared


def plan_scan(design: Design, batches: Sequence[Batch]) -> Scan:
    options, folds = design.options, design.cutter.folds
    validations: list[LeaveOneOut | list[Refit]] = []
    panel = None
    for batch in tracked(batches, "Refitting", len(batches)) if folds else batches:
        if folds and batch.panel is not panel:
            panel, reduced = batch.panel, batch.solutions[0].reduced
            training = [reduced.of_cells(cells) for cells in folds.train]
        validations.append(refit(batch, training) if folds else LeaveOneOut(batch))
    restorers = make_restorers(design, batches)
    return Scan(batches, restorers, validations, design.cutter, options.cov_type, options.cluster)


def _left_out(on: Evaluation, leverage: Array) -> tuple[Array, Array | None]:
    """Leave-one-out errors, and the rows of leverage 1, on which they are left at zero."""
    slack, lone = 1 - leverage, None
    if leverage.max() > on.batch.full_leverage.min():
        lone = leverage > on.batch.full_leverage
        slack[lone] = np.inf
    return np.divide(on.residuals, slack, out=slack), lone
