import numpy as np
import pandas as pd
import pytest
from pytest import approx
from sklearn import model_selection as sk
from support import codes, figures, generated, refit_errors, rms, stock

import regreport as rr

pytestmark = pytest.mark.usefixtures("short_blocks")


@pytest.mark.parametrize("weights", [None, "w"])
@pytest.mark.parametrize("formula", ["y ~ a * kind", "y ~ 0 + a + b"])
def test_leave_one_out_equals_refitting(formula, weights):
    data = generated(25)
    errors = refit_errors(formula, data, sk.LeaveOneOut().split(data), weights)
    w = data.w if weights else None
    spread = rms(data.y - np.average(data.y, weights=w), w)
    for cv in "loo", 25, sk.LeaveOneOut():
        ours = figures(data, formula, weights=weights, cv=cv)
        assert [ours.cv_rmse, ours.cv_r2] == approx(
            [rms(errors, w), 1 - (rms(errors, w) / spread) ** 2]
        )


@pytest.mark.parametrize("rows", [80, 9000])
@pytest.mark.parametrize(
    "splitter",
    [
        sk.KFold(4, shuffle=True, random_state=0),
        sk.TimeSeriesSplit(3, gap=2),
        sk.RepeatedKFold(n_splits=3, n_repeats=2, random_state=0),
        sk.ShuffleSplit(4, test_size=0.3, train_size=0.5, random_state=0),
    ],
    ids=lambda splitter: type(splitter).__name__,
)
def test_splitters_equal_refitting(splitter, rows):
    data = generated(rows)
    data.loc[7, "b"] = np.nan
    kept = data.dropna()
    squares = refit_errors("y ~ a + b + kind", kept, splitter.split(kept)) ** 2
    by_row = squares.groupby(level=0).mean()
    ours = figures(data, "y ~ a + b + kind", cv=splitter)
    assert ours.cv_rmse == approx(np.sqrt(by_row.mean()))
    assert ours.cv_r2 == approx(1 - by_row.mean() / kept.y[by_row.index].var(ddof=0))


@pytest.mark.parametrize("cv", ["loo", 12, sk.LeaveOneGroupOut()])
def test_groups_are_held_out_whole(data, cv):
    errors = refit_errors("y ~ a", data, sk.LeaveOneGroupOut().split(data, groups=data.site), "w")
    ours = figures(data, "y ~ a", groups="site", weights="w", cv=cv)
    assert ours.cv_rmse == approx(rms(errors.sort_index(), data.w))


def test_many_groups_go_into_ten_folds_and_never_leak():
    rng = np.random.default_rng(0)
    person = np.repeat(np.arange(60), 5)
    data = pd.DataFrame(
        {"person": person, "y": rng.normal(size=60)[person] + rng.normal(size=300) / 10}
    )
    grouped = rr.compare(data, "y ~ C(person)", groups="person")
    assert "10 folds of whole groups" in grouped.to_json()
    assert grouped.table.cv_r2.item() < 0 < 0.9 < figures(data, "y ~ C(person)", cv=10).cv_r2


@pytest.mark.parametrize("rows", [90, 20_000])
@pytest.mark.parametrize("formula", ["y ~ a + kind", "flag ~ kind", "size ~ a"])
def test_folds_do_not_depend_on_the_order_of_the_rows(formula, rows):
    data = generated(rows)
    orders = data, data.sample(frac=1, random_state=0), data.sort_values("a")
    scores = [figures(each, formula, cv=5).cv_rmse for each in orders]
    assert scores == approx([scores[0]] * 3, rel=1e-10)
    # Identical rows are spread over the folds, so no fold takes away all of a kind.
    assert scores[0] == approx(figures(data, formula).cv_rmse, rel=3 / rows)


@pytest.mark.parametrize("order", ["y", "c"])
def test_the_standard_error_of_a_gap_holds_where_rows_share_buckets(order):
    data = generated(9000).sort_values(order).eval("y = y + 0.06 * c")
    formulas = ["y ~ a + b + kind", "y ~ a + b + kind + c"]
    small, large = (stock(f, data).get_influence().resid_press ** 2 for f in formulas)
    distance = (small - large).mean() / pd.Series(small - large).sem()
    for share, standing in (0.9, "behind"), (1.1, "recommended"):
        limits = rr.Thresholds(tie_standard_errors=distance * share)
        assert rr.compare(data, formulas, thresholds=limits).table.standing["M1"] == standing


def test_k_fold_is_seeded_and_close_to_leave_one_out():
    data = generated(2000).sort_values("y")
    first, second = (figures(data, "y ~ a + b", cv=5).cv_rmse for _ in range(2))
    assert first == second == approx(figures(data, "y ~ a + b").cv_rmse, rel=0.005)


