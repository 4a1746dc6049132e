"""What a report is made of. The content builds these, and a writer knows nothing else."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, NamedTuple, Protocol

from regreport.formats import SECTIONS

PARTS = ("header", *SECTIONS, "footer")
LINE_BREAK = "\u2028"  # in a paragraph. A newline may be part of a name, and is shown as a space


class Span(NamedTuple):
    text: str
    style: Literal["", "code", "strong", "aside"] = ""


Text = str | tuple[Span, ...]  # never markup: a writer escapes all of it


class Cell(NamedTuple):
    text: Text
    value: float | None = None  # the number that the text shows, unrounded
    detail: str = ""  # in smaller type, beneath
    interval: tuple[float, float] | None = None  # the ends that the detail shows, unrounded
    statistic: tuple[str, float] | None = None  # or the one figure that it shows, with its name


class Row(NamedTuple):
    cells: Sequence[Cell]
    tone: str = ""  # a hint for styling, never the only signal


class Table(NamedTuple):
    title: str
    headers: Sequence[str]
    rows: Sequence[Row]
    text_columns: int = 1  # the rest hold numbers
    note: str = ""
    foot: Sequence[Row] = ()  # beneath a rule

    @property
    def all_rows(self) -> list[Row]:
        return [*self.rows, *self.foot]

    def with_detail_rows(self) -> "Table":
        """For a format whose cells hold one line: the details of a row become the next row."""
        rows = []
        for row in self.rows:
            rows.append(Row([cell._replace(detail="") for cell in row.cells], row.tone))
            if any(cell.detail for cell in row.cells):
                rows.append(Row([Cell(cell.detail) for cell in row.cells], row.tone))
        return self._replace(rows=rows)


class Paragraph(NamedTuple):
    text: Text
    is_quiet: bool = False


class Bullets(NamedTuple):
    items: Sequence[Text]


class Definitions(NamedTuple):
    entries: Sequence[tuple[str, Text]]


class Highlights(NamedTuple):
    """A few numbers in large type, each with its meaning as its detail."""

    cells: Sequence[Cell]


class Callout(NamedTuple):
    tone: str  # one word, shown before the title
    title: str
    points: Sequence[Text]
    closing: Text  # may be empty


class Drawing(Protocol):
    def png(self, accent: str, dpi: int) -> bytes: ...

    def svg(self, name: str, description: str, accent: str | None) -> str:
        """Without an accent, it is for use inside a page, and takes the page's colours."""


class Chart(NamedTuple):
    kind: str
    title: str
    caption: Text  # how to read it
    summary: Text  # what it shows, for those who cannot see it
    drawing: Drawing

    def svg(self, accent: str | None = None) -> str:
        return self.drawing.svg(self.kind, f"{self.title}. {plain(self.summary)}", accent)


class Gallery(NamedTuple):
    charts: Sequence[Chart]


class Fold(NamedTuple):
    """Closed until the reader opens it, in a format that can do that."""

    title: str
    blocks: "Sequence[Block]"


class Folds(NamedTuple):
    title: str  # for a format that opens them all at once
    folds: Sequence[Fold]


Block = Paragraph | Bullets | Definitions | Highlights | Callout | Table | Gallery | Fold | Folds


class Section(NamedTuple):
    name: str  # one of PARTS
    heading: str
    blocks: Sequence[Block]


@dataclass(frozen=True)
class Document:
    """A section is built when a writer asks for it, and is None if the report leaves it out."""

    title: str
    has_own_title: bool
    is_brief: bool
    accent: str
    templates: Path | None
    page: Callable[[str], Section | None]  # the whole report
    brief: Callable[[str], Section | None]  # what fits one printed page, or a mail
    summary: Callable[[str], Section | None]  # what suits a terminal or a notebook
    data: Callable[[], dict[str, Any]]  # every table in full, as lists, dicts, numbers and text


def spans(text: Text) -> tuple[Span, ...]:
    return (Span(text),) if isinstance(text, str) else text


def lines_of(text: Text) -> Sequence[Text]:
    return [line for line in text.split(LINE_BREAK) if line] if isinstance(text, str) else [text]


def plain(text: Text) -> str:
    """For where there are no styles."""
    marks = {"code": "`{}`", "aside": "({})"}
    return "".join(marks.get(span.style, "{}").format(span.text) for span in spans(text))


def as_code(text: str) -> Text:
    return (Span(text, "code"),)


def numeric(value: float, write: Callable[..., str] = "{:,}".format, *digits: int) -> Cell:
    return Cell(write(value, *digits), value)
