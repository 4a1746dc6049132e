"""What Word, Excel and mail must each be told, and a browser works out from a stylesheet."""

from collections.abc import Callable, Iterator
from functools import cache
from typing import NamedTuple
from unicodedata import category, east_asian_width

from regreport.report.colours import DANGER, tint
from regreport.report.document import LINE_BREAK, PARTS, Row, Section, Text, spans
from regreport.wording import printable


class Look(NamedTuple):
    is_bold: bool = False
    is_italic: bool = False
    colour: str = ""
    fill: str = ""


def look_of(row: Row, column: int, accent: str) -> Look:
    if row.tone == "recommended":
        return Look(is_bold=True, fill=tint(accent, 0.11))
    if row.tone in ("ruled out", "failed") and column == 1:
        return Look(colour=DANGER)
    return Look(is_italic=row.tone in ("baseline", "folded"))


def in_order(sections: Callable[[str], Section | None]) -> Iterator[Section]:
    return filter(None, map(sections, PARTS))


def broken(text: str) -> str:
    """Printable, but for its line breaks."""
    return "\n".join(map(printable, text.split(LINE_BREAK)))


def unstyled(text: Text) -> str:
    """With no marks around code, so that a name reads as the user wrote it."""
    parts = (f"({span.text})" if span.style == "aside" else span.text for span in spans(text))
    return broken("".join(parts))


def ems(text: str) -> float:
    """About how wide its longest line is in Arial, as a multiple of the size of the type."""
    return max(sum(map(_em, line)) for line in text.split("\n"))


@cache
def _em(letter: str) -> float:
    if east_asian_width(letter) in "WF" or letter in "MWm@%…⚑":
        return 1
    if category(letter) == "Mn":
        return 0
    if letter in " .,:;'()[]-fijlrtI":
        return 0.33
    return 0.72 if letter.isupper() else 0.57
