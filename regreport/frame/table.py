"""The caller's frame, read one column at a time: a column that no one asks for is never touched."""

import re
import sys
from collections import Counter
from collections.abc import Iterable, Mapping
from copy import copy
from typing import Any, Self

import numpy as np
import pandas as pd

from regreport.arrays import Array
from regreport.errors import RegreportError
from regreport.frame.blanking import blanked
from regreport.frame.columns import Column
from regreport.missing import Missing

_ALL = slice(None)
_COPIES_ON_WRITE = int(pd.__version__.partition(".")[0]) >= 3
_FOREIGN_KINDS = re.compile(
    r"(?P<M>date|timestamp)|(?P<i>u?int(8|16|32|64))|(?P<f>float(32|64)?$|double)|(?P<b>bool)"
    r"|(?P<O>(large_)?string$|categorical|enum|dictionary<values=(large_)?(string|int))"
)


class Table(dict[str, Column]):
    """A frame's columns by name, each settled, and shielded from later edits, on first use."""

    def __init__(self, frame: Any, missing: Missing | None = None) -> None:
        self.missing = missing or Missing()
        if isinstance(frame, pd.DataFrame):
            self.index, labels = frame.index, frame.columns
        elif _is_a(frame, "polars", "DataFrame"):
            self.index, labels = pd.RangeIndex(len(frame)), frame.columns
        elif _is_a(frame, "pyarrow", "Table"):
            # A table that came from pandas stores its index as columns.
            stored = (frame.schema.pandas_metadata or {}).get("index_columns", [])
            index = frame.select([name for name in frame.column_names if name in stored])
            self.index = index.to_pandas().index
            labels = [name for name in frame.column_names if name not in stored]
        else:
            is_lazy = hasattr(frame, "collect") or hasattr(frame, "compute")
            raise RegreportError(
                "The data must be a pandas or Polars DataFrame or an Arrow table, not a "
                f"{type(frame).__name__}. "
                f"{'Call `.collect()` or `.compute()`' if is_lazy else 'Build or read one'} first."
            )
        self.names = [str(label) for label in labels]  # of every column, read or not
        self._frame, self._labels = frame, dict(zip(self.names, labels, strict=True))
        # The levels of the index, named as by `reset_index`. A column of the same name hides one.
        levels = [
            f"level_{at}" if name is None else str(name) for at, name in enumerate(self.index.names)
        ]
        if self.index.names == [None] and "index" not in self._labels:
            levels = ["index"]
        self.levels = {name: at for at, name in enumerate(levels) if name not in self._labels}

    def __missing__(self, name: str) -> Column:
        series = self.read(name)
        self[name] = Column.settle(series if _COPIES_ON_WRITE else series.copy())
        return self[name]

    def copy(self) -> Self:
        """In which a column can be replaced."""
        return copy(self)

    def has(self, name: str) -> bool:
        """Whether it is one column, or an index level that does more than number the rows."""
        if name in self.levels:
            return self.index.name is not None or self.index.dtype.kind not in "iu"
        return self.names.count(name) == 1

    def read(self, name: str, rows: Array | slice = _ALL) -> pd.Series:
        """Some rows of any column or index level of the frame, without keeping them."""
        return blanked(self._stored(name, rows), self.missing.codes(name))

    def _stored(self, name: str, rows: Array | slice) -> pd.Series:
        if name in self.levels:
            index = self.index[rows]
            return pd.Series(index.get_level_values(self.levels[name]), index)
        column = self._frame[self._labels[name]]
        if isinstance(self._frame, pd.DataFrame):
            return column if rows is _ALL else column.iloc[rows]
        if _is_a(self._frame, "polars", "DataFrame"):
            return _from_polars(column[rows]).set_axis(self.index[rows])
        column = column[rows] if isinstance(rows, slice) else column.take(rows)
        return _from_arrow(column).set_axis(self.index[rows])

    def storage_kinds(self) -> dict[str, str]:
        """NumPy's letter for each level and column, without reading any. Periods are "M" too.

        Those that share a name, and odd types of Polars and Arrow, have "".
        """
        levels = getattr(self.index, "levels", [self.index])
        kinds = {name: _pandas_kind(levels[at].dtype) for name, at in self.levels.items()}
        if isinstance(self._frame, pd.DataFrame):
            found = map(_pandas_kind, self._frame.dtypes.tolist())
        elif _is_a(self._frame, "polars", "DataFrame"):
            found = map(_foreign_kind, self._frame.dtypes)
        else:
            types = dict(zip(self._frame.column_names, self._frame.schema.types, strict=True))
            found = map(_foreign_kind, map(types.get, self.names))
        kinds.update(zip(self.names, found, strict=True))
        if len(self._labels) < len(self.names):
            kinds |= {name: "" for name, count in Counter(self.names).items() if count > 1}
        return kinds

    def only(self, names: Iterable[str]) -> Self:
        """Those columns and the index, with no way back to the frame."""
        columns = {name: self[name] for name in names}
        # pandas keeps columns of one type in one array, all of which a view would keep alive.
        # A copy is worth its time only where most of that array is unused.
        plain = {
            name: c.stored for name, c in columns.items() if isinstance(c.stored.dtype, np.dtype)
        }
        owners = {name: stored.values.base for name, stored in plain.items()}
        uses = Counter(map(id, owners.values()))
        for name, owner in owners.items():
            if isinstance(owner, np.ndarray) and owner.size > 2 * uses[id(owner)] * len(self.index):
                columns[name] = Column(self[name].kind, self[name].stored.copy())
        return self._of(columns, self.index)

    def take(self, rows: Array, names: Iterable[str]) -> Self:
        """Those rows of those columns, numbered afresh."""
        index = pd.RangeIndex(len(rows))
        taken = {n: Column(self[n].kind, self[n].stored.take(rows).set_axis(index)) for n in names}
        return self._of(taken, index)

    @classmethod
    def _of(cls, columns: Mapping[str, Column], index: pd.Index) -> Self:
        table = cls(pd.DataFrame(index=index))
        table.update(columns)
        table.names = list(columns)
        return table


