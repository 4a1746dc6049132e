"""A table as Excel's columns, in which each number has a cell of its own."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from regreport.report.colours import MUTED
from regreport.report.document import Cell, Table
from regreport.report.writers.layout import unstyled
from regreport.report.writers.number_formats import number_format
from regreport.wording import UNDEFINED


class Entry(NamedTuple):
    """What one of Excel's cells holds."""

    text: str  # of a number, only to measure it by
    value: float | None = None
    code: str = "General"  # its number format


class Column(NamedTuple):
    header: str
    entries: Sequence[Entry]
    source: int  # its column in the table
    style: dict[str, object]


def figure(cell: Cell) -> Entry:
    """Its number, if a format can show that as the cell does, and otherwise its text."""
    text = unstyled(cell.text)
    code = None if cell.value is None else number_format(text, cell.value)
    return Entry(text, cell.value, code) if code else Entry(text)


def columns_of(table: Table) -> Iterator[Column]:
    for at, header in enumerate(map(unstyled, table.headers)):
        cells = [row.cells[at] for row in table.all_rows]
        parts = [_parts(cell) for cell in cells]
        side: dict[str, object] = {"align": "left" if at < table.text_columns else "right"}
        yield Column(header, [own[""] for own in parts], at, side)
        names = dict.fromkeys(name for own in parts for name in own if name)
        for name in sorted(names, key=lambda name: name == "detail"):  # numbers first
            style = {"align": "left", "indent": 1} if name == "detail" else side
            entries = [own.get(name, Entry("")) for own in parts]
            yield Column(f"{header}: {name}", entries, at, style | {"font_color": MUTED})


def _parts(cell: Cell) -> dict[str, Entry]:
    """The cell itself, under no name, and what goes in columns beside it."""
    entry = figure(cell)
    parts = {"": entry}
    details = [] if cell.interval or cell.statistic else [unstyled(cell.detail)]
    if entry.value is None and cell.value is not None and math.isfinite(cell.value):
        parts[""] = _number(cell.value)
        details.insert(0, entry.text)
    if cell.interval:
        code = figure(cell._replace(text=entry.text.rstrip("*⚑ "))).code  # marks are the value's
        parts["low"], parts["high"] = (_number(end, code) for end in cell.interval)
    if cell.statistic:
        name, value = cell.statistic
        parts[name] = _number(value, figure(Cell(cell.detail, value)).code)
    if detail := "; ".join(filter(None, details)):
        parts["detail"] = Entry(detail)
    return parts


def _number(value: float, code: str = "General") -> Entry:
    if not math.isfinite(value):
        return Entry(UNDEFINED)
    return Entry(f"{value:,.3f}", value, code)
