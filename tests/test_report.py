"""What a report says."""

import json
import re
import sys
from types import SimpleNamespace

import pandas as pd
import pytest
from markdown_it import MarkdownIt
from pytest import approx
from support import Page, generated

import regreport as rr
from regreport.formats import FORMATS, SECTIONS
from regreport.wording import number, percent, score


def rendered(markdown):
    return MarkdownIt("gfm-like", {"linkify": False}).render(markdown)


def says(cmp, section, **options):
    body = cmp.to_html(sections=[section], **options).partition("<body>")[2]
    return " ".join(Page(body).text.split())


@pytest.mark.parametrize(
    ("write", "value", "text"),
    [
        (number, 0.000012345, "1.23e−5"),
        (number, -0.0012345, "−0.00123"),
        (number, 999.6, "1,000"),
        (number, 1234567.8, "1,234,568"),
        (number, float("nan"), "–"),
        (score, -1e-14, "0.000"),
        (score, 0.00031, "0.0003"),
        (score, 0.99996, "0.99996"),
        (score, -312.4, "−312"),
        (percent, 0.997, "99.7%"),
    ],
)
def test_numbers(write, value, text):
    assert write(value) == text


@pytest.mark.parametrize(
    "text",
    [
        "<script>alert(1)</script>",
        '"><img src=x onerror=f()>',
        "a | b \\| c",
        "*x* _y_ ~~z~~ `w` [l](u) ![i](u) &amp;",
        "{{ 6 * 7 }} {% raw %} $x^2$",
        "# 1. - +",
        "1. first",
    ],
)
def test_users_text_stays_text_wherever_it_goes(data, text):
    data = data.assign(kind=data.kind.replace("fir", f"z{text}"), **{text: data.a})
    cmp = rr.compare(data, {text: f"y ~ kind + Q({text!r}) + b", "Other": "y ~ 0 + c"})
    options = {
        "title": f"T {text}",
        "notes": text,
        "labels": {"y": f"L {text}"},
        "units": {"b": text},
    }
    plain = rr.compare(generated(90), ["y ~ kind + a + b", "y ~ 0 + c"]).report(
        title="T", notes="N"
    )
    report = cmp.report(**options)
    for make in (
        lambda r: r.to_html(),
        lambda r: r._repr_html_(),
        lambda r: rendered(r.to_markdown()),
    ):
        page, expected = Page(make(report)), Page(make(plain))
        assert page.tags <= expected.tags
        assert page.attributes <= expected.attributes
        assert f"T {text}" in page.text
        assert f'Use "{text}"' in page.text
        assert f"misses L {text} by" in page.text
    for page in cmp.to_html(), rendered(cmp.to_markdown()):
        assert f"kind[T.z{text}]" in Page(page).text


def test_control_characters_reach_no_page_or_terminal(data):
    cmp = rr.compare(data, {"red\x1b[31m\nline\x00": "y ~ a"})
    for text in str(cmp), cmp.to_html(), cmp.to_markdown():
        assert not re.search("[\x00\x1b]|31m\n", text)


def test_awkward_fits_render_with_dashes_for_what_is_undefined(awkward):
    for text in Page(awkward.to_html()).text, awkward.to_markdown(), str(awkward):
        assert not re.search(r"\b(nan|inf)\b", text)
        assert "–" in text
        assert "absent" in text


def test_json_gives_each_row_of_a_table_one_line(awkward):
    text = awkward.to_json()
    rows = [json.loads(line.rstrip(",")) for line in text.split("\n") if line.startswith('  {"')]
    assert all(row in rows for row in json.loads(text)["coefficients"])


def test_json_is_strict_and_unrounded(awkward):
    result = json.loads(awkward.to_json(), parse_constant=pytest.fail)
    assert result["schema_version"] == 1
    assert (result["best"], result["verdict"]) == (awkward.best.name, awkward.verdict)
    table = pd.DataFrame(result["table"]).set_index("model")
    assert list(table.adj_r2) == approx(list(awkward.table.adj_r2), rel=0, abs=0, nan_ok=True)


def test_markdown_has_the_content_of_the_page(penguins):
    sections = ["verdict", "leaderboard", "cautions", "effects", "coefficients", "details"]
    page = Page(penguins.to_html(sections=sections).partition("<body>")[2].replace("<", " <"))
    markdown = Page(rendered(penguins.to_markdown(sections=sections)).replace("<", " <"))
    figures = [set(re.findall(r"−?\d[\d,.]*\d", each.text)) for each in (page, markdown)]
    assert len(figures[0]) > 100
    assert figures[0] == figures[1]


def test_one_cause_raises_one_alarm_and_one_finding_appears_once():
    data = rr.load_sample("overfit")
    cmp = rr.compare(data, ["y ~ x1 + x2", *(f"y ~ . - x{at}" for at in range(3, 10))])
    assert (cmp.flags.model == "M2").sum() >= 3
    text = says(cmp, "cautions")
    assert text.count("Overfitting cliff") == 1
    assert "Few rows" not in text


