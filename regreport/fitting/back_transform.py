"""Errors of a transformed response, in the units of the column behind it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from regreport.arrays import Array
from regreport.design.build import Design
from regreport.execution.blocks import Block
from regreport.fitting.batch import Batch, Evaluation, evaluations, rows_at_once


@dataclass(frozen=True)
class BackTransform:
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
            coded = on.batch.solutions[at].coded
            fitted = (on.matrix[coded.response, rows] - errors[at]) / root_weights
            converted = coded.transform.restore(fitted + on.batch.shift[coded.response], bias)
            actual = on.block.model_frame.numbers(coded.transform.base, on.block.rows)[0, rows]
            squares[at] = ((actual - converted) * root_weights) ** 2
        return squares


def make_back_transforms(design: Design, batches: Sequence[Batch]) -> list[BackTransform]:
    if not any(coded.converted for coded in design.candidates):
        return [BackTransform({}, {})] * len(batches)
    weight = batches[0].solutions[0].reduced.weight
    return [
        BackTransform(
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
            if solution.coded.converted:
                scale = solution.coded.transform
                bias = scale.bias(on.residuals[at] / root_weights) @ root_weights**2
                base = block.model_frame.numbers(scale.base, block.rows)[0]
                sums[at] = np.array([bias, scale.log_jacobian(base)])
        found.append(sums)
    return found
