"""Users' text, made safe for each format."""

import html
import re
from collections.abc import Iterator, Mapping, Sequence

from markupsafe import Markup, escape
from tabulate import tabulate

from regreport.report.grid import Cell, Grid
from regreport.wording import clipped, printable

# Anything that Markdown or GitHub would act on. An underscore inside a word is harmless.
_ACTIVE = re.compile(r"[\\`*\[\]|$~#@{]|(?<![^\W_])_|_(?![^\W_])|:(?=\S)|(?<=www)\.", re.I)
_STARTS_BLOCK = re.compile(r"^\s*(\d+(?=[.)](?:\s|$))|(?=[-+=]))")


class Markdown(str):
    """Text that is already Markdown."""


def as_markdown(value: object) -> Markdown:
    return value if isinstance(value, Markdown) else _line(_escaped(str(value)))


def spans(text: str, labels: Mapping[str, str]) -> Iterator[tuple[str, bool]]:
    """A message in runs of prose and code. A name in backticks gives way to its label."""
    for at, part in enumerate(re.split(r"`([^`]+)`", printable(text))):
        is_code = at % 2 == 1
        yield (labels[part], False) if is_code and part in labels else (part, is_code)


def html_prose(text: str, labels: Mapping[str, str]) -> Markup:
    code = Markup("<code>{}</code>")
    return Markup().join(
        code.format(p) if is_code else escape(p) for p, is_code in spans(text, labels)
    )


def markdown_prose(text: str, labels: Mapping[str, str]) -> Markdown:
    parts = (_code(part) if is_code else _escaped(part) for part, is_code in spans(text, labels))
    return _line("".join(parts))


def text_prose(text: str, labels: Mapping[str, str]) -> str:
    return "".join(f"`{part}`" if is_code else part for part, is_code in spans(text, labels))


def markdown_table(grid: Grid) -> Markdown:
    def cell(content: Cell) -> str:
        text = (
            _code(content.text).replace("|", "\\|")
            if content.is_code
            else as_markdown(content.text)
        )
        return f"{text} ({as_markdown(content.detail)})" if content.detail else text

    rows = [[cell(content) for content in row.cells] for row in grid.rows]
    table = _table(grid, [as_markdown(header) for header in grid.headers], rows, "pipe")
    return Markdown(f"{table}\n\n{as_markdown(grid.note)}".rstrip())


def text_table(grid: Grid) -> str:
    """Details go beneath, cut to suit a terminal."""

    def cell(content: Cell, width: int) -> str:
        return f"{printable(content.text)}\n{clipped(printable(content.detail), width)}".rstrip()

    rows = [[cell(c, 17 if at else 36) for at, c in enumerate(row.cells)] for row in grid.rows]
    return _table(grid, [header.replace(" ", "\n") for header in grid.headers], rows, "simple")


def _table(grid: Grid, headers: Sequence[str], rows: list[list[str]], style: str) -> str:
    figures = len(headers) - grid.text_columns
    align = ["left"] * grid.text_columns + ["right"] * figures
    return str(tabulate(rows, headers, style, colalign=align, disable_numparse=True))


def _escaped(text: str) -> str:
    return _ACTIVE.sub(r"\\\g<0>", html.escape(printable(text), quote=False))


def _line(escaped: str) -> Markdown:
    """Safe at the start of a line too, where it could open a list or a code block."""
    return Markdown(_STARTS_BLOCK.sub(r"\1\\", escaped.strip(), count=1))


def _code(text: str) -> str:
    text = printable(text)
    fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    return f"{fence} {text} {fence}" if "`" in text else f"`{text}`"
