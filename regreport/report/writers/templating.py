"""The frame around a format's sections, which users may replace or extend."""

from collections.abc import Callable
from functools import cache
from pathlib import Path

import jinja2.ext
from markupsafe import Markup

from regreport.errors import RegreportError
from regreport.report.document import PARTS, Document, Section
from regreport.resources import TEMPLATES

Escape = Callable[[str], str] | None


def render(
    template: str,
    document: Document,
    sections: Callable[[str], Section | None],
    write: Callable[[Section], str],
    escape: Escape,
) -> str:
    def section(name: str) -> str:
        found = sections(name)
        text = f"{write(found)}\n" if found else ""
        return Markup(text) if escape else text

    folder = document.templates
    # A user's folder may change between two reports, so nothing of it is remembered.
    environment = _environment(escape, folder) if folder else _our_environment(escape)
    try:
        text = environment.get_template(template).render(view=document, section=section)
    except jinja2.TemplateError as error:
        if not folder:
            raise
        line = f" on line {error.lineno}" if hasattr(error, "lineno") else ""
        raise RegreportError(
            f"A template in {folder} has an error{line}: {error.message}. "
            f'To build on ours, start it with {{% extends "regreport/{template}" %}}.'
        ) from None
    return text.rstrip("\n") + "\n"


def framed(template: str, content: str, escape: Escape, title: str = "") -> str:
    """One of our own templates, around content that is already in its format."""
    found = _our_environment(escape).get_template(template)
    return found.render(content=Markup(content), title=title) + "\n"


class _Sections(jinja2.ext.Extension):
    """`{% sections %}` is a block for each part, so that no template repeats their order."""

    def preprocess(self, source: str, name: str | None, filename: str | None = None) -> str:
        block = '{% filter apart %}{% block X %}{{ section("X") }}{% endblock %}{% endfilter %}'
        return source.replace("{% sections %}", "".join(block.replace("X", part) for part in PARTS))


def _environment(escape: Escape, folder: Path | None = None) -> jinja2.Environment:
    def escaped(value: object) -> object:
        return Markup(escape(str(value))) if escape and not isinstance(value, Markup) else value

    ours = jinja2.FileSystemLoader(TEMPLATES)
    theirs = [jinja2.FileSystemLoader(folder)] if folder else []
    environment = jinja2.Environment(
        loader=jinja2.ChoiceLoader([*theirs, ours, jinja2.PrefixLoader({"regreport": ours})]),
        extensions=[_Sections],
        # In Markdown too: this is what marks the output of `super()` or a macro as finished.
        autoescape=bool(escape),
        finalize=escaped,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["apart"] = _apart
    return environment


def _apart(text: str) -> str:
    """With one empty line after it, unless it is empty itself."""
    return f"{text.rstrip()}\n\n" if text.strip() else ""


_our_environment = cache(_environment)
