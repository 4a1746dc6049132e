"""The example notebooks, and what IPython is given to show."""

import inspect
import pickle
import re
import subprocess
import sys
from pathlib import Path

import nbformat
import numpy as np
import pytest
from bs4 import BeautifulSoup
from matplotlib.backends.backend_agg import FigureCanvasAgg
from support import Page, generated, series, stock

import regreport as rr
from regreport.report.charts.kinds import KINDS
from regreport.report.presentation import Presentation, PresentationOptions

OPTIONS = vars(Presentation())


def executed(name, folder):
    # In a process of its own: a kernel's sockets and threads would outlive the test.
    source = Path(__file__).parent.parent / "examples" / f"{name}.ipynb"
    script = """
import sys, nbclient, nbformat
notebook = nbformat.read(sys.argv[1], 4)
nbclient.execute(notebook, timeout=300)
nbformat.write(notebook, "done.ipynb")
"""
    subprocess.run([sys.executable, "-c", script, source], cwd=folder, check=True)
    cells = nbformat.read(folder / "done.ipynb", 4).cells
    outputs = [output for cell in cells for output in cell.get("outputs", [])]
    shown = [output for output in outputs if output.get("data") != {}]  # a bar, on a slow machine
    assert {output.output_type for output in shown} == {"execute_result"}
    return [output.data for output in shown]


def rows(model):
    lines = BeautifulSoup(model._repr_html_(), "html.parser").select("tbody tr")
    return [[cell.get_text() for cell in line(["th", "td"])] for line in lines]


def figures(text):
    return [float(each) for each in re.findall(r"[-+][\d.]+", text.replace("−", "-"))]


def test_the_quickstart_runs(tmp_path):
    outputs = executed("quickstart", tmp_path)
    assert "Overfitting cliff" in outputs[1]["text/html"]
    assert "image/png" in outputs[2]
    assert (tmp_path / "report.html").exists()


def test_the_handover_example_runs(tmp_path):
    outputs = executed("handover", tmp_path)
    for expected in "On new rows", "A large Gentoo":
        assert expected in outputs[5]["text/html"]
    assert "coverage" in outputs[-1]["text/plain"]
    assert {"penguins.html", "penguins.docx", "model.json"} < {f.name for f in tmp_path.iterdir()}


def test_no_display_has_a_heading_or_inline_svg(penguins):
    whole = penguins.report(title="T", sections=["verdict", "cautions", "charts", "details"])
    for shown in penguins, whole, penguins.best:
        assert not Page(shown._repr_html_()).tags & {"svg", *(f"h{n}" for n in range(1, 7))}


@pytest.mark.parametrize("name", ["report", "to_html", "to_markdown", "to_json", "save", "plot"])
def test_help_has_every_option_and_another_is_refused(penguins, name):
    method = getattr(penguins, name)
    parameters = inspect.signature(method).parameters.values()
    assert {p.name: p.default for p in parameters if p.kind == p.KEYWORD_ONLY} == OPTIONS
    assert re.findall(r"^    (\w+): ", method.__doc__, re.M) == list(OPTIONS)
    assert list(PresentationOptions.__annotations__) == list(OPTIONS)
    with pytest.raises(TypeError, match=f"`{name}` has no option `unit`. Did you mean `units`"):
        method(unit={})


def test_help_has_every_kind_of_chart():
    assert re.findall(r'"(\w+)": ', rr.Comparison.plot.__doc__.split("Options")[0]) == [*KINDS]


def test_compare_names_the_option_that_was_meant(data):
    with pytest.raises(rr.RegreportError, match="Did you mean `weights`") as raised:
        rr.compare(data, "y ~ a", weight="w")
    assert str(pickle.loads(pickle.dumps(raised.value))) == str(raised.value)


def test_a_fault_that_candidates_share_is_told_once(data):
    with pytest.raises(rr.RegreportError) as raised:
        rr.compare(data, rr.subsets("y", ["a", "b", "c", "w", "knd"]))
    assert str(raised.value) == (
        'Model "M5" uses `knd`, which is not a column. Did you mean `kind`? '
        'The same goes for "M9", "M12", "M14", "M15", "M18" and 10 more.'
    )


def test_a_model_shows_its_error_and_the_effects_that_statsmodels_finds(data):
    cmp, fit = rr.compare(data, "y ~ a + kind", cov_type="nonrobust"), stock("y ~ a + kind", data)
    text = Page(cmp.best._repr_html_()).text
    assert "y ~ a + kind" in text
    assert (
        f"recommended. On a new row, expect it to miss y by about {cmp.expected_error:.2f}" in text
    )
    name, change, *shown = rows(cmp.best)[1]
    expected = [fit.params["kind[T.fir]"], *fit.conf_int().loc["kind[T.fir]"]]
    assert (name, change) == ("kind", "elm to fir")
    assert figures(" ".join(shown)) == pytest.approx(expected, abs=0.006)


def test_a_model_shows_no_identifier_and_no_more_than_a_screen():
    data = generated(600)
    data["who"] = [f"Ann {at % 200}" for at in data.index]
    data["shop"] = [f"Shop {at % 29}" for at in data.index]
    cmp = rr.compare(data, ["y ~ a + who", "y ~ a | who", "y ~ a + shop"])
    assert ["who", "200 levels, not shown", "–"] in rows(cmp["M1"])
    assert "Ann" not in cmp["M1"]._repr_html_() + cmp["M2"]._repr_html_()
    assert len(rows(cmp["M3"])) == 15
    assert "The rest are in .effects." in cmp["M3"]._repr_html_()


def test_a_model_with_lags_says_which_effects_take_time():
    shown = rows(rr.compare(series(), "y ~ a + lag(a) + lag(y)")["M1"])
    assert {name: "with its lags, before carry-over" in change for name, change, *_ in shown} == {
        "a": True,
        "earlier y": False,
    }


def test_awkward_models_show_with_their_standing(awkward):
    for name in awkward:
        text = Page(awkward[name]._repr_html_()).text
        assert f"Standing for prediction: {awkward.table.standing[name]}." in text
        assert not re.search(r"\b(nan|inf)\b", text)


def test_a_loaded_model_shows_no_effects(data, tmp_path):
    (model := rr.compare(data, {"<i>": "np.log(y) ~ a"}).best).save(tmp_path / "model.json")
    page = Page(rr.load_model(tmp_path / "model.json")._repr_html_())
    assert not page.tags & {"table", "i"}
    assert f"miss log y by about {np.round(model.expected_error, 4)}" in page.text


@pytest.mark.filterwarnings("ignore:Glyph")  # whether or not there is a font for it
def test_a_title_in_wide_letters_stays_inside_its_figure(penguins):
    figure = penguins.plot("error", title="企鹅的体重由什么决定" * 6)
    FigureCanvasAgg(figure).draw()
    assert "".join(figure.texts[0].get_text().split()) == "企鹅的体重由什么决定" * 6
    assert max(text.get_window_extent().x1 for text in figure.texts) < figure.bbox.x1
