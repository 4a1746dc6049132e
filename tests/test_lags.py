import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from pytest import approx
from support import message, stock

import regreport as rr


def panel(seed=0, firms=4, months=30, holes=0):
    """Sorted by firm and time."""
    rng = np.random.default_rng(seed)
    t = np.tile(np.arange(months), firms)
    data = pd.DataFrame(
        {
            "firm": np.repeat([f"F{at}" for at in range(firms)], months),
            "month": pd.date_range("2019-01-31", periods=months, freq="ME")[t],
            "x": rng.uniform(1, 9, len(t)),
            "g": rng.choice(["oak", "elm"], len(t)),
            "y": rng.normal(size=len(t)),
        }
    )
    data.loc[rng.choice(len(t), holes, replace=False), ["x", "g", "y"]] = np.nan
    return data


def dropped(cmp):
    return dict(cmp.dropped.to_numpy())


def back(data, values, periods=1):
    return values.groupby(data.firm).shift(periods)


ORACLES = {
    "lag(x)": lambda d: back(d, d.x),
    "lag(x, 3)": lambda d: back(d, d.x, 3),
    "lag(x, periods=-1)": lambda d: back(d, d.x, -1),
    "lag(y)": lambda d: back(d, d.y),
    "lag(g)": lambda d: back(d, d.g),
    "diff(x)": lambda d: d.x.groupby(d.firm).diff(),
    "diff(np.log(x), 12)": lambda d: np.log(d.x).groupby(d.firm).diff(12),
    "lag(diff(x), 2)": lambda d: back(d, d.x.groupby(d.firm).diff(), 2),
    "I(lag(np.where(x > 0, x, np.nan)) * x)": lambda d: back(d, d.x) * d.x,
}


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("term", ORACLES)
def test_lags_follow_time_within_the_entity_in_any_row_order(term, seed):
    whole = panel(seed, firms=[1, 2, 7][seed], months=40, holes=4)
    expected = stock("y ~ oracle", whole.assign(oracle=ORACLES[term](whole)))
    shown = whole.dropna().sample(frac=1, random_state=seed)
    cmp = rr.compare(shown, f"y ~ {term}")
    assert list(cmp.coefficients.estimate) == approx(list(expected.params))
    assert "undefined" not in " ".join(dropped(cmp))
    fitted = expected.fittedvalues.reindex(shown.index)
    assert list(cmp["M1"].predict(shown)) == approx(list(fitted), nan_ok=True)


def test_a_row_lost_to_a_lag_is_charged_to_its_cause():
    data = panel().drop(40)
    data.loc[10, "x"], data.loc[70, "x"] = np.nan, -1
    assert dropped(rr.compare(data, "y ~ np.log(lag(lag(x)))")) == {
        "np.log(lag(lag(x))) has no earlier period": 8,
        "np.log(lag(lag(x))) needs a period that is missing": 2,
        "np.log(lag(lag(x))) needs a value that is missing": 1,
        "np.log(lag(lag(x))) is undefined or infinite": 1,
    }


@pytest.mark.parametrize("term", ["lag(x)", "x.groupby(firm).shift()"])
def test_first_periods_are_no_cause_for_alarm(term):
    cmp = rr.compare(panel(firms=20, months=4), f"y ~ {term}")
    assert f"20 because `{term}` has no earlier period" in message(cmp, "rows_dropped")
    assert cmp.flags.set_index("code").severity["rows_dropped"] == "note"


def test_with_no_time_a_lag_goes_down_the_frame_within_the_entity():
    data = panel().drop(columns="month").sample(frac=1, random_state=0)
    expected = stock("y ~ oracle", data.assign(oracle=back(data, data.x))).params
    cmp = rr.compare(data, "y ~ lag(x)", entity="firm")
    assert list(cmp.coefficients.estimate) == approx(list(expected))


def test_entities_seen_at_times_of_their_own_lag_by_visit():
    data = panel(firms=12, months=5)
    data["month"] += pd.to_timedelta(np.random.default_rng(0).integers(0, 25, 60), "D")
    expected = stock("y ~ oracle", data.assign(oracle=back(data, data.x))).params
    cmp = rr.compare(data[::-1], "y ~ lag(x)")
    assert list(cmp.coefficients.estimate) == approx(list(expected))


