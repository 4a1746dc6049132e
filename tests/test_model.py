import html
import pickle
import tracemalloc

import numpy as np
import pandas as pd
import polars as pl
import pytest
from pytest import approx
from support import generated, stock

import regreport as rr


@pytest.fixture
def new():
    return generated(6, seed=9).drop(columns="y").set_axis(list("uuvwxy"))


@pytest.mark.parametrize(
    "right", ["a * kind", "0 + a", "0 + kind + C(size)", "bs(w, df=4) + center(a):flag", "1"]
)
@pytest.mark.parametrize("cov_type", ["nonrobust", "HC1"])
def test_predictions_and_intervals_agree_with_statsmodels(data, new, right, cov_type):
    model = rr.compare(data, [f"y ~ {right}", "y ~ c"], cov_type=cov_type)["M1"]
    theirs = stock(f"y ~ {right}", data, cov_type=cov_type).get_prediction(new).summary_frame(0.1)
    assert list(model.predict(new).index) == list(new.index)
    for interval, prefix in ("confidence", "mean"), ("prediction", "obs"):
        expected = theirs[["mean", f"{prefix}_ci_lower", f"{prefix}_ci_upper"]].to_numpy()
        assert model.predict(new, interval, level=0.9).to_numpy()[:, :3] == approx(expected)


def test_a_prediction_interval_uses_the_new_rows_weights(data, new):
    ours = rr.compare(data, "y ~ a", weights="w")["M1"].predict(new, "prediction")
    theirs = stock("y ~ a", data, "w").get_prediction(new, weights=new.w.to_numpy())
    assert ours[["lower", "upper"]].to_numpy() == approx(theirs.conf_int(obs=True))


def test_a_prediction_interval_is_carried_back_from_a_log(data, new):
    ours = rr.compare(data, ["np.log(y) ~ a", "y ~ a"])["M1"].predict(new, "prediction")
    theirs = stock("np.log(y) ~ a", data).get_prediction(new).conf_int(obs=True)
    assert ours[["lower", "upper"]].to_numpy() == approx(np.exp(theirs))


@pytest.mark.parametrize("right", ["I((a - a.mean()) ** 2)", "I(a > a.median())", "poly(a, 2)"])
def test_new_rows_meet_the_statistics_of_the_fitted_ones(data, right):
    model = rr.compare(data, f"y ~ {right}")["M1"]
    assert list(model.predict(data[:3])) == approx(list(model.results.fittedvalues[:3]))


@pytest.mark.parametrize("right", ["a.rank()", "pd.qcut(a, 3)", "zscore(a)", "pd.cut(a, 3)"])
def test_a_term_that_would_change_its_meaning_is_refused(data, right):
    context = {"zscore": lambda x: (x - x.mean()) / x.std()}
    with pytest.raises(rr.RegreportError, match="depends on the other rows"):
        rr.compare(data, f"y ~ {right}", context=context)["M1"].predict(data[:9])


def test_a_missing_value_gives_nan_for_its_row_only(data, new):
    model = rr.compare(data, "y ~ a + kind")["M1"]
    whole = model.predict(new)
    new.loc["v", "a"], new.loc["w", "kind"] = np.nan, None
    expected = whole.mask(new.index.isin(["v", "w"]))
    pd.testing.assert_series_equal(model.predict(new), expected)
    assert list(model.predict(pl.from_pandas(new))) == approx(list(expected), nan_ok=True)
    assert model.predict(new.assign(kind=None)).isna().all()
    assert model.predict(new[:0]).empty


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda d: d.assign(kind="ash"), "never saw 'ash'"),
        (lambda d: d.drop(columns="a"), "`a`, which is not a column"),
        (lambda d: d.astype({"a": str}), "another type of value in `a`. Convert .* to numbers"),
        (lambda d: d.assign(a=pd.Timestamp("2020")), "another type"),
        (lambda d: d.assign(kind="fir", flag=True), r"could not estimate `kind\[T.fir\]:flag"),
    ],
)
def test_rows_that_cannot_be_predicted_are_named(data, new, change, cause):
    model = rr.compare(data.query("not (kind == 'fir' and flag)"), "y ~ a + kind * flag")["M1"]
    with pytest.raises(rr.RegreportError, match=cause):
        model.predict(change(new))


@pytest.mark.parametrize("weights", [None, "w"])
def test_results_are_a_full_statsmodels_result(data, weights):
    data.loc[4, "a"] = np.nan
    ours = rr.compare(data, "y ~ a + kind", weights=weights)["M1"].results
    theirs = stock("y ~ a + kind", data.dropna(), weights)
    pd.testing.assert_series_equal(ours.resid, theirs.resid)
    new = data[["kind", "w", "b", "a"]].tail(3)
    pd.testing.assert_series_equal(ours.predict(new), theirs.predict(new))
    assert ours.get_prediction(new).se_mean == approx(theirs.get_prediction(new).se_mean)
    for table in range(3):
        cells = [r.summary().tables[table].data for r in (ours, theirs)]
        assert [row for row in cells[0] if "Time" not in row[0]] == [
            row for row in cells[1] if "Time" not in row[0]
        ]


