import json
import pickle
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from sklearn.model_selection import KFold
from support import generated, stock

import regreport as rr
from regreport.formula.names import Scope
from regreport.frame import locality
from regreport.frame.model_frame import ModelFrame, Recipe
from regreport.frame.summary import FactorInfo
from regreport.frame.table import Table


def fitted(data, source, **context):
    expression = Scope(list(data), context, len(data)).expression(source)
    return FactorInfo.of(expression, ModelFrame(Table(data), Recipe((expression,))))


@pytest.mark.parametrize(
    "source",
    [
        "scale(a)",
        "poly(a, 3)",
        "center(bs(a, df=4))",
        "te(cr(a, 3), cc(w, 3), constraints='center')",
    ],
)
def test_what_a_transform_learns_is_a_few_plain_numbers(source):
    learned = fitted(generated(5000), source).learned
    assert json.loads(text := json.dumps(learned)) == learned
    assert 0 < len(text) < 1000


def test_polynomials_are_orthonormal_as_in_r():
    data = pd.DataFrame({"x": [1.0, 2, 3, 4, 5], "y": [2.0, 1, 5, 3, 9]})
    basis = np.array([[-2, -1, 0, 1, 2] / np.sqrt(10), [2, -1, -2, -1, 2] / np.sqrt(14)])
    found = rr.compare(data, "y ~ poly(x, 2)").coefficients.set_index("term").estimate
    assert list(found[["poly(x, 2)[1]", "poly(x, 2)[2]"]]) == approx(list(basis @ data.y))


def test_constants_are_frozen_and_their_surroundings_left_behind(data):
    settings = SimpleNamespace(worth={"oak": 1, "elm": 3, "fir": 4}, owner="PRIVATE")
    context = {"settings": settings, "cuts": {"a": [5, 8], "owner": "PRIVATE"}}
    formula = "y ~ kind.map(settings.worth) + np.digitize(a, cuts['a']) + bs(w, df=4)"
    model = rr.compare(data, formula, context=context)["M1"]
    before = list(model.predict(data))
    settings.worth["oak"], context["cuts"]["a"][0] = 9, 3
    assert b"PRIVATE" not in pickle.dumps(model)
    assert (
        list(model.predict(data)) == list(pickle.loads(pickle.dumps(model)).predict(data)) == before
    )


@pytest.mark.parametrize(
    ("source", "depends"),
    [
        ("np.where(kind.str.len() > 2, log(a) ** 2, b.clip(0).fillna(c))", False),
        ("C(size.map(lambda v: v % 2), Sum)", False),
        ("I(center(a) / a.rank().max() + a.mode()[0])", False),
        ("I(lag(a) - a)", True),
        ("a.groupby(kind).transform('mean')", True),
    ],
)
def test_known_operations_need_no_trial(data, monkeypatch, source, depends):
    monkeypatch.delattr(locality, "evaluate")
    assert fitted(data, source).depends_on_other_rows == depends


@pytest.mark.parametrize(
    ("own", "depends"),
    [
        (lambda v: np.maximum(v - 5, 0), False),
        (lambda v: pd.cut(v, [0, 5, 20]), False),
        (lambda v: np.column_stack([v, v**2]), False),
        (lambda v: v.fillna(0), False),
        (lambda v: v.fillna(v.median()), True),
        (lambda v: v.clip(upper=v.nlargest(2).min()), True),
        (lambda v: (v - v.mean()) * 1e-20, True),
        (lambda v: v.shift(700).fillna(0), True),
        (lambda v: v.duplicated(), True),
        (lambda v: pd.cut(v, 3), True),
    ],
)
def test_an_own_function_is_tried(own, depends):
    data = generated(5000)
    data.loc[1235, "a"] = np.nan
    assert fitted(data, "lag(a)", lag=own).depends_on_other_rows == depends


def test_a_gap_in_text_does_not_fail_the_trial(data):
    data.loc[3, "kind"] = None
    assert not fitted(data, "own(kind)", own=lambda v: v.str.upper()).depends_on_other_rows


@pytest.mark.parametrize(
    "source",
    ["site.isin(size)", "I(a / a.size)", "a.values[::-1]", "kind.astype('category').cat.codes"],
)
def test_other_rows_can_come_in_without_a_function(data, source):
    assert fitted(data, source).depends_on_other_rows


@pytest.mark.parametrize(
    ("formula", "name"),
    [
        ("y ~ a", "a"),
        ("y ~ a", "y"),
        ("y ~ scale(a)", "a"),
        ("log(y) ~ I(a * 2)", "y"),
        ("y ~ b", "w"),
    ],
)
@pytest.mark.parametrize("unit", [1e-170, 1e-100, 1e100, 1e170])
def test_an_extreme_unit_is_refused_with_its_fix(data, formula, name, unit):
    with pytest.raises(rr.RegreportError, match=rf"([`(]{name}[`)]|weights).*power of ten"):
        rr.compare(data.assign(**{name: data[name] * unit}), formula, weights="w")


def test_a_product_of_safe_columns_may_be_unsafe(data):
    with pytest.raises(rr.RegreportError, match=r"`a:b`.*multiply"):
        rr.compare(data.assign(a=data.a * 1e-40, b=data.b * 1e-40), "y ~ a * b")


@pytest.mark.parametrize("x", [1.01e-50, 0.99e50])
@pytest.mark.parametrize("y", [1.01e-50, 0.99e50])
@pytest.mark.parametrize("w", [1.01e-30, 0.99e30])
@pytest.mark.parametrize(
    "options", [{"cov_type": "HC3"}, {"cluster": "site"}, {"cv": KFold(5)}], ids=str
)
def test_the_corners_of_the_safe_range_give_the_same_figures(data, x, y, w, options):
    data[["a", "y", "w"]] /= data[["a", "y", "w"]].max()
    formulas = ["y ~ a * kind + b", "y ~ poly(a, 4)", "y ~ a", "np.log(y) ~ scale(a)"]
    plain, scaled = (
        rr.compare(frame, formulas, weights="w", **options)
        for frame in (data, data.assign(a=data.a * x, y=data.y * y, w=data.w * w))
    )
    assert scaled.table.r2["M1"] == approx(stock(formulas[0], data, "w").rsquared)
    assert list(scaled.table.cv_rmse / y) == approx(list(plain.table.cv_rmse))
    assert list(scaled.table.standing) == list(plain.table.standing)
    assert list(scaled.flags.code) == list(plain.flags.code)
    pd.testing.assert_frame_equal(scaled.diagnostics, plain.diagnostics)
    slopes = plain.coefficients.term != "Intercept"
    assert list(scaled.coefficients.statistic[slopes]) == approx(
        list(plain.coefficients.statistic[slopes])
    )
