"""From a sheet to a frame, with what was decided on the way and what could not be."""

import math
import re
import shlex
from collections import Counter
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, field
from functools import cache, partial

import numpy as np
import pandas as pd

from regreport.errors import RegreportError
from regreport.files.cells import Evidence, TextColumn
from regreport.files.header import tidy_name
from regreport.files.quantities import Doubt
from regreport.files.settings import Settings
from regreport.files.sheet import Sheet
from regreport.spellings import BARE, is_quantity, trusted_marks

_TOTAL = re.compile(r"((grand |sub)?totals?|sum|average|mean|summe|gesamt)\b:?", re.IGNORECASE)
_FOOTNOTES = 30  # rows that may follow the last figures


@dataclass
class Reading:
    frame: pd.DataFrame
    notes: list[tuple[str | None, str]] = field(default_factory=list)  # each with its column
    # Columns left as text, each with a message that is costly to make: it needs a line number.
    doubts: dict[str, Callable[[], str]] = field(default_factory=dict)


def interpret(sheet: Sheet, settings: Settings, wanted: Collection[str]) -> Reading:
    """A column whose name differs only in case from a `wanted` one takes that spelling."""
    names = _spelled_as_wanted(map(tidy_name, sheet.names), wanted)
    _refuse_overflow(sheet)
    names = [name or f"column {at + 1}" for at, name in enumerate(names)]
    columns = dict(enumerate(sheet.columns[: len(names)]))
    for at, column in columns.items():
        if settings.is_text(names[at]) and column.dtype.kind in "iuf":
            columns[at] = column.convert_dtypes().astype(object).map(str, na_action="ignore")
    texts = {
        at: TextColumn(names[at], column, settings)
        for at, column in columns.items()
        if at not in sheet.settled and pd.api.types.infer_dtype(column) == "string"
    }
    marks = sum((text.numbers.shown for text in texts.values() if text.numbers), Counter[str]())
    evidence = Evidence(
        sheet.separator,
        trusted_marks(marks | sheet.marks, sheet.separator),
        _union(text.dates.shown for text in texts.values() if text.dates),
        cache(lambda: _union(t.gap_spellings for t in texts.values()) | sheet.gap_spellings()),
    )
    notes: list[tuple[str | None, str]] = [(None, note) for note in sheet.notes]
    doubts: dict[str, Callable[[], str]] = {}
    for at, text in texts.items():
        notes += [(text.name, note) for note in text.notes(evidence)]
        try:
            columns[at] = text.read(evidence)
        except Doubt as doubt:
            columns[at], doubts[text.name] = (
                text.as_levels(evidence),
                partial(_explain, doubt, text, sheet),
            )

    for at, column in columns.items() if settings.missing else ():
        columns[at] = column.mask(column.isin(_as_stored(settings.missing, column)))
    frame = _without_blanks(pd.DataFrame(columns, copy=False))
    notes += [
        (names[at], f"Left out `{names[at]}`, which is empty.") for at in columns if at not in frame
    ]
    if frame.empty:
        raise RegreportError("has a header but no rows. Export it again.")
    if not sheet.rows_are_typed:
        _refuse_totals(frame, sheet)
    frame = pd.DataFrame({at: _narrowed(column) for at, column in frame.items()}, copy=False)
    frame.columns, frame.index = [names[at] for at in frame], pd.RangeIndex(len(frame))
    return Reading(frame, notes, doubts)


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
    folded = [name.casefold() for name in spelled]
    for name in wanted:
        if folded.count(key := tidy_name(name).casefold()) == 1:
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


def _refuse_overflow(sheet: Sheet) -> None:
    """An unquoted separator pushes a row's last value past the header's last name."""
    named = max((at + 1 for at, name in enumerate(sheet.names) if name.strip()), default=0)
    for at, column in list(enumerate(sheet.columns))[named:] if sheet.separator else ():
        cells = column.dropna().astype(str).str.strip()
        values = cells[cells != ""]
        if at < len(sheet.names):  # the header ends in a separator: this may be a real column
            is_like_last = values.isin(sheet.columns[at - 1].head(5000).astype(str))
            is_rare = 2 * len(values) < len(column)
            values = (
                values[is_like_last | values.map(is_quantity).astype(bool)]
                if is_rare
                else values[:0]
            )
        if len(values):
            raise RegreportError(
                f"has more values on line {sheet.line_of(values.index[0])} than the header has "
                "names. Quote values that hold the separator, or pass --sep, --header-line or "
                "--skip-lines."
            )


def _without_blanks(frame: pd.DataFrame) -> pd.DataFrame:
    empty = [
        at for at, column in frame.items() if column[:100].isna().all() and column.isna().all()
    ]
    blank = frame.index
    for _, column in frame.items():
        blank = blank[(column if blank is frame.index else column[blank]).isna().to_numpy()]
    return frame.drop(index=blank, columns=empty) if len(blank) or empty else frame


def _refuse_totals(frame: pd.DataFrame, sheet: Sheet) -> None:
    """A row of totals would pass for one enormous observation."""
    numbers = [at for at, column in frame.items() if column.dtype.kind in "iuf"]
    figures = frame.tail(_FOOTNOTES)[numbers].dropna(how="all")
    if figures.empty:
        return
    record = figures.index[-1]
    labels = [
        cell
        for at, cell in frame.loc[record].items()
        if isinstance(cell, str) and _TOTAL.match(cell) and (frame[at] == cell).sum() == 1
    ]
    last = {at: cell for at, cell in figures.loc[record].dropna().items() if cell}
    sums = (math.isclose(frame[at].sum(), 2.0 * cell, rel_tol=1e-6) for at, cell in last.items())
    if labels:  # "Total sales" must add up, since "Total Recall" is a film
        is_total = any(map(_TOTAL.fullmatch, labels)) or any(sums)
    else:
        is_total = len(frame) > 5 and len(last) > 1 and all(sums)
    if is_total:
        line = sheet.line_of(record)
        raise RegreportError(
            f"ends with a row of totals on line {line}. Pass --skip-lines {line} to leave it out."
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
