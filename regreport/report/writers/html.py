"""One self-contained page."""

from collections.abc import Iterable
from html import escape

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
    Row,
    Section,
    Table,
    Text,
    lines_of,
    spans,
)
from regreport.report.writers.templating import framed, render
from regreport.wording import clipped, is_right_to_left, isolated, printable

_TAGS = {"code": "code", "strong": "b", "aside": "small"}


class Page:
    """How headings and charts are written, which is where a notebook's display differs."""

    def heading(self, text: Text, tone: str = "") -> str:
        """Of a caution or a chart."""
        lead = f"<span>{inline(tone)}</span> " if tone else ""
        return element("h3", lead + inline(text))

    def picture(self, chart: Chart) -> str:
        return chart.svg()


def write(document: Document) -> str:
    return render("report.html", document, document.page, _section, escaped)


def write_table(table: Table) -> str:
    return framed("table_page.html", blocks([table]), escaped, table.title)


def _section(section: Section) -> str:
    name = section.name
    tag = "h1" if name == "header" else "h2"
    heading = element(tag, inline(section.heading), _direction(section.heading))
    content = f"{heading if section.heading else ''}\n{blocks(section.blocks)}"
    if name in ("header", "footer"):
        return element(name, content)
    return element("section", content, {"class": f"rr-{name}"})


def element(
    tag: str, content: str | Iterable[str], attributes: dict[str, str] | None = None
) -> str:
    """The content is already HTML. An attribute with no value is left out."""
    given = "".join(
        f' {key}="{escaped(value)}"' for key, value in (attributes or {}).items() if value
    )
    inner = content if isinstance(content, str) else "\n".join(["", *content, ""])
    return f"<{tag}{given}>{inner}</{tag}>"


def inline(text: Text) -> str:
    parts = []
    for words, style in spans(text):
        part = isolated(escaped(f"({words})" if style == "aside" else words), "<bdi>", "</bdi>")
        parts.append(element(_TAGS[style], part) if style else part)
    return "".join(parts)


def escaped(text: str) -> str:
    return escape(printable(text))


def _direction(text: Text) -> dict[str, str]:
    return {"dir": "rtl"} if isinstance(text, str) and is_right_to_left(text) else {}


def blocks(several: Iterable[Block], page: Page | None = None) -> str:
    return "\n".join(_block(block, page or Page()) for block in several)


def _block(block: Block, page: Page) -> str:
    match block:
        case Paragraph(text, is_quiet):
            kind = {"class": "rr-quiet" if is_quiet else ""} | _direction(text)
            return element("p", "<br>\n".join(map(inline, lines_of(text))), kind)
        case Bullets(items):
            return element("ul", (element("li", inline(i)) for i in items), {"class": "rr-list"})
        case Definitions(entries):
            pairs = (element("dt", inline(t)) + element("dd", inline(m)) for t, m in entries)
            return element("dl", pairs)
        case Highlights(cells):
            lines = (f"<li><b>{inline(cell.text)}</b> {inline(cell.detail)}</li>" for cell in cells)
            return element("ul", lines, {"class": "rr-figures"})
        case Callout(tone, title, points, closing):
            heading = page.heading(title, tone.capitalize())
            advice = [Paragraph(closing, is_quiet=True)] if closing else []
            body = blocks([*map(Paragraph, points), *advice])
            return element("div", [heading, body], {"class": "rr-caution", "data-tone": tone})
        case Table():
            return _table(block)
        case Gallery(charts):
            figures = (
                f"<figure>\n<figcaption>{page.heading(chart.title)}"
                f"{blocks([Paragraph(chart.caption, True)])}</figcaption>\n"
                f"{page.picture(chart)}\n</figure>"
                for chart in charts
            )
            return element("div", figures, {"class": "rr-gallery"})
        case Fold(title, inside):
            return element("details", [element("summary", inline(title)), blocks(inside, page)])
        case Folds(_, folds):
            return blocks(folds, page)


def _table(table: Table) -> str:
    classes = ["" if at < table.text_columns else "rr-n" for at in range(len(table.headers))]
    # On a phone, each cell is shown under its own copy of the header.
    labelled = [
        {"class": name, "data-label": clipped(header, 60)}
        for name, header in zip(classes, table.headers, strict=True)
    ]

    def cell(at: int, own: Cell) -> str:
        content = inline(own.text)
        if own.detail:
            content += f"<br>{element('small', inline(own.detail))}"
        if at == 0:
            return element("th", content, {"scope": "row"})
        return element("td", content, labelled[at] if content else None)

    def line(row: Row) -> str:
        cells = (cell(at, own) for at, own in enumerate(row.cells))
        return element("tr", cells, {"data-tone": row.tone})

    headers = (
        element("th", inline(header), {"scope": "col", "class": name})
        for name, header in zip(classes, table.headers, strict=True)
    )
    parts = [element("thead", element("tr", headers)), element("tbody", map(line, table.rows))]
    if table.foot:  # not a tfoot, which a printer repeats on every page
        parts.append(element("tbody", map(line, table.foot)))
    note = f"\n{blocks([Paragraph(table.note, is_quiet=True)])}" if table.note else ""
    return element("table", parts, {"aria-label": table.title}) + note
