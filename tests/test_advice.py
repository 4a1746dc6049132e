"""Every piece of advice is followed as it is typed, and works."""

import re
from dataclasses import dataclass, field

import dask.dataframe as dd
import numpy as np
import pytest
from sklearn.model_selection import GroupKFold, KFold, LeaveOneOut, PredefinedSplit
from support import firms, generated, series, stores

import regreport as rr
from regreport.cli import main
from regreport.judging.flags import KINDS

PLAIN = generated(120).eval("twice = 2 * a\nnear = a + c / 50\nleak = y + 1")
UNEVEN = generated(300).eval("y = a + a * c")
WALKS = series(120, seed=5, slope=0, memory=1).drop(columns="month")
BLOCKS = generated(240).sort_values("site").eval("y = y + 4 * (site % 3)")
LONE = PLAIN.assign(kind=PLAIN.kind.mask(PLAIN.index == 0, "ash"))
WILD = PLAIN.assign(y=PLAIN.y.mask(PLAIN.index == PLAIN.a.idxmax(), 160))
OVERFIT = rr.load_sample("overfit")
FEW = "y ~ (a + b + c) ** 2"


def on_dask(data):
    return dd.from_pandas(data.reset_index(drop=True), npartitions=2)


@dataclass
class Case:
    """`says` is part of the advice. Its options are followed as typed; `then` does the rest."""

    says: str
    data: object
    formulas: object = "y ~ a"
    options: dict = field(default_factory=dict)
    then: dict = field(default_factory=dict)

    def call(self):
        return {"data": self.data, "formulas": self.formulas, **self.options}

    def followed(self):
        call = self.call()
        for names in re.findall(r"[Dd]rop (`\w+`(?:(?:,| and) `\w+`)*)", self.says):
            for name in re.findall(r"`(\w+)`", names):
                del call[name]
        if "`.compute()`" in self.says:
            call["data"] = self.data.compute()
        typed = ", ".join(re.findall(r"`([a-z_]+=.+?)`", self.says))
        return call | eval(f"dict({typed})") | self.then


def rewritten(says, data, before, after, **options):
    return Case(says, data, before, options, {"formulas": after})


def refilled(says, before, after, formulas="y ~ a", **options):
    return Case(says, before, formulas, options, {"data": after})


