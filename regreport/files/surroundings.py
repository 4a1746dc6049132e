"""What is amiss with a table's rows: footnotes, totals, and too many values or too few."""

import math
import re

import pandas as pd

from regreport.errors import RegreportError
from regreport.files.settings import Settings
from regreport.files.sheet import Sheet
from regreport.spellings import PADDING, is_missing, is_quantity

_TOTAL = re.compile(r"((grand |sub)?totals?|sum|average|mean|summe|gesamt)\b:?", re.IGNORECASE)
_FOOTNOTES = 30  # rows that may follow the last figures


def overflow(line: int, settings: Settings) -> RegreportError:
    return RegreportError(
        f"has more values on line {line} than the header has names. Quote values that hold the "
        f"separator, or pass {settings.spell(skip_lines=[line], sep=None, header_line=None)}."
    )


def refuse_overflow(sheet: Sheet, settings: Settings) -> None:
    """An unquoted separator pushes a row's last value past the header's last name."""
    for at in reversed(sheet.cells.columns):
        if any(sheet.names[at:]):
            break
        values = sheet.cells[at].dropna().astype(str).str.strip(PADDING)
        values = values[values != ""]
        if len(values) and 0 < at < len(sheet.names):  # under an empty name, it may be a column
            is_spilt = values.isin(sheet.cells[at - 1].astype(str)) | values.map(is_quantity)
            values = values[is_spilt & (2 * len(values) < len(sheet.cells))]
        if len(values):
            raise overflow(int(values.index[0]), settings)


def first_footnote(sheet: Sheet) -> int | None:
    """The line from which only remarks follow: lone cells, unseparated or after an empty row."""
    first = remark = None
    end = sheet.cells.tail(_FOOTNOTES if sheet.names[1:] else 0)
    for line, *cells in end[::-1].itertuples(name=None):
        filled = [text for cell in cells if pd.notna(cell) and (text := str(cell).strip(PADDING))]
        if len(filled) > 1 or any(map(is_quantity, filled)):
            return first
        remark = line if filled else remark
        if not filled or len(sheet.short_rows.get(line, ())) == 1:
            first = remark
    return None


def shifted_columns(sheet: Sheet, holds_figures: list[bool]) -> dict[int, int]:
    """Each column that a short row could have given another's value, with that row's line."""
    shifted: dict[int, int] = {}
    width = len(holds_figures)
    for line, cells in sheet.short_rows.items():
        # Had a value been left out before a cell, that cell and all after it would fit further on.
        for at in reversed(range(len(cells) if cells[1:] else 0)):
            if not is_missing(cell := cells[at].strip(PADDING)):
                if is_quantity(cell) not in holds_figures[at + 1 : at + 1 + width - len(cells)]:
                    break
                shifted = dict.fromkeys(range(at, width), line) | shifted
    return shifted


def refuse_totals(frame: pd.DataFrame, settings: Settings) -> None:
    """A row of totals would pass for one enormous observation."""
    figures = frame.select_dtypes("number", "timedelta")
    sums = figures.sum()
    last = figures.last_valid_index()
    for line in filter(None, (last, figures.first_valid_index())):
        labels = [
            cell
            for at, cell in frame.loc[line].items()
            if isinstance(cell, str) and _TOTAL.match(cell) and (frame[at] == cell).sum() == 1
        ]
        row = figures.loc[line].dropna()
        adds_up = [math.isclose(sums[at], 2.0 * n, rel_tol=1e-6) for at, n in row.items() if n]
        # "Total Recall" is a film, and a sorted list may start with "Average": those must add up.
        is_plain = line == last and any(map(_TOTAL.fullmatch, labels))
        is_named = is_plain or (labels and any(adds_up))
        if is_named or (len(frame) > 5 and len(adds_up) > 1 and all(adds_up)):
            remedy = f"Pass {settings.spell(skip_lines=[line])} to leave it out."
            raise RegreportError(f"has a row of totals on line {line}. {remedy}")
