"""A cheap look at a frame: few of its columns, on few of its rows."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from contextlib import suppress

import numpy as np
import pandas as pd

from regreport.errors import FormulaError
from regreport.frame.columns import Column
from regreport.frame.headings import telling
from regreport.frame.table import Table

_MOST_NAMED, _MOST_UNNAMED = 20, 8
_READABLE = {"string", "categorical", "integer", "floating", "mixed-integer-float", "boolean"}
_READABLE |= {"date", "datetime", "datetime64", "period", "unknown-array"}


class Screen:
    def __init__(self, table: Table) -> None:
        self.table, self.kinds = table, table.storage_kinds()
        self._names = defaultdict[str, list[str]](list)
        for name, kind in self.kinds.items():
            self._names[kind].append(name)
        # Among 6√n random rows, some share an entity even if each entity has only two.
        n = len(table.index)
        size = min(n, max(300, int(6 * n**0.5)))
        self.rows = np.sort(np.random.default_rng(0).choice(n, size, replace=False))
        self.sample = table.take(self.rows, ())
        self._is_read: dict[str, bool] = {}

    def named(self, kinds: str, tells: Callable[[str], object]) -> list[str]:
        """The columns of those kinds of storage whose names tell."""
        return telling([n for kind in kinds for n in self._names[kind]], tells)[:_MOST_NAMED]

    def first(self, kinds: str, most: int = _MOST_UNNAMED) -> list[str]:
        """The first columns of each of those kinds, where keys usually stand."""
        return [name for kind in kinds for name in self._names[kind][:most]]

    def plain(self, names: Iterable[str]) -> dict[str, Column]:
        """Those that formulas use, whole. One that cannot be read is the fault of its formula."""
        found = {}
        for name in names:
            with suppress(FormulaError):
                found[name] = self.table[name]
        return found

    def readable(self, names: Iterable[str]) -> list[str]:
        """Those that could be added to the sample. An unused column may hold anything."""
        return [name for name in names if self.kinds.get(name) and self._read(name)]

    def _read(self, name: str) -> bool:
        if name not in self._is_read:
            values = self.table.read(name, self.rows)
            values.index = self.sample.index
            self._is_read[name] = pd.api.types.infer_dtype(values) in _READABLE
            if self._is_read[name]:
                self.sample[name] = Column.settle(values)
        return self._is_read[name]
