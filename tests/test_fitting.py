from dataclasses import replace
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from statsmodels.regression.linear_model import RegressionResults
from statsmodels.stats.anova import anova_lm
from support import codes, figures, generated, message, rms, stock

import regreport as rr
from regreport.scoring import engine

FORMULAS = [
    "y ~ 1",
    "y ~ a",
    "y ~ 0 + a + b",
    "y ~ 0 + kind + a",
    "y ~ a * kind + np.log(w) + flag",
]


@pytest.mark.parametrize("weights", [None, "w"])
@pytest.mark.parametrize(("rows", "given"), [(60, "the rows themselves"), (41_000, "a QR factor")])
def test_every_figure_agrees_with_stock_statsmodels(rows, given, weights):
    data = generated(rows)
    cmp = rr.compare(data, FORMULAS, weights=weights, cov_type="nonrobust")
    assert given in cmp.to_json()
    for name, formula in zip(cmp, FORMULAS, strict=True):
        theirs, ours, check = (
            stock(formula, data, weights),
            cmp.table.loc[name],
            cmp.checks.loc[name],
        )
        r2, k = 1 - theirs.ssr / theirs.centered_tss, len(theirs.params) + 1
        assert ours[["r2", "adj_r2", "r2_uncentered", "aic", "bic", "aicc"]].tolist() == approx(
            [
                r2,
                1 - (1 - r2) * (rows - 1) / theirs.df_resid,
                1 - theirs.ssr / theirs.uncentered_tss,
                theirs.aic,
                theirs.bic,
                theirs.aic + 2 * k * (k + 1) / (rows - k - 1),
            ],
            rel=1e-10,
        )
        assert (ours.intercept, ours.p) == (theirs.k_constant, theirs.df_model)
        assert check.agrees
        assert check.statsmodels_adj_r2 == approx(theirs.rsquared_adj)
        table = cmp.coefficients.query("model == @name").iloc[:, 2:]
        expected = np.c_[
            theirs.params, theirs.bse, theirs.tvalues, theirs.pvalues, theirs.conf_int()
        ]
        assert table.to_numpy() == approx(expected)


def test_an_ill_conditioned_polynomial_matches_exact_arithmetic():
    x = np.arange(200, 230)
    y = np.random.default_rng(0).integers(0, 1000, 30)
    powers = [
        [Fraction(int(v)) ** k for k in range(6)] + [Fraction(int(t))]
        for v, t in zip(x, y, strict=True)
    ]
    system = [[sum(row[i] * row[j] for row in powers) for j in range(7)] for i in range(6)]
    for i in range(6):
        system[i] = [value / system[i][i] for value in system[i]]
        for j in set(range(6)) - {i}:
            system[j] = [v - system[j][i] * p for v, p in zip(system[j], system[i], strict=True)]
    cmp = rr.compare(pd.DataFrame({"x": x, "y": y}), "y ~ poly(x, 5, raw=True)")
    exact = [float(row[-1]) for row in system]
    assert list(cmp.coefficients.estimate) == approx(exact, rel=1e-6)
    assert list(cmp["M1"].results.params) == approx(exact, rel=1e-6)
    assert cmp.checks.agrees.all()


@pytest.mark.parametrize(
    ("right", "aliased", "has_constant"),
    [
        ("a + I(1.8 * a + 32) + b", ["I(1.8 * a + 32)"], True),
        ("start + end + I(end - start)", ["I(end - start)"], True),
        ("start + end + b", ["b"], True),
        ("tenth + a", ["tenth"], True),
        ("only + a", ["only[x]"], True),
        ("0 + a + I(2 * a)", ["I(2 * a)"], False),
        ("0 + start + I(3 * start) + c", ["I(3 * start)"], False),
        ("0 + a + tenth", [], True),
        ("0 + start + share + I(1 - share) + tenth", ["tenth"], True),
    ],
)
def test_aliasing_and_implicit_constants(data, right, aliased, has_constant):
    start = 1.7e9 + 1e6 * data.a
    data = data.assign(start=start, end=start + data.b, tenth=0.1, only="x", share=data.w / 3)
    cmp = rr.compare(data, f"y ~ {right}")
    table = cmp.coefficients
    assert list(table.term[table.estimate.isna()]) == aliased
    assert all(f"`{name}`" in message(cmp, "aliased_terms") for name in aliased)
    assert cmp.table.intercept.item() == has_constant
    assert cmp.checks.agrees.all()
    assert cmp["M1"].results.ssr == approx(len(data) * cmp.table.rmse.item() ** 2)


