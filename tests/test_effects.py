"""`model.effects`, `model.importance` and standardised coefficients, against stock statsmodels."""

import itertools
import re

import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from patsy import build_design_matrices, dmatrix
from pytest import approx
from support import firms, generated, series, stock

import regreport as rr
from regreport.result.explaining.steps import round_step

FIGURES = ["estimate", "conf_low", "conf_high"]


def effects(data, formula, **options):
    return rr.compare(data, formula, **options)["M1"].effects


def shares(data, formula, **options):
    return rr.compare(data, formula, **options)["M1"].importance.set_index("input").r2.to_dict()


def brute_force(fitted, formula, data, name, low, high):
    coding = dmatrix(formula.partition("~")[2], data).design_info
    before, after = (
        np.mean(build_design_matrices([coding], data.assign(**{name: value}))[0], axis=0)
        for value in (low, high)
    )
    test = fitted.t_test(after - before)
    return [test.effect[0], *test.conf_int()[0]]


@pytest.mark.parametrize(
    "formula",
    [
        "y ~ a + b + kind + flag",
        "y ~ a * kind + bs(b, df=4) + np.log(w)",
        "np.log(y) ~ (a + b + flag) ** 2 + I(a ** 2)",
        "y ~ kind * C(size) * a",
        "y ~ 0 + kind + kind:a",
        "y ~ 0 + a + a:b",
        "y ~ a + I(a * b) + I(c / w):kind + w",
        "y ~ C(kind, Treatment('oak')) * center(a) + C(size, Sum)",
        "y ~ a + I(a > 7) + bs(b, df=3):flag",
        "y ~ I(a > 7) + I(kind == 'fir') + b",
        "y ~ b + I(a * (kind == 'fir'))",
    ],
)
@pytest.mark.parametrize("options", [{}, {"weights": "w", "cov_type": "HC1"}])
def test_an_effect_is_the_mean_change_in_stock_predictions(formula, options):
    data = generated(300)
    options = {"cov_type": "nonrobust"} | options
    table, fitted = effects(data, formula, **options), stock(formula, data, **options)
    used = {name for name in data if name != "y" and name in formula.replace("flag", " flag ")}
    assert {*table.input} <= used
    assert {*table.input} >= used - {"a", "b", "c", "w"}
    for name, low, high, *figures in table.itertuples(index=False):
        assert figures == approx(brute_force(fitted, formula, data, name, low, high), abs=1e-9)


def test_a_category_has_a_row_for_each_level_against_its_reference(data):
    table = effects(data, "y ~ C(kind, Treatment('fir'))")
    assert table[["input", "low", "high"]].to_numpy().tolist() == [
        ["kind", "fir", "elm"],
        ["kind", "fir", "oak"],
    ]
    assert list(table) == ["input", "low", "high", *FIGURES]


def test_the_most_important_input_comes_first(data):
    model = rr.compare(data, "y ~ c + b + kind + a")["M1"]
    assert (
        list(model.effects.input.unique()) == list(model.importance.input) == [*"a", "kind", *"bc"]
    )


def test_two_yes_or_no_inputs_have_their_interaction_as_a_number(data):
    data = data.assign(post=(data.b > 0) * 1)
    found = effects(data, "y ~ flag * post + a", cov_type="nonrobust").set_index("input")
    fitted, name = stock("y ~ flag * post + a", data), "flag[T.True]:post"
    expected = [fitted.params[name], *fitted.conf_int().loc[name]]
    assert list(found.loc[found.index.str.contains(":"), FIGURES].iloc[0]) == approx(expected)


@pytest.mark.parametrize("terms", ["b + lag(b) + lag(b, 2)", "b + b.shift() + b.shift(2)"])
def test_a_distributed_lag_has_an_effect_now_and_in_total(terms):
    cmp = rr.compare(series(), f"y ~ a + {terms}")
    found, slopes = cmp["M1"].effects.set_index("input"), cmp.coefficients.estimate[2:]
    step = found.high["b"] - found.low["b"]
    assert found.estimate["b"] == approx(slopes.sum() * step)
    assert found.estimate["b (now)"] == approx(slopes.iloc[0] * step)


