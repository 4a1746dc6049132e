import numpy as np
import pytest
from pytest import approx
from support import codes, generated, stock

import regreport as rr

pytestmark = pytest.mark.usefixtures("short_blocks")


def both_ways(kind, data, column="site"):
    if kind == "cluster":
        return {"cluster": column}, {"cov_type": kind, "cov_kwds": {"groups": data[column]}}
    return {"cov_type": kind}, {"cov_type": kind}


@pytest.mark.parametrize("weights", [None, "w"])
@pytest.mark.parametrize("rows", [70, 9000])
@pytest.mark.parametrize("kind", ["HC0", "HC1", "HC2", "HC3", "cluster"])
def test_errors_and_nested_tests_agree_with_statsmodels(kind, rows, weights):
    data = generated(rows)
    data.loc[[3, 40], "b"] = np.nan
    ours, theirs = both_ways(kind, data.dropna())
    cmp = rr.compare(data, ["y ~ a + b + c + kind", "y ~ 0 + a + b"], weights=weights, **ours)
    expected = stock("y ~ a + b + c + kind", data.dropna(), weights, **theirs)
    table = cmp.coefficients.query("model == 'M1'")
    assert list(table.std_error) == approx(list(expected.bse))
    assert list(table.conf_low) == approx(list(expected.conf_int()[0]))
    assert list(cmp["M1"].results.pvalues) == approx(list(expected.pvalues))
    wald = expected.f_test(np.eye(6)[[0, 1, 2, 5]])
    assert cmp.nested_tests.loc[0, ["f", "p_value"]].tolist() == approx([wald.fvalue, wald.pvalue])
    for text in cmp.to_json(), str(cmp), cmp._repr_html_(), cmp.to_markdown(sections=[]):
        assert kind in text


@pytest.mark.parametrize("groups", [None, "site"])
def test_many_small_clusters_across_blocks(groups):
    data = generated(9000)
    data["pair"] = np.random.default_rng(0).integers(0, 4000, 9000)
    ours, theirs = both_ways("cluster", data, "pair")
    table = rr.compare(data, "y ~ a + kind", groups=groups, **ours).coefficients
    assert list(table.std_error) == approx(list(stock("y ~ a + kind", data, **theirs).bse))


@pytest.mark.parametrize("kind", ["HC2", "HC3"])
def test_only_errors_that_rest_on_a_lone_row_are_undefined(data, kind):
    data.loc[0, "kind"] = "yew"
    cmp = rr.compare(data, ["y ~ a + kind", "y ~ a"], cov_type=kind)
    errors = cmp.coefficients.query("model == 'M1'").set_index("term").std_error
    assert errors.dropna().to_dict() == approx(
        stock("y ~ a + kind", data[1:], cov_type=kind).bse.to_dict()
    )
    assert list(cmp["M1"].results.bse) == approx(list(errors), nan_ok=True)
    assert "undefined_std_errors" in codes(cmp, "M1")
    assert cmp.nested_tests.f.isna().all()


def test_more_terms_than_clusters_have_no_test(data):
    cmp = rr.compare(data, ["y ~ 1", "y ~ a + b + c + w"], cluster="kind")
    assert cmp.nested_tests.f.isna().all()
    assert "few_clusters" in codes(cmp)


def test_rows_of_weight_zero_do_not_count(data):
    data.loc[:9, "w"] = 0
    cmp = rr.compare(data, "y ~ a", weights="w")
    assert list(cmp.coefficients.std_error) == approx(list(stock("y ~ a", data[10:], "w").bse))
    assert dict(cmp.dropped.to_numpy()) == {"w is zero": 10}


def test_a_saturated_model_has_results_but_no_errors(data):
    results = rr.compare(data[:3], "y ~ a + b", cluster="site")["M1"].results
    assert list(results.fittedvalues) == approx(list(data.y[:3]))
    assert results.bse.isna().all()


def test_cluster_labels_may_be_of_mixed_types(data):
    mixed = data.assign(
        site=data.site.astype(object).where(data.site > 0, "none").astype("category")
    )
    errors = [rr.compare(d, "y ~ a", cluster="site").coefficients.std_error for d in (data, mixed)]
    assert list(errors[0]) == approx(list(errors[1]))
