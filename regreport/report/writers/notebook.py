"""A piece of HTML, for a notebook's output.

Until a notebook is trusted, Jupyter strips styles, `data-` attributes and inline SVG, so none of
these carries meaning here. It lists h1 to h6 in its table of contents, so there are none.
"""

from base64 import b64encode
from collections.abc import Iterable
from dataclasses import dataclass

from regreport.formats import ACCENT
from regreport.report.document import Block, Chart, Document, Section, Table, Text, plain
from regreport.report.writers.html import Page, blocks, element, escaped, inline
from regreport.report.writers.templating import framed, render


@dataclass(frozen=True)
class _Output(Page):
    accent: str

    def heading(self, text: Text, tone: str = "") -> str:
        lead = f"<span>{inline(tone)}:</span> " if tone else ""
        return _heading(lead + inline(text), "rr-heading")

    def picture(self, chart: Chart) -> str:
        image = b64encode(chart.svg(self.accent).encode()).decode()
        in_words = escaped(plain(chart.summary))
        return f'<img src="data:image/svg+xml;base64,{image}" alt="{in_words}">'


def write(document: Document) -> str:
    def division(section: Section) -> str:
        is_headed = document.has_own_title or section.name != "header"
        heading = section.heading if is_headed else ""
        return _division(section.name, heading, section.blocks, document.accent)

    return render("notebook.html", document, document.summary, division, escaped)


def write_model(name: str, inside: Iterable[Block]) -> str:
    return framed("model.html", _division("model", f'Model "{name}"', inside, ACCENT), escaped)


def write_table(table: Table) -> str:
    return framed("table.html", blocks([table]), escaped)


def _division(name: str, heading: str, inside: Iterable[Block], accent: str) -> str:
    title = _heading(inline(heading), "rr-title") if heading else ""
    return element("div", [title, blocks(inside, _Output(accent))], {"class": f"rr-{name}"})


def _heading(content: str, kind: str) -> str:
    return element("p", element("strong", content), {"class": kind})
