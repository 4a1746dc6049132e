import re
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from pytest import approx
from support import figures, stock

import regreport as rr

FORMULAS = [
    "y ~ a + kind + flag + C(size)",
    "y ~ I(size ** 9) + np.log(a) + I(kind == 'oak') + np.where(flag, b, 0)",
    "y ~ center(a) * kind + kind.str.len():b",
]

STORAGE = {
    "nullable": lambda d: d.convert_dtypes(),
    "arrow-backed": lambda d: d.convert_dtypes(dtype_backend="pyarrow"),
    "object": lambda d: d.astype(object),
    "None for missing": lambda d: d.astype(object).where(d.notna(), None),
    "NA for missing": lambda d: d.astype(object).where(d.notna(), pd.NA),
    "categorical": lambda d: d.astype({"kind": pd.CategoricalDtype(["ash", "elm", "fir", "oak"])}),
    "decimal": lambda d: d.assign(a=d.a.map(Decimal, na_action="ignore")),
    "decimal and float": lambda d: d.assign(b=[Decimal(d.b[0]), *d.b[1:]]),
    "small": lambda d: d.astype({"size": "int8", "a": "float32"}),
    "sparse": lambda d: d.astype({"a": pd.SparseDtype(float)}),
    "repeated index": lambda d: d.set_axis(["same"] * len(d)),
    "multi-index": lambda d: d.set_index(["site", "w"]),
    "polars": pl.from_pandas,
    "polars categorical": lambda d: pl.from_pandas(d).cast({"kind": pl.Categorical}),
    "arrow": pa.Table.from_pandas,
    "arrow dictionary": lambda d: d.assign(
        kind=pd.arrays.ArrowExtensionArray(pa.array(d.kind).dictionary_encode())
    ),
    "arrow decimal": lambda d: d.assign(
        a=pd.arrays.ArrowExtensionArray(pa.array(d.a).cast(pa.decimal128(12, 6)))
    ),
}


@pytest.mark.parametrize("storage", STORAGE)
def test_storage_changes_nothing(data, storage):
    data = data.assign(a=(data.a * 16).round() / 16, flag=data.flag.astype("boolean"))
    data.loc[3, "a"], data.loc[4, "kind"], data.loc[5, "flag"] = np.nan, None, None
    plain = rr.compare(data.dropna().astype({"flag": bool}), FORMULAS)
    stored = rr.compare(STORAGE[storage](data), FORMULAS)
    pd.testing.assert_frame_equal(stored.table, plain.table)
    pd.testing.assert_frame_equal(stored.coefficients, plain.coefficients)


TIMES = {
    "datetime": lambda t: t,
    "zoned": lambda t: t.dt.tz_localize("UTC").dt.tz_convert("Asia/Tokyo"),
    "seconds": lambda t: t.astype("datetime64[s]"),
    "date objects": lambda t: t.dt.date,
    "period": lambda t: t.dt.to_period("D"),
    "arrow date": lambda t: t.dt.date.astype(pd.ArrowDtype(pa.date32())),
    "duration": lambda t: t - pd.Timestamp("1970-01-01"),
}


@pytest.mark.parametrize("form", TIMES)
def test_times_are_elapsed_days(data, form):
    data["days"] = (18_000 + 40 * data.a).round().where(data.index != 2)
    data["when"] = TIMES[form](pd.to_datetime(data.days, unit="D"))
    for right in "{}", "np.log({})", "I(center({}) ** 2)":
        cmp = rr.compare(data, "y ~ " + right.format("when"))
        expected = stock("y ~ " + right.format("days"), data.dropna())
        assert list(cmp.coefficients.estimate) == approx(list(expected.params))
        assert "elapsed days" in " ".join(str(cmp).split())


def test_dates_keep_their_own_operations(data):
    data["start"] = pd.Timestamp("2021-01-01") + pd.to_timedelta(data.index * 3, "D")
    data["end"] = data.start + pd.to_timedelta(data.a, "D")
    data = data.assign(month=data.start.dt.month, late=data.start > "2021-05-01")
    ours = figures(data, "y ~ I(end - start) + C(start.dt.month) + I(start > '2021-05-01')")
    assert ours.r2 == approx(stock("y ~ a + C(month) + late", data).rsquared)


