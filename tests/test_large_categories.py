"""A category of many levels is absorbed unasked, and every figure stays that of its dummies."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from support import codes, message, stock
from test_absorbed import panel

import regreport as rr
from regreport.design import large_categories

FORMULAS = [
    "y ~ region + firm + x",
    "y ~ region + firm + x + z",
    "y ~ firm",
    "np.log(y) ~ x + firm",
]


@pytest.mark.parametrize("lone", [0, 2])
@pytest.mark.parametrize("weights", [None, "w"])
@pytest.mark.parametrize(
    "options",
    [
        {"cov_type": "nonrobust"},
        {"cov_type": "HC1", "cv": 5},
        {"cov_type": "HC2", "groups": "firm"},
        {"cov_type": "HC3"},
        {"cluster": "firm"},
        {"cluster": "year"},
    ],
)
def test_every_table_and_prediction_is_that_of_dummies(options, weights, lone, monkeypatch):
    data = panel(lone=lone)
    dense = rr.compare(data, FORMULAS, weights=weights, **options)
    monkeypatch.setattr(large_categories, "MANY_LEVELS", 10)
    fast = rr.compare(data, FORMULAS, weights=weights, **options)
    assert codes(fast) == codes(dense) - {"sign_flip"}  # of single levels
    for name in "table", "checks", "coefficients", "standardized_coefficients", "diagnostics":
        ours, theirs = getattr(fast, name), getattr(dense, name)
        if "std_error" in ours:  # a cluster's own mean has none, but for rounding
            ours, theirs = (each.drop(columns="statistic") for each in (ours, theirs))
        pd.testing.assert_frame_equal(ours, theirs, rtol=1e-4, atol=1e-6)
    pd.testing.assert_frame_equal(fast.nested_tests, dense.nested_tests)
    ours, theirs = (cmp["M2"].predict(data, "confidence") for cmp in (fast, dense))
    pd.testing.assert_frame_equal(ours, theirs, rtol=1e-6)
    ours, theirs = (cmp["M2"].results for cmp in (fast, dense))
    pd.testing.assert_frame_equal(ours.cov_params(), theirs.cov_params(), atol=1e-10)
    assert list(ours.predict(data)) == approx(list(theirs.predict(data)))
    assert ours.resid.to_numpy() == approx(theirs.resid.to_numpy())


@pytest.mark.parametrize("cov_type", ["nonrobust", "HC3", "cluster"])
def test_coefficients_and_errors_are_those_of_statsmodels(cov_type):
    data = panel(firms=230, years=9).assign(firm=lambda d: d.firm.str[1:].astype(int))
    is_clustered, formula = cov_type == "cluster", "y ~ x + C(firm) + region"
    settings = {"cov_kwds": {"groups": data.firm}} if is_clustered else {}
    theirs = stock(formula, data, cov_type=cov_type, **settings)
    cmp = rr.compare(
        data, formula, **{"cluster": "firm"} if is_clustered else {"cov_type": cov_type}
    )
    assert list(cmp.coefficients.term) == list(theirs.params.index)
    assert list(cmp.coefficients.estimate) == approx(list(theirs.params))
    assert list(cmp.coefficients.std_error) == approx(list(theirs.bse))
    assert list(cmp["M1"].results.bse) == approx(list(theirs.bse))


def test_two_way_errors_are_given_for_the_other_terms_only():
    data, options = panel(firms=230, years=9), {"cluster": ["firm", "year"]}
    cmp = rr.compare(data, ["y ~ x + firm", "y ~ x | firm"], **options)
    *levels, as_term, after_bar = cmp.coefficients.std_error
    assert np.isnan(levels).all()
    assert message(cmp, "undefined_std_errors").startswith("`firm` has so many levels")
    assert "undefined_std_errors" not in codes(cmp, "M2")
    assert as_term == approx(after_bar * ((len(data) - 2) / cmp.table.df_resid["M1"]) ** 0.5)


def test_dummies_are_built_where_an_interaction_needs_them():
    data, formula = panel(firms=210, years=8), "y ~ firm * x"
    tests = rr.compare(data, ["y ~ firm + x", formula], cov_type="nonrobust").nested_tests
    theirs = stock(formula, data).compare_f_test(stock("y ~ firm + x", data))
    assert [*tests.f, *tests.p_value, *tests.df] == approx(theirs)


def test_more_levels_than_a_matrix_could_hold_are_fitted_and_reported():
    data = panel(firms=6000, years=3)
    cmp = rr.compare(data, "y ~ x + firm", cv=20)
    within = data[["y", "x"]] - data.groupby("firm")[["y", "x"]].transform("mean")
    assert len(cmp.coefficients) == data.firm.nunique() + 1
    assert cmp.coefficients.estimate.iloc[-1] == approx(stock("y ~ x", within).params.x)
    assert "f1234" not in cmp.to_markdown() + cmp.regression_table().to_markdown()
    with pytest.raises(rr.RegreportError, match=r"after a \|"):
        cmp["M1"].results  # noqa: B018


def test_a_report_sums_up_many_levels_in_a_sentence():
    rng = np.random.default_rng(0)
    data = pd.DataFrame({"shop": np.repeat(np.arange(201), 25), "x": rng.normal(size=5025)})
    data["y"] = data.x + rng.normal(size=len(data))
    page = rr.compare(data, "y ~ x + C(shop)").to_markdown(sections=["effects"])
    assert "**shop:** each of its 201 values has a level of its own." in page
