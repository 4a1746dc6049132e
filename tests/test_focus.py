import json
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from support import message, series, stock

import regreport as rr
from regreport.cli import main
from regreport.scoring.engine import Engine
from regreport.wording import number

LADDER = {"Raw": "y ~ x", "Held": "y ~ x + z", "More": "y ~ x + z + n0"}


@pytest.fixture
def data():
    """`x` goes with a higher `y` until `z` is held fixed, and then with a lower one."""
    rng = np.random.default_rng(3)
    names = ["z", "e", "u", *(f"n{at}" for at in range(8))]
    data = pd.DataFrame(rng.normal(size=(200, len(names))), columns=names)
    data["treated"], data["post"] = rng.integers(0, 2, (2, 200))
    data["arm"], data["kind"] = np.where(data.treated, "new", "base"), np.resize([*"abc"], 200)
    return data.eval("x = z + u").eval("y = 30 - x + 4 * z + 3 * treated * post + 2 * e")


def estimate(formula, data, term="x"):
    return number(stock(formula, data).params[term])


def compare(data, formulas, focus="x"):
    return rr.compare(data, formulas, focus=focus, cov_type="nonrobust")


def test_a_ladder_is_told_in_the_order_given(data):
    raw, held, more = (estimate(formula, data) for formula in LADDER.values())
    assert compare(data, LADDER).verdict == (
        f"The coefficient of x changes sign across the 3 models, ranging from {max(held, more)} "
        f"to {raw}. It is the difference in y that goes with an increase of 1 in x. "
        'Its 95% interval is above zero in "Raw" and below zero in "Held" and "More". '
        f'From "Raw" to "Held", adding z flips its sign, from {raw} to {held}. '
        "Standard errors are classical (nonrobust). "
        "These are associations: they do not show that one thing causes another."
    )
    backwards = compare(data, dict(reversed(LADDER.items()))).verdict
    assert f'"Held" to "Raw", removing z flips its sign, from {held} to {raw}.' in backwards


@pytest.mark.parametrize(
    ("focus", "others", "sides", "finding"),
    [
        ("x", ["z"], [-1], 'in "M1", clearly negative.'),
        ("x", ["z", "z + n0"], [-1, -1], "clearly negative in both models, at −1.08."),
        ("z", ["1", "x", "n0"], [1, 1, 1], "clearly positive in all 3 models, from"),
        ("x", ["u", "z", "z + n1"], [1, -1, -1], "changes sign"),
        ("n1", ["1", "n0", "n2"], [0, 0, 0], "not clearly different from zero in any of the 3"),
        ("I(z + n4)", ["1", "z + x + e"], [1, 0], "clearly positive in 1 of the 2 models"),
    ],
)
def test_the_headline_follows_the_intervals(data, focus, others, sides, finding):
    formulas = [f"y ~ {focus} + {other}" for other in others]
    cmp, fits = compare(data, formulas, focus), [stock(formula, data) for formula in formulas]
    expected = np.array([[fit.params[focus], *fit.conf_int().loc[focus]] for fit in fits])
    assert list(np.sign(expected[:, 1:]).mean(axis=1)) == sides
    assert finding in cmp.verdict
    rows = pd.DataFrame(json.loads(cmp.to_json())["focus"])
    assert rows[["estimate", "conf_low", "conf_high"]].to_numpy() == approx(expected)


@pytest.mark.parametrize(("factor", "is_told"), [(0.99, True), (1.01, False)])
def test_a_change_of_size_is_told_past_the_threshold(data, factor, is_told):
    formulas = ["y ~ z", "y ~ z + x"]
    before, after = (stock(formula, data).params["z"] for formula in formulas)
    limits = rr.Thresholds(focus_change=factor * (after / before - 1))
    verdict = rr.compare(data, formulas, focus="z", thresholds=limits).verdict
    assert (f"adding x takes it from {number(before)} to {number(after)}." in verdict) == is_told
    assert (f"to the next is {number(after - before)}." in verdict) != is_told


