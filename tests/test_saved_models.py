import datetime as dt
import enum
import json
import re
import subprocess
import sys
from decimal import Decimal
from itertools import cycle
from pathlib import Path

import dask.dataframe as dd
import numpy
import numpy as np
import pandas as pd
import pytest
from pytest import approx
from support import firms, generated

import regreport as rr
from regreport.result import stored

KEPT = Path(__file__).parent / "models"
CONTEXT = {
    "knots": np.array([5.0, 8.0]),
    "settings": {"cut": 7, "secret": "never stored"},
    "scores": {"oak": 1, "elm": 4, "fir": 9},
    "prices": pd.Series({1: 0.5, 2: 0.7, 5: 3.0}),
    "which": "b",
    "numpy": numpy,
    "ln": np.log,
}


@pytest.fixture
def path(tmp_path):
    return tmp_path / "model.json"


@pytest.fixture
def data():
    data = generated(150)
    data["day"] = pd.Timestamp("2020") + pd.to_timedelta(31 * data.site, "D")
    data["grade"] = pd.Categorical(data.kind, ["oak", "fir", "elm"], ordered=True)
    return data.assign(
        twice=2 * data.a, shop=data.index % 5, **{"unit price": data.c, "Solar.R": data.w}
    )


def assert_same(model, path, new, **trust):
    model.save(path)
    loaded, first = rr.load_model(path, **trust), path.read_bytes()
    assert (loaded.name, loaded.formula) == (model.name, model.formula)
    for interval in "confidence", "prediction":
        ours, theirs = (each.predict(new, interval, unseen="average") for each in (loaded, model))
        assert theirs.predicted.notna().any()
        pd.testing.assert_frame_equal(ours, theirs, rtol=1e-11)
    if "y" in new:
        pd.testing.assert_frame_equal(loaded.evaluate(new), model.evaluate(new))
    model.save(path)
    assert path.read_bytes() == first
    loaded.save(path)
    assert (
        rr.load_model(path, **trust)
        .predict(new, unseen="nan")
        .equals(loaded.predict(new, unseen="nan"))
    )


def forged(path, change):
    content = json.loads(path.read_text())
    change(content)
    path.write_text(json.dumps(content | {"checksum": stored.checksum(content)}))


@pytest.mark.parametrize(
    "formula",
    [
        "y ~ 1",
        "y ~ poly(c, 2, raw=True) + site.isin([1, 2]) + b.clip(0).round(1)",
        "y ~ 0 + kind + a:flag",
        "y ~ . - day - grade - twice - Solar.R",
        "np.log(y) ~ bs(a, df=5) + center(b) * kind",
        "sqrt(y) ~ cr(a, df=4, constraints='center') + cc(w, df=3) + poly(b, 2)",
        "standardize(y) ~ te(cr(a, df=3), cr(b, df=3), constraints='center') + scale(c)",
        "I(y / w) ~ C(kind, Sum) * C(size, Poly) + C(flag, Treatment(True)) + C(site, Helmert)",
        "y ~ C(kind, [[1, 0], [0, 1], [-1, 2]]) + C(size, levels=[5, 2, 1])",
        "y ~ I((a - a.mean()) ** 2) + I(b > b.median()) + I(2 ** -c) + np.where(c > 0, c, 0)",
        "y ~ day + C(day.dt.quarter) + I((day - pd.Timestamp('2020-03')).dt.days ** 2)",
        "y ~ I(grade > 'oak') + grade.cat.codes:a + kind.str[0]:b + I(site % 2)",
        "y ~ `unit price` + np.log(Solar.R) + Q(which) + pd.cut(a, [0, 5, 20])",
        "y ~ bs(a, knots=knots) + I(a > settings['cut']) + kind.map(scores) + size.map(prices)",
        "ln(y) ~ numpy.maximum(a, np.pi) + size.astype(str) + c.fillna(0)",
        "y ~ a + twice + kind",
        "y ~ a + b | site",
        "y ~ a + twice + b:kind | site + shop + kind:flag",
        "flag ~ a",
    ],
)
def test_a_loaded_model_predicts_the_same(data, path, formula, caplog):
    new = data[120:].copy()
    new.loc[121, "kind"], new.loc[122, "site"], new.loc[123, "a"] = "ash", 40, np.nan
    model = rr.compare(data[:120], formula, context=CONTEXT, time=False)["M1"]
    assert_same(model, path, new)
    assert not caplog.records
    assert json.loads(path.read_text())["formula"] == formula
    assert "never stored" not in path.read_text()


