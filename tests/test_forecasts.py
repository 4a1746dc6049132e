import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy.stats import t
from support import firms, series, stock

import regreport as rr


def stepped(model, past, future):
    """Each period from its actual lags, which takes no forecasting, and then filled in."""
    known, found = past, []
    for _, rows in future.groupby("month"):
        both = pd.concat([known, rows.assign(y=1.0)])
        found.append(model.predict(both, scale="fitted")[rows.index])
        last = known.y.iloc[-1]
        back = {"y": lambda v: v, "np.log(y)": np.exp, "diff(y)": lambda v, y=last: y + v}
        back["diff(np.log(y))"] = lambda v, y=last: y * np.exp(v)
        back["y.pct_change()"] = lambda v, y=last: y * (1 + v)
        known = pd.concat([known, rows.assign(y=back[found[-1].name](found[-1]))])
    return pd.concat(found)[future.index]


@pytest.mark.parametrize(
    "formula",
    [
        "y ~ lag(y) + lag(y, 3) + a + lag(b, 2)",
        "y ~ y.shift() + a",
        "y ~ lag(y):a + I(lag(y, 2) ** 2) + I(lag(y) > 45)",
        "y ~ lag(y).rolling(3).mean() + diff(a)",
        "y ~ center(lag(y)) + month",
        "np.log(y) ~ lag(np.log(y)) + a",
        "np.log(y) ~ lag(y) + a",
        "diff(y) ~ lag(y) + lag(diff(y)) + a",
        "diff(np.log(y)) ~ lag(diff(np.log(y))) + diff(a)",
        "y.pct_change() ~ lag(y) + a",
    ],
)
def test_forecasts_are_fed_forward(formula):
    data = series(68)
    model, future = rr.compare(data[:60], formula)["M1"], data[60:].drop(columns="y")
    found = model.predict(
        future.sample(frac=1, random_state=0) if "lag(y," in formula else future, scale="fitted"
    )
    assert found.notna().all()
    assert list(found.sort_index()) == approx(list(stepped(model, data[:60], future)))


@pytest.mark.parametrize("right", ["+ a", "+ firm", "| firm"])
def test_each_entity_continues_from_its_own_history(right):
    data = firms(4, 30).sort_values("month")
    past, future = data[:-16], data[-16:].drop(columns="y")
    model = rr.compare(past, f"y ~ lag(y) + lag(b) {right}")["M1"]
    assert list(model.predict(future)) == approx(list(stepped(model, past, future)))
    alone = future[future.firm == "F2"]
    pd.testing.assert_frame_equal(
        model.predict(alone, "prediction"), model.predict(future, "prediction").loc[alone.index]
    )
    beside = model.predict(pd.concat([alone, alone.assign(firm="F9")]), unseen="average")
    assert list(beside.isna()) == [False] * 4 + [True] * 4
    with pytest.raises(rr.RegreportError, match="none of these rows follows on"):
        model.predict(alone.assign(firm="F9"))


def test_absorbing_changes_no_forecast_interval():
    data = firms(4, 30).sort_values("month")
    cmp = rr.compare(data[:-16], ["y ~ lag(y) + firm", "y ~ lag(y) | firm"], cov_type="nonrobust")
    found = (cmp[name].predict(data[-16:].drop(columns="y"), "prediction") for name in cmp)
    pd.testing.assert_frame_equal(*found)


@pytest.mark.parametrize("weights", [None, "w"])
def test_intervals_widen_as_the_textbook_has_it(weights):
    data = series(66, slope=0)
    model = rr.compare(data[:60], "y ~ lag(y)", cov_type="nonrobust", weights=weights)["M1"]
    theirs = stock("y ~ before", data[:60].assign(before=data.y.shift()).dropna(), weights)
    (constant, slope), y, gradient, inherited = theirs.params, data.y[59], np.zeros(2), 0
    expected = {"confidence": [], "prediction": []}
    for w in data.w[60:] if weights else [1] * 6:
        y, gradient = constant + slope * y, [1, y] + slope * gradient
        inherited = theirs.scale / w + slope**2 * inherited
        for interval, more in ("confidence", 0), ("prediction", inherited):
            variance = gradient @ theirs.cov_params() @ gradient + more
            expected[interval].append(y + t.ppf(0.975, theirs.df_resid) * variance**0.5)
    for interval, upper in expected.items():
        assert list(model.predict(data[60:][["month", "w"]], interval).upper) == approx(upper)


def test_known_outcomes_are_used_and_a_gap_ends_the_forecast():
    data = series(66)
    model, future = rr.compare(data[:60], "y ~ lag(y) + a")["M1"], data[60:]
    one_step = model.predict(data, "prediction")[60:]
    pd.testing.assert_frame_equal(model.predict(future, "prediction"), one_step)
    found = model.predict(future.assign(y=future.y.mask(future.index.isin([61, 62]))), "prediction")
    assert list(np.isclose(found.upper, one_step.upper)) == [True, True, False, False, True, True]
    blind = future.drop(columns="y")
    for new, count in (blind.drop(62), 2), (blind.assign(a=blind.a.mask(blind.index == 63)), 3):
        assert list(model.predict(new).dropna().index) == list(range(60, 60 + count))
    with pytest.raises(rr.RegreportError, match="none of these rows follows on"):
        model.predict(blind[1:])


def test_pandas_own_shift_does_not_jump_from_the_history_over_a_gap():
    data = series(66)
    model = rr.compare(data[:60], "y ~ a.shift()")["M1"]
    assert model.predict(data[60:]).notna().all()
    assert list(model.predict(data[62:]).isna()) == [True, False, False, False]


def test_the_rows_to_forecast_may_have_been_in_the_frame():
    data = series(66)
    data.loc[60:, "y"] = np.nan
    model = rr.compare(data, "y ~ lag(y, 2) + lag(a)")["M1"]
    expected = approx(list(model.predict(data)[60:]))
    assert list(model.predict(data[60:])) == expected
    assert list(model.predict(data[59:].drop(columns="y"))[1:]) == expected


def test_one_case_needs_only_its_time():
    data = series(61)
    model = rr.compare(
        data[:60].assign(month=lambda d: d.month.dt.to_period("M")), "y ~ lag(y) + lag(a)"
    )["M1"]
    assert model.predict({"month": "1805-01-01"}).item() == approx(model.predict(data).iloc[-1])
    with pytest.raises(rr.RegreportError, match="Add `month`"):
        model.predict({"a": 1})
    with pytest.raises(rr.RegreportError, match="another type"):
        model.predict({"month": "1805-01-01", "a": "high"})


def test_a_lag_is_outside_by_its_own_value():
    data = series(63)
    model = rr.compare(data[:60], "y ~ lag(b)")["M1"]
    assert list(model.predict(data[60:].assign(b=[9, 0, 9]), "confidence").outside) == [0, 1, 0]
