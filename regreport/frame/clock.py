"""Reading times from columns: dates, dates as text or digits, numbers, or a year and its parts."""

import re
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from regreport.arrays import Array
from regreport.frame.columns import Column
from regreport.frame.headings import time_unit
from regreport.frame.table import Table

YEAR = 365.2425  # days

_YEAR, _MONTH = r"(?P<year>[12]\d{3})", r"(?P<month>0?[1-9]|1[0-2])"
_DAY, _NAME = r"(?P<day>0?[1-9]|[12]\d|3[01])", r"(?P<month>[a-z]{3,9})\.?"
_SHORT_YEAR = r"(?P<year>(?:[12]\d)?\d\d)"
_TIME = (
    r"(?:[t ](?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<second>\d\d(?:\.\d+)?))?"
    r" ?(?:z|utc|(?P<zone>[-+]\d\d:?\d\d))?)?"
)
_MONTH_YY = rf"{_NAME}-(?P<year>\d\d)"
# A saved model names its spelling by the example, so these keys never change.
SPELLINGS = {
    example: re.compile(rf"\A\s*{pattern}\s*\Z", re.IGNORECASE | re.ASCII)
    for example, pattern in {
        "2020-01-31": rf"{_YEAR}[-/.]{_MONTH}[-/.]{_DAY}{_TIME}",
        "2020-01": rf"{_YEAR}(?:[-/]| ?m){_MONTH}",
        "01/2020": rf"{_MONTH}[-/]{_YEAR}",
        "2020Q1": rf"{_YEAR}[-/: ]?q(?P<quarter>[1-4])",
        "Q1 2020": rf"q(?P<quarter>[1-4])[-/ ]?{_YEAR}",
        "2020-W05": rf"{_YEAR}[- ]?w(?P<iso_week>\d\d?)",
        "2020 Jan": rf"{_YEAR}[- ]{_NAME}",
        "Jan 2020": rf"{_NAME}[- ]{_YEAR}",
        "Jan-20": _MONTH_YY,
        "31 Jan 2020": rf"{_DAY}[- ]?{_NAME}[- ]?{_SHORT_YEAR}{_TIME}",
        "Jan 31, 2020": rf"{_NAME} {_DAY},? {_YEAR}{_TIME}",
        "31/01/2020": rf"{_DAY}[-/.]{_MONTH}(?:[/.]|-(?=\d{{4}})){_SHORT_YEAR}{_TIME}",
        "01/31/2020": rf"{_MONTH}[-/]{_DAY}(?:/|-(?=\d{{4}})){_SHORT_YEAR}{_TIME}",
        "20200131": r"(?P<year>(?:1[89]|20)\d\d)(?P<month>0[1-9]|1[0-2])"
        r"(?P<day>0[1-9]|[12]\d|3[01])?",
        "20201": r"(?P<year>(?:19|20)\d\d)(?P<quarter>[1-4])",
    }.items()
}
_MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec"
_MONTH_NUMBERS = {name: at for at, name in enumerate(_MONTHS.split(), 1)}
_RANGES = {"quarter": (1, 4), "month": (1, 12), "week": (1, 53), "day": (1, 31), "hour": (0, 24)}
# The parts that may follow a year, or a date, from the most exact.
AFTER_YEAR = (("month", "day", "hour"), ("month", "day"), ("week",), ("month",), ("quarter",))
_AFTER_DATE = ("hour",)
ALL_PARTS = (
    *[("number",), ("date",), ("date", *_AFTER_DATE)],
    *[("year", *parts) for parts in (*AFTER_YEAR, ("iso_week",), ("loose_week",))],
)


@dataclass(frozen=True)
class Clock:
    """How some columns tell the time. It is settled once, so that any rows are read alike."""

    columns: tuple[str, ...]
    parts: tuple[str, ...]  # what each holds: "date", "number", "year", "month", ...
    spelling: re.Pattern[str] | None = None  # of dates that are held as text or digits

    @classmethod
    def of(cls, table: Table, columns: tuple[str, ...]) -> Self | None:
        """None if they do not tell the time, or could be read in two ways."""
        first, *rest = (table[name] for name in columns)
        spelling = None if first.kind == "date" else _spelling(first)
        if spelling or _levels(first).kind == "date":
            if not _is_mostly_read(first, _dates(first, spelling)):
                return None
            lead = "date"
        elif first.kind != "boolean" and _is_mostly_read(first, _numbers(first)):
            lead = "year" if rest else "number"
        else:
            return None
        parts = tuple(_part(name, table) for name in columns[1:])
        if parts and parts not in ((_AFTER_DATE,) if lead == "date" else AFTER_YEAR):
            return None
        if parts == ("week",) and (_numbers(rest[0], "week") == 53).any():
            long_years = _numbers(first)[_numbers(rest[0], "week") == 53]
            is_iso = _first_monday(long_years + 1) - _first_monday(long_years) == 53 * 7
            parts = ("iso_week" if is_iso.all() else "loose_week",)
        return cls(columns, (lead, *parts), spelling)

    @property
    def gives_days(self) -> bool:
        return self.parts != ("number",)

    def read(self, table: Table) -> Array:
        """Days since 1970, or the numbers as they stand. NaN where there is no time."""
        found = {}
        for name, part in zip(self.columns, self.parts, strict=True):
            if part == "date":
                found[part] = _dates(table[name], self.spelling)
            else:
                found[part] = _numbers(table[name], part)
        times = found["number"] if "number" in found else _days(found)
        return np.where(np.isfinite(times), times, np.nan)


def _levels(column: Column) -> Column:
    """A category's levels may be dates or numbers."""
    return (
        Column.settle(pd.Series(column.factorized[1], dtype=object))
        if column.kind == "category"
        else column
    )


