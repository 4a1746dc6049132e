"""Column types, settled in one place: how a column is stored never changes a result."""

import math
import re
from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property
from numbers import Number
from typing import Any, Literal, Self

import numpy as np
import pandas as pd

from regreport.arrays import Array
from regreport.errors import FormulaError
from regreport.frame.disguised_text import refuse_disguised_text
from regreport.limits import MAX_COLUMNS, MAX_MAGNITUDE

Kind = Literal["number", "integer", "date", "duration", "boolean", "category", "text"]
Form = Literal["usual", "stored", "numbers"]  # of a column inside an expression

_FIRST_ROWS = 50_000
_KINDS: dict[str, Kind] = {
    "floating": "number",
    "decimal": "number",
    "mixed-integer-float": "number",
    "empty": "number",
    "integer": "integer",
    "integer-na": "integer",
    "datetime64": "date",
    "datetime": "date",
    "date": "date",
    "period": "date",
    "timedelta64": "duration",
    "timedelta": "duration",
    "boolean": "boolean",
    "categorical": "category",
    "interval": "category",
    "string": "text",
}


@dataclass(frozen=True)
class Column:
    kind: Kind
    stored: pd.Series

    @classmethod
    def settle(cls, series: pd.Series) -> Self:
        if isinstance(series.dtype, pd.ArrowDtype) and str(series.dtype).startswith("dictionary"):
            series = _from_dictionary(series)
        found = pd.api.types.infer_dtype(series, skipna=True)
        if found == "complex":
            raise FormulaError("uses complex numbers. Take their real part or size first.")
        if found in _KINDS:
            return cls(_KINDS[found], series)
        if all(isinstance(value, Number) for value in series.dropna()):
            return cls("number", series)
        return cls("text", series.astype(object).map(str, na_action="ignore"))

    @property
    def is_number(self) -> bool:
        return self.kind in ("number", "integer")

    @property
    def is_quantity(self) -> bool:
        return self.is_number or self.is_time

    @property
    def is_time(self) -> bool:
        return self.kind in ("date", "duration")

    @cached_property
    def numbers(self) -> Array:
        """As float64, which cannot overflow. Dates are days since 1970 and durations are days."""
        if self.is_time:
            times = self._times.dt.tz_convert(None) if self._zoned else self._times
            origin = np.datetime64(0, "D") if self.kind == "date" else np.timedelta64(0, "D")
            return np.asarray((times.to_numpy() - origin) / np.timedelta64(1, "D"))
        if self.stored.dtype == float:
            return self.stored.to_numpy()
        if self.stored.dtype == object:
            return np.asarray(self._objects(), dtype=float)
        return np.asarray(self.stored.to_numpy(dtype=float, na_value=np.nan))

    @cached_property
    def ends(self) -> tuple[float, float]:
        """The lowest and highest number, or NaN if there is a gap."""
        values = self.numbers
        return (float(values.min()), float(values.max())) if len(values) else (0.0, 0.0)

    @cached_property
    def factorized(self) -> tuple[Array, list[Any]]:
        """A code for each row, -1 if missing, and the level that each code stands for."""
        if isinstance(self.stored.dtype, pd.CategoricalDtype):
            return self.stored.cat.codes.to_numpy(), self.stored.cat.categories.tolist()
        codes, levels = pd.factorize(self.stored)
        return codes, levels.tolist()

    @cached_property
    def gaps(self) -> dict[str, Array]:
        """The rows that have no usable value, by reason."""
        if not self.is_quantity:
            found = {"missing": self.factorized[0] < 0}
        elif all(map(math.isfinite, self.ends)):
            return {}
        else:
            found = {"missing": np.isnan(self.numbers), "infinite": np.isinf(self.numbers)}
        return {reason: rows for reason, rows in found.items() if rows.any()}

    @cached_property
    def readings(self) -> dict[re.Pattern[str], Array]:
        """Its text as dates, by spelling: parsing is too slow to repeat."""
        return {}

    def can_stand_for(self, kinds: Collection[Kind]) -> bool:
        """Whether an expression would mean the same here as on a column of those kinds."""
        numeric = {"number", "integer", "boolean"}
        if self.kind == "category":
            return True
        alike = numeric if self.kind in numeric else {self.kind}
        return bool({*alike, "category"} & {*kinds}) or bool(self.stored.isna().all())

    def refuse_identifier(self, name: str) -> None:
        """From the first rows, since counting the levels of millions would take a while."""
        if len(self.stored) <= 2 * _FIRST_ROWS:
            return
        levels = self.stored.iloc[:_FIRST_ROWS].dropna().unique()
        if len(levels) > 4 * MAX_COLUMNS:
            if self.kind == "text":
                refuse_disguised_text(name, levels)
            raise FormulaError(
                f"uses `{name}` as a category, but it has far more levels than the limit of "
                f"{MAX_COLUMNS:,} columns. If it is an identifier, leave it out."
            )

    def differs_as(self, form: Form) -> bool:
        """Whether that form is worth trying once the usual one has failed."""
        if form == "stored":
            return self.kind in ("integer", "category")
        return self.is_time or self._outgrows_floats

    def operand(self, form: Form, *, gaps_matter: bool) -> pd.Series:
        """What the column is inside an expression. `k & 1` and `g.cat.codes` need it as stored."""
        if self.is_time and form != "numbers":
            return self._times.copy()
        if form == "usual" and self._outgrows_floats:  # Python's own integers are exact
            return self._objects()
        if form == "stored" and self.kind == "integer":
            return self.stored.astype("Int64" if self.gaps else "int64")
        if self.is_quantity:
            return pd.Series(self.numbers, index=self.stored.index, copy=True)
        if self.kind == "boolean":
            flags = self.stored.astype("boolean")
            return flags if gaps_matter and self.gaps else flags.fillna(False).astype(bool)
        is_ordered = getattr(self.stored.dtype, "ordered", False)
        if is_ordered or (form == "stored" and self.kind == "category"):
            return self.stored.copy()
        return self._objects().infer_objects() if self.stored.count() else self._objects()

    def _objects(self) -> pd.Series:
        values = np.where(self.stored.isna(), np.nan, self.stored.astype(object))
        return pd.Series(values, self.stored.index, dtype=object)

    @cached_property
    def _outgrows_floats(self) -> bool:
        return self.kind == "integer" and bool((np.abs(self.numbers) >= 2**53).any())

    @cached_property
    def _times(self) -> pd.Series:
        series = self.stored
        if isinstance(series.dtype, pd.PeriodDtype):
            return series.dt.to_timestamp()
        if isinstance(series.dtype, pd.ArrowDtype):
            series = series.astype(object).where(series.notna(), None)
        if self.kind == "duration":
            return pd.to_timedelta(series)
        zones = {getattr(time, "tzinfo", None) for time in series} if series.dtype == object else ()
        return pd.to_datetime(series, utc=len(set(map(str, zones)) - {"None"}) > 1)

    @property
    def _zoned(self) -> bool:
        return isinstance(self._times.dtype, pd.DatetimeTZDtype)


def _from_dictionary(series: pd.Series) -> pd.Series:
    """Arrow's categorical. Unless it is ordered, its levels come as rows happened to have them."""
    import pyarrow as pa  # it made the column, so it is installed

    found = pa.array(series).to_pandas().set_axis(series.index)
    if found.cat.ordered:
        return found
    return found.cat.reorder_categories(found.cat.categories.sort_values())


def refuse_magnitude(subject: str, size: float, limit: float = MAX_MAGNITUDE) -> None:
    """`size` is the largest absolute value. Beyond the limit, its powers overflow or vanish."""
    if size and not 1 / limit <= size <= limit:
        raise FormulaError(
            f"has {subject}, whose values reach {size:.0e} in size, outside the range of "
            f"{1 / limit:.0e} to {limit:.0e} that is safe to compute with. Change the column's "
            f"units: {'divide' if size > 1 else 'multiply'} it by a power of ten."
        )
