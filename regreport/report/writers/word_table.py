"""A table in Word, with columns that fit the page."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from regreport.report.document import Row, Table
from regreport.report.writers.layout import ems, look_of, unstyled
from regreport.report.writers.word_markup import KEEP, ROOM, Box, around, gap, grid, paragraph, runs

_RULE_ABOVE = '<w:tcBorders><w:top w:val="single" w:sz="6" w:color="auto"/></w:tcBorders>'
_PADDING = 9  # on both sides of a cell together
_TYPE = 9  # points, as in word_styles.xml
_UNBROKEN_ROWS = 12  # a table this short stays on one page


def table(content: Table, accent: str, is_journal: bool = False) -> str:
    """One too wide for the page goes on beneath, with its first column again."""
    rows = content.all_rows
    side = f'<w:jc w:val="{"center" if is_journal else "right"}"/>'
    sides = ["" if at < content.text_columns else side for at in range(len(content.headers))]

    def header(at: int) -> Box:
        text = around(runs(content.headers[at]), "TableHeading", sides[at])
        return Box(text, '<w:vAlign w:val="bottom"/>')

    def box(place: int, row: Row, at: int) -> Box:
        cell, look = row.cells[at], look_of(row, at, accent)
        is_last = place == len(rows) - 1
        is_kept = bool(content.note) if is_last else len(rows) <= _UNBROKEN_ROWS
        settings = (KEEP if is_kept else "") + sides[at]
        text = around(runs(cell.text, look), "TableText", settings)
        if cell.detail:
            detail = runs(cell.detail, look._replace(is_bold=False))
            text += around(detail, "TableText" if is_journal else "TableDetail", settings)
        rule = _RULE_ABOVE if place == len(content.rows) else ""
        fill = f'<w:shd w:val="clear" w:color="auto" w:fill="{look.fill[1:]}"/>'
        return Box(text, rule + (fill if look.fill else ""))

    needs = [_need(content, at) for at in range(len(content.headers))]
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


def _need(content: Table, at: int) -> _Need:
    def points(texts: Iterable[str], most: float) -> float:
        return min(1.05 * _TYPE * max(map(ems, texts), default=0), most) + _PADDING  # may be bold

    cells, is_text = [row.cells[at] for row in content.all_rows], at < content.text_columns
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