def test_estimates_that_mean_something_else_stay_out_of_the_range(data):
    formulas = {
        "Crossed": "y ~ x * post",
        "Held": "y ~ x + z",
        "Centred": "y ~ center(x) + z + n0",
        "Logged": "np.log(y) ~ x",
        "Without": "y ~ z",
        "Dropped": "y ~ z + u + x",
        "Kept": "y ~ x + z + u",
        "Exact": "y ~ x + z + e + treated:post",
    }
    verdict = compare(data, formulas).verdict
    assert verdict.startswith("The coefficient of x for y is clearly negative in both comparable")
    assert f'for log y, it is {estimate("np.log(y) ~ x", data)} in "Logged"' in verdict
    assert 'In "Crossed", x stands beside x × post' in verdict
    assert (
        '"Without", where the term is absent; "Dropped" and "Kept", where it cannot be told apart '
        'from other terms; "Exact", where the fit is exact'
    ) in verdict


def test_other_terms_that_repeat_each_other_do_not_matter(data):
    assert f"is {estimate('y ~ x + z', data)} in" in compare(data, "y ~ x + z + I(2 * z)").verdict


def test_a_lag_is_a_control_and_not_a_curve(data):
    assert "negative in both models" in compare(data, ["y ~ x + z", "y ~ x + z + lag(x)"]).verdict


def test_a_focus_that_never_stands_alone_says_so(data):
    verdict = compare(data, "y ~ x + I(x ** 2)").verdict
    assert verdict.startswith("The coefficient of x, beside x², is")
    assert "only a part of the link" in verdict


def test_a_focus_that_is_always_aliased_has_no_figure(data):
    cmp = compare(data, "y ~ treated + arm", "treated")
    assert cmp.verdict.startswith("The coefficient of treated has no usable estimate")
    assert "half of the misses" not in cmp.to_markdown(sections=["verdict", "charts"])


@pytest.mark.parametrize("focus", ["treated:post", "post:treated"])
def test_a_difference_in_differences(data, focus):
    formulas = ["y ~ treated * post", "y ~ C(post) * C(treated) + x + z"]
    verdict = compare(data, formulas, focus).verdict
    assert verdict.startswith(
        "The coefficient of treated × post is clearly positive in both models"
    )
    assert estimate("y ~ treated * post + x + z", data, "treated:post") in verdict


def test_a_category_keeps_its_direction(data):
    verdict = compare(data, ["y ~ arm", "y ~ C(arm, Treatment('new'))"], "arm").verdict
    size = estimate("y ~ arm", data, "arm[T.new]")
    assert verdict.startswith(f'The coefficient of arm (new rather than base) is {size} in "M1"')
    assert f'coded as arm (base rather than new), it is −{size} in "M2"' in verdict


def test_logs_are_also_told_in_percent(data):
    formula = "np.log(y) ~ np.log(w)"
    data["w"] = np.exp(data.z)
    share = number(100 * (1.1 ** stock(formula, data).params.iloc[1] - 1))
    cmp = compare(data, formula, "np.log(w)")
    verdict = json.loads(cmp.to_json(labels={"y": "pay", "w": "size"}))["verdict"]
    assert f"in log size, or +{share}% in pay for 10% more size." in verdict


def test_several_terms_each_get_a_finding_and_a_chart(data, tmp_path):
    cmp = compare(data, LADDER, ["x", "z"])
    assert "; that of z is clearly positive in both comparable models" in cmp.verdict
    cmp.save(tmp_path / "r.md")
    assert len(list(tmp_path.glob("r-specifications*.svg"))) == 2
    assert cmp.plot("specifications").axes[1].get_xlim() == (-0.5, 1.5)


def test_a_search_is_told_by_term(data):
    noise = [more for size in range(8) for more in combinations(data.columns[3:10], size)]
    without = [" + ".join(["y ~ x", *more]) for more in noise]
    cmp = compare(data, [*without, *(f"{formula} + z" for formula in without)])
    sizes = cmp.coefficients.query("term == 'x'").estimate.to_numpy()
    drop = number(sizes[:128].mean() - sizes[128:].mean())
    assert f"z lowers it by {drop} on average and flips its sign in 128 of 128 pairs" in cmp.verdict
    assert len(cmp.verdict) < 650
    dots = [line for line in cmp.plot("specifications").axes[0].lines if line.get_marker() == "o"]
    assert dots[0].get_ydata() == approx(np.sort(sizes))


def test_the_chart_draws_the_intervals_and_the_terms(data):
    (axes,) = compare(data, LADDER).plot("specifications").axes
    ends = [stock(formula, data).conf_int().loc["x"] for formula in LADDER.values()]
    assert axes.lines[1].get_ydata().reshape(3, 3)[:, :2] == approx(np.array(ends))
    assert [text.get_text() for text in axes.texts][-5:] == ["z", "n0", *LADDER]
    assert [set(line.get_xdata()) for line in axes.lines[-3::2]] == [{1, 2}, {2}]
    with pytest.raises(rr.RegreportError, match="needs a `focus`"):
        rr.compare(data, LADDER).plot("specifications")


