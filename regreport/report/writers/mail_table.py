"""A table in a mail. On a phone, a row's numbers stand beneath its words: see mail.html."""

from regreport.report.colours import INK, MUTED
from regreport.report.document import Cell, Row, Table
from regreport.report.writers.html import element
from regreport.report.writers.layout import Look, ems, look_of, unstyled
from regreport.report.writers.mail_markup import HAIRLINE, SANS, styled, styled_spans

_PHONE_EMS = 27  # across a phone, in a table's type
_MOST_ACROSS = 6
_LONG_WORD_EMS = 12


def table(content: Table, accent: str) -> str:
    across = _numbers_across(content)

    def box(tag: str, at: int, inner: str, style: str) -> str:
        if at < content.text_columns:
            return element(tag, inner, {"class": "words", "align": "left", "style": style})
        if (at - content.text_columns) % across == 0:
            style += ";clear:left"
        return element(tag, inner, {"class": f"of{across}", "align": "right", "style": style})

    def line(place: int, row: Row) -> str:
        is_above_foot = content.foot and place == len(content.rows)
        rule = f"border-bottom:1px solid {INK}" if is_above_foot else f"border-bottom:{HAIRLINE}"
        boxes = []
        for at, cell in enumerate(row.cells):
            look = look_of(row, at, accent)
            boxes.append(box("td", at, _inner(cell, look), rule + _style(cell, look)))
        return element("tr", boxes, {"valign": "top", "bgcolor": look_of(row, 0, accent).fill})

    heading = f"font-size:12px;border-bottom:2px solid {INK}"
    headers = (
        box("th", at, styled_spans(text), heading + _wrapping(text))
        for at, text in enumerate(content.headers)
    )
    lines = (line(place, row) for place, row in enumerate(content.all_rows, 1))
    head = element("thead", element("tr", headers, {"valign": "bottom"}))
    frame = {
        "width": "100%",
        "cellpadding": "6",
        "cellspacing": "0",
        "class": "wide" if len(content.headers) > 3 else "",
        "aria-label": content.title,
        "style": f"font-size:13px;line-height:1.3;{SANS}",
    }
    whole = element("table", [head, element("tbody", lines)], frame)
    return styled("div", whole, "margin:0 0 8px;overflow-x:auto")


def _numbers_across(content: Table) -> int:
    """How many of a row's numbers go on one line of a phone."""
    first = content.text_columns
    numbers = (unstyled(cell.text) for row in content.all_rows for cell in row.cells[first:])
    widest = max(map(ems, numbers), default=0)
    return max(1, min(len(content.headers) - first, _MOST_ACROSS, int(_PHONE_EMS / (widest + 1))))


def _inner(cell: Cell, look: Look) -> str:
    inner = styled_spans(cell.text)
    if look.is_bold:
        inner = f"<b>{inner}</b>"
    if look.is_italic:
        inner = f"<i>{inner}</i>"
    if cell.detail:
        small = f"font-size:11px;color:{look.colour or MUTED}"
        inner += styled("div", styled_spans(cell.detail), small)
    return inner


def _style(cell: Cell, look: Look) -> str:
    style = f";color:{look.colour}" if look.colour else ""
    style += _wrapping(unstyled(cell.text), cell.detail)
    if cell.value is not None and not cell.detail:
        style += ";white-space:nowrap"
    return style


def _wrapping(*texts: str) -> str:
    """Only a very long word may break, or columns would narrow at the cost of ordinary ones."""
    is_long = any(ems(word) > _LONG_WORD_EMS for text in texts for word in text.split())
    return ";word-break:break-word;min-width:80px" if is_long else ""