@pytest.mark.parametrize(
    "pattern", ["{:.1f}", "{:,.0f}", "${:.2f}", "{:.0f} €", "{:.1f}%", " {:.2e}"]
)
def test_numbers_as_text_are_refused_with_both_fixes(data, pattern):
    data["cost"] = (data.a * 900).map(pattern.format).where(data.index != 3, "unknown")
    for formula in "y ~ cost", "y ~ np.log(cost)", "cost ~ a":
        with pytest.raises(rr.RegreportError, match=r"to_numeric.*C\(cost\)"):
            rr.compare(data, formula)
    assert figures(data, "y ~ C(cost)").p == data.cost.nunique() - 1


@pytest.mark.parametrize("pattern", ["%Y-%m-%d", "%d/%m/%Y", "%d %b %Y", "%Y-%m-%dT%H:%M:%S"])
def test_dates_as_text_are_refused(data, pattern):
    data["day"] = pd.date_range("2020-01-01", periods=len(data)).strftime(pattern)
    with pytest.raises(rr.RegreportError, match="to_datetime"):
        rr.compare(data, "y ~ day")


def follow_advice(data, name, quoted):
    with pytest.raises(rr.RegreportError, match=re.escape(quoted)) as raised:
        rr.compare(data, f"y ~ {name}")
    return eval(re.search(r"`(pd\..*?)`", str(raised.value))[1], {"pd": pd, "df": data})


@pytest.mark.parametrize(
    "write",
    [
        float,
        "${:,.1f}".format,
        "{:.1f} e".format,
        lambda n: f"{n:,.1f} €".translate(str.maketrans(",.-", ".,−")),
        lambda n: f"({-n:,.1f})" if n < 0 else f"{n:,.1f}",
    ],
)
def test_the_advice_on_numbers_as_text_works_and_names_the_stray_word(data, write):
    cost = (data.b * 3000 - 900).round(1).where(data.index != 30)
    data["cost"] = cost.map(write).astype(object).where(cost.notna(), "see note 3")
    assert list(follow_advice(data, "cost", "'see note 3'")) == approx(list(cost), nan_ok=True)


@pytest.mark.parametrize("pattern", ["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y", "%d %b %Y"])
def test_the_advice_on_dates_as_text_works(data, pattern):
    days = pd.date_range("2020-01-01", periods=len(data))
    data["day"] = days.strftime(pattern)
    assert list(follow_advice(data, "day", data.day[0])) == list(days)


def test_a_few_short_codes_are_categories(data):
    assert figures(data.astype({"size": str}), "y ~ size").p == 2


def test_large_integer_codes_stay_apart(data):
    data["code"] = 2**60 + data.site
    assert figures(data, "y ~ C(code)").p == 11
    data = data.astype({"code": "Int64", "site": "Int64"})
    data.loc[3, ["code", "site"]] = None
    plain = data.dropna().astype({"site": int})
    for ours, theirs in [
        ("C(code + 1)", "C(site)"),
        ("C(code.map(str))", "C(site)"),
        ("I(code == 2**60 + 1)", "I(site == 1)"),
        ("I(code & 3)", "I(site & 3)"),
        ("I(site & 2)", "I(site & 2)"),
        ("site.map(str)", "C(site)"),
        ("a:np.log(code)", "a"),
    ]:
        assert figures(data, f"y ~ {ours}").r2 == approx(stock(f"y ~ {theirs}", plain).rsquared)


@pytest.mark.parametrize(
    ("right", "ordered"), [("kind.cat.codes", False), ("I(kind > 'elm')", True)]
)
def test_new_rows_get_the_fitted_order_of_levels(data, right, ordered):
    fitted = data.astype({"kind": pd.CategoricalDtype(["oak", "elm", "fir"], ordered)})
    model, expected = rr.compare(fitted, f"y ~ {right}")["M1"], stock(f"y ~ {right}", fitted)
    for new in fitted, data, data.astype({"kind": "category"}):
        assert list(model.predict(new)) == approx(list(expected.fittedvalues))
    with pytest.raises(rr.RegreportError, match="never saw 'ash'"):
        model.predict(data.assign(kind="ash"))


def test_a_level_whose_rows_were_all_dropped_is_not_the_reference(data):
    data.loc[data.kind == "elm", "a"] = np.nan
    terms = rr.compare(data, "y ~ kind + a").coefficients.term
    assert list(terms) == ["Intercept", "kind[T.oak]", "a"]
