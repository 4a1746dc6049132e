import numpy as np
import pytest
from pytest import approx
from statsmodels.stats.outliers_influence import OLSInfluence
from support import codes, rms, stock

import regreport as rr
from regreport.formula.names import Scope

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
    misses = np.sort(np.abs(OLSInfluence(stock("np.log(y) ~ a + b", data)).resid_press))
    assert f"misses y by up to {100 * np.expm1(misses[44]):.1f}% half" in cmp.verdict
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


@pytest.mark.parametrize(
    ("source", "kind"),
    [
        ("y", "linear"),
        ("I(-(y - 32) * 5 / k ** 2 + y)", "linear"),
        ("log(y)", "log"),
        ("I(1 - np.log2(y / k) / np.log(3))", "log"),
        ("np.log(2 + 2 * y)", "log1p"),
        ("np.log1p(y - 1)", "log"),
        ("I((4 * y) ** (1 / 2))", "sqrt"),
        *((source, None) for source in ["sqrt(y)", "np.log(y + 5)", "I(y * y)", "I(1 / y)"]),
        *((source, None) for source in ["I(y + np.log(y))", "np.log(y.replace(4, 2))", "I(y - y)"]),
    ],
)
def test_a_curve_is_read_from_the_functions_not_their_names(source, kind):
    context = {"k": 3, "log": np.log10, "sqrt": np.cbrt}
    curve = Scope(["y"], context, None).expression(source).curve
    assert (curve and curve.kind) == kind
    if curve:
        y = np.array([0.5, 2, 70])
        curved = y if kind == "linear" else getattr(np, kind)(y)
        expected = eval(source, context | {"np": np, "I": lambda v: v, "y": y})
        assert curve.offset + curve.slope * curved == approx(expected)


@pytest.mark.parametrize(
    ("response", "twin"),
    [
        *((r, "y") for r in ["center(y)", "scale(y, ddof=1)", "I(y / y.mean())", "y.div(8)"]),
        *((r, "np.log(y)") for r in ["center(log(y))", "log(y / y.max())", "decibels(y)"]),
    ],
)
def test_other_spellings_score_as_the_plain_one(data, response, twin):
    formulas = [f"{response} ~ a", f"{twin} ~ a", "np.sqrt(y) ~ a"]
    table = rr.compare(data, formulas, context={"decibels": lambda v: 10 * np.log10(v)}).table
    assert list(table.loc["M1", ["cv_rmse", "bic"]]) == approx(
        list(table.loc["M2", ["cv_rmse", "bic"]])
    )


def test_one_recoded_value_makes_another_response(data):
    data.loc[7, "y"] = 60
    cmp = rr.compare(data, ["y ~ a", "np.log(y.replace(60, 60.001)) ~ a"])
    assert cmp.table.standing["M2"] == "not comparable"


def test_an_effect_follows_the_base_of_the_logarithm(data):
    change = stock("y ~ np.log(a)", data).params.iloc[1] * np.log(1.1)
    text = rr.compare(data, "y ~ log(a)", context={"log": np.log10}).to_markdown()
    assert f"10% more goes with {-change:.3g} lower" in text
