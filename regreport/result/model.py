"""One fitted candidate, as the user holds it."""

from collections.abc import Mapping
from functools import cached_property
from os import PathLike
from typing import TYPE_CHECKING, Any, Literal, NoReturn

import pandas as pd

from regreport.errors import RegreportError, needs_all_rows, require_choice
from regreport.paths import expanded
from regreport.quiet import quiet_numerics
from regreport.result.choices import INTERVALS, SCALES, UNSEEN_RULES, require_json
from regreport.result.evaluation import Promise, score, tabulated
from regreport.result.explaining.explanation import Explanation
from regreport.result.explaining.tables import effects_table, importance_table
from regreport.result.fitted import Fitted
from regreport.result.history import History, continued
from regreport.result.inputs import table_of
from regreport.result.predictions import Request, predict
from regreport.result.stored import Stored
from regreport.result.stored.reading import read_model
from regreport.result.stored.writing import model_file
from regreport.saving import write_all

if TYPE_CHECKING:  # a saved model predicts without statsmodels
    from regreport.report.document import Block
    from regreport.result.record import Result
    from regreport.scoring.fit import Fit


class Model:
    """A fitted candidate. It keeps the columns that its formula uses, and no other."""

    def __init__(self, fit: "Fit", result: "Result") -> None:
        candidate = fit.coded.candidate
        self.name, self.formula = candidate.name, candidate.formula
        self._explanation = Explanation(fit, result.design, result.sample)
        self._predictor, self._promise = self._explanation.predictor, Promise.of(fit, result)
        self._standing, self._method = result.ranking.standings[fit.name], result.method
        self._fitted: Fitted | None = None
        if result.in_memory:
            rows, df = self._explanation.rows, fit.solution.df
            self._fitted = Fitted(rows, result.method, df, fit.coefficients, fit.combinations)

    def __repr__(self) -> str:
        return f"<Model {self.name!r}: {self.formula}>"

    def _repr_html_(self) -> str:
        from regreport.report.writers.notebook import write_model  # slow to load

        with quiet_numerics():
            return write_model(self.name, self._summary())

    @property
    def expected_error(self) -> float:
        """The root mean squared miss that was promised: unweighted, in the units of `cv_rmse`."""
        return self._promise.rmse

    @cached_property
    def effects(self) -> pd.DataFrame:
        """The average change in the fitted prediction when an input goes from `low` to `high`.

        A number moves by a round step, about as long as its interquartile range. A category has a
        row for each level, against its reference. The most important input comes first.
        """
        with quiet_numerics():
            return effects_table(self._explained("`.effects`"))

    @cached_property
    def importance(self) -> pd.DataFrame:
        """Each input's Shapley (LMG) share of R², from the largest. A category counts as one."""
        with quiet_numerics():
            return importance_table(self._explained("`.importance`"))

    @cached_property
    def results(self) -> Any:
        """A statsmodels result on the rows that were used, without any aliased columns."""
        fitted = self._with_rows("`.results`")
        from regreport.result.statsmodels_results import statsmodels_results  # slow to load

        with quiet_numerics():
            return statsmodels_results(self._predictor, fitted)

    def predict(
        self,
        data: Any,
        interval: Literal["confidence", "prediction"] | None = None,
        level: float = 0.95,
        *,
        scale: Literal["response", "fitted"] = "response",
        unseen: Literal["raise", "nan", "average"] = "raise",
    ) -> pd.Series | pd.DataFrame:
        """Predictions with the index of `data`, and NaN where an input is missing.

        A model with lags continues from the fitted rows, and forecasts outcomes that it needs.

        Args:
            data: new rows, with the columns that the formula's terms use. A dict or a Series is
                one case: `model.predict({"area": 80, "district": "North"})`.
            interval: "confidence" for the mean, or "prediction" for one new row. The result is
                then a frame of `predicted`, `lower`, `upper` and `outside`, which marks the rows
                that lie beyond what was fitted.
            level: the share that the interval covers.
            scale: "response" answers in the original column's units, so a model of
                `np.log(price)` gives prices. "fitted" answers in the formula's own.
            unseen: for a level that was not fitted: "raise" an error, give "nan", or give it the
                "average" effect, with a wider interval.
        """
        require_choice("interval", interval, (None, *INTERVALS))
        require_choice("scale", scale, SCALES)
        require_choice("unseen", unseen, UNSEEN_RULES)
        if not (isinstance(level, float) and 0 < level < 1):
            raise RegreportError(f"`level` is {level!r}. Give a share between 0 and 1, like 0.95.")
        predictor, request = self._predictor, Request(interval, level, scale == "response", unseen)
        with quiet_numerics():
            new = continued(predictor, self._history, predictor.inputs.read(data))
            found = predict(predictor, new, request)
        if interval:
            del found["unseen"]
            return pd.DataFrame(found, new.index, copy=False)
        outcome = predictor.transform.base if request.in_column_units else predictor.response
        return pd.Series(found["predicted"], new.index, name=outcome.label, copy=False)

    def evaluate(self, new: Any) -> pd.DataFrame:
        """How it does on new rows that have their outcomes, beside the error that was promised.

        One row of `n rmse mae bias r2 coverage unseen promised units`. `bias` is predicted less
        actual, and `coverage` is that of 95% prediction intervals.
        """
        table = table_of(new, self._predictor.inputs.missing)
        with quiet_numerics():
            scored = score(self._predictor, self._history, self._promise, table)
            return tabulated({self.name: scored.figures(scored.rows)})

    def save(self, path: str | PathLike[str]) -> None:
        """Write it as JSON, for `load_model`. A failure leaves an earlier file as it was."""
        path = expanded(path)
        require_json(path)
        file = model_file(Stored(self.formula, self._predictor, self._history, self._promise))
        write_all({path: {path: file}})

    @cached_property
    def _history(self) -> History | None:
        return History.of(self._predictor, self._fitted.model_frame) if self._fitted else None

    def _with_rows(self, what: str) -> Fitted:
        if self._fitted is None:
            raise needs_all_rows(what)
        return self._fitted

    def _explained(self, what: str) -> Explanation:
        return self._explanation

    def _summary(self) -> list["Block"]:
        from regreport.report.content.model_summary import of_fitted  # slow to load

        return of_fitted(
            self.formula, self._explanation, self._promise, self._standing, self._method
        )


class LoadedModel(Model):
    """One from a file, which has no rows."""

    def __init__(self, stored: Stored) -> None:
        self.formula, self._predictor, self._history, self._promise = stored
        self.name, self._fitted = self._predictor.inputs.model, None

    def _with_rows(self, what: str) -> NoReturn:
        raise RegreportError(
            f"{what} needs the rows that were fitted, and a saved model holds none. Run "
            "`compare` on them again."
        )

    _explained = _with_rows

    def _summary(self) -> list["Block"]:
        from regreport.report.content.model_summary import of_loaded  # slow to load

        return of_loaded(self.formula, self._predictor, self._promise)


def load_model(
    path: str | PathLike[str], trusted: bool = False, context: Mapping[str, Any] | None = None
) -> Model:
    """Open a file that `model.save` wrote. By default, none of its author's code can run.

    Args:
        path: the file.
        trusted: allow any Python in its formula. Pass it only for a file whose author you trust.
        context: with `trusted`, the functions of your own that the formula calls, by name.
    """
    require_choice("trusted", trusted, (False, True))
    if not isinstance(context, Mapping | None):
        raise RegreportError('`context` must map names to values, such as `{"hinge": hinge}`.')
    return LoadedModel(read_model(expanded(path), trusted, context or {}))