def test_every_format_speaks_with_one_voice(data):
    report = compare(data, LADDER).report(labels={"x": "tax", "z": "wealth"}, units={"y": "$"})
    pages = report.to_html(), report.to_markdown()
    for text in *pages, report.to_text(), report._repr_html_(), report.to_json():
        words = " ".join(text.replace(r"\$", "$").split())
        assert f"adding wealth flips its sign, from ${estimate('y ~ x', data)} to −$" in words
        assert "Recommended" not in words
    for page in pages:
        assert "How large is the coefficient of tax?" in page
        assert page.index("model by model") < page.index("How far off")
        assert " says" not in page.split("For the analyst")[0]


def test_doubtful_intervals_are_owned_up_to(data):
    verdict = rr.compare(data, LADDER, focus="x", cluster="kind").verdict
    assert "Some intervals may be too narrow (few clusters)." in verdict


def test_linked_errors_take_the_word_clearly_from_the_headline():
    undated = series().drop(columns="month")
    assert (
        'in "M1", apparently positive, but that rests on intervals that may be too narrow '
        "(looks like a series and linked errors). "
    ) in rr.compare(undated, "y ~ a", focus="a").verdict
    assert "clearly positive. " in rr.compare(undated, "y ~ a", focus="a", cv="forward").verdict


@pytest.mark.parametrize("treated", [1, 3, 20])
@pytest.mark.parametrize("effects", ["| state + year", "+ C(state) + C(year)"])
def test_a_coefficient_that_few_clusters_bear_on_is_not_clear(treated, effects):
    state, year = np.divmod(np.arange(400), 8)
    table = pd.DataFrame({"state": state, "year": year, "t": 1.0 * (state < treated) * (year > 3)})
    table["y"] = 3 * table.t + np.random.default_rng(0).normal(size=400)
    cmp = rr.compare(table, f"y ~ t {effects}", focus="t", cluster="state")
    shares = (stock("t ~ C(state) + C(year)", table).resid ** 2).groupby(state).sum()
    effective = shares.sum() ** 2 / (shares**2).sum()
    told = f"rests on about {effective:.0f} of the 50 clusters" in message(cmp, "few_clusters")
    assert (told, "clearly positive" not in cmp.verdict) == (treated < 5,) * 2


@pytest.mark.parametrize(
    ("focus", "fault"),
    [
        ("tretaed", "`tretaed`, a term that no usable candidate has. Did you mean `treated`"),
        ("y", "no usable candidate has"),
        ("x", r"`np.exp\(x\)`"),
        ("kind", "one coefficient, and `kind` has 2"),
        ("bs(z, df=4)", "one coefficient.*has 4"),
        ("", "no usable candidate has"),
        (3, "must be a term"),
    ],
)
def test_a_bad_focus_is_refused_before_fitting(data, monkeypatch, focus, fault):
    monkeypatch.delattr(Engine, "__init__")
    with pytest.raises(rr.RegreportError, match=fault):
        compare(data, "y ~ treated + np.exp(x) + kind + bs(z, df=4)", focus)


def test_dask_gives_the_same_verdict(data):
    parts = pytest.importorskip("dask.dataframe").from_pandas(data, npartitions=3)
    assert compare(parts, LADDER).verdict == compare(data, LADDER).verdict


def test_the_command_takes_several(data, tmp_path, capsys):
    data.rename(columns={"x": "beer tax"}).to_csv(path := tmp_path / "data.csv", index=False)
    assert main([str(path), "-f", "y ~ `beer tax` + z", "--focus", "beer tax", "--focus", "z"]) == 0
    assert "the coefficients of beer tax and z?" in capsys.readouterr().out


def test_an_interaction_of_two_flags_is_told_how_to_have_one_coefficient(data):
    flags = data.astype({"treated": bool, "post": bool})
    with pytest.raises(rr.RegreportError, match=r"Write `treated \* post` in the formula"):
        rr.compare(flags, "y ~ treated:post", focus="treated:post")
    assert (
        "clearly positive" in rr.compare(flags, "y ~ treated * post", focus="treated:post").verdict
    )