@pytest.mark.parametrize("past", ["lag(y)", "shifted", "average"])
def test_no_total_is_claimed_where_the_outcome_carries_over(past):
    data = series(120).assign(y=lambda d: d.y + 3 * d.b + 5 * d.b.shift().fillna(0))
    data = data.assign(shifted=data.y.shift(), average=data.y.shift().rolling(3).mean())
    cmp = rr.compare(data, f"y ~ b + lag(b) + {past}")
    data["before"] = data.b.shift()
    slopes = stock(f"y ~ b + before + {past.replace('lag(y)', 'shifted')}", data).params
    found = cmp["M1"].effects.set_index("input").loc["b"]
    assert found.estimate == approx((slopes.b + slopes.before) * (found.high - found.low))
    page = cmp.to_markdown(model="M1", sections=["effects"])
    assert f"With its lags, it goes with {found.estimate:#.3g} higher y before any carry" in page
    assert ", with its lags, before carry-over" in page
    assert "in total" not in page + cmp["M1"]._repr_html_()
    assert "Nothing carries over through earlier y." in cmp.to_html(model="M1")


def test_a_number_with_two_values_has_its_rows_counted(data):
    data = data.assign(promo=1 * (data.b > 1.5), a=data.a.mask(data.index % 3 == 0))
    no, yes = data.dropna().promo.value_counts().sort_index()
    page = rr.compare(data, "y ~ a + promo").to_markdown(model="M1", sections=["effects"])
    assert f"1 ({yes} rows) rather than 0 ({no} rows) goes with" in page
    assert re.search(rf"\| promo +\| 0 to 1 .*\| +{yes} \|", page)


def test_text_in_a_term_is_not_taken_for_code(data):
    data = data.assign(kind=data.kind.replace("fir", "n/a"))
    assert {*effects(data, "y ~ I(a * (kind == 'n/a'))").input} == {"a", "kind"}


@pytest.mark.parametrize("term", ["diff(a)", "I(a - lag(a))", "I(b / w)"])
def test_a_change_or_a_ratio_is_moved_as_a_whole(term):
    cmp = rr.compare(series(), f"y ~ {term}")
    ((name, low, high, estimate, *_),) = cmp["M1"].effects.to_numpy()
    assert (name, high - low) == (term, approx(1))
    assert estimate == approx(cmp.coefficients.estimate[1])


def test_a_square_or_product_in_a_column_of_its_own_moves_with_its_parts(data):
    data = data.assign(post=1 * (data.b > 0), flag=1 * data.flag)
    made = data.assign(square=(data.a**2 / 100).astype("float32"), both=data.post * data.flag)
    by_hand = rr.compare(made, "y ~ square + a + post + flag + both")["M1"]
    written = rr.compare(data, "y ~ a + I(a ** 2) + post * flag")["M1"]
    pd.testing.assert_frame_equal(by_hand.effects, written.effects, rtol=1e-4)
    pd.testing.assert_frame_equal(by_hand.importance, written.importance, rtol=1e-4)


@pytest.mark.parametrize("effects_as", ["| firm + month", "+ firm + C(month)"])
def test_fixed_effects_leave_only_the_difference_in_differences(effects_as):
    data = firms().assign(
        treated=lambda d: 1 * (d.firm > "F4"), post=lambda d: 1 * (d.month.dt.year > 1800)
    )
    cmp = rr.compare(data, f"y ~ treated:post {effects_as}")
    found = cmp["M1"].effects.set_index("input").estimate
    assert found[["treated", "post"]].isna().all()
    assert found.iloc[-1] == approx(cmp.coefficients.estimate.iloc[-1])
    assert not re.search(r"\*\*(post|treated):", cmp.to_markdown(model="M1", sections=["effects"]))


def test_a_trend_and_a_season_are_two_inputs():
    data = series(120)
    cmp = rr.compare(data, "y ~ month + C(month.dt.month)")
    found, slopes = cmp["M1"].effects, cmp.coefficients.set_index("term").estimate
    trend = found[found.input == "month"].iloc[0]
    assert (trend.high - trend.low).days == 1826
    assert trend.estimate == approx(1826 * slopes["month"])
    assert list(found.estimate[found.input == "month.dt.month"]) == approx(list(slopes[1:12]))


