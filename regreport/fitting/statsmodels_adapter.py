"""All that we do to statsmodels beyond its documented interface. Contract tests watch it."""

from functools import cached_property
from typing import Any

import numpy as np
from statsmodels.regression import linear_model

from regreport.arrays import Array
from regreport.fitting.degrees_of_freedom import DegreesOfFreedom


def fit_as_if(y: Array, x: Array, df: DegreesOfFreedom, absorbed: float = 0) -> Any:
    """OLS on a few rows that stand for `df.n`, with every figure as it would be on all of them.

    `absorbed` is the sum of squares that fixed effects have already taken from `y`.
    """
    model = linear_model.OLS(y, x, hasconst=False)  # or it would search for the constant column
    model.k_constant, model.weights = df.rank - df.model, None  # weights of 1 only slow it
    model.nobs, model.df_resid = np.float64(df.n), np.float64(df.resid)
    model.df_model = np.float64(df.model)
    results = model.fit()._results  # the wrapper only adds pandas labels, at a price
    results._cache["nobs"] = model.nobs
    if absorbed:
        results._cache["centered_tss"] = results.centered_tss + absorbed
    return results


class _Unfitted:
    """Its pseudoinverse is as large as its rows, and few uses need it."""

    wexog: Array
    to_coefficients: Array

    @cached_property
    def pinv_wexog(self) -> Array:
        return self.to_coefficients @ (self.wexog @ self.to_coefficients).T


# A summary prints the name of the class.
class OLS(_Unfitted, linear_model.OLS): ...  # type: ignore[misc]


class WLS(_Unfitted, linear_model.WLS): ...  # type: ignore[misc]


def results_without_fitting(model: OLS | WLS, estimates: Array, to_coefficients: Array) -> Any:
    """For a model whose columns are orthonormal once multiplied by `to_coefficients`."""
    model.__dict__.pop("pinv_wexog", None)  # newer releases start it as None
    model.rank, model.to_coefficients = len(estimates), to_coefficients
    model.normalized_cov_params = to_coefficients @ to_coefficients.T
    is_plain = isinstance(model, OLS)
    kind = linear_model.OLSResults if is_plain else linear_model.RegressionResults
    return kind(model, estimates, model.normalized_cov_params, use_t=True)


def set_covariance(results: Any, covariance: Array, df: int, name: str, description: str) -> None:
    results.cov_params_default, results.df_resid_inference = covariance, df
    results.cov_type, results.cov_kwds = name, {"description": description}


def count_absorbed(results: Any, parameters: int) -> None:
    """In the information criteria. `df_model` must stay that of the F test."""
    results._cache["aic"] = results.aic + 2 * parameters
    results._cache["bic"] = results.bic + np.log(results.nobs) * parameters


class Wrapper(linear_model.RegressionResultsWrapper):  # type: ignore[misc]
    """A result with pandas labels, for a subclass to add to."""

    @property
    def unlabelled(self) -> Any:
        return self._results
