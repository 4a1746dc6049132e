import datetime as dt
import json
from decimal import Decimal

import dask.dataframe as dd
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from pandas.tseries.holiday import USFederalHolidayCalendar
from scipy.signal import lfilter

import regreport as rr
from regreport.cli import main
from regreport.execution.source import open_source
from regreport.formula.candidates import read_candidates
from regreport.formula.names import Scope
from regreport.formula.parsing import Parser
from regreport.frame.sorting import is_sorted_by_something
from regreport.frame.structure import find_structure
from regreport.missing import Missing
from regreport.options import Options
from regreport.quiet import quiet_numerics


def preview(data):
    return open_source(data, Missing()).preview()


def prepared(data, formula):
    table = preview(data)
    entries = read_candidates(formula, Parser(Scope(table.names, {}, None), []), None)
    return table, list(entries.candidates.values())


def find(data, formula="y ~ x", cluster=None, **given):
    options = Options(None, "cv", "loo", None, None, "nonrobust", cluster, "raise", **given)
    with quiet_numerics():
        return find_structure(*prepared(data, formula), options)


def rows(n, seed=0, **columns):
    rng = np.random.default_rng(seed)
    return pd.DataFrame({**columns, "x": rng.normal(size=n), "y": rng.normal(size=n)})


def grid(entities=8, years=6):
    ids, times = np.divmod(np.arange(entities * years), years)
    return rows(len(ids), who=[f"w{at}" for at in ids], year=1990 + times)


def dates(freq, start="2014-11-03", **zone):
    return pd.date_range(start, periods=120, freq=freq, **zone)


