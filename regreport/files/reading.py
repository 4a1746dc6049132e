"""From a sheet to a frame, with what was decided on the way and what could not be."""

import re
from collections.abc import Collection
from dataclasses import dataclass, field
from itertools import takewhile

import numpy as np
import pandas as pd
from pandas.api.types import infer_dtype

from regreport.errors import RegreportError
from regreport.files import surroundings
from regreport.files.cells import Habits, TextColumn
from regreport.files.names import respelled
from regreport.files.settings import Settings
from regreport.files.sheet import Note, Sheet
from regreport.frame.blanking import blanked
from regreport.wording import printable


@dataclass
class Reading:
    frame: pd.DataFrame
    notes: list[Note]
    doubts: dict[str, str] = field(default_factory=dict)  # left as text: they can serve as levels
    faults: dict[str, str] = field(default_factory=dict)  # columns that cannot serve at all
    percentages: list[str] = field(default_factory=list)  # that were read as fractions

    def notes_on(self, used: Collection[str]) -> list[str]:
        return [printable(note) for column, note in self.notes if column is None or column in used]

    def check(self, used: Collection[str], measured: Collection[str]) -> None:
        for name in used:
            if fault := self.faults.get(name) or (name in measured and self.doubts.get(name)):
                raise RegreportError(printable(fault))


def interpret(sheet: Sheet, settings: Settings, wanted: Collection[str]) -> Reading:
    """A column whose name differs only in case from a `wanted` one takes that spelling."""
    spelled = {respelled(name, sheet.names): name for name in reversed(list(wanted))}
    names = [n if n in wanted else spelled.get(n, n) for n in sheet.names]
    names = [name or f"column {at}" for at, name in enumerate(names, 1)]
    reading = Reading(sheet.cells, [(n and spelled.get(n, n), note) for n, note in sheet.notes])
    if not sheet.is_typed and (line := surroundings.first_footnote(sheet)):
        sheet.cells = sheet.cells.loc[: line - 1]
        reading.notes.append((None, f"Left out the remarks from line {line} on."))

    frame = _read_cells(sheet, names, settings, reading)
    figures = [frame[at].dtype.kind in "iufM" or n in reading.doubts for at, n in enumerate(names)]
    shifted = {} if settings.pad_rows else surroundings.shifted_columns(sheet, figures)
    for at, line in shifted.items():
        reading.faults[names[at]] = (
            f"Line {line} has fewer values than the header has names, so `{names[at]}` could get "
            f"another column's. Correct it, or pass {settings.spell(pad_rows=True)} if only the "
            f"last values are missing, or {settings.spell(skip_lines=[line])} to leave it out."
        )
    filled = frame.notna()
    if not (rows := filled.any(axis="columns")).any():
        raise RegreportError("has a header but no rows. Export it again.")
    empty = [at for at in frame.columns[~filled.any()] if names[at] not in wanted]
    reading.notes += [(names[at], f"Left out `{names[at]}`, which is empty.") for at in empty]
    kept = frame if rows.all() else frame[rows]
    frame = pd.DataFrame({at: _narrowed(kept[at]) for at in kept if at not in empty}, copy=False)
    if not sheet.is_typed:
        surroundings.refuse_totals(frame, settings)

    def labels_rows(at: int) -> bool:
        """As R and pandas save their index: first, and without a name."""
        is_unnamed = re.fullmatch(r"(Unnamed: \d+)?", sheet.names[at]) and names[at] not in wanted
        return bool(is_unnamed) and (frame[at].dtype.kind == "i" or frame[at].is_unique)

    index = list(takewhile(labels_rows, frame.columns[:-1]))
    frame = frame.set_index(index) if index else frame.reset_index(drop=True)
    frame.columns, frame.index.names = [names[at] for at in frame], [None] * frame.index.nlevels
    reading.frame = frame
    return reading


def _read_cells(
    sheet: Sheet, names: list[str], settings: Settings, reading: Reading
) -> pd.DataFrame:
    columns, texts = {}, {}
    for at, name in enumerate(names):
        column, is_open = sheet.cells[at], not sheet.is_typed or settings.declares("number", name)
        if is_open and infer_dtype(column) == "string":
            texts[at] = TextColumn(name, column, settings)
        elif settings.missing:
            column = column.mask(blanked(column, settings.missing).isna())
        if column.dtype.kind in "iuf" and settings.declares("text", name):
            column = column.convert_dtypes().astype(object).map(str, na_action="ignore")
        columns[at] = column
    habits = Habits(sheet, texts.values())
    columns |= {at: text.read(habits, reading.notes, reading.doubts) for at, text in texts.items()}
    shares = (text.name for text in texts.values() if text.is_percentage)
    reading.percentages = [name for name in shares if name not in reading.doubts]
    for name in reading.percentages:
        reading.notes.append((name, f"Read the percentages in `{name}` as fractions."))
    return pd.DataFrame(columns, copy=False)


def _narrowed(column: pd.Series) -> pd.Series:
    """An empty row must not change a type, and 12.0 must make the same level as 12."""
    if infer_dtype(column) == "boolean":
        return column.astype("boolean" if column.hasnans else bool)
    is_whole = column.dtype == float and np.array_equal(values := column.to_numpy(), values.round())
    return column.astype("int64") if is_whole and np.abs(values).max() < 2**53 else column
