import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.model_selection import GroupKFold, KFold
from support import message

import regreport as rr


def test_names_and_order(data):
    assert list(rr.compare(data, (f"y ~ {name}" for name in "ba")).table.index) == ["M1", "M2"]
    cmp = rr.compare(data, {"Z": "y ~ b", "A": "y ~ a"})
    assert (list(cmp), len(cmp), "A" in cmp, cmp["A"].formula) == (["Z", "A"], 2, True, "y ~ a")
    with pytest.raises(KeyError, match="Did you mean `A`"):
        cmp["a"]


@pytest.mark.parametrize(
    ("intercept", "formulas"),
    [
        (True, ["y ~ a", "y ~ b", "y ~ c"]),
        (False, ["y ~ a - 1", "y ~ 0 + b", "y ~ c - 1"]),
        ("both", ["y ~ a", "y ~ a - 1", "y ~ b", "y ~ b - 1", "y ~ c", "y ~ c - 1"]),
    ],
)
def test_the_formula_shown_is_the_one_fitted(data, intercept, formulas):
    table = rr.compare(data, ["y ~ a", "y ~ 0 + b", "y ~ c - 1"], intercept=intercept).table
    assert list(table.formula) == formulas
    assert list(table.r2) == pytest.approx(list(rr.compare(data, formulas).table.r2))


def test_a_twin_that_would_change_nothing_is_explained(data):
    cmp = rr.compare(data, ["y ~ 1", "y ~ a + kind", "y ~ a:kind"], intercept="both")
    assert list(cmp.table.index) == ["M1", "M2", "M3", "M3 (no intercept)"]
    assert "no model would be left" in message(cmp, "no_twin")
    assert "only the coding" in message(cmp, "no_twin")


def test_one_error_lists_faults_of_every_stage(data):
    formulas = ["y ~ a +", "y ~ a", "y ~ np.log(kind)", "kind ~ a", "y ~ nope"]
    with pytest.raises(rr.RegreportError) as raised:
        rr.compare(data, formulas, intercept="both")
    assert [line.split('"')[1] for line in str(raised.value).splitlines()] == [
        "M1",
        "M3",
        "M4",
        "M5",
    ]


def test_tables_keep_their_columns_when_empty(data):
    cmp = rr.compare(data, "y ~ a + b + kind")
    for table, first in (cmp.flags, "model"), (cmp.nested_tests, "smaller"), (cmp.dropped, "cause"):
        assert table.empty
        assert table.columns[0] == first


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"formulas": []}, "no formulas"),
        ({"formulas": None}, "must be a formula"),
        ({"formulas": [3]}, "as text"),
        ({"formulas": {1: "y ~ a", "1": "y ~ b"}}, "Two models"),
        (
            {"formulas": {"A": "y ~ a", "A (no intercept)": "y ~ ?"}, "intercept": "both"},
            "Two models",
        ),
        ({"formulas": "y ~ nope", "errors": "report"}, "nope"),
        ({"data": "houses.csv"}, "DataFrame"),
        ({"data": pl.LazyFrame({"y": [1]})}, "collect"),
        ({"data": pd.DataFrame({"y": [], "a": []})}, "no rows"),
        ({"data": pd.DataFrame({"y": [1, 2], "a": None})}, "no usable rows.*a is missing"),
        ({"data": pd.DataFrame({"y": [0.3, 0.1 + 0.2], "a": [1, 2]})}, "constant"),
        ({"data": pd.DataFrame({"y": [1, 2], "a": [1, 1e200]})}, "`a`.*divide it"),
        ({"data": pd.DataFrame(np.eye(3), columns=list("yaa"))}, "2 columns have that name"),
        ({"intercept": "yes"}, "Choose from None, True, False, 'both'"),
        ({"select": "r2"}, "'adj_r2'"),
        ({"errors": "ignore"}, "'report'"),
        ({"cov_type": "HC4"}, "'HC3'"),
        ({"cov_type": "HC1", "cluster": "site"}, "Drop `cov_type`"),
        ({"cov_type": "cluster", "cluster": "site"}, "Drop `cov_type`"),
        (
            {"data": pd.DataFrame(np.eye(3), columns=list("yag")).set_index("g"), "cluster": "g"},
            "`cluster` uses.*reset_index",
        ),
        ({"cv": 1}, "from 2 up"),
        ({"cv": KFold}, "splitter"),
        ({"cv": 91}, "more folds than the 90 usable rows"),
        ({"cv": 13, "groups": "site"}, "12 usable groups"),
        ({"cv": KFold(100)}, "KFold cannot split"),
        ({"cv": GroupKFold(3)}, "takes them from `groups`"),
        ({"cv": KFold(3), "groups": "site"}, "same group"),
        ({"cluster": "one"}, "only one group"),
        ({"cluster": "sit"}, "Did you mean `site`"),
        ({"weights": "b"}, "negative in row"),
        ({"weights": "kind"}, "not numbers"),
        ({"weights": np.ones(90)}, "name of a column"),
        ({"thresholds": {"vif": 5}}, "Thresholds"),
        ({"context": [1]}, "map names"),
    ],
)
def test_bad_input_names_its_cause(data, options, cause):
    with pytest.raises(rr.RegreportError, match=cause):
        rr.compare(**{"data": data.assign(one=1), "formulas": "y ~ a"} | options)


def test_a_threshold_must_be_a_number():
    with pytest.raises(rr.RegreportError, match="vif"):
        rr.Thresholds(vif=float("nan"))


def test_a_comparison_can_cross_between_processes(data):
    cmp = rr.compare(data, ["y ~ np.log(a) + kind", "y ~ center(a)"])
    copy = pickle.loads(pickle.dumps(cmp))
    assert copy.to_json() == cmp.to_json()
    assert list(copy.best.predict(data)) == list(cmp.best.predict(data))
