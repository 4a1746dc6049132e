"""The summary as a piece of HTML, for a notebook's output."""

from regreport.report.document import Document, Section, Table
from regreport.report.writers.html import blocks, element, escaped, inline
from regreport.report.writers.templating import framed, render


def write(document: Document) -> str:
    def division(section: Section) -> str:
        is_headed = document.has_own_title if section.name == "header" else section.heading
        heading = element("h2", inline(section.heading)) if is_headed else ""
        return element("div", [heading, blocks(section.blocks)], {"class": f"rr-{section.name}"})

    return render("notebook.html", document, document.summary, division, escaped)


def write_table(table: Table) -> str:
    return framed("table.html", blocks([table]), escaped)
