"""What `compare` returns."""

import math
from collections.abc import Iterator, Mapping
from functools import cached_property
from os import PathLike
from typing import TYPE_CHECKING, Any, Unpack

import pandas as pd

from regreport.errors import checking_keywords
from regreport.options import Names
from regreport.report.content.verdict import verdict
from regreport.report.labels import Labels
from regreport.report.presentation import (
    LevelLabels,
    Presentation,
    PresentationOptions,
    with_options,
)
from regreport.report.regression_table import RegressionTable
from regreport.report.report import Report
from regreport.report.table_options import TableOptions
from regreport.result import tables
from regreport.result.evaluation import Evaluation
from regreport.result.model import Model
from regreport.result.record import Result
from regreport.scoring.method import Method

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class Comparison:
    """Candidates fitted on the same rows, with their figures, flags and standing."""

    def __init__(self, result: Result) -> None:
        self._result = result
        self._models: dict[str, Model] = {}

    def __getitem__(self, name: str) -> Model:
        if name not in self._models:
            self._models[name] = Model(self._result.fit(name), self._result)
        return self._models[name]

    def __iter__(self) -> Iterator[str]:
        return (fit.name for fit in self._result.fits)

    def __len__(self) -> int:
        return len(self._result.fits)

    def _ipython_key_completions_(self) -> list[str]:
        return list(self)

    @property
    def best(self) -> Model | None:
        """The recommended model, or None if no candidate deserves it."""
        best = self._result.ranking.best
        return self[best.name] if best else None

    @property
    def method(self) -> Method:
        """How rows were held out and standard errors worked out, with the reasons."""
        return self._result.method

    @property
    def expected_error(self) -> float:
        """The root mean squared miss to expect from `best` on a new row; NaN if there is none.

        It is unweighted, in the units of `cv_rmse`, and free of the optimism of the search.
        """
        return self._result.outlook.model.rmse if self._result.ranking.best else math.nan

    @cached_property
    def verdict(self) -> str:
        """The recommendation and its reasons, in plain sentences."""
        return str(verdict(self._result, Labels()))

    @cached_property
    def table(self) -> pd.DataFrame:
        """One row for each candidate, in the order given."""
        return tables.leaderboard(self._result)

    @cached_property
    def checks(self) -> pd.DataFrame:
        """Our R² and adjusted R² beside statsmodels'."""
        return tables.checks(self._result)

    @cached_property
    def flags(self) -> pd.DataFrame:
        """Every finding, the gravest first. `model` is missing where it concerns the data."""
        return tables.flags(self._result)

    @cached_property
    def coefficients(self) -> pd.DataFrame:
        """With 95% intervals. An aliased term keeps its row, with NaN."""
        return tables.coefficients(self._result)

    @cached_property
    def standardized_coefficients(self) -> pd.DataFrame:
        """In standard deviations of the response, for one standard deviation of each column."""
        return tables.coefficients(self._result, standardized=True)

    @cached_property
    def nested_tests(self) -> pd.DataFrame:
        """Each candidate against the largest candidates nested in it."""
        return tables.nested_tests(self._result)

    @cached_property
    def diagnostics(self) -> pd.DataFrame:
        """Residual tests, the largest Cook's distance, and variance inflation by term."""
        return tables.diagnostics(self._result)

    @cached_property
    def dropped(self) -> pd.DataFrame:
        """Which column or expression cost how many rows."""
        return tables.dropped(self._result)

    def evaluate(self, new: Any) -> pd.DataFrame:
        """How each model does on new rows that have their outcomes, beside what it promised.

        By model: `n rmse mae bias r2 coverage unseen promised units`. `bias` is predicted less
        actual, and `coverage` is that of 95% prediction intervals.
        """
        return Evaluation(self._result, new).table

    @with_options
    def report(self, **options: Unpack[PresentationOptions]) -> Report:
        """The report, presented your way: `cmp.report(units={"price": "$"}, brief=True)`."""
        return Report(self._result, Presentation(**options))

    @with_options
    def to_html(self, **options: Unpack[PresentationOptions]) -> str:
        """One self-contained page."""
        return self.report(**options).to_html()

    @with_options
    def to_markdown(self, **options: Unpack[PresentationOptions]) -> str:
        """The same content as the page."""
        return self.report(**options).to_markdown()

    @with_options
    def to_json(self, **options: Unpack[PresentationOptions]) -> str:
        """Every table, unrounded, as strict JSON."""
        return self.report(**options).to_json()

    @with_options
    def save(
        self,
        path: str | PathLike[str],
        *more: str | PathLike[str],
        **options: Unpack[PresentationOptions],
    ) -> None:
        """Write .html, .docx, .xlsx, .eml, .md, .json or .txt: all of the paths, or none."""
        self.report(**options).save(path, *more)

    @with_options
    def plot(self, kind: str = "cliff", **options: Unpack[PresentationOptions]) -> "Figure":
        """A chart, as a matplotlib figure with its title and caption.

        Kinds:
            "cliff": R², adjusted R² and held-out R², by the size of the model.
            "error": each model's held-out error, beside the baseline's.
            "importance": each input's share of R².
            "effects": how the prediction moves with each leading input.
            "coefficients": the largest standardised coefficients, with their intervals.
            "predicted": actual against predicted values.
            "residuals": residuals against predicted values.
            "qq": residuals against the normal distribution.
            "test": the errors on the new rows that are passed as `test`.
            "time": actual, fitted and held-out values over time, if the rows follow it.
            "specifications": the estimate of the `focus` in each model.
        """
        return self.report(**options).plot(kind)

    @checking_keywords
    def regression_table(
        self,
        models: Names = None,
        *,
        keep: Names = None,
        drop: Names = None,
        statistic: str = "std_error",
        stars: bool = True,
        digits: int = 3,
        labels: Mapping[str, str] | None = None,
        levels: LevelLabels | None = None,
        name_rows: bool = False,
    ) -> RegressionTable:
        """A journal's table: `cmp.regression_table(keep="price").save("table.tex")`.

        Args:
            models: the names of those to show, in order. By default, all that were fitted.
            keep: the columns, terms or coefficients to show, in order. The rest get Yes or No.
            drop: those to show only as Yes or No.
            statistic: beneath each estimate: "std_error", "t", "p" or "interval".
            stars: mark p-values below 0.1, 0.05 and 0.01.
            digits: decimal places. A number too small for them gets more.
            labels: the reader's name for a column or a coefficient.
            levels: and for a column's levels: `{"am": {0: "automatic", 1: "manual"}}`.
            name_rows: allow the levels of identifiers, which may be personal.
        """
        options = TableOptions(
            models, keep, drop, statistic, stars, digits, labels, levels, name_rows
        )
        return RegressionTable(self._result, options)

    def __repr__(self) -> str:
        return repr(self.report())

    def _repr_html_(self) -> str:
        return self.report()._repr_html_()
