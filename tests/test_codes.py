import json
import re
import shlex

import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from pytest import approx

import regreport as rr
from regreport.cli import main
from regreport.frame.columns import Column
from regreport.frame.tails import Tails, may_hold_codes
from regreport.sums import total

rng = np.random.default_rng(0)
TEMPERATURES = rng.normal(15, 8, 300)
AGES = np.arange(18, 66).repeat(6)
INCOMES = rng.lognormal(10, 1, 300).round()
SCALE, DUMMY = np.arange(1, 6).repeat(30), np.arange(2).repeat(50)
AREAS = rng.uniform(1e4, 9e5, 25)


def beside(values, heaps):
    return np.r_[values, np.repeat(list(heaps), list(heaps.values()))]


def found(values):
    column = Column.settle(pd.Series(values))
    codes = Tails.of(column.numbers).split()[0]
    parts = np.array_split(np.sort(column.numbers), 7)
    assert total(map(Tails.of, parts)).split()[0] == codes
    assert may_hold_codes(column) or not codes
    return codes


@pytest.mark.parametrize(
    ("values", "heaps"),
    [
        (TEMPERATURES, {-200: 6}),
        (TEMPERATURES, {-200: 3}),
        (TEMPERATURES.round(), {-200: 6}),
        (TEMPERATURES, {-273.15: 4}),
        (TEMPERATURES, {9999.9: 1}),
        (TEMPERATURES, {99_999_999: 1}),
        (TEMPERATURES, {-999: 2, 999: 1}),
        (TEMPERATURES, {999: 4, 9999: 2}),
        (TEMPERATURES, {-3.4028235e38: 5}),
        (np.r_[TEMPERATURES, np.nan], {-999: 400}),
        (rng.normal(15, 8, 50_000), {-200: 3}),
        (AGES, {99: 3}),
        (AGES, {997: 1, 998: 2, 999: 1}),
        (AGES, {500: 4}),
        (INCOMES, {-999: 1}),
        (INCOMES, {-9: 5, 99_999_999: 2}),
        (SCALE, {-9: 4, -8: 2, -7: 1}),
        (SCALE, {77: 3, 88: 3}),
        (DUMMY, {9: 3}),
        (SCALE, {9: 5}),
        (SCALE - 1, {8: 2, 9: 3}),
    ],
)
def test_codes_are_found(values, heaps):
    assert found(beside(values, heaps)) == heaps


@pytest.mark.parametrize(
    ("values", "heaps"),
    [
        (TEMPERATURES, {-200: 2}),
        (TEMPERATURES, {-30: 6}),
        (TEMPERATURES, {3.7e10: 1}),
        (TEMPERATURES + 1000, {0: 50}),
        (AGES, {99: 2}),
        (np.arange(18, 90).repeat(3), {99: 20}),
        (INCOMES.clip(max=90_000), {100_000: 30}),
        (np.repeat([199, 249, 299, 399], 20), {999: 20}),
        (np.repeat([4.99, 9.99, 19.99], 20), {99.99: 5}),
        (np.repeat([0, 1, 10, 100], 6), {1000: 8}),
        (np.repeat([92, 95], 40), {99: 40}),
        (SCALE, {9: 2}),
        (DUMMY, {-1: 30}),
        (DUMMY, {9: 2}),
        (rng.uniform(0, 0.03, 90), {1: 16}),
        (AREAS.repeat(12), {9_000_000: 12}),
        (AREAS.repeat(rng.integers(5, 15, 25)), {9_596_961: 14}),
    ],
)
def test_real_values_are_left(values, heaps):
    assert not found(beside(values, heaps))


def test_heavy_tails_are_left():
    draws = np.random.default_rng(1)
    assert not any(found(draws.pareto(1, 500).round()) for _ in range(100))


def test_single_precision_hides_no_code(data):
    data["a"] = data.a.mask(data.index < 2, -999.9).astype("float32")
    with pytest.raises(rr.RegreportError, match=r"`a` is -999\.9 in 2 rows"):
        rr.compare(data, "y ~ a")
    assert rows(data, "y ~ a", missing=-999.9) == 88


@pytest.fixture
def coded(data):
    return data.assign(a=data.a.mask(data.index < 5, -999), w=data.w.mask(data.index > 86, 999))


def rows(data, formula, **options):
    return rr.compare(data, formula, **options).table.n.iloc[0]


def refusal(data, formula, **options):
    with pytest.raises(rr.RegreportError, match="codes for a missing value") as caught:
        rr.compare(data, formula, **options)
    return str(caught.value)


def advice(message):
    return [eval(text) for text in re.findall(r"`missing=(.*?)`", message)]


@pytest.mark.parametrize("formula", ["y ~ a", "a ~ b", "y ~ np.log(a)", "y ~ I(a > 5)"])
def test_a_code_is_refused_by_column_value_and_count(coded, formula):
    assert refusal(coded, formula).startswith("`a` is -999 in 5 rows, and otherwise runs from 2.")


