"""The whole report as a Word document. Its look is in `word_styles.xml`."""

from collections.abc import Iterable, Sequence
from io import BytesIO
from itertools import count
from string import Template
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile, ZipInfo

import docx
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls, qn
from docx.shared import Mm, Pt

from regreport.formats import ACCENT
from regreport.report.colours import MUTED, RULE, colour_of, tint
from regreport.report.document import (
    Block,
    Bullets,
    Callout,
    Chart,
    Definitions,
    Document,
    Fold,
    Folds,
    Gallery,
    Highlights,
    Paragraph,
    Section,
    Table,
)
from regreport.report.writers.layout import Look, in_order, unstyled
from regreport.report.writers.word_markup import KEEP, ROOM, Box, around, gap, grid, paragraph, runs
from regreport.report.writers.word_table import table
from regreport.resources import TEMPLATES
from regreport.wording import clipped, printable

_DPI = 200  # and more on the page, where two charts shrink to stand side by side
_HIGHLIGHTS_ACROSS = 4


def write(document: Document) -> bytes:
    writer = _Writer(document.title, document.accent)
    writer.number_pages()
    body = "".join(map(writer.section, in_order(document.page)))
    return writer.saved(body + writer.appendix())


def write_table(content: Table) -> bytes:
    body = paragraph(content.title, "Caption") + table(content, ACCENT, is_journal=True)
    return _Writer(content.title, ACCENT).saved(body)


class _Writer:
    def __init__(self, title: str, accent: str) -> None:
        self._file, self._accent = docx.Document(), tint(accent)
        self._title, self._picture_ids = printable(title), count(1)
        self._put_off: list[Folds] = []
        self._page = page = self._file.sections[0]
        page.page_width, page.page_height = Mm(210), Mm(297)
        page.left_margin = page.right_margin = page.top_margin = page.bottom_margin = Mm(20)
        page.footer_distance = Mm(10)
        properties = self._file.core_properties
        properties.title = clipped(self._title, 255)  # all that a property may hold
        self._restyle()
        self._forget_the_template()

    def _restyle(self) -> None:
        colours = {"accent": self._accent, "muted": MUTED, "rule": RULE}
        source = Template((TEMPLATES / "word_styles.xml").read_text("utf-8"))
        digits = {name: colour[1:] for name, colour in colours.items()}
        self._file.styles.element[:] = parse_xml(source.substitute(digits))

    def _forget_the_template(self) -> None:
        """python-docx starts from a file of 2013, with its own author, thumbnail and styles."""
        properties = self._file.core_properties._element
        properties[:] = properties.findall(qn("dc:title"))
        for links in self._file.part.rels, self._file.part.package.rels:
            for key, link in list(links.items()):
                if link.reltype.endswith(("thumbnail", "stylesWithEffects", "customXml")):
                    del links[key]
        for setting in self._file.settings.element.xpath("//*[@w:name='compatibilityMode']"):
            setting.set(qn("w:val"), "15")  # or Word opens it in Compatibility Mode

    def number_pages(self) -> None:
        page = '<w:fldSimple w:instr="PAGE"><w:r><w:t>1</w:t></w:r></w:fldSimple>'
        line = around(f"{runs(clipped(self._title, 50))}<w:r><w:tab/></w:r>{page}", "Footer")
        self._page.footer._element[:] = parse_xml(f"<w:ftr {nsdecls('w')}>{line}</w:ftr>")

    def saved(self, body: str) -> bytes:
        self._file.element.body[:0] = parse_xml(f"<w:body {nsdecls('w')}>{body}</w:body>")
        self._file.save(dated := BytesIO())
        # A zip's entries carry the time of writing, so they are copied without it.
        with ZipFile(dated) as source, ZipFile(undated := BytesIO(), "w") as target:
            for name in source.namelist():
                packing = ZIP_STORED if name.endswith(".png") else ZIP_DEFLATED
                target.writestr(ZipInfo(name), source.read(name), packing)
        return undated.getvalue()

    def section(self, section: Section) -> str:
        """Paper cannot fold, so what is folded beside other things goes to the appendix."""
        blocks = list(section.blocks)
        for at, block in enumerate(blocks):
            if isinstance(block, Folds) and len(blocks) > 1:
                self._put_off.append(block)
                blocks[at] = Paragraph(f"{block.title}: see the appendix.", is_quiet=True)
        return self._under(0 if section.name == "header" else 1, section.heading, blocks)

    def appendix(self) -> str:
        return self._under(1, "Appendix", self._put_off) if self._put_off else ""

    def _under(self, depth: int, heading: str, blocks: Iterable[Block]) -> str:
        style = f"Heading{min(depth, 3)}" if depth else "Title"
        parts = (self._block(block, depth + 1) for block in blocks)
        return (paragraph(heading, style) if heading else "") + "".join(parts)

    def _block(self, block: Block, depth: int) -> str:
        match block:
            case Paragraph(text, is_quiet):
                return paragraph(text, "Quiet" if is_quiet else "Normal")
            case Bullets(items):
                return "".join(paragraph(item, "ListBullet") for item in items)
            case Definitions(entries):
                return "".join(paragraph(t, "Term") + paragraph(m, "Meaning") for t, m in entries)
            case Highlights(cells):
                pairs = [(paragraph(c.text, "Figure"), paragraph(c.detail, "Quiet")) for c in cells]
                return _side_by_side(pairs, min(max(len(cells), 3), _HIGHLIGHTS_ACROSS))
            case Callout():
                return _callout(block)
            case Table():
                return table(block, self._accent)
            case Gallery(charts):
                across = 1 if len(charts) == 1 else 2
                return _side_by_side([self._chart(each, ROOM / across) for each in charts], across)
            case Fold(title, inside):
                return self._under(depth, title, inside)
            case Folds(_, folds):
                return "".join(self._block(fold, depth) for fold in folds)

    def _chart(self, chart: Chart, room: float) -> tuple[str, str]:
        image = BytesIO(chart.drawing.png(self._accent, _DPI))
        width = min(self._file.part.get_or_add_image(image)[1].width, Pt(room - 10))
        picture = self._file.part.new_pic_inline(image, width, None)
        picture.docPr.attrib.update(
            {
                "id": str(next(self._picture_ids)),
                "name": printable(chart.title),
                "descr": printable(f"{chart.title}. {unstyled(chart.summary)}"),
            }
        )
        caption = paragraph(chart.title, "Caption") + paragraph(chart.caption, "Quiet", KEEP)
        return caption, around(f"<w:r><w:drawing>{picture.xml}</w:drawing></w:r>", "Picture")


def _side_by_side(pairs: Sequence[tuple[str, str]], across: int) -> str:
    """Each pair is a heading and what stands beneath it."""
    tables = []
    for start in range(0, len(pairs), across):
        heads, bodies = zip(*pairs[start : start + across], strict=True)
        rows = [*map(Box, heads)], [*map(Box, bodies)]
        tables.append(grid(rows, [ROOM / across] * len(heads), "SideBySide", "") + gap())
    return "".join(tables)


def _callout(callout: Callout) -> str:
    colour = colour_of(callout.tone)
    bar = f'<w:pBdr><w:left w:val="single" w:sz="18" w:space="8" w:color="{colour[1:]}"/></w:pBdr>'
    heading = runs(f"{callout.tone.capitalize()}: ", Look(colour=colour)) + runs(callout.title)
    points = "".join(around(runs(point), "Callout", KEEP + bar) for point in callout.points)
    closing = around(runs(callout.closing), "CalloutClosing", bar) if callout.closing else ""
    return around(heading, "CalloutHeading", bar) + points + closing + gap()