@pytest.mark.parametrize("formula", ["y ~ a + kind", "y ~ a + C(many)", "y ~ a | many + site"])
@pytest.mark.parametrize(
    "options",
    [
        {"weights": "w", "missing": {"a": [-999]}},
        {"cov_type": "HC3"},
        {"cluster": "site"},
        {"cluster": ["site", "size"]},
        {"cov_type": "HAC"},
    ],
)
def test_so_it_does_under_every_option_and_holds_no_row(path, formula, options):
    data = generated(900).assign(many=lambda d: d.index % 210)
    data.loc[0, "kind"] = "lone"
    assert_same(
        rr.compare(data, formula, **options)["M1"],
        path,
        data.assign(a=data.a.mask(data.b > 1, -999)),
    )
    text, inner = path.read_text(), data.a[data.a.between(2.1, 11.9)]
    assert not any(repr(value)[:12] in text for value in [*data.y, *inner])


def test_a_file_does_not_grow_with_the_rows(path):
    sizes = []
    for years in 4, 40:
        data = generated(300 * years).assign(
            firm=lambda d: d.index % 300, year=lambda d: d.index // 300 % 4
        )
        rr.compare(data, "y ~ a | firm + year", cluster="firm", time=False)["M1"].save(path)
        sizes.append(path.stat().st_size)
        assert len(json.loads(path.read_text())["fixed_effects"]["crossing"]["patterns"]) == 1
    assert sizes[1] == approx(sizes[0], rel=0.05)


def test_a_model_from_dask_or_with_nothing_left_over_is_saved_too(data, path):
    assert_same(
        rr.compare(dd.from_pandas(data, 3), "y ~ center(a) + kind", time=False)["M1"], path, data
    )
    assert_same(rr.compare(data[:3], "y ~ a + b")["M1"], path, data)


@pytest.mark.parametrize(
    "levels",
    [
        [2**70, 1, -3],
        [0.1, 2.0, np.float32(0.3)],
        ["007", "é\ud800", '"\n'],
        pd.date_range("2020", periods=3, tz="Europe/Paris"),
        pd.period_range("2020", periods=3, freq="Q"),
        pd.to_timedelta([1, 2, 3], "h"),
        pd.interval_range(0, 3),
        [dt.date(2020, 1, day) for day in (1, 2, 3)],
        [dt.time(hour) for hour in (1, 2, 3)],
        [Decimal("1.10"), Decimal(2), Decimal("0.3")],
        [b"a", b"\xff", b"c"],
        [("a", 1), ("a", 2), ("b", 1)],
        ["1", 1, 2.5],
    ],
    ids=lambda levels: type(levels[0]).__name__,
)
def test_levels_keep_their_type(data, path, levels):
    categories = pd.Index(list(levels), dtype=object, tupleize_cols=False)
    data["g"] = pd.Categorical.from_codes(data.index % 3, categories)
    model = rr.compare(data, "y ~ a + g", time=False)["M1"]
    assert_same(model, path, data)
    assert rr.load_model(path).predict(data).notna().all()


@pytest.mark.parametrize(
    "spelled", [lambda m: m, lambda m: m.dt.strftime("%b %Y"), lambda m: m.dt.to_period("M")]
)
@pytest.mark.parametrize(
    "formula", ["y ~ lag(y, 2) + lag(a) + b | firm", "diff(np.log(y)) ~ lag(diff(np.log(y)))"]
)
def test_a_forecast_continues_from_the_last_values_alone(path, formula, spelled):
    data = (
        firms(5, 30)
        .sort_values("month", ignore_index=True)
        .assign(month=lambda d: spelled(d.month))
    )
    model = rr.compare(data[:125], formula, horizon=3)["M1"]
    for new in data[125:], data[125:].drop(columns="y"):
        assert_same(model, path, new)
    history = json.loads(path.read_text())["history"]["columns"]
    assert history["y"] == list(data.y[115:125])
    assert history.get("a") in (None, [None] * 5 + list(data.a[120:125]))
    assert "b" not in history


