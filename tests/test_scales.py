import numpy as np
import pytest
from pytest import approx
from statsmodels.stats.outliers_influence import OLSInfluence
from support import codes, rms, stock

import regreport as rr

BACK = {
    "np.log(y)": (lambda f, e: np.exp(f) * np.exp(e).mean(), lambda y: 1 / y),
    "np.log10(y / 7)": (lambda f, e: 7 * 10**f * (10**e).mean(), lambda y: 1 / y / np.log(10)),
    "np.log(y + 1)": (lambda f, e: np.exp(f) * np.exp(e).mean() - 1, lambda y: 1 / (1 + y)),
    "I(y ** 0.5)": (lambda f, e: f**2 + (e**2).mean(), lambda y: 0.5 / np.sqrt(y)),
    "I(32 - y * 1.8)": (lambda f, e: (32 - f) / 1.8, lambda y: 1.8 + 0 * y),
}


@pytest.mark.parametrize("response", BACK)
def test_errors_and_criteria_are_in_the_original_units(data, response):
    back, slope = BACK[response]
    theirs = stock(f"{response} ~ a + b", data)
    cmp = rr.compare(data, [f"{response} ~ a + b", "np.log2(y) ~ a"])
    ours = cmp.table.loc["M1"]
    predicted = back(theirs.fittedvalues, theirs.resid)
    held_out = back(theirs.model.endog - OLSInfluence(theirs).resid_press, theirs.resid)
    assert ours.r2 == approx(theirs.rsquared)
    assert [ours.rmse, ours.cv_rmse] == approx([rms(data.y - predicted), rms(data.y - held_out)])
    assert ours.cv_r2 == approx(1 - ours.cv_rmse**2 / data.y.var(ddof=0))
    assert ours.bic == approx(theirs.bic - 2 * np.log(slope(data.y)).sum())
    assert list(cmp["M1"].predict(data)) == approx(list(predicted))
    assert "different_response" in codes(cmp, "M1")


def test_folds_convert_errors_as_leave_one_out_does(data):
    formulas = ["y ~ a", "np.log(y) ~ a"]
    one, other = (
        rr.compare(data, formulas, cv=cv, weights="w").table.cv_rmse for cv in ("loo", 90)
    )
    assert list(one) == approx(list(other))


def test_one_shared_response_is_the_scale_and_a_log_error_is_a_percentage(data):
    cmp = rr.compare(data, ["np.log(y) ~ a + b", "log(y) ~ c"])
    assert cmp.table.rmse["M1"] == approx(rms(stock("np.log(y) ~ a + b", data).resid))
    assert f"misses y by {100 * np.expm1(cmp.table.cv_rmse['M1']):.1f}%" in cmp.verdict
    assert "different_response" not in codes(cmp)


def test_zeros_leave_a_curved_response_without_criteria(data):
    data.loc[0, "y"] = 0
    table = rr.compare(data, ["y ~ a", "np.sqrt(y) ~ a", "np.log1p(y) ~ a"]).table
    assert list(table.aic.isna()) == [False, True, True]


@pytest.mark.parametrize("response", ["b", "I(y / a)", "y.clip(upper=70)", "y.diff()", "I(y > 60)"])
def test_an_unrelated_response_is_not_ranked(data, response):
    cmp = rr.compare(data, ["y ~ a", f"{response} ~ a + kind"])
    assert list(cmp.table.standing) == ["recommended", "not comparable"]


def test_adjusted_r2_cannot_choose_between_scales(data):
    with pytest.raises(rr.RegreportError, match='select="cv"'):
        rr.compare(data, ["y ~ a", "np.log(y) ~ a"], select="adj_r2")
