"""The contract with statsmodels: if a release changes what we lean on, it shows here."""

import numpy as np
import pytest
import statsmodels.api as sm
from pytest import approx

from regreport.fitting import statsmodels_adapter as adapter
from regreport.fitting.degrees_of_freedom import DegreesOfFreedom

RNG = np.random.default_rng(0)
X, Y = np.c_[np.ones(40), RNG.normal(size=(40, 2))], RNG.normal(size=40)


def test_a_constant_is_counted_without_a_search():
    ours, theirs = adapter.fit_as_if(Y, X, DegreesOfFreedom.of(40, 3, True)), sm.OLS(Y, X).fit()
    for figure in "rsquared", "rsquared_adj", "aic", "bic":
        assert getattr(ours, figure) == approx(getattr(theirs, figure))


def test_a_triangle_gets_the_figures_of_all_rows():
    R = np.linalg.qr(np.c_[X[:, 1:], Y], mode="r")
    ours = adapter.fit_as_if(R[:, 2], R[:, :2], DegreesOfFreedom.of(40, 2, False))
    theirs = sm.OLS(Y, X[:, 1:]).fit()
    for figure in "params", "bse", "scale", "rsquared", "rsquared_adj", "aic", "bic":
        assert getattr(ours, figure) == approx(getattr(theirs, figure))
    assert ours.model.pinv_wexog @ R[:, 2] == approx(theirs.params)


@pytest.fixture
def unfitted():
    inverse = np.linalg.inv(np.linalg.qr(X, mode="r"))
    return adapter.results_without_fitting(
        adapter.OLS(Y, X), np.linalg.lstsq(X, Y, rcond=None)[0], inverse
    )


def test_results_made_without_a_fit_are_whole(unfitted):
    theirs = sm.OLS(Y, X).fit()
    for figure in "bse", "pvalues", "fvalue", "HC3_se", "df_model":
        assert getattr(unfitted, figure) == approx(getattr(theirs, figure))
    assert unfitted.get_influence().hat_matrix_diag == approx(
        theirs.get_influence().hat_matrix_diag
    )
    assert adapter.Wrapper(unfitted).unlabelled is unfitted


def test_the_pseudoinverse_waits_until_it_is_needed(unfitted):
    assert "OLS Regression Results" in str(unfitted.summary())
    assert "pinv_wexog" not in vars(unfitted.model)
    assert unfitted.model.pinv_wexog == approx(np.linalg.pinv(X))
    assert unfitted.get_influence().params_not_obsi[0] == approx(sm.OLS(Y[1:], X[1:]).fit().params)


def test_a_covariance_that_we_set_reaches_every_test_and_interval(unfitted):
    groups = {"groups": np.arange(40) % 8}
    theirs = sm.OLS(Y, X).fit(cov_type="cluster", cov_kwds=groups, use_t=True)
    adapter.set_covariance(unfitted, theirs.cov_params(), 7, "cluster", "Our words")
    for figure in "bse", "pvalues", "fvalue", "f_pvalue":
        assert getattr(unfitted, figure) == approx(getattr(theirs, figure))
    assert unfitted.conf_int() == approx(theirs.conf_int())
    assert "Our words" in str(unfitted.summary())
