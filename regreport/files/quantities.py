"""Text to numbers and dates. Each function works on a column's distinct values."""

from collections import Counter
from collections.abc import Collection, Iterable
from datetime import date

import pandas as pd

from regreport.files.settings import Settings
from regreport.spellings import CURRENCY, is_missing, marks_of, normalised, trusted_marks, unflagged

_DAY_AND_MONTH = r"^(?:[A-Za-z]{3,9},? )?(\d\d?)([-/.])(\d\d?)[-/.](\d+)"
# A span of hours, or the name of a zone, which could be any of several.
_UNCLEAR_TIME = r"(?i) \d\d?:\d\d ?- ?\d\d?:\d\d|:\d\d.*[^a-z](?!utc|gmt)[a-z]{3}"
_YEARS_AHEAD = 10  # a two-digit year further off than this may well be in the last century


class Doubt(Exception):
    """A value that cannot be read without guessing: the value, why, and maybe the remedy."""


def refuse(values: pd.Series, why: str, remedy: str = "") -> None:
    if len(values):
        raise Doubt(values.iloc[0], why, remedy)


def marks_shown(columns: Iterable[Iterable[str]], separator: str | None) -> set[str]:
    """The file's decimal mark, or both if its columns leave that in doubt."""
    required = (marks for column in columns for cell in column if len(marks := marks_of(cell)) == 1)
    return trusted_marks(Counter(map(min, required)), separator)


def usual_mark(samples: Iterable[list[str]], separator: str) -> str | None:
    numbers = (s[:40] for s in samples if all(is_missing(c) or marks_of(c) for c in s[:40]))
    marks = marks_shown(numbers, separator) or set("." if separator == "," else ".,")
    return marks.pop() if len(marks) == 1 else None


def read_numbers(
    values: pd.Series, name: str, elsewhere: set[str], separator: str | None, settings: Settings
) -> pd.Series:
    plain = values.map(normalised)
    if settings.declares("number", name):
        plain = plain.map(unflagged)
    elif values.str.isdecimal().all():
        remedy = (
            f"Pass {settings.spell(text=[name])} for levels, or {settings.spell(number=[name])}."
        )
        refuse(values[values.str.match(r"0\d")], "could be a code or a number", remedy)
    marks = plain.map(marks_of)
    if len(odd := plain[marks == set()]) and odd.map(unflagged).map(marks_of).all():
        remedy = f"Pass {settings.spell(number=[name])} to ignore such marks, or "
        remedy += f"{settings.spell(text=[name])} for levels."
        refuse(values[odd.index], "has a footnote mark or a unit", remedy)
    refuse(values[odd.index], "is not a number like the others")

    required = Counter(min(each) for each in marks if len(each) == 1) or Counter(elsewhere)
    marked = plain.str.contains(r"\d[.,]\d")
    # 1.234 is the usual way to write a decimal, unless there is reason to think otherwise.
    is_usual = separator == "," or (separator != ";" and marked.all())
    is_usual = is_usual and not elsewhere and not plain.str.contains(",").any()
    if not (settings.decimal or is_usual or len(elsewhere) == 1) and marks.map(len).min() > 1:
        remedy = f"Pass {settings.spell(decimal='.')} or {settings.spell(decimal=',')} as its mark."
        refuse(values[marked], "could be a decimal or have a thousands separator", remedy)
    mark = settings.decimal or max(".,", key=lambda mark: required[mark])
    refuse(values[[mark not in each for each in marks]], "is not a number like the others")

    units = plain.str.extract(f"({CURRENCY}|%)")[0].fillna("")
    named = units if (is_share := (units == "%").any()) else units[units != ""]
    refuse(values[named.index[~named.isin(named.mode()[:1])]], "is in another unit than the others")
    bare = plain.str.replace(r"^\D*?[(−]", "-", regex=True)
    bare = bare.str.replace(rf"[^-+\deEiInfty{mark}]", "", regex=True).str.replace(mark, ".")
    refuse(values[bare.str.match("[-+]{2}")], "is not a number like the others")
    numbers = bare.map(float)
    if 2**53 <= numbers.abs().max() < 2**64 and bare.str.fullmatch(r"-?\d+").all():
        return bare.map(int).convert_dtypes()  # so that a gap does not turn them into floats
    return numbers / 100 if is_share else numbers


def _day_and_month(values: pd.Series) -> pd.DataFrame:
    """The parts of those dates that have no name or long year to show their order."""
    parts = values[values.str.match(_DAY_AND_MONTH)].str.extract(_DAY_AND_MONTH)
    parts.columns = ["a", "joint", "b", "c"]
    return parts.astype(dict.fromkeys("abc", int))


def orders_shown(values: pd.Series) -> set[str]:
    parts = _day_and_month(values)
    found = {"dmy": (parts.a > 12) | (parts.joint.eq(".") & (parts.b <= 12)), "mdy": parts.b > 12}
    return {order for order, rows in found.items() if rows.any()}


def read_dates(values: pd.Series, elsewhere: Collection[str], settings: Settings) -> pd.Series:
    parts, given, shown = _day_and_month(values), settings.date_order, orders_shown(values)
    either, orders = values[parts.index], {given} if given else shown or set(elsewhere)
    remedy = f"Pass {settings.spell(date_order='dmy')} or {settings.spell(date_order='mdy')}"
    as_years = (parts.a <= date.today().year % 100) & (parts.b <= 12) & (parts.c <= 31)
    if not given and (as_years & either.str.match(r"\d\d-\d\d-\d\d(?:\D|$)")).all():
        why = "could have the year first or last"
        refuse(either, why, f"{remedy}, or {settings.spell(date_order='ymd')}.")
    if len(orders) != 1 and not shown:
        refuse(either[parts.a != parts.b], "could have the day or the month first", f"{remedy}.")
    months = parts.b if orders & {"dmy", "ymd"} else parts.a
    refuse(either[months > 12], "has its day and month in another order than the others")
    refuse(values[values.str.contains(_UNCLEAR_TIME)], "has no clear time of day")

    def parsed(group: pd.Series, orders: Collection[str | None]) -> pd.Series:
        group = group.str.replace(
            r"(?i)(?:UTC|GMT) ?([-+])", r"\1", regex=True
        )  # or it is reversed
        first = {"dayfirst": "dmy" in orders, "yearfirst": "ymd" in orders}
        dates = pd.to_datetime(group, format="mixed", utc=True, errors="coerce", **first)
        return dates.dt.tz_localize(None).astype("datetime64[us]")

    groups = (either, orders), (values.drop(either.index), ())
    dates = pd.concat(parsed(*group) for group in groups if len(group[0])).reindex(values.index)
    refuse(values[dates.isna() | (dates.dt.year < 1000)], "is not a date like the others")
    far_off = values[dates.dt.year > date.today().year + _YEARS_AHEAD]
    short = far_off[~far_off.str.contains(r"\d{4}")]
    refuse(short, "could be in either century", "Write its year in full.")
    return dates
