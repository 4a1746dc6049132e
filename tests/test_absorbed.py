"""Effects after a bar, against the same model with dummies, and against stock statsmodels."""

import pickle

import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from pytest import approx
from support import codes, message, refit_errors, rms, stock

import regreport as rr

FIGURES = [
    "n",
    "p",
    "df_resid",
    "r2",
    "adj_r2",
    "r2_uncentered",
    "cv_r2",
    "rmse",
    "cv_rmse",
    "aic",
    "aicc",
    "bic",
]


def panel(seed=0, firms=14, years=6, lone=0, is_split=False):
    """Unbalanced and shuffled. If it is split, its halves share no firm and no year."""
    rng = np.random.default_rng(seed)
    firm, year = np.divmod(np.flatnonzero(rng.random(firms * years) < 0.8), years)
    year = 2000 + year + years * is_split * (firm % 2)
    firm, year = np.r_[firm, firms + np.arange(lone)], np.r_[year, rng.choice(year, lone)]
    level, n = rng.normal(size=firms + lone)[firm], len(firm)
    data = pd.DataFrame(
        {
            "firm": [f"f{each}" for each in firm],
            "year": year,
            "region": rng.choice(["n", "s", "e"], n),
            "trait": level**2,
            "x": level + rng.normal(size=n),
            "z": rng.normal(size=n),
            "w": rng.uniform(0.3, 3, n),
        }
    )
    data["y"] = 30 + data.x + 2 * level + np.sin(year) + rng.normal(size=n)
    return data.sample(frac=1, random_state=seed).reset_index(drop=True)


def both(data, terms, effects, response="y", **options):
    """With the effects absorbed, and as dummies."""
    sets = (":".join(f"C({name})" for name in term.split(":")) for term in effects.split(" + "))
    formulas = f"{response} ~ {terms} | {effects}", f"{response} ~ {' + '.join(sets)} + {terms}"
    return [rr.compare(data, [formula, "y ~ z"], **options) for formula in formulas]


def assert_same_scores(absorbed, dummies, rel=1e-7):
    ours, theirs = (cmp.table.loc["M1", FIGURES].to_dict() for cmp in (absorbed, dummies))
    assert ours == approx(theirs, rel=rel)
    assert absorbed.checks.agrees.all()
    assert codes(absorbed) - {"aliased_terms"} == codes(dummies) - {
        "aliased_terms",
        "undefined_std_errors",
    }


