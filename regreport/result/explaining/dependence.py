"""Inputs that cannot move on their own, as only the rows can show."""

from collections.abc import Iterable
from itertools import combinations_with_replacement

import numpy as np
import pandas as pd

from regreport.arrays import Array
from regreport.formula.expression import Expression
from regreport.frame.model_frame import ModelFrame

_MOST_COLUMNS = 40
_FEW_ROWS = 64  # on which all products are tried


def find_definitions(
    factors: Iterable[Expression], frame: ModelFrame, rows: Array
) -> dict[Expression, Expression]:
    """Columns that the analyst made from others, as `expersq` is from `exper`, each as its term."""
    columns = [f for f in factors if f.is_column and frame.table[f.columns[0]].is_number]
    if not 1 < len(columns) <= _MOST_COLUMNS:
        return {}
    values = np.vstack([frame.numbers(column, rows) for column in columns])
    found: dict[int, Expression] = {}
    parents: set[int] = set()
    for at, parts in _likely_products(values):
        if at in {*parts, *parents, *found} or found.keys() & parts:
            continue  # a column is either made or a part, and never both
        product = values[parts].prod(axis=0)
        scale = values[at] @ product / (product @ product or 1)
        is_copy = np.array_equal(product, values[parts[0]])  # as the square of a dummy is
        if scale and not is_copy and np.allclose(values[at], scale * product, rtol=1e-6, atol=0):
            found[at] = _product(columns[at], [columns[part] for part in parts], float(scale))
            parents.update(parts)
    return {columns[at]: product for at, product in found.items()}


def _likely_products(values: Array) -> list[tuple[int, list[int]]]:
    """From the last: each column that a few rows show in proportion to a product, and its parts."""
    places = range(len(values))
    recipes = [list(pair) for pair in combinations_with_replacement(places, 2)]
    recipes += [[at] * 3 for at in places]
    few = values[:, np.linspace(0, values.shape[1] - 1, _FEW_ROWS).astype(int)]
    made = np.array([few[parts].prod(axis=0) for parts in recipes])
    lengths = np.outer(np.linalg.norm(few, axis=1), np.linalg.norm(made, axis=1))
    parallel = np.argwhere(np.abs(few @ made.T) >= (1 - 1e-9) * lengths)
    return [(at, recipes[which]) for at, which in parallel[::-1].tolist()]


def _product(column: Expression, parts: list[Expression], scale: float) -> Expression:
    names = tuple(dict.fromkeys(part.columns[0] for part in parts))
    code = " * ".join([repr(scale), *(f"_column{names.index(p.columns[0])}" for p in parts)])
    return Expression(column.label, names, code)


def is_settled_by(values: Array, groups: Array) -> bool:
    """Whether each group has one value, as each state is treated or not."""
    sizes = pd.Series(values).groupby(groups).agg(["nunique", "size"])
    return bool((sizes["nunique"] <= 1).all() and (sizes["size"] > 1).any())
