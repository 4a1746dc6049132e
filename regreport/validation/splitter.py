"""Validation by the splits of a scikit-learn splitter."""

import inspect
from itertools import islice

import numpy as np
import pandas as pd

from regreport.arrays import Array
from regreport.errors import RegreportError
from regreport.execution.blocks import Groups
from regreport.formula.expression import Expression
from regreport.frame.model_frame import ModelFrame
from regreport.limits import MAX_SPLITS
from regreport.options import Splitter
from regreport.validation.splits import Splits, check_splits

_TRAIN, _TEST = 1, 2


class SplitterSplits(Splits):
    name = "splitter"

    def __init__(
        self,
        splitter: Splitter,
        model_frame: ModelFrame,
        response: Expression,
        groups: Groups | None,
        keep_whole: bool,
    ) -> None:
        kept, kind = model_frame.kept, type(splitter).__name__
        labels = model_frame.table[groups.column].stored.to_numpy()[kept] if groups else None
        roles = _roles(splitter, model_frame.numbers(response, kept)[0], labels)
        cells = np.zeros(len(kept), dtype=int)
        for role in roles:
            cells = pd.factorize(cells * 3 + role)[0]
            if groups and keep_whole:
                codes = model_frame.categories(groups.column).codes[kept]
                if np.isin(codes[role == _TEST], codes[role == _TRAIN]).any():
                    raise RegreportError(
                        f"The splitter {kind} trains and tests on the same group of "
                        f"`{groups.column}`. Use one that keeps groups whole, such as GroupKFold, "
                        "or drop `groups`."
                    )
        firsts = np.unique(cells, return_index=True)[1]
        by_cell = np.array([role[firsts] for role in roles])
        super().__init__(
            lambda _: cells, by_cell == _TRAIN, by_cell == _TEST, groups, len(groups or kept)
        )
        if groups and keep_whole:
            self.passes_as_new = f"new groups of `{groups.column}`"
        self.description = f"{len(roles)} splits by {kind}"


def _roles(splitter: Splitter, y: Array, groups: Array | None) -> list[Array]:
    """For each split, the part that each row plays in it."""
    kind, roles = type(splitter).__name__, []
    # scikit-learn warns of groups that it will not use. Only its own splitters can say so.
    if hasattr(splitter, "get_metadata_routing") and not inspect.getattr_static(
        splitter, "set_split_request", None
    ):
        groups = None
    try:
        for train, test in islice(splitter.split(np.zeros((len(y), 1)), y, groups), MAX_SPLITS + 1):
            roles.append(np.zeros(len(y), dtype=np.int8))
            roles[-1][train] += _TRAIN
            roles[-1][test] += _TEST
    except (ValueError, TypeError, IndexError) as error:
        raise RegreportError(
            f"The splitter {kind} cannot split the {len(y):,} usable rows ({error}). "
            "Change its settings; one that needs groups takes them from `groups`."
        ) from None
    check_splits(len(roles))
    if not roles or any(role.max() != _TEST or not (role == _TRAIN).any() for role in roles):
        raise RegreportError(
            f"The splitter {kind} must give separate, non-empty training and test rows in every "
            "split. Change its settings."
        )
    return roles
