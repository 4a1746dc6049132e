"""Whether time and entities matter: are a model's errors linked along them?"""

import math
from collections.abc import Collection
from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy.special import fdtrc

from regreport.arrays import Array, row_dots, run_starts
from regreport.execution.blocks import Block, Key, Order
from regreport.execution.source import Rows
from regreport.fitting.solution import Solution
from regreport.sums import Additive

_ENOUGH_ROWS = 100_000
_CORRELATION, _ONE_SIDED_5_PERCENT = 0.3, 1.645
_DESIGN_EFFECT, _P_VALUE = 1.5, 0.01


@dataclass(frozen=True)
class Links(Additive):
    """Sums over the rows, taken group by group: entities in the order of time, or periods."""

    rows: int
    groups: int
    squares: Array  # of the residuals, and of the centred response and fitted values
    products: Array  # of the same, with their neighbours within a group
    between: float  # the part of the residuals' squares that lies between groups
    varying: frozenset[str]  # the columns that change within a group
    not_rising: frozenset[str]
    not_falling: frozenset[str]

    @classmethod
    def of(
        cls, rows: Rows, leader: Solution, groups: Key, order: Order, columns: Collection[str]
    ) -> "Links":
        found = rows.sweep(partial(_on_block, leader, groups, columns), 1 << 14, order)
        assert found is not None  # the first block always counts
        return found

    def is_trend(self, column: str) -> bool:
        return column not in self.not_rising & self.not_falling and column in self.varying

    def in_time(self, has_levels: bool) -> bool:
        """`has_levels` says that the model fits each entity's level, which biases r downwards."""
        pairs = self.rows - self.groups
        if not (pairs > 2 * has_levels * self.groups and self.squares[0]):
            return False
        r, of_response, _ = (
            self.products / self.squares * self.rows / pairs + has_levels * self.groups / pairs
        )
        # A few errors hide a link well. So where the response has one, they must rule it out.
        is_in_doubt = is_serial(of_response, pairs) and r + _reach(pairs) > 1.5 * _CORRELATION
        return bool(is_in_doubt or is_serial(r, pairs))

    @property
    def independent_rows(self) -> float:
        """What the rows are worth for a correlation of the response with the fit (Bartlett)."""
        _, of_response, of_fit = self.products / self.squares
        linked = max(of_response * of_fit, 0)
        return float(self.rows * (1 - linked) / (1 + linked))

    def within_groups(self, leader: Solution) -> bool:
        """The F of an analysis of variance. It is also the factor by which variances are off."""
        spent = 1 + sum(
            width
            for term, width in leader.coded.widths.items()
            if self.varying.isdisjoint(name for factor in term for name in factor.columns)
        )
        df_between, df_within = self.groups - spent, self.rows - self.groups
        if df_between < max(
            1, spent - 1
        ):  # its predictors all but tell the groups apart, hiding links
            return True
        within = np.float64(max(self.squares[0] - self.between, 0))
        f = self.between / df_between / (within / df_within)
        return bool(f >= _DESIGN_EFFECT and fdtrc(df_between, df_within, f) < _P_VALUE)


def is_serial(correlation: float, pairs: int) -> bool:
    """Whether neighbouring errors are alike, materially and beyond chance."""
    return correlation >= max(_CORRELATION, _reach(pairs))


def _reach(pairs: int) -> float:
    return _ONE_SIDED_5_PERCENT / math.sqrt(pairs)


def _on_block(
    leader: Solution, groups: Key, columns: Collection[str], block: Block
) -> Links | None:
    if block.rows_before > _ENOUGH_ROWS:
        return None
    matrix = block.whiten(block.raw(leader.coded.shared), leader.reduced.shift)
    residuals, root_weights, codes = (
        leader.residual @ matrix,
        matrix[0],
        block[groups],
    )
    starts, same = run_starts(codes), codes[1:] == codes[:-1]
    totals, weights = np.add.reduceat([root_weights * residuals, root_weights**2], starts, axis=1)
    response = block.part.model_frame.numbers(leader.coded.candidate.response, block.rows)[0]
    response = (response - leader.reduced.shift[leader.coded.response]) * root_weights
    lines = np.array([residuals, response, response - residuals])
    steps = {name: np.diff(_values(block, name))[same] for name in columns}
    return Links(
        rows=len(block),
        groups=len(starts),
        squares=row_dots(lines, lines),
        between=totals @ (totals / weights),
        products=(lines[:, 1:] * lines[:, :-1]) @ same,
        varying=frozenset(name for name, step in steps.items() if step.any()),
        not_rising=frozenset(name for name, step in steps.items() if not (step > 0).all()),
        not_falling=frozenset(name for name, step in steps.items() if not (step < 0).all()),
    )


def _values(block: Block, name: str) -> Array:
    column = block.part.model_frame.table[name]
    return (column.numbers if column.is_quantity else column.factorized[0])[block.rows]
