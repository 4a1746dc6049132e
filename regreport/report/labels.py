"""Columns, levels and amounts in the reader's own words and units."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field

from regreport.design.responses import ResponseTransform
from regreport.formula.expression import Expression
from regreport.spellings import CURRENCY_SIGNS
from regreport.wording import number, percent


@dataclass(frozen=True)
class Labels:
    names: Mapping[str, str] = field(default_factory=dict)
    units: Mapping[str, str] = field(default_factory=dict)

    def name(self, expression: Expression) -> str:
        return self.names.get(_key(expression), _key(expression))

    def level(self, level: object) -> str:
        return self.names.get(str(level), str(level))

    def amount(self, text: str, expression: Expression) -> str:
        unit = self.units.get(_key(expression))
        if unit in CURRENCY_SIGNS:
            return f"−{unit}{text[1:]}" if text.startswith("−") else f"{unit}{text}"
        return f"{text}{'' if unit == '%' else ' '}{unit}" if unit else text

    def axis(self, text: str, expression: Expression) -> str:
        unit = self.units.get(_key(expression))
        return f"{text} ({unit})" if unit else text

    def outcome(self, scale: ResponseTransform) -> str:
        return self.name(scale.base if scale.is_log else scale.response)

    def error(self, rmse: float, scale: ResponseTransform) -> str:
        """A typical miss. On a log scale it is a percentage."""
        if not scale.is_log:
            return self.amount(number(rmse), scale.response)
        size = rmse / abs(scale.slope)
        return percent(math.expm1(size)) if size < 2 else f"×{number(math.exp(min(size, 700)))}"


def _key(expression: Expression) -> str:
    return expression.columns[0] if expression.is_column else expression.label
