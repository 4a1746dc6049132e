import numpy as np
import pandas as pd
import pytest
from pytest import approx
from sklearn.model_selection import TimeSeriesSplit
from support import codes, generated, message

import regreport as rr


def only(**limits):
    """Thresholds under which just the named kind of cliff can be found."""
    off = {"cliff_penalty_gap": 9e9, "cliff_held_out_gap": 9e9, "cliff_error_ratio": 9e9}
    return rr.Thresholds(**off | limits)


def test_the_penguins_have_a_winner_a_negative_r2_and_a_cliff(penguins):
    assert penguins.best.name == "Species, sex and size"
    assert {"negative_r2", "no_intercept"} <= codes(penguins, "Bill depth, no intercept")
    assert "overfitting_cliff" in codes(penguins, "Everything interacts")
    assert 'would pick "Everything interacts"' in penguins.verdict
    assert 'ties with "Every column"' in penguins.verdict


def test_the_generated_sample_is_a_cliff():
    cmp = rr.compare(rr.load_sample("overfit"), ["y ~ x1 + x2", "y ~ ."])
    assert cmp.table.loc["M2", ["p", "r2", "adj_r2"]].tolist() == approx([18, 0.95, 0.05])
    assert list(cmp.table.standing) == ["recommended", "ruled out"]
    assert {"overfitting_cliff", "few_residual_df", "negative_cv_r2"} <= codes(cmp, "M2")


@pytest.mark.parametrize(("nudge", "is_cliff"), [(0.999, True), (1.001, False)])
@pytest.mark.parametrize("kind", ["cliff_penalty_gap", "cliff_error_ratio"])
def test_a_cliff_on_both_sides_of_its_threshold(kind, nudge, is_cliff):
    data, formulas = rr.load_sample("overfit"), ["y ~ x1 + x2", "y ~ ."]
    small, large = rr.compare(data, formulas).table.itertuples()
    at, sentence = {
        "cliff_penalty_gap": (0.9, "only 0.050 once adjusted for having 18 predictors"),
        "cliff_error_ratio": ((large.cv_rmse / small.cv_rmse) ** 2, 'the simpler "M1"'),
    }[kind]
    cmp = rr.compare(data, formulas, thresholds=only(**{kind: at * nudge}))
    assert (sentence in message(cmp, "overfitting_cliff")) == is_cliff


def test_a_held_out_gap_is_a_cliff_unless_two_rows_cause_it(data):
    limits = only(cliff_held_out_gap=0.4)
    assert "overfitting_cliff" in codes(rr.compare(data, "c ~ C(site) * kind", thresholds=limits))
    data.loc[17, "b"] = 60
    cmp = rr.compare(data, "y ~ a + b", thresholds=limits)
    assert "overfitting_cliff" not in codes(cmp)
    assert "down to row 17" in message(cmp, "influential_rows")


def test_unpredictable_rows_take_no_part_in_cliffs(data):
    data.loc[:3, "kind"], data.loc[:3, "y"] = list("pqrs"), [400, -300, 500, -200]
    assert "overfitting_cliff" not in codes(rr.compare(data, ["y ~ a", "y ~ a + kind"]))


def test_each_awkward_fit_gets_its_flag(awkward):
    expected = {
        "Origin": "negative_r2",
        "Aliased": "aliased_terms",
        "Lone level": "unpredictable_rows",
        "Perfect": "perfect_fit",
        "Saturated": "saturated",
        "Logged": "different_response",
        "Broken": "failed",
    }
    assert all(code in codes(awkward, model) for model, code in expected.items())
    assert not codes(awkward, "Mean")
    assert awkward.checks.agrees.all()
    assert list(awkward.table.standing[-2:]) == ["not comparable", "failed"]
    assert "gives the answer away" in awkward.verdict


def test_rounding_raises_no_flag():
    data = pd.DataFrame({"x": [0.1, 0.2, 0.3] * 20, "y": [1e6 + 0.7, 1e6, 1e6 + 0.7] * 20})
    assert not {"negative_r2", "cross_check_failed"} & codes(rr.compare(data, ["y ~ x", "y ~ 1"]))


