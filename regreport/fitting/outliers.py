"""Rows so far out that their leverage rounds to 1. They are held out by a real refit.

A row of a level all its own has leverage 1 too, but there the other rows cannot estimate the term.
"""

from collections.abc import Sequence

import numpy as np

from regreport.arrays import Array
from regreport.execution.source import Rows
from regreport.fitting.batch import Batch, Evaluation
from regreport.fitting.reduction import reduce_matrices
from regreport.fitting.solution import solve


def find_outliers(on: Evaluation) -> dict[int, tuple[Array, float]]:
    """By position, with their raw values and weight: lone rows that hold a column's spread."""
    if (lone := on.left_out.lone) is None:
        return {}
    block, reduced, found = on.block, on.batch.solutions[0].reduced, {}
    places = np.flatnonzero(lone.any(axis=0))
    shares = np.square(on.matrix[:, places] / reduced.norms[:, None])
    columns, hits = np.nonzero(shares[1:] > 1 - 1.01 * shares[0])
    for subterm, own in on.batch.shared.places.items():
        is_own = (own.start <= columns + 1) & (columns + 1 < own.stop)
        if not is_own.any() or all(coding.places for coding in subterm.codings):
            continue
        values = np.asarray(subterm.columns(block.part.model_frame, block.rows))
        for column, place in zip(columns[is_own] + 1, places[hits[is_own]], strict=True):
            if np.ptp(np.delete(values[column - own.start], place)):
                raw = on.batch.shared.matrix(block.part.model_frame, block.positions[[place]], 1)
                position = int(block.part.rows_before + block.positions[place])
                found[position] = raw[:, 0], on.matrix[0, place]
    return found


def hold_out_outliers(
    rows: Rows, batches: Sequence[Batch], outliers: Sequence[dict[int, tuple[Array, float]]]
) -> bool:
    """Tells each batch its candidates' errors on its outliers, and says whether there were any."""
    known = sum(len(batch.outliers) for batch in batches)
    for position in sorted({position for found in outliers for position in found}):
        met = [
            (b, found[position])
            for b, found in zip(batches, outliers, strict=True)
            if position in found
        ]
        others = reduce_matrices(rows, [batch.shared for batch, _ in met], None, without=position)
        for batch, (raw, root_weight) in met:
            reduced = others[batch.shared].whole()
            for at, solution in enumerate(batch.solutions):
                if (refit := solve(solution.coded, reduced)).rank == solution.rank:
                    error = refit.residual @ (raw - reduced.shift) * root_weight
                    batch.outliers.append((position, at, error))
    return sum(len(batch.outliers) for batch in batches) > known
