"""The pick, the allowance for luck, and the misses that are promised."""

import re

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from sklearn import model_selection as sk
from support import codes, figures, generated, message, refit_errors, rms, stock

import regreport as rr
from regreport.judging import outlook
from regreport.wording import number


def noise(rows, columns, seed):
    values = np.random.default_rng(seed).normal(size=(rows, columns + 1))
    return pd.DataFrame(values, columns=["y", *(f"x{at}" for at in range(columns))])


def with_p_value(data, p_value):
    """So that `y ~ x0` has that p-value, and the other columns explain nothing beyond it."""
    from scipy.stats import t

    fit = stock("y ~ " + " + ".join(data.columns[1:]), data)
    x, df = data.x0 - data.x0.mean(), len(data) - 2
    return data.assign(y=fit.resid + x * t.isf(p_value / 2, df) * np.sqrt(fit.ssr / df / (x @ x)))


@pytest.mark.parametrize(("share", "is_recommended"), [(0.7, True), (1.4, False)])
@pytest.mark.parametrize("kind", ["one", "unrelated", "alike"])
def test_the_bar_is_that_of_the_luckiest_candidate(kind, share, is_recommended):
    """Twenty unrelated tries raise it as Šidák has it. Twenty of the same thing do not."""
    bar = 1 - 0.95 ** (1 / 20) if kind == "unrelated" else 0.05
    formulas = {
        "one": ["y ~ x0"],
        "unrelated": [f"y ~ x{at}" for at in range(20)],
        "alike": [f"y ~ I(x0 + {at})" for at in range(20)],
    }[kind]
    data = with_p_value(noise(2000, 20, 0), share * bar)
    assert (rr.compare(data, formulas).best is not None) == is_recommended


@pytest.mark.parametrize("options", [{}, {"cv": 5}, {"select": "aic"}, {"groups": "site"}])
def test_a_wide_search_of_noise_is_seldom_recommended(options):
    tables = (noise(60, 30, seed).assign(site=np.arange(60) % 15) for seed in range(40))
    formulas = [f"y ~ x{at}" for at in range(30)]
    assert sum(rr.compare(data, formulas, **options).best is not None for data in tables) <= 5


def test_the_pick_has_the_least_loss_once_size_and_leverage_are_allowed_for():
    formulas, not_simplest = rr.subsets("y", ["x0", "x1", "x2", "x3"]), 0
    for seed in range(8):
        data = noise(60, 4, seed).eval("y = y + x0 + 0.3 * x1")
        cmp = rr.compare(data, formulas)
        tied, scores = cmp.table[cmp.table.standing.isin(["tied", "recommended"])], {}
        for name, formula in tied.formula.items():
            fit = stock(formula, data)
            slack = 1 - fit.get_influence().hat_matrix_diag
            scores[name] = np.sort((fit.resid / slack) ** 2)[:-2].sum() + fit.scale * np.sum(
                slack**-2
            )
        equals = [name for name in scores if scores[name] <= 1.01 * min(scores.values())]
        assert cmp.best.name == min(equals, key=lambda name: (tied.p[name], scores[name]))
        if tied.p[cmp.best.name] > tied.p.min():
            not_simplest += 1
            assert "it is the best choice on balance" in cmp.verdict
    assert not_simplest


def test_the_promise_after_a_search_is_nearer_the_truth_than_the_winners_score():
    formulas, found = rr.subsets("y", [f"x{at}" for at in range(20)], max_size=2), []
    for seed in range(40):
        data = noise(1025, 20, seed).eval("y = y + 1.5 * x0")
        if best := (cmp := rr.compare(data[:25], formulas)).best:
            real = rms((data.y - best.predict(data))[25:])
            found.append([cmp.table.cv_rmse[best.name], cmp.expected_error, real])
    measured, promised, real = np.sqrt(np.square(found).mean(axis=0))
    assert measured < 0.93 * real
    assert promised == approx(real, rel=0.05)


def test_no_model_is_recommended_with_a_promise_worse_than_the_baselines(monkeypatch, data):
    formulas = ["y ~ a", "y ~ a + c"]
    gain = 1 / (1 - rr.compare(data, formulas).table.cv_r2.max())
    for optimism, is_recommended in (0.9 * gain, True), (1.1 * gain, False):
        monkeypatch.setattr(outlook, "_optimism", lambda *_, found=optimism: found)
        cmp = rr.compare(data, formulas)
        assert (cmp.best is not None, "could be luck" not in cmp.verdict) == (is_recommended,) * 2


