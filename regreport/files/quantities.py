"""Text to numbers and dates. Each function works on a column's distinct values."""

from collections import Counter
from datetime import date

import pandas as pd

from regreport.spellings import CURRENCY, DRESSED, normalised

_DAY_AND_MONTH = r"^(?:[A-Za-z]{3,9},? )?(\d\d?)([-/.])(\d\d?)[-/.](\d+)"
_YEARS_AHEAD = 10  # a two-digit year further off than this may well be in the last century


class Doubt(Exception):
    """A value that cannot be read without guessing."""

    def __init__(self, value: str, why: str, remedy: str | None = None) -> None:
        self.value, self.why, self.remedy = value, why, remedy


class NumberText:
    def __init__(self, values: pd.Series) -> None:
        self.values = values
        self._plain = values.map(normalised)
        self._fits = {
            m: self._plain.str.fullmatch(p.pattern).astype(bool) for m, p in DRESSED.items()
        }

    @property
    def shown(self) -> Counter[str]:
        """How many values require each decimal mark."""
        point, comma = self._fits["."], self._fits[","]
        return +Counter({".": int((point & ~comma).sum()), ",": int((comma & ~point).sum())})

    def read(self, given: str | None, elsewhere: set[str], separator: str | None) -> pd.Series:
        mark = given or self._mark(elsewhere, separator)
        if not self._fits[mark].all():
            raise Doubt(self.values[~self._fits[mark]].iloc[0], "is not a number like the others")
        symbols = self._plain.str.extract(f"({CURRENCY}|%)")[0].fillna("")
        named = symbols if (symbols == "%").any() else symbols[symbols != ""]
        if named.nunique() > 1:
            odd = self.values[named.index[named != named.mode()[0]][0]]
            raise Doubt(odd, "is in another unit than the others")
        bare = self._plain.str.replace(r"^\D*?[(−]", "-", regex=True)
        bare = bare.str.replace(rf"[^-+\deEiInfty{mark}]", "", regex=True).str.replace(mark, ".")
        numbers = pd.to_numeric(bare.astype(object), errors="coerce")
        if numbers.isna().any():
            raise Doubt(self.values[numbers.isna()].iloc[0], "is not a number like the others")
        if numbers.dtype.kind in "iu" and numbers.max() >= 2**53:
            return numbers.convert_dtypes()  # so that a gap does not turn them into floats
        return numbers / 100 if (symbols == "%").any() else numbers

    def _mark(self, elsewhere: set[str], separator: str | None) -> str:
        if shown := self.shown:
            return max(sorted(shown, reverse=True), key=lambda mark: self._fits[mark].sum())
        marked = self._plain.str.contains(r"\d[.,]\d").astype(bool)
        if len(elsewhere) == 1 or not marked.any():
            return min(elsewhere, default=".")
        # 1.234 is the usual way to write a decimal, unless there is reason to think otherwise.
        is_usual = separator == "," or (separator != ";" and marked.all())
        if is_usual and not elsewhere and not self._plain.str.contains(",").any():
            return "."
        raise Doubt(
            self.values[marked].iloc[0],
            "could be a decimal or have a thousands separator",
            "Pass the file's decimal mark: --decimal . or --decimal ,",
        )


class DateText:
    def __init__(self, values: pd.Series) -> None:
        self.values = values
        parts = values[values.str.match(_DAY_AND_MONTH)].str.extract(_DAY_AND_MONTH)
        self._either, self._joint = values[parts.index], parts[1]
        self._first, self._second, self._third = (parts[at].astype(int) for at in (0, 2, 3))

    @property
    def shown(self) -> set[str]:
        """The orders of day and month that some value requires."""
        day_first = (self._first > 12) | ((self._joint == ".") & (self._second <= 12))
        found = {"dmy": day_first.any(), "mdy": (self._second > 12).any()}
        return {order for order, is_shown in found.items() if is_shown}

    def read(self, given: str | None, elsewhere: set[str]) -> pd.Series:
        orders = {given} if given else self.shown or elsewhere
        remedy = "Pass --date-order dmy or --date-order mdy."
        if not given and self._could_start_with_years():
            remedy = "Pass --date-order ymd, dmy or mdy."
            raise Doubt(self._either.iloc[0], "could have the year first or last", remedy)
        if len(orders) != 1 and not self.shown and (self._first != self._second).any():
            either = self._either[self._first != self._second].iloc[0]
            raise Doubt(either, "could have the day or the month first", remedy)
        month = self._second if orders & {"dmy", "ymd"} else self._first
        if (month > 12).any():
            why = "has its day and month in another order than the others"
            raise Doubt(self._either[month > 12].iloc[0], why, "Correct it, or check --date-order.")
        groups = (self._either, orders), (self.values.drop(self._either.index), set[str]())
        dates = pd.concat(_dates(*group) for group in groups if len(group[0]))
        dates = dates.reindex(self.values.index)
        if (unread := dates.isna() | (dates.dt.year < 1000)).any():
            raise Doubt(self.values[unread].iloc[0], "is not a date like the others")
        far_off = self.values[dates.dt.year > date.today().year + _YEARS_AHEAD]
        if len(short := far_off[~far_off.str.contains(r"\d{4}")]):
            raise Doubt(short.iloc[0], "could be in either century", "Write its year in full.")
        return dates

    def _could_start_with_years(self) -> bool:
        is_short = self._either.str.match(r"\d\d-\d\d-\d\d(?:\D|$)")
        fits = (self._first <= date.today().year % 100) & (self._second <= 12) & (self._third <= 31)
        return len(fits) > 0 and bool((is_short & fits).all())


def _dates(values: pd.Series, orders: set[str]) -> pd.Series:
    first = {"dayfirst": "dmy" in orders, "yearfirst": "ymd" in orders}
    dates = pd.to_datetime(values, format="mixed", utc=True, errors="coerce", **first)
    return dates.dt.tz_localize(None).astype("datetime64[us]")
