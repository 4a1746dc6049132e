"""Plain text: the summary for a terminal, and the brief report for a mail."""

import textwrap
from collections.abc import Callable, Sequence

from tabulate import tabulate

from regreport.report.document import (
    Block,
    Bullets,
    Callout,
    Cell,
    Definitions,
    Document,
    Fold,
    Folds,
    Gallery,
    Highlights,
    Paragraph,
    Section,
    Table,
    Text,
    plain,
)
from regreport.report.writers.layout import broken
from regreport.report.writers.templating import render
from regreport.wording import clipped, printable


def write(document: Document) -> str:
    # No line is broken, so that a name cannot pass for a line of ours in a terminal or a log.
    return render("summary.txt", document, document.summary, _Writer(printable).section, None)


def write_brief(document: Document) -> str:
    return render("summary.txt", document, document.brief, _Writer(broken).underlined, None)


def write_table(table: Table) -> str:
    headers = [*map(printable, table.headers)]
    return _Writer(printable).table(table.with_detail_rows(), headers) + "\n"


def aligned(table: Table, headers: list[str], cells: list[list[str]], style: str) -> str:
    sides = ["left" if at < table.text_columns else "right" for at in range(len(headers))]
    return str(tabulate(cells, headers, style, colalign=sides, disable_numparse=True))


class _Writer:
    def __init__(self, clean: Callable[[str], str]) -> None:
        self._clean = clean

    def section(self, section: Section) -> str:
        match section:
            case Section(name, heading, [Paragraph(text), *rest]) if heading and name != "header":
                return self._blocks([Paragraph(f"{heading} {plain(text)}"), *rest])
        return self._blocks([Paragraph(section.heading), *section.blocks])

    def underlined(self, section: Section) -> str:
        heading = self._wrapped(section.heading)
        rule = ("=" if section.name == "header" else "-") * max(map(len, heading.split("\n")))
        return f"{heading}\n{rule}\n\n{self._blocks(section.blocks)}".lstrip("\n")

    def table(self, table: Table, headers: list[str]) -> str:
        rows = *table.rows, *table.foot
        cells = [[self._cell(c, 17 if at else 36) for at, c in enumerate(r.cells)] for r in rows]
        lines = aligned(table, headers, cells, "simple")
        return f"{lines}\n\n{self._wrapped(table.note)}".rstrip()

    def _blocks(self, blocks: Sequence[Block]) -> str:
        return "\n\n".join(filter(None, map(self._block, blocks)))

    def _block(self, block: Block) -> str:
        match block:
            case Paragraph(text):
                return self._wrapped(text)
            case Bullets(items):
                return "\n".join(f"- {self._indented(item)[2:]}" for item in items)
            case Definitions(entries):
                return self._block(Bullets([f"{term}: {plain(text)}" for term, text in entries]))
            case Highlights(cells):
                return self._block(Bullets([f"{plain(c.text)} {c.detail}" for c in cells]))
            case Callout(tone, title, points, closing):
                heading = f"{tone.upper()}: {self._clean(title)}"
                return "\n".join([heading, *map(self._indented, (*points, closing))])
            case Table():
                return self.table(block, [self._clean(h).replace(" ", "\n") for h in block.headers])
            case Gallery(charts):
                parts = (f"{self._wrapped(c.title)}\n{self._indented(c.summary)}" for c in charts)
                return "\n\n".join(parts)
            case Fold(title, inside):
                is_titled = all(isinstance(each, Callout) for each in inside)  # each has its own
                return self._blocks(inside if is_titled else [Paragraph(title), *inside])
            case Folds(_, folds):
                return self._blocks(folds)

    def _cell(self, cell: Cell, width: int) -> str:
        detail = clipped(self._clean(cell.detail), width)
        return f"{self._clean(plain(cell.text))}\n{detail}".rstrip()

    def _indented(self, text: Text) -> str:
        return textwrap.indent(self._wrapped(text, 94), "  ")

    def _wrapped(self, text: Text, width: int = 96) -> str:
        wrapper = textwrap.TextWrapper(width, break_long_words=False, break_on_hyphens=False)
        return "\n".join(map(wrapper.fill, self._clean(plain(text)).split("\n")))
