"""Columns, levels and amounts in the reader's own words and units."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass, field

from regreport.design.coding import Subterm
from regreport.design.responses import ResponseTransform
from regreport.formula.expression import Expression
from regreport.report.document import Cell, Span, numeric
from regreport.report.privacy import Identifiers
from regreport.spellings import CURRENCY_SIGNS
from regreport.wording import number, percent


@dataclass(frozen=True)
class Labels:
    given: Mapping[str, str] = field(default_factory=dict)
    units: Mapping[str, str] = field(default_factory=dict)
    identifiers: Identifiers = field(default_factory=Identifiers)

    def of(self, expression: Expression) -> str:
        return self.given.get(_key(expression), _key(expression))

    def of_level(self, level: object) -> str:
        return self.given.get(str(level), str(level))

    def of_outcome(self, transform: ResponseTransform) -> str:
        return self.of(transform.base if transform.is_log else transform.response)

    def of_coefficient(self, subterm: Subterm, at: int) -> str:
        """Such as 'species: Gentoo × age', where statsmodels has `species[T.Gentoo]:age`."""
        parts = (
            ": ".join([self.of(factor.plain), *[self.of_level(_level(suffix))] * bool(suffix)])
            for factor, suffix in self.identifiers.parts(subterm, at)
        )
        return " × ".join(parts) or subterm.names[at]

    def prose(self, message: str) -> tuple[Span, ...]:
        """What a message has in backticks is code, or gives way to its label."""
        return tuple(
            Span(self.given.get(part, part), "" if part in self.given else "code")
            if at % 2
            else Span(part)
            for at, part in enumerate(re.split(r"`([^`]+)`", message))
        )

    def sentence(self, message: str) -> str:
        """The same, where there are no styles."""
        return "".join(span.text for span in self.prose(message))

    def amount(self, text: str, expression: Expression) -> str:
        unit = self.units.get(_key(expression))
        if unit in CURRENCY_SIGNS:
            return f"−{unit}{text[1:]}" if text.startswith("−") else f"{unit}{text}"
        return f"{text}{'' if unit == '%' else ' '}{unit}" if unit else text

    def axis(self, text: str, expression: Expression) -> str:
        unit = self.units.get(_key(expression))
        return f"{text} ({unit})" if unit else text

    def miss(self, rmse: float, transform: ResponseTransform) -> Cell:
        """The size of a miss. On a log scale it is a percentage, or if large a multiple."""
        if not transform.is_log:
            return Cell(self.amount(number(rmse), transform.response), rmse)
        size = min(rmse / abs(transform.slope), 700)
        if size < 2:
            return numeric(math.expm1(size), percent)
        return Cell(f"×{number(math.exp(size))}", math.exp(size))


def _key(expression: Expression) -> str:
    return expression.columns[0] if expression.is_column else expression.label


def _level(suffix: str) -> str:
    return suffix[1:-1].removeprefix("T.") if suffix.startswith("[") else suffix.lstrip(".")
