"""Whatever the data and the options, no output contradicts the verdict, the table or the call."""

import json
import re
from functools import cache

import numpy as np
import pytest
from support import Page, firms, generated, series, stores

import regreport as rr


def independent(seed, rows=80, noise=1):
    data = generated(rows, seed)
    return data.assign(y=data.y + noise * np.random.default_rng(seed).normal(size=rows))


def sites(data):
    return data.assign(site=np.arange(len(data)) * 8 // len(data), c=np.cos(np.arange(len(data))))


def shops(seed, **how):
    data = stores(12 + seed % 20, seed, **how)
    return data.assign(site=data.pop("store"), y=data.y + 50, w=1 + data.c**2)


KINDS = {
    "independent": independent,
    "faint": lambda s: independent(s, 50, 22),
    "noise": lambda s: independent(s).assign(y=lambda d: 50 + generated(80, s + 1).c),
    "tiny": lambda s: independent(s, 7 + s % 6, 3),
    "uneven": lambda s: independent(s, 200).eval("y = 200 + a + a ** 2 * c / 5"),
    "outliers": lambda s: independent(s, 40).eval("y = y + 150 * (index < 2)"),
    "lone levels": lambda s: independent(s, 24),
    "groups apart": lambda s: independent(s, 120).eval("y = y + 9 * site"),
    "series": lambda s: sites(series(60, s)),
    "faint series": lambda s: sites(series(60, s, slope=0.3, memory=0.9)),
    "walks": lambda s: sites(series(90, s, slope=0, memory=1)),
    "undated": lambda s: sites(series(90, s, slope=s % 2, memory=1)).drop(columns="month"),
    "stores": shops,
    "unrelated stores": lambda s: shops(s, slope=0),
    "panel": lambda s: firms(6, 14, s).rename(columns={"firm": "site"}).eval("c = b ** 2"),
}
FORMULAS = [
    ["y ~ a"],
    ["y ~ a", "y ~ a + b", "y ~ a + b + c", "y ~ c"],
    ["y ~ a * b * c", "y ~ a + c", "y ~ a + b", "y ~ 0 + a", "y ~ 1"],
    ["y ~ a", "y ~ a + C(site)", "y ~ b + C(site)"],
    ["np.log(y) ~ a", "y ~ a", "np.log(y) ~ a + b", "y ~ a + I(y / 2)"],
    ["np.log(y) ~ a + c", "np.log(y) ~ b"],
    rr.subsets("y", ["a", "b", "c", "I(a * b)", "I(c ** 2)"]),
]
OPTIONS = [
    *[{}] * 5,
    *({"select": each} for each in ("adj_r2", "aic", "bic")),
    *({"cv": each} for each in ("loo", 4, "forward")),
    *({"cov_type": each} for each in ("nonrobust", "HC1", "HAC")),
    {"groups": "site"},
    {"cluster": "site"},
    {"weights": "w"},
    {"time": False},
    {"intercept": False},
]
CASES = [(kind, seed) for seed in range(10) for kind in KINDS]
AGAINST = r"Do not use|no help|No better than|Prefer|Use fewer|Drop those|Look for predictors"


@cache
def run(kind, seed):
    """A random call that is not refused."""
    rng = np.random.default_rng([seed, list(KINDS).index(kind)])
    data = KINDS[kind](int(rng.integers(1000)))
    while True:
        formulas = FORMULAS[rng.integers(len(FORMULAS))]
        options = OPTIONS[rng.integers(len(OPTIONS))] | OPTIONS[rng.integers(len(OPTIONS))]
        try:
            return rr.compare(data, formulas, **options), data, formulas, options
        except rr.RegreportError:
            continue


def leaders(cmp):
    return cmp.table[cmp.table.standing.isin(["recommended", "tied"])]


def claims(cmp, options):
    """For each thing that a verdict may say, whether the tables bear it out."""
    table, lead, result = cmp.table, leaders(cmp), cmp._result
    sound = table[table.standing.isin(["recommended", "tied", "behind"])]
    own, baseline = table.loc[result.ranking.closest.name], result.baselines[0].held_out.rmse
    others, select = lead.drop(own.name, errors="ignore"), options.get("select")
    favourite = table.loc[table.adj_r2.astype(float).fillna(-9).idxmax()]
    is_ahead = own.p > 0 and own.cv_rmse < baseline
    return {
        r'^Use "(.+?)"': lambda name: name == cmp.best.name and is_ahead,
        r'^Too close to call: use "(.+?)" or "(.+?)"': lambda *two: {*two} <= {*lead.index},
        "^None of these|picks no good model": lambda: lead.empty and cmp.best is None,
        "None of these models is good": lambda: sound.empty or not select,
        "Every candidate that": lambda: sound.empty,
        r'The closest, "(.+?)"': lambda n: sound.cv_rmse[n] <= sound.cv_rmse.min() * (1 + 1e-9),
        "(?:None clearly beats|Its pick)(?!.*could be luck)": lambda: not is_ahead,
        "could be luck": lambda: is_ahead,
        r'It ties with "(.+?)"': lambda name: name in others.index,
        r"it is the simplest, with (\d+)": lambda p: own.p == int(p) < others.p.min(),
        "none is simpler": lambda: own.p == others.p.min(),
        "No other sound": lambda: others.empty and own.cv_rmse == sound.cv_rmse.min(),
        "It has the best [AB]IC": lambda: own[select] <= sound[select].min() + 1e-6,
        "It has the best adjusted": lambda: own.adj_r2 >= sound.adj_r2.max() - 1e-9,
        r'would pick "(.+?)"': lambda name: table.adj_r2[name] >= favourite.adj_r2 - 1e-9,
        "but it does worse on unseen": lambda: favourite.cv_rmse > own.cv_rmse,
        "but it does not do clearly better": lambda: favourite.standing == "tied",
        "but it is ruled out": lambda: favourite.standing == "ruled out",
        r"Of the (\d+) leading": lambda many: int(many) == len(lead),
        "fitted to the past|known in advance": lambda: cmp.method.validation == "forward",
        "whole groups": lambda: cmp.method.validation == "groups",
        "count all rows alike": lambda: "weights" in options,
    }


@pytest.mark.parametrize(("kind", "seed"), CASES)
def test_every_sentence_of_the_verdict_is_true_of_the_table(kind, seed):
    cmp, _, _, options = run(kind, seed)
    for pattern, holds in claims(cmp, options).items():
        if said := re.search(pattern, cmp.verdict):
            assert holds(*said.groups()), (pattern, cmp.verdict)
    table, lead = cmp.table, leaders(cmp)
    assert list(lead.standing).count("recommended") == (not lead.empty) == bool(cmp.best)
    if cmp.best and "select" not in options:
        behind = table.cv_rmse[table.standing == "behind"]
        assert (behind > table.cv_rmse[cmp.best.name]).all()
    figures = re.search(
        r"up to (\S+) half.* up to (\S+) nine.*against (\S+) and (\S+)", cmp.verdict
    )
    if figures and "×" not in figures[0]:
        sizes = np.array([float(re.sub("[,%]", "", size)) for size in figures.groups()])
        if (sizes[:2] > sizes[2:] if cmp.best else sizes[:2] < sizes[2:]).all():
            assert re.search("could be luck|[Tt]he ranking", cmp.verdict)


def test_the_cases_reach_every_sentence():
    verdicts = [run(*case)[0].verdict for case in CASES]
    patterns = claims(run(*CASES[0])[0], {})
    assert [p for p in patterns if not any(re.search(p, said) for said in verdicts)] == []


@pytest.mark.parametrize(("kind", "seed"), CASES)
def test_no_format_advises_against_a_leader(kind, seed):
    cmp = run(kind, seed)[0]
    names, flags, report = set(leaders(cmp).index), cmp.flags, cmp.report()
    own = flags[flags.model.isin(names)]
    assert "critical" not in set(own.severity)
    assert not any(re.search(AGAINST, advice) for advice in own.advice)
    # All formats are written from this one document.
    document = report._document
    advice = document.page("details").blocks[0].folds[0].blocks
    for callout in *document.page("cautions").blocks, *advice:
        leads = [p[0].text for p in getattr(callout, "points", ()) if not isinstance(p, str)]
        if names & {name for lead in leads for name in re.findall('"(.+?)"', lead)}:
            assert not re.search(AGAINST, repr(callout))
    for row in document.page("leaderboard").blocks[0].rows:
        assert row.cells[0].text not in names or not re.search(AGAINST, repr(row))
    if seed:
        return
    formats = Page(report.to_html()).text, Page(report._repr_html_()).text, report.to_text()
    for text in *formats, report.to_markdown().replace("\\", ""):
        assert cmp.verdict.split(".")[0] in text
        assert ("Recommended" in text) == bool(names)
    assert json.loads(report.to_json())["verdict"] == cmp.verdict
    fallen = "".join(re.findall("Over the cliff: (.*)", report.to_markdown()))
    assert not names & set(re.findall(r'"(.+?)\\?"', fallen))


@pytest.mark.parametrize(("kind", "seed"), CASES)
def test_advice_names_only_options_that_would_change_something(kind, seed):
    cmp, data, formulas, options = run(kind, seed)
    in_force = options | {"cv": cmp.method.validation, "cov_type": cmp.method.cov_type}
    for advice in set(cmp.flags.advice):
        for sentence in advice.split(". "):
            dropped = re.findall(r"[Dd]rop `(\w+)`", sentence)
            passed = eval(f"dict({', '.join(re.findall(r'`([a-z_]+=.+?)`', sentence))})")
            assert set(dropped) <= set(options), advice
            assert not passed.items() & in_force.items(), advice
            if passed or dropped:
                kept = {name: value for name, value in options.items() if name not in dropped}
                rr.compare(data, formulas, **kept | passed)
