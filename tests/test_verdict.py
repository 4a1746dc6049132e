"""What the verdict and the charts tell a reader of series, panels, weights and failures."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from support import Page, firms, generated, series

import regreport as rr

KNOWN = "The model's predictors were taken as known in advance."


@pytest.mark.parametrize("horizon", [1, 4])
def test_a_forward_test_says_what_it_took_as_known(horizon):
    verdict = rr.compare(series(), "y ~ a", horizon=horizon).verdict
    assert KNOWN in verdict
    assert ('"Last month" is the last one before each test' in verdict) == (horizon > 1)


def test_the_date_and_the_outcomes_past_are_no_assumption():
    cmp = rr.compare(series(240, slope=0, memory=-0.8), "y ~ month + lag(y)", horizon=1)
    assert cmp.best
    assert KNOWN not in cmp.verdict


def test_time_and_entity_take_their_labels_and_stay_text():
    labels = {"month": "<i>Period</i>", "firm": "<u>client</u>"}
    page = Page(rr.compare(firms(), ["y ~ b", "y ~ a"]).to_html(labels=labels))
    assert "follow each <u>client</u> through time (<i>Period</i>)" in page.text
    assert "miss on new groups of <u>client</u>" in page.text
    assert "Errors on new groups of <u>client</u>" in page.text
    assert not {"i", "u"} & page.tags


def test_rows_of_known_entities_say_nothing_of_new_ones():
    short, told = firms(20, 11), "That says nothing of a new firm, or of a later month."
    assert told in rr.compare(short, "y ~ a + firm").verdict
    assert told not in rr.compare(short, "y ~ a").verdict


def test_a_win_on_the_largest_misses_alone_is_explained():
    rng, rare = np.random.default_rng(0), np.arange(400) % 20 == 0
    x = np.where(rare, np.where(np.arange(400) % 40, 30, -30), rng.normal(size=400))
    data = pd.DataFrame({"x": x, "y": x * rare + rng.normal(0, 0.1, 400)})
    verdict = rr.compare(data, "y ~ x", missing=[]).verdict
    assert verdict.startswith('Use "M1"')
    assert "also counts the largest misses" in verdict
    assert "largest misses" not in rr.compare(generated(90), "y ~ a").verdict


def test_the_misses_of_a_model_that_is_ruled_out_are_not_quoted():
    verdict = rr.compare(generated(90), "y ~ I(y / 2)").verdict
    assert verdict.endswith("is ruled out (uses the outcome).")


def test_terms_past_the_commonest_are_counted():
    data = pd.DataFrame(np.random.default_rng(0).normal(size=(60, 24))).add_prefix("x")
    data["y"] = data.x0 + np.random.default_rng(1).normal(size=60)
    cmp = rr.compare(
        data,
        [f"y ~ x0 + x{at}" for at in range(1, 24)],
        thresholds=rr.Thresholds(tie_standard_errors=9),
    )
    assert "; some use 16 other terms." in cmp.verdict


def test_a_slight_allowance_for_luck_is_left_to_the_method():
    cmp = rr.compare(series(120), ["y ~ a", "y ~ a + b", "y ~ b", "y ~ a + lag(y)"])
    raised = 100 * (cmp.expected_error / cmp.table.cv_rmse[cmp.best.name] - 1)
    assert "lucky" not in cmp.verdict
    assert f"adds {raised:.2}% to its measured misses" in cmp.to_markdown()


def test_the_cliff_chart_reaches_a_baseline_far_below_zero():
    cmp = rr.compare(series(60, 1, slope=0, memory=1), ["y ~ a", "y ~ b"], horizon=15)
    to_beat, axes = cmp._result.baselines[0].held_out.r2, cmp.plot("cliff").axes[0]
    assert axes.get_ylim()[0] < to_beat < -0.25
    lines = {line.get_label(): line.get_ydata() for line in axes.lines}
    assert any(list(heights) == [to_beat] * 2 for heights in lines.values())
    floor = 1 - 1.25 * (1 - to_beat)
    assert sorted(lines["Held-out R²"]) == approx(sorted(cmp.table.cv_r2.clip(lower=floor)))
    assert "Its held-out R² is below 0" in cmp.to_markdown()