def test_a_thousand_candidates_give_a_short_report():
    data = rr.load_sample("overfit")
    pairs = [(i, j, k) for i in range(1, 11) for j in range(3, 13) for k in range(9, 19)]
    cmp = rr.compare(data, [*(f"y ~ x{i} + x{j} + x{k}" for i, j, k in pairs), "y ~ 0 + x1"])
    text = says(cmp, "leaderboard")
    assert "Not shown: 985 more candidates" in text
    assert "M1001" in text
    assert len(cmp.to_html().encode()) < 500_000


def test_size_does_not_grow_with_rows_or_levels():
    data = generated(30_000).assign(shop=lambda d: d.index % 250)
    cmp = rr.compare(data, ["y ~ a + b + kind + C(shop)", "y ~ a + b + kind"])
    html = cmp.to_html()
    assert len(html.encode()) < 500_000
    assert "random sample of 600 of the 30,000 rows" in html
    assert "… and 246 more for C(shop)" in html


def test_a_huge_model_does_not_crowd_out_its_neighbours_coefficients(penguins):
    folded = says(penguins, "coefficients").partition("Coefficients of")[2]
    assert number(penguins["Bill depth, no intercept"].results.params.item()) in folded
    assert "more coefficients" in folded


def test_polynomial_contrasts_keep_their_names(data):
    assert "Size: Quadratic" in says(
        rr.compare(data, "y ~ C(size, Poly)"), "coefficients", labels={"size": "Size"}
    )


def test_cells_keep_their_unrounded_values(data, monkeypatch, tmp_path):
    """As a writer for spreadsheets would see them, added with one line."""
    seen = []
    writer = SimpleNamespace(write=lambda document: seen.append(document) or b"\x00")
    monkeypatch.setitem(sys.modules, "regreport.report.writers.sheet", writer)
    monkeypatch.setitem(FORMATS, ".sheet", "sheet")
    cmp = rr.compare(data, "y ~ a")
    cmp.save(tmp_path / "r.sheet")
    assert (tmp_path / "r.sheet").read_bytes() == b"\x00"
    (leaders,), (terms,) = (seen[0].page(name).blocks for name in ("leaderboard", "coefficients"))
    figures = cmp.table.loc["M1", ["cv_rmse", "cv_r2", "r2", "adj_r2", "p"]]
    assert [cell.value for cell in leaders.rows[0].cells[2:]] == list(figures)
    assert [row.cells[1].value for row in terms.rows] == list(cmp.coefficients.estimate)


def test_dropping_a_section(penguins):
    assert "Cross-check" in penguins.to_html()
    assert "Cross-check" not in penguins.to_html(sections=["verdict"])
    assert 'Use "' not in str(penguins.report(sections=["leaderboard"]))


def test_own_templates_extend_ours(penguins, tmp_path):
    for suffix in "html", "md":
        (tmp_path / f"report.{suffix}").write_text(
            f'{{% extends "regreport/report.{suffix}" %}}'
            "{% block footer %}Own footer {{ view.title }}{% endblock %}"
        )
    report = penguins.report(templates=tmp_path, title="<i>")
    for html in report.to_html(), rendered(report.to_markdown()):
        assert "Own footer <i>" in Page(html).text
        assert "Species, sex and size" in html
    (tmp_path / "notebook.html").write_text("{% block %}")
    with pytest.raises(rr.RegreportError, match="line 1"):
        report._repr_html_()


@pytest.mark.parametrize(("suffix", "make"), [("html", "to_html"), ("md", "to_markdown")])
def test_a_template_added_later_can_extend_every_block(data, tmp_path, suffix, make):
    report = rr.compare(data, "y ~ a + kind").report(templates=tmp_path, title="*a* & <b>")
    before, parts = getattr(report, make)(), ["header", *SECTIONS, "footer"]
    blocks = (f"{{% block {name} %}}{{{{ super() }}}} OWN-{name}{{% endblock %}}" for name in parts)
    template = f'{{% extends "regreport/report.{suffix}" %}}' + "".join(blocks)
    (tmp_path / f"report.{suffix}").write_text(template)
    after = getattr(report, make)()
    assert re.findall(r"OWN-(\w+)", after) == parts
    assert re.sub(r"OWN-\w+", "", after).split() == before.split()


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"sections": ["verdicts"]}, "'verdict'"),
        ({"sections": "verdict"}, "must be a list"),
        ({"accent": "red; background: url(x)"}, "colour"),
        ({"templates": "nowhere"}, "no folder"),
        ({"notes": None}, "paragraph"),
        ({"sections": 3}, "must be a list"),
        ({"units": "g"}, "dict"),
        ({"labels": {"sex": {"male": "M"}}}, "Pass that in `levels`"),
        ({"levels": {"sex": "M"}}, "dict of dicts"),
        ({"model": "Flipr"}, "Did you mean `Flipper`"),
        ({"brief": "yes"}, "False, True"),
        ({"name_rows": "no"}, "False, True"),
    ],
)
def test_bad_presentation(penguins, options, cause):
    with pytest.raises(rr.RegreportError, match=cause):
        penguins.report(**options)
