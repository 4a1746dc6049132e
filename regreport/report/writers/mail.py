"""The brief report as the draft of a mail, in the little HTML that every mail program shows."""

from collections.abc import Iterable
from email.header import Header
from email.mime.image import MIMEImage
from email.mime.multipart import MIMEMultipart
from email.mime.text import MIMEText
from hashlib import sha256

from regreport.errors import RegreportError
from regreport.report.colours import MUTED, colour_of, tint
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
    Section,
    Span,
    Table,
    spans,
)
from regreport.report.writers.html import element, inline
from regreport.report.writers.layout import unstyled
from regreport.report.writers.mail_markup import HAIRLINE, SANS, styled, words
from regreport.report.writers.mail_table import table
from regreport.report.writers.templating import render
from regreport.report.writers.text import write_brief
from regreport.wording import printable

MOST_BYTES = 100_000  # of HTML. Gmail hides what comes after about that much
_DPI, _PICTURE_WIDTH = 192, 460  # pixels, of which a sharp screen has twice as many
_SERIF = "font-family:Georgia,serif;line-height:1.2"
_HEADINGS = {
    1: f"margin:0 0 8px;padding:0 0 10px;font-size:26px;{_SERIF}",
    2: f"margin:28px 0 8px;font-size:20px;{_SERIF}",
    3: "margin:16px 0 4px;font-size:15px",
}
_SMALL = f"font-size:13px;color:{MUTED}"
_LAYOUT = {"role": "presentation", "cellpadding": "0", "cellspacing": "0", "style": SANS}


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
        return styled("div", content, f"margin-top:24px;padding-top:12px;border-top:{HAIRLINE}")

    def _under(self, depth: int, heading: str, blocks: Iterable[Block]) -> str:
        style = _HEADINGS[depth]
        if depth == 1:
            style += f";border-bottom:4px solid {self._accent}"
        parts = [heading and words(f"h{depth}", heading, style), *map(self._block, blocks)]
        return "\n".join(filter(None, parts))

    def _block(self, block: Block) -> str:
        match block:
            case Paragraph(text, is_quiet):
                return words(
                    "p", text, f"margin:0 0 8px;{_SMALL}" if is_quiet else "margin:0 0 8px"
                )
            case Bullets(items):
                lines = (words("li", item, "margin:0 0 6px") for item in items)
                return styled("ul", lines, "margin:0 0 8px;padding:0 0 0 20px")
            case Definitions(entries):
                pairs = ((Span(term, "strong"), Span(LINE_BREAK), *spans(m)) for term, m in entries)
                return "\n".join(self._block(Paragraph(pair)) for pair in pairs)
            case Highlights(cells):
                return element("table", element("tr", map(self._highlight, cells)), _LAYOUT)
            case Callout():
                return self._callout(block)
            case Table(note=note):
                beneath = self._block(Paragraph(note, is_quiet=True)) if note else ""
                return table(block, self._accent) + beneath
            case Gallery(charts):
                return "\n".join(map(self._chart, charts))
            case Fold(title, inside):
                return self._under(3, title, inside)
            case Folds(_, folds):
                return "\n".join(map(self._block, folds))

    def _highlight(self, cell: Cell) -> str:
        large = f"font-size:24px;font-weight:bold;color:{self._accent}"
        content = words("div", cell.text, large) + words("div", cell.detail, _SMALL)
        return styled(
            "td", content, "display:inline-block;padding:4px 24px 4px 0;vertical-align:top"
        )

    def _callout(self, callout: Callout) -> str:
        colour = colour_of(callout.tone)
        tone = styled("span", inline(f"{callout.tone.capitalize()}:"), f"color:{colour}")
        parts = [
            styled("h3", f"{tone} {inline(callout.title)}", "margin:0;font-size:15px"),
            *(words("p", point, "margin:3px 0 0") for point in callout.points),
        ]
        if callout.closing:
            parts.append(words("p", callout.closing, f"margin:3px 0 0;{_SMALL}"))
        box = styled("td", parts, f"padding-left:12px;border-left:3px solid {colour}")
        frame = {"width": "100%", "style": f"margin:12px 0;table-layout:fixed;{SANS}"}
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