def test_useless_terms_are_named(data):
    cmp = rr.compare(data, ["y ~ a + b + kind", "y ~ a + b + kind + C(site)"])
    assert cmp.table.adj_r2.is_monotonic_decreasing
    assert 'Adding `C(site)` to "M1" lowered' in message(cmp, "useless_terms")


def test_noise_earns_no_recommendation(data):
    cmp = rr.compare(data, ["y ~ c", "y ~ size", "y ~ 1"])
    assert cmp.best is None
    assert "None clearly beats guessing the average. The closest," in cmp.verdict


def test_equals_are_too_close_to_call_and_the_first_is_named(data):
    cmp = rr.compare(data, ["y ~ I(a * 3.3)", "y ~ a", "y ~ I(a + 1e4)"])
    assert cmp.verdict.startswith('Too close to call: use "M1"')
    assert list(cmp.table.standing) == ["recommended", "tied", "tied"]


@pytest.mark.parametrize("select", ["adj_r2", "aic", "aicc", "bic"])
def test_another_criterion_takes_its_best_value(select):
    for seed in range(5):
        formulas = ["y ~ a + b + kind" + more for more in ("", " + c", " + w + flag", " + size")]
        cmp = rr.compare(generated(30, seed), formulas, select=select)
        column = cmp.table[select] * (-1 if select == "adj_r2" else 1)
        assert cmp.best.name == column.idxmin()


def test_a_wide_search_says_what_its_leaders_use(data):
    for size, is_wide in (20, False), (21, True):
        formulas = [f"y ~ a + np.sin({k + 1} * c)" for k in range(size)]
        assert ("leading models, all use a" in rr.compare(data, formulas).verdict) == is_wide


def test_a_sign_that_differs_between_tied_models_reaches_the_verdict():
    data = generated(400).eval("u = b + c").eval("v = b - c").eval("y = a + 2 * b")
    data["y"] += generated(400, 2).b
    cmp = rr.compare(data, ["y ~ a + u + c", "y ~ a + v + c", "y ~ a"])
    assert 'disagree on c: with it, y goes down in "M1" and up in "M2".' in cmp.verdict
    assert "disagree" not in rr.compare(data, ["y ~ a + u + c", "y ~ v + c"]).verdict


def test_cliffs_match_a_search_of_all_pairs():
    rng = np.random.default_rng(3)
    data = pd.DataFrame(rng.normal(size=(22, 13))).add_prefix("v").eval("y = v0 + v1 + v12")
    picks = (rng.choice(12, rng.integers(1, 12), replace=False) for _ in range(60))
    formulas = ["y ~ 1", *("y ~ " + " + ".join(f"v{at}" for at in pick) for pick in picks)]
    cmp = rr.compare(data, formulas, thresholds=only(cliff_error_ratio=1.25))
    table = cmp.table
    expected = {
        row.Index
        for row in table.itertuples()
        if (
            (table.p < row.p)
            & (table.r2 < row.r2)
            & (row.cv_rmse**2 >= 1.25 * table.cv_rmse**2)
            & (table.cv_r2 - row.cv_r2 >= 0.05)
        ).any()
    }
    assert 5 < len(expected) < 55
    assert set(cmp.flags.model[cmp.flags.code == "overfitting_cliff"]) == expected


def test_drift_that_defeats_the_average_too_is_no_cliff():
    data = generated(200).assign(t=np.arange(200.0))
    data["y"] = np.sqrt(data.t) + data.b / 9
    cmp = rr.compare(data, "y ~ t", cv=TimeSeriesSplit(3))
    assert cmp.table.r2.item() - cmp.table.cv_r2.item() > 0.4
    assert cmp.best.name == "M1"


def test_a_term_for_the_groups_held_out_is_explained_in_the_report(data):
    cmp = rr.compare(data, ["y ~ a + b", "y ~ a + C(site)"], groups="site")
    assert cmp.table.standing["M2"] == "behind"
    assert "Whole groups of `site` are held out" in str(cmp)


def test_an_identifier_that_saturates_a_model_is_named(data):
    cmp = rr.compare(data.assign(name=data.index.map("n{}".format)), "y ~ a + name")
    assert "`name` alone has 89 columns" in message(cmp, "saturated")
