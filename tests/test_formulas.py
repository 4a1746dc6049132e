import random

import numpy as np
import patsy
import pytest
from pytest import approx
from support import figures, generated, stock

import regreport as rr

AS_IN_STATSMODELS = (
    """
1; a; 0 + a; a - 1; -1 + a; a + 0 + b; 0 + a + 1; a + b - b; (a + b) - (b + c); a + a
kind; 0 + kind; a + kind + flag; 0 + flag + kind; kind:flag; 0 + kind:flag; kind * C(size)
a:kind; 0 + a:kind; kind + a:kind; kind / a; (kind + flag) / a; a * b * kind; a:kind:flag
flag + kind:flag; (a + b + kind) ** 2; (a + b + c + w) ** 3 - a:b; (a + b):(c + kind)
np.log(a) + np.sqrt(w); I(a**2) + I( a*b ); I(a > 5); (a > 5); (kind == "elm"); I(a * 1e-3)
Q("a") + Q('b'):kind; a // 3; np.where(a > 5, b, 0); np.maximum(a - 5, 0); abs(b); I(flag * a)
C(size); C(size * 2); C(w.round()); C(a > 5); C(kind, Sum); C(kind, Sum(omit=0)); C(kind, Helmert)
C(kind, Diff); C(size, Poly); C(kind, Treatment("oak")); C(kind, Treatment(reference='fir'))
C(kind, Treatment(1)); C(kind, levels=["oak", "elm", "fir"]); 0 + C(kind, Sum); a * C(kind, Sum)
C(kind, [[1, 0], [2, 1], [0, 4]]); center(a) * b; standardize(a); scale(a, ddof=1)
I(center(a) ** 2); bs(a, df=5); bs(a, knots=[5, 8], degree=2):kind
cr(a, df=4, constraints="center")
0 + cr(a, df=4); 0 + cc(a, df=4); a.rolling(3).mean(); a.diff(); I(a - a.mean())
a + (b - 1); a + (0 + b); (a - 1) * b; (a - 1) + b; 0 + a + (1 + b); a - (1 + b); a - 1 - 0
I(size & 1); I(site + 1 | 1); size.map(str); C((site // 4).map(str)); np.array([3, 1, 2])[site % 3]
center(bs(a, df=4)); scale(cr(a, df=4, constraints="center")); bs(a, df=3); bs(a, df=4, degree=1)
0 + bs(a, df=6, include_intercept=True, lower_bound=0); cc(a, df=3, constraints="center")
0 + cr(a, knots=[5, 8], upper_bound=11); 0 + cr(a, df=4, lower_bound=4)
cr(a, df=3, constraints=[[1, 0, 0, 0, 0], [0, 1, 0, 0, 1]]); 0 + te(cr(a, df=3), cc(w, df=2))
te(cr(a, df=3), cr(w, df=3), constraints="center"); bs(a, knots=np.quantile(a, [0.3, 0.6]))
a.groupby(kind).transform("mean"); kind.isin(["oak", "elm"]); I(size.astype(str) == "2")
""".strip()
    .replace("\n", ";")
    .split(";")
)


@pytest.mark.parametrize("right", AS_IN_STATSMODELS)
def test_meaning_and_names_are_those_of_statsmodels(data, right):
    formula = f"y ~ {right}"
    theirs, cmp = stock(formula, data), rr.compare(data, formula, cov_type="nonrobust")
    ours = cmp.coefficients
    assert list(ours.term) == list(theirs.params.index)
    assert list(ours.estimate) == approx(list(theirs.params))
    assert list(ours.std_error) == approx(list(theirs.bse))
    assert cmp.checks.own_adj_r2.item() == approx(theirs.rsquared_adj)


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        ("log(a) + sqrt(w) + exp(b)", "np.log(a) + np.sqrt(w) + np.exp(b)"),
        ("poly(a, 3)", "a + I(a ** 2) + I(a ** 3)"),
        ("poly(a, 2, raw=True)", "a + I(a ** 2)"),
        ("(a + b + c) ^ 2", "(a + b + c) ** 2"),
        ("a %in% kind", "kind / a"),
        ("`a` + log(`w`)", "a + np.log(w)"),
        ("a.map(lambda v: v ** 0.5)", "np.sqrt(a)"),
        ("lag(a)", "a.shift(1)"),
        ("a +\n  np.log(\nw)", "a + np.log(w)"),
        (". - site - size", "a + b + c + kind + flag + w"),
    ],
)
def test_further_spellings(data, ours, theirs):
    assert figures(data, f"y ~ {ours}").r2 == approx(stock(f"y ~ {theirs}", data).rsquared)