def test_waves_of_one_part_of_a_date_move_together():
    data = series(120)
    waves = "y ~ np.sin({0} / 1.91) + np.cos({0} / 1.91)"
    found = effects(data, waves.format("month.dt.month"), time=False)
    plain = effects(data.assign(m=data.month.dt.month), waves.format("m"), time=False)
    assert found.iloc[0, 1:].tolist() == approx(plain.iloc[0, 1:].tolist())


def test_what_rests_on_other_rows_is_an_input_of_its_own(data):
    cmp = rr.compare(data, "y ~ a.rank()")
    name, low, high, estimate, *_ = cmp["M1"].effects.iloc[0]
    assert (name, high - low) == ("a.rank()", 50)
    assert estimate == approx(50 * cmp.coefficients.estimate[1])


def test_what_cannot_be_told_apart_has_no_effect(data):
    found = effects(data.assign(twice=2 * data.a), "y ~ a + twice + b")
    assert found.set_index("input").estimate.isna().to_dict() == {
        "a": True,
        "twice": True,
        "b": False,
    }


def test_fixed_effects_give_the_figures_of_their_dummies():
    data = firms()
    absorbed, dummies = (
        rr.compare(data, formula, cov_type="nonrobust")["M1"]
        for formula in ("y ~ a * b | firm", "y ~ a * b + firm")
    )
    pd.testing.assert_frame_equal(absorbed.importance, dummies.importance)
    expected = dummies.effects[dummies.effects.input != "firm"]
    assert absorbed.effects[FIGURES].to_numpy() == approx(expected[FIGURES].to_numpy())


def test_a_large_category_has_the_effects_of_its_dummies():
    data = generated(2000).assign(shop=np.arange(2000) % 250)
    cmp = rr.compare(data, "y ~ a + C(shop)", entity=False)
    found, fitted = cmp["M1"].effects, stock("y ~ a + C(shop)", data)
    assert list(found.estimate[found.input == "shop"]) == approx(list(fitted.params[1:-1]))
    assert cmp["M1"].importance.r2.sum() == approx(fitted.rsquared)


def test_dask_gives_the_same():
    data, formula = generated(400), "y ~ a * kind + center(b) + I(b * c)"
    spread, local = (rr.compare(d, formula)["M1"] for d in (dd.from_pandas(data, 3), data))
    pd.testing.assert_frame_equal(spread.effects, local.effects)
    pd.testing.assert_frame_equal(spread.importance, local.importance)


def test_a_model_with_no_input_has_empty_tables(data):
    model = rr.compare(data, "y ~ 1")["M1"]
    assert (model.effects.shape, model.importance.shape) == ((0, 6), (0, 2))


@pytest.mark.parametrize("seed", range(60))
def test_a_step_is_round_and_inside_the_range(seed):
    rng = np.random.default_rng(seed)
    scale, rows = 10.0 ** rng.integers(-6, 7), rng.choice([5, 40, 30_000])
    values = (rng.choice([0, -3, 1000]) + rng.lognormal(0, rng.uniform(0.1, 2), rows)) * scale
    values = values.round() if scale >= 10 and seed % 2 else values
    step, (first, third) = round_step(values, is_time=False), np.quantile(values, [0.25, 0.75])
    assert values.min() <= step.low < step.high <= values.max()
    assert step.high - step.low == approx(step.size, rel=1e-6)
    assert f"{step.size:e}"[:8] in ("1.000000", "2.000000", "5.000000")
    assert 0.39 < step.size / (third - first) < 1.65


@pytest.mark.parametrize(
    ("values", "ends"),
    [
        ([0] * 95 + [400, 450, 500, 600, 700], (0, 500)),
        ([0] * 99 + [1], (0, 1)),
        ([3, 17] * 5, (3, 17)),
        ([1, 2, 2, 2, 2, 2, 3, 3, 4], (2, 3)),
        (range(1900, 2011), (1930, 1980)),
    ],
)
def test_steps_of_awkward_amounts(values, ends):
    assert round_step(np.array(values, float), is_time=False)[:2] == ends


