"""Counting time in periods."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from regreport.arrays import Array
from regreport.frame.clock import YEAR, Clock
from regreport.frame.headings import time_unit
from regreport.frame.table import Table

# Each noun's length in days, and its season.
_PERIODS = {
    "year": (YEAR, None),
    "quarter": (YEAR / 4, 4),
    "month": (YEAR / 12, 12),
    "week": (7, 52),
    "day": (1, 7),
    "hour": (1 / 24, 24),
}
SINGLE_STEPS = 1 / 3  # the least share of gaps that are one period long, in regular times
_JITTER = 0.25  # of a period: months differ in length, clocks change and fractions are rounded
_LONGEST_HOLIDAY = 5  # weekdays


@dataclass(frozen=True)
class Calendar:
    """Periods are steps on a lattice, `(instant - origin) / step` rounded, or else ranks."""

    clock: Clock
    noun: str = "period"
    season: int | None = None  # periods in a cycle
    origin: float = 0.0
    step: float | None = None  # None if the times are irregular
    open_days: tuple[int, ...] = ()  # in each week from the origin, if some days never occur
    has_holidays: bool = False

    @classmethod
    def of(cls, clock: Clock, table: Table) -> Self:
        times = np.sort(pd.unique(clock.read(table)))
        times = times[~np.isnan(times)]
        if (step := _step(times, clock)) is None:
            return cls(clock)
        unit = "day" if clock.gives_days else _unit(clock.columns[0], table, times)
        days = step * _PERIODS[unit][0] if unit in _PERIODS else np.nan
        noun = next((n for n, (size, _) in _PERIODS.items() if abs(days / size - 1) < 0.02), None)
        season = _PERIODS[noun][1] if noun else _season(days)
        calendar = cls(clock, noun or "period", season, float(times[0]), step)
        return calendar._without_closed_days(times) if noun == "day" else calendar

    @property
    def columns(self) -> tuple[str, ...]:
        return self.clock.columns

    def instants(self, table: Table) -> Array:
        """Each row's time, whatever the other rows are. NaN if it is missing."""
        return self.clock.read(table)

    def periods(self, table: Table) -> Array:
        """Whole numbers, one apart for consecutive periods. Ranks and holidays are the table's."""
        instants = self.instants(table)
        if self.step is not None and not self.has_holidays:
            return self._steps(instants)
        steps = instants if self.step is None else self._steps(instants)
        codes, times = pd.factorize(steps, sort=True)
        gaps = np.diff(times, prepend=times[:1])
        is_next = (self.step is None) | (gaps <= _LONGEST_HOLIDAY + 1)
        return np.append(np.cumsum(np.where(is_next, 1, gaps)) - 1, np.nan)[codes]

    def _steps(self, instants: Array) -> Array:
        assert self.step is not None
        steps = np.round((instants - self.origin) / self.step)
        if not self.open_days:
            return steps
        return steps // 7 * len(self.open_days) + np.searchsorted(self.open_days, steps % 7)

    def _without_closed_days(self, times: Array) -> Self:
        """Friday is followed by Monday if no weekend has a row."""
        days = self._steps(times)
        open_days = tuple(np.unique(days % 7).astype(int).tolist())
        if len(open_days) == 7 or days[-1] < 14:
            return self
        noun = "weekday" if len(open_days) == 5 else "day"
        weekly = replace(self, noun=noun, season=len(open_days), open_days=open_days)
        # An exchange shuts at every turn of the year. Other absent weekdays are missing data.
        shut = np.flatnonzero(np.diff(weekly._steps(times)) > 1)
        at_new_year = np.abs((times[shut] + YEAR / 2) % YEAR - YEAR / 2 + 5) < 7
        if self.clock.gives_days and at_new_year.sum() >= max(1, days[-1] // YEAR):
            return replace(weekly, noun="trading day", season=None, has_holidays=True)
        return weekly


def are_years(times: Array) -> bool:
    return bool(np.nanmin(times) >= 1000 and np.nanmax(times) <= 2200)


def _unit(name: str, table: Table, times: Array) -> str | None:
    """What a column of numbers counts."""
    if table[name].kind == "duration":
        return "day"
    named = time_unit(name)
    is_fractional = bool((times % 1).any())
    return "year" if are_years(times) and (is_fractional or named not in _PERIODS) else named


def _season(days: float) -> int | None:
    """Of a period with no name, such as half an hour or half a year."""
    repeats = (1 if days < 1 else YEAR) / days
    return round(repeats) if repeats > 1.5 and abs(repeats - round(repeats)) < 0.01 else None


def _step(times: Array, clock: Clock) -> float | None:
    """The length of a period, if the sorted, distinct times lie on a lattice."""
    if len(gaps := np.diff(times)) == 0:
        return None
    short = np.quantile(gaps, SINGLE_STEPS, method="lower")
    rough = gaps[np.abs(gaps / short - 1) < _JITTER].mean()
    # A round length stays true far beyond these times. The measured one is the last resort.
    units = [1, 1 / np.round(1 / min(rough, 1))]
    if clock.gives_days:
        units = [YEAR, YEAR / 12, YEAR / 52 if "week" in clock.parts else 1, 1 / 24, 1 / 86_400]
    rounded = (unit * np.round(rough / unit) for unit in units)
    measured = (times[-1] - times[0]) / np.round(gaps / rough).sum()
    for step in (s for s in (*rounded, measured) if abs(s / rough - 1) < 0.05):
        steps = (times - times[0]) / step
        if np.abs(steps - np.round(steps)).max() < _JITTER and np.diff(np.round(steps)).all():
            return float(step)
    return None
