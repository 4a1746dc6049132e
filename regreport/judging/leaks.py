"""Models that are given their own response to predict it from."""

import math
from collections.abc import Iterator
from functools import cache

from regreport.design.build import Design
from regreport.formula.expression import Expression
from regreport.formula.lags import WHOLE_GROUP, Lags, shortest_lags
from regreport.judging.flags import Flag, flag
from regreport.wording import code


def leaks(design: Design) -> Iterator[Flag]:
    """Those whose terms read every column of the response, as late as the response does."""

    @cache
    def lags(factor: Expression) -> Lags:
        is_row_wise = not design.summary.factors[factor].depends_on_other_rows
        return shortest_lags(factor, is_row_wise=is_row_wise)

    def reads(factor: Expression, column: str, lag: float) -> bool:
        """Whether it has that column at that lag, or any later."""
        return lags(factor).get(column, math.inf) <= (0 if lag == WHOLE_GROUP else lag)

    for candidate in (coded.candidate for coded in design.candidates):
        response, *factors = candidate.factors
        own = lags(response) or dict.fromkeys(response.columns, 0)
        readers = [
            [f.label for f in factors if column in f.columns and reads(f, column, lag)]
            for column, lag in own.items()
        ]
        if all(readers):
            terms = dict.fromkeys(label for labels in readers for label in labels)
            yield flag(
                candidate.name,
                "response_leak",
                f"It predicts `{response.label}` from {code(terms)}, which cannot be known until "
                f"`{response.label}` is. Its scores say nothing about new rows.",
            )