def _is_a(value: object, library: str, kind: str) -> bool:
    """Without importing the library, which is optional."""
    return isinstance(value, getattr(sys.modules.get(library), kind, ()))


def _pandas_kind(dtype: Any) -> str:
    if isinstance(dtype, pd.ArrowDtype):
        return _foreign_kind(dtype.pyarrow_dtype)
    if isinstance(dtype, pd.PeriodDtype):
        return "M"
    return "i" if dtype.kind == "u" else dtype.kind


def _foreign_kind(dtype: Any) -> str:
    found = _FOREIGN_KINDS.match(str(dtype).lower())
    return str(found.lastgroup) if found else ""


def _from_arrow(column: Any) -> pd.Series:
    """`to_pandas` would sort no levels, and turn integers with gaps into floats."""
    if str(column.type).startswith(("dictionary", "int", "uint")):
        return pd.Series(pd.arrays.ArrowExtensionArray(column))
    return column.to_pandas()


def _from_polars(column: Any) -> pd.Series:
    """Through NumPy, since `to_pandas` needs pyarrow."""
    dtype = column.dtype
    if dtype.is_nested() or str(dtype).endswith("Int128"):
        return pd.Series(column.to_list(), dtype=object)
    if dtype.is_integer() and column.null_count():
        gaps = column.is_null().to_numpy()
        return pd.Series(pd.arrays.IntegerArray(column.fill_null(0).to_numpy(), gaps))
    if _is_a(dtype, "polars", "Enum"):
        codes = column.to_physical().cast(int).fill_null(-1).to_numpy()
        return pd.Series(pd.Categorical.from_codes(codes, list(dtype.categories), ordered=True))
    series = pd.Series(column.to_numpy())
    if zone := getattr(dtype, "time_zone", None):
        return series.dt.tz_localize("UTC").dt.tz_convert(zone)
    # Unlike an enumeration's, these levels come in the order that rows happened to have.
    return series.astype("category") if _is_a(dtype, "polars", "Categorical") else series
