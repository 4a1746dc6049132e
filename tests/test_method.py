"""Which validation and covariance are chosen, and what is said of them."""

import json

import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy import stats
from support import codes, firms, generated, message, series, stock, stores

import regreport as rr
from regreport.wording import percent

pytestmark = pytest.mark.usefixtures("short_blocks")


def service(first):
    """The predictor and the errors both follow `years`, which many rows share."""
    years = np.arange(300) % 20
    return generated(300).assign(
        years=first + years, a=lambda d: years + d.b, y=lambda d: 5 * np.sin(years / 3) + d.c
    )


UNEVEN = generated(300).assign(y=lambda d: d.a + d.a * d.c)
SOUND = series(memory=0)
CASES = {
    "independent": (generated(90), "y ~ a + b + kind", {}, "loo nonrobust None None"),
    "uneven": (UNEVEN, "y ~ a", {}, "loo HC3 None None"),
    "uneven, told": (UNEVEN, "y ~ a", {"cov_type": "nonrobust"}, "loo nonrobust None None"),
    "series": (series(), "y ~ a", {}, "forward HAC month None"),
    "date index": (series().set_index("month"), "y ~ a", {}, "forward HAC month None"),
    "dated, unlinked": (SOUND, "y ~ a", {}, "loo nonrobust None None"),
    "dated, told": (SOUND, "y ~ a", {"time": "month"}, "forward HAC month None"),
    "trend": (SOUND, "y ~ a + month", {}, "forward HAC month None"),
    "counter": (SOUND.assign(k=range(80)), "y ~ a + poly(k, 2)", {}, "forward HAC month None"),
    "season only": (SOUND, "y ~ a + C(month.dt.month)", {}, "loo nonrobust None None"),
    "lag": (SOUND, "y ~ a + lag(b)", {}, "forward HAC month None"),
    "no time, told": (series(), "y ~ a", {"time": False, "cov_type": "HC1"}, "loo HC1 None None"),
    "as before": (
        series(),
        "y ~ a",
        {"cv": "loo", "cov_type": "nonrobust"},
        "loo nonrobust None None",
    ),
    "folds, told": (series(), "y ~ a", {"cv": 5}, "folds HAC month None"),
    "row order": (
        series().drop(columns="month"),
        "y ~ a",
        {"cv": "forward"},
        "forward HAC None None",
    ),
    "stores": (stores(), "y ~ a", {}, "groups cluster None store"),
    "stores, a trait in words": (
        stores().assign(kind=lambda d: np.where(d.b > 0, "city", "mall")),
        "y ~ kind",
        {},
        "groups cluster None store",
    ),
    "stores, a trait as a category": (
        stores().assign(kind=lambda d: d.b.round()),
        "y ~ C(kind)",
        {},
        "groups cluster None store",
    ),
    "stores, a term by another name": (
        stores().assign(sign=lambda d: "The " + d.store),
        "y ~ sign",
        {},
        "loo nonrobust None None",
    ),
    "stores, numbered in the last column": (
        stores().assign(storeid2=lambda d: d.pop("store").str[1:].astype(float)),
        "y ~ a",
        {},
        "groups cluster None storeid2",
    ),
    "years of service": (service(0), "y ~ a", {"cov_type": "HC1"}, "loo HC1 None None"),
    "calendar years": (service(1990), "y ~ a", {}, "forward HAC years None"),
    "stores, unlinked": (stores(spread=0), "y ~ a", {}, "loo nonrobust None None"),
    "stores, learnt by heart": (stores(8), "y ~ a * b * c", {}, "groups cluster None store"),
    "stores, half learnt": (stores(10, slope=0), "y ~ a * b * c", {}, "groups cluster None store"),
    "no entity, told": (
        stores(),
        "y ~ a",
        {"entity": False, "cov_type": "HC1"},
        "loo HC1 None None",
    ),
    "entity and folds": (
        stores(),
        "y ~ a",
        {"entity": "store", "cv": 5},
        "groups cluster None store",
    ),
    "panel": (firms(), "y ~ a", {}, "groups cluster month firm"),
    "panel, a lag": (firms(), "y ~ lag(a)", {}, "groups cluster month firm"),
    "panel, its own past": (firms(), "y ~ lag(y)", {}, "forward cluster month firm"),
    "panel, shifted by hand": (
        firms().assign(before=lambda d: d.sort_values("month").groupby("firm").y.shift()),
        "y ~ before",
        {},
        "forward cluster month firm",
    ),
    "short panel, its own past": (firms(20, 11), "y ~ lag(y)", {}, "groups cluster month firm"),
    "panel, a term": (firms(), ["y ~ a", "y ~ a + firm"], {}, "forward cluster month firm"),
    "short panel": (firms(20, 11), "y ~ a + firm", {}, "loo cluster month firm"),
    "period terms": (firms(), "y ~ a + firm + C(month)", {}, "loo cluster month firm"),
    "three series": (firms(3, 40), "y ~ a + firm", {"entity": "firm"}, "forward HAC month firm"),
    "cluster": (generated(90), "y ~ a", {"cluster": "site"}, "groups cluster None None"),
    "cluster, a term": (
        generated(90),
        "y ~ a + C(site)",
        {"cluster": "site"},
        "loo cluster None None",
    ),
}


