"""What surrounds a table and is not data: empty rows, footnotes, totals and spilt values."""

import math
import re

import numpy as np
import pandas as pd

from regreport.errors import RegreportError
from regreport.files.sheet import Sheet
from regreport.spellings import PADDING, is_quantity

_TOTAL = re.compile(r"((grand |sub)?totals?|sum|average|mean|summe|gesamt)\b:?", re.IGNORECASE)
_FOOTNOTES = 30  # rows that may follow the last figures


def refuse_overflow(sheet: Sheet) -> None:
    """An unquoted separator pushes a row's last value past the header's last name."""
    for at, column in list(enumerate(sheet.columns))[sheet.width :] if sheet.separator else ():
        cells = column.dropna().astype(str).str.strip(PADDING)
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


def first_footnote(sheet: Sheet) -> int | None:
    """The record from which only remarks follow: lone cells, unseparated or after an empty row."""
    ends = [column.tail(_FOOTNOTES) for column in sheet.columns]
    rows = zip(ends[0].index, *(end.tolist() for end in ends), strict=True) if ends[1:] else ()
    first = remark = None
    for record, *cells in reversed(list(rows)):
        filled = [text for cell in cells if pd.notna(cell) and (text := str(cell).strip(PADDING))]
        if len(filled) > 1 or any(map(is_quantity, filled)):
            return first
        remark = record if filled else remark
        if not filled or record in sheet.unseparated:
            first = remark
    return None


def is_empty(column: pd.Series) -> bool:
    return bool(column.iloc[:100].isna().all() and column.isna().all())


def without_empty_rows(frame: pd.DataFrame) -> pd.DataFrame:
    blank = np.ones(len(frame), dtype=bool)
    for _, column in frame.items():
        blank &= column.isna().to_numpy()
        if not blank.any():
            return frame
    return frame[~blank]


def refuse_totals(frame: pd.DataFrame, sheet: Sheet) -> None:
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
