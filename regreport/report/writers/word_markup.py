"""Word's paragraphs and tables, as XML. python-docx's objects take too long over each cell."""

import re
from collections.abc import Iterable, Sequence
from html import escape
from typing import NamedTuple

import numpy as np

from regreport.report.document import Row, Table, Text, spans
from regreport.report.writers.layout import (
    Look,
    ems,
    look_of,
    unstyled,
)
from regreport.wording import RIGHT_TO_LEFT, is_right_to_left, printable

ROOM = 482  # points between the margins
KEEP = "<w:keepNext/>"
_PLAIN = Look()
_STYLES = {"code": "Code", "strong": "Strong", "aside": "Aside"}
_PADDING = 9  # on both sides of a cell together
_TYPE = 9  # points, as in word_styles.xml
_UNBROKEN_ROWS = 12  # a table this short stays on one page
# Word orders letters from right to left only in a run that says so. The second of each pair of
# parts is a stretch that goes against its paragraph.
_RIGHTWARD = f"[^\\W\\d_{RIGHT_TO_LEFT}]"
_AGAINST = {
    False: re.compile(f"([{RIGHT_TO_LEFT}](?:[\\W_]*[{RIGHT_TO_LEFT}\\d])*)"),
    True: re.compile(f"({_RIGHTWARD}(?:[ _]*(?:{_RIGHTWARD}|\\d))*)"),
}


def paragraph(text: Text, style: str = "Normal", settings: str = "") -> str:
    is_reversed = is_right_to_left(unstyled(text))
    return around(runs(text, _PLAIN, is_reversed), style, settings + "<w:bidi/>" * is_reversed)


def around(content: str, style: str, settings: str = "") -> str:
    """A paragraph, around runs."""
    return f'<w:p><w:pPr><w:pStyle w:val="{style}"/>{settings}</w:pPr>{content}</w:p>'


def runs(text: Text, look: Look = _PLAIN, is_reversed: bool = False) -> str:
    """Only ever `w:t`, which Word cannot take for a field or a link."""
    own = "<w:b/><w:bCs/>" * look.is_bold + "<w:i/><w:iCs/>" * look.is_italic
    own += f'<w:color w:val="{look.colour[1:]}"/>' * bool(look.colour)
    found = []
    for span in spans(text):
        style = f'<w:rStyle w:val="{_STYLES[span.style]}"/>' if span.style else ""
        for at, part in enumerate(_AGAINST[is_reversed].split(unstyled((span,)))):
            if part:
                settings = style + own + "<w:rtl/>" * (at % 2 != is_reversed)
                lines = (f'<w:t xml:space="preserve">{escape(s)}</w:t>' for s in part.split("\n"))
                found.append(f"<w:r><w:rPr>{settings}</w:rPr>{'<w:br/>'.join(lines)}</w:r>")
    return "".join(found)


class Box(NamedTuple):
    """A cell, as Word has it."""

    paragraphs: str
    settings: str = ""


def grid(rows: Iterable[Sequence[Box]], widths: Sequence[float], style: str, title: str) -> str:
    """The first row is the header, which repeats on every page."""
    twips = [round(20 * width) for width in widths]

    def line(at: int, boxes: Sequence[Box]) -> str:
        cells = "".join(
            f'<w:tc><w:tcPr><w:tcW w:w="{width}" w:type="dxa"/>{box.settings}</w:tcPr>'
            f"{box.paragraphs}</w:tc>"
            for width, box in zip(twips, boxes, strict=False)
        )
        return f"<w:tr><w:trPr><w:cantSplit/>{'<w:tblHeader/>' * (at == 0)}</w:trPr>{cells}</w:tr>"

    columns = "".join(f'<w:gridCol w:w="{width}"/>' for width in twips)
    return (
        f'<w:tbl><w:tblPr><w:tblStyle w:val="{style}"/><w:tblW w:w="{sum(twips)}" w:type="dxa"/>'
        '<w:tblLayout w:type="fixed"/><w:tblLook w:val="0620" w:firstRow="1"/>'
        f'<w:tblCaption w:val="{escape(printable(title))}"/></w:tblPr>'
        f"<w:tblGrid>{columns}</w:tblGrid>{''.join(line(*row) for row in enumerate(rows))}</w:tbl>"
    )


