"""Plain text: the summary for a terminal, and the brief report for a mail."""

import textwrap
from collections.abc import Sequence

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
from regreport.wording import printable


def write(document: Document) -> str:
    return render("summary.txt", document, document.summary, _section, None)


def write_brief(document: Document) -> str:
    return render("summary.txt", document, document.brief, _underlined, None)


def write_table(table: Table) -> str:
    headers = [*map(printable, table.headers)]
    return _table(table.with_detail_rows(), headers) + "\n"


def aligned(table: Table, headers: list[str], cells: list[list[str]], style: str) -> str:
    sides = ["left" if at < table.text_columns else "right" for at in range(len(headers))]
    return str(tabulate(cells, headers, style, colalign=sides, disable_numparse=True))


def _section(section: Section) -> str:
    match section:
        case Section("verdict", heading, [Paragraph(text), *rest]):
            return _blocks([Paragraph(f"{heading} {plain(text)}"), *rest])
    return _blocks([Paragraph(section.heading), *section.blocks])


def _underlined(section: Section) -> str:
    heading = _wrapped(section.heading)
    rule = ("=" if section.name == "header" else "-") * max(map(len, heading.split("\n")))
    return f"{heading}\n{rule}\n\n{_blocks(section.blocks)}".lstrip("\n")


def _table(table: Table, headers: list[str]) -> str:
    cells = [[_cell(cell, at) for at, cell in enumerate(row.cells)] for row in table.all_rows]
    lines = aligned(table, headers, cells, "simple")
    return f"{lines}\n\n{_wrapped(table.note)}".rstrip()


def _blocks(blocks: Sequence[Block]) -> str:
    return "\n\n".join(filter(None, map(_block, blocks)))


def _block(block: Block) -> str:
    match block:
        case Paragraph(text):
            return _wrapped(text)
        case Bullets(items):
            return "\n".join(f"- {_indented(item)[2:]}" for item in items)
        case Definitions(entries):
            return _block(Bullets([f"{term}: {plain(text)}" for term, text in entries]))
        case Highlights(cells):
            return _block(Bullets([f"{plain(c.text)} {c.detail}" for c in cells]))
        case Callout(tone, title, points, closing):
            heading = f"{tone.upper()}: {broken(title)}"
            return "\n".join([heading, *map(_indented, filter(None, (*points, closing)))])
        case Table():
            return _table(block, [broken(h).replace(" ", "\n") for h in block.headers])
        case Gallery(charts):
            parts = (f"{_wrapped(c.title)}\n{_indented(c.summary)}" for c in charts)
            return "\n\n".join(parts)
        case Fold(title, inside):
            is_titled = all(isinstance(each, Callout) for each in inside)  # each has its own
            return _blocks(inside if is_titled else [Paragraph(title), *inside])
        case Folds(_, folds):
            return _blocks(folds)


def _cell(cell: Cell, column: int) -> str:
    width = 36 if column == 0 else 17
    detail = textwrap.fill(printable(cell.detail), width, max_lines=6, placeholder="…")
    return f"{broken(plain(cell.text))}\n{detail}".rstrip()


def _indented(text: Text) -> str:
    return textwrap.indent(_wrapped(text, 94), "  ")


def _wrapped(text: Text, width: int = 96) -> str:
    wrapper = textwrap.TextWrapper(width, break_long_words=False, break_on_hyphens=False)
    return "\n".join(map(wrapper.fill, broken(plain(text)).split("\n")))
