"""The page and the notebook display, in a real Chromium."""

import os
import re
from pathlib import Path

import pytest
from browsers import chromium, unavailable
from support import firms, generated, series

import regreport as rr

LONG = "Average_annual_household_disposable_income_after_housing_costs_in_2019_prices"

# Whatever sticks out of the page or of its own cell, or lies on top of other text in a chart.
MISPLACED = """() => {
  const found = [], box = element => element.getBoundingClientRect();
  if (document.documentElement.scrollWidth > innerWidth) found.push("page");
  for (const cell of document.querySelectorAll("th, td, li"))
    if (cell.scrollWidth > cell.clientWidth + 1) found.push(cell.textContent);
  for (const svg of document.querySelectorAll("svg")) {
    const texts = [...svg.querySelectorAll("text")], frame = box(svg);
    texts.forEach((text, at) => {
      const a = box(text);
      if (a.left < frame.left - 1 || a.right > frame.right + 1) found.push(text.textContent);
      for (const b of texts.slice(0, at).map(box))
        if (Math.min(a.right, b.right) - Math.max(a.left, b.left) > 1 &&
            Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top) > 3) found.push(text.textContent);
    });
  }
  return found;
}"""


@pytest.fixture(scope="module")
def browser():
    with chromium() as launched:
        yield launched


@pytest.fixture(scope="module")
def comparisons(penguins):
    data = generated(2000).assign(shop=lambda d: "Shop " + (d.index % 200).astype(str))
    wide = data.assign(y=data.y * 1e7).rename(columns={"a": f"{LONG}_before", "y": LONG})
    growing = [
        "y ~ " + " + ".join(f"x{j}" for j in range(i, k + 1))
        for i in (1, 2, 3)
        for k in range(i, 19)
    ]
    return {
        "penguins": penguins,
        "one model": rr.compare(data[:40], "np.log(y) ~ a"),
        "no good model": rr.compare(data[:30], ["y ~ c", "y ~ 0 + b", "y ~ ?"], errors="report"),
        "long names": rr.compare(
            wide,
            {
                "The model that finance has used since 2019": f"{LONG} ~ {LONG}_before * kind",
                "W" * 70: f"{LONG} ~ {LONG}_before",
                "模型" * 30: f"np.log({LONG}) ~ {LONG}_before + b",
            },
        ),
        "50 candidates": rr.compare(rr.load_sample("overfit"), growing[:50], select="aic"),
        "200 levels": rr.compare(data, ["y ~ a + shop", "y ~ b + shop"], cluster="site"),
        "series": rr.compare(series(), ["y ~ a", "y ~ a + lag(y)", "y ~ b"]),
        "walks": rr.compare(series(60, 5, slope=0, memory=1), ["y ~ a", "y ~ b"], horizon=15),
        "panel": rr.compare(firms(), ["y ~ a", "y ~ a + firm", "y ~ b + firm"]),
    }


@pytest.fixture(scope="module")
def reports(comparisons):
    return {name: cmp.to_html() for name, cmp in comparisons.items()}


def unfolded(browser, html, **settings):
    page = browser.new_page(**settings)
    page.set_content(html)
    page.evaluate("document.querySelectorAll('details').forEach(part => part.open = true)")
    return page


@pytest.mark.parametrize("width", [390, 700, 1200])
def test_nothing_overflows_or_overlaps(browser, reports, width):
    for name, html in reports.items():
        with unfolded(browser, html, viewport={"width": width, "height": 800}) as page:
            assert page.evaluate(MISPLACED) == [], name


def test_it_reads_offline_without_scripts_or_errors(browser, reports, tmp_path):
    (path := tmp_path / "report.html").write_text(reports["penguins"], "utf-8")
    for scripts in True, False:
        events = []
        with browser.new_page(java_script_enabled=scripts, offline=True) as page:
            page.on("console", lambda message, events=events: events.append(message.text))
            page.on("request", lambda request, events=events: events.append(request.url))
            page.goto(path.as_uri())
            assert page.get_by_role("heading", name='Use "Species').is_visible()
            assert page.get_by_role("img").count() == reports["penguins"].count("<svg") > 5
        assert events == [path.as_uri()]


@pytest.mark.parametrize(("scheme", "width"), [("light", 1200), ("dark", 390)])
def test_no_serious_accessibility_finding(browser, reports, scheme, width):
    axe = os.environ.get("AXE_CORE") or unavailable("AXE_CORE does not name axe-core's axe.min.js")
    settings = {"color_scheme": scheme, "viewport": {"width": width, "height": 800}}
    for name in "penguins", "no good model", "panel":
        with unfolded(browser, reports[name], **settings) as page:
            page.add_script_tag(path=Path(axe))
            found = page.evaluate("axe.run()")["violations"]
        assert [
            (f["id"], f["nodes"][0]["html"])
            for f in found
            if f["impact"] in ("serious", "critical")
        ] == []


def test_a_journal_table_scrolls_by_itself_and_is_accessible(browser, penguins):
    axe = os.environ.get("AXE_CORE") or unavailable("AXE_CORE does not name axe-core's axe.min.js")
    settings = {"color_scheme": "dark", "viewport": {"width": 390, "height": 800}}
    with unfolded(browser, penguins.regression_table().to_html(), **settings) as page:
        assert page.evaluate(MISPLACED) == []
        page.add_script_tag(path=Path(axe))
        found = page.evaluate("axe.run()")["violations"]
    assert [f["id"] for f in found if f["impact"] in ("serious", "critical")] == []


def test_printing_opens_what_is_folded(browser, reports):
    with browser.new_page() as page:
        page.set_content(reports["penguins"])
        glossary = page.locator("dd").last
        assert not glossary.evaluate("entry => entry.checkVisibility()")
        page.emulate_media(media="print")
        assert glossary.evaluate("entry => entry.checkVisibility()")


def test_a_brief_report_prints_on_one_page(browser, comparisons):
    pages = {}
    with browser.new_page() as page:
        for name, cmp in comparisons.items():
            page.set_content(cmp.to_html(brief=True))
            pages[name] = len(re.findall(rb"/Type /Page\b", page.pdf(format="Letter")))
    assert pages == dict.fromkeys(comparisons, 1)


def test_the_notebook_display_keeps_its_styles_to_itself(browser, penguins):
    host = """<div id="host"><h2>h</h2><h3>h</h3><p class="rr-quiet"><b>b</b><small>s</small>
        <code>c</code></p><table><thead><tr><th>h</th></tr></thead><tr><td>d</td></tr></table>
        <details><summary>s</summary></details></div>"""
    styles = """() => [...document.querySelectorAll("html, body, #host *")].map(element => {
        const style = getComputedStyle(element), sized = /height|block-size|origin/;
        return [...style].filter(n => !sized.test(n)).map(n => style.getPropertyValue(n)).join();
    })"""
    displays = "".join(penguins.report(accent=colour)._repr_html_() for colour in ("#a00", "#0a0"))
    with browser.new_page() as page:
        page.set_content(host)
        before = page.evaluate(styles)
        page.set_content(host + displays + penguins.regression_table()._repr_html_())
        assert page.evaluate(styles) == before
        rows = page.locator(".tex2jax_ignore.mathjax_ignore tr[data-tone=recommended]")
        tints = rows.evaluate_all("rows => rows.map(row => getComputedStyle(row).backgroundColor)")
    assert len(set(tints)) == 2