def test_the_dot_leaves_out_columns_that_options_use(data):
    cmp = rr.compare(data[["y", "a", "w", "site"]], "np.log(y) ~ .", weights="w", cluster="site")
    assert list(cmp.coefficients.term) == ["Intercept", "a"]


def test_an_interaction_is_one_term_in_either_order(data):
    terms = rr.compare(data, ["y ~ a:b + b:a", "y ~ b:a"]).coefficients.term
    assert list(terms) == ["Intercept", "a:b"] * 2


@pytest.mark.parametrize(
    "name",
    ["x y", "for", "b-c", "m² (µ)", "µg", "I", "np", "1999", "p.q", "it's", "a)b", "x~y", "."],
)
def test_any_column_name(data, name):
    expected = stock("y ~ a + np.log(a) + I(b ** 2)", data).rsquared
    data = data.rename(columns={"a": name})
    for written in f"`{name}`", f"Q({name!r})":
        assert figures(data, f"y ~ {written} + np.log({written}) + I(b ** 2)").r2 == approx(
            expected
        )


@pytest.mark.parametrize("name", ["Solar.R", "µg", "größe"])
def test_names_that_need_no_quotes(data, name):
    expected = stock("y ~ a + np.log(a)", data).rsquared
    assert figures(data.rename(columns={"a": name}), f"y ~ {name} + log({name})").r2 == approx(
        expected
    )


def test_labels_that_are_not_text(data):
    expected = stock("y ~ a", data).rsquared
    assert figures(data.rename(columns={"a": 2020}), "y ~ `2020`").r2 == approx(expected)


def test_column_names_are_never_run(data):
    ran = []
    data = data[["y", "a", "b"]].set_axis(["y", "ran.append(1)", "` + ran.append(2) + `"], axis=1)
    assert figures(data, "y ~ .", context={"ran": ran}).p == 2
    assert not ran


def test_the_callers_names(data):
    def capped(values, at):
        return np.minimum(values, at)

    cap, knots, worth, C, scale = 7, np.array([5, 8]), {"oak": 1, "elm": 3, "fir": 4}, 1.0, 3  # noqa: F841
    right = "capped(w, cap) + bs(a, knots=knots) + kind.map(worth) + C(size) + scale(b)"
    expected = (
        "y ~ w + bs(a, knots=[5, 8]) + kind.map({'oak': 1, 'elm': 3, 'fir': 4}) + C(size) + b"
    )
    assert rr.compare(data, f"y ~ {right}").table.r2.item() == approx(
        stock(expected, data).rsquared
    )
    with pytest.raises(rr.RegreportError, match="capped"):
        rr.compare(data, "y ~ capped(a, 7)", context={})


@pytest.mark.parametrize(
    "right", ["old", "I(a + old)", "np.maximum(a, short)", "I(a * frame.b)", "I(a * d[0])"]
)
def test_outside_data_never_stands_in_for_a_column(data, right):
    context = {"old": data.b.to_numpy(), "short": data.b[5:], "frame": data, "d": {0: data.b}}
    with pytest.raises(rr.RegreportError, match=r"`(old|short|frame|d)`"):
        rr.compare(data, f"y ~ {right}", context=context)