@pytest.mark.parametrize("splitter", [sk.LeaveOneOut(), sk.KFold(3)])
def test_an_unseen_level_gets_the_average_effect_of_the_training_rows(splitter):
    data = generated(24)
    data.loc[0, "kind"], errors = "ash", []
    for train, test in splitter.split(data):
        seen = data.iloc[train]
        fit = stock("y ~ a + kind", seen)
        for _, row in data.iloc[test].iterrows():
            kinds = [row.kind] if row.kind in set(seen.kind) else seen.kind
            errors.append(row.y - fit.predict(pd.DataFrame({"kind": kinds, "a": row.a})).mean())
    for cv in splitter, *["loo"] * isinstance(splitter, sk.LeaveOneOut):
        cmp = rr.compare(data, "y ~ a + kind", cv=cv)
        assert cmp.table.cv_rmse.item() == approx(rms(errors))
        assert "unpredictable_rows" in codes(cmp)


@pytest.mark.parametrize("options", [{}, {"cv": 5}, {"groups": "site"}])
@pytest.mark.parametrize("right", ["a + {}", "a * {}", "{} * flag + a", "C(site) + {} + a"])
def test_coding_does_not_change_the_score_of_rare_levels(data, right, options):
    data.loc[0, "kind"], data.loc[1:2, "kind"] = "ash", "yew"
    codings = "kind", "C(kind, Sum)", "C(kind, Treatment('oak'))", "C(kind, Helmert)"
    formulas = [
        f"y ~ {start}{right.format(coding)}" for coding in codings for start in ("", "0 + ")
    ]
    scores = rr.compare(data, formulas, **options).table.cv_r2
    assert list(scores) == approx([scores.iloc[0]] * 8)
    assert scores.iloc[0] > 0.8


@pytest.mark.parametrize("cv", ["loo", 5])
def test_a_lone_level_is_predicted_alike_beside_nearly_collinear_terms(cv):
    data = generated(60).assign(year=lambda d: 2000 + d.a)
    data.loc[0, "kind"] = "ash"
    formulas = [f"y ~ kind + {x} + I({x} ** 2) + I({x} ** 3)" for x in ("a", "year")]
    near_zero, far_off = rr.compare(data, formulas, cv=cv).table.cv_rmse
    assert far_off == approx(near_zero, rel=1e-6)


@pytest.mark.parametrize("cv", ["loo", sk.LeaveOneOut()])
def test_a_level_with_too_few_rows_for_a_slope_gets_the_common_one(cv):
    data = generated(40)
    data.loc[:1, "kind"], rest = "ash", data[2:]
    others = refit_errors("y ~ kind * a", rest, sk.LeaveOneOut().split(rest))
    gap = data.y[0] - data.y[1] - stock("y ~ kind + a", rest).params.a * (data.a[0] - data.a[1])
    found = figures(data, "y ~ kind * a", cv=cv).cv_rmse
    assert found == approx(rms([gap, gap, *others]), rel=1e-6)


def test_a_wild_but_estimable_row_is_held_out_exactly():
    data = generated(30)
    data.loc[0, "b"] = 99_999
    errors = refit_errors("y ~ b", data, sk.LeaveOneOut().split(data))
    assert figures(data, "y ~ b", missing=[]).cv_rmse == approx(rms(errors), rel=1e-5)


@pytest.mark.parametrize("others", [0, 110])
@pytest.mark.parametrize("groups", [None, "site"])
def test_a_tie_is_a_gap_within_its_standard_error(groups, others):
    data = generated(9000 if groups else 30)
    units = data.site if groups else data.index.to_series()
    splits = list(sk.LeaveOneGroupOut().split(data, groups=units))
    small, large = (refit_errors(f, data, splits) ** 2 for f in ("y ~ a", "y ~ a + b"))
    gaps = (small - large).groupby(units).sum()
    distance = gaps.mean() / gaps.sem()
    # Useless candidates on panels of their own, so that the two are scanned apart.
    noise = pd.DataFrame(np.random.default_rng(0).normal(size=(len(data), others))).add_prefix("v")
    formulas = ["y ~ a + b", *(f"y ~ {name}" for name in noise), "y ~ I(a)"]
    for share, is_behind in (0.999, True), (1.001, False):
        limits = rr.Thresholds(tie_standard_errors=distance * share)
        cmp = rr.compare(data.join(noise), formulas, groups=groups, thresholds=limits)
        assert (cmp.table.standing.iloc[-1] == "behind") == is_behind


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize(
    "options", [{}, {"weights": "w", "cov_type": "HC3"}, {"cluster": "site"}, {"cv": 5}]
)
def test_order_units_and_level_names_change_no_score(seed, options):
    rng, data = np.random.default_rng(seed), generated(70, seed)
    data.loc[0, "kind"] = "ash"
    formulas = ["y ~ a", "y ~ a * kind + b", "y ~ bs(a, df=4) + b + flag", "np.log(y) ~ a + b"]
    changed = data.sample(frac=1, random_state=seed).assign(
        a=lambda d: (d.a + rng.uniform(-1e4, 1e4)) * 10 ** rng.uniform(-9, 9),
        b=lambda d: d.b * -(10 ** rng.uniform(-9, 9)),
        kind=lambda d: d.kind.str[::-1],
    )
    before, after = (rr.compare(d, formulas, **options).table for d in (data, changed))
    pd.testing.assert_frame_equal(
        before.drop(columns="formula"), after.drop(columns="formula"), rtol=1e-6
    )
