"""A table of finished text, which any format can lay out."""

from dataclasses import dataclass
from typing import NamedTuple


class Cell(NamedTuple):
    text: str
    detail: str = ""  # in smaller type, beneath
    is_code: bool = False


class Row(NamedTuple):
    cells: list[Cell]
    tone: str = ""  # a hint for styling, never the only signal


@dataclass(frozen=True)
class Grid:
    title: str
    headers: list[str]
    rows: list[Row]
    text_columns: int = 1  # the rest hold figures
    note: str = ""


def row(*texts: str) -> Row:
    return Row([Cell(text) for text in texts])
