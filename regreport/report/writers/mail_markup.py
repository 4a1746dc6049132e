"""HTML for a mail, where each element carries its own style."""

from collections.abc import Iterable
from html import escape

from regreport.report.colours import MUTED, RULE
from regreport.report.document import Text, spans
from regreport.report.writers.html import element
from regreport.report.writers.layout import unstyled
from regreport.wording import is_right_to_left

HAIRLINE = f"1px solid {RULE}"
SANS = "font-family:Arial,Helvetica,sans-serif"  # Outlook's tables do not inherit it
_SPANS = {
    "code": '<code style="font-family:Consolas,Menlo,monospace;font-size:90%">{}</code>',
    "strong": "<b>{}</b>",
    "aside": f'<span style="color:{MUTED}">{{}}</span>',
}


def styled(tag: str, content: str | Iterable[str], style: str) -> str:
    return element(tag, content, {"style": style})


def words(tag: str, text: Text, style: str) -> str:
    direction = {"dir": "rtl", "align": "right"} if is_right_to_left(unstyled(text)) else {}
    return element(tag, styled_spans(text), {"style": style} | direction)


def styled_spans(text: Text) -> str:
    parts = (_SPANS.get(span.style, "{}").format(escape(unstyled((span,)))) for span in spans(text))
    return "".join(parts).replace("\n", "<br>")
