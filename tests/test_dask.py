import os

import dask
import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from distributed import Client, LocalCluster
from sklearn.model_selection import KFold
from support import generated

import regreport as rr

FORMULAS = [
    "y ~ 0 + a",
    "y ~ center(a) * kind + b + C(size)",
    "y ~ bs(a, knots=[5, 8]) + standardize(np.log(w)) + flag",
    "np.log(y) ~ hinge(a, 6) + poly(c, 2, raw=True) + I(kind == 'oak')",
]
CONTEXT = {
    "hinge": lambda x, at: np.maximum(x - at, 0),
    "zscore": lambda x: (x - x.mean()) / x.std(),
}


@pytest.fixture(scope="module")
def data():
    data = generated(600).sort_values("kind", ignore_index=True)  # no partition has every level
    data.loc[:70, "b"], data.loc[599, "kind"] = np.nan, "yew"  # and the first has no usable row
    return data


@pytest.fixture(scope="module")
def parts(data):
    whole = dd.from_pandas(data, npartitions=10)
    return dd.concat([whole, whole[whole.a < 0].partitions[0]], ignore_unknown_divisions=True)


@pytest.fixture
def cluster():
    settings = {
        "n_workers": 2,
        "threads_per_worker": 1,
        "host": "127.0.0.1",
        "dashboard_address": None,
    }
    with (
        LocalCluster(**settings, scheduler_kwargs={"dashboard": False}) as workers,
        Client(workers) as client,
    ):
        yield client


def assert_same(spread, local):
    for name in "table", "coefficients", "diagnostics", "nested_tests", "dropped":
        pd.testing.assert_frame_equal(getattr(spread, name), getattr(local, name), rtol=1e-7)
    # The advice leaves out what Dask cannot do.
    pd.testing.assert_frame_equal(*(cmp.flags.drop(columns="advice") for cmp in (spread, local)))


@pytest.mark.parametrize(
    "options", [{}, {"cv": 5, "weights": "w"}, {"cov_type": "HC3"}, {"cluster": "site"}], ids=str
)
def test_partitions_give_the_in_memory_result(data, parts, options):
    spread, local = (rr.compare(d, FORMULAS, context=CONTEXT, **options) for d in (parts, data))
    assert_same(spread, local)
    pd.testing.assert_series_equal(spread["M3"].predict(data[:9]), local["M3"].predict(data[:9]))
    assert spread.to_html().count("<svg") == 6


@pytest.mark.parametrize(
    "term",
    [
        "I(a - a.mean())",
        "a.shift(1)",
        "b.ffill()",
        "bs(a, df=5)",
        "cr(a, knots=[6], constraints='center')",
        "poly(a, 2)",
        "bs(a, knots=[6])[:, 0]",
        "bs(a, knots=np.linspace(a, 7, 2)[1:, 0])",
        "center(center(a) ** 2)",
        "I(a / np.ptp(a))",
        "zscore(a)",
        "pd.cut(a, 3)",
    ],
)
def test_what_depends_on_other_rows_is_refused_by_name(parts, term):
    with pytest.raises(rr.RegreportError, match="depends on other rows") as raised:
        rr.compare(parts, f"y ~ {term}", context=CONTEXT)
    assert term in str(raised.value)


def test_folds_hold_when_rows_arrive_in_another_order_on_each_pass():
    noise = pd.DataFrame(np.random.default_rng(1).normal(size=(200, 41))).add_prefix("v")
    steady = dd.from_pandas(noise, npartitions=3)
    restless = steady.map_partitions(lambda part: part.sample(frac=1), meta=noise[:0])
    spread, local = (rr.compare(d, "v0 ~ .", cv=4).table.cv_r2.item() for d in (restless, noise))
    assert spread == pytest.approx(local)


@pytest.mark.parametrize(
    "formula",
    [
        "own(y) ~ a",
        "scale(y) ~ a",
        "y ~ 0 + te(cr(a, knots=[6]), cc(w, knots=[1, 2]))",
        "y ~ mean(a)",
    ],
)
def test_curves_and_transforms_are_learned_over_all_partitions(data, parts, formula):
    context = {"own": lambda v: np.log(v) / 2, "mean": lambda v: (v + 1) / 2}
    assert_same(*(rr.compare(d, ["y ~ b", formula], context=context) for d in (parts, data)))


def test_what_needs_all_rows_is_refused(parts):
    cmp = rr.compare(parts, "y ~ a")
    for wish in (
        lambda: cmp.best.results,
        lambda: cmp.plot("qq"),
        lambda: rr.compare(parts, "y ~ a", cv=KFold(3)),
    ):
        with pytest.raises(rr.RegreportError, match="Dask frame"):
            wish()


def test_a_local_scheduler_shows_the_bar(parts, capsys):
    rr.compare(parts, "y ~ a", progress=True)
    assert "Passing over the rows" in capsys.readouterr().err


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("progress", [False, True])
def test_a_cluster_keeps_the_rows_and_survives_a_lost_worker(
    data, cluster, tmp_path, capsys, progress
):
    client_process = os.getpid()

    def load(number):
        assert os.getpid() != client_process
        with (tmp_path / "loads").open("a") as log:
            log.write(".")
        # In the second pass over the partitions, and only once.
        if (
            number == 3
            and (tmp_path / "loads").stat().st_size > 8
            and not (tmp_path / "lost").exists()
        ):
            (tmp_path / "lost").touch()
            os._exit(1)
        return data.iloc[100 * number : 100 * (number + 1)]

    parts = dd.from_delayed([dask.delayed(load)(number) for number in range(6)], meta=data[:0])
    spread = rr.compare(parts, FORMULAS, context=CONTEXT, cluster="site", progress=progress)
    assert (tmp_path / "lost").exists()
    assert ("Passing over the rows" in capsys.readouterr().err) == progress
    assert_same(spread, rr.compare(data, FORMULAS, context=CONTEXT, cluster="site"))


@pytest.mark.parametrize("term", ["since(year)", "I(pd.factorize(year)[0])"])
def test_dependence_shows_even_where_each_partition_is_constant(data, term):
    parts = dd.from_pandas(data.assign(year=2020 + data.index // 100), npartitions=6)
    with pytest.raises(rr.RegreportError, match="depends on other rows"):
        rr.compare(parts, f"y ~ {term}", context={"since": lambda v: v - v.min()})
