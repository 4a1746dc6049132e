"""The brief report as the draft of a mail, in the little HTML that every mail program shows."""

from collections.abc import Iterable
from email.header import Header
from email.mime.image import MIMEImage
from email.mime.multipart import MIMEMultipart
from email.mime.text import MIMEText
from hashlib import sha256
from html import escape

from regreport.errors import RegreportError
from regreport.report.document import (
    LINE_BREAK,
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
    Span,
    Table,
    Text,
    spans,
)
from regreport.report.writers.html import element, inline
from regreport.report.writers.layout import (
    INK,
    MUTED,
    RULE,
    colour_of,
    ems,
    look_of,
    tint,
    unstyled,
)
from regreport.report.writers.templating import render
from regreport.report.writers.text import write_brief
from regreport.wording import is_right_to_left, printable

MOST_BYTES = 100_000  # of HTML. Gmail hides what comes after about that much
_DPI, _PICTURE_WIDTH = 192, 460  # pixels, of which a sharp screen has twice as many
_PHONE_EMS = 27  # across a phone, in a table's type
_SERIF = "font-family:Georgia,serif;line-height:1.2"
_HEADINGS = {
    1: f"margin:0 0 8px;padding:0 0 10px;font-size:26px;{_SERIF};border-bottom:4px solid",
    2: f"margin:28px 0 8px;font-size:20px;{_SERIF}",
    3: "margin:16px 0 4px;font-size:15px",
}
_SMALL = f"font-size:13px;color:{MUTED}"
_HAIRLINE = f"1px solid {RULE}"
_SPANS = {
    "code": '<code style="font-family:Consolas,Menlo,monospace;font-size:90%">{}</code>',
    "strong": "<b>{}</b>",
    "aside": f'<span style="color:{MUTED}">{{}}</span>',
}
_SANS = "font-family:Arial,Helvetica,sans-serif"  # Outlook's tables do not inherit it
_LAYOUT = {"role": "presentation", "cellpadding": "0", "cellspacing": "0", "style": _SANS}


def write(document: Document) -> bytes:
    writer = _Writer(document.accent)
    page = render("mail.html", document, document.brief, writer.section, inline)
    if (size := len(page.encode())) >= MOST_BYTES:
        raise RegreportError(
            f"The mail would be {size // 1000:,} kB, and Gmail hides what is past "
            f"{MOST_BYTES // 1000}. Shorten `notes` or the models' names, leave out some "
            "`sections`, or save .docx or .html and attach that."
        )
    # Every part is in base64, which has no "_", so a fixed boundary is safe.
    parts = [MIMEText(page, "html", "utf-8"), *writer.pictures.values()]
    related = MIMEMultipart("related", "related_part", parts, type="text/html")
    plain = MIMEText(write_brief(document), "plain", "utf-8")
    message = MIMEMultipart("alternative", "alternative_part", [plain, related])
    # Always encoded, or a title that looked encoded would be decoded, line breaks and all.
    message["Subject"] = Header(printable(document.title), "utf-8", header_name="Subject").encode()
    message["X-Unsent"] = "1"  # Outlook opens it ready to send
    return message.as_bytes(policy=message.policy.clone(linesep="\r\n"))


