"""What a column of text holds: numbers, dates, truth values or levels."""

import unicodedata
from collections.abc import Collection

import numpy as np
import pandas as pd

from regreport.arrays import Array
from regreport.files.dates import orders_shown, read_dates
from regreport.files.doubt import Doubt
from regreport.files.names import likeness
from regreport.files.numbers import marks_shown, read_numbers
from regreport.files.settings import Settings
from regreport.files.sheet import Note, Sheet
from regreport.spellings import ALWAYS_MISSING, MISSING, PADDING, quantity_in

_SAMPLED = 300
_MOST_LEVELS = 5000


class Habits:
    """What the file as a whole shows about the way it was written."""

    def __init__(self, sheet: Sheet, columns: Collection["TextColumn"]) -> None:
        numbers = [column.present[:_SAMPLED] for column in columns if column.kind == "numbers"]
        dates = [column.present for column in columns if column.kind == "dates"]
        self.separator = sheet.separator
        self.marks = marks_shown(numbers + sheet.samples, sheet.separator) if numbers else set()
        self.orders = set[str]().union(*map(orders_shown, dates))
        self.gaps = sheet.gaps.union(*(column.gaps for column in columns if column.kind))


class TextColumn:
    """The work is done once for each distinct value, unless finding those would cost more."""

    def __init__(self, name: str, cells: pd.Series, settings: Settings) -> None:
        self.name, self._lines, self._settings = name, cells.index, settings
        self._is_declared = settings.declares("text", name)
        is_unique = len(cells) > _MOST_LEVELS and cells.iloc[:_MOST_LEVELS].is_unique
        codes, distinct = (np.arange(len(cells)), cells) if is_unique else cells.factorize()
        self._codes: Array = np.asarray(codes)
        self._distinct = pd.Series(distinct.array).str.strip(PADDING)
        self._values = self._distinct[~self._distinct.isin(["", *settings.missing])].dropna()
        is_gap = self._values.str.lower().isin(MISSING)
        self.gaps, self.present = self._values[is_gap], self._values[~is_gap]
        # By row, so that a few different stray words do not outvote the numbers.
        rows = self.present.reindex(self._codes[:: max(1, len(cells) // _SAMPLED)]).dropna()
        self.kind = quantity_in(rows.tolist() or self.present[:_SAMPLED].tolist())
        if self._is_declared or (settings.declares("number", name) and len(self.present)):
            self.kind = None if self._is_declared else "numbers"

    @property
    def is_percentage(self) -> bool:
        return self.kind == "numbers" and "%" in self.present.iloc[0]

    def read(self, habits: Habits, notes: list[Note], doubts: dict[str, str]) -> pd.Series:
        """Adds what it decided to `notes`, and what it could not to `doubts`."""
        settings, present = self._settings, self.present
        try:
            if self.kind == "numbers":
                numbers = read_numbers(present, self.name, habits.marks, habits.separator, settings)
                return self._by_row(numbers)
            if self.kind == "dates":
                return self._by_row(read_dates(present, habits.orders, settings))
            if not self._is_declared and 0 < len(present) <= _MOST_LEVELS:
                if (lower := present.str.lower()).isin(["true", "false"]).all():
                    return self._by_row(lower.eq("true").astype("boolean"))
                self._refuse_lookalikes()
        except Doubt as doubt:
            doubts[self.name] = self._explain(*doubt.args)
        levels = self._values if self._is_declared else self._without_gaps(habits.gaps, notes)
        return self._by_row(levels.str.normalize("NFC") if len(levels) <= _MOST_LEVELS else levels)

    def _without_gaps(self, used: set[str], notes: list[Note]) -> pd.Series:
        """NA is missing if the numbers use it too, unless it stands among codes like EU."""
        name, spell, others = self.name, self._settings.spell, self.present[:_SAMPLED]
        if len(others) and others.str.fullmatch("[A-Z]{2,5}").all():
            used = used - {"NA"}
        is_certain = self.gaps.str.lower().isin(ALWAYS_MISSING)
        for word in () if self.kind else self.gaps[~is_certain].unique():
            took = f'Took "{word}" in `{name}` as missing ({spell(text=[name])} keeps it).'
            kept = f'Kept "{word}" in `{name}` as a level ({spell(missing=[word])} drops it).'
            notes.append((name, took if word in used else kept))
        lost = self.gaps[is_certain | self.gaps.isin(used)]
        return self._values.drop(lost.index) if len(lost) else self._values

    def _refuse_lookalikes(self) -> None:
        rows, usual = np.bincount(self._codes[self._codes >= 0]), dict[str, str]()
        for at, value in sorted(self.present.items(), key=lambda level: -rows[level[0]]):
            composed = unicodedata.normalize("NFC", value)
            if (other := usual.setdefault(likeness(value), composed)) != composed:
                remedy = f"Spell them alike, or pass {self._settings.spell(text=[self.name])}."
                raise Doubt(at, f'is nearly the same as "{other}"', remedy)

    def _explain(self, at: int, why: str, remedy: str) -> str:
        value, line = self._distinct[at], int(self._lines[np.argmax(self._codes == at)])
        spell = self._settings.spell
        remedy = remedy or (
            f"Correct it, or pass {spell(missing=[value])} to treat it as missing, "
            f"{spell(skip_lines=[line])} to leave out its row, or {spell(text=[self.name])} "
            "for levels."
        )
        return f'Column `{self.name}` has "{value}" on line {line}, which {why}. {remedy}'

    def _by_row(self, values: pd.Series) -> pd.Series:
        by_code = values.reindex(self._distinct.index).array
        return pd.Series(by_code.take(self._codes, allow_fill=True), index=self._lines)