def test_a_new_process_needs_neither_statsmodels_nor_matplotlib():
    code = f"""import sys, regreport as rr
print(rr.load_model({str(KEPT / "spline.json")!r}).predict(dict(a=5, b=0, kind="oak", w=1)).item())
print({{"statsmodels", "matplotlib"}} & set(sys.modules))"""
    printed = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, check=True
    )
    expected = rr.load_model(KEPT / "spline.json").predict({"a": 5, "b": 0, "kind": "oak"}).item()
    assert printed.stdout.split() == [repr(expected), "set()"]


@pytest.mark.parametrize("name", ["spline", "effects", "large", "forecast"])
def test_files_of_version_1_open_in_every_release(name):
    """They were fitted on generated data. Never write them again: users hold files like them."""
    expected = pd.read_csv(KEPT / f"{name}.csv")
    found = rr.load_model(KEPT / f"{name}.json").predict(expected, "prediction", unseen="average")
    pd.testing.assert_frame_equal(found, expected[found.columns], rtol=1e-7)


def test_what_needs_the_rows_is_refused_by_name():
    with pytest.raises(rr.RegreportError, match=r"`\.results` needs the rows"):
        rr.load_model(KEPT / "spline.json").results  # noqa: B018


def test_a_model_that_cannot_be_saved_leaves_the_earlier_file(data, path, monkeypatch):
    colours = enum.Enum("Colour", "red green")
    data["g"] = pd.Categorical.from_codes(data.index % 2, list(colours))
    cmp = rr.compare(data, ["y ~ a.rank()", "y ~ g", "y ~ a"], time=False)
    path.write_text("earlier")
    monkeypatch.setattr(stored.writing, "MAX_MODEL_BYTES", 100)
    for name, cause in zip(cmp, ["other rows", "type Colour", "over the limit"], strict=True):
        with pytest.raises(rr.RegreportError, match=cause):
            cmp[name].save(path)
    with pytest.raises(rr.RegreportError, match=r"End the name in \.json"):
        cmp["M3"].save(path.with_suffix(".pkl"))
    assert [file.read_text() for file in path.parent.iterdir()] == ["earlier"]


def test_your_own_functions_need_trust_even_under_our_names(data, path, caplog):
    context = {"log": lambda values: values**2}
    model = rr.compare(data, "y ~ log(a) + b.apply(lambda v: v * k)", context=context | {"k": 2})[
        "M1"
    ]
    assert_same(model, path, data, trusted=True, context=context | {"k": 5})
    assert 'only with `trusted=True, context={"log": log}`' in caplog.text
    with pytest.raises(rr.RegreportError, match=r"uses `log`.*trusted=True"):
        rr.load_model(path, context=context)
    with pytest.raises(rr.RegreportError, match=r"uses `log`\. Pass that in `context`"):
        rr.load_model(path, trusted=True)


def with_term(data, path, term, constants=None):
    rr.compare(data, "y ~ a + kind:I(size + 1)", time=False)["M1"].save(path)

    def change(content):
        read = [name for name in ("a", "kind", "size") if re.search(rf"\b{name}\b", term)]
        content["factors"][0] |= {"expression": term, "columns": read}
        content["constants"] = constants or {}

    forged(path, change)


@pytest.mark.parametrize(
    "term",
    [
        "I(a.to_csv('marker') or a)",
        "a.apply('to_csv', args=('marker',))",
        "a.map(open)",
        "a.map(np.square)",
        "a.pipe(print)",
        "I(a + eval('1'))",
        "I(a.__class__)",
        "I(a + np.load('marker'))",
        "I(a + pd.read_pickle('marker'))",
        "I(a + np.ma.core.np.pi)",
        "I([v for v in a])",
        "I(f'{a}')",
        "I((lambda: a)())",
        "I(_run.values() + a)",
        "np.add(a, 1, out=a)",
        "np.add(*a)",
        "I(a + 9**9**9)",
        "I(a + (1 << 10**12))",
        "I(a + [0] * 10**10)",
        "bs(a, df=10**9)",
        "poly(a, 10**9, raw=True)",
        "lag(a, abs(9) ** abs(9) ** 9)",
        "round(a, -10**9)",
        "pd.cut(a, 10**9)",
        "a.astype('U999999999')",
        "np.where(a > 0, bs(a, df=1, degree=1), 0)",
        "kind.str.contains('(a+)+$')",
        "kind.replace({'(a+)+$': 1}, regex=True)",
        "kind.max().replace('a', 'aaaa')",
        "I(kind + b'a'.replace(b'a', b'aaaa'))",
        "I(" * 300 + "a" + ")" * 300,
    ],
    ids=lambda term: term[:40],
)
def test_code_is_refused_on_opening(data, path, term, monkeypatch):
    monkeypatch.chdir(path.parent)
    with_term(data, path, term)
    with pytest.raises(rr.RegreportError, match="outside the safe vocabulary"):
        rr.load_model(path)
    assert list(path.parent.iterdir()) == [path]


