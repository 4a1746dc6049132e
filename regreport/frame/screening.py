"""A cheap look at a frame: few of its columns, on few of its rows."""

from collections.abc import Callable, Iterable
from itertools import islice

import numpy as np
import pandas as pd

from regreport.frame.columns import Column
from regreport.frame.table import Table

_MOST_COLUMNS = 30  # of those with a telling name, and again of the others
_READABLE = {"string", "categorical", "integer", "floating", "mixed-integer-float", "boolean"}
_READABLE |= {"date", "datetime", "datetime64", "period", "unknown-array"}


class Screen:
    def __init__(self, table: Table) -> None:
        self.table, self.kinds = table, table.storage_kinds()
        # Among 6√n random rows, some share an entity even if each entity has only two.
        n = len(table.index)
        size = min(n, max(500, int(6 * n**0.5)))
        self.rows = np.sort(np.random.default_rng(0).choice(n, size, replace=False))
        self.sample = table.take(self.rows, ())
        self._is_read: dict[str, bool] = {}

    def shortlist(self, kinds: str, is_telling: Callable[[str], object]) -> list[str]:
        """Names of those kinds of storage, in that order: the telling ones, then some others."""
        names = [name for kind in kinds for name, own in self.kinds.items() if own == kind]
        telling = islice(filter(is_telling, names), _MOST_COLUMNS)
        return list(dict.fromkeys([*telling, *names[:_MOST_COLUMNS]]))

    def readable(self, names: Iterable[str]) -> list[str]:
        """Those that could be added to the sample. An unused column may hold anything."""
        return [name for name in names if name in self.kinds and self._read(name)]

    def _read(self, name: str) -> bool:
        if name not in self._is_read:
            values = self.table.read(name, self.rows).reset_index(drop=True)
            self._is_read[name] = pd.api.types.infer_dtype(values) in _READABLE
            if self._is_read[name]:
                self.sample[name] = Column.settle(values)
        return self._is_read[name]
