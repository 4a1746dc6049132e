"""A full statsmodels result for one candidate, on the real rows and in the user's units."""

from collections.abc import Sequence
from itertools import compress
from typing import Any

import numpy as np
import pandas as pd
from statsmodels.regression.linear_model import OLS, WLS

from regreport.errors import RegreportError
from regreport.fitting import statsmodels_adapter as adapter
from regreport.formula.parsing import term_label
from regreport.frame.model_frame import ModelFrame
from regreport.quiet import quiet_numerics
from regreport.result.predictor import Predictor
from regreport.scoring.method import Method


class _Results(adapter.Wrapper):
    """Knows its formula, as a result of `smf.ols` does."""

    def __init__(self, results: Any, predictor: Predictor) -> None:
        super().__init__(results)
        self._predictor = predictor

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
        coded = self._predictor.coded_terms
        owners = [term_label(term) or "Intercept" for term, part in coded for _ in part.names]
        owners = list(compress(owners, ~self._predictor.aliased))
        each = np.eye(len(owners))
        tests = [(term, each[[term == o for o in owners]]) for term in dict.fromkeys(owners)]
        tests = [test for test in tests if len(test[1]) > skip_single]
        tests += [(text, each[[text in o for o in owners]]) for text in combine_terms or ()]
        tests += extra_constraints or ()
        return self.unlabelled.wald_test_terms(True, tests, **options)

    def _coded(self, exog: Any) -> Any:
        if isinstance(exog, pd.Series | dict):  # one row, or columns by name
            exog = pd.DataFrame(
                [dict(exog)] if all(map(np.isscalar, dict(exog).values())) else exog
            )
        if not isinstance(exog, pd.DataFrame):
            return exog
        if self._predictor.absorbed:
            raise RegreportError(
                "`.results` has only what the fixed effects leave. Use the model's own `predict`."
            )
        with quiet_numerics():
            return self._predictor.design_matrix(exog)[self.model.exog_names]


def statsmodels_results(predictor: Predictor, model_frame: ModelFrame, method: Method) -> Any:
    """Built from the conditioned fit: `.fit()` on raw columns goes wrong if they are ill scaled."""
    rows, kept, response = model_frame.kept, ~predictor.aliased, predictor.response
    index = model_frame.table.index[rows]
    columns = predictor.matrix.matrix(model_frame, rows, len(rows))[predictor.columns[kept]]
    exog = pd.DataFrame(columns.T, index=index, columns=list(compress(predictor.names, kept)))
    endog = pd.Series(model_frame.numbers(response, rows)[0], index=index, name=response.label)
    if absorbed := predictor.absorbed:  # the within regression
        if not kept.any():
            raise RegreportError("`.results` needs a term besides the fixed effects. Add one.")
        exog -= predictor.shift[predictor.columns[kept]]
        endog = endog - predictor.level - absorbed.part(model_frame, rows)[0]

    weights = model_frame.weights(rows)
    known = {"hasconst": predictor.has_constant and not absorbed}
    model = OLS(endog, exog, **known) if weights is None else WLS(endog, exog, weights, **known)
    model.df_resid = np.float64(predictor.df.resid)
    to_coefficients, inference = predictor.to_coefficients[kept], predictor.inference
    coefficients = predictor.coefficients
    results = adapter.results_without_fitting(model, coefficients.values[kept], to_coefficients)
    if method.is_robust:
        covariance = to_coefficients @ inference.covariance @ to_coefficients.T
        undefined = np.isnan(coefficients.std_errors[kept])
        covariance[undefined] = covariance[:, undefined] = np.nan
        description = f"Standard Errors are {method.std_errors}"
        adapter.set_covariance(results, covariance, inference.df, method.cov_type, description)
    return _Results(results, predictor)