def test_the_formula_itself_is_vetted_and_a_constant_is_never_code(data, path):
    with_term(data, path, "I(a)")
    forged(path, lambda content: content.update(formula="y ~ I(a.to_csv('marker'))"))
    with pytest.raises(rr.RegreportError, match=r"`a\.to_csv`"):
        rr.load_model(path)
    with_term(data, path, "f(a)", {"f": {"function": "eval"}})
    with pytest.raises(rr.RegreportError, match=r"`constants\.f`"):
        rr.load_model(path)


@pytest.mark.parametrize(
    "term",
    [
        "I(a + abs(9) ** abs(9) ** 9)",
        "I(a + size.map({1: 10**30, 2: 1, 5: 1}) ** 10**9)",
        "I(kind * 10**7)",
        "np.multiply(kind, 10**7)",
        "I('%9999999d' % size)",
    ],
)
def test_runaway_arithmetic_is_stopped_as_it_runs(data, path, term):
    with_term(data, path, term)
    with pytest.raises(rr.RegreportError, match=r"grow too large|not a number"):
        rr.load_model(path).predict(data)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda text: text[:900], "damaged: it is not JSON"),
        (lambda text: "", "damaged: it is not JSON"),
        (lambda text: "[" * 100_000, "nested too deeply"),
        (lambda text: "[]", "not a saved model"),
        (lambda text: '{"schema_version": 1}', "not a saved model"),
        (lambda text: text.replace('_version": 1', '_version": 2'), "newer.*Upgrade"),
        (lambda text: text.replace("7", "8", 1), "changed since it was saved"),
        (lambda text: text.replace("null", "NaN", 1), "changed since it was saved"),
        (lambda text: text + " " * 200_000, "over the limit"),
    ],
)
def test_a_damaged_file_is_explained(path, change, cause, monkeypatch):
    monkeypatch.setattr("regreport.result.stored.reading.MAX_MODEL_BYTES", 150_000)
    with pytest.raises(rr.RegreportError, match="cannot be read"):
        rr.load_model(path)
    path.write_text(change((KEPT / "spline.json").read_text()))
    with pytest.raises(rr.RegreportError, match=cause):
        rr.load_model(path)


def test_the_layout_of_a_file_does_not_matter(path):
    content = json.loads((KEPT / "spline.json").read_text())
    path.write_text(json.dumps(content, indent=4, sort_keys=True), "utf-8-sig", newline="\r\n")
    assert rr.load_model(path).formula == content["formula"]


def places(content, route=()):
    entries = content.items() if isinstance(content, dict) else enumerate(content[:2])
    for key, value in entries:
        yield (*route, key)
        if isinstance(value, dict | list):
            yield from places(value, (*route, key))


JUNK = [..., None, True, -1, 0, 10**12, 0.5, "", "a", [], [[]], [1], {}, {"tuple": [[]]}]


@pytest.mark.parametrize("name", ["spline", "effects", "forecast"])
def test_no_entry_that_is_deleted_or_retyped_gives_a_traceback(path, name):
    text, new = (KEPT / f"{name}.json").read_text(), pd.read_csv(KEPT / f"{name}.csv")
    refused, routes = 0, list(places(json.loads(text)))
    for (*route, key), junk in zip(routes, cycle(JUNK)):

        def change(content, route=route, key=key, junk=junk):
            for step in route:
                content = content[step]
            content.pop(key) if junk is ... else content.__setitem__(key, junk)

        path.write_text(text)
        forged(path, change)
        try:
            rr.load_model(path).predict(new, "prediction", unseen="average")
        except rr.RegreportError:
            refused += 1
    assert refused > 0.7 * len(routes)