@pytest.mark.parametrize(
    "term",
    [
        "b",
        "C(site)",
        "I(site == 3)",
        "site.astype('category')",
        "b.groupby(site).transform('mean')",
        "site.replace(-999, 0)",
    ],
)
def test_a_code_is_harmless_unless_it_is_taken_for_a_number(coded, term):
    coded.loc[:5, "site"] = -999
    assert rows(coded, f"y ~ {term}", cluster="site") == 90


@pytest.mark.parametrize("given", [None, {}, [-999], {"a": -999}, {"a": []}])
def test_the_advice_works_and_keeps_what_was_declared(coded, given):
    message = refusal(coded, ["y ~ a", "y ~ a + b"], weights="w", missing=given)
    assert message.count("`w` is 999 in 3 rows") == 1
    left = [rows(coded, "y ~ a", weights="w", missing=missing) for missing in advice(message)]
    assert left == ([82, 90] if not given else [87, 90] if given == {"a": []} else [82, 85])


def test_a_second_code_in_a_column_is_still_caught(coded):
    coded.loc[10:11, "a"] = 999
    declared, _ = advice(refusal(coded, "y ~ a", missing={"a": -999}))
    assert rows(coded, "y ~ a", missing=declared) == 83
    assert rows(coded, "y ~ a", missing={...: -999, "a": []}) == 85
    assert rows(coded, "y ~ a", missing=[]) == 90


def test_only_the_candidates_that_use_the_column_fail(coded):
    table = rr.compare(coded, ["y ~ a", "y ~ b"], errors="report").table
    assert (table.standing["M1"], table.n["M2"]) == ("failed", 90)


def test_declared_codes_are_gaps_to_expressions_and_to_predict(coded):
    blank = coded.replace(-999, np.nan)
    for formula in "y ~ center(a)", "y ~ a.fillna(0)":
        ours, theirs = rr.compare(coded, formula, missing=[-999]), rr.compare(blank, formula)
        assert list(ours["M1"].predict(coded)) == approx(
            list(theirs["M1"].predict(blank)), nan_ok=True
        )
    dropped = rr.compare(coded, "y ~ a", missing=[-999]).dropped
    assert dropped.to_numpy().tolist() == [["a is missing or coded as -999", 5]]
    assert coded.a.min() == -999


@pytest.mark.parametrize("dtype", ["int64", "Int64", "float64", object, str, "category"])
@pytest.mark.parametrize("code", [5, "5"])
def test_a_code_is_blanked_however_it_is_stored(data, dtype, code):
    data["k"] = data["size"].astype(dtype)
    ours = rr.compare(data, "y ~ C(k)", missing={"k": code}).coefficients
    theirs = rr.compare(data[data["size"] != 5], "y ~ C(k)").coefficients
    assert list(ours.term) == list(theirs.term)
    assert list(ours.estimate) == approx(list(theirs.estimate))


def test_words_groups_and_flags(data):
    data["a"] = data.a.astype(object).mask(data.index < 4, "refused")
    assert rows(data, "y ~ a", missing="refused") == 86
    assert rows(data, "y ~ b", groups="kind", missing=["oak"]) == (data.kind != "oak").sum()
    assert rows(data, "y ~ flag", missing=[0, 1]) == 90


@pytest.mark.parametrize(
    ("missing", "message"),
    [
        (True, "a code is a number or text"),
        ([[1]], "a code is a number or text"),
        ({"a": None}, "a code is a number or text"),
        ({"kinds": 9}, "`missing` uses `kinds`.*Did you mean `kind`"),
        ({"kinds": []}, "Did you mean `kind`"),
    ],
)
def test_a_bad_option_is_explained(data, missing, message):
    with pytest.raises(rr.RegreportError, match=message):
        rr.compare(data, "y ~ a", missing=missing)


def test_dask_gives_the_same_answers(coded):
    parts = dd.from_pandas(coded, npartitions=18)  # the first holds nothing but codes
    assert refusal(parts, "y ~ np.log(a)") == refusal(coded, "y ~ np.log(a)")
    ours, theirs = (
        rr.compare(each, "y ~ center(a) + kind", weights="w", missing=[-999, 999, "oak"])
        for each in (parts, coded)
    )
    assert list(ours.coefficients.estimate) == approx(list(theirs.coefficients.estimate))
    assert ours.dropped.equals(theirs.dropped)


def test_the_command_line_gives_the_same_answers(coded, tmp_path, capsys):
    coded.rename(columns={"a": "a b"}).to_csv(path := tmp_path / "coded.csv", index=False)
    command = [str(path), "-f", "y ~ `a b`", "--format", "json"]

    def run(flags):
        assert main([*command, *shlex.split(flags)]) == 0
        return json.loads(capsys.readouterr().out)

    assert main(command) == 2
    declare, clear = re.findall(r"`(--.*?)`", capsys.readouterr().err)
    python = rr.compare(pd.read_csv(path), "y ~ `a b`", missing=[-999]).dropped.to_dict("records")
    assert run(declare)["dropped"] == run("--missing -999")["dropped"] == python
    assert run(clear)["rows"]["used"] == run("--all-real")["rows"]["used"] == 90
