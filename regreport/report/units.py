"""Amounts with their units."""

import math
import re
from typing import NamedTuple

from regreport.report.document import Span, Text
from regreport.spellings import CURRENCY_SIGNS
from regreport.wording import decimals, number, plain_number

FRACTION = "fraction"
_POINTS = "percentage points"
_LARGEST_LOG = 700  # whose exponential is finite
_LEADING_NOUN = re.compile(r"(?:(?:square|cubic|percentage) )?([a-z]+)\b")
_IRREGULAR = {
    "calories": "calorie",
    "children": "child",
    "feet": "foot",
    "hrs": "hr",
    "lbs": "lb",
    "people": "person",
    "species": "species",
    "yrs": "yr",
}
# With the singular's ending. A word with no vowel, such as "ms" or "kbps", is a symbol.
_PLURAL_ENDINGS = {r"ies": "y", r"(ch|sh|ss|x)es": r"\1", r"([aeiou]\w*[^siu])s": r"\1"}


class Unit(NamedTuple):
    name: str = ""
    scale: float = 1  # by which a value is multiplied to be shown

    @classmethod
    def given(cls, name: str) -> "Unit":
        """A fraction, such as 0.2, is shown as a percentage."""
        return cls("%", 100) if name == FRACTION else cls(name)

    @property
    def of_differences(self) -> "Unit":
        """Percentages differ by points, as "1% more" would be relative."""
        return Unit(_POINTS, self.scale) if self.name == "%" else self

    def rounded(self, value: float, digits: int = 3, *, signed: bool = False) -> str:
        return self._attached(number(self.scale * value, digits), value, signed)

    def exact(self, value: float) -> str:
        return self._attached(plain_number(self.scale * value), value, signed=False)

    def heading(self, text: str) -> str:
        """Of an axis or a row, whose figures then need no unit."""
        name = self.name if self.scale == 1 else FRACTION
        return f"{text} ({name})" if name else text

    def _attached(self, figure: str, value: float, signed: bool) -> str:
        if not math.isfinite(value):
            return figure
        sign = "−" if value < 0 else "+" if signed and value > 0 else ""
        size = figure.removeprefix("−")
        if self.name in CURRENCY_SIGNS:
            has_one_decimal = size[-2:-1] == "."
            return sign + self.name + (decimals(abs(value), 2) if has_one_decimal else size)
        if self.name in ("", "%"):
            return sign + size + self.name
        return f"{sign}{size} {_singular(self.name) if size == '1' else self.name}"


def relative_change(log_ratio: float) -> float:
    """The share by which an amount grows when its natural logarithm grows by that much."""
    return math.expm1(min(log_ratio, _LARGEST_LOG))


def shorten_points(text: str) -> str:
    """After their first mention, percentage points are just points."""
    first, mention, rest = text.partition(" percentage point")
    return first + mention + rest.replace(" percentage point", " point")


def shorten_points_in(spans: list[Span]) -> Text:
    """The same, across the spans of one passage."""
    shortened, passage = [], ""
    for span in spans:
        start = len(passage)
        passage = shorten_points(passage + span.text)
        shortened.append(span._replace(text=passage[start:]))
    return tuple(shortened)


def _singular(unit: str) -> str:
    """Such as "mile per hour". What does not start with an English plural stays as it is."""
    if not (found := _LEADING_NOUN.match(unit)):
        return unit
    noun = found[1]
    singulars = (re.sub(f"{end}$", own, noun) for end, own in _PLURAL_ENDINGS.items())
    regular = next((each for each in singulars if each != noun), noun)
    return unit[: found.start(1)] + _IRREGULAR.get(noun, regular) + unit[found.end(1) :]
