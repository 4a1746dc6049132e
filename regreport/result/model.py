"""One fitted candidate, as the user holds it."""

from functools import cached_property
from typing import Any, Literal

import pandas as pd

from regreport.errors import RegreportError, needs_all_rows, require_choice
from regreport.quiet import quiet_numerics
from regreport.result.explaining.explanation import Explanation
from regreport.result.explaining.tables import effects_table, importance_table
from regreport.result.record import Result
from regreport.result.statsmodels_results import statsmodels_results
from regreport.scoring.fit import Fit


class Model:
    """A fitted candidate. It keeps the columns that its formula uses, and no other."""

    def __init__(self, fit: Fit, result: Result) -> None:
        candidate = fit.coded.candidate
        self.name, self.formula = candidate.name, candidate.formula
        self._explanation = Explanation(fit, result.design, result.sample)
        self._predictor, self._method = self._explanation.predictor, result.method
        self._rows = self._explanation.rows if result.in_memory else None

    @cached_property
    def effects(self) -> pd.DataFrame:
        """The average change in the fitted prediction when an input goes from `low` to `high`.

        A number moves by a round step, about as long as its interquartile range. A category has a
        row for each level, against its reference. The most important input comes first.
        """
        with quiet_numerics():
            return effects_table(self._explanation)

    @cached_property
    def importance(self) -> pd.DataFrame:
        """Each input's Shapley (LMG) share of R², from the largest. A category counts as one."""
        with quiet_numerics():
            return importance_table(self._explanation)

    def __repr__(self) -> str:
        return f"<Model {self.name!r}: {self.formula}>"

    @cached_property
    def results(self) -> Any:
        """A statsmodels result on the rows that were used, without any aliased columns."""
        if self._rows is None:
            raise needs_all_rows("`.results`")
        with quiet_numerics():
            return statsmodels_results(self._predictor, self._rows, self._method)

    def predict(
        self,
        data: Any,
        interval: Literal["confidence", "prediction"] | None = None,
        level: float = 0.95,
        *,
        scale: Literal["response", "fitted"] = "response",
    ) -> pd.Series | pd.DataFrame:
        """Predictions with the index of `data`, and NaN where an input is missing.

        Args:
            data: new rows, with the columns that the formula's terms use.
            interval: "confidence" for the mean, or "prediction" for one new row. The result is
                then a frame of `predicted`, `lower` and `upper`.
            level: the share that the interval covers.
            scale: "response" answers in the original column's units, so a model of
                `np.log(price)` gives prices. "fitted" answers in the formula's own.
        """
        require_choice("interval", interval, (None, "confidence", "prediction"))
        require_choice("scale", scale, ("response", "fitted"))
        if not (isinstance(level, float) and 0 < level < 1):
            raise RegreportError(f"`level` is {level!r}. Give a share between 0 and 1, like 0.95.")
        predictor, original_units = self._predictor, scale == "response"
        with quiet_numerics():
            table = predictor.predict(data, interval, level, original_units)
        outcome = predictor.transform.base if original_units else predictor.response
        return table if interval else table["predicted"].rename(outcome.label)