@pytest.mark.parametrize("seed", range(24))
def test_random_panels_agree_with_dummies(seed):
    data = panel(seed, lone=seed % 3, is_split=seed % 4 == 3)
    effects = ["firm", "firm + year", "year + region + firm"][seed // 2 % 3]
    options = {"weights": [None, "w"][seed % 2], "cv": "loo", "cov_type": "nonrobust"}
    absorbed, dummies = both(data, "x + z", effects, **options)
    assert_same_scores(absorbed, dummies)
    for interval in "confidence", "prediction":
        ours, theirs = (cmp["M1"].predict(data, interval) for cmp in (absorbed, dummies))
        assert ours.to_numpy() == approx(theirs.to_numpy())
    for table in "coefficients", "standardized_coefficients", "diagnostics":
        keys = "check" if table == "diagnostics" else "term"
        ours, theirs = (
            getattr(cmp, table).query("model == 'M1'").set_index(keys).select_dtypes(float)
            for cmp in (absorbed, dummies)
        )
        assert ours.to_numpy() == approx(theirs.loc[ours.index].to_numpy(), nan_ok=True)


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("effects", ["firm", "firm + year"])
@pytest.mark.parametrize("options", [{"cv": 4}, {"groups": "firm"}, {"groups": "region"}])
def test_folds_and_groups_agree_with_dummies(seed, effects, options):
    data = panel(seed, lone=seed, is_split=seed == 3)
    options |= {"weights": [None, "w"][seed % 2], "cov_type": "nonrobust"}
    assert_same_scores(*both(data, "x + region", effects, **options), rel=1e-4)


@pytest.mark.parametrize("terms", ["x", "x + lag(y)"])
def test_the_default_method_is_that_of_dummies(terms):
    absorbed, dummies = both(panel(years=48), terms, "firm", time="year", entity="firm")
    assert absorbed.method.validation == "forward"
    assert absorbed.method.reasons == dummies.method.reasons
    assert_same_scores(absorbed, dummies)


def test_held_out_errors_are_those_of_refits():
    data = panel(firms=6, years=8)
    rows = np.arange(len(data))
    splits = [(np.delete(rows, row), [row]) for row in rows]
    errors = refit_errors("y ~ x + firm + C(year)", data, splits, "w")
    table = rr.compare(data, "y ~ x | firm + year", weights="w", cv="loo").table
    assert table.cv_rmse["M1"] == approx(rms(errors, data.w))


def test_rows_that_alone_link_levels_or_move_a_term_agree_with_dummies():
    data = panel(is_split=True)
    data.loc[len(data)] = ["f0", 2008, "n", 0.0, 1.0, 0.5, 1.0, 31.0]
    data.loc[3, "region"] = "lone"
    assert_same_scores(*both(data, "x + region", "firm + year", cv="loo", cov_type="nonrobust"))


@pytest.mark.parametrize("options", [{"cv": "loo"}, {"cv": 3}, {"groups": "firm"}])
@pytest.mark.parametrize("effects", ["firm", "firm + year"])
def test_swallowed_terms_help_with_unseen_levels_as_they_do_beside_dummies(effects, options):
    data = panel(lone=4).assign(area=lambda d: d.firm.str[-1] > "3", one=1.0)
    fits = both(
        data, "x + trait + area + one", effects, weights="w", cov_type="nonrobust", **options
    )
    assert_same_scores(*fits, rel=1e-4)


def test_a_log_response_is_scored_in_the_original_units():
    assert_same_scores(*both(panel(), "x", "firm", "np.log(y)", cv="loo", cov_type="nonrobust"))


@pytest.mark.parametrize("value", [3e4, 3e9])
def test_an_outlier_is_held_out_exactly(value):
    data = panel()
    data.loc[0, "z"] = value
    miss = data.y[0] - stock("y ~ x + z + firm", data[1:]).predict(data[:1])[0]
    table = rr.compare(data, "y ~ x + z | firm", cv="loo", missing=[]).table
    assert table.cv_rmse["M1"] == approx(abs(miss) / len(data) ** 0.5, rel=1e-3)


@pytest.mark.parametrize("cov_type", ["nonrobust", "HC0", "HC1", "HC2", "HC3"])
def test_coefficients_and_results_are_those_of_statsmodels(cov_type):
    data = panel()
    theirs = stock("y ~ x + z + firm + C(year)", data, "w", cov_type=cov_type)
    cmp = rr.compare(data, "y ~ x + z | firm + year", weights="w", cov_type=cov_type)
    ours, results, terms = cmp.coefficients, cmp["M1"].results, ["x", "z"]
    assert list(ours.term) == terms
    for column, name in ("estimate", "params"), ("std_error", "bse"), ("p_value", "pvalues"):
        assert list(ours[column]) == approx(list(getattr(theirs, name)[terms]))
        assert list(getattr(results, name)) == approx(list(ours[column]))
    assert list(results.resid) == approx(list(theirs.resid))
    assert [results.aic, results.bic] == approx([theirs.aic, theirs.bic])
    with pytest.raises(rr.RegreportError, match="would be wrong"):
        results.get_robustcov_results("HC3")
    within = 1 - theirs.ssr / stock("y ~ firm + C(year)", data, "w").ssr
    assert [cmp.table.r2_within["M1"], results.rsquared] == approx([within, within])


@pytest.mark.parametrize("effects", ["region:year", "region^year", "C(year):region + year"])
def test_an_interaction_has_a_level_for_each_combination(effects):
    data = panel(firms=30).query("region != 'n' or year != 2001")
    theirs = stock("y ~ x + cell", data.assign(cell=data.region + data.year.astype(str)))
    cmp = rr.compare(data, f"y ~ x | {effects}", cv="loo")
    assert list(cmp.table.loc["M1", ["r2", "df_resid"]]) == approx(
        [theirs.rsquared, theirs.df_resid]
    )
    assert list(cmp["M1"].predict(data)) == approx(list(theirs.fittedvalues))
    with pytest.raises(rr.RegreportError, match="no fitted rows link its levels"):
        cmp["M1"].predict(data[:1].assign(region="n", year=2001))


def test_a_term_that_the_effects_swallow_is_aliased():
    data = panel().assign(age=lambda d: 1e6 + d.year - d.trait)
    cmp = rr.compare(data, ["y ~ trait + age + x | firm + year", "y ~ x | firm + year"])
    assert message(cmp, "aliased_terms") == (
        "The fixed effects or earlier columns already determine `trait` and `age`."
    )
    first, second, *slopes = cmp.coefficients.estimate
    assert np.isnan([first, second]).all()
    assert slopes == approx([stock("y ~ x + firm + C(year)", data).params.x] * 2)


def test_nested_tests_are_those_of_dummies():
    data, options = panel(), {"cv": "loo", "cov_type": "nonrobust"}
    formulas = ["y ~ x", "y ~ 1 | firm", "y ~ x | firm", "y ~ x | year", "y ~ x + z | firm + year"]
    as_terms = [f.replace("|", "+").replace("year", "C(year)") for f in formulas]
    ours, theirs = (rr.compare(data, each, **options).nested_tests for each in (formulas, as_terms))
    assert len(ours) == 5
    pd.testing.assert_frame_equal(ours, theirs)


def test_effects_contain_the_terms_that_they_determine():
    data, formulas = panel(), ["y ~ x + trait", "y ~ x | firm"]
    tests = rr.compare(data, formulas, cov_type="nonrobust").nested_tests
    theirs = stock("y ~ x + firm", data).compare_f_test(stock(formulas[0], data))
    assert [*tests.f, *tests.p_value, *tests.df] == approx(theirs)


@pytest.mark.parametrize(
    ("smaller", "larger"),
    [
        ("| area", "| firm"),
        ("| firm", "+ z + firm"),
        ("+ C(firm)", "+ z | firm"),
        ("| firm + area", "| firm + year"),
    ],
)
def test_nesting_is_seen_however_effects_are_written(smaller, larger):
    data = panel().assign(area=lambda d: d.firm.str[-1] > "3", year=lambda d: d.year.astype(str))
    formulas = [f"y ~ x {smaller}", f"y ~ x {larger}"]
    cmp = rr.compare(data, formulas, cov_type="nonrobust")
    small, large = (
        stock(f.replace("| firm + area", "+ firm").replace("|", "+"), data) for f in formulas
    )
    assert list(cmp.nested_tests.f) == approx([large.compare_f_test(small)[0]])
    assert "firm`" not in message(cmp, "useless_terms")


def test_subsets_take_effects_in_always():
    formulas = rr.subsets("y", ["x", "z"], always=["| firm + year"])
    table = rr.compare(panel(), formulas).table
    assert "y ~ x + z | firm + year" in list(table.formula)


def test_a_journal_table_says_yes_where_effects_are_listed_as_dummies():
    table = rr.compare(
        panel(), ["y ~ x | firm + year", "y ~ x + C(year) | firm"]
    ).regression_table()
    [line] = (line for line in table.to_markdown().splitlines() if "year fixed effects" in line)
    assert line.count("Yes") == 2


def test_a_journal_table_says_if_a_hidden_dummy_repeats_other_terms():
    cmp = rr.compare(panel(), ["y ~ x + firm", "y ~ I(firm == 'f3') + firm"])
    assert 'In "M2" some terms repeat others' in cmp.regression_table().to_markdown()


def test_a_robust_test_needs_the_same_effects():
    data, formulas = panel(), ["y ~ x", "y ~ x | firm", "y ~ x + z | firm"]
    tests = rr.compare(data, formulas, cov_type="HC1").nested_tests
    theirs = stock("y ~ x + z + firm", data, cov_type="HC1")
    assert list(tests.p_value) == approx([np.nan, theirs.pvalues.z], nan_ok=True)


@pytest.mark.parametrize("formula", ["y ~ 1 | firm", "y ~ x + region | firm", "y ~ . | firm"])
def test_every_format_is_written_and_names_no_level(formula, tmp_path):
    cmp = rr.compare(panel(firms=40)[["y", "x", "region", "firm"]], formula)
    assert cmp.best
    for text in cmp.to_html(), cmp.to_markdown(), cmp.to_json(), repr(cmp), cmp._repr_html_():
        assert formula in text.replace("\\", "")
        assert "f17" not in text.replace("#", " ").split()


def test_the_effects_span_the_intercept():
    data = panel()
    cmp = rr.compare(data, ["y ~ x | firm", "y ~ 0 + x | firm"], intercept="both")
    assert list(cmp.table.r2) == approx([stock("y ~ x + firm", data).rsquared] * 2)


def test_a_model_predicts_after_pickling_and_refuses_an_unseen_firm():
    data = panel()
    model = pickle.loads(pickle.dumps(rr.compare(data, "y ~ x | firm + year")["M1"]))
    assert list(model.predict(data)) == approx(
        list(stock("y ~ x + firm + C(year)", data).fittedvalues)
    )
    with pytest.raises(rr.RegreportError, match="never saw 'new' in `firm`"):
        model.predict(data.assign(firm="new"))
    with pytest.raises(rr.RegreportError, match="own `predict`"):
        model.results.predict(data)


@pytest.mark.parametrize(
    ("formula", "words"),
    [
        ("y ~ x | row", "Like an identifier"),
        ("y ~ x | firm:year", "Like an identifier"),
        ("y ~ x | z", r"a measurement .* write `C\(z\)`"),
        ("y ~ x | frim", "Did you mean `firm`"),
        ("y ~ x + (1 | firm)", "no random effects"),
        ("y ~ x | firm | z ~ w", "no random effects or instruments"),
        ("y ~ x |", "not followed by fixed effects"),
        ("y ~ x | firm[z]", "no varying slopes"),
        ("y ~ x | .", "Name each column"),
    ],
)
def test_bad_effects_are_refused_with_the_fix(formula, words):
    with pytest.raises(rr.RegreportError, match=words):
        rr.compare(panel().reset_index(names="row"), formula)


def test_effects_that_determine_the_response_fit_perfectly():
    cmp = rr.compare(panel(), "trait ~ x | firm")
    assert "perfect_fit" in codes(cmp)
    assert cmp.checks.agrees.all()
    assert np.isnan(cmp.table.r2_within["M1"])


def test_only_the_largest_set_may_have_any_number_of_levels():
    rows = np.arange(30_000)
    data = pd.DataFrame({"a": rows // 3, "b": rows % 6000, "x": np.sin(rows), "y": np.cos(rows)})
    assert rr.compare(data, "y ~ x | a", time=False, entity=False).table.p["M1"] == 10_000
    with pytest.raises(rr.RegreportError, match="6,000 levels in `b`"):
        rr.compare(data, "y ~ x | a + b")


def test_dask_is_refused_by_name():
    with pytest.raises(rr.RegreportError, match="Dask"):
        rr.compare(dd.from_pandas(panel(), 2), "y ~ x | firm")


@pytest.mark.parametrize(
    ("effects", "cluster", "counted"),
    [
        ("firm", "firm", 3),
        ("firm + year", "firm", 8),
        ("firm + year", "region", 21),
        ("firm + year", "pair", 8),
    ],
)
def test_clustered_errors_leave_nested_effects_out_of_the_count(effects, cluster, counted):
    data = panel().assign(pair=lambda d: d.firm.str[1:].astype(int) // 2)
    formula = f"y ~ x + z + {effects.replace('year', 'C(year)')}"
    groups = {"groups": data[cluster].factorize()[0]}
    theirs = stock(formula, data, cov_type="cluster", cov_kwds=groups)
    cmp = rr.compare(data, f"y ~ x + z | {effects}", cluster=cluster)
    ratio = (theirs.df_resid / (len(data) - counted)) ** 0.5
    assert list(cmp.coefficients.std_error) == approx(list(theirs.bse[["x", "z"]] * ratio))
    assert "as fixest does" in cmp.to_markdown()


def test_a_focus_and_a_journal_table_name_the_effects():
    data, formulas = panel(), ["y ~ x", "y ~ x | firm", "y ~ x | firm + year"]
    cmp = rr.compare(data, formulas, focus="x", cluster="firm")
    assert "firm fixed effects" in cmp.verdict
    lines = cmp.regression_table().to_markdown().splitlines()
    rows = {
        cells[0]: cells[1:]
        for line in lines
        if (cells := [c.strip() for c in line.split("|")[1:-1]])
    }
    assert rows["firm fixed effects"] == ["No", "Yes", "Yes"]
    assert rows["year fixed effects"] == ["No", "No", "Yes"]
    within = 1 - stock("y ~ x + firm", data).ssr / stock("y ~ firm", data).ssr
    assert rows["Within R²"][:2] == ["–", f"{within:.3f}"]


UNAIDED = "but it does not clearly beat its fixed effects alone."


def shops(seed, slope=0.0):
    """Each has a level of its own, and only `x0` can matter besides."""
    rng, shop = np.random.default_rng(seed), np.repeat(np.arange(20), 6)
    data = pd.DataFrame(rng.normal(size=(120, 12))).add_prefix("x")
    y = 30 + 3 * rng.normal(size=20)[shop] + slope * data.x0 + rng.normal(size=120)
    return data.assign(y=y, shop=shop).sample(frac=1, random_state=0)


def test_the_verdict_says_when_only_the_effects_predict():
    data, rows = shops(0), np.arange(120)
    splits = [(np.delete(rows, row), [row]) for row in rows]
    with_terms, alone = (
        1 - rms(refit_errors(formula, data, splits)) ** 2 / data.y.var(ddof=0)
        for formula in ("y ~ x0 + C(shop)", "y ~ C(shop)")
    )
    assert rr.compare(data, "y ~ x0 | shop").verdict.startswith(
        f'Use "M1", {UNAIDED} Its held-out R² is {with_terms:.3f}, and the fixed effects reach '
        f"{alone:.3f} with no other term."
    )


@pytest.mark.parametrize("options", [{}, {"cv": 5}, {"weights": "w"}])
@pytest.mark.parametrize("slope", [0, 1])
def test_terms_are_tested_against_the_effects_alone(slope, options):
    data = shops(1, slope).assign(w=lambda d: 1 + d.x5**2)
    cmp = rr.compare(data, ["y ~ x0 | shop", "np.log(y) ~ x0 + x1 | shop", "y ~ x0"], **options)
    assert cmp.best.name in ("M1", "M2")
    assert (UNAIDED in cmp.verdict) == (slope == 0)


def test_effects_with_no_terms_are_plainly_recommended():
    assert rr.compare(shops(0), ["y ~ 1 | shop", "y ~ x0 | shop"]).verdict.startswith('Use "M1".')


def test_the_luckiest_of_many_useless_terms_is_seldom_taken_to_help():
    formulas = [f"y ~ x{at} | shop" for at in range(12)]
    fooled = sum(UNAIDED not in rr.compare(shops(seed), formulas).verdict for seed in range(40))
    assert fooled <= 4  # 2 are expected, and 18 with no allowance for the search
