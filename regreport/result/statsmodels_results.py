"""A full statsmodels result for one candidate, on the real rows and in the user's units."""

from collections.abc import Sequence
from html import escape
from itertools import compress
from typing import Any

import numpy as np
import pandas as pd

from regreport.arrays import Array
from regreport.design.shared_matrix import SharedMatrix
from regreport.errors import RegreportError
from regreport.fitting import statsmodels_adapter as adapter
from regreport.formula.parsing import term_label
from regreport.frame.model_frame import ModelFrame
from regreport.limits import MAX_COLUMNS
from regreport.quiet import quiet_numerics
from regreport.result.fitted import Fitted
from regreport.result.placing import place
from regreport.result.predictor import Predictor


class _Results(adapter.Wrapper):
    """Knows its formula, as a result of `smf.ols` does."""

    def __init__(self, results: Any, predictor: Predictor) -> None:
        super().__init__(results)
        self._predictor = predictor

    def _repr_html_(self) -> str:
        """As text, since statsmodels' own HTML does not escape the names."""
        return f"<pre>{escape(str(self.summary()))}</pre>"

    def predict(self, exog: Any = None, transform: bool = True) -> Any:
        return self.unlabelled.predict(self._coded(exog) if transform else exog)

    def get_prediction(self, exog: Any = None, transform: bool = True, **options: Any) -> Any:
        return self.unlabelled.get_prediction(self._coded(exog) if transform else exog, **options)

    def wald_test_terms(
        self,
        skip_single: bool = False,
        extra_constraints: Sequence[Any] | None = None,
        combine_terms: Sequence[str] | None = None,
        **options: Any,
    ) -> Any:
        """One test for each term, with all of a category's columns together."""
        owners = []  # the term of each coefficient
        for term, subterm in self._predictor.coded_terms:
            owners += [term_label(term) or "Intercept"] * subterm.width
        owners = list(compress(owners, ~self._predictor.aliased))
        identity, tests = np.eye(len(owners)), []
        for label in dict.fromkeys(owners):
            if owners.count(label) > 1 or not skip_single:
                tests.append((label, identity[[label == owner for owner in owners]]))
        for text in combine_terms or ():
            tests.append((text, identity[[text in owner for owner in owners]]))
        tests += extra_constraints or ()
        return self.unlabelled.wald_test_terms(True, tests, **options)

    def _coded(self, exog: Any) -> Any:
        if not isinstance(exog, pd.DataFrame | pd.Series | dict):
            return exog
        with quiet_numerics():
            return _design_of_new(self._predictor, exog)[self.model.exog_names]


class _WithinResults(_Results):
    """Of what fixed effects leave. It refuses whatever would need the effects or their leverage."""

    def _refuse(self, *_: Any, **__: Any) -> Any:
        raise RegreportError(
            "`.results` has only what the fixed effects leave, so that would be wrong. Use the "
            "model's own `predict`, `cov_type` in `compare`, or `cmp.diagnostics`."
        )

    predict = get_prediction = get_robustcov_results = get_influence = outlier_test = _refuse
    HC2_se = HC3_se = cov_HC2 = cov_HC3 = property(_refuse)


def statsmodels_results(predictor: Predictor, fitted: Fitted) -> Any:
    """Built from the conditioned fit: `.fit()` on raw columns goes wrong if they are ill scaled."""
    kept, inference, coefficients = ~predictor.aliased, predictor.inference, fitted.coefficients
    model, method = _model(predictor, fitted), fitted.method
    on_coordinates, on_levels = fitted.combinations
    to_coefficients = on_coordinates
    if predictor.absorbed and on_levels is not None:
        on_dummies = on_levels.toarray() / np.sqrt(predictor.absorbed.projection.weights)
        to_coefficients = np.hstack([on_coordinates, on_dummies])
    results = adapter.results_without_fitting(
        model, coefficients.values[kept], to_coefficients[kept]
    )
    if method.is_robust:
        covariance = on_coordinates @ inference.covariance @ on_coordinates.T
        if inference.levels:
            covariance += inference.levels.covariance(fitted.combinations)
        undefined = np.isnan(coefficients.std_errors)
        covariance[undefined] = covariance[:, undefined] = np.nan
        description = f"Standard Errors are {method.std_errors}"
        adapter.set_covariance(
            results, covariance[kept][:, kept], inference.df, method.cov_type, description
        )
    if not _is_within(predictor):
        return _Results(results, predictor)
    adapter.count_absorbed(results, fitted.df.rank - int(kept.sum()))
    return _WithinResults(results, predictor)


def _model(predictor: Predictor, fitted: Fitted) -> Any:
    model_frame = fitted.model_frame
    rows, kept, response = model_frame.kept, ~predictor.aliased, predictor.response
    if not 0 < kept.sum() <= MAX_COLUMNS:
        raise RegreportError(
            f"`.results` needs 1 to {MAX_COLUMNS:,} coefficients, and this model has "
            f"{kept.sum():,}. Write a large category after a |, and the other terms before it."
        )
    endog = model_frame.numbers(response, rows)[0]
    if is_within := _is_within(predictor):
        exog = predictor.matrix.matrix(model_frame, rows, len(rows)).T
        exog -= predictor.column_means
        exog = exog[:, 1:]
        endog = endog - predictor.response_mean - predictor.fixed_effects(model_frame, rows)
    else:
        exog = _design(predictor, model_frame, rows)
    index, names = model_frame.table.index[rows], list(compress(predictor.names, kept))
    exog = pd.DataFrame(exog if kept.all() else exog[:, kept], index, names, copy=False)
    data = pd.Series(endog, index, name=response.label), exog
    has_constant = predictor.has_constant and not is_within
    if (weights := model_frame.weights(rows)) is None:
        model = adapter.OLS(*data, hasconst=has_constant)
    else:
        model = adapter.WLS(*data, weights, hasconst=has_constant)
    model.df_resid = np.float64(fitted.df.resid)
    return model


def _design(predictor: Predictor, model_frame: ModelFrame, rows: Array) -> Array:
    """Rows by coefficients, with nothing absorbed."""
    whole = SharedMatrix(tuple(subterm for _, subterm in predictor.coded_terms))
    return whole.matrix(model_frame, rows, len(rows)).T


def _design_of_new(predictor: Predictor, data: Any) -> pd.DataFrame:
    """With NaN where a row has a gap."""
    new = predictor.inputs.read(data)
    model_frame = predictor.inputs.evaluate(new)
    table = np.full((len(new.index), len(predictor.names)), np.nan)
    for placed in place(predictor, model_frame, new, "raise"):
        table[placed.block.rows] = _design(predictor, model_frame, placed.block.positions)
    return pd.DataFrame(table, index=new.index, columns=predictor.names)


def _is_within(predictor: Predictor) -> bool:
    """Whether it has effects with no coefficients, so that the results are of what they leave."""
    return bool(predictor.absorbed and predictor.in_matrix.all())
