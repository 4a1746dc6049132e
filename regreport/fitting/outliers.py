"""Rows so far out that their leverage rounds to 1. They are held out by a real refit.

A row of a level all its own has leverage 1 too, but there the other rows cannot estimate the term.
"""

from collections.abc import Sequence
from functools import partial

import numpy as np

from regreport.arrays import Array
from regreport.execution.blocks import Block
from regreport.execution.source import Rows
from regreport.fitting.batch import Batch, Evaluation
from regreport.fitting.reduction import reduce_some
from regreport.fitting.solution import solve


def find_outliers(on: Evaluation) -> dict[int, tuple[Array, float]]:
    """By position, with their raw values and weight: lone rows that hold a column's spread."""
    if (lone := on.left_out.lone) is None:
        return {}
    block, reduced, found = on.block, on.batch.solutions[0].reduced, {}
    places = np.flatnonzero(lone.any(axis=0))
    spreads = np.maximum(np.hypot.reduce(reduced.R, axis=0), 1e3 * reduced.noise)
    shares, absorbed = np.square(on.matrix[:, places] / spreads[:, None]), on.batch.shared.absorbed
    if absorbed and absorbed.leverage is not None:
        shares[0] += absorbed.leverage[block.chosen][places]
    columns, hits = np.nonzero(shares[1:] > np.maximum(1 - 1.01 * shares[0], 1e-3))
    for subterm, own in on.batch.shared.places.items():
        is_own = (own.start <= columns + 1) & (columns + 1 < own.stop)
        if not is_own.any() or all(coding.places for coding in subterm.codings):
            continue
        values = np.asarray(subterm.columns(block.part.model_frame, block.rows))
        for column, place in zip(columns[is_own] + 1, places[hits[is_own]], strict=True):
            if np.ptp(np.delete(values[column - own.start], place)):
                raw = on.batch.shared.matrix(block.part.model_frame, block.positions[[place]], 1)
                position = int(block.in_data(place))
                found[position] = raw[:, 0], on.matrix[0, place]
    return found


def hold_out_outliers(
    rows: Rows, batches: Sequence[Batch], outliers: Sequence[dict[int, tuple[Array, float]]]
) -> bool:
    """Tells each batch its candidates' errors on its outliers, and says whether there were any."""
    known = sum(len(batch.outliers) for batch in batches)
    for position in sorted({position for found in outliers for position in found}):
        pairs = zip(batches, outliers, strict=True)
        met = [(batch, found[position]) for batch, found in pairs if position in found]
        choose = partial(_other_than, position)
        others = {m: reduce_some(rows, m, choose) for m in dict.fromkeys(b.shared for b, _ in met)}
        for batch, (raw, root_weight) in met:
            shared, cell_rows = others[batch.shared]
            reduced = cell_rows.whole(shared.absorbed)
            if shared.absorbed and rows.part:
                raw = shared.matrix(rows.part.model_frame, np.array([position]), 1)[:, 0]
            for at, solution in enumerate(batch.solutions):
                if (refit := solve(solution.coded, reduced)).rank == solution.rank:
                    error = refit.residual @ (raw - reduced.shift) * root_weight
                    batch.outliers.append((position, at, error))
    return sum(len(batch.outliers) for batch in batches) > known


def _other_than(position: int, block: Block) -> Array:
    return block.in_data() != position