FLAGS = {
    "failed": [
        rewritten("Correct the formula", PLAIN, ["y ~ a", "y ~ ?"], "y ~ a", errors="report")
    ],
    "response_leak": [
        rewritten("by way of `lag`", series(), "y ~ a + I(y / 2)", "y ~ a + lag(y / 2)"),
        rewritten("Remove those terms.", on_dask(PLAIN), "y ~ a + I(y / 2)", "y ~ a"),
    ],
    "saturated": [
        rewritten("Use fewer terms", PLAIN[:7], FEW, "y ~ a"),
        refilled("collect more rows", PLAIN[:7], PLAIN, FEW),
    ],
    "negative_r2": [
        rewritten("Give the model an intercept", PLAIN, "y ~ 0 + a", "y ~ a"),
        Case("Pass `intercept=True`", PLAIN, options={"intercept": False}),
    ],
    "overfitting_cliff": [rewritten("Prefer a simpler model", OVERFIT, "y ~ .", "y ~ x1 + x2")],
    "series_in_disguise": [
        Case('follow time, pass `cv="forward"`', WALKS),
        Case("means nothing, pass `time=False`", WALKS),
        Case("nothing, drop `cov_type` and pass `time=False`", WALKS, options={"cov_type": "HAC"}),
        Case('call `.compute()` on the frame and pass `cv="forward"`', on_dask(WALKS)),
        Case("means nothing, pass `time=False`", on_dask(WALKS)),
    ],
    "perfect_fit": [rewritten("calculated from the outcome", PLAIN, "y ~ a + leak", "y ~ a")],
    "negative_adj_r2": [rewritten("Look for predictors", PLAIN, "y ~ I(b * c)", "y ~ a")],
    "behind_baseline": [rewritten("Try other predictors", series(), "y ~ b", "y ~ a")],
    "negative_cv_r2": [rewritten("better predictors", PLAIN, "y ~ I(b * c)", "y ~ a")],
    "few_residual_df": [
        rewritten("Use fewer terms", PLAIN[:10], ["y ~ b * c * w"], "y ~ a"),
        refilled("Confirm it on more rows", PLAIN[:8], PLAIN, "y ~ a + b + c + w"),
    ],
    "aliased_terms": [rewritten("Remove them", PLAIN, "y ~ a + twice", "y ~ a")],
    "rows_dropped": [refilled("fill their gaps", PLAIN.assign(a=PLAIN.a[30:]), PLAIN)],
    "different_response": [rewritten("Compare it separately", PLAIN, ["y ~ a", "b ~ a"], "b ~ a")],
    "influential_rows": [refilled("without them", WILD, WILD.drop(WILD.a.idxmax()))],
    "nonlinearity": [
        rewritten("a square", PLAIN.eval("y = y + a ** 2"), "y ~ a", "y ~ a + I(a ** 2)")
    ],
    "heteroskedasticity": [
        Case('Use `cov_type="HC3"`', UNEVEN, options={"cov_type": "nonrobust"}),
        Case('Use `cov_type="HC3"`', on_dask(UNEVEN), options={"cov_type": "nonrobust"}),
        Case('Pass `cov_type="HAC"`', UNEVEN, options={"cov_type": "nonrobust", "cv": "forward"}),
    ],
    "autocorrelation": [
        Case('pass `cv="forward"` and `cov_type="HAC"`', WALKS),
        Case('Pass `cov_type="HAC"`', series(), options={"cov_type": "HC1"}),
        Case('time, pass `cov_type="HAC"`', BLOCKS, options={"groups": "kind"}),
        rewritten("add the group as a term", BLOCKS, "y ~ a", "y ~ a + C(site)", time=False),
        Case("name it in `cluster`.", on_dask(BLOCKS), then={"cluster": "site"}),
        Case(
            "`cluster` and drop `cov_type`",
            BLOCKS,
            "y ~ a",
            {"cov_type": "HC1"},
            {"cluster": "site"},
        ),
        Case('Pass `cluster="firm"` and drop `cov_type`', firms(), options={"cov_type": "HC1"}),
    ],
    "collinearity": [rewritten("Drop what repeats", PLAIN, "y ~ a + near", "y ~ a")],
    "undefined_std_errors": [
        Case('use `cov_type="HC1"`', LONE, "y ~ a + kind", {"cov_type": "HC3"}),
        refilled("Merge levels", LONE, PLAIN, "y ~ a + kind", cov_type="HC3"),
    ],
    "unpredictable_rows": [
        Case("drop `groups`.", PLAIN, "y ~ a + C(site)", {"groups": "site"}),
        Case(
            "drop `groups` and `cv`", PLAIN, "y ~ C(site)", {"groups": "site", "cv": GroupKFold()}
        ),
        refilled("Merge rare levels", LONE, PLAIN, "y ~ a + kind + site", cluster="site"),
    ],
    "useless_terms": [
        rewritten(
            "Drop those terms", PLAIN, ["y ~ a", "y ~ w", "y ~ w + I(b * c)"], ["y ~ a", "y ~ w"]
        )
    ],
}
# These say how to read a figure, and ask for no other call.
ONLY_TO_READ = {
    "cross_check_failed",
    "few_clusters",
    "no_intercept",
    "no_twin",
    "non_normal_residuals",
    "sign_flip",
}


def refused(says, data, then=None, **options):
    return Case(says, data, options=options, then=then or {})


