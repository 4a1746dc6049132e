"""Refusing numbers and dates that are held as text, with the code that converts them."""

import re
from itertools import islice
from typing import Any

from regreport.errors import FormulaError
from regreport.formula.syntax import in_expression
from regreport.spellings import DATE, FEW_CODES, is_missing, marks_of, quantity_in, unflagged

_SHORT_CODE = re.compile(r"\d{1,4}")


def refuse_disguised_text(name: str, levels: Any) -> None:
    """Text that is mostly numbers or dates would otherwise get one coefficient per value."""
    texts = [str(level).strip() for level in islice(levels, 500)]
    if not (kind := quantity_in(texts)):
        return
    is_one = DATE.fullmatch if kind == "dates" else lambda text: marks_of(unflagged(text))
    matches = list(filter(is_one, texts))
    if len(matches) <= FEW_CODES and all(map(_SHORT_CODE.fullmatch, matches)):
        return
    strays = (text for text in (str(level).strip() for level in levels) if not is_one(text))
    stray = next((text for text in strays if not is_missing(text)), None)
    example = next((text for text in matches if unflagged(text) != text), matches[0])
    shown = f"such as {example!r}" if stray is None else f"but also {stray!r}"
    convert = _to_dates if kind == "dates" else _to_numbers
    raise FormulaError(
        f"uses `{name}`, which holds {kind} as text, {shown}. Convert it with "
        f"`{convert(f'df[{name!r}]', matches)}`, which makes anything else missing, or write "
        f"`C({in_expression(name)})` if each value is a category."
    )


def _to_dates(column: str, texts: list[str]) -> str:
    starts = [int(found[1]) for text in texts if (found := re.match(r"(\d\d?)[-/.]\d", text))]
    order = f", dayfirst={max(starts) > 12}" if starts else ""
    return f"pd.to_datetime({column}, format='mixed'{order}, errors='coerce')"


def _to_numbers(column: str, texts: list[str]) -> str:
    """The code that converts numbers which are written as these are."""
    numbers = list(map(unflagged, texts))
    mark = max(".,", key=lambda mark: sum(mark in marks_of(number) for number in numbers))
    signs = {sign for text in texts for sign in text if not sign.isalnum()}
    dress = "".join(sorted(signs - {*"+-−(", mark}))
    steps = {}
    if signs & {*"−("}:
        steps["[−(]"] = "-"
    if numbers != texts:
        steps[r"\D+$"] = ""
    if dress:
        steps[f"[{re.escape(dress)}]"] = ""
    if mark == ",":
        steps[","] = "."
    if steps:
        column += ".astype(str)"
    column += "".join(f".str.replace({a!r}, {b!r}, regex=True)" for a, b in steps.items())
    return f"pd.to_numeric({column}, errors='coerce')"