class _Writer:
    def __init__(self, accent: str) -> None:
        self._accent = tint(accent)
        self.pictures: dict[str, MIMEImage] = {}

    def section(self, section: Section) -> str:
        content = self._under(1 if section.name == "header" else 2, section.heading, section.blocks)
        if section.name != "footer":
            return content
        return _styled("div", content, f"margin-top:24px;padding-top:12px;border-top:{_HAIRLINE}")

    def _under(self, depth: int, heading: str, blocks: Iterable[Block]) -> str:
        style = _HEADINGS[depth] + f" {self._accent}" * (depth == 1)
        parts = [heading and _words(f"h{depth}", heading, style), *map(self._block, blocks)]
        return "\n".join(filter(None, parts))

    def _block(self, block: Block) -> str:
        match block:
            case Paragraph(text, is_quiet):
                return _words("p", text, "margin:0 0 8px" + f";{_SMALL}" * is_quiet)
            case Bullets(items):
                lines = (_words("li", item, "margin:0 0 6px") for item in items)
                return _styled("ul", lines, "margin:0 0 8px;padding:0 0 0 20px")
            case Definitions(entries):
                pairs = ((Span(term, "strong"), Span(LINE_BREAK), *spans(m)) for term, m in entries)
                return "\n".join(self._block(Paragraph(pair)) for pair in pairs)
            case Highlights(cells):
                return element("table", element("tr", map(self._highlight, cells)), _LAYOUT)
            case Callout():
                return self._callout(block)
            case Table():
                return self._table(block)
            case Gallery(charts):
                return "\n".join(map(self._chart, charts))
            case Fold(title, inside):
                return self._under(3, title, inside)
            case Folds(_, folds):
                return "\n".join(map(self._block, folds))

    def _highlight(self, cell: Cell) -> str:
        large = f"font-size:24px;font-weight:bold;color:{self._accent}"
        content = _words("div", cell.text, large) + _words("div", cell.detail, _SMALL)
        return _styled(
            "td", content, "display:inline-block;padding:4px 24px 4px 0;vertical-align:top"
        )

    def _callout(self, callout: Callout) -> str:
        colour = colour_of(callout.tone)
        tone = _styled("span", inline(f"{callout.tone.capitalize()}:"), f"color:{colour}")
        parts = [
            _styled("h3", f"{tone} {inline(callout.title)}", "margin:0;font-size:15px"),
            *(_words("p", point, "margin:3px 0 0") for point in callout.points),
            *[_words("p", callout.closing, f"margin:3px 0 0;{_SMALL}")] * bool(callout.closing),
        ]
        box = _styled("td", parts, f"padding-left:12px;border-left:3px solid {colour}")
        frame = {"width": "100%", "style": f"margin:12px 0;table-layout:fixed;{_SANS}"}
        return element("table", element("tr", box), _LAYOUT | frame)

    def _chart(self, chart: Chart) -> str:
        image = chart.drawing.png(self._accent, _DPI)
        # Named by its content, so that two reports in one thread do not swap their pictures.
        name = f"{sha256(image).hexdigest()[:16]}@regreport.invalid"
        self.pictures[name] = picture = MIMEImage(image, "png")
        picture["Content-ID"] = f"<{name}>"
        picture.add_header("Content-Disposition", "inline", filename=f"{chart.kind}.png")
        return self._under(3, chart.title, [Paragraph(chart.caption, is_quiet=True)]) + (
            f'\n<img src="cid:{name}" alt="{inline(unstyled(chart.summary))}" '
            f'width="{_PICTURE_WIDTH}" style="display:block;max-width:100%;height:auto">'
        )

    def _table(self, table: Table) -> str:
        rows, numbers = [*table.rows, *table.foot], len(table.headers) - table.text_columns
        # On a phone, a row's numbers stand beneath its words, so many to a line. See mail.html.
        texts = (cell.text for row in rows for cell in row.cells[table.text_columns :])
        widest = max((ems(unstyled(text)) for text in texts), default=0)
        across = max(1, min(numbers, 6, int(_PHONE_EMS / (widest + 1))))

        def box(tag: str, at: int, content: str, style: str) -> str:
            is_text = at < table.text_columns
            side = {"class": "words", "align": "left"}
            own = side if is_text else {"class": f"of{across}", "align": "right"}
            style += ";clear:left" * ((at - table.text_columns) % across == 0 and not is_text)
            return element(tag, content, own | {"style": style})

        def line(place: int, row: Row) -> str:
            rule = f"1px solid {INK}" if table.foot and place == len(table.rows) else _HAIRLINE
            boxes = []
            for at, cell in enumerate(row.cells):
                look = look_of(row, at, self._accent)
                content = _inline(cell.text)
                content = f"<b>{content}</b>" if look.is_bold else content
                content = f"<i>{content}</i>" if look.is_italic else content
                if cell.detail:
                    small = f"font-size:11px;color:{look.colour or MUTED}"
                    content += _styled("div", _inline(cell.detail), small)
                style = f"border-bottom:{rule}" + f";color:{look.colour}" * bool(look.colour)
                style += _wrapping(unstyled(cell.text), cell.detail)
                if cell.value is not None and not cell.detail:
                    style += ";white-space:nowrap"
                boxes.append(box("td", at, content, style))
            fill = look_of(row, 0, self._accent).fill
            return element("tr", boxes, {"valign": "top", "bgcolor": fill})

        style = f"font-size:12px;border-bottom:2px solid {INK}"
        headers = (
            box("th", at, _inline(text), style + _wrapping(text))
            for at, text in enumerate(table.headers)
        )
        parts = [
            element("thead", element("tr", headers, {"valign": "bottom"})),
            element("tbody", (line(*row) for row in enumerate(rows, 1))),
        ]
        frame = {"width": "100%", "cellpadding": "6", "cellspacing": "0"}
        frame |= {"class": "wide" * (len(table.headers) > 3), "aria-label": table.title}
        whole = element(
            "table", parts, frame | {"style": f"font-size:13px;line-height:1.3;{_SANS}"}
        )
        note = self._block(Paragraph(table.note, is_quiet=True)) if table.note else ""
        return _styled("div", whole, "margin:0 0 8px;overflow-x:auto") + note


def _wrapping(*texts: str) -> str:
    """Only a very long word may break, or columns would narrow at the cost of ordinary ones."""
    is_long = any(ems(word) > 12 for text in texts for word in text.split())
    return ";word-break:break-word;min-width:80px" * is_long


def _styled(tag: str, content: str | Iterable[str], style: str) -> str:
    return element(tag, content, {"style": style})


def _words(tag: str, text: Text, style: str) -> str:
    direction = {"dir": "rtl", "align": "right"} if is_right_to_left(unstyled(text)) else {}
    return element(tag, _inline(text), {"style": style} | direction)


def _inline(text: Text) -> str:
    parts = (_SPANS.get(span.style, "{}").format(escape(unstyled((span,)))) for span in spans(text))
    return "".join(parts).replace("\n", "<br>")