@pytest.mark.parametrize("case", CASES)
def test_the_method_suits_how_the_rows_hang_together(case):
    data, formulas, options, expected = CASES[case]
    cmp = rr.compare(data, formulas, **options)
    method = cmp.method
    assert f"{method.validation} {method.cov_type} {method.time} {method.entity}" == expected
    assert json.loads(cmp.to_json())["settings"]["reasons"] == list(method.reasons)
    told = {"forward": "fitted to the past", "groups": "whole groups of"}
    for text in cmp.verdict, str(cmp), cmp._repr_html_(), cmp.to_markdown(sections=["verdict"]):
        assert told.get(method.validation, "rows that it had not seen") in " ".join(text.split())


def test_what_was_found_gives_the_figures_of_the_same_options_given():
    for data, given in (stores(), {"cluster": "store"}), (UNEVEN, {"cov_type": "HC3"}):
        found, told = (rr.compare(data, ["y ~ a", "y ~ a + b"], **o) for o in ({}, given))
        for table in "table", "coefficients", "nested_tests":
            pd.testing.assert_frame_equal(getattr(found, table), getattr(told, table))


def test_a_time_that_does_not_matter_costs_no_rows_and_is_not_kept():
    cmp = rr.compare(SOUND.assign(month=SOUND.month.mask(SOUND.index == 7)), "y ~ a")
    assert cmp.table.n.item() == 80
    assert list(rr.compare(SOUND, "y ~ a")._result.model_frame.table) == ["y", "a"]


@pytest.mark.parametrize("weights", [None, "w"])
@pytest.mark.parametrize(("rows", "lags"), [(60, 0), (60, 4), (60, 59), (9000, 7), (9000, 5000)])
def test_newey_west_is_that_of_statsmodels_in_the_order_of_time(rows, lags, weights):
    data = (
        series(rows % 1000 or 5000).reindex(range(rows)).ffill() if rows < 100 else generated(rows)
    )
    data = data.assign(day=np.arange(rows))
    settings = {"maxlags": lags, "use_correction": True}
    theirs = stock("y ~ a + b", data, weights, cov_type="HAC", cov_kwds=settings)
    options = {"time": "day", "cov_type": "HAC", "maxlags": lags, "weights": weights, "cv": 3}
    cmp = rr.compare(data.sample(frac=1, random_state=0), ["y ~ a + b", "y ~ 1"], **options)
    assert list(cmp.coefficients.std_error[:3]) == approx(list(theirs.bse))
    assert list(cmp["M1"].results.pvalues) == approx(list(theirs.pvalues))
    assert cmp.nested_tests.f.item() == approx(theirs.fvalue)


@pytest.mark.parametrize(("rows", "cosines", "closeness"), [(80, 7, 1e-9), (3000, 64, 0.05)])
def test_the_default_hac_is_the_equal_weighted_cosine_estimator(rows, cosines, closeness):
    data = series(rows)
    fit, cmp = stock("y ~ a + b", data), rr.compare(data[::-1], ["y ~ a + b", "y ~ 1"])
    waves = np.cos(np.outer(np.arange(cosines) + 1, np.arange(rows) + 0.5) * np.pi / rows)
    sums = np.sqrt(2) * waves @ (fit.model.exog * fit.resid.to_numpy()[:, None])
    bread = fit.normalized_cov_params.to_numpy()
    covariance = bread @ (sums.T @ sums / cosines) @ bread * rows / (rows - 3)
    ours, errors = cmp.coefficients[:3], np.sqrt(covariance.diagonal())
    assert list(ours.std_error) == approx(list(errors), rel=closeness)
    reach = stats.t.ppf(0.975, cosines) * ours.std_error
    assert list(ours.conf_high) == approx(list(fit.params.to_numpy() + reach))
    slopes = fit.params.to_numpy()[1:]
    f = slopes @ np.linalg.solve(covariance[1:, 1:], slopes) / 2 * (cosines - 1) / cosines
    test = cmp.nested_tests.iloc[0]
    assert (test.f, test.p_value) == (
        approx(f, rel=2 * closeness),
        approx(stats.f.sf(test.f, 2, cosines - 1)),
    )