def test_the_frame_and_the_result_do_not_reach_each_other(data):
    def vandal(values):
        values.iloc[:] = np.arange(len(values))
        return values

    before = data.copy()
    cmp = rr.compare(data, ["y ~ vandal(a)", "y ~ a + kind"], context={"vandal": vandal})
    pd.testing.assert_frame_equal(data, before)
    data.loc[:40, ["a", "y"]], data.loc[:40, "kind"] = 0.0, "elm"
    assert cmp["M2"].results.rsquared == approx(stock("y ~ a + kind", before).rsquared)


def test_types_are_checked_inside_expressions_too(data, new):
    model = rr.compare(data, "y ~ I(size == 2)")["M1"]
    assert list(model.predict(new.astype({"size": float}))) == list(model.predict(new))
    with pytest.raises(rr.RegreportError, match="another type"):
        model.predict(new.astype({"size": str}))


def test_results_show_their_summary_in_a_notebook_with_names_as_text(data):
    data = data.assign(g=np.where(data["a"] > data["a"].median(), "x<b>", "plain"))
    results = rr.compare(data, "y ~ a + g")["M1"].results
    shown = results._repr_html_()
    assert "<b>" not in shown
    assert results.summary().tables[1].as_text() in html.unescape(shown)
    assert "g[T.x<b>]" in html.unescape(shown)


def test_results_predict_a_single_row(data):
    results = rr.compare(data, "y ~ a + kind")["M1"].results
    for row in data.iloc[0], {"a": data.a[0], "kind": data.kind[0]}:
        assert list(results.predict(row)) == approx([results.fittedvalues[0]])


@pytest.mark.parametrize("others", [[], ["y ~ a"], ["np.sqrt(y) ~ b"]])
def test_predictions_are_in_the_columns_units_whatever_the_other_candidates(data, new, others):
    model = rr.compare(data, ["np.log(y) ~ a + kind", *others])["M1"]
    theirs = stock("np.log(y) ~ a + kind", data)
    predicted, logged = model.predict(new), model.predict(new, scale="fitted")
    assert list(predicted) == approx(
        list(np.exp(theirs.predict(new)) * np.exp(theirs.resid).mean())
    )
    assert list(logged) == approx(list(theirs.predict(new)))
    assert (predicted.name, logged.name) == ("y", "np.log(y)")
    ends = model.predict(new, "prediction", scale="fitted")[["lower", "upper"]]
    assert ends.to_numpy() == approx(theirs.get_prediction(new).conf_int(obs=True))


def test_a_model_keeps_its_own_columns_and_a_comparison_those_that_it_used(data):
    data = data.assign(unused="never " + data.kind, rival="rival " + data.kind)
    cmp = rr.compare(data, ["y ~ a", "y ~ rival"])
    assert b"never" not in pickle.dumps(cmp)
    assert b"rival" in pickle.dumps(cmp)
    assert b"rival" not in pickle.dumps(cmp["M1"])
    assert pickle.loads(pickle.dumps(cmp["M1"])).results.ssr == approx(stock("y ~ a", data).ssr)


def test_predicting_never_goes_back_to_the_fitted_rows(data, new):
    lengths = []

    def doubled(values):
        lengths.append(len(values))
        return 2 * values

    model = rr.compare(data, "y ~ doubled(a) + bs(w, df=4)")["M1"]
    lengths.clear()
    model.predict(new)
    assert lengths == [len(new)]
    sizes = [
        len(
            pickle.dumps(
                rr.compare(generated(rows), "y ~ bs(a, df=4) + poly(b, 2)")["M1"]._predictor
            )
        )
        for rows in (300, 30_000)
    ]
    assert sizes[0] == approx(sizes[1], abs=20)


def test_many_rows_are_predicted_in_blocks_on_the_models_own_columns():
    data = generated(60_000).assign(shop=lambda d: d.index % 200)
    cmp, theirs = (
        rr.compare(data[:2000], ["y ~ a", "y ~ a + C(shop)"]),
        stock("y ~ a + C(shop)", data[:2000]),
    )
    for name, most in ("M1", 12e6), ("M2", 50e6):  # the whole matrix would take 96 MB
        tracemalloc.start()
        predicted = cmp[name].predict(data, "confidence").predicted
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        assert peak < most
    assert list(predicted[::997]) == approx(list(theirs.predict(data[::997])))


@pytest.mark.parametrize("cov_type", ["nonrobust", "HC1"])
@pytest.mark.parametrize("options", [{}, {"skip_single": True, "combine_terms": ["kind"]}])
def test_results_test_each_term_as_a_whole(data, cov_type, options):
    ours = rr.compare(data, "y ~ a * kind + flag", cov_type=cov_type)["M1"].results
    theirs = stock("y ~ a * kind + flag", data, cov_type=cov_type)
    tables = [each.wald_test_terms(scalar=True, **options).table for each in (ours, theirs)]
    pd.testing.assert_frame_equal(*tables, check_dtype=False)
    assert ours.fvalue == approx(theirs.fvalue)
