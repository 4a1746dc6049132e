"""`test=`: what a report says of new rows."""

import json

import numpy as np
import pytest
from pytest import approx
from support import firms, generated, rms, series, stock

import regreport as rr

FORMULAS = {"Lean": "y ~ a + b + kind", "Wide": "y ~ a + b + kind + c", "Poor": "y ~ b"}


@pytest.fixture(scope="module")
def cmp():
    return rr.compare(generated(400), FORMULAS)


@pytest.fixture
def new():
    return generated(200, seed=3)


def told(cmp, new, **options):
    return json.loads(cmp.to_json(test=new, **options))["test"]


def test_a_kept_promise_is_told_with_stock_figures(cmp, new):
    frame = stock(FORMULAS["Lean"], generated(400)).get_prediction(new).summary_frame()
    held = new.y.between(frame.obs_ci_lower, frame.obs_ci_upper).mean()
    assert told(cmp, new)["findings"] == (
        f'On 200 new rows, "Lean" has an error of {rms(frame["mean"] - new.y):#.3g}, against the '
        f"{cmp.expected_error:#.3g} that was promised. The gap is small. "
        f"The recommendation stands. Its 95% ranges held {held:.0%} of the outcomes."
    )


def test_the_chart_has_each_error_beside_its_promise(cmp, new):
    promises, *dots = cmp.plot("test", test=new).axes[0].lines
    table = cmp.evaluate(new)
    assert list(promises.get_xdata()[::3]) == approx(list(table.promised))
    assert [dot.get_xdata()[0] for dot in dots[:2]] == approx(list(table.rmse[:2]))


def test_a_shifted_outcome_is_biased_but_the_model_is_still_the_one_to_use(cmp, new):
    new["y"] += 0.8
    scores, found = cmp.evaluate(new).loc["Lean"], told(cmp, new)
    assert found["stands"]
    assert f"That is {scores.rmse / scores.promised - 1:.0%} more than" in found["findings"]
    assert f"run {-scores.bias:.3f} too low. It is still the one to use" in found["findings"]
    assert 'Use "Lean", but on new rows it misses by more than promised.' in str(
        cmp.report(test=new)
    )


def test_a_promise_that_is_far_out_does_not_stand(cmp, new):
    page = cmp.to_markdown(test=new.assign(y=new.y + 3))
    assert '## "Lean" was the pick, but on new rows it misses by far more than promised.' in page
    assert "half of the misses are within" not in page


def test_the_fitted_rows_are_no_test(cmp):
    found = told(cmp, generated(400)[::2].astype({"kind": "category"}))
    assert found["stands"] is None
    assert "But 200 of the rows are ones that it was fitted to" in found["findings"]


def test_the_order_of_dated_rows_does_not_matter():
    data = series(160, memory=0.9)
    cmp, later = rr.compare(data[:100], "y ~ a", time="month"), data[100:].eval("y = y + 1.5")
    assert (
        told(cmp, later)["findings"] == told(cmp, later.sample(frac=1, random_state=0))["findings"]
    )


def test_no_format_recommends_what_new_rows_overturn(new):
    old = generated(400).assign(c=lambda d: d.a + np.random.default_rng(0).normal(0, 0.5, 400))
    cmp = rr.compare(old, {"Cause": "y ~ a + b + kind", "Proxy": "y ~ c + b + kind"})
    new = new.assign(c=new.a, a=new.a.sample(frac=1, random_state=0).to_numpy() / 4 + new.a * 0.75)
    report = cmp.report(test=new)
    for text in report.to_markdown(), str(report), json.loads(report.to_json())["verdict"]:
        text = " ".join(text.split())
        assert '"Cause" was the pick, but on new rows "Proxy" does clearly better.' in text
        assert 'Use "Cause"' not in text
        assert "| Recommended" not in text


def test_a_model_that_the_average_beats_does_not_stand(cmp, new):
    found = told(cmp, new.assign(y=new.y.to_numpy()[::-1]))
    assert "does not stand: it does no better than guessing the average" in found["findings"]


def test_a_forecast_that_a_naive_one_beats_on_the_new_rows_does_not_stand():
    data = series(140)
    cmp = rr.compare(data[:100], "y ~ a", time="month")
    assert told(cmp, data[100:])["stands"]
    # The outcome settles, while the model misses by no more than it promised.
    swing = cmp.expected_error * np.resize([0.5, -0.5], 40)
    calm = data[100:].assign(y=data.y[99], a=(data.y[99] - 50) / 2 + swing)
    found = told(cmp, calm)
    assert not found["stands"]
    assert 'does not stand: it does no better than "same as last month"' in found["findings"]


@pytest.mark.parametrize("horizon", [1, 4])
@pytest.mark.parametrize("count", [1, 3])
def test_the_naive_forecasts_are_made_again_on_the_new_rows(count, horizon):
    data = firms(count, 84).sort_values("month", ignore_index=True)
    options = {"time": "month", "entity": count > 1 and "firm", "horizon": horizon}
    cmp, later = (
        rr.compare(data[: 60 * count], "y ~ a", cv="forward", **options),
        data[60 * count :],
    )
    misses = {}
    for y in (own.to_numpy() for _, own in data.groupby("firm").y):
        for at in range(60, 84):
            last = at - at % horizon - 1
            forecasts = {
                "same as last month": y[last],
                "last month plus trend": y[last] + (y[last] - y[0]) / last * (at - last),
                "same month last year": y[at - 12],
            }
            if count > 1:
                forecasts["each one's own average"] = y[: last + 1].mean()
            for name, forecast in forecasts.items():
                misses.setdefault(name, []).append(forecast - y[at])
    best = min(misses, key=lambda name: rms(misses[name]))
    error = f"has an error of {rms(misses[best]):#.3g}."
    shuffled = later.sample(frac=1, random_state=0)
    assert f'The best naive forecast, "{best}", {error}' in told(cmp, shuffled)["findings"]
    if "year" not in best:  # rows with no time follow on in their order, and have no season
        assert error in told(cmp, later.drop(columns="month"))["findings"]


def test_few_rows_gaps_and_unseen_levels_are_counted(cmp, new):
    new = new[:6].assign(kind=["yew", *new.kind[1:6]], a=[*new.a[:5], np.nan])
    found = told(cmp, new)
    assert found["stands"] is None
    for phrase in "On 5 new rows", "too few to judge", "1 row had a level", "1 more row could not":
        assert phrase in found["findings"]


def test_like_rows_seldom_overturn_or_alarm(cmp):
    findings = [told(cmp, generated(40, seed), sections=[])["findings"] for seed in range(10, 40)]
    assert sum("The recommendation stands." not in each for each in findings) <= 2


def test_a_promise_that_was_raised_says_so():
    table, note = generated(120), "The promise of the model that won is raised for its luck."
    search = rr.subsets("y", ["b", "c", "w", "flag", "size"], always=["a"])
    for formulas, is_raised in (search, True), ("y ~ a", False):
        assert (note in rr.compare(table[:60], formulas).to_markdown(test=table[60:])) == is_raised
