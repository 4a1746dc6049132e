"""From a sheet to a frame, with what was decided on the way and what could not be."""

import shlex
from collections import Counter
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from functools import cache, partial

import numpy as np
import pandas as pd

from regreport.errors import RegreportError
from regreport.execution.threads import THREADS, in_threads
from regreport.files.cells import Evidence, TextColumn
from regreport.files.header import name_key, tidy_name
from regreport.files.quantities import Doubt
from regreport.files.settings import Settings
from regreport.files.sheet import Sheet
from regreport.files.surroundings import (
    first_footnote,
    is_empty,
    refuse_overflow,
    refuse_totals,
    without_empty_rows,
)
from regreport.spellings import BARE, trusted_marks

_THREADED_ROWS = 100_000

_Notes = list[tuple[str | None, str]]  # each with its column
_Doubts = dict[str, Callable[[], str]]  # a message is costly to make: it needs a line number


@dataclass
class Reading:
    frame: pd.DataFrame
    notes: _Notes
    doubts: _Doubts  # columns that were left as text, and can still serve as levels
    faults: dict[str, str]  # columns that cannot serve at all


def interpret(sheet: Sheet, settings: Settings, wanted: Collection[str]) -> Reading:
    """A column whose name differs only in case from a `wanted` one takes that spelling."""
    names = _spelled_as_wanted(map(tidy_name, sheet.names), wanted)
    names = [name or f"column {at + 1}" for at, name in enumerate(names)]
    refuse_overflow(sheet)
    columns = sheet.columns[: len(names)]
    notes: _Notes = [(None, note) for note in sheet.notes]
    if not sheet.rows_are_typed and (footnote := first_footnote(sheet)):
        columns = [column.loc[: footnote - 1] for column in columns]
        notes.append((None, f"Left out the remarks from line {sheet.line_of(footnote)} on."))

    values, column_notes, doubts = _read_cells(columns, names, sheet, settings)
    notes += column_notes
    for at, name in enumerate(names):
        if name not in wanted and is_empty(values[at]):
            notes.append((name, f"Left out `{name}`, which is empty."))
            del values[at]
    frame = without_empty_rows(pd.DataFrame(values, copy=False))
    if frame.empty:
        raise RegreportError("has a header but no rows. Export it again.")
    if not sheet.rows_are_typed:
        refuse_totals(frame, sheet)
    frame = pd.DataFrame({at: _narrowed(column) for at, column in frame.items()}, copy=False)
    frame.columns, frame.index = [names[at] for at in frame], pd.RangeIndex(len(frame))
    shifted = {} if settings.pad_rows else sheet.shifted
    faults = {names[at]: _explain_shift(names[at], line) for at, line in shifted.items()}
    return Reading(frame, notes, doubts, faults)


def _read_cells(
    columns: list[pd.Series], names: list[str], sheet: Sheet, settings: Settings
) -> tuple[dict[int, pd.Series], _Notes, _Doubts]:
    values = dict(enumerate(columns))
    for at, column in values.items():
        if settings.is_text(names[at]) and column.dtype.kind in "iuf":
            values[at] = column.convert_dtypes().astype(object).map(str, na_action="ignore")
    unread = [
        at
        for at, column in values.items()
        if at not in sheet.settled and pd.api.types.infer_dtype(column) == "string"
    ]
    threads = THREADS if unread[1:] and len(columns[0]) > _THREADED_ROWS else 1
    surveyed = in_threads(lambda at: TextColumn(names[at], values[at], settings), unread, threads)
    texts = dict(zip(unread, surveyed, strict=True))
    evidence = _evidence(texts.values(), sheet)
    notes: _Notes = [(text.name, note) for text in texts.values() for note in text.notes(evidence)]
    doubts: _Doubts = {}
    for at, text in texts.items():
        try:
            values[at] = text.read(evidence)
        except Doubt as doubt:
            values[at] = text.as_levels(evidence)
            doubts[text.name] = partial(_explain, doubt, text, sheet)
    for at, column in values.items() if settings.missing else ():
        values[at] = column.mask(column.isin(_as_stored(settings.missing, column)))
    return values, notes, doubts


def _evidence(texts: Collection[TextColumn], sheet: Sheet) -> Evidence:
    marks = sum((text.numbers.shown for text in texts if text.numbers), Counter[str]())
    return Evidence(
        sheet.separator,
        trusted_marks(marks | sheet.marks, sheet.separator),
        _union(text.dates.shown for text in texts if text.dates),
        cache(lambda: _union(text.gap_spellings for text in texts) | sheet.gap_spellings()),
    )


def _as_stored(words: Collection[str], column: pd.Series) -> Collection[object]:
    """Typed cells never passed through text, and a float32 holds -999.9 in its own way."""
    if column.dtype.kind not in "iuf":
        return list(words) if column.dtype.kind == "O" else []
    numbers = [float(word) for word in words if BARE["."].fullmatch(word)]
    return np.array(numbers, dtype=np.float32 if column.dtype == np.float32 else float)


def _union(sets: Iterable[set[str]]) -> set[str]:
    return set().union(*sets)


def _spelled_as_wanted(names: Iterable[str], wanted: Collection[str]) -> list[str]:
    spelled = list(names)
    folded = [name_key(name) for name in spelled]
    for name in wanted:
        if folded.count(key := name_key(name)) == 1:
            at = folded.index(key)
            spelled[at] = spelled[at] if spelled[at] in wanted else name
    return spelled


def _explain(doubt: Doubt, text: TextColumn, sheet: Sheet) -> str:
    line = sheet.line_of(text.record_of(doubt.value))
    remedy = doubt.remedy or (
        f"Correct it, or pass --missing {shlex.quote(doubt.value)} to treat it as missing, "
        f"--skip-lines {line} to leave out its row, or --text {shlex.quote(text.name)} for levels."
    )
    return f'Column `{text.name}` has "{doubt.value}" on line {line}, which {doubt.why}. {remedy}'


def _explain_shift(name: str, line: int) -> str:
    return (
        f"Line {line} has fewer values than the header has names, so `{name}` could get another "
        f"column's. Correct it, or pass --pad-rows if only the last values are missing, or "
        f"--skip-lines {line} to leave it out."
    )


def _narrowed(column: pd.Series) -> pd.Series:
    """An empty row must not change a type, and 12.0 must make the same level as 12."""
    if column.dtype != bool and pd.api.types.infer_dtype(column) == "boolean":
        return column.astype("boolean" if column.hasnans else bool)
    if column.dtype != float:
        return column
    values = column.to_numpy()
    is_whole = all((part == np.trunc(part)).all() for part in (values[:100], values))
    return column.astype("int64") if is_whole and np.abs(values).max() < 2**53 else column