def test_a_search_says_how_lucky_the_winner_is_and_what_the_leaders_use():
    data = noise(40, 5, 1).eval("y = y + 2 * x0 + 0.3 * x1")
    cmp = rr.compare(data, rr.subsets("y", list(data)[1:]))
    leaders = cmp.table.formula[cmp.table.standing.isin(["tied", "recommended"])]
    said = re.search(rf"Of the {len(leaders)} leading models, (.*?)\.", cmp.verdict)[1]
    assert said.startswith("all use x0")
    for name in "x1", "x4":
        assert re.search(rf"\b{leaders.str.contains(name).sum()} uses? {name}", said)
    raised = 100 * (cmp.expected_error / cmp.table.cv_rmse[cmp.best.name] - 1)
    assert f"stated {number(raised, 2)}% larger" in cmp.verdict


@pytest.mark.parametrize("weights", [None, "w"])
@pytest.mark.parametrize("cv", ["loo", sk.TimeSeriesSplit(3)])
def test_the_misses_that_a_reader_sees_are_held_out_and_unweighted(cv, weights):
    data = generated(50).assign(w=lambda d: d.w**4)
    folds = list((sk.LeaveOneOut() if cv == "loo" else cv).split(data))
    cmp = rr.compare(data, "y ~ a + b", cv=cv, weights=weights)
    ours, theirs = (refit_errors(f, data, folds, weights).abs() for f in ("y ~ a + b", "y ~ 1"))
    half, most, *others = (
        number(each.sort_values().iloc[int(np.ceil(share * len(each))) - 1])
        for each in (ours, theirs)
        for share in (0.5, 0.9)
    )
    assert cmp.expected_error == approx(rms(ours))
    assert (
        f"by up to {half} half of the time, and by up to {most} nine times in ten, against "
        f"{others[0]} and {others[1]} for guessing the average."
    ) in cmp.verdict
    page = cmp.to_markdown(sections=["verdict"])
    assert f"**{half}** half" in page
    assert f"**{most}** nine" in page
    assert f"**{number(100 * (1 - rms(ours) / rms(theirs)), 2)}%** less error" in page


def test_the_misses_of_many_rows_come_from_an_even_sample():
    data = generated(90_000).eval("y = y + a * c").sort_values("a")
    fit = stock("y ~ a", data)
    said = re.findall(r"up to ([\d.]+)", rr.compare(data, "y ~ a").verdict)
    assert list(map(float, said)) == approx(list(fit.resid.abs().quantile([0.5, 0.9])), rel=0.02)


def test_nothing_is_expected_where_nothing_is_recommended(data):
    assert np.isnan(rr.compare(data, "y ~ c").expected_error)


@pytest.mark.parametrize("weights", [None, "w"])
@pytest.mark.parametrize("value", [3e4, 3e7, 3e10, 3e20, -3e40])
def test_an_outlier_of_any_size_is_held_out_exactly(value, weights):
    data = generated(40)
    data.loc[0, "b"], data.loc[1, "kind"] = value, "lone"
    miss = data.y[0] - stock("y ~ a + b", data[1:], weights).predict(data[:1])[0]
    share = data.w[0] / data.w.sum() if weights else 1 / 40
    cmp = rr.compare(data, ["y ~ a + b", "y ~ a + b + kind", "y ~ a"], weights=weights)
    assert cmp.table.cv_rmse["M1"] == approx(abs(miss) * np.sqrt(share), rel=1e-5)
    assert cmp.best.name == "M3"
    assert "influential_rows" in codes(cmp, "M1") & codes(cmp, "M2")
    assert "unpredictable_rows" not in codes(cmp, "M1")


@pytest.mark.parametrize("options", [{}, {"cv": 4}, {"groups": "site"}])
def test_a_worse_outlier_never_gets_a_better_score(data, options):
    tables = (data.assign(b=data.b.mask(data.index == 5, 3.7 * 10.0**k)) for k in range(2, 45, 2))
    assert pd.Series(
        figures(d, "y ~ a + b", **options).cv_rmse for d in tables
    ).is_monotonic_increasing


@pytest.mark.parametrize(("lone", "is_cliff"), [(18, False), (19, True)])
def test_a_model_made_of_lone_levels_is_over_the_cliff(data, lone, is_cliff):
    data.loc[: lone - 1, "kind"] = [f"k{at}" for at in range(lone)]
    data.loc[: lone - 1, "y"] += 80 * data.c
    said = message(rr.compare(data, "y ~ a + kind"), "overfitting_cliff")
    assert ("19 of its 90 rows have a level" in said) == is_cliff
    assert bool(said) == is_cliff
