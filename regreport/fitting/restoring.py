"""Errors of a transformed response, in the units of the column behind it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from regreport.arrays import Array
from regreport.design.blocks import Block
from regreport.design.build import Design
from regreport.fitting.batch import Batch, Evaluation, evaluations, rows_at_once


@dataclass(frozen=True)
class Restorer:
    """For one batch. The dicts hold, by place, the candidates that need converting."""

    biases: dict[int, float]
    log_jacobians: dict[int, float]

    @property
    def applies(self) -> bool:
        return bool(self.biases)

    def losses(self, on: Evaluation, errors: Array, squares: Array, rows: Array | slice) -> Array:
        """The squares of weighted `errors` on some of the block's rows, converted."""
        if not self.applies:
            return squares
        squares, root_weights = squares.copy(), on.matrix[0, rows]
        for at, bias in self.biases.items():
            spec = on.batch.solutions[at].spec
            fitted = (on.matrix[spec.response, rows] - errors[at]) / root_weights
            restored = spec.scale.restore(fitted + on.batch.shift[spec.response], bias)
            actual = on.block.sample.numbers(spec.scale.base, on.block.rows)[0, rows]
            squares[at] = ((actual - restored) * root_weights) ** 2
        return squares


def make_restorers(design: Design, batches: Sequence[Batch]) -> list[Restorer]:
    if not any(spec.restored for spec in design.specs):
        return [Restorer({}, {})] * len(batches)
    weight = batches[0].solutions[0].reduced.weight
    return [
        Restorer(
            {at: sums[0] / weight for at, sums in found.items()},
            {at: sums[1] for at, sums in found.items()},
        )
        for found in design.sweep(
            partial(_corrections, batches), rows_at_once(batches), "neighbours"
        )
    ]


def _corrections(batches: Sequence[Batch], block: Block) -> list[dict[int, Array]]:
    found = []
    for on in evaluations(batches, block):
        root_weights, sums = on.matrix[0], {}
        for at, solution in enumerate(on.batch.solutions):
            if solution.spec.restored:
                scale = solution.spec.scale
                bias = scale.bias(on.residuals[at] / root_weights) @ root_weights**2
                base = block.sample.numbers(scale.base, block.rows)[0]
                sums[at] = np.array([bias, scale.log_jacobian(base)])
        found.append(sums)
    return found
