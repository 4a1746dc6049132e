"""A focus that few clusters bear on, as when one state is treated.

Their residuals are fitted to zero along it, so its clustered interval is far too narrow however
many other clusters there are.
"""

from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np

from regreport.arrays import Array
from regreport.execution.blocks import Block, Groups, block_rows
from regreport.execution.source import Rows
from regreport.fitting.solution import Solution
from regreport.formula.parsing import term_label
from regreport.judging.flags import Flag, flag
from regreport.judging.focus import Focus
from regreport.judging.thresholds import Thresholds
from regreport.scoring.fit import Fit


def lone_clusters(
    focuses: Sequence[Focus], fits: Sequence[Fit], clusters: Groups, rows: Rows, limits: Thresholds
) -> Iterator[Flag]:
    """Judged in the largest model that has the term, by Carter, Schnepel and Steigerwald's G*."""
    for focus in (focus for focus in focuses if focus.tracks):
        track = focus.tracks[0]
        names = {estimate.model for estimate in track.estimates}
        solution = max((fit for fit in fits if fit.name in names), key=lambda fit: fit.p).solution
        coded = solution.coded
        at = coded.columns.index(coded.shared.places[track.subterm][0])
        of_block = partial(_partial_leverages, solution, at, clusters)
        leverages = rows.sweep(of_block, block_rows(len(solution.basis)), ())
        effective = leverages.sum() ** 2 / (leverages @ leverages)
        if effective < min(limits.few_clusters / 6, len(clusters) / 2):
            yield flag(
                None,
                "few_clusters",
                f"The coefficient of `{term_label(focus.term)}` rests on about {effective:.0f} of "
                f"the {len(clusters):,} clusters of `{clusters.column}`, so its interval is too "
                "narrow.",
                advice="Compare it with the same estimate for each other cluster, as a placebo.",
            )


def _partial_leverages(solution: Solution, at: int, clusters: Groups, block: Block) -> Array:
    """By cluster, the squares of the weights that a coefficient gives to the rows."""
    matrix = block.whiten(block.raw(solution.coded.shared), solution.reduced.shift)
    weights = solution.basis @ solution.to_coefficients[at] @ matrix
    return np.bincount(block[clusters], weights**2, minlength=len(clusters))
