"""Columns, levels and amounts in the reader's own words and units."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field

from regreport.design.coding import Subterm
from regreport.design.responses import ResponseTransform
from regreport.formula.expression import Expression
from regreport.formula.parsing import Term
from regreport.report.document import Cell, Span, numeric
from regreport.report.expression_words import in_words
from regreport.report.privacy import Identifiers
from regreport.report.units import Unit, relative_change
from regreport.wording import number, percent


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
        """As the formula has it, unless it or one of its columns has a label."""
        key = key_of(expression)
        if all(self._named(each, with_units) == each for each in (key, *expression.columns)):
            return key
        return self.in_words(expression, with_units=with_units)

    def in_words(self, expression: Expression, *, with_units: bool = False) -> str:
        """For a sentence, which has no place for code."""
        key = key_of(expression)
        name = self._named(key, with_units)
        if key in expression.columns or name != key:
            return name
        columns = {column: self._named(column, with_units) for column in expression.columns}
        return in_words(expression, columns)

    def of_column(self, name: str) -> str:
        return self.given.get(name, name)

    def of_term(self, term: Term) -> str:
        return " × ".join(self.in_words(factor.plain) for factor in term)

    def of_level(self, factor: Expression, level: object) -> str:
        return self.levels.get(key_of(factor.plain), {}).get(level_key(level), str(level))

    def of_outcome(self, transform: ResponseTransform) -> str:
        return self.in_words(transform.base if transform.is_log else transform.response)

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

    def unit(self, expression: Expression) -> Unit:
        return Unit.given(self.units.get(key_of(expression), ""))

    def miss(self, rmse: float, transform: ResponseTransform) -> Cell:
        """The size of a miss. On a log scale it is a percentage, or if large a multiple."""
        if not transform.is_log:
            return numeric(rmse, self.unit(transform.response).of_differences.rounded)
        log_ratio = rmse / abs(transform.slope)
        share = relative_change(log_ratio)
        if log_ratio < 2:
            return numeric(share, percent)
        return Cell(f"×{number(1 + share)}", 1 + share)

    def _named(self, key: str, with_unit: bool) -> str:
        name = self.given.get(key, key)
        return Unit(self.units.get(key, "")).heading(name) if with_unit else name


def key_of(expression: Expression) -> str:
    return expression.columns[0] if expression.is_column else expression.label


def level_key(level: object) -> str:
    """The same for 1, 1.0, "1" and True, as a column may store a code in any of those ways."""
    text = re.sub(r"(?<=\d)\.0$", "", str(level))
    return {"true": "1", "false": "0"}.get(text.lower(), text)


def _level(suffix: str) -> str:
    return suffix[1:-1].removeprefix("T.") if suffix.startswith("[") else suffix.lstrip(".")