T, MONTHS, QUARTERS = np.arange(120), dates("MS"), dates("QS").to_period("Q")
WEEKS = dates("W-MON", "2015").isocalendar().reset_index(drop=True)
CALENDARS = {
    "days": ({"on": dates("D")}, "day", 7),
    "days over summer time": ({"on": dates("D", "2020-02-01", tz="Europe/London")}, "day", 7),
    "hours over summer time": ({"on": dates("h", "2020-10-23", tz="Europe/Oslo")}, "hour", 24),
    "half hours": ({"on": dates("30min")}, "period", 48),
    "weekdays": ({"on": dates("B", "2015-02-04", tz="Asia/Tokyo")}, "weekday", 5),
    "weeks": ({"on": dates("W")}, "week", 52),
    "four weeks": ({"on": dates("4W")}, "period", None),
    "month ends": ({"on": dates("ME")}, "month", 12),
    "last working days": ({"on": dates("BME")}, "month", 12),
    "quarters": ({"on": QUARTERS}, "quarter", 4),
    "year ends": ({"on": dates("YE", "1900")}, "year", None),
    "date objects": ({"on": MONTHS.date}, "month", 12),
    "date categories": ({"on": pd.Categorical(MONTHS)}, "month", 12),
    "ISO text": ({"on": dates("D").strftime("%Y-%m-%d")}, "day", 7),
    "offsets": ({"on": dates("h", "2020-10-23", tz="Europe/Oslo").astype(str)}, "hour", 24),
    "day first": ({"on": dates("D").strftime("%d/%m/%Y")}, "day", 7),
    "month first": ({"on": dates("D", "1999-11-01").strftime("%m/%d/%y")}, "day", 7),
    "quarter text": ({"on": QUARTERS.astype(str)}, "quarter", 4),
    "month text": ({"on": MONTHS.strftime("%Y %b")}, "month", 12),
    "yyyymm": ({"period": MONTHS.year * 100 + MONTHS.month}, "month", 12),
    "yyyymmdd": ({"date": dates("D").strftime("%Y%m%d").astype(int)}, "day", 7),
    "fractional years": ({"time": np.round(1949 + T / 12, 3)}, "month", 12),
    "fifth years": ({"Year": 1400 + 5 * T}, "period", None),
    "years as text": ({"fiscalYear": (1900 + T).astype(str)}, "year", None),
    "counter": ({"t": T}, "period", None),
    "year, month": ({"yr": MONTHS.year, "month": MONTHS.month_name()}, "month", 12),
    "year, quarter": ({"year": QUARTERS.year, "qtr": QUARTERS.strftime("Q%q")}, "quarter", 4),
    "year, week": ({"year": 2000 + T // 52, "week": 1 + T % 52}, "week", 52),
    "year, ISO week": ({"year": WEEKS.year, "week": WEEKS.week}, "week", 52),
    "date, hour": ({"on": dates("h").floor("D"), "hour": T % 24}, "hour", 24),
}


@pytest.mark.parametrize("kind", CALENDARS)
def test_periods_are_counted_in_any_order_and_across_holes(kind):
    columns, noun, season = CALENDARS[kind]
    whole = rows(120, **columns)
    data = whole.drop([7, 30, 31, *range(60, 75)]).sample(frac=1, random_state=0)
    structure = find(data)
    calendar = structure.calendar
    assert (structure.columns, calendar.noun, calendar.season) == ((*columns,), noun, season)
    for frame in data, whole[62:70]:
        table = preview(frame)
        assert np.ptp(calendar.periods(table) - frame.index.to_numpy()) == 0
        assert list(calendar.instants(table).argsort()) == list(frame.index.argsort())


def test_holidays_are_not_missing_periods_but_a_lost_month_is():
    days = pd.date_range(
        "2020", "2022-06", freq=pd.offsets.CDay(calendar=USFederalHolidayCalendar())
    )
    data = rows(len(days), on=days).drop(range(100, 120))
    calendar = find(data).calendar
    assert calendar.noun == "trading day"
    assert list(np.flatnonzero(np.diff(calendar.periods(preview(data))) > 1)) == [99]


def test_irregular_times_are_ranked_and_a_few_may_be_missing():
    seconds = pd.Series(np.random.default_rng(0).choice(10**8, 80, replace=False)).mask(T[:80] < 2)
    data = rows(80, on=pd.to_datetime(seconds, unit="s"))
    periods = find(data).calendar.periods(preview(data))
    np.testing.assert_array_equal(periods, seconds.rank() - 1)


STORES = {
    "pandas": lambda d: d,
    "index": lambda d: d.set_index(["who", "year"]),
    "categories": lambda d: d.astype({"who": "category", "year": "category"}),
    "whole floats": lambda d: d.assign(who=d.who.str[1:].astype(float)).astype({"year": float}),
    "polars": pl.from_pandas,
    "arrow": pa.Table.from_pandas,
    "dask": lambda d: dd.from_pandas(d, npartitions=3),
    "a duplicated row": lambda d: pd.concat([d, d[:1]]),
    "unbalanced": lambda d: d[:-12],
}


@pytest.mark.parametrize("storage", STORES)
def test_a_panel_is_found_however_it_is_stored(storage):
    data = grid(12).sample(frac=1, random_state=0).assign(parity=lambda d: d.y > 0)
    assert find(STORES[storage](data)).columns == ("year", "who")


def test_a_large_shuffled_panel_is_found_behind_many_unused_columns():
    data = grid(20_000, 2).rename(columns={"who": "firm"}).sample(frac=1, random_state=0)
    noise = pd.DataFrame(np.random.default_rng(0).integers(0, 9_999, (len(data), 60)), data.index)
    data = pd.concat([noise, data.assign(firm=data.firm.str[1:].astype(int))], axis=1)
    assert find(data).columns == ("year", "firm")
    traits = data.drop(columns="year").assign(x=np.sin(data.firm))
    assert find(traits).columns == ("firm",)


def test_the_time_that_orders_the_rows_is_preferred():
    data = rows(120, born=MONTHS[::-1], year=MONTHS.year, month=MONTHS.month, on=MONTHS, t=T)
    assert find(data).columns == ("on",)
    assert find(data.set_axis(dates("D"))).columns == ("index",)
    weeks_worked = np.random.default_rng(0).integers(1, 53, 48)
    assert find(grid().assign(weeks=weeks_worked)).columns == ("year", "who")


def test_the_clustering_column_is_preferred_if_it_qualifies():
    data = grid(12).assign(alias=lambda d: d.who + "!", half=lambda d: d.who < "w4")
    assert [find(data, cluster=c).entity for c in ("alias", "half")] == ["alias", "who"]


@pytest.mark.parametrize("seed", range(5))
def test_a_cross_section_has_no_structure(seed):
    rng, n = np.random.default_rng(seed), [30, 100, 400, 2_000, 20_000][seed]
    age, grade = rng.integers(18, 70, n), rng.integers(0, 16, n)
    data = rows(
        n,
        Year_Built=1900 + rng.permutation(n),
        birth_date=pd.to_datetime(rng.permutation(n), unit="D"),
        year=rng.integers(2006, 2011, n),
        month=rng.integers(1, 13, n),
        time=rng.exponential(size=n),
        id=np.arange(n),
        state=rng.integers(0, 12, n),
        income=rng.integers(0, 3 * n, n),
        seniority=age,
        square=(age - 40) ** 2,
        schooling=[f"level {at}" for at in grade],
        grade=grade,
        graduate=(grade > 11).astype(int),
    )
    assert not find(data, "y ~ x + square + grade + graduate + Year_Built")


def test_a_trait_makes_an_entity_if_there_are_enough():
    def stores(count):
        data = grid(count).drop(columns="year")
        return data.assign(x=data.groupby("who").x.transform("first"))

    assert (find(stores(30)).columns, find(stores(3)).columns) == (("who",), ())
    assert not find(stores(30), entity=False)
    assert not find(grid(30).drop(columns="year"))


def test_an_unused_column_of_any_type_and_name_is_passed_over():
    odd = [[1], {}, 1j, b"x", Decimal(1), None, np.inf, dt.time(1), dt.timedelta(1), 10**30, "٣٣٣٣"]
    odd += [dt.date(9999, 12, 31), pd.Interval(0, 1), "9999-99-99", np.float16(1), (1, 2), True]
    odd += [dt.datetime(2020, 1, 1, tzinfo=dt.UTC), pd.Period("2020Q1")]
    base = grid(12)
    for value in odd:
        for filling in [value] * 72, [value, "2020-01-01", 3] * 24, [dt.date.min, value] * 36:
            for column in pd.Series(filling), pd.Series(filling, dtype=object):
                data = base.assign(date=column, store=column, month=column)
                assert find(data).entity == "who"
                assert not is_sorted(data.sample(frac=1, random_state=0))
    twins = pd.concat([base, base.year.rename("date"), base.year.rename("date")], axis=1)
    foreign = pl.from_pandas(base).with_columns(
        date=pl.Series([[1]] * 72),
        time=pl.Series([dt.time(1)] * 72),
        store=pl.Series([object()] * 72),
        firm=pl.Series(range(72), dtype=pl.Int128),
        day=pl.Series([None] * 72),
        week=pl.Series([dt.date.max] * 72),
        month=pl.Series([None] * 72, dtype=pl.Categorical),
    )
    assert find(twins).columns == find(foreign).columns == ("year", "who")


@pytest.mark.parametrize(
    ("given", "fault"),
    [
        ({"time": "yaer"}, "not a column or an index level. Did you mean `year`"),
        ({"entity": "whom"}, "Did you mean `who`"),
        ({"time": "year", "entity": False}, "`year` is '1990'. Pass `entity=\"who\"`"),
        ({"time": "year", "entity": "half"}, 'within an entity.*`entity="who"`'),
        ({"time": "who"}, "such as 'w0'.*pd.to_datetime"),
        ({"time": "unclear"}, "in just one way"),
        ({"time": ["year", "x"]}, "do not make a time"),
        ({"time": "year", "entity": "year"}, "both name `year`"),
        ({"time": True}, "not a bool"),
        ({"time": ["year", None]}, "not a NoneType"),
        ({"entity": ["who"]}, "not a list"),
    ],
)
def test_bad_options_name_the_cause_and_the_fix(given, fault):
    data = grid().assign(half=lambda d: d.who < "w4", unclear=lambda d: "03/02/" + d.year.map(str))
    with pytest.raises(rr.RegreportError, match=fault):
        rr.compare(data, "y ~ x", **given)


def test_given_columns_cost_their_gaps_and_stay_out_of_the_dot():
    data = grid().rename(columns={"year": "k"})
    data = data.assign(k=data.k.mask(data.index == 3), who=data.who.mask(data.index == 9))
    cmp = rr.compare(data, "y ~ .", time="k", entity="who")
    assert dict(cmp.dropped.to_numpy()) == {"k is missing": 1, "who is missing": 1}
    assert list(cmp.coefficients.term) == ["Intercept", "x"]


@pytest.mark.parametrize(
    ("options", "used"),
    [("", 40), ("--time year,m --entity who", 40), ("--no-time --no-entity", 47)],
)
def test_the_command_takes_time_and_entity(options, used, tmp_path, capsys):
    data = grid().assign(m=1)
    data.to_csv(path := tmp_path / "panel.csv", index=False)
    assert main([str(path), "-f", "y ~ lag(x)", "--format", "json", *options.split()]) == 0
    assert json.loads(capsys.readouterr().out)["rows"]["used"] == used


def is_sorted(data, formula="y ~ x"):
    with quiet_numerics():
        return is_sorted_by_something(*prepared(data, formula))


@pytest.mark.parametrize("key", ["y", "x", "unused", "kind"])
def test_sorted_rows_are_told_from_a_series(key):
    hits = 0
    for seed in range(20):
        rng = np.random.default_rng(seed)
        data = rows(150, seed, unused=rng.normal(size=150), kind=rng.choice(list("abc"), 150))
        data["y"] += data.x**2 + 2 * data.unused + 4 * (data.kind == "b")
        hits += is_sorted(data.sort_values(key, ascending=seed % 2 == 0))
    assert hits >= 19


@pytest.mark.parametrize(("memory", "drift"), [(0.8, 0), (1, 0), (1, 1), (1, 5)])
def test_a_series_is_not_sorted_by_its_trend_its_counter_or_its_regimes(memory, drift):
    hits = 0
    for seed in range(20):
        data = (rows(120, seed) + drift).apply(lambda v: lfilter([1], [1, -memory], v))
        hits += is_sorted(data.assign(row=T, era=T // 12, regime=np.where(T < 70, "old", "new")))
    assert hits <= 1


def test_penguins_are_sorted():
    assert is_sorted(rr.load_sample("penguins"), "body_mass_g ~ bill_length_mm + sex")
