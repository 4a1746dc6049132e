"""Inputs that cannot move on their own, as only the rows can show."""

from collections.abc import Iterable
from itertools import combinations_with_replacement

import numpy as np
import pandas as pd

from regreport.arrays import Array
from regreport.formula.expression import Expression
from regreport.frame.model_frame import ModelFrame

_MOST_COLUMNS = 40
_FIRST_ROWS = 64  # on which all products are tried


def definitions(
    factors: Iterable[Expression], frame: ModelFrame, rows: Array
) -> dict[Expression, Expression]:
    """Columns that the analyst made from others, as `expersq` is from `exper`, each as its term."""
    columns = [f for f in factors if f.is_column and frame.table[f.columns[0]].is_number]
    if not 1 < len(columns) <= _MOST_COLUMNS:
        return {}
    values, places = np.vstack([frame.numbers(f, rows) for f in columns]), range(len(columns))
    recipes = [*combinations_with_replacement(places, 2), *((at,) * 3 for at in places)]
    first = values[:, np.linspace(0, len(rows) - 1, _FIRST_ROWS).astype(int)]
    made = np.array([first[[*recipe]].prod(axis=0) for recipe in recipes])
    lengths = np.outer(np.linalg.norm(first, axis=1), np.linalg.norm(made, axis=1))
    found: dict[int, tuple[tuple[int, ...], float]] = {}
    for at, which in np.argwhere(np.abs(first @ made.T) >= (1 - 1e-9) * lengths)[::-1].tolist():
        recipe, parents = recipes[which], {part for own, _ in found.values() for part in own}
        if at in {*recipe, *parents, *found} or found.keys() & {*recipe}:
            continue
        product = values[[*recipe]].prod(axis=0)
        scale = values[at] @ product / (product @ product or 1)
        is_copy = np.array_equal(product, values[recipe[0]])  # as the square of a dummy is
        if scale and not is_copy and np.allclose(values[at], scale * product, rtol=1e-6, atol=0):
            found[at] = recipe, float(scale)
    return {
        columns[at]: _product(columns[at], [columns[p] for p in own], scale)
        for at, (own, scale) in found.items()
    }


def _product(column: Expression, parts: list[Expression], scale: float) -> Expression:
    names = tuple(dict.fromkeys(part.columns[0] for part in parts))
    code = " * ".join([repr(scale), *(f"_column{names.index(p.columns[0])}" for p in parts)])
    return Expression(column.label, names, code)


def is_settled_by(values: Array, groups: Array) -> bool:
    """Whether each group has one value, as each state is treated or not."""
    sizes = pd.Series(values).groupby(groups).agg(["nunique", "size"])
    return bool((sizes["nunique"] <= 1).all() and (sizes["size"] > 1).any())
