"""The summary, for a terminal."""

import textwrap
from collections.abc import Sequence

from tabulate import tabulate

from regreport.report.document import (
    Block,
    Callout,
    Cell,
    Document,
    Fold,
    Paragraph,
    Section,
    Table,
    Text,
    plain,
)
from regreport.report.writers.templating import render
from regreport.wording import clipped, printable


def write(document: Document) -> str:
    return render("summary.txt", document, document.summary, _section, None)


def write_table(table: Table) -> str:
    return _table(table.with_detail_rows(), [*map(printable, table.headers)]) + "\n"


def _section(section: Section) -> str:
    match section:
        case Section(name, heading, [Paragraph(text), *rest]) if heading and name != "header":
            return _blocks([Paragraph(f"{heading} {plain(text)}"), *rest])
    return _blocks([Paragraph(section.heading), *section.blocks])


def _blocks(blocks: Sequence[Block]) -> str:
    return "\n\n".join(filter(None, map(_block, blocks)))


def _block(block: Block) -> str:
    match block:
        case Paragraph(text):
            return _wrapped(text)
        case Callout(tone, title, points, closing):
            lines = (textwrap.indent(_wrapped(text, 94), "  ") for text in (*points, closing))
            return "\n".join([f"{tone.upper()}: {title}", *lines])
        case Table():
            return _table(block, [header.replace(" ", "\n") for header in block.headers])
        case Fold(_, inside):
            return _blocks(inside)
    raise NotImplementedError(f"A summary has no {type(block).__name__}.")


def _table(table: Table, headers: list[str]) -> str:
    rows = *table.rows, *table.foot
    cells = [[_cell(c, 17 if at else 36) for at, c in enumerate(row.cells)] for row in rows]
    return f"{aligned(table, headers, cells, 'simple')}\n\n{_wrapped(table.note)}".rstrip()


def aligned(table: Table, headers: list[str], cells: list[list[str]], style: str) -> str:
    sides = ["left" if at < table.text_columns else "right" for at in range(len(headers))]
    return str(tabulate(cells, headers, style, colalign=sides, disable_numparse=True))


def _cell(cell: Cell, width: int) -> str:
    return f"{printable(plain(cell.text))}\n{clipped(printable(cell.detail), width)}".rstrip()


def _wrapped(text: Text, width: int = 96) -> str:
    line = printable(plain(text))
    return textwrap.fill(line, width, break_long_words=False, break_on_hyphens=False)
