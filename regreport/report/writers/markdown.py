"""GitHub's Markdown, with the charts in files beside it or else in words."""

import html
import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from urllib.parse import quote

from regreport.report.document import (
    Block,
    Bullets,
    Callout,
    Cell,
    Chart,
    Definitions,
    Document,
    Fold,
    Folds,
    Gallery,
    Highlights,
    Paragraph,
    Section,
    Span,
    Table,
    Text,
    lines_of,
    plain,
    spans,
)
from regreport.report.writers.templating import render
from regreport.report.writers.text import aligned
from regreport.wording import isolated, printable

# Anything that Markdown or GitHub would act on. An underscore inside a word is harmless.
_ACTIVE = re.compile(r"[\\`*\[\]|$~#@{]|(?<![^\W_])_|_(?![^\W_])|:(?=\S)|(?<=www)\.", re.I)
# GitHub links these even when they are escaped, but not in code: addresses, @names and #12.
_LINKED = re.compile(
    r"((?:\b[a-z][\w+.-]{0,20}://|\bwww\.)[^\s<>`]*[\w/]|[\w.+-]{0,64}@[\w./-]*\w|[\w/-]{0,64}#\d+\b|\bGH-\d+\b)",
    re.I,
)
_STARTS_BLOCK = re.compile(r"^\s*(\d+(?=[.)](?:\s|$))|(?=[-+=]))")


def write(document: Document) -> str:
    return _Writer(document).write()


def files(document: Document, path: Path) -> Mapping[Path, str]:
    writer = _Writer(document, path)
    text = writer.write()
    return writer.images | {path: text}


def write_table(table: Table) -> str:
    return _table(table.with_detail_rows()) + "\n"


class _Writer:
    def __init__(self, document: Document, path: Path | None = None) -> None:
        self._document, self._path = document, path
        self.images: dict[Path, str] = {}

    def write(self) -> str:
        return render("report.md", self._document, self._document.page, self._section, _inline)

    def _section(self, section: Section) -> str:
        return self._under(1 if section.name == "header" else 2, section.heading, section.blocks)

    def _under(self, depth: int, heading: str, blocks: Iterable[Block]) -> str:
        parts = [heading and f"{'#' * depth} {_inline(heading)}", *map(self._block, blocks)]
        return "\n\n".join(filter(None, parts))

    def _block(self, block: Block) -> str:
        match block:
            case Paragraph(text):
                return "\\\n".join(map(_inline, lines_of(text)))
            case Bullets(items):
                return "\n".join(f"- {_inline(item)}" for item in items)
            case Definitions(entries):
                return "\n".join(f"- **{_inline(t)}:** {_inline(text)}" for t, text in entries)
            case Highlights(cells):
                return "\n".join(f"- **{_inline(c.text)}** {_inline(c.detail)}" for c in cells)
            case Callout(tone, title, points, closing):
                heading = f"{tone.capitalize()}: {title}"
                return self._under(3, heading, [Bullets(points), Paragraph(closing)])
            case Table():
                return _table(block)
            case Gallery(charts):
                return "\n\n".join(f"### {_inline(c.title)}\n\n{self._chart(c)}" for c in charts)
            case Fold(title, inside):
                return self._under(3, title, inside)
            case Folds(title, folds):
                body = "\n\n".join(map(self._block, folds))
                return f"<details>\n<summary>{html.escape(title)}</summary>\n\n{body}\n\n</details>"

    def _chart(self, chart: Chart) -> str:
        if not self._path:
            return _inline(chart.summary)
        file = self._path.with_name(f"{self._path.stem}-{chart.kind}.svg")
        self.images[file] = chart.svg(self._document.accent)
        return f"![{_inline(plain(chart.summary))}]({quote(file.name)})\n\n{_inline(chart.caption)}"


def _table(table: Table) -> str:
    texts = [[_cell(cell) for cell in row.cells] for row in table.all_rows]
    lines = aligned(table, [_inline(header) for header in table.headers], texts, "pipe")
    return f"{lines}\n\n{_inline(table.note)}".rstrip()


def _cell(cell: Cell) -> str:
    text = _inline(cell.text, bar="\\|")  # a table ends a cell at a bar, even inside code
    return f"{text} ({_inline(cell.detail)})" if cell.detail else text


def _inline(text: Text, bar: str = "|") -> str:
    """Safe at the start of a line too, where it could open a list or a code block."""
    line = "".join(_span(span, bar) for span in spans(text))
    return _STARTS_BLOCK.sub(r"\1\\", line.strip(), count=1)


def _span(span: Span, bar: str) -> str:
    text = printable(span.text)
    if span.style == "code":
        text = isolated(text)
        fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
        return (f"{fence} {text} {fence}" if "`" in text else f"`{text}`").replace("|", bar)
    escaped = "".join(
        _span(Span(part, "code"), bar)
        if at % 2
        else isolated(_ACTIVE.sub(r"\\\g<0>", html.escape(part, quote=False)))
        for at, part in enumerate(_LINKED.split(text))
    )
    return {"strong": "**{}**", "aside": "({})"}.get(span.style, "{}").format(escaped)
