"""A full statsmodels result for one candidate, on the real rows and in the user's units."""

from collections.abc import Callable
from functools import partial
from itertools import compress
from typing import Any

import numpy as np
import pandas as pd
from statsmodels.regression import linear_model

from regreport.design.build import Design
from regreport.design.shared_matrix import SharedMatrix
from regreport.quiet import quiet_numerics
from regreport.result.predictor import design_rows
from regreport.scoring.fit import Fit


class _Results(linear_model.RegressionResultsWrapper):  # type: ignore[misc]
    """Predicts from a frame of raw columns, as a result of `smf.ols` does."""

    def __init__(self, results: Any, to_design: Callable[[pd.DataFrame], pd.DataFrame]) -> None:
        super().__init__(results)
        self._to_design = to_design

    def predict(self, exog: Any = None, transform: bool = True) -> Any:
        return self._results.predict(self._coded(exog) if transform else exog)

    def get_prediction(self, exog: Any = None, transform: bool = True, **options: Any) -> Any:
        return self._results.get_prediction(self._coded(exog) if transform else exog, **options)

    def _coded(self, exog: Any) -> Any:
        if isinstance(exog, pd.Series | dict):  # one row, or columns by name
            exog = pd.DataFrame(
                [dict(exog)] if all(map(np.isscalar, dict(exog).values())) else exog
            )
        if not isinstance(exog, pd.DataFrame):
            return exog
        with quiet_numerics():
            return self._to_design(exog)[self.model.exog_names]


def statsmodels_results(fit: Fit, design: Design) -> Any:
    """Built from the conditioned fit: `.fit()` on raw columns goes wrong if they are ill scaled."""
    solution, coded, options = fit.solution, fit.coded, design.options
    model_frame = design.rows.model_frame("`.results`")
    rows, kept = model_frame.kept, ~solution.aliased
    index = model_frame.table.index[rows]
    columns = SharedMatrix(tuple(subterm for _, subterm in coded.coded_terms)).matrix(
        model_frame, rows, len(rows)
    )[kept]
    exog = pd.DataFrame(columns.T, index=index, columns=list(compress(coded.names, kept)))
    response = coded.candidate.response
    endog = pd.Series(model_frame.numbers(response, rows)[0], index=index, name=response.label)

    weights = model_frame.weights(rows)
    if weights is None:
        model = linear_model.OLS(endog, exog, hasconst=solution.has_constant)
    else:
        model = linear_model.WLS(endog, exog, weights, hasconst=solution.has_constant)
    to_coefficients = solution.to_coefficients[kept]
    model.rank = solution.rank
    model.normalized_cov_params = to_coefficients @ to_coefficients.T
    model.pinv_wexog = to_coefficients @ (model.wexog @ to_coefficients).T

    covariance: dict[str, Any] = {"cov_type": options.cov_type}
    if options.cluster:
        groups = np.unique(
            model_frame.categories(options.cluster).codes[rows], return_inverse=True
        )[1]
        covariance = {"cov_type": "cluster", "cov_kwds": {"groups": groups}}
    if not fit.df_resid:  # statsmodels' corrections would divide by zero
        covariance = {}
    kind = linear_model.OLSResults if weights is None else linear_model.RegressionResults
    estimates = fit.inference.estimates[kept]
    results = kind(model, estimates, model.normalized_cov_params, use_t=True, **covariance)
    if options.robust:  # ours has the digits, and is NaN only where it must be
        robust = to_coefficients @ fit.inference.covariance @ to_coefficients.T
        undefined = np.isnan(fit.inference.std_errors[kept])
        robust[undefined] = robust[:, undefined] = np.nan
        results.cov_params_default = robust
    return _Results(results, partial(design_rows, fit, design))
