import numpy as np
import pandas as pd
import pytest
from pytest import approx
from support import figures, message, stock

import regreport as rr


@pytest.mark.parametrize(
    ("right", "dropped"),
    [
        ("a", {"a is missing": 1}),
        ("I(a > 5)", {"a is missing": 1}),
        ("bs(a, df=4)", {"a is missing": 1}),
        ("I(kind == 'oak')", {"kind is missing": 2}),
        ("b", {"b is infinite": 1}),
        ("a.fillna(0) + a.isna()", {}),
        ("np.where(a.isna(), 0, a)", {}),
        ("kind.fillna('other')", {}),
        ("I(c - a.mean())", {}),
        (
            "a.shift(1)",
            {"a.shift(1) has no earlier period": 1, "a.shift(1) needs a value that is missing": 1},
        ),
        (
            "I(a.shift(1) > 5)",
            {
                "I(a.shift(1) > 5) has no earlier period": 1,
                "I(a.shift(1) > 5) needs a value that is missing": 1,
            },
        ),
        ("np.log(w)", {"np.log(w) is undefined or infinite": 2}),
        ("I(np.sqrt(w) > 1)", {"I(np.sqrt(w) > 1) is undefined or infinite": 1}),
        ("np.where(w > 0, np.log(w), 0)", {}),
        ("c.shift(1) + bs(rank, df=4)", {"c.shift(1) has no earlier period": 1}),
        ("a + kind", {"kind is missing": 2}),
    ],
)
def test_each_dropped_row_is_charged_once(data, right, dropped):
    data.loc[10, "a"], data.loc[10:11, "kind"], data.loc[20, "b"] = np.nan, None, np.inf
    data.loc[30:31, "w"], data["rank"] = [0, -1], data.index
    cmp = rr.compare(data, f"y ~ {right}")
    assert dict(cmp.dropped.to_numpy()) == dropped
    assert cmp.table.n.item() == len(data) - sum(dropped.values())


def test_transforms_learn_from_the_rows_that_are_fitted(data):
    data.loc[data.a > 10, "b"] = np.nan
    formula = "y ~ bs(a, df=5) + standardize(c) + b"
    expected = stock(formula, data.dropna()).params
    assert list(rr.compare(data, formula).coefficients.estimate) == approx(list(expected))


def test_a_lag_follows_the_frame_not_the_kept_rows(data):
    data.loc[[5, 6], "b"] = np.nan
    expected = stock("y ~ before + b", data.assign(before=data.a.shift())).rsquared
    assert figures(data, "y ~ a.shift(1) + b").r2 == approx(expected)


@pytest.mark.parametrize(("lost", "severity"), [(8, "note"), (9, "warning")])
def test_the_candidate_that_costs_rows_is_named(data, lost, severity):
    data.loc[: lost - 1, "c"] = np.nan
    cmp = rr.compare(data, {"Lean": "y ~ a", "Greedy": "y ~ a + c"})
    assert f'Without "Greedy", the others would have {lost} more rows' in message(
        cmp, "rows_dropped"
    )
    found = cmp.flags.set_index("code").loc["rows_dropped"]
    assert found.severity == severity
    assert pd.isna(found.model)


def test_a_failed_candidate_costs_no_rows(data):
    data = data.assign(
        empty=np.nan, c=data.c.where(data.index > 9), zeroed=data.y.clip(lower=60) - 60
    )
    formulas = ["zeroed ~ a", "zeroed ~ c + np.log(kind)", "zeroed ~ empty", "np.log(zeroed) ~ a"]
    table = rr.compare(data, formulas, errors="report").table
    assert table.n["M1"] == len(data)
    assert list(table.standing[1:]) == ["failed"] * 3


def test_a_shared_transform_may_drop_rows(data):
    data.loc[:2, "y"] = 0
    assert list(rr.compare(data, ["np.log(y) ~ a", "np.log10(y) ~ b"]).table.n) == [87, 87]


def test_no_row_in_common(data):
    data.loc[:44, "a"], data.loc[45:, "b"] = np.nan, np.nan
    with pytest.raises(rr.RegreportError, match=r"No row.*a is missing in 45 rows"):
        rr.compare(data, ["y ~ a", "y ~ b"])


@pytest.mark.parametrize("right", ["lag(a > 5)", "I((a > 5).groupby(kind).transform('mean'))"])
def test_a_gap_is_never_false_inside_a_lag_or_a_group(data, right):
    assert figures(data, f"y ~ {right}").p == 1
    data.loc[10, "a"] = np.nan
    with pytest.raises(rr.RegreportError, match="count missing values as false"):
        rr.compare(data, f"y ~ {right}")


def test_a_transform_does_not_learn_from_rows_that_another_one_loses(data):
    data.loc[data.b > 0.5, "w"] = 0
    formula = "y ~ center(b) + center(np.log(w))"
    cmp = rr.compare(data, formula)
    assert list(cmp.coefficients.estimate) == approx(list(stock(formula, data[data.w > 0]).params))
    assert cmp.dropped.rows.sum() == (data.w == 0).sum()


def zero_filled(values):
    return values.fillna(0)


def fillna(values):
    return values > 5


@pytest.mark.parametrize(
    ("own", "rows"),
    [
        (zero_filled, 90),
        (lambda v: zero_filled(v) > 5, 90),
        (lambda v: np.where(np.isnan(v), 0, v), 90),
        (lambda v: v.replace(np.nan, 0), 90),
        (np.vectorize(lambda v: 0.0 if pd.isna(v) else v), 90),
        (lambda v: v.fillna(0, limit=1), 89),
        (lambda v: v > 5, 88),
        (lambda v: np.where(v > 5, 1, 0), 88),
        (lambda v: fillna(v), 88),
    ],
)
@pytest.mark.parametrize("name", ["own", "fillna", "mean", "lag"])
def test_an_own_function_keeps_the_rows_that_it_fills(data, own, rows, name):
    data.loc[[10, 20], "a"] = np.nan
    ours = figures(data, f"y ~ {name}(a)", context={name: own})
    made = data.assign(made=own(data.a))
    assert ours.n == rows
    assert ours.r2 == approx(stock("y ~ made", made.dropna() if rows == 88 else made).rsquared)


def test_a_gap_that_a_fill_leaves_is_not_false(data):
    data.loc[[10, 20], "a"], data.loc[20, "b"] = np.nan, np.nan
    assert figures(data, "y ~ I(a.fillna(b) > 5)").n == 89