def test_a_duplicated_row_is_harmless_unless_it_disagrees():
    data = panel(firms=1)
    twice = pd.concat([data, data[5:6]])[::-1]
    assert rr.compare(twice, "y ~ lag(x)").table.n.item() == 30
    with pytest.raises(rr.RegreportError, match="different values `month` is '2019-06-30"):
        rr.compare(pd.concat([data, data[5:6].assign(x=0)]), "y ~ lag(x)")


@pytest.mark.parametrize(
    ("term", "spelling"),
    [
        ("x.shift()", r"lag\(x\)"),
        ("x.diff()", r"diff\(x\)"),
        ("x.pct_change()", r"I\(x / lag\(x\) - 1\)"),
        ("x.rolling(3).mean()", "lag"),
        ("x.cumsum()", "lag"),
        ("np.diff(x, prepend=0)", "lag"),
        ("x.groupby(g).shift()", "lag"),
        ("x.groupby(g).transform('shift')", "lag"),
        ("x.groupby(g).transform(lambda v: v.shift())", "lag"),
    ],
)
def test_pandas_methods_are_refused_where_they_would_go_astray(term, spelling):
    series = panel(firms=1)
    assert rr.compare(series, f"y ~ {term}").table.n.item() >= 28
    with pytest.raises(rr.RegreportError, match=f"against time.*{spelling}"):
        rr.compare(series[::-1], f"y ~ {term}")
    with pytest.raises(rr.RegreportError, match=f"one `firm` into the next.*{spelling}"):
        rr.compare(panel(), f"y ~ {term}")
    assert rr.compare(panel()[::-1], f"y ~ {term}", time=False, entity=False).table.n.item() > 99


def test_a_grouped_shift_in_time_order_is_a_lag():
    data = panel().sort_values("month")
    table = rr.compare(data, ["y ~ x.groupby(firm).shift()", "y ~ lag(x)"]).table
    assert table.r2["M1"] == approx(table.r2["M2"])


def test_new_rows_need_the_entity_but_not_the_time():
    data = panel()
    model = rr.compare(data.set_index("month"), "y ~ lag(x)")["M1"]
    expected = approx(list(stock("y ~ v", data.assign(v=back(data, data.x))).fittedvalues))
    as_text = data.assign(month=data.month.astype(str))[::-1]
    for new in data.drop(columns="month"), as_text:
        assert list(model.predict(new).sort_index().dropna()) == expected
    with pytest.raises(rr.RegreportError, match="within each `firm`"):
        model.predict(data.drop(columns="firm"))
    with pytest.raises(rr.RegreportError, match="along `month`"):
        model.predict(data.assign(month="soon"))


def test_only_a_model_with_a_lag_needs_the_entity_to_predict():
    cmp = rr.compare(panel(), ["y ~ x", "y ~ lag(x)"])
    assert cmp["M1"].predict(pd.DataFrame({"x": [1.0]})).notna().all()


def test_an_unnamed_date_index_is_followed_in_new_rows_that_have_one():
    data = panel(firms=1).set_index("month").rename_axis(None)
    model = rr.compare(data[::-1], "y ~ lag(x)")["M1"]
    expected = approx(list(stock("y ~ x.shift()", data).fittedvalues))
    assert list(model.predict(data[::-1]).sort_index().dropna()) == expected
    assert list(model.predict(data.reset_index(drop=True)[:30]).dropna()) == expected
    assert list(model.predict(data.set_axis(np.arange(30)[::-1])).dropna()) == expected


@pytest.mark.parametrize("term", ["lag(x)", "diff(x)", "x.shift()"])
def test_dask_refuses_lags_by_name(term):
    with pytest.raises(rr.RegreportError, match="Dask partition"):
        rr.compare(dd.from_pandas(panel(), npartitions=3), f"y ~ {term}")


def test_periods_must_be_whole():
    with pytest.raises(rr.RegreportError, match="whole number"):
        rr.compare(panel(), "y ~ lag(x, 1.5)")


def test_a_lag_does_not_go_down_a_frame_whose_dates_say_otherwise():
    data = panel().assign(kind=lambda d: d.firm < "F2", firm=lambda d: d.firm.isin(["F0", "F2"]))
    with pytest.raises(rr.RegreportError, match="`month` repeats"):
        rr.compare(data, "y ~ lag(x)")
    assert rr.compare(data, "y ~ lag(x)", time=False).table.n.item() == 119
    by_year = panel(firms=1).assign(year=lambda d: d.month.dt.year).drop(columns="month")
    assert rr.compare(by_year, "y ~ lag(x)").table.n.item() == 29