@pytest.mark.parametrize(
    ("data", "options", "cause"),
    [
        (series(11), {"time": "month"}, 'cover 11 months.*cv="loo"'),
        (series(), {"horizon": 21}, "at most `horizon=20`"),
        (series(), {"horizon": 0}, "from 1 up"),
        (series(), {"horizon": 2, "cv": "loo"}, "`horizon`.*Drop"),
        (series(), {"maxlags": 2}, 'cov_type="HAC"'),
        (series(), {"maxlags": 80, "cov_type": "HAC"}, "too few"),
        (series(), {"maxlags": -1, "cov_type": "HAC"}, "from 0 up"),
        (series(), {"time": False, "cv": "forward"}, "`time=False`.*Drop"),
        (series(), {"time": False, "cov_type": "HAC"}, "`time=False`.*Drop"),
        (firms(), {"groups": "firm", "cv": "forward"}, "`groups`.*Drop"),
        (firms(), {"cluster": "firm", "cov_type": "HAC"}, "Drop `cov_type`"),
        (firms(), {"maxlags": 2, "cov_type": "HAC"}, "one series"),
    ],
)
def test_options_that_cannot_be_met_name_the_cause_and_the_fix(data, options, cause):
    with pytest.raises(rr.RegreportError, match=cause):
        rr.compare(data, "y ~ a", **options)


class TestRowsWithNoTimeInSight:
    WALKS = series(120, seed=5, slope=0, memory=1).drop(columns="month")

    def test_the_figures_stay_but_nothing_is_recommended_until_an_option_settles_it(self):
        cmp, settled = (rr.compare(self.WALKS, "y ~ a", **o) for o in ({}, {"time": False}))
        pd.testing.assert_frame_equal(cmp.table.iloc[:, :-1], settled.table.iloc[:, :-1])
        assert (cmp.best, settled.best.name) == (None, "M1")
        assert 'cv="forward"' in cmp.verdict
        assert "time=False" in cmp.verdict
        assert "series_in_disguise" not in codes(rr.compare(self.WALKS, "y ~ a", cv="forward"))

    @pytest.mark.parametrize("column", ["y", "a", "kind"])
    def test_sorted_rows_are_no_series(self, column):
        data = generated(300).eval("y = y + (a - 7) ** 2 + 9 * (kind == 'fir')").sort_values(column)
        cmp = rr.compare(data, "y ~ a")
        assert "autocorrelation" in codes(cmp)
        assert cmp.best.name == "M1"


class TestOnDask:
    @pytest.mark.parametrize("data", [stores(), UNEVEN, SOUND, firms()], ids=range(4))
    def test_entities_and_uneven_errors_are_honoured(self, data):
        data = data.reset_index(drop=True)
        spread, local = (
            rr.compare(d, "y ~ a") for d in (dd.from_pandas(data, npartitions=3), data)
        )
        assert (spread.method, spread.verdict) == (local.method, local.verdict)
        pd.testing.assert_frame_equal(spread.coefficients, local.coefficients)

    @pytest.mark.parametrize(
        "options", [{}, {"time": "month"}, {"cv": "forward"}, {"cov_type": "HAC"}]
    )
    def test_time_is_refused_by_name(self, options):
        parts = dd.from_pandas(series(), npartitions=3)
        with pytest.raises(rr.RegreportError, match=r"Dask.*`time=False`"):
            rr.compare(parts, "y ~ a", **options)
        assert rr.compare(parts, "y ~ a", time=False).method.validation == "loo"

    def test_rows_that_look_like_a_series_earn_no_recommendation(self):
        cmp = rr.compare(dd.from_pandas(TestRowsWithNoTimeInSight.WALKS, npartitions=3), "y ~ a")
        assert cmp.best is None
        assert "Dask" in cmp.verdict


def sharing(seed, slope, noise=0.0):
    """Every firm meets the same walk in `a`, and the same shocks."""
    rng, common = np.random.default_rng(seed), series(36, seed, slope, memory=0.3 if slope else 1)
    data = common[["month", "a", "y"]].merge(pd.Series(list("ABCDEFGH"), name="firm"), how="cross")
    data["a"] += noise * rng.normal(size=len(data))
    return data.assign(y=data.y + rng.normal(size=len(data))).sample(frac=1, random_state=0)


@pytest.mark.parametrize(("noise", "unknown"), [(0, []), (0.3, ["firm"])])
def test_a_series_that_the_rows_of_a_period_share_must_predict_later_periods(noise, unknown):
    def verdicts(slope):
        tables = (sharing(seed, slope, noise).drop(columns=unknown) for seed in range(20))
        return [rr.compare(data, "y ~ a") for data in tables]

    unrelated, related = verdicts(0), verdicts(3)
    assert {cmp.method.validation for cmp in unrelated} == {"forward"}
    assert sum(cmp.best is not None for cmp in unrelated) <= 3
    assert sum(cmp.best is not None for cmp in related) >= 16


