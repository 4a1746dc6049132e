"""What a column of text holds: numbers, dates, truth values or levels."""

import shlex
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from regreport.files.quantities import DateText, Doubt, NumberText
from regreport.files.settings import Settings
from regreport.spellings import (
    ALWAYS_MISSING,
    DATE,
    MISSING,
    PADDING,
    are_seasons,
    marks_of,
    mostly,
)

_SAMPLED = 300
_MOST_LEVELS = 5000
_LONGEST_GAP = max(map(len, MISSING))
_TRUTHS = {"true": True, "false": False}


@dataclass(frozen=True)
class Evidence:
    """What the file as a whole shows about the way it was written."""

    separator: str | None
    marks: set[str]
    date_orders: set[str]
    gap_spellings: Callable[[], set[str]]


class TextColumn:
    def __init__(self, name: str, cells: pd.Series, settings: Settings) -> None:
        self.name, self._cells, self._settings = name, cells, settings
        self._is_declared = settings.is_text(name)
        # The work is done once for each distinct value, unless finding those would cost more.
        if len(cells) > _MOST_LEVELS and cells.iloc[:_MOST_LEVELS].is_unique:
            self._codes, distinct = np.arange(len(cells)), cells
        else:
            self._codes, distinct = pd.factorize(cells)
        self._distinct = pd.Series(distinct.array)
        values = self._distinct.str.strip(PADDING)
        short = values[values.str.len() <= _LONGEST_GAP]
        unwanted = short.index[short == ""]
        if settings.missing:
            unwanted = unwanted.union(values.index[values.isin(settings.missing)])
        self._values, short = _without(values, unwanted), _without(short, unwanted)
        self._gaps = short[short.str.lower().isin(MISSING)]
        self._present = present = _without(self._values, self._gaps.index)
        sample = [] if self._is_declared else self._sample(present)
        self.numbers = NumberText(present) if mostly(marks_of, sample) else None
        is_dated = mostly(DATE.fullmatch, sample) and not are_seasons(sample)
        self.dates = DateText(present) if is_dated else None
        self._is_truths = (
            bool(sample) and len(present) < 9 and present.str.lower().isin(_TRUTHS).all()
        )

    @property
    def gap_spellings(self) -> set[str]:
        return set(self._gaps) if self.numbers or self.dates else set()

    def read(self, evidence: Evidence) -> pd.Series:
        """Raises Doubt."""
        settings, present = self._settings, self._present
        if self.numbers:
            if not settings.is_number(self.name):
                self._refuse_codes()
            return self._spread(
                self.numbers.read(settings.decimal, evidence.marks, evidence.separator)
            )
        if self.dates:
            return self._spread(self.dates.read(settings.date_order, evidence.date_orders))
        if self._is_declared or len(present) > _MOST_LEVELS:
            return self.as_levels(evidence)
        if self._is_truths:
            return self._spread(present.str.lower().map(_TRUTHS).astype("boolean"))
        self._refuse_lookalikes()
        return self.as_levels(evidence)

    def as_levels(self, evidence: Evidence) -> pd.Series:
        levels = _without(self._values, self._lost(evidence).index)
        return self._spread(levels.str.normalize("NFC") if len(levels) <= _MOST_LEVELS else levels)

    def notes(self, evidence: Evidence) -> list[str]:
        """On each word that could be either a level or a missing value."""
        if self.numbers or self.dates or self._is_truths:
            return []
        lost = set(self._lost(evidence))
        return [
            f'Took "{word}" in `{self.name}` as missing, as among the numbers (--text keeps it).'
            if word in lost
            else f'Kept "{word}" in `{self.name}` as a level (--missing drops it).'
            for word in dict.fromkeys(self._gaps)
            if word.lower() not in ALWAYS_MISSING
        ]

    def record_of(self, value: str) -> int:
        code = self._values.index[self._values == value][0]
        return int(self._cells.index[np.argmax(self._codes == code)])

    def _sample(self, present: pd.Series) -> list[str]:
        """By row, so that a few different stray words do not outvote the numbers."""
        codes = self._codes[:: max(1, len(self._codes) // _SAMPLED)]
        by_row = present.reindex(codes).dropna().tolist()
        return by_row or present.head(_SAMPLED).tolist()

    def _lost(self, evidence: Evidence) -> pd.Series:
        """NA is missing if the numbers use it too, unless it stands among codes like EU."""
        gaps = self._gaps
        if self._is_declared or gaps.empty:
            return gaps[:0]
        is_certain = gaps.str.lower().isin(ALWAYS_MISSING)
        spellings = set() if is_certain.all() else evidence.gap_spellings()
        others = self._present.head(_SAMPLED)
        if len(others) and others.str.fullmatch("[A-Z]{2,5}").all():
            spellings = spellings - {"NA"}
        return gaps[is_certain | gaps.isin(spellings)]

    def _refuse_codes(self) -> None:
        padded = self._present[self._present.str.match(r"0\d")]
        if len(padded) and self._present.str.isdecimal().all():
            name = shlex.quote(self.name)
            remedy = f"Pass --text {name} for levels, or --number {name}."
            raise Doubt(padded.iloc[0], "could be a code or a number", remedy)

    def _refuse_lookalikes(self) -> None:
        spellings: dict[str, dict[str, str]] = {}
        for value in self._present.tolist():
            spellings.setdefault(_likeness(value), {})[unicodedata.normalize("NFC", value)] = value
        for alike in spellings.values():
            if len(alike) > 1:
                rows = self._cells.str.strip(PADDING).value_counts()
                usual, rarer, *_ = sorted(alike.values(), key=lambda value: -rows[value])
                remedy = f"Spell them alike, or pass --text {shlex.quote(self.name)} to keep both."
                raise Doubt(rarer, f'is nearly the same as "{usual}"', remedy)

    def _spread(self, values: pd.Series) -> pd.Series:
        """From distinct values back to rows."""
        if values.equals(self._distinct):
            return self._cells
        by_code = values.reindex(self._distinct.index).array
        return pd.Series(by_code.take(self._codes, allow_fill=True), index=self._cells.index)


def _likeness(level: str) -> str:
    """What is left without case, a closing stop, extra spaces and invisible characters."""
    words = unicodedata.normalize("NFKC", level).casefold().rstrip(".").split()
    return "".join(filter(str.isprintable, " ".join(words)))


def _without(values: pd.Series, codes: pd.Index) -> pd.Series:
    return values.drop(codes, errors="ignore") if len(codes) else values
