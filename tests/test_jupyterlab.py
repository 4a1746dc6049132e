"""A real JupyterLab on loopback, driven in Chromium. One server, one kernel and one page load."""

import json
import re
import secrets
import sys
from importlib.util import find_spec
from pathlib import Path

import nbformat
import pytest
from browsers import chromium, serving, unavailable
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output
from playwright.sync_api import expect

README = (Path(__file__).parent.parent / "README.md").read_text("utf-8")
CELLS = {
    "readme": re.search(r"```python\n(.*?)\n```", README, re.S)[1],
    "error": 'rr.compare(penguins, "body_mass_g ~ sex", select="r2")',
    "typo": 'rr.compare(penguins, rr.subsets("body_mass_g", ["sex", "island", "spcies", "year"]))',
    "option": 'cmp.report(unit={"body_mass_g": "g"})',
    "finished": 'print("mine")\n_ = rr.compare(penguins, "body_mass_g ~ sex", progress=True)',
    "dask": """import dask.dataframe as dd
_ = rr.compare(dd.from_pandas(penguins, 2), "body_mass_g ~ sex", progress=True)""",
    "stopped": """import time, unittest.mock, statsmodels.api as sm
def slowly(model, fit=sm.OLS.fit, waits=iter([0, 600])):
    time.sleep(next(waits, 0))
    return fit(model)
with unittest.mock.patch.object(sm.OLS, "fit", slowly):
    rr.compare(penguins, ["body_mass_g ~ sex", "body_mass_g ~ island"], progress=True)""",
    "plot": 'cmp.plot("error", title="体重の予測", labels={"body_mass_g": "体重"})',
    "model": "cmp.best",
    "effects": 'cmp.report(sections=["effects"])',
    "typing": "",
}
SETTINGS = [
    "--ServerApp.ip=127.0.0.1",
    "--ServerApp.port=0",
    "--ServerApp.allow_root=True",
    "--ServerApp.open_browser=False",
    "--ServerApp.terminals_enabled=False",
    "--ServerApp.jpserver_extensions=jupyter_lsp=False",
    "--LabApp.expose_app_in_browser=True",
    "--LabApp.extension_manager=readonly",
    "--LabApp.news_url=None",
    "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
]
PREFERENCES = {
    "apputils-extension/notification": {"fetchNews": "false", "checkForUpdates": False},
    "completer-extension/manager": {"providerTimeout": 60_000},  # a busy machine needs over 1 s
}
SMALLEST_TYPE = """output => Math.min(...[...output.querySelectorAll("th, td, small, p, code")]
    .map(part => parseFloat(getComputedStyle(part).fontSize)))"""


class Lab:
    def __init__(self, page, folder):
        self.page, self.folder = page, folder

    def command(self, name, **arguments):
        script = "async ([name, given]) => { await jupyterapp.commands.execute(name, given) }"
        self.page.evaluate(script, [name, arguments])

    def open(self, name, **arguments):
        self.command("docmanager:open", path=(path := f"{name}.ipynb"), **arguments)
        current = "jupyterapp.shell.currentWidget"
        self.page.wait_for_function(f"path => {current}?.context?.path == path", arg=path)
        self.notebook = self.page.locator(f"#{self.page.evaluate(f'{current}.id')}")

    def start(self, name):
        at = list(CELLS).index(name)
        self.page.evaluate("at => jupyterapp.shell.currentWidget.content.activeCellIndex = at", at)
        self.page.evaluate("void jupyterapp.commands.execute('notebook:run-cell')")
        return self.notebook.locator(".jp-CodeCell").nth(at)

    def run(self, name):
        return self.output(self.start(name))

    def output(self, cell):
        expect(cell.locator(".jp-InputPrompt")).to_have_text(re.compile(r"\d"))
        return cell.locator(".jp-OutputArea")

    def saved(self, name):
        """The outputs that whoever opens the file next will get."""
        self.command("docmanager:save")
        return nbformat.read(self.folder / "live.ipynb", 4).cells[list(CELLS).index(name)].outputs


def lines(output):
    return [line.strip() for line in output.inner_text().splitlines() if line.strip()]


