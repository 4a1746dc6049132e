import json

import numpy as np
import pytest
from pytest import approx
from scipy import stats
from statsmodels.stats.sandwich_covariance import cov_cluster
from support import generated, message, stock

import regreport as rr
from regreport.cli import main

pytestmark = pytest.mark.usefixtures("short_blocks")
BOTH = ["firm", "wave"]


def crossed(rows, firms, waves):
    rng = np.random.default_rng(0)
    data = generated(rows)
    data["firm"], data["wave"] = rng.integers(0, firms, rows), rng.integers(0, waves, rows)
    return data.assign(y=data.y + np.sin(data.firm) + np.cos(data.wave) * data.a)


def by_hand(formula, data, weights=None, overlap=1):
    """The fit, and V1 + V2 - V12 with one correction, before any repair."""
    fit, fewest = stock(formula, data, weights), data[BOTH].nunique().min()
    first, second, both = (
        cov_cluster(fit, data.groupby(by).ngroup().to_numpy(), use_correction=False)
        for by in ("firm", "wave", BOTH)
    )
    correction = fewest / (fewest - 1) * (fit.nobs - 1) / fit.df_resid
    return fit, (first + second - overlap * both) * correction


@pytest.mark.parametrize("weights", [None, "w"])
@pytest.mark.parametrize("shape", [(400, 30, 20), (9000, 15, 25), (9000, 2000, 40)])
def test_errors_agree_with_three_sandwiches(shape, weights):
    data = crossed(*shape)
    data.loc[5, "wave"] = np.nan
    cmp = rr.compare(data, ["y ~ a + b", "y ~ a"], cluster=BOTH, weights=weights)
    fit, covariance = by_hand("y ~ a + b", data.dropna(), weights)
    errors, table = np.sqrt(np.diag(covariance)), cmp.coefficients.query("model == 'M1'")
    assert list(table.std_error) == approx(errors)
    assert list(table.p_value) == approx(2 * stats.t.sf(abs(fit.params) / errors, min(shape) - 1))
    assert list(cmp["M1"].results.pvalues) == approx(list(table.p_value))


def test_negative_eigenvalues_become_zero():
    data = crossed(200, 12, 5).assign(twice=lambda d: 2 * d.a)
    raw, one_way = (by_hand("y ~ a + C(wave)", data, overlap=share)[1] for share in (1, 0))
    sizes, directions = np.linalg.eigh(raw)
    assert sizes[0] < -1e-3
    cmp = rr.compare(data, "y ~ a + twice + C(wave)", cluster=BOTH)
    expected = np.sqrt(directions**2 @ np.maximum(sizes, 0) + np.diag(one_way) * (np.diag(raw) < 0))
    assert list(cmp.coefficients.std_error) == approx([*expected, np.nan], nan_ok=True)
    assert message(cmp, "few_clusters").startswith("`wave` has 5 clusters")


def test_a_wholly_negative_covariance_gives_way_to_the_one_way_sum():
    data = crossed(400, 2, 2)
    data["y"] = np.where(data.firm == data.wave, 1, -1) * data.b
    assert by_hand("y ~ 0 + b", data)[1].item() < 0
    cmp = rr.compare(data, "y ~ 0 + b", cluster=BOTH, focus="b")
    one_way = by_hand("y ~ 0 + b", data, overlap=0)[1]
    assert cmp.coefficients.std_error.item() == approx(one_way.item() ** 0.5)
    assert "undefined" not in cmp.verdict


@pytest.mark.parametrize("formula", ["y ~ b", "y ~ b | kind"])
def test_a_negative_variance_does_not_make_noise_significant(formula):
    p_values = []
    for seed in range(60):
        data = crossed(200, 6, 6).assign(y=np.random.default_rng(seed + 2).normal(size=200))
        if by_hand(formula.replace("|", "+"), data)[1][-1, -1] < 0:
            p_values.append(rr.compare(data, formula, cluster=BOTH).coefficients.p_value.iloc[-1])
    assert len(p_values) >= 4
    assert all(p > 0.05 for p in p_values)


def test_the_command_takes_two_and_holds_out_the_first(tmp_path, capsys):
    crossed(400, 30, 20).to_csv(path := tmp_path / "data.csv", index=False)
    options = "--cluster", "firm", "--cluster", "wave", "--format", "json"
    assert main([str(path), "-f", "y ~ a", *options]) == 0
    method = json.loads(capsys.readouterr().out)["method"]
    assert "`firm` and `wave` (30 and 20 clusters)" in method["Standard errors"]
    assert "`firm`" in method["Held out"]


@pytest.mark.parametrize(
    ("cluster", "fault"),
    [
        (["firm", "wave", "site"], "one column, or two different"),
        (["firm", "firm"], "one column, or two different"),
        (["firm", "wav"], "`cluster`.*Did you mean `wave`"),
        (["firm", 3], "name of a column"),
        (["firm", None], "name of a column"),
        (["firm", "one"], "`one` has only one group.*drop `cluster`"),
    ],
)
def test_bad_clusters_are_refused(cluster, fault):
    with pytest.raises(rr.RegreportError, match=fault):
        rr.compare(crossed(90, 9, 5).assign(one=1), "y ~ a", cluster=cluster)


def test_dask_is_refused_by_name():
    parts = pytest.importorskip("dask.dataframe").from_pandas(crossed(90, 9, 5), npartitions=2)
    with pytest.raises(rr.RegreportError, match=r"second column in `cluster`.*Dask"):
        rr.compare(parts, "y ~ a", cluster=BOTH)
