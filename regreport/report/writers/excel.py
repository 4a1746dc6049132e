"""The whole report as a workbook: a summary, a sheet for each table, and one for the charts."""

import struct
import textwrap
from collections.abc import Callable, Iterable
from functools import cache
from io import BytesIO
from typing import Any

from regreport.formats import ACCENT
from regreport.report.colours import INK, MUTED, colour_of
from regreport.report.document import (
    Block,
    Bullets,
    Callout,
    Chart,
    Definitions,
    Document,
    Fold,
    Folds,
    Gallery,
    Highlights,
    Paragraph,
    Table,
    Text,
)
from regreport.report.writers.excel_columns import Entry, figure
from regreport.report.writers.layout import in_order, unstyled
from regreport.report.writers.workbook import TALLEST_ROW, Workbook, height
from regreport.wording import is_right_to_left, printable

_DPI = 144
_WIDTH = 88  # in digits: as much as a printed page holds
_LONGEST_IN_ROW = 1000  # letters, so that even wide ones fit the tallest row


def write(document: Document) -> bytes:
    book = Workbook(document.title, document.accent)

    @cache
    def gallery() -> _Prose:
        return _Prose(book, "Charts", gallery)

    summary = _Prose(book, "Summary", gallery)
    for section in in_order(document.page):
        summary.under(section.heading, section.blocks, 18 if section.name == "header" else 13)
    return book.saved()


def write_table(table: Table) -> bytes:
    book = Workbook(table.title, ACCENT)
    book.table(table)
    return book.saved()


class _Prose:
    """A sheet that reads as a page, in one wide column."""

    def __init__(self, book: Workbook, title: str, gallery: "Callable[[], _Prose]") -> None:
        self._book, self._gallery, self._row = book, gallery, 0
        self._chart_rows: list[int] = []
        self._sheet = book.sheet(title)
        self._sheet.set_column(0, 0, _WIDTH)

    def under(self, heading: str, blocks: Iterable[Block], size: int) -> None:
        self._space(14)
        self._line(heading, size, bold=True, bottom=2, bottom_color=self._book.accent)
        for block in blocks:
            self._space()
            self._block(block)

    def picture(self, chart: Chart) -> None:
        self._chart_rows.append(self._row)
        self._sheet.set_h_pagebreaks(self._chart_rows[2::2])  # two to a page, with their captions
        self.under(chart.title, [Paragraph(chart.caption, is_quiet=True)], 11)
        image = chart.drawing.png(self._book.accent, _DPI)
        tall = struct.unpack(">I", image[20:24])[0] * 72 / _DPI  # from the PNG's header
        scale = min(1, (TALLEST_ROW - 4) / tall)  # in one row, a printer never cuts it in two
        self._sheet.set_row(self._row, scale * tall + 4)
        description = printable(f"{chart.title}. {unstyled(chart.summary)}")
        options = {"x_scale": scale, "y_scale": scale, "description": description}
        self._sheet.insert_image(
            self._row, 0, "chart.png", options | {"image_data": BytesIO(image)}
        )
        self._row += 1

    def _block(self, block: Block) -> None:
        match block:
            case Paragraph(text, is_quiet):
                self._line(text, font_color=MUTED if is_quiet else INK)
            case Bullets(items):
                for item in items:
                    self._line(f"• {unstyled(item)}")
            case Definitions(entries):
                for term, meaning in entries:
                    self._line(term, bold=True)
                    self._line(meaning)
                    self._space()
            case Highlights(cells):
                for cell in cells:
                    self._put(figure(cell), 16, bold=True, font_color=self._book.accent)
                    self._line(cell.detail, font_color=MUTED)
                    self._space(3)
            case Callout(tone, title, points, closing):
                bar: dict[str, Any] = {"left": 5, "left_color": colour_of(tone), "indent": 1}
                heading = f"{tone.capitalize()}: {title}"
                self._line(heading, bold=True, font_color=colour_of(tone), **bar)
                for point in points:
                    self._line(point, font_color=INK, **bar)
                self._line(closing, font_color=MUTED, **bar)
            case Table():
                self._refer(block.title, self._book.table(block).name)
            case Gallery(charts):
                for chart in charts:
                    self._gallery().picture(chart)
                self._refer("Charts", self._gallery()._sheet.name)
            case Fold(_, inside) if all(isinstance(each, Table | Gallery) for each in inside):
                for each in inside:
                    self._block(each)
            case Fold(title, inside):
                own = _Prose(self._book, title, self._gallery)
                own.under(title, inside, 13)
                self._refer(title, own._sheet.name)
            case Folds(_, folds):
                for fold in folds:
                    self._block(fold)

    def _refer(self, title: str, sheet: str) -> None:
        pointer = f"See the sheet “{sheet}”."
        self._line(pointer if title == sheet else f"{title}. {pointer}")

    def _line(self, text: Text, size: int = 10, **style: object) -> None:
        whole = unstyled(text)
        if is_right_to_left(whole):
            style |= {"reading_order": 2, "align": "right"}
        for line in filter(None, whole.split("\n")):
            is_long = len(line) > _LONGEST_IN_ROW
            for part in textwrap.wrap(line, _LONGEST_IN_ROW) if is_long else [line]:
                self._put(Entry(part), size, **style)

    def _put(self, entry: Entry, size: int, **style: object) -> None:
        own = {"align": "left", "valign": "top", "font_size": size} | style
        self._book.put(self._sheet, self._row, 0, entry, **own)
        self._sheet.set_row(self._row, height(entry.text, _WIDTH, size))
        self._row += 1

    def _space(self, points: int = 6) -> None:
        if self._row:
            self._sheet.set_row(self._row, points)
            self._row += 1