def _by_row(column: Column, of_levels: Array) -> Array:
    return np.append(of_levels, np.nan)[column.factorized[0]]


def _texts(column: Column) -> list[str]:
    return [str(level).removesuffix(".0") for level in column.factorized[1]]


def _is_mostly_read(column: Column, times: Array) -> bool:
    """A stray "unknown" is a missing time."""
    return bool(np.isfinite(times).sum() > 0.95 * column.stored.count())


def _spelling(column: Column) -> re.Pattern[str] | None:
    known = column.stored.iloc[:200].dropna()
    first = [str(value).removesuffix(".0") for value in known.iloc[:3]]
    likely = [s for s in SPELLINGS.values() if any(map(s.match, first))]
    if not likely or _levels(column).is_time:
        return None
    read = {s: _dates(column, s) for s in likely}
    counts = {s: np.isfinite(days).sum() for s, days in read.items()}
    # 03/04/2020 is March or April. Other rows may show which, or all may be firsts of months.
    evidence = {s: (counts[s], _are_firsts(read[s])) for s in likely}
    best, *others = sorted(likely, key=evidence.__getitem__, reverse=True)
    is_plain = all(evidence[other] < evidence[best] for other in others)
    if column.is_number:  # a counter may pass for digits
        is_plain &= counts[best] == column.stored.count()
    if _MONTH_YY in best.pattern:
        is_plain &= not _may_be_days(_texts(column))
    return best if is_plain else None


def _are_firsts(days: Array) -> bool:
    dates = days[np.isfinite(days)].astype("int64").astype("M8[D]")
    return bool((dates == dates.astype("M8[M]")).all())


def _may_be_days(texts: list[str]) -> bool:
    """Jan-10 is a month of 2010, unless the numbers fill a month as its days would."""
    numbers = {text.rpartition("-")[2] for text in texts}
    months = {text[:3].lower() for text in texts}
    return len(months) < 12 or {"01", "28"} <= numbers <= {f"{day:02}" for day in range(1, 32)}


def _dates(column: Column, spelling: re.Pattern[str] | None) -> Array:
    if (levels := _levels(column)).kind == "date":
        try:
            return column.numbers if levels is column else _by_row(column, levels.numbers)
        except (OverflowError, TypeError, ValueError):  # beyond pandas' range, or of mixed sorts
            return np.full(len(column.stored), np.nan)
    spelling = spelling or SPELLINGS["2020-01-31"]  # new rows may hold fitted dates as text
    if spelling not in column.readings:
        column.readings[spelling] = _parse(column, spelling)
    return column.readings[spelling]


def _parse(column: Column, spelling: re.Pattern[str]) -> Array:
    texts = pd.Series(_texts(column), dtype=object).str.extract(spelling)
    found = {part: _numbers(Column("text", texts[part]), part) for part in texts}
    for part in found.keys() - {"year", "month", "quarter", "iso_week"}:  # optional
        found[part] = np.nan_to_num(found[part], nan=1 if part == "day" else 0)
    year = found["year"]
    found["year"] = np.where(year < 100, 1969 + (year - 69) % 100, year)  # as `strptime` has it
    return _by_row(column, _days(found))


def _numbers(column: Column, part: str = "number") -> Array:
    if column.is_number or column.kind == "duration":
        return column.numbers
    return _by_row(column, np.array([_number(text, part) for text in _texts(column)], float))


def _number(text: str, part: str) -> float:
    text = text.strip().lower()
    if part == "month" and text[:3] in _MONTH_NUMBERS:
        return _MONTH_NUMBERS[text[:3]]
    text = text.replace(":", "") if part == "zone" else text
    text = text if part in ("number", "year") else text.lstrip("qmw")
    return float(text) if re.fullmatch(r"[-+]?[0-9]+(\.[0-9]+)?", text) else np.nan


def _part(name: str, table: Table) -> str:
    """By its name, or failing that the shortest cycle that holds its values."""
    named = time_unit(name)
    for part in [named] if named in _RANGES else _RANGES:
        values, (low, high) = _numbers(table[name], part), _RANGES[part]
        if _is_mostly_read(table[name], values):
            known = values[np.isfinite(values)]
            if low <= known.min() and known.max() <= high and not (known % 1).any():
                return part
    return "unknown"


def _days(parts: dict[str, Array]) -> Array:
    get = parts.get
    if "date" in parts:
        days = parts["date"]
    elif "iso_week" in parts:
        days = _first_monday(parts["year"]) + 7 * (parts["iso_week"] - 1)
    else:
        days = _month_start(parts["year"], get("month", 3 * get("quarter", 1) - 2))
        days = days + get("day", 1) - 1
        days += (get("week", 1) - 1) * YEAR / 52 + (get("loose_week", 1) - 1) * 365 / 53
    zone = get("zone", 0)  # as in +0530
    minutes = get("minute", 0) - (zone - 40 * np.trunc(zone / 100))
    return days + (get("hour", 0) + (minutes + get("second", 0) / 60) / 60) / 24


def _month_start(year: Array, month: Array | int) -> Array:
    months = 12 * (year - 1970) + month - 1
    is_known = np.abs(months) < 1e6
    starts = np.where(is_known, months, 0).astype("int64").astype("M8[M]").astype("M8[D]")
    return np.where(is_known, starts.astype("int64"), np.nan)


def _first_monday(year: Array) -> Array:
    """Of ISO week 1, which holds 4 January. Day 0 was a Thursday."""
    fourth = _month_start(year, 1) + 3
    return fourth - (fourth + 3) % 7
