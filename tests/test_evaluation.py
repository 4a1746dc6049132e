import numpy as np
import pandas as pd
import pytest
from pytest import approx
from support import firms, generated, rms, series, stock

import regreport as rr


@pytest.fixture
def new():
    return generated(50, seed=5)


@pytest.mark.parametrize("weights", [None, "w"])
def test_the_figures_agree_with_statsmodels(data, new, weights):
    cmp = rr.compare(data, ["y ~ a", "y ~ a + b + kind"], weights=weights, cov_type="nonrobust")
    theirs = stock("y ~ a + b + kind", data, weights)
    found = theirs.get_prediction(new, weights=new.w.to_numpy() if weights else None)
    misses, ends = found.predicted - new.y, found.conf_int(obs=True).T
    expected = [50, rms(misses), misses.abs().mean(), misses.mean()]
    expected += [1 - rms(misses) ** 2 / new.y.var(ddof=0), new.y.between(*ends).mean(), 0]
    table = cmp.evaluate(new)
    assert list(table.loc["M2"]) == approx([*expected, cmp.expected_error, "y"])
    assert " ".join(table) == "n rmse mae bias r2 coverage unseen promised units"
    pd.testing.assert_frame_equal(cmp["M2"].evaluate(new), table[1:])
    unweighed = cmp["M2"].evaluate(new.drop(columns="w")).iloc[0]
    assert (unweighed.rmse, np.isnan(unweighed.coverage)) == (table.rmse["M2"], bool(weights))


@pytest.mark.parametrize(("others", "units"), [([], "np.log(y)"), (["y ~ a"], "y")])
def test_the_units_are_those_of_cv_rmse(data, new, others, units):
    cmp = rr.compare(data, ["np.log(y) ~ a + b", *others])
    found, model = cmp["M1"].evaluate(new).iloc[0], cmp["M1"]
    misses = (
        model.predict(new) - new.y if others else model.predict(new, scale="fitted") - np.log(new.y)
    )
    assert (found.units, found.rmse) == (units, approx(rms(misses)))
    assert found.promised == approx(cmp.table.cv_rmse["M1"], rel=0.1)


def test_comparable_models_share_their_rows_and_unseen_levels_are_counted(data, new):
    formulas = ["y ~ a", "y ~ b + kind", "c ~ a", "y ~ a.rank()"]
    cmp = rr.compare(data, formulas)
    new.loc[:2, "b"], new.loc[3, "y"], new.loc[2:5, "kind"] = np.nan, np.nan, "ash"
    table = cmp.evaluate(new)
    assert list(table.n) == [46, 46, 50, 0]
    assert list(table.unseen) == [0, 2, 0, 0]
    for name in "M1", "M2":
        misses = (cmp[name].predict(new, unseen="average") - new.y)[4:]
        assert table.rmse[name] == approx(rms(misses))


@pytest.mark.parametrize("horizon", [1, 2, 5])
@pytest.mark.parametrize("formula", ["y ~ lag(y) + lag(y, 3) + a", "diff(y) ~ lag(diff(y))"])
def test_a_forecast_knows_only_what_the_horizon_allowed(formula, horizon):
    data = firms(2, 52).sort_values("month", ignore_index=True)
    options = {"time": "month", "entity": "firm", "horizon": horizon, "cov_type": "nonrobust"}
    model = rr.compare(data[:80], formula, **options)["M1"]
    found = []
    for start in range(80, 104, 2 * horizon):
        blind = data[: start + 2 * horizon].assign(y=data.y[:start])
        found.append(model.predict(blind, "prediction")[start:])
    found = pd.concat(found)
    actual = (data.y.groupby(data.firm).diff() if "diff" in formula else data.y)[80:]
    scores = model.evaluate(data[80:]).iloc[0]
    assert (scores.n, scores.rmse) == (24, approx(rms(found.predicted - actual)))
    assert scores.coverage == actual.between(found.lower, found.upper).mean()


@pytest.mark.parametrize("horizon", [1, 2, 5])
def test_a_column_shifted_by_hand_is_forecast_within_the_horizon(horizon):
    data = series(100, slope=0, memory=0.9)
    data = data.assign(last=data.y.shift(), third=data.y.shift(3))
    model = rr.compare(data[:80], "y ~ last + third + b", horizon=horizon)["M1"]
    theirs, misses = stock("y ~ last + third + b", data[:80]), []
    for origin in range(80, 100, horizon):
        known = list(data.y[:origin])
        for at in range(origin, origin + horizon):
            known.append(theirs.params @ [1, known[-1], known[-3], data.b[at]])
            misses.append(known[-1] - data.y[at])
    assert model.evaluate(data[80:]).rmse.item() == approx(rms(misses))
    assert list(model.predict(data[80:])) == approx(list(theirs.predict(data[80:])))
    with pytest.raises(rr.RegreportError, match="`last`, which is not a column"):
        model.evaluate(data[80:].drop(columns="last"))


@pytest.mark.parametrize("response", ["y", "np.log(y)", "diff(y)"])
def test_so_it_is_scored_as_a_lag_is_in_a_panel_and_from_a_file(response, tmp_path):
    data = firms(3, 52).sort_values("month", ignore_index=True)
    values = {"y": data.y, "np.log(y)": np.log(data.y), "diff(y)": data.y.groupby(data.firm).diff()}
    data["before"] = values[response].groupby(data.firm).shift()
    formulas = [f"{response} ~ {past} + b" for past in ("before", f"lag({response})")]
    cmp = rr.compare(data[:120], formulas, time="month", entity="firm", horizon=4)
    new = data[120:].sample(frac=1, random_state=0)
    table = cmp.evaluate(new)
    assert list(table.loc["M1"]) == approx(list(table.loc["M2"]))
    cmp["M1"].save(tmp_path / "model.json")
    pd.testing.assert_frame_equal(rr.load_model(tmp_path / "model.json").evaluate(new), table[:1])


def test_a_change_is_measured_from_the_history():
    data = series(66)
    model = rr.compare(data[:60], "diff(y) ~ b")["M1"]
    misses = model.predict(data[60:][["b"]]) - data.y.diff()[60:]
    assert list(model.evaluate(data[60:]).iloc[0, :2]) == approx([6, rms(misses)])


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda d: d.drop(columns="y"), "`y`, which is not a column"),
        (lambda d: d.assign(y=np.nan), "No new row"),
        (lambda d: d[:0], "No new row"),
        (lambda d: d.assign(y="high"), "another type"),
    ],
)
def test_rows_that_cannot_be_scored_are_explained(data, new, change, cause):
    with pytest.raises(rr.RegreportError, match=cause):
        rr.compare(data, "y ~ a")["M1"].evaluate(change(new))
