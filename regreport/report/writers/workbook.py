"""An Excel workbook in which text stays text, and a table is a sheet."""

import re
import textwrap
from collections.abc import Sequence
from datetime import datetime
from io import BytesIO
from itertools import chain, count
from typing import Any

import xlsxwriter

from regreport.report.colours import INK, MUTED, RULE, tint
from regreport.report.document import Table
from regreport.report.writers.excel_columns import Entry, columns_of
from regreport.report.writers.layout import ems, look_of, unstyled
from regreport.wording import printable

Sheet = Any  # XlsxWriter has no types
TALLEST_ROW = 409  # points
_LONGEST_TEXT, _LONGEST_NAME = 32_767, 31
_DIGITS_IN_EM = 1.9  # a column's width is counted in digits, and may hold bold type
_WIDEST_COLUMN = 50


class Workbook:
    def __init__(self, title: str, accent: str) -> None:
        self.accent, self._file = tint(accent), BytesIO()
        font = {"font_name": "Arial", "font_size": 10}
        options = {"in_memory": True, "default_format_properties": font}
        self._book = xlsxwriter.Workbook(self._file, options)
        # Left alone, the date would be today's. This is the one that the zip's entries get.
        about = {"title": _within(printable(title), 255), "created": datetime(1980, 1, 1)}
        self._book.set_properties(about)
        self._formats: dict[frozenset[tuple[str, object]], object] = {}
        self._names = {"history"}  # which Excel keeps for itself

    def saved(self) -> bytes:
        self._book.close()
        return self._file.getvalue()

    def sheet(self, title: str) -> Sheet:
        words = " ".join(re.sub(r"[\[\]:*?/\\]", " ", printable(title)).split()).strip("' ")
        endings = chain([""], (f" ({n})" for n in count(2)))
        names = (_within(words or "Table", _LONGEST_NAME - len(end)) + end for end in endings)
        name = next(name for name in names if name.casefold() not in self._names)
        self._names.add(name.casefold())
        sheet = self._book.add_worksheet(name)
        sheet.hide_gridlines(2)
        sheet.set_paper(9)  # A4
        sheet.fit_to_pages(1, 0)
        sheet.set_footer("&L&8&A&R&8&P")
        sheet.ignore_errors({"number_stored_as_text": "A1:XFD1048576"})
        return sheet

    def put(self, sheet: Sheet, row: int, column: int, entry: Entry, **style: object) -> None:
        if entry.value is not None:
            own = self._format(**style, num_format=entry.code)
            sheet.write_number(row, column, entry.value, own)
            return
        # The quote keeps it text even after the reader has edited the cell.
        text = _within(entry.text, _LONGEST_TEXT)
        own = self._format(**style, text_wrap=True, quote_prefix=True)
        if text.startswith("<r>") and text.endswith("</r>"):  # XlsxWriter would take it for XML
            sheet.write_rich_string(row, column, own, text[:1], own, text[1:], own)
        elif text:
            sheet.write_string(row, column, text, own)
        else:
            sheet.write_blank(row, column, None, self._format(**style))

    def table(self, table: Table) -> Sheet:
        """The headers are in the first row, where other programs look for them."""
        sheet, rows = self.sheet(table.title), table.all_rows
        columns, widths = list(columns_of(table)), []
        for at, (header, entries, source, style) in enumerate(columns):
            heading = {"bold": True, "bottom": 2, "bottom_color": self.accent, "font_color": INK}
            self.put(sheet, 0, at, Entry(header), **(style | heading))
            for place, (row, entry) in enumerate(zip(rows, entries, strict=True), 1):
                look = look_of(row, source, self.accent)
                is_above_foot = table.foot and place == len(table.rows)
                own = {
                    "bold": look.is_bold and "font_color" not in style,
                    "italic": look.is_italic,
                    "font_color": look.colour,
                    "bg_color": look.fill,
                    "bottom": 1,
                    "bottom_color": INK if is_above_foot else RULE,
                    "valign": "top",
                }
                self.put(sheet, place, at, entry, **style | {k: v for k, v in own.items() if v})
            widths.append(_width(header, entries))
            sheet.set_column(at, at, widths[-1])
        texts = ([each.header, *(entry.text for entry in each.entries)] for each in columns)
        for place, line in enumerate(zip(*texts, strict=True)):
            sheet.set_row(place, max(map(height, line, widths)))
        if note := unstyled(table.note):
            below = len(rows) + 2
            if len(columns) > 1:
                sheet.merge_range(below, 0, below, len(columns) - 1, "", self._format())
            self.put(sheet, below, 0, Entry(note), font_color=MUTED, valign="top")
            sheet.set_row(below, height(note, sum(widths)))
        sheet.freeze_panes(1, 1)
        sheet.repeat_rows(0)
        sheet.set_landscape()
        return sheet

    def _format(self, **style: object) -> object:
        if (key := frozenset(style.items())) not in self._formats:
            self._formats[key] = self._book.add_format(style)
        return self._formats[key]


def height(text: str, width: float, size: int = 10) -> float:
    """Of a row that shows all of it. Not every program fits rows, and none fits merged cells."""
    room = (width - 2.5) / _DIGITS_IN_EM * 10 / size
    lines = sum(
        1 if ems(line) <= room else len(textwrap.wrap(line, int(len(line) * room / ems(line)) or 1))
        for line in text.split("\n")
    )
    return min(1.3 * size * lines + 4, TALLEST_ROW)


def _width(header: str, entries: Sequence[Entry]) -> float:
    texts = [_DIGITS_IN_EM * ems(entry.text) for entry in entries]
    heading = min(_DIGITS_IN_EM * ems(header), max(14, ems(header) / 2))
    return min(max(6, heading, *texts), _WIDEST_COLUMN) + 3


def _within(text: str, most: int) -> str:
    """Excel counts in UTF-16, where an emoji is two."""
    units = text.encode("utf-16-le")
    if len(units) <= 2 * most:
        return text
    return units[: 2 * most - 2].decode("utf-16-le", "ignore").rstrip() + "…"
