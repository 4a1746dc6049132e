import numpy as np
import pandas as pd
import pytest
from pytest import approx
from support import firms, generated, rms, series, stock

import regreport as rr
from regreport.result.evaluation import Evaluation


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
    evaluation = Evaluation(cmp._result, new)
    assert list(evaluation.table.n) == [46, 46, 50, 0]
    assert list(evaluation.table.unseen) == [0, 2, 0, 0]
    for fit in cmp._result.fits[:2]:
        misses = (cmp[fit.name].predict(new, unseen="average") - new.y)[4:]
        assert evaluation.by_row(fit).miss.to_dict() == approx(misses.to_dict())
        assert evaluation.table.rmse[fit.name] == approx(rms(misses))
    assert list(evaluation.by_row(cmp._result.mean).miss) == approx(list(data.y.mean() - new.y[4:]))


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
