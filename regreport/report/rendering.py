"""The templates, set up so that whatever they print is escaped for their format."""

from functools import cache
from pathlib import Path
from typing import Any

import jinja2
from jinja2.runtime import Context

from regreport.errors import RegreportError
from regreport.quiet import quiet_numerics
from regreport.report import markup
from regreport.report.view import View
from regreport.resources import TEMPLATES
from regreport.wording import printable


def render(template: str, view: View, **extra: object) -> str:
    folder = view.presentation.templates
    environment = _environment(
        template.rpartition(".")[2], Path(folder).resolve() if folder else None
    )
    try:
        with quiet_numerics():
            return environment.get_template(template).render(
                view=view, show=view.presentation.sections, labels=view.labels.names, **extra
            )
    except jinja2.TemplateError as error:
        if not folder:
            raise
        line = f" on line {error.lineno}" if hasattr(error, "lineno") else ""
        raise RegreportError(
            f"A template in {folder} has an error{line}: {error.message}. "
            f'To build on ours, start it with {{% extends "regreport/{template}" %}}.'
        ) from None


@cache
def _environment(kind: str, folder: Path | None) -> jinja2.Environment:
    ours = jinja2.FileSystemLoader(TEMPLATES)
    theirs = [] if folder is None else [jinja2.FileSystemLoader(folder)]
    environment = jinja2.Environment(
        loader=jinja2.ChoiceLoader([*theirs, ours, jinja2.PrefixLoader({"regreport": ours})]),
        autoescape=kind == "html",
        finalize={"html": _in_html, "md": markup.as_markdown}.get(kind),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    prose = {"html": markup.html_prose, "md": markup.markdown_prose}.get(kind, markup.text_prose)

    @jinja2.pass_context
    def with_labels(context: Context, text: str) -> str:
        return prose(text, context["labels"])

    environment.filters |= {
        "prose": with_labels,
        "table": markup.markdown_table if kind == "md" else markup.text_table,
    }
    return environment


def _in_html(value: Any) -> Any:
    return printable(value) if type(value) is str else value
