"""What an expression comes to: numbers or categories."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from regreport.arrays import Array
from regreport.errors import FormulaError
from regreport.formula.vocabulary import Categorised
from regreport.frame.columns import Column


@dataclass(frozen=True)
class Numbers:
    data: Array  # columns by rows
    suffixes: tuple[str, ...] = ("",)

    def gaps(self) -> Array:
        return np.asarray(~np.isfinite(self.data).all(axis=0))


@dataclass(frozen=True)
class Categories:
    codes: Array
    levels: list[Any]
    keep_order: bool
    is_guess: bool  # text that nobody declared a category
    contrast: Any = None

    def gaps(self) -> Array:
        return self.codes < 0


Values = Numbers | Categories


def as_values(result: Any, inputs: list[Column], *, is_new: bool = False) -> Values:
    declared = result if isinstance(result, Categorised) else None
    data = declared.data if declared else result
    if not isinstance(data, Column):
        _require_one_per_row(data, inputs[0].stored.index)
        if np.ndim(data) == 2 and not declared:
            table = pd.DataFrame(data)
            suffixes = tuple(f"[{name}]" for name in table) if table.shape[1] > 1 else ("",)
            return Numbers(np.ascontiguousarray(table.to_numpy(float, na_value=np.nan).T), suffixes)
        data = Column.settle(pd.Series(data))
    if data.is_quantity and not declared:
        return Numbers(data.numbers[None])
    codes, levels = data.factorized
    if data.kind == "number" and all(column.kind == "integer" for column in inputs):
        levels = [int(level) if level % 1 == 0 else level for level in levels]  # `C(year % 4)`
    keep_order = isinstance(data.stored.dtype, pd.CategoricalDtype)
    if declared is None:
        return Categories(codes, levels, keep_order, is_guess=data.kind == "text")
    if declared.levels is not None and not is_new:  # new rows meet the levels of the fit
        codes, levels = _in_order(codes, levels, list(declared.levels))
        keep_order = True
    return Categories(codes, levels, keep_order, is_guess=False, contrast=declared.contrast)


def _require_one_per_row(data: Any, index: pd.Index) -> None:
    if np.ndim(data) not in (1, 2) or len(data) != len(index):
        raise ValueError("it does not give one value for each row")
    labels = getattr(data, "index", None)
    if isinstance(labels, pd.Index) and not (
        labels.equals(index) or labels.equals(pd.RangeIndex(len(index)))
    ):
        raise ValueError("it gives the rows in another order")


def _in_order(codes: Array, levels: list[Any], order: list[Any]) -> tuple[Array, list[Any]]:
    for code in np.unique(codes[codes >= 0]):
        if levels[code] not in order:
            raise FormulaError(f"lists `levels` that leave out {levels[code]!r}. Add it.")
    places = [order.index(level) if level in order else -1 for level in levels]
    return np.array([*places, -1])[codes], order
