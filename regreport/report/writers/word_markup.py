"""Word's paragraphs and grids, as XML. python-docx's objects take too long over each cell."""

import re
from collections.abc import Iterable, Sequence
from html import escape
from typing import NamedTuple

from regreport.report.document import Text, spans
from regreport.report.writers.layout import Look, unstyled
from regreport.wording import RIGHT_TO_LEFT, is_right_to_left, printable

ROOM = 482  # points between the margins
KEEP = "<w:keepNext/>"
_PLAIN = Look()
_STYLES = {"code": "Code", "strong": "Strong", "aside": "Aside"}
# Word orders letters from right to left only in a run that says so. The second of each pair of
# parts is a stretch that goes against its paragraph.
_RIGHTWARD = f"[^\\W\\d_{RIGHT_TO_LEFT}]"
_AGAINST = {
    False: re.compile(f"([{RIGHT_TO_LEFT}](?:[\\W_]*[{RIGHT_TO_LEFT}\\d])*)"),
    True: re.compile(f"({_RIGHTWARD}(?:[ _]*(?:{_RIGHTWARD}|\\d))*)"),
}


def paragraph(text: Text, style: str = "Normal", settings: str = "") -> str:
    is_reversed = is_right_to_left(unstyled(text))
    if is_reversed:
        settings += "<w:bidi/>"
    return around(runs(text, _PLAIN, is_reversed), style, settings)


def around(content: str, style: str, settings: str = "") -> str:
    """A paragraph, around runs."""
    return f'<w:p><w:pPr><w:pStyle w:val="{style}"/>{settings}</w:pPr>{content}</w:p>'


def runs(text: Text, look: Look = _PLAIN, is_reversed: bool = False) -> str:
    """Only ever `w:t`, which Word cannot take for a field or a link."""
    own, found = _run_settings(look), []
    for span in spans(text):
        style = f'<w:rStyle w:val="{_STYLES[span.style]}"/>' if span.style else ""
        for at, part in enumerate(_AGAINST[is_reversed].split(unstyled((span,)))):
            if part:
                is_against = at % 2 == 1
                settings = style + own + ("<w:rtl/>" if is_against != is_reversed else "")
                lines = (f'<w:t xml:space="preserve">{escape(s)}</w:t>' for s in part.split("\n"))
                found.append(f"<w:r><w:rPr>{settings}</w:rPr>{'<w:br/>'.join(lines)}</w:r>")
    return "".join(found)


def _run_settings(look: Look) -> str:
    bold = "<w:b/><w:bCs/>" if look.is_bold else ""
    italic = "<w:i/><w:iCs/>" if look.is_italic else ""
    colour = f'<w:color w:val="{look.colour[1:]}"/>' if look.colour else ""
    return bold + italic + colour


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
        header = "<w:tblHeader/>" if at == 0 else ""
        return f"<w:tr><w:trPr><w:cantSplit/>{header}</w:trPr>{cells}</w:tr>"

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