def gap() -> str:
    """Word joins two tables that have no paragraph between them."""
    return around("", "TableGap")


def table(content: Table, accent: str, is_journal: bool = False) -> str:
    """One too wide for the page goes on beneath, with its first column again."""
    rows = [*content.rows, *content.foot]
    side = f'<w:jc w:val="{"center" if is_journal else "right"}"/>'
    sides = [side * (at >= content.text_columns) for at in range(len(content.headers))]

    def header(at: int) -> Box:
        text = around(runs(content.headers[at]), "TableHeading", sides[at])
        return Box(text, '<w:vAlign w:val="bottom"/>')

    def box(place: int, row: Row, at: int) -> Box:
        cell, look = row.cells[at], look_of(row, at, accent)
        is_last = place == len(rows) - 1
        is_kept = bool(content.note) if is_last else len(rows) <= _UNBROKEN_ROWS
        settings = KEEP * is_kept + sides[at]
        text = around(runs(cell.text, look), "TableText", settings)
        if cell.detail:
            detail = runs(cell.detail, look._replace(is_bold=False))
            text += around(detail, "TableText" if is_journal else "TableDetail", settings)
        rule = '<w:tcBorders><w:top w:val="single" w:sz="6" w:color="auto"/></w:tcBorders>'
        fill = f'<w:shd w:val="clear" w:color="auto" w:fill="{look.fill[1:]}"/>'
        return Box(text, rule * (place == len(content.rows)) + fill * bool(look.fill))

    needs = [_need(content, rows, at) for at in range(len(content.headers))]
    pieces = []
    for columns in _pieces(needs):
        body = ([box(place, row, at) for at in columns] for place, row in enumerate(rows))
        widths = _widths([needs[at] for at in columns])
        style = "JournalTable" if is_journal else "ReportTable"
        pieces.append(grid([[*map(header, columns)], *body], widths, style, content.title))
    return gap().join(pieces) + (paragraph(content.note, "TableNote") if content.note else gap())


class _Need(NamedTuple):
    """A column's width, in points."""

    least: float  # with no number or ordinary word broken
    most: float  # with each cell on one line, within reason


def _need(content: Table, rows: Sequence[Row], at: int) -> _Need:
    def points(texts: Iterable[str], most: float) -> float:
        return min(1.05 * _TYPE * max(map(ems, texts), default=0), most) + _PADDING  # may be bold

    cells, is_text = [row.cells[at] for row in rows], at < content.text_columns
    header = unstyled(content.headers[at])
    lines = {text for cell in cells for text in (unstyled(cell.text), cell.detail)}
    numbers = {unstyled(cell.text) for cell in cells if cell.value is not None}
    least = max(
        points(header.replace("-", "- ").split(), 60),
        points({word for line in lines for word in line.split()}, 70 if is_text else 55),
        points(numbers, 110),
        points(lines, 75) if at == 0 else 0,
    )
    return _Need(least, max(least, points(lines, 280), points([header], max(50, 3 * ems(header)))))


def _pieces(needs: Sequence[_Need]) -> list[list[int]]:
    """As few as fit the page, and even, so that no column is left on its own."""
    rest = range(1, len(needs))
    for size in rest:
        pieces = [[0, *map(int, part)] for part in np.array_split(rest, size)]
        if all(sum(needs[at].least for at in piece) <= ROOM for piece in pieces):
            return pieces
    return [[0]]  # any two columns fit, so there is only one


def _widths(needs: Sequence[_Need]) -> list[float]:
    least, most = map(sum, zip(*needs, strict=True))
    if most > ROOM:
        share = (ROOM - least) / (most - least)
        return [need.least + share * (need.most - need.least) for need in needs]
    spare = min((ROOM - most) / len(needs), 60)  # a small table is not stretched across the page
    return [need.most + spare for need in needs]