@pytest.mark.parametrize("formula", ["y ~ a + b", "y ~ 0 + a"])
class TestTheCrossCheckCanFail:
    def fails(self, data, formula):
        cmp = rr.compare(data, formula)
        return "cross_check_failed" in codes(cmp) and not cmp.checks.agrees.any() and not cmp.best

    def test_not_when_both_are_right(self, data, formula):
        assert not self.fails(data, formula)

    def test_when_our_solve_is_wrong(self, data, formula, monkeypatch):
        def wrong(*arguments, solve=engine.solve):
            solution = solve(*arguments)
            return replace(solution, coordinates=solution.coordinates * 1.001)

        monkeypatch.setattr(engine, "solve", wrong)
        assert self.fails(data, formula)

    def test_when_the_statsmodels_fit_is_wrong(self, data, formula, monkeypatch):
        def wrong(self, model, params, *rest, start=RegressionResults.__init__, **settings):
            start(self, model, params * 1.001, *rest, **settings)

        monkeypatch.setattr(RegressionResults, "__init__", wrong)
        assert self.fails(data, formula)

    @pytest.mark.parametrize("figure", ["rsquared", "rsquared_adj", "centered_tss"])
    def test_when_one_statsmodels_figure_is_wrong(self, data, formula, figure, monkeypatch):
        monkeypatch.setattr(RegressionResults, figure, 0.5)
        assert self.fails(data, formula)


def test_nested_tests_pair_each_model_with_the_largest_inside_it(data):
    formulas = {
        "mean": "y ~ 1",
        "origin": "y ~ 0 + a",
        "a": "y ~ I(2 * a)",
        "kind": "y ~ 0 + kind",
        "both": "y ~ a + C(kind, Sum)",
        "again": "y ~ kind + a",
        "other": "b ~ a + kind + c",
    }
    tests = rr.compare(data, formulas).nested_tests
    assert list(tests.smaller + " < " + tests.larger) == [
        *["mean < a", "origin < a", "mean < kind"],
        *["a < both", "kind < both", "a < again", "kind < again"],
    ]
    for test in tests.itertuples():
        theirs = anova_lm(stock(formulas[test.smaller], data), stock(formulas[test.larger], data))
        assert [test.df, test.f, test.p_value] == approx(
            theirs.loc[1, ["df_diff", "F", "Pr(>F)"]].tolist()
        )


@pytest.mark.parametrize("options", [{}, {"cv": 4}, {"cluster": "site"}, {"cov_type": "HC3"}])
def test_candidates_with_little_in_common_get_the_figures_they_get_alone(options):
    rng = np.random.default_rng(0)
    data = generated(150).join(pd.DataFrame(rng.normal(size=(150, 110))).add_prefix("v"))
    formulas = ["y ~ a + v7 + v100", *(f"y ~ v{at}" for at in range(110))]
    together = rr.compare(data, formulas, **options)
    for at in 0, 1, 60, 110:
        alone = figures(data, formulas[at], **options)
        assert together.table.iloc[at, 2:-1].tolist() == approx(
            alone.iloc[2:-1].tolist(), nan_ok=True
        )
    pair = rr.compare(data, [formulas[0], "y ~ v7", "y ~ v100"], **options).nested_tests
    assert list(together.nested_tests.smaller) == ["M9", "M102"]
    assert list(together.nested_tests.f) == approx(list(pair.f))


def test_standardized_coefficients_are_those_of_standardized_columns(data):
    scores = data[["y", "a", "b"]].apply(lambda column: (column - column.mean()) / column.std())
    ours = rr.compare(data, "y ~ a + b").standardized_coefficients
    theirs = stock("y ~ a + b", scores)
    assert ours[["estimate", "std_error"]].to_numpy() == approx(
        np.c_[theirs.params, theirs.bse][1:]
    )


def test_near_collinearity_hides_no_nesting_and_blocks_no_prediction(data):
    data["nearly"] = data.a - data.b + 1e-10 * data.c
    cmp = rr.compare(data, ["y ~ a + b + nearly + w + I(2 * w)", "y ~ nearly + w"])
    assert list(cmp.nested_tests.smaller) == ["M2"]
    assert rms(data.y - cmp["M1"].predict(data)) == approx(cmp.table.rmse["M1"], rel=1e-4)