def shapley(terms, data, weights=None):
    """`terms` maps each term to the inputs that it uses."""
    names = sorted(set().union(*terms.values()))
    worth = {}
    for size in range(len(names) + 1):
        for some in map(frozenset, itertools.combinations(names, size)):
            chosen = [term for term, inputs in terms.items() if some >= {*inputs}]
            worth[some] = stock(" + ".join(["y ~ 1", *chosen]), data, weights).rsquared
    orders = list(itertools.permutations(names))

    def gain(order, name):
        before = frozenset(order[: order.index(name)])
        return worth[before | {name}] - worth[before]

    return {name: np.mean([gain(order, name) for order in orders]) for name in names}


@pytest.mark.parametrize("weights", [None, "w"])
@pytest.mark.filterwarnings("ignore:.*rank.deficient")
def test_importance_is_the_mean_gain_over_all_orders(data, weights):
    data = data.assign(c=data.c + data.a / 3, firs=1.0 * (data.kind == "fir"))
    terms = {
        "a": ["a"],
        "I(a ** 2)": ["a"],
        "kind": ["kind"],
        "firs": ["firs"],
        "a:kind": ["a", "kind"],
        "I(b * c)": ["b", "c"],
        "c": ["c"],
    }
    found = shares(data, "y ~ " + " + ".join(terms), weights=weights)
    assert found == approx(shapley(terms, data, weights), abs=1e-7)


@pytest.mark.parametrize("inputs", [12, 20])
def test_many_inputs_share_out_r2_alike_every_time(inputs):
    rng = np.random.default_rng(0)
    x = np.linalg.qr(np.c_[np.ones(200), rng.normal(size=(200, inputs))])[0][:, 1:]
    data = pd.DataFrame(x).add_prefix("x").assign(y=x @ np.arange(inputs) + rng.normal(size=200))
    alone = {name: data.y.corr(data[name]) ** 2 for name in data if name != "y"}
    assert shares(data, "y ~ .") == approx(alone)  # as they are orthogonal
    data["x0"] += data.x5
    assert shares(data, "y ~ .") == shares(data, "y ~ .")
    assert sum(shares(data, "y ~ .").values()) == approx(sum(alone.values()))


@pytest.mark.parametrize("formula", ["y ~ 0 + a + b", "y ~ 0 + kind + a", "y ~ a | site + kind"])
def test_shares_sum_to_r2(data, formula):
    cmp = rr.compare(data, formula)
    assert cmp["M1"].importance.r2.sum() == approx(cmp.table.r2["M1"])


@pytest.mark.parametrize(
    "terms",
    ["a * w", "a * w * c", "a + I(a ** 2) + np.power(a, 3) + b", "a + w + I(a * w)", "a * fir"],
)
def test_standardised_coefficients_are_those_of_standardised_inputs(data, terms):
    data = data.assign(fir=1.0 * (data.kind == "fir"))[["y", "a", "b", "c", "w", "fir"]]
    found = rr.compare(data, f"y ~ {terms}", cov_type="HC1").standardized_coefficients
    fitted = stock(f"y ~ {terms}", (data - data.mean()) / data.std(ddof=0), cov_type="HC1")
    assert list(found.estimate) == approx(list(fitted.params[1:]))
    assert list(found.std_error) == approx(list(fitted.bse[1:]))
    assert list(found.p_value) == approx(list(fitted.pvalues[1:]))


def test_a_category_in_an_interaction_is_standardised_as_its_dummy_would_be(data):
    coded, numeric = (
        rr.compare(each, "y ~ flag * np.log(a)").standardized_coefficients.estimate
        for each in (data, data.assign(flag=1.0 * data.flag))
    )
    assert list(coded) == approx(list(numeric))


def test_unrelated_predictors_are_not_inflated_without_an_intercept(data):
    data = data.assign(a=data.a + 100, w=data.w + 50)
    with_one, without = (
        rr.compare(data, formula).diagnostics.query("check.str.startswith('vif')").statistic
        for formula in ("y ~ a + w", "y ~ 0 + a + w")
    )
    assert list(without) == approx(list(with_one))


def test_dates_need_not_fit_in_nanoseconds():
    days = np.datetime64("1600-01-01", "s") + np.arange(60) * np.timedelta64(100, "D")
    table = generated(60).assign(built=days, y=lambda d: d.c + np.arange(60))
    (effect,) = rr.compare(table, "y ~ built")["M1"].effects.itertuples()
    slope = np.polyfit(100 * np.arange(60), table.y, 1)[0]
    assert effect.estimate == approx(slope * (effect.high - effect.low).days)
