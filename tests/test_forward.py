"""Forward validation and its baselines, against forecasts made one by one."""

import re

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from support import codes, figures, firms, rms, series, stock

import regreport as rr


def splits(data, horizon):
    months = np.sort(data.month.unique())
    for end in range(len(months), len(months) - len(months) // 2 + horizon - 1, -horizon):
        origin, last = months[end - horizon], months[end - 1]
        yield data[data.month < origin], data[data.month.between(origin, last)]


def leaderboard(cmp):
    """The held-out error that the page shows beside each baseline."""
    found = re.findall(r"^\| (.+?) +\| Baseline +\| +([\d.]+) ", cmp.to_markdown(), re.M)
    return {name: float(error) for name, error in found}


@pytest.mark.parametrize("weights", [None, "w"])
@pytest.mark.parametrize("horizon", [None, 1, 7])
def test_it_equals_refitting_on_the_past_in_any_row_order(horizon, weights):
    data = series().drop([5, 50, 51])
    errors = pd.concat(
        later.y - stock("y ~ a + b", past, weights).predict(later)
        for past, later in splits(data, horizon or 3)
    )
    shuffled = data.sample(frac=1, random_state=0)
    cmp = rr.compare(shuffled, "y ~ a + b", horizon=horizon, weights=weights)
    assert (cmp.method.validation, cmp.method.horizon) == ("forward", horizon or 3)
    assert cmp.table.cv_rmse.item() == approx(
        rms(errors, data.w[errors.index] if weights else None)
    )
    assert cmp.expected_error == approx(rms(errors))


def test_a_long_series_is_tested_from_evenly_spread_origins():
    data = series(1000)
    origins = 1000 - np.linspace(500, 1, 200).round().astype(int)
    fits = (np.polyfit(data.a[:origin], data.y[:origin], 1) for origin in origins)
    errors = [
        data.y[at] - np.polyval(fit, data.a[at]) for at, fit in zip(origins, fits, strict=True)
    ]
    assert figures(data, "y ~ a", horizon=1).cv_rmse == approx(rms(errors))


@pytest.mark.parametrize("make", [series, firms])
def test_baselines_know_only_the_past_of_their_own_entity(make):
    data = make(rows=60).drop([3]).sort_values("month")
    data = data if "firm" in data else data.assign(firm="only")
    errors = {}
    for past, later in splits(data, 3):
        for _, row in later.iterrows():
            own = past[past.firm == row.firm].set_index("month").y
            ahead, span = (
                len(pd.date_range(a, b, freq="MS")) - 1
                for a, b in [(own.index[-1], row.month), own.index[[0, -1]]]
            )
            guesses = {
                "Guessing the average": past.y.mean(),
                "Same as last month": own.iloc[-1],
                "Last month plus trend": own.iloc[-1] + ahead * (own.iloc[-1] - own.iloc[0]) / span,
                "Same month last year": own[row.month - pd.DateOffset(years=1)],
                **({"Each one's own average": own.mean()} if make is firms else {}),
            }
            for name, guess in guesses.items():
                errors.setdefault(name, []).append(row.y - guess)
    cmp = rr.compare(data, "y ~ a + firm" if make is firms else "y ~ a", horizon=3)
    expected = {name: rms(each) for name, each in errors.items()}
    assert leaderboard(cmp) == approx(expected, rel=0.006)
    assert min(expected, key=expected.get).lower() in cmp.verdict


@pytest.mark.parametrize(
    "right", ["lag(y) + lag(y, 2)", "y.shift(1) + y.shift(2)", "before + earlier"]
)
@pytest.mark.parametrize("weights", [None, "w"])
def test_a_lag_beyond_the_origin_is_the_models_own_forecast(right, weights):
    whole = series(82).assign(before=lambda d: d.y.shift(1), earlier=lambda d: d.y.shift(2))
    errors = []
    for past, later in splits(whole.dropna(), 6):
        fit, known = stock("y ~ before + earlier + b", past, weights).params, list(past.y)
        for row in later.itertuples():
            known.append(fit @ [1, known[-1], known[-2], row.b])
            errors.append(row.y - known[-1])
    cmp = rr.compare(whole, [f"y ~ {right} + b", "y ~ 0 + b"], horizon=6, weights=weights)
    w = pd.concat(later.w for _, later in splits(whole.dropna(), 6)) if weights else None
    assert cmp.table.cv_rmse["M1"] == approx(rms(errors, w))


def test_forecasts_feed_back_within_each_entity():
    data = firms(rows=25).sort_values("month")
    data["before"], errors = data.groupby("firm").y.shift(), []
    for past, later in splits(data.dropna(), 4):
        fit, last = stock("y ~ before + firm", past), past.groupby("firm").y.last()
        for _, rows in later.groupby("month"):
            guess = fit.predict(rows.assign(before=rows.firm.map(last)))
            errors += list(rows.y - guess)
            last = guess.set_axis(rows.firm)
    shuffled = data.drop(columns="before").sample(frac=1, random_state=1)
    assert figures(shuffled, "y ~ lag(y) + firm", horizon=4).cv_rmse == approx(rms(errors))


@pytest.mark.parametrize("formula", ["y ~ lag(y):b", "np.log(y) ~ lag(y)", "y ~ np.sqrt(before)"])
def test_the_past_inside_another_term_is_tested_one_period_ahead(formula):
    data = series().assign(before=lambda d: d.y.shift())
    assert rr.compare(data, formula, cv="forward").method.horizon == 1
    with pytest.raises(rr.RegreportError, match="horizon=1"):
        rr.compare(data, formula, horizon=4)


def test_an_explosive_forecast_keeps_finite_figures():
    data = series(1600).assign(y=lambda d: np.where(d.index < 810, 1.1**d.index / 1e20 + d.b, d.y))
    cmp = rr.compare(data, ["y ~ lag(y)", "y ~ a"], missing=[], horizon=390)
    assert np.isfinite(cmp.table.cv_rmse).all()
    assert cmp.table.standing["M1"] in ("behind", "ruled out")


def test_a_model_that_loses_to_a_baseline_is_told_so_and_is_no_cliff():
    cmp = rr.compare(series(120, seed=3, slope=0, memory=1), "y ~ a")
    assert cmp.best is None
    assert "behind_baseline" in codes(cmp, "M1")
    assert "overfitting_cliff" not in codes(cmp)
    assert "fitted to the past and tested on the next 6 months" in cmp.verdict
    words = cmp.to_markdown(sections=["charts"])
    assert f"{min(leaderboard(cmp), key=leaderboard(cmp).get)}: " in words


@pytest.mark.parametrize("dated", [True, False])
def test_unrelated_walks_are_seldom_recommended_and_linked_series_are(dated):
    def recommended(**how):
        tables = (
            series(120, seed, **how).drop(columns=[] if dated else "month") for seed in range(30)
        )
        return sum(rr.compare(data, ["y ~ a", "y ~ a + b"]).best is not None for data in tables)

    assert recommended(slope=0, memory=1) <= 3
    assert recommended() >= 26
