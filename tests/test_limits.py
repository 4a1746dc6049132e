import gc
import itertools
import signal
import threading
import tracemalloc
import warnings
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest
from support import generated
from threadpoolctl import threadpool_info

import regreport as rr
from regreport import progress
from regreport.execution import source
from regreport.fitting import reduction

pytestmark = pytest.mark.usefixtures("short_blocks")

NAMES = [f"v{at}" for at in range(40)]


@pytest.fixture(scope="module")
def wide():
    data = pd.DataFrame(np.random.default_rng(0).random((20_000, 40)) < 0.5, columns=NAMES)
    return data.assign(y=data.index % 7, order=data.index.map("o{}".format), shop=data.index % 4000)


@pytest.mark.parametrize(
    ("formulas", "options", "cause"),
    [
        ("y ~ order", {}, "20,000 columns.*`order` takes 19,999"),
        ("y ~ C(shop):v0", {}, "`C.shop.:v0` takes 8,000"),
        ("y ~ 0 + C(shop) + C(shop + 1)", {}, "7,998 columns"),
        (["y ~ 0 + C(shop)"] * 4, {}, "take too long"),
        ("y ~ " + ":".join(NAMES), {}, "limit of 5,000"),
        ("y ~ " + "*".join(NAMES), {}, "5,000 terms"),
        (f"y ~ ({'+'.join(NAMES)}) ** 99", {}, "5,000 terms"),
        (["y ~ 0 + C(shop)"] * 30, {}, "squared widths"),
        (itertools.repeat("y ~ v0"), {}, "limit of 50,000"),
        ("y ~ v0", {"cv": 5000}, "1,000 splits"),
        *((f"y ~ {f}(shop, 6000)", {}, "6,000 columns") for f in ["bs", "cr", "cc", "poly"]),
        ("y ~ te(" + "cr(shop, 3), " * 8 + ")", {}, "6,561 columns"),
    ],
    ids=range(15),
)
def test_too_much_is_refused_before_memory_is_taken(wide, formulas, options, cause):
    tracemalloc.start()
    with pytest.raises(rr.RegreportError, match=cause):
        rr.compare(wide, formulas, **options)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 50e6


@pytest.mark.parametrize(("pattern", "cause"), [("o{}", "identifier"), ("${}", "numbers as text")])
def test_a_long_identifier_is_refused_from_its_first_rows(pattern, cause):
    data = pd.DataFrame({"y": np.arange(110_000) % 7, "key": map(pattern.format, range(110_000))})
    with pytest.raises(rr.RegreportError, match=f"uses `key`.*{cause}"):
        rr.compare(data, "y ~ key")


def test_a_very_long_formula_is_no_trouble():
    data = pd.DataFrame(np.random.default_rng(0).normal(size=(8, 1500))).add_prefix("v")
    assert rr.compare(data, "v0 ~ " + " + ".join(data.columns[1:])).table.df_resid.item() == 0


@pytest.mark.parametrize(
    ("wanted", "is_terminal", "patience", "shown"),
    [
        (True, False, 99, True),
        (False, True, 0, False),
        (None, True, 0, True),
        (None, True, 99, False),
        (None, False, 0, False),
    ],
)
def test_the_bar_is_for_long_work_that_someone_watches(
    data, capsys, monkeypatch, wanted, is_terminal, patience, shown
):
    monkeypatch.setattr(progress, "_PATIENCE", patience)
    monkeypatch.setattr("sys.stderr.isatty", lambda: is_terminal)
    cmp = rr.compare(data, rr.subsets("y", ["a", "b", "c"]), progress=wanted)
    assert len(cmp) == 7
    assert ("Solving" in capsys.readouterr().err) == shown


def test_ctrl_c_leaves_the_remaining_blocks_undone(monkeypatch):
    started = itertools.count(1)  # safe among threads

    def interrupting(*arguments, reduce=reduction._reduce_block):
        if next(started) == 3:
            signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
        return reduce(*arguments)

    monkeypatch.setattr(reduction, "_reduce_block", interrupting)
    with pytest.raises(KeyboardInterrupt):
        rr.compare(generated(400_000), "y ~ a")
    assert next(started) <= 25


def test_the_number_of_threads_changes_no_digit(monkeypatch):
    data, results = generated(40_000), set()
    for threads in 1, 3:
        monkeypatch.setattr(source, "THREADS", threads)
        results.add(rr.compare(data, ["y ~ a * kind", "y ~ b"], cluster="site").to_json())
    assert len(results) == 1


def test_other_threads_keep_their_warnings_and_their_garbage_collector(data):
    def settings():
        return list(warnings.filters), gc.get_threshold(), gc.isenabled()

    def spy(x):
        meanwhile.append(settings())
        return x

    meanwhile = []
    rr.compare(data, "y ~ spy(a)")
    assert meanwhile[0] == settings()


def test_overlapping_calls_leave_the_process_as_it_was(data):
    def settings():
        return threadpool_info()

    def compare(meanwhile):
        def held(x):
            meanwhile()
            return x

        return rr.compare(data, "y ~ held(a)", context={"held": held}).table.r2.item()

    alone, before = compare(int), settings()
    first_in, second_in = threading.Event(), threading.Event()
    with ThreadPoolExecutor() as pool:  # the first to start is also the first to finish
        first = pool.submit(compare, lambda: (first_in.set(), second_in.wait(30)))
        first_in.wait(30)
        assert compare(lambda: (second_in.set(), first.result())) == first.result() == alone
    assert settings() == before


def test_too_many_refits_of_a_wide_model_are_refused(wide):
    with pytest.raises(rr.RegreportError, match="fewer than 1,000 splits"):
        rr.compare(wide[:1200], "y ~ 0 + C(shop % 600)", cv=1000)
