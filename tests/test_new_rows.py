"""One case, rows beyond the fitted range, and levels that were never fitted."""

import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy.stats import t
from sklearn.model_selection import PredefinedSplit
from support import generated, stock

import regreport as rr


def test_one_case_may_be_a_dict_or_a_series(data):
    model = rr.compare(data, "y ~ a + kind + flag + C(size)")["M1"]
    expected = model.predict(data[7:8], "prediction")
    pd.testing.assert_frame_equal(model.predict(data.loc[7], "prediction"), expected)
    assert model.predict(dict(data.loc[7])).item() == expected.predicted.item()
    assert list(model.predict(data[:3].to_dict("list"))) == list(model.predict(data[:3]))
    assert model.predict({**data.loc[7], "a": None}).isna().all()
    with pytest.raises(rr.RegreportError, match="lists of one length"):
        model.predict({"a": [1, 2], "kind": ["oak"] * 3})


@pytest.mark.parametrize("frame", [pd.DataFrame, lambda data: dd.from_pandas(data, npartitions=3)])
def test_rows_beyond_the_fitted_range_are_marked(data, frame):
    data["day"] = pd.Timestamp("2020") + pd.to_timedelta(data.site, "D")
    data.loc[0, ["a", "y"]] = 40, np.nan  # not fitted, so no part of the range
    model = rr.compare(frame(data), "y ~ np.log(a) + day + kind", time=False)["M1"]
    assert list(model.predict(data, "confidence").outside) == [True] + [False] * 89
    new = data[1:6].assign(a=[1, 13, 5, 5, np.nan], day=data.day.max())
    new.loc[3, "day"] += pd.Timedelta(hours=1)
    found = model.predict(new, "prediction")
    assert list(found) == ["predicted", "lower", "upper", "outside"]
    assert found.outside.dtype == bool
    assert list(found.outside) == [True, True, True, False, False]


@pytest.mark.parametrize(
    "right",
    [
        "kind",
        "C(kind, levels=['oak', 'fir', 'elm'])",
        "I(grade > 'elm')",
        "a | kind",
        "a | site:kind",
    ],
)
def test_an_unseen_level_costs_only_its_own_row(data, right):
    data["grade"] = pd.Categorical(data.kind, ordered=True)
    model = rr.compare(data, f"y ~ b + {right}")["M1"]
    new = data[:5].astype({"grade": object})
    new.loc[2, ["kind", "grade"]] = "ash"
    with pytest.raises(rr.RegreportError, match=r"never saw 'ash'.*unseen="):
        model.predict(new)
    whole = model.predict(data[:5], "prediction")
    for rule in "nan", "average":
        found = model.predict(new, "prediction", unseen=rule)
        pd.testing.assert_frame_equal(found.drop(2), whole.drop(2))
        assert found.loc[2].isna().sum() == 3 * (rule == "nan")
        assert found.outside[2]


@pytest.mark.parametrize("weights", [None, "w"])
@pytest.mark.parametrize(
    "right",
    [
        "a + kind",
        "0 + kind + a",
        "a * C(kind, Sum) + b",
        "a:kind",
        "0 + a:kind",
        "kind * flag + a",
        "a * kind * flag",
        "bs(a, df=4, lower_bound=0, upper_bound=13, knots=[6]) * kind",
        "kind + trait + a",
        "a | kind",
        "a | kind + site",
        "a + trait | kind",
        "a + kind | site",
        "a | kind:flag",
    ],
)
def test_the_average_is_what_a_held_out_row_gets(right, weights):
    data = generated(120)
    data.loc[0, "kind"] = "ash"
    data["trait"] = data.kind.map({"ash": 9, "oak": 1, "elm": 2, "fir": 7})
    assert_as_held_out(data, f"y ~ {right}", weights)


def test_so_it_is_for_a_combination_that_never_occurred():
    data = generated(120).query("not (kind == 'fir' and flag)").reset_index(drop=True)
    data.loc[0, ["kind", "flag"]] = "fir", True
    assert_as_held_out(data, "y ~ a + kind * flag", None)


def assert_as_held_out(data, formula, weights):
    first_row = PredefinedSplit(np.where(data.index == 0, 0, -1))
    held_out = rr.compare(data, formula, cv=first_row, weights=weights).table.cv_rmse.item()
    model = rr.compare(data[1:], formula, weights=weights)["M1"]
    miss = model.predict(data[:1], unseen="average").item() - data.y[0]
    assert abs(miss) == approx(held_out, rel=1e-3, abs=1e-3)


@pytest.mark.parametrize("right", ["C(site)", "1 | site"])
def test_the_interval_of_an_unseen_level_is_that_of_one_more_level(right):
    rng, site = np.random.default_rng(0), np.repeat(np.arange(6), 50)
    data = pd.DataFrame({"site": site, "y": rng.normal(size=6)[site] + rng.normal(0, 1e-3, 300)})
    found = rr.compare(data, f"y ~ {right}")["M1"].predict(
        {"site": 9}, "confidence", unseen="average"
    )
    means = data.groupby("site").y.mean()
    reach = t.ppf(0.975, 5) * means.std() * (1 + 1 / 6) ** 0.5
    assert list(found.iloc[0, :3]) == approx(means.mean() + np.array([0, -reach, reach]), rel=1e-4)


def test_intervals_of_unseen_levels_and_slopes_hold_their_level():
    rng, hits = np.random.default_rng(0), []
    for _ in range(25):
        site, a = np.r_[rng.integers(0, 8, 160), 8:68], rng.normal(size=220)
        y = rng.normal(0, 3, 68)[site] + rng.normal(1, 1, 68)[site] * a + rng.normal(size=220)
        data = pd.DataFrame({"site": site, "a": a, "y": y})
        model = rr.compare(data[:160], "y ~ a * C(site)", cov_type="nonrobust")["M1"]
        hits.append(model.evaluate(data[160:]).coverage.item())
    assert 0.93 < np.mean(hits) < 0.99


def test_shares_that_made_the_constant_need_not_add_up_on_new_rows(data):
    data = data.assign(p=data.a / 12, q=1 - data.a / 12)
    new, formula = data[:4].assign(q=[0, 0.2, 0.9, 2]), "y ~ 0 + p + b + q"
    ours = rr.compare(data, formula, cov_type="nonrobust")["M1"].predict(new, "prediction")
    theirs = stock(formula, data).get_prediction(new)
    assert list(ours.predicted) == approx(list(theirs.predicted))
    assert list(ours.upper) == approx(list(theirs.conf_int(obs=True)[:, 1]))


def test_with_nothing_to_measure_its_error_by_a_row_gets_no_interval(data):
    model = rr.compare(data.assign(twice=2 * data.a), "y ~ a + twice")["M1"]
    found = model.predict({"a": 5, "twice": 14}, "prediction", unseen="average").iloc[0]
    assert found.predicted == approx(stock("y ~ a", data).predict(pd.DataFrame({"a": [6]})).item())
    assert found[["lower", "upper"]].isna().all()
