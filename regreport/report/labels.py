"""Columns, levels and amounts in the reader's own words and units."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass, field

from regreport.design.coding import Subterm
from regreport.design.responses import ResponseTransform
from regreport.formula.curves import Curve
from regreport.formula.expression import Expression
from regreport.report.document import Cell, Span, numeric
from regreport.report.privacy import Identifiers
from regreport.spellings import CURRENCY_SIGNS
from regreport.wording import number, percent

# A column as a formula names it. Text in quotes is matched too, so that nothing inside it is.
_NAME = re.compile(
    r"""`(?P<ticked>[^`]+)` | Q\((['"])(?P<quoted>.*?)\2\) | (['"]).*?\4
    | (?<![\w.])(?P<bare>\w+)\b(?!\(|=(?!=))""",
    re.VERBOSE,
)


@dataclass(frozen=True)
class Labels:
    given: Mapping[str, str] = field(default_factory=dict)
    units: Mapping[str, str] = field(default_factory=dict)
    levels: Mapping[str, Mapping[str, str]] = field(default_factory=dict)  # see `level_key`
    identifiers: Identifiers = field(default_factory=Identifiers)
    in_messages: Mapping[str, str] = field(default_factory=dict)  # for terms and coefficients

    def __bool__(self) -> bool:
        return bool(self.given or self.units or self.levels)

    def of(self, expression: Expression, *, with_units: bool = False) -> str:
        """Its own label, or else its text with the labels of its columns."""

        def named(key: str) -> str:
            return _with_unit(self.given.get(key, key), self.units.get(key) if with_units else None)

        def relabelled(found: re.Match[str]) -> str:
            name = found["ticked"] or found["quoted"] or found["bare"]
            return named(name) if name in expression.columns and named(name) != name else found[0]

        key, first = key_of(expression), expression.columns[0]
        if expression.is_column or named(key) != key:
            return named(key)
        if expression.curve == Curve("log") and named(first) != first:
            return f"log {named(first)}"
        text = _NAME.sub(relabelled, key)
        return text if text == key else re.sub(r"^I\(([^()]*(?:\([^()]*\)[^()]*)*)\)$", r"\1", text)

    def of_level(self, factor: Expression, level: object) -> str:
        return self.levels.get(key_of(factor.plain), {}).get(level_key(level), str(level))

    def of_outcome(self, transform: ResponseTransform) -> str:
        return self.of(transform.base if transform.is_log else transform.response)

    def of_coefficient(self, subterm: Subterm, at: int) -> str:
        """Such as 'species: Gentoo × age', where statsmodels has `species[T.Gentoo]:age`."""
        parts = (
            f"{self.of(factor.plain)}: {self.of_level(factor, _level(suffix))}"
            if coding.places
            else self.of(factor.plain, with_units=True) + suffix
            for coding, (factor, suffix) in zip(
                subterm.codings, self.identifiers.parts(subterm, at), strict=True
            )
        )
        return " × ".join(parts) or subterm.names[at]

    def prose(self, message: str) -> tuple[Span, ...]:
        """What a message has in backticks is code, or gives way to its label."""

        def quoted(name: str) -> Span:
            label = self.given.get(name, self.in_messages.get(name))
            return Span(name, "code") if label is None else Span(label)

        parts = enumerate(re.split(r"`([^`]+)`", message))
        return tuple(quoted(part) if at % 2 else Span(part) for at, part in parts)

    def sentence(self, message: str) -> str:
        """The same, where there are no styles."""
        return "".join(span.text for span in self.prose(message))

    def amount(self, text: str, expression: Expression) -> str:
        unit = self.units.get(key_of(expression))
        if unit in CURRENCY_SIGNS:
            return re.sub("^[−+]?", lambda sign: f"{sign[0]}{unit}", text)
        return f"{text}{'' if unit == '%' else ' '}{unit}" if unit else text

    def difference(self, text: str, expression: Expression) -> str:
        """Between two amounts. One of percentages is in points, as "1% more" would be relative."""
        if self.units.get(key_of(expression)) == "%":
            return f"{text} percentage point{'s' * (text != '1')}"
        return self.amount(text, expression)

    def axis(self, text: str, expression: Expression, *, of_differences: bool = False) -> str:
        unit = self.units.get(key_of(expression))
        return _with_unit(text, "percentage points" if of_differences and unit == "%" else unit)

    def miss(self, rmse: float, transform: ResponseTransform) -> Cell:
        """The size of a miss. On a log scale it is a percentage, or if large a multiple."""
        if not transform.is_log:
            return Cell(self.difference(number(rmse), transform.response), rmse)
        size = min(rmse / abs(transform.slope), 700)
        if size < 2:
            return numeric(math.expm1(size), percent)
        return Cell(f"×{number(math.exp(size))}", math.exp(size))


def key_of(expression: Expression) -> str:
    return expression.columns[0] if expression.is_column else expression.label


def level_key(level: object) -> str:
    """The same for 1, 1.0, "1" and True, as a column may store a code in any of those ways."""
    text = re.sub(r"(?<=\d)\.0$", "", str(level))
    return {"true": "1", "false": "0"}.get(text.lower(), text)


def _with_unit(text: str, unit: str | None) -> str:
    return f"{text} ({unit})" if unit else text


def _level(suffix: str) -> str:
    return suffix[1:-1].removeprefix("T.") if suffix.startswith("[") else suffix.lstrip(".")