def test_shared_shocks_add_the_covariance_in_time_to_the_clustered_one():
    data = sharing(0, 3)
    both, *each = (
        rr.compare(data, "y ~ a", **options).coefficients.std_error
        for options in ({}, {"cluster": "firm"}, {"cov_type": "HAC"})
    )
    assert list(both) == approx(list(np.hypot(*each)))


def test_a_shared_predictor_without_shared_shocks_changes_nothing():
    data = sharing(0, 3).assign(y=lambda d: d.a + generated(len(d)).b.to_numpy())
    for table in data, data.drop(columns="firm"):
        assert rr.compare(table, "y ~ a").method.validation == "loo"


@pytest.mark.parametrize(
    "feature",
    [
        lambda y: y.shift(),
        lambda y: y.shift().round(1),
        lambda y: np.log(y).shift(2),
        lambda y: y.shift().rolling(6).mean(),
        lambda y: y.ewm(span=5).mean().shift(),
    ],
)
def test_a_column_made_from_the_outcomes_past_does_not_make_a_walk_predictable(feature):
    tables = [series(120, seed, 0, 1).assign(made=lambda d: feature(d.y)) for seed in range(10)]
    for unknown in [], ["month"]:
        found = [rr.compare(data.drop(columns=unknown), "y ~ made") for data in tables]
        assert sum(cmp.best is not None for cmp in found) <= 2


def test_a_driver_a_season_or_a_leak_leaves_the_horizon_alone():
    data = series(120).assign(wave=lambda d: np.sin(d.index * np.pi / 6)).eval("y = y + 9 * wave")
    assert rr.compare(data, ["y ~ a + wave", "y ~ y.rolling(3).mean()"]).method.horizon == 5


@pytest.mark.parametrize("option", ["entity", "cluster"])
def test_a_term_for_the_entities_may_go_by_another_name(option):
    data = firms().assign(code=lambda d: d.firm.str[1].astype(int), half=lambda d: d.code % 2)
    assert rr.compare(data, "y ~ a + C(code)", **{option: "firm"}).method.validation == "forward"
    assert rr.compare(data, "y ~ a + C(half)", **{option: "firm"}).method.validation == "groups"


@pytest.mark.parametrize(
    ("first", "step", "is_spared"), [(58, 1, True), (0, 20, True), (1, 1, False)]
)
def test_the_settings_of_an_experiment_are_no_series(first, step, is_spared):
    table = pd.DataFrame({"dose": first + step * np.arange(15), "y": (np.arange(15) + 9.0) ** 2})
    cmp = rr.compare(table, "y ~ dose")
    assert (cmp.best is not None, "series_in_disguise" not in codes(cmp)) == (is_spared,) * 2


def test_an_undated_series_that_holds_up_is_told_its_gain_on_later_rows():
    table = series(200).drop(columns="month")
    cmp, told = (rr.compare(table, "y ~ a + lag(y)", **how) for how in ({}, {"cv": "forward"}))
    gain = 1 - told.table.cv_rmse.iloc[0] / told._result.baselines[0].held_out.rmse
    assert cmp.best is not None
    assert f"holds up, with {percent(gain)} less error than" in message(cmp, "series_in_disguise")


def test_a_strong_finding_on_rows_in_some_hidden_order_stands():
    data = generated(400).eval("rank = y + 4 * c").sort_values("rank").drop(columns="rank")
    data = data.assign(y=data.y + 4 * data.c + 3 * generated(400, 2).c.to_numpy() + 1.5 * data.a)
    cmp = rr.compare(data.assign(y=data.y + np.linspace(0, 25, 400)), "y ~ a")
    assert "autocorrelation" in codes(cmp)
    assert cmp.best.name == "M1"


@pytest.mark.parametrize("spelling", ["%m/%d/%Y", "%d/%m/%Y", "%b-%y"])
def test_months_as_spreadsheets_write_them_are_time(spelling):
    data = series().assign(month=pd.date_range("1996", periods=80, freq="MS"))
    written = data.assign(month=data.month.dt.strftime(spelling))[::-1]
    tables = (rr.compare(each, "y ~ lag(a)").table for each in (data, written))
    pd.testing.assert_frame_equal(*tables)


def test_days_of_one_year_are_not_taken_for_years():
    data = series(365).assign(month=pd.date_range("2021", periods=365).strftime("%b-%d"))
    assert rr.compare(data, "y ~ a").method.time is None


def test_a_clusters_own_level_is_given_no_interval_in_words():
    words = rr.compare(firms(rows=11), "y ~ a + firm").to_markdown(sections=["effects"])
    assert "**firm:** each of its 8 values has a level of its own." in words
    assert words.count("(95% interval") == 1
    assert "F1" not in words
