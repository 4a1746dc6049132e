"""The formulas of the models that a report names, and does not otherwise define."""

import re
from collections.abc import Iterator, Mapping, Sequence

from regreport.report.document import Block, Fold, Folds, Paragraph, Section, Span
from regreport.wording import clipped

LONGEST_FORMULA = 150
_MOST_IN_SIGHT = 4


def model_key(sections: Sequence[Section], formulas: Mapping[str, str]) -> list[Block]:
    """A model is named in quotes, or by a whole cell. It is defined if its formula is a text."""
    texts = dict.fromkeys(_texts(sections))
    named = (name for text in texts for name in (text, *re.findall(r'(?="([^"]+)")', text)))
    lines: list[Block] = []
    for name in dict.fromkeys(name for name in named if name in formulas):
        if (formula := clipped(formulas[name], LONGEST_FORMULA)) not in texts:
            lines.append(Paragraph((Span(f'"{name}" is '), Span(formula, "code")), is_quiet=True))
    if len(lines) <= _MOST_IN_SIGHT:
        return lines
    title = "Other models named here"
    return [Folds(title, [Fold(title, lines)])]


def _texts(part: object) -> Iterator[str]:
    """All blocks are tuples of texts, numbers and other blocks."""
    if isinstance(part, str):
        yield part
    elif isinstance(part, tuple | list):
        for each in part:
            yield from _texts(each)