@pytest.fixture(scope="module")
def lab(tmp_path_factory, penguins):
    find_spec("jupyterlab") or unavailable("jupyterlab is not installed")
    home, folder = map(tmp_path_factory.mktemp, ("home", "notebooks"))
    kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
    live = new_notebook(cells=list(map(new_code_cell, CELLS.values())), metadata=kernel)
    nbformat.write(live, folder / "live.ipynb")
    shown = penguins, penguins.best, penguins.report(brief=True), penguins.regression_table()
    outputs = [new_output("display_data", {"text/html": each._repr_html_()}) for each in shown]
    cells = [new_markdown_cell("# Theirs"), *(new_code_cell(outputs=[each]) for each in outputs)]
    nbformat.write(new_notebook(cells=cells, metadata=kernel), folder / "received.ipynb")

    for plugin, chosen in PREFERENCES.items():
        file = home / f"lab/user-settings/@jupyterlab/{plugin}.jupyterlab-settings"
        file.parent.mkdir(parents=True)
        file.write_text(json.dumps(chosen))
    token = secrets.token_hex()
    environment = {f"JUPYTER_{kind}_DIR": str(home) for kind in ("CONFIG", "DATA", "RUNTIME")}
    environment |= {"IPYTHONDIR": str(home), "JUPYTER_TOKEN": token}
    command = [sys.executable, "-m", "jupyterlab", f"--ServerApp.root_dir={folder}", *SETTINGS]
    with (
        chromium() as browser,
        serving(command, home, "jpserver-*.json", **environment) as announcement,
        browser.new_page(viewport={"width": 1200, "height": 4000}) as page,
    ):
        url, requests = json.loads(announcement.read_text())["url"], []
        page.on("request", lambda request: requests.append(request.url))
        page.set_default_timeout(60_000)
        expect.set_options(timeout=60_000)
        page.goto(f"{url}lab?token={token}")
        page.wait_for_function("window.jupyterapp?.restored.then(() => true)")
        lab = Lab(page, folder)
        lab.open("live")
        page.evaluate("jupyterapp.shell.currentWidget.context.sessionContext.ready")
        lab.verdict = lab.run("readme")
        yield lab
    assert [each for each in requests if not each.startswith((url, "data:", "blob:"))] == []


def test_the_readme_block_shows_the_verdict_in_legible_type(lab):
    expect(lab.verdict).to_contain_text('Use "Species and sex"')
    assert lab.verdict.evaluate(SMALLEST_TYPE) >= 10.5


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("error", "`select` cannot be 'r2'"),
        ("typo", "Did you mean `species`? The same goes for"),
        ("option", "no option `unit`. Did you mean `units`?"),
    ],
)
def test_an_error_is_its_message_and_the_users_line(lab, name, message):
    expect(output := lab.run(name)).to_contain_text(message)
    assert lines(output)[1:] == [f"at line 1: {CELLS[name]}"]


@pytest.mark.parametrize(("name", "own"), [("finished", ["mine"]), ("dask", [])])
def test_progress_leaves_nothing_but_what_the_user_printed(lab, name, own):
    expect(lab.run(name)).to_have_text("".join(own))
    *printed, bar = lab.saved(name)
    assert ([each.text.strip() for each in printed], bar.data) == (own, {})


def test_stop_clears_the_bar_and_is_brief(lab):
    expect(cell := lab.start("stopped")).to_contain_text("Fitting with statsmodels:")
    lab.command("notebook:interrupt-kernel")
    expect(output := lab.output(cell)).to_contain_text("KeyboardInterrupt")
    expect(output).not_to_contain_text("Fitting")
    last = CELLS["stopped"].splitlines()[-1].strip()
    assert lines(output) == ["KeyboardInterrupt: stopped.", f"at line 6: {last}"]


def test_a_chart_is_one_picture_and_no_warning(lab):
    expect(lab.run("plot").locator("img")).to_be_visible()
    assert [each.output_type for each in lab.saved("plot")] == ["execute_result"]


def test_a_model_and_its_effects_show(lab):
    expect(lab.run("model").get_by_role("row", name="female to male")).to_be_visible()
    expect(lab.run("effects")).to_contain_text("What drives body_mass_g?")


@pytest.mark.parametrize(
    ("typed", "offered"), [('cmp["', "Flipper"), ("cmp.plot(te", "templates=")]
)
def test_names_and_options_complete(lab, typed, offered):
    editor = lab.notebook.locator(".jp-CodeCell .cm-content").last
    editor.fill(typed)
    editor.press("Tab")
    expect(lab.page.locator(".jp-Completer-item", has_text=offered)).to_be_visible()
    editor.press("Escape")


def test_an_untrusted_notebook_reads_well_beside_a_trusted_one(lab):
    lab.open("received", kernelPreference={"shouldStart": False, "canStart": False})
    try:
        summary, model, brief, journal = (
            lab.notebook.locator(".jp-OutputArea").nth(at) for at in range(4)
        )
        expect(journal).to_contain_text("Observations")
        assert lab.notebook.locator(".jp-OutputArea :is(style, [data-tone])").count() == 0
        for width in 700, 1200:
            lab.page.set_viewport_size({"width": width, "height": 4000})
            expect(summary.get_by_role("columnheader", name="Held-out error")).to_be_visible()
        text = summary.inner_text()
        assert "Flipper\nbody_mass_g ~ flipper_length_mm" in text
        assert "Ruled out\noverfitting cliff" in text
        assert re.search("Critical: Overfitting cliff", text, re.I)
        assert "female to male" in model.inner_text()
        assert brief.get_by_role("img").count() == 2
        lab.command("toc:show-panel")
        expect(lab.page.locator(".jp-tocItem")).to_have_text(["Theirs"])
    finally:
        lab.open("live")
