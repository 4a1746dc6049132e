"""Text to dates. Days and times of day are read apart, since each has few distinct values."""

from collections.abc import Collection
from datetime import date

import pandas as pd

from regreport.files.doubt import refuse
from regreport.files.settings import Settings

_TIME = r"(?:[Tt]|,? )(\d\d?:\d\d.*)"
_DAY_AND_MONTH = r"^(?:[A-Za-z]{3,9},? )?(?P<a>\d\d?)(?P<joint>[-/.])(?P<b>\d\d?)[-/.](?P<c>\d+)"
# A span of hours, or the name of a zone, which could be any of several.
_UNCLEAR_TIME = r"(?i)^,? \d\d?:\d\d ?- ?\d\d?:\d\d|[^a-z](?!utc|gmt)[a-z]{3}"
_YEARS_AHEAD = 10  # a two-digit year further off than this may well be in the last century


def orders_shown(values: pd.Series) -> set[str]:
    return _orders(_day_and_month(_without_time(values).drop_duplicates()))


def _orders(parts: pd.DataFrame) -> set[str]:
    found = {"dmy": (parts.a > 12) | (parts.joint.eq(".") & (parts.b <= 12)), "mdy": parts.b > 12}
    return {order for order, rows in found.items() if rows.any()}


def read_dates(values: pd.Series, elsewhere: Collection[str], settings: Settings) -> pd.Series:
    """`elsewhere` are the orders of day and month that the file's other columns show."""
    days = _without_time(values)
    times = values.str.replace(rf"^.*?({_TIME}|$)", r"\1", n=1, regex=True)
    midnights = _read_days(days.drop_duplicates(), elsewhere, settings).array
    offsets = _read_times(times.drop_duplicates()).array
    dates = pd.Series(midnights[days.factorize()[0]] + offsets[times.factorize()[0]], values.index)
    refuse(~(dates.dt.year >= 1000), "is not a date like the others")
    return dates


def _read_days(days: pd.Series, elsewhere: Collection[str], settings: Settings) -> pd.Series:
    parts, given = _day_and_month(days), settings.date_order
    shown = _orders(parts)
    either, orders = days[parts.index], {given} if given else shown or set(elsewhere)
    remedy = f"Pass {settings.spell(date_order='dmy')} or {settings.spell(date_order='mdy')}"
    as_years = (parts.a <= date.today().year % 100) & (parts.b <= 12) & (parts.c <= 31)
    if not given and (as_years & either.str.fullmatch(r"\d\d-\d\d-\d\d")).all():
        why = "could have the year first or last"
        refuse(as_years, why, f"{remedy}, or {settings.spell(date_order='ymd')}.")
    if len(orders) != 1 and not shown:
        refuse(parts.a != parts.b, "could have the day or the month first", f"{remedy}.")
    order = min(orders, default="mdy")  # "dmy", if the column shows both
    part = dict(zip(order, (parts.a, parts.b, parts.c), strict=True))
    # dateutil would try another order.
    refuse((part["m"] > 12) | (part["d"] > 31), f"is not a date in the order {order}")
    dates = _parsed(days.drop(either.index)).reindex(days.index)
    dates[either.index] = _parsed(either, dayfirst=order == "dmy", yearfirst=order == "ymd")
    is_far_off = dates.dt.year > date.today().year + _YEARS_AHEAD
    is_short = ~days.str.contains(r"\d{4}")
    refuse(is_far_off & is_short, "could be in either century", "Write its year in full.")
    return dates


def _read_times(times: pd.Series) -> pd.Series:
    """As the time since midnight in UTC."""
    refuse(times.str.contains(_UNCLEAR_TIME), "has no clear time of day")
    # dateutil would reverse the offset in UTC+02:00.
    plain = times.str.replace(r"(?i)(?:UTC|GMT) ?([-+])", r"\1", regex=True)
    return _parsed("2000-01-01" + plain) - pd.Timestamp("2000-01-01").as_unit("us")


def _parsed(texts: pd.Series, **order: bool) -> pd.Series:
    dates = pd.to_datetime(texts, format="mixed", utc=True, errors="coerce", **order)
    return dates.dt.tz_localize(None).astype("datetime64[us]")


def _without_time(values: pd.Series) -> pd.Series:
    return values.str.replace(_TIME, "", regex=True)


def _day_and_month(days: pd.Series) -> pd.DataFrame:
    """The parts of those dates that have no name or long year to show their order."""
    return days.str.extract(_DAY_AND_MONTH).dropna().astype(dict.fromkeys("abc", int))
