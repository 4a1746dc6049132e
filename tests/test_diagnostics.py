import numpy as np
import pytest
from pytest import approx
from statsmodels.regression.linear_model import OLS
from statsmodels.stats import diagnostic, stattools
from statsmodels.stats.outliers_influence import variance_inflation_factor
from support import codes, generated, message, stock

import regreport as rr

pytestmark = pytest.mark.usefixtures("short_blocks")


def diagnostics(data, formula, **options):
    return rr.compare(data, formula, **options).diagnostics.set_index("check")


@pytest.mark.parametrize("options", [{}, {"cv": 3}])
@pytest.mark.parametrize("rows", [80, 9000])
def test_values_agree_with_statsmodels(rows, options):
    data = generated(rows)
    ours, fit = diagnostics(data, "y ~ a + w + flag", **options), stock("y ~ a + w + flag", data)
    reset = diagnostic.linear_reset(fit, power=3, use_f=True)
    expected = {
        "breusch_pagan": diagnostic.het_breuschpagan(fit.resid, fit.model.exog)[:2],
        "reset": (reset.fvalue, reset.pvalue),
        "jarque_bera": stattools.jarque_bera(fit.resid)[:2],
        "durbin_watson": [stattools.durbin_watson(fit.resid)],
        "cooks_distance": [fit.get_influence().cooks_distance[0].max()],
        "vif: a": [variance_inflation_factor(fit.model.exog, 2)],
    }
    for check, values in expected.items():
        assert ours.loc[check, ["statistic", "p_value"]].tolist()[: len(values)] == approx(
            list(values)
        )


@pytest.mark.parametrize(("formula", "weights"), [("y ~ a + b", "w"), ("y ~ 0 + a + b", None)])
def test_weighted_and_constant_free_models(data, formula, weights):
    ours, fit = diagnostics(data, formula, weights=weights).statistic, stock(formula, data, weights)
    root = np.sqrt(data.w) if weights else 1
    columns, whitened = fit.model.wexog, OLS(fit.model.wendog, fit.model.wexog).fit()
    curved = np.c_[columns, root * fit.fittedvalues**2, root * fit.fittedvalues**3]
    assert ours["reset"] == approx(OLS(fit.model.wendog, curved).fit().compare_f_test(whitened)[0])
    with_constant = np.c_[np.ones(len(data)), columns]
    assert ours["breusch_pagan"] == approx(
        diagnostic.het_breuschpagan(fit.wresid, with_constant)[0]
    )
    assert ours["jarque_bera"] == approx(stattools.jarque_bera(fit.wresid)[0])
    assert ours["cooks_distance"] == approx(whitened.get_influence().cooks_distance[0].max())


def test_generalised_vif_is_a_ratio_of_determinants(data):
    data["a"] += 3 * (data.kind == "oak")
    correlation = np.corrcoef(stock("y ~ kind + a + b", data).model.exog[:, 1:].T)
    parts = np.linalg.det(correlation[:2, :2]) * np.linalg.det(correlation[2:, 2:])
    for right in "kind + a + b", "C(kind, Sum) + a + b", "0 + kind + a + b":
        found = diagnostics(data, f"y ~ {right}").statistic.filter(like="kind").item()
        assert found == approx(parts / np.linalg.det(correlation))


def test_reset_is_undefined_where_no_curve_is_possible(data):
    assert np.isnan(diagnostics(data, "y ~ kind").statistic["reset"])


FAULTS = {
    "heteroskedasticity": lambda d: d.a + d.c * d.a,
    "nonlinearity": lambda d: d.a**2 + d.c,
    "autocorrelation": lambda d: d.a + d.c.rolling(3, min_periods=1).sum(),
    "non_normal_residuals": lambda d: d.a + d.c**2,
}


@pytest.mark.parametrize("code", FAULTS)
def test_a_material_fault_is_flagged_and_a_slight_one_is_not(code):
    data = generated(60_000)
    assert code in codes(rr.compare(data[:400].assign(y=FAULTS[code]), "y ~ a"))
    noise = FAULTS[code](data).std() * {"nonlinearity": 2}.get(code, 1.5) * data.b
    slight = rr.compare(data.assign(y=FAULTS[code](data) + noise), "y ~ a")
    assert slight.diagnostics.p_value.min() < 1e-4
    assert code not in codes(slight)


def test_influential_rows_are_named_by_their_labels():
    data = generated(5000).rename(index="order {}".format)
    data.loc["order 4500", ["a", "y"]] = 200, 900
    assert "row order 4500 " in message(rr.compare(data, "y ~ a", cv=5), "influential_rows")


def test_collinearity_spares_a_term_and_its_own_square(data):
    cmp = rr.compare(
        data.assign(twin=data.a + data.c / 9), ["y ~ a + twin + b", "y ~ a + I(a ** 2)"]
    )
    assert "`a` and `twin`" in message(cmp, "collinearity")
    assert "collinearity" not in codes(cmp, "M2")


def test_only_a_clear_change_of_sign_is_a_flip(data):
    data["b"] -= 2 * (data.kind == "fir")
    data["y"] = 2 * data.b + 20 * (data.kind == "fir") + data.c
    assert "`b` is −" in message(rr.compare(data, ["y ~ b", "y ~ b + kind"]), "sign_flip")
    assert "sign_flip" not in codes(rr.compare(data, ["y ~ a + w", "y ~ a + w + kind + b"]))


@pytest.mark.parametrize(
    ("formulas", "flip"),
    [
        (["y ~ b", "np.log(y) ~ b + kind"], 'With `b`, `y` goes down in "M1" and up in "M2".'),
        (["y ~ b", "I(-y) ~ b + kind"], 'With `b`, `y` goes down in "M1" and up in "M2".'),
        (["y ~ b + kind", "y ~ I(-b)"], 'With `b`, `y` goes up in "M1" and down in "M2".'),
        (["y ~ b", "I(-y) ~ b"], ""),
        (["y ~ b", "y ~ I(-b)"], ""),
        (["y ~ b", "other ~ b + kind"], ""),
    ],
)
def test_a_flip_is_one_of_direction_whatever_the_scales(data, formulas, flip):
    data["b"] -= 2 * (data.kind == "fir")
    data["y"] = data["other"] = 50 + 2 * data.b + 20 * (data.kind == "fir") + data.c
    assert message(rr.compare(data, formulas), "sign_flip") == flip


def test_a_well_specified_model_seldom_shows_a_warning():
    runs = (rr.compare(generated(100, seed), "y ~ a + b + kind").flags for seed in range(100))
    assert sum((flags.severity != "note").any() for flags in runs) < 10
