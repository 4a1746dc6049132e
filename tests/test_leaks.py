import pytest
from support import codes, message

import regreport as rr


def earlier(values):
    return values.shift(1)


def doubled(values):
    return 2 * values


CONTEXT = {"k": 2, "ahead": -1, "earlier": earlier, "doubled": doubled}


@pytest.mark.parametrize(
    "formula",
    [
        "np.log(y) ~ a + y",
        "y ~ a + I(y / a)",
        "y ~ a:np.sqrt(y)",
        "y ~ I(y > 60)",
        "y ~ doubled(y)",
        "y ~ y.apply(doubled)",
        "y ~ y.rank()",
        "y ~ y.diff()",
        "y ~ y.rolling(3).mean()",
        "y ~ y.rolling(3, center=True).mean().shift(1)",
        "y ~ y.groupby(site).transform('mean')",
        "y ~ y.groupby(site).transform(lambda s: s.mean())",
        "y ~ site.map(y.groupby(site).mean())",
        "y ~ lag(y.groupby(site).transform('mean'))",
        "y ~ y.shift(-1)",
        "y ~ lag(y, ahead)",
        "y ~ lag(y, k - 2)",
        "y ~ I(lag(y) + y)",
        "y ~ diff(y)",
        "y.diff() ~ y",
        "I(y / a) ~ y + a",
        "I(y - y.groupby(site).transform('mean')) ~ y",
    ],
)
def test_a_model_that_is_given_its_response_is_ruled_out(data, formula):
    comparison = rr.compare(data, formula, context=CONTEXT)
    assert "response_leak" in codes(comparison)
    assert comparison.best is None


@pytest.mark.parametrize(
    "formula",
    [
        "y ~ lag(y)",
        "y ~ lag(y, k)",
        "y ~ y.shift(periods=k)",
        "y ~ earlier(y)",
        "y ~ doubled(lag(y))",
        "y ~ lag(diff(y))",
        "y ~ lag(y).rolling(3).mean()",
        "y ~ y.rolling(3).mean().shift(1)",
        "y ~ y.rolling(3, closed='left').mean()",
        "y ~ y.rolling(3, center=True).mean().shift(2)",
        "y ~ lag(y.diff())",
        "y ~ y.groupby(site).shift(1)",
        "y ~ y.groupby(site).transform('shift')",
        "y ~ y.groupby(site).transform(lambda s: s.shift().expanding().mean())",
        "y ~ lag(y).fillna(y.mean())",
        "y ~ I(a / np.std(y))",
        "y.diff() ~ lag(y)",
        "y.shift(-1) ~ y",
        "I(y / a) ~ a + b",
        "I(y - a) ~ a + lag(y)",
    ],
)
def test_lags_and_parts_of_a_response_are_no_leak(data, formula):
    assert "response_leak" not in codes(rr.compare(data, formula, context=CONTEXT))


def test_a_function_is_known_by_what_it_is(data):
    assert "response_leak" in codes(rr.compare(data, "y ~ lag(y)", context={"lag": doubled}))
    assert "response_leak" not in codes(rr.compare(data, "y ~ f(y)", context={"f": earlier}))


def test_a_leak_is_no_rival_that_makes_a_cliff(data):
    data = data.head(30).assign(copy=lambda d: d.y + d.c)
    larger = "y ~ a + b + kind + C(site)"
    limits = rr.Thresholds(cliff_r2_drop=0, cliff_error_ratio=1)

    def against(term):
        return rr.compare(data, [f"y ~ {term}", larger], thresholds=limits)

    assert "overfitting_cliff" in codes(against("copy"), "M2")
    assert against("I(y + c)").best.name == "M2"
    assert "`y` from `I(y + c)`" in message(against("I(y + c)"), "response_leak")
