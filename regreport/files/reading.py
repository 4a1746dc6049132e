"""From a sheet to a frame, with what was decided on the way and what could not be."""

import math
import re
import shlex
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, field
from functools import partial

import numpy as np
import pandas as pd

from regreport.errors import RegreportError
from regreport.files.cells import Evidence, TextColumn
from regreport.files.header import tidy_name
from regreport.files.quantities import Doubt
from regreport.files.settings import Settings
from regreport.files.sheet import Sheet
from regreport.files.spellings import BARE

_TOTAL = re.compile(r"(grand |sub)?totals?\b.*|sum|average|mean|summe|gesamt", re.IGNORECASE)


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
    texts = {
        at: TextColumn(names[at], column, settings)
        for at, column in columns.items()
        if pd.api.types.infer_dtype(column) == "string" and column.dtype != "category"
    }
    evidence = Evidence(
        sheet.separator,
        _union(text.numbers.shown for text in texts.values() if text.numbers) | sheet.marks,
        _union(text.dates.shown for text in texts.values() if text.dates),
        _union(text.gap_spellings for text in texts.values()) | sheet.gap_spellings,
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

    if sentinels := [float(word) for word in settings.missing if BARE["."].fullmatch(word)]:
        for at, column in columns.items():
            if column.dtype.kind in "iuf":  # typed cells never passed through text
                columns[at] = column.mask(column.isin(sentinels))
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
    for column in sheet.columns[len(sheet.names) :]:
        if len(values := column[column.str.strip().fillna("") != ""]):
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
    last = {at: column.iloc[-1] for at, column in frame.items()}
    labels = [at for at, cell in last.items() if isinstance(cell, str) and _TOTAL.fullmatch(cell)]
    is_labelled = any((frame[at] == last[at]).sum() == 1 for at in labels)
    numbers = [at for at, cell in last.items() if frame[at].dtype.kind in "iuf" and abs(cell) > 0]
    is_sum = len(frame) > 5 and len(numbers) > 1
    is_sum = is_sum and all(
        math.isclose(frame[at].sum(), 2 * last[at], rel_tol=1e-6) for at in numbers
    )
    if is_labelled or is_sum:
        line = sheet.line_of(frame.index[-1])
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