@pytest.mark.parametrize(
    ("formula", "advice"),
    [
        ("y ~ a + a**2", "I(a ** 2)"),
        ("y ~ a^3", "I(a ** 3)"),
        ("y ~ a*a", "I(a ** 2)"),
        ("y ~ a + a:a", "I(a ** 2)"),
        ("y ~ a**0.5", "I(a ** 0.5)"),
        ("y ~ np.log(a)**2", "I(np.log(a) ** 2)"),
        ("y ~ I(size^2)", "I(size ** 2)"),
        ("y / 1000 ~ a", "I(y / 1000)"),
        ("y ~ a / 10", "inside I()"),
        ("y ~ knid", "Did you mean `kind`?"),
        ("y ~ np.log(A)", "Did you mean `a`?"),
        ("y ~ . - sight", "Did you mean `site`?"),
        ("y ~ centre(a)", "Did you mean `center`?"),
        ("y ~ factor(size)", "Did you mean `C`?"),
        ("y ~ (1 + a) * b", "the number 1"),
        ("y ~ np.lg(a)", "no attribute 'lg'"),
        ("y ~ poly(size, 3)", "distinct values"),
        ("y ~ bs(a)", "df or knots"),
        ("y ~ a * -b", "syntax error"),
        pytest.param("y ~ " + "(" * 2000 + "a" + ")" * 2000, "too deeply", id="deep"),
        ("y ~ a b", "backticks"),
        ("y ~ a +", "syntax error"),
        ("y ~ (a + b", "syntax error"),
        ("y ~ np.log(a", "syntax error"),
        ("y ~ a)", "syntax error"),
        ("y ~ ()", "syntax error"),
        ("y ~ `a", "syntax error"),
        ("~ a", "no response"),
        ("", "no response"),
        ("y ~", "predictors"),
        ("y ~ a ~ b", "one ~"),
        ("y ~ 0", "neither predictors nor an intercept"),
        ("y ~ a | site | b", "fixed effects alone"),
        ("y ~ a.mean()", "one value for each row"),
        ("y ~ a.sort_values()", "another order"),
        ("y ~ np.log(kind)", "`kind` holds text"),
        ("kind ~ a", "not one column of numbers"),
        ("I(y * 0) ~ a", "constant"),
        ("y ~ 0 + I(a * 0)", "only columns of zeros"),
        ("y ~ C(kind, Treatment('ash'))", "'elm', 'fir', 'oak'"),
        ("y ~ C(kind, levels=['oak', 'elm'])", "leave out 'fir'"),
    ],
)
def test_a_bad_formula_is_named_with_its_fix(data, formula, advice):
    with pytest.raises(rr.RegreportError) as raised:
        rr.compare(data, {"Good": "y ~ a", "Bad": formula})
    assert str(raised.value).startswith('Model "Bad" ')
    assert advice in str(raised.value)


def test_a_name_that_reads_as_an_operation_is_not_guessed():
    data = generated(20).assign(**{"a-b": np.arange(20.0)})
    with pytest.raises(rr.RegreportError, match="backticks"):
        rr.compare(data, "y ~ a-b")


def random_terms(rng, depth):
    if not depth or rng.random() < 0.25:
        return rng.choice(["a", "b", "kind", "flag", "C(size, Sum)", "np.log( w )", "0", "1"])
    left, right = (random_terms(rng, depth - 1) for _ in range(2))
    text = f"{left} {rng.choice('+++--*:/')} {right}"
    return rng.choice([text, text, f"({text})", f"({text})", f"({text}) ** 2"])


def test_random_formulas_get_the_columns_that_patsy_gives(data):
    rng, expected = random.Random(0), {}
    for right in (random_terms(rng, 3) for _ in range(400)):
        try:
            names = patsy.dmatrix(right, data).design_info.column_names
        except patsy.PatsyError:
            names = []
        expected[f"y ~ {right}"] = names
    agreed = 0
    for formula, names in expected.items():
        try:
            assert list(rr.compare(data, formula).coefficients.term) == names, formula
            agreed += 1
        except rr.RegreportError as error:
            assert not names or "lose a power" in str(error) or "number 0" in str(error), formula  # noqa: PT017
    assert agreed > 80


@pytest.mark.parametrize(
    ("given", "shown"),
    [
        ("y ~ 0 + a", "y ~ a"),
        ("y~a-1+b", "y~a+b"),
        ("y ~ a + -1 ", "y ~ a"),
        ("y ~ -1 + I(a - 1)", "y ~ I(a - 1)"),
        ("y ~ (a - 1) + b", "y ~ (a - 1) + b + 1"),
    ],
)
def test_a_forced_intercept_shows_in_the_formula(data, given, shown):
    assert rr.compare(data, given)["M1"].results.model.k_constant == 0
    assert rr.compare(data, given, intercept=True)["M1"].formula == shown
