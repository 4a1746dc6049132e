import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import matplotlib
import numpy as np
import pytest
from pytest import approx
from support import stock

import regreport as rr


def test_the_cliff_chart_draws_the_table_and_survives_a_huge_drop(penguins):
    axes = penguins.plot("cliff").axes[0]
    lines = {line.get_label(): line for line in axes.lines}
    table = penguins.table.sort_values(["p", "r2"])
    for name, column in ("R²", "r2"), ("Adjusted R²", "adj_r2"), ("Held-out R²", "cv_r2"):
        assert list(lines[name].get_ydata()) == approx(list(table[column].clip(lower=-0.25)))
    assert [list(lines[name].get_xdata()) for name in ("Recommended", "Cliff")] == [[3], [5]]
    assert axes.get_ylim()[0] > -1
    assert "−5.4" in [text.get_text() for text in axes.texts]


def test_charts_of_rows_draw_the_recommended_model(data):
    cmp, fit = rr.compare(data, ["y ~ c", "y ~ a + b"]), stock("y ~ a + b", data)
    expected = {"predicted": data.y, "residuals": fit.resid, "qq": np.sort(fit.resid_pearson)}
    for kind, heights in expected.items():
        assert list(cmp.plot(kind).axes[0].lines[0].get_ydata()) == approx(list(heights))


def test_a_chart_that_cannot_be_drawn_says_why(data):
    cmp = rr.compare(data, "y ~ c")
    with pytest.raises(rr.RegreportError, match=r"needs a model .* the recommended one"):
        cmp.plot("qq")
    with pytest.raises(rr.RegreportError, match="'cliff'"):
        cmp.plot("pie")


def test_the_users_settings_are_neither_used_nor_changed(penguins):
    plain = penguins.to_html()
    with matplotlib.rc_context({"font.size": 30, "lines.linewidth": 9, "text.usetex": True}):
        before = dict(matplotlib.rcParams.copy())
        assert penguins.to_html() == plain
        assert dict(matplotlib.rcParams.copy()) == before


def test_pages_made_in_threads_are_alike_and_leave_the_settings_alone(data):
    cmp, before = rr.compare(data, "y ~ a"), dict(matplotlib.rcParams.copy())
    with ThreadPoolExecutor(4) as pool:
        pages = set(pool.map(lambda _: cmp.to_html(), range(6)))
    assert pages == {cmp.to_html()}
    assert dict(matplotlib.rcParams.copy()) == before


def test_letters_that_matplotlib_lacks_reach_the_page_without_a_warning(data):
    cmp = rr.compare(data, {"模型": "y ~ a", "模式": "y ~ b"})
    texts = re.findall(r"<text[^>]*>([^<]*)", cmp.to_html(labels={"y": "ऊँचाई"}))
    assert {"模型", "模式", "Predicted ऊँचाई"} <= set(texts)
    figure = cmp.plot("error")
    assert figure._repr_png_().startswith(b"\x89PNG")
    assert "模型" in [text.get_text() for text in figure.axes[0].texts]


def test_ids_are_unique_in_the_page_and_absent_from_the_notebook(penguins):
    ids = re.findall(r' id="([^"]*)"', penguins.to_html())
    assert len(ids) == len(set(ids)) > 0
    assert " id=" not in penguins._repr_html_()


def test_matplotlib_loads_on_first_use_and_pyplot_never():
    script = """
import sys, regreport as rr
cmp = rr.compare(rr.load_sample("overfit"), "y ~ x1")
cmp._repr_html_(), cmp.to_html(sections=["verdict"])
assert "matplotlib" not in sys.modules
cmp.to_html()
assert "matplotlib" in sys.modules and "matplotlib.pyplot" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", script], check=True)


def test_the_cliff_charts_words_name_its_scale_and_cliffs_on_any_other():
    cmp = rr.compare(rr.load_sample("overfit"), ["y ~ .", "np.log(y) ~ x1 + x2", "np.log(y) ~ x1"])
    words = cmp.to_markdown(sections=["charts"])
    assert "Only models of `np.log(y)` are shown, scored on that scale" in words
    assert 'Over the cliff: "M1"' in words