ERRORS = [
    refused("Drop `cov_type`", PLAIN, {"cluster": "site"}, cov_type="cluster"),
    refused("Drop `cov_type`", PLAIN, cov_type="HC3", cluster="site"),
    refused("a number of folds from 2 up", PLAIN, {"cv": 2}, cv=1),
    refused("pass their name as text", PLAIN, {"weights": "w"}, weights=PLAIN.w),
    refused("False says there is none", PLAIN, {"time": False}, time=0),
    refused("Drop one", series(), {"entity": None}, time="month", entity="month"),
    refused("from 1 up", series(), {"horizon": 1}, horizon=0),
    refused("from 0 up", series(), {"maxlags": 0}, maxlags=-1, cov_type="HAC"),
    refused("Drop `horizon`", series(), horizon=2, cv=5),
    refused("drop `cv`", series(), horizon=2, cv=5),
    refused("Drop `maxlags`", series(), maxlags=2),
    refused('pass `cov_type="HAC"`', series(), maxlags=2),
    refused("Drop `maxlags`.", PLAIN, maxlags=2, cluster="site"),
    refused("Drop `groups`", firms(), groups="firm", horizon=2),
    refused("Drop `time`", series(), time=False, cv="forward"),
    refused("Drop `maxlags`.", firms(), maxlags=2, cov_type="HAC"),
    refused("Drop `maxlags` and `cov_type`", firms(8, 6), maxlags=2, cov_type="HAC"),
    refused("Drop `cov_type`", firms(8, 6), cov_type="HAC"),
    refused("Pass `maxlags=2`", series(10), cov_type="HAC"),
    refused("Pass `maxlags=20`", series(), cov_type="HAC", maxlags=80),
    refused("drop `groups` and `cluster`", PLAIN.assign(one=1), groups="one", cluster="one"),
    refused("pass `time=False`", on_dask(series())),
    refused("Call `.compute()`", on_dask(series())),
    refused("pass `time=False`", on_dask(firms(3, 40)), entity="firm"),
    refused(
        "drop `time` and `horizon` and pass `time=False`",
        on_dask(series()),
        time="month",
        horizon=2,
    ),
    refused("drop `cov_type` and pass `time=False`", on_dask(PLAIN), cov_type="HAC"),
    refused("Do without it", on_dask(PLAIN), {"cv": "auto"}, cv=KFold()),
    refused('pass `cv="loo"`.', series(11), time="month"),
    refused('pass `cv="loo"` and drop `horizon`', series(11), horizon=1),
    refused("Pass at most `horizon=20`", series(), horizon=21),
    Case("Pass `horizon=1`", series(), "y ~ lag(y):a", {"horizon": 3}),
    rewritten("use plain lags", series(), "y ~ lag(y):a", "y ~ lag(y) + a", horizon=3),
    refused("Pass at most `cv=30`", stores(), groups="store", cv=31),
    refused("Pass at most `cv=120`", PLAIN, cv=121),
    refused('or `cv="loo"`', generated(1100), cv=LeaveOneOut()),
    refused("drop `groups`", PLAIN, cv=KFold(), groups="site"),
    refused("such as GroupKFold", PLAIN, {"cv": GroupKFold()}, cv=KFold(), groups="site"),
    refused("takes them from `groups`", PLAIN, {"groups": "site"}, cv=GroupKFold()),
    refused("Change its settings", PLAIN, {"cv": KFold()}, cv=PredefinedSplit(np.zeros(120))),
]


def test_every_kind_of_flag_has_a_case():
    assert sorted([*FLAGS, *ONLY_TO_READ]) == sorted(KINDS)
    assert not any("`" in KINDS[code].advice for code in ONLY_TO_READ)


@pytest.mark.parametrize(
    ("code", "case"),
    [pytest.param(code, case, id=code) for code, cases in FLAGS.items() for case in cases],
)
def test_following_a_flag_clears_it(code, case):
    before, after = (
        rr.compare(**call).flags.query("code == @code", local_dict={"code": code})
        for call in (case.call(), case.followed())
    )
    assert case.says in " ".join(before.advice)
    assert set(after.severity) <= {"note"} - set(before.severity)


@pytest.mark.parametrize("case", ERRORS, ids=lambda case: case.says)
def test_following_an_error_clears_it(case):
    with pytest.raises(rr.RegreportError, match=re.escape(case.says)):
        rr.compare(**case.call())
    rr.compare(**case.followed())


@pytest.mark.parametrize("code", ["series_in_disguise", "autocorrelation", "response_leak"])
def test_dask_is_not_offered_what_it_refuses(code):
    flags = rr.compare(on_dask(WALKS), ["y ~ a", "y ~ I(y / 2)"]).flags.set_index("code")
    assert not re.search(r'HAC|`lag`|, pass `cv="forward"', " ".join(flags.advice[[code]]))


def test_rows_lost_to_a_lag_have_no_gaps_to_fill():
    flags = rr.compare(series(), "y ~ lag(a)").flags.set_index("code")
    assert flags.advice["rows_dropped"].startswith("Nothing needs doing")


def test_a_label_does_not_rename_an_option():
    assert "name it in cluster" in " ".join(
        rr.compare(BLOCKS, "y ~ a").report(labels={"cluster": "Segment"}).to_text().split()
    ).replace("`", "")


@pytest.mark.parametrize("typed", ["--cv forward --cov-type HAC", "--no-time"])
def test_advice_can_be_followed_on_the_command_line(typed, tmp_path):
    WALKS.to_csv(tmp_path / "walks.csv", index=False)
    command = [str(tmp_path / "walks.csv"), "-f", "y ~ a", "--fail-on", "critical"]
    assert (main(command), main([*command, *typed.split()])) == (1, 0)
