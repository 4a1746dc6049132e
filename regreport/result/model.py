"""One fitted candidate, as the user holds it."""

from functools import cached_property
from typing import Any, Literal

import pandas as pd

from regreport.design.build import Design
from regreport.errors import RegreportError, require_choice
from regreport.quiet import quiet_numerics
from regreport.result.predictor import predict
from regreport.result.statsmodels_results import statsmodels_results
from regreport.scoring.fit import Fit


class Model:
    def __init__(self, fit: Fit, design: Design) -> None:
        self._fit, self._design = fit, design
        coded = fit.coded
        self._unit = (coded.transform.base if coded.converted else coded.candidate.response).label
        self.name = fit.name
        self.formula = fit.coded.candidate.formula

    def __repr__(self) -> str:
        return f"<Model {self.name!r}: {self.formula}>"

    @cached_property
    def results(self) -> Any:
        """A statsmodels result on the rows that were used, without any aliased columns."""
        with quiet_numerics():
            return statsmodels_results(self._fit, self._design)

    def predict(
        self,
        data: Any,
        interval: Literal["confidence", "prediction"] | None = None,
        level: float = 0.95,
    ) -> pd.Series | pd.DataFrame:
        """Predictions in the units of `cv_rmse`, with the index of `data`; NaN for a missing input.

        With an `interval`, for the mean or for one new row, the result is a frame of
        `predicted`, `lower` and `upper`.
        """
        require_choice("interval", interval, (None, "confidence", "prediction"))
        if not (isinstance(level, float) and 0 < level < 1):
            raise RegreportError(f"`level` is {level!r}. Give a share between 0 and 1, like 0.95.")
        with quiet_numerics():
            table = predict(self._fit, self._design, data, interval, level)
        return table if interval else table["predicted"].rename(self._unit)
