"""Which rows are held out together, when it is not one at a time."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from numbers import Integral

import numpy as np
import pandas as pd

from regreport.arrays import Array
from regreport.errors import RegreportError
from regreport.formula.expression import Expression
from regreport.frame.model_frame import ModelFrame
from regreport.frame.summary import DataSummary
from regreport.limits import MAX_SPLITS
from regreport.options import Options, Splitter

_MOST_SINGLE_GROUPS = 50
_GROUP_FOLDS = 10


@dataclass(frozen=True)
class Folds:
    """Rows that play the same part in every split form a cell. In k-fold, a cell is a fold."""

    description: str
    train: Array  # splits by cells
    test: Array
    cell_of_group: Array | None = None
    cell_of_row: Array | None = None

    @cached_property
    def times_tested(self) -> Array:
        return self.test.sum(axis=0)

    def cells(self, positions: Array, groups: Array | None) -> Array:
        if self.cell_of_row is not None:
            return self.cell_of_row.take(positions)
        if self.cell_of_group is not None and groups is not None:
            return self.cell_of_group.take(groups)
        # Each run of k rows is dealt to the k folds from a scrambled start. This needs only a
        # row's position, so partitions agree without seeing one another.
        k = len(self.test)
        start = (positions // k + 1).astype(np.uint64) * np.uint64(0x9E3779B97F4A7C15)
        start = (start ^ (start >> np.uint64(31))) * np.uint64(0xBF58476D1CE4E5B9)
        return (positions + (start >> np.uint64(33)).astype(int)) % k


def plan_folds(
    options: Options,
    summary: DataSummary,
    response: Expression,
    model_frame: Callable[[str], ModelFrame],
) -> Folds | None:
    """None stands for leave-one-out, which has a closed form."""
    cv, column = options.cv, options.held_out_together
    for name, levels in summary.groupings.items():
        if len(levels.counts) < 2:
            raise RegreportError(
                f"`{name}` has only one group in the usable rows. Clusters and held-out groups "
                "need at least two: choose another column, or drop the option."
            )
    if hasattr(cv, "split") and not isinstance(cv, str):
        return _from_splitter(cv, options, response, model_frame("A splitter as `cv`"))
    k = int(cv) if isinstance(cv, Integral) else None
    if column is None:
        return None if k is None else Folds(f"{k} folds of rows", *_one_each(k, summary.n, "rows"))
    groups = len(summary.groupings[column].counts)
    k = k or (groups if groups <= _MOST_SINGLE_GROUPS else _GROUP_FOLDS)
    roles = _one_each(k, groups, f"groups of `{column}`")
    how = "one group of `{}` at a time" if k == groups else f"{k} folds of whole groups of `{{}}`"
    return Folds(how.format(column), *roles, np.random.default_rng(0).permutation(groups) % k)


def _one_each(k: int, units: int, noun: str) -> tuple[Array, Array]:
    if k > units:
        raise RegreportError(
            f"`cv={k}` asks for more folds than the {units:,} usable {noun}. Use fewer folds."
        )
    _check_splits(k)
    test = np.eye(k, dtype=bool)
    return ~test, test


def _check_splits(splits: int) -> None:
    if splits > MAX_SPLITS:
        raise RegreportError(
            f"`cv` makes more than the limit of {MAX_SPLITS:,} splits. "
            'Use fewer, or `cv="loo"`, which is exact at any size.'
        )


def _from_splitter(
    splitter: Splitter, options: Options, response: Expression, model_frame: ModelFrame
) -> Folds:
    name, n, column = type(splitter).__name__, len(model_frame.kept), options.held_out_together
    groups = (
        None if column is None else model_frame.table[column].stored.to_numpy()[model_frame.kept]
    )
    y, roles = model_frame.numbers(response, model_frame.kept)[0], []
    try:
        with warnings.catch_warnings(action="ignore"):
            for train, test in islice(splitter.split(np.zeros((n, 1)), y, groups), MAX_SPLITS + 1):
                roles.append(np.zeros(n, dtype=np.int8))
                roles[-1][train] += 1
                roles[-1][test] += 2
    except (ValueError, TypeError, IndexError) as error:
        raise RegreportError(
            f"The splitter {name} cannot split the {n:,} usable rows ({error}). "
            "Change its settings; one that needs groups takes them from `groups`."
        ) from None
    _check_splits(len(roles))
    if not roles or any(role.max() != 2 or not (role == 1).any() for role in roles):
        raise RegreportError(
            f"The splitter {name} must give separate, non-empty training and test rows in every "
            "split. Change its settings."
        )
    cells = np.zeros(n, dtype=int)
    for role in roles:
        cells = pd.factorize(cells * 3 + role)[0]
        if options.groups is not None:
            codes = model_frame.categories(options.groups).codes[model_frame.kept]
            if np.isin(codes[role == 2], codes[role == 1]).any():
                raise RegreportError(
                    f"The splitter {name} trains and tests on the same group of `{column}`. "
                    "Use one that keeps groups whole, such as GroupKFold, or drop `groups`."
                )
    firsts = np.unique(cells, return_index=True)[1]
    by_cell = np.array([role[firsts] for role in roles])
    return Folds(f"{len(roles)} splits by {name}", by_cell == 1, by_cell == 2, cell_of_row=cells)
