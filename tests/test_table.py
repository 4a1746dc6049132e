import gc
import pickle
import subprocess
import sys
import weakref

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from pytest import approx
from support import stock

import regreport as rr
from regreport.formula.names import Scope
from regreport.frame.model_frame import ModelFrame, Recipe
from regreport.frame.table import Table


def test_a_narrowed_model_frame_lets_go_of_the_rest():
    block = np.random.default_rng(0).uniform(1, 2, (50, 7))
    block[3, 2] = np.nan
    frame = pd.DataFrame(block, columns=list("abcwxyz"), copy=False).assign(who="PRIVATE")
    a, log_b, c = map(Scope(list(frame), {}, 50).expression, ["a", "log(b)", "c"])
    narrow = ModelFrame(Table(frame), Recipe((a, log_b, c), "w")).only([a, log_b])
    expected, alive = np.delete(block, 3, 0), [weakref.ref(block), weakref.ref(frame)]
    del block, frame
    gc.collect()
    assert all(reference() is None for reference in alive)
    saved = pickle.dumps(narrow)
    assert b"PRIVATE" not in saved
    narrow = pickle.loads(saved)
    assert list(narrow.table) == ["a", "b", "w"]
    assert narrow.numbers(a, narrow.kept)[0] == approx(expected[:, 0])
    assert narrow.numbers(log_b, narrow.kept)[0] == approx(np.log(expected[:, 1]))
    assert narrow.weights(narrow.kept) == approx(expected[:, 3])


def test_polars_needs_no_pyarrow():
    program = """
import sys; sys.modules["pyarrow"] = None
import polars as pl, regreport as rr
data = pl.DataFrame({"y": [1.0, 3, 2, 7, 5, 9], "g": list("ababab"), "k": [1, 1, 2, 2, 1, None]})
print(rr.compare(data, "y ~ g + C(k)")["M1"].predict(data).count())
"""
    assert subprocess.check_output([sys.executable, "-c", program], text=True).strip() == "5"


def test_an_unused_column_may_be_of_any_type(data):
    expected, rows = stock("y ~ a", data).fittedvalues, len(data)
    odd = [pl.Series("o", [object()] * rows), pl.Series("big", range(rows), pl.Int128)]
    union = pa.UnionArray.from_sparse(pa.array([0] * rows, pa.int8()), [pa.array(range(rows))])
    for frame in pl.from_pandas(data).hstack(odd), pa.table(data).append_column("u", union):
        assert list(rr.compare(frame, "y ~ a")["M1"].predict(frame)) == approx(list(expected))


FOREIGN = {
    "polars": lambda d: pl.from_pandas(d).cast({"kind": pl.Enum(["oak", "elm", "fir"])}),
    "arrow": pa.Table.from_pandas,
    "arrow-backed": lambda d: pa.Table.from_pandas(d).to_pandas(types_mapper=pd.ArrowDtype),
}


@pytest.mark.parametrize("storage", FOREIGN)
def test_order_integers_and_zones_survive(data, storage):
    data = data.assign(
        kind=pd.Categorical(data.kind, ["oak", "elm", "fir"], ordered=True),
        code=(2**60 + data["size"]).astype("Int64").where(data.index != 4),
        at=pd.date_range("2020", periods=len(data), freq="h", tz="Asia/Tokyo"),
    )
    formula = "y ~ kind + C(code) + at.dt.hour"
    ours = rr.compare(FOREIGN[storage](data), formula).coefficients
    theirs = stock(formula, data.dropna().astype({"code": "int64"})).params
    assert dict(zip(ours.term, ours.estimate, strict=True)) == approx(theirs.to_dict())


def test_an_arrow_table_keeps_the_index_that_pandas_gave_it(data):
    table = pa.Table.from_pandas(data[["y", "a"]].set_axis(data.kind))
    cmp = rr.compare(table, "y ~ .")
    assert list(cmp.coefficients.term) == ["Intercept", "a"]
    assert list(cmp["M1"].predict(table).index) == list(data.kind)
