"""Text to numbers and dates. Each function works on a column's distinct values."""

import re

import pandas as pd

from regreport.files.spellings import CURRENCY, DRESSED

_DAY_AND_MONTH = r"^(\d\d?)([-/. ])(\d\d?)[-/. ]\d"


class Doubt(Exception):
    """A value that cannot be read without guessing."""

    def __init__(self, value: str, why: str, remedy: str | None = None) -> None:
        self.value, self.why, self.remedy = value, why, remedy


class NumberText:
    def __init__(self, values: pd.Series) -> None:
        self.values = values
        self._plain = values.str.normalize("NFKC")
        self._fits = {
            m: self._plain.str.fullmatch(p.pattern).astype(bool) for m, p in DRESSED.items()
        }

    @property
    def shown(self) -> set[str]:
        """The decimal marks that some value requires."""
        point, comma = self._fits["."], self._fits[","]
        return {mark for mark, only in ((".", point & ~comma), (",", comma & ~point)) if only.any()}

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
        self._either = values[values.str.contains(re.sub(r"\((?!\?)", "(?:", _DAY_AND_MONTH))]
        parts = self._either.str.extract(_DAY_AND_MONTH)
        self._first, self._joint, self._second = (
            parts[0].astype(int),
            parts[1],
            parts[2].astype(int),
        )

    @property
    def shown(self) -> set[str]:
        """The orders of day and month that some value requires."""
        day_first = (self._first > 12) | ((self._joint == ".") & (self._second <= 12))
        found = {"dmy": day_first.any(), "mdy": (self._second > 12).any()}
        return {order for order, is_shown in found.items() if is_shown}

    def read(self, given: str | None, elsewhere: set[str]) -> pd.Series:
        orders = {given} if given else self.shown or elsewhere
        remedy = "Pass --date-order dmy or --date-order mdy."
        if len(orders) != 1 and not self.shown and (self._first != self._second).any():
            either = self._either[self._first != self._second].iloc[0]
            raise Doubt(either, "could have the day or the month first", remedy)
        month = self._second if "dmy" in orders else self._first
        if (month > 12).any():
            why = "has its day and month in another order than the others"
            raise Doubt(self._either[month > 12].iloc[0], why, "Correct it, or check --date-order.")
        groups = (self._either, "dmy" in orders), (self.values.drop(self._either.index), False)
        dates = pd.concat(
            pd.to_datetime(values, format="mixed", dayfirst=day_first, utc=True, errors="coerce")
            .dt.tz_localize(None)
            .astype("datetime64[us]")
            for values, day_first in groups
            if len(values)
        ).reindex(self.values.index)
        if (unread := dates.isna() | (dates.dt.year < 1000)).any():
            raise Doubt(self.values[unread].iloc[0], "is not a date like the others")
        return dates
