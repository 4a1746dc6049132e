"""The journal's table, read back from what it writes."""

import os
import re
import shutil
import subprocess
import unicodedata
from html import unescape
from pathlib import Path

import pytest
from markdown_it import MarkdownIt
from pytest import approx
from support import Page, generated, stock

import regreport as rr
from regreport.cli import main
from regreport.wording import decimals

LADDER = {"Short": "y ~ a", "Long": "y ~ a + b + c + kind", "Crossed": "y ~ a * flag + np.log(w)"}
FOOT = ["Observations", "R²", "Adjusted R²", "Standard errors"]


def grid(html):
    """The text of each cell, with what is beneath it after a space."""
    return [
        [
            unescape(re.sub("<.*?>", "", cell.replace("<small>", " ")))
            for cell in re.findall("<t[hd](?: .*?)?>(.*?)</t[hd]>", row)
        ]
        for row in re.findall("<tr.*?</tr>", html, re.S)
    ]


def rows(cmp, *models, **options):
    return {row[0]: row[1:] for row in grid(cmp.regression_table(*models, **options).to_html())}


def numbers(cell):
    return [float(n) for n in re.findall(r"-?[\d.]+(?:e-?\d+)?", cell.replace("−", "-"))]


@pytest.fixture(scope="module")
def ladder():
    return rr.compare(generated(90), LADDER, cov_type="nonrobust")


@pytest.mark.parametrize("statistic", ["std_error", "t", "p", "interval"])
@pytest.mark.parametrize(
    ("options", "kind", "note"),
    [
        ({"cov_type": "nonrobust"}, "Classical", "Outcome: y."),
        ({"cov_type": "HC1", "weights": "w"}, "HC1", "Weighted by w."),
        ({"cluster": "site"}, "Clustered", "clustered by site (12 clusters)"),
    ],
)
def test_every_number_is_statsmodels(data, statistic, options, kind, note):
    cmp = rr.compare(data, LADDER, **options)
    as_named = {name: name for name in cmp.coefficients.term}
    found = rows(cmp, statistic=statistic, digits=8, labels=as_named)
    clustered = {"cov_type": "cluster", "cov_kwds": {"groups": data.site}}
    for at, formula in enumerate(LADDER.values()):
        fit = stock(formula, data, **(clustered if "cluster" in options else options))
        beneath = {"std_error": fit.bse, "t": fit.tvalues, "p": fit.pvalues}.get(statistic)
        assert {name for name in as_named if found[name][at]} == set(fit.params.index)
        for name, p in fit.pvalues.items():
            rest = fit.conf_int().loc[name] if beneath is None else [beneath[name]]
            assert numbers(found[name][at]) == approx([fit.params[name], *rest], abs=1.1e-8)
            assert found[name][at].count("*") == sum(p < level for level in (0.1, 0.05, 0.01))
        figures = [float(found[name][at]) for name in FOOT[:3]]
        assert figures == approx([fit.nobs, fit.rsquared, fit.rsquared_adj], abs=1e-8)
    assert found["Standard errors"] == [kind] * 3
    assert note in Page(cmp.regression_table().to_html()).text


@pytest.mark.parametrize(
    ("p", "stars"), [(0.101, 0), (0.099, 1), (0.051, 1), (0.049, 2), (0.011, 2), (0.009, 3)]
)
def test_stars_follow_their_legend(data, p, stars):
    fit = stock("y ~ c", data)
    slope = (fit.conf_int(p).loc["c", 1] - fit.params["c"]) - fit.params["c"]
    cmp = rr.compare(data.assign(y=data.y + slope * data.c), "y ~ c", cov_type="nonrobust")
    assert rows(cmp, statistic="p")["c"][0].endswith(f" ({p})")
    assert rows(cmp)["c"][0].count("*") == stars
    assert "* p < 0.1, ** p < 0.05, *** p < 0.01." in Page(cmp.regression_table().to_html()).text
    assert "*" not in repr(cmp.regression_table(stars=False))


def test_every_format_has_the_same_cells(ladder):
    table = ladder.regression_table(["Long", "Short"], drop="kind")
    cells = grid(MarkdownIt().enable("table").render(table.to_markdown()))
    assert cells[0] == ["Term", "Long", "Short"]
    assert [row[0] for row in cells[1:]] == [
        *("a", "", "b", "", "c", "", "Intercept", "", "kind fixed effects", *FOOT)
    ]
    assert grid(table.to_html())[1][1] == f"{cells[1][1]} {cells[2][1]}"
    assert grid(table._repr_html_()) == grid(table.to_html())
    latex = table.to_latex().replace("$-$", "−").replace(r"\textsuperscript{2}", "²")
    assert [line[:-3].split(" & ") for line in latex.splitlines() if " & " in line] == cells
    lines = [line.split() for line in repr(table).splitlines()]
    assert all(" ".join(row).split() in lines for row in cells)


@pytest.mark.parametrize(
    ("options", "listed", "indicated"),
    [
        (
            {"keep": ["w", "b", "flag:a"]},
            ["np.log(w)", "b", "a × flag: True"],
            {"a": "YYY", "c": "NYN", "kind fixed effects": "NYN", "flag fixed effects": "NNY"},
        ),
        (
            {"models": "Crossed", "drop": ["a", "Intercept"], "labels": {"a": "Age"}},
            ["flag: True", "np.log(w)"],
            {"Age": "Y", "Age × flag": "Y"},
        ),
        (
            {"models": "Long", "keep": "kind", "drop": "kind[T.oak]"},
            ["kind: fir"],
            {"a": "Y", "b": "Y", "c": "Y", "Rest of kind": "Y"},
        ),
    ],
)
def test_what_is_left_out_is_still_mentioned(ladder, options, listed, indicated):
    found = rows(ladder, **options)
    assert list(found) == ["Term", *listed, *indicated, *FOOT]
    assert {name: "".join(cell[0] for cell in found[name]) for name in indicated} == indicated


def test_terms_come_as_they_were_written(ladder):
    written = ["a", "b", "c", "kind: fir", "kind: oak", "Intercept"]
    assert list(rows(ladder, ["Short", "Long"])) == ["Term", *written, *FOOT]


def test_many_controls_share_a_row_and_a_missing_intercept_is_told(data):
    cmp = rr.compare(data, ["y ~ 0 + a", "y ~ a + b + c + w + size + site"])
    found = rows(cmp, keep="a")
    assert found["b, c and 3 more"] == found["Intercept"] == ["No", "Yes"]
    assert "R² is centred" in cmp.regression_table().to_latex().replace(r"\textsuperscript{2}", "²")


@pytest.mark.parametrize(("levels", "is_listed"), [(10, True), (11, False)])
def test_many_levels_are_listed_only_on_request(data, levels, is_listed):
    cmp = rr.compare(data.assign(shop=data.index % levels), ["y ~ a", "y ~ a + C(shop)"])
    assert ("shop: 9" in rows(cmp)) == is_listed
    assert rows(cmp).get("shop fixed effects") == (None if is_listed else ["No", "Yes"])
    assert "shop: 9" in rows(cmp, keep="shop")


def test_an_identifier_is_withheld_even_if_kept(data):
    cmp = rr.compare(data.assign(who=data.kind + "@example.org"), "y ~ a * who")
    for keep in None, "who", "who[T.oak@example.org]":
        assert "example" not in cmp.regression_table(keep=keep).to_html()
        assert rows(cmp, keep=keep)["who fixed effects"] == ["Yes"]
    with pytest.raises(rr.RegreportError) as error:
        cmp.regression_table(keep="who[T.oak@exampel.org]")
    assert "example" not in str(error.value)
    assert "who: oak@example.org" in rows(cmp, name_rows=True)


def test_different_coefficients_never_share_a_heading(data):
    cmp = rr.compare(data, ["y ~ a + kind", "y ~ 0 + center(a) + kind"])
    assert {"a", "center(a)", "kind[T.oak]", "kind[oak]"} < set(rows(cmp))


def test_awkward_fits(awkward):
    table = awkward.regression_table()
    found, text = rows(awkward), Page(table.to_html()).text
    assert found["Term"] == list(awkward)
    assert found["Outcome"][-3:] == ["y", "np.log(y)", "c"]
    assert found["twice"][2] == "–"
    assert "repeats others" in text
    assert 'Could not be fitted: "Broken"' in text
    for statistic in "t", "p", "interval":
        assert not re.search(r"\b(nan|inf)\b", repr(awkward.regression_table(statistic=statistic)))
    with pytest.raises(rr.RegreportError, match="`absent`, which is not a column"):
        awkward.regression_table("Broken")


@pytest.mark.parametrize(
    ("value", "places", "text"),
    [
        (0.0004, 3, "0.00040"),
        (-4.2e-9, 3, "−4.2e−9"),
        (0.001, 3, "0.001"),
        (0.3, 0, "0.30"),
        (-1234.5678, 2, "−1,234.57"),
        (1.23456e20, 3, "1.235e20"),
        (-0.0, 3, "0.000"),
    ],
)
def test_decimals(value, places, text):
    assert decimals(value, places) == text


def test_a_small_estimate_does_not_read_as_zero(data):
    data = data.assign(a=data.a * 1e6)
    fit, cmp = stock("y ~ a", data), rr.compare(data, "y ~ a", cov_type="nonrobust")
    assert numbers(rows(cmp)["a"][0]) == approx([fit.params["a"], fit.bse["a"]], rel=0.05)
    assert rows(cmp, statistic="p")["a"][0].endswith("(< 0.001)")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"models": ["Shrot"]}, '"Shrot", which names no model. Did you mean `Short`'),
        ({"models": []}, "`models` is empty"),
        ({"models": [0]}, "Give names, as text"),
        ({"keep": "knid"}, "`keep` has `knid`.*Did you mean `kind`"),
        ({"models": "Short", "drop": ["b"]}, "`drop` has `b`"),
        ({"statistic": "se"}, "Choose from 'std_error'"),
        ({"stars": "no"}, "`stars` cannot be"),
        ({"labels": ["a"]}, "must be a dict"),
        *(({"digits": digits}, "from 0 to 10") for digits in (-1, 11, 2.5, True)),
    ],
)
def test_bad_options(ladder, options, message):
    with pytest.raises(rr.RegreportError, match=message):
        ladder.regression_table(**options)


def test_too_many_models(data):
    cmp = rr.compare(data, rr.subsets("y", ["a", "b", "c", "w", "size"]))
    assert len(rows(cmp, list(cmp)[:20])["Term"]) == 20
    for models in None, list(cmp)[:21]:
        with pytest.raises(rr.RegreportError, match="Name up to 20"):
            cmp.regression_table(models)


def test_saving_writes_all_or_none(ladder, tmp_path):
    table = ladder.regression_table()
    with pytest.raises(rr.RegreportError, match=r"End it in one of .*\.tex"):
        table.save(tmp_path / "t.tex", tmp_path / "t.json")
    with pytest.raises(rr.RegreportError, match="Cannot write"):
        table.save(tmp_path / "t.tex", tmp_path / "absent/t.md")
    with pytest.raises(rr.RegreportError, match=r"regression_table\(\)"):
        ladder.save(tmp_path / "t.tex")
    assert not list(tmp_path.iterdir())
    texts = table.to_latex(), table.to_html(), table.to_markdown(), f"{table}\n"
    paths = [tmp_path / name for name in ("t.TEX", "t.html", "t.md", "t.txt")]
    table.save(*paths)
    assert tuple(path.read_text("utf-8") for path in paths) == texts


NAMES = [
    "[1] R&D, 5% of $ #2",
    r"*{x} \input{absent} \\ \end{tabular}",
    "<b>a</b> | c --- d ,, e",
    "{{ 7 }} m2 − n × β ≤ Ω",
]


@pytest.fixture
def named(data):
    data = data.assign(kind=data.kind.replace({"elm": "1", "fir": NAMES[2], "oak": NAMES[3]}))
    cmp = rr.compare(data, dict.fromkeys(NAMES[:2], "y ~ a + b + c + kind"))
    greek = "".join(map(chr, [*range(0x391, 0x3A2), *range(0x3A3, 0x3CF)]))
    odd = f"~^_`\"''!` é e\u0301 ñ ü ß ø € £ ° µ ² ₂ ™ ± ≥ ≠ ≈ ∞ √ ∆ ϵ ϕ \u2009\x07\n\n{greek}"
    labels = {"a": NAMES[0], "b": NAMES[1], "c": odd, "y": NAMES[1], "Intercept": "Größe"}
    return cmp.regression_table(labels=labels)


def test_names_stay_text_in_html_and_markdown(named):
    for html in named.to_html(), MarkdownIt().enable("table").render(named.to_markdown()):
        cells = grid(html)
        assert cells[0][1:] == NAMES[:2]
        assert {*NAMES[:2], *(f"kind: {name}" for name in NAMES[2:])} < {row[0] for row in cells}
        assert "b" not in Page(html).tags


def test_latex_compiles_and_names_stay_text(named, tmp_path):
    if not all(map(shutil.which, ("pdflatex", "pdftotext"))):
        (pytest.fail if os.environ.get("REQUIRE_LATEX") else pytest.skip)("LaTeX is not on PATH")
    named.save(tmp_path / "table.tex")
    (tmp_path / "paper.tex").write_text(
        r"\documentclass{article}\usepackage{booktabs}\pdfpagewidth=60cm"
        r"\begin{document}\begin{table}\input{table.tex}\end{table}\end{document}"
    )

    def run(*command):
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, timeout=120)
        assert done.returncode == 0, done.stdout[-1500:]
        return unicodedata.normalize("NFKC", done.stdout.decode(errors="replace"))

    run("pdflatex", "-interaction=nonstopmode", "-no-shell-escape", "paper.tex")
    assert b"Missing character" not in (tmp_path / "paper.log").read_bytes()
    text = "".join(run("pdftotext", "-layout", "paper.pdf", "-").split())
    for expected in *NAMES, "Größe", "Adjusted R2", "*** p < 0.01":
        assert "".join(expected.split()) in text
    assert text.count("[1]R&D") == text.count("*{x}") - 1 == 2  # heading, row, and the note's


@pytest.fixture
def command(data, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    data.to_csv("data.txt", index=False)
    formulas = [f"--formula={name}: {formula}" for name, formula in LADDER.items()]
    return lambda text, file="data.txt": (
        main([file, *formulas, "--cov-type=nonrobust", *text.split()]),
        capsys.readouterr().err,
    )


def test_the_command_has_every_option(command, ladder):
    assert command("--table t.md")[0] == 0
    assert Path("t.md").read_text("utf-8") == ladder.regression_table().to_markdown()
    options = "--models Long Short --keep b a --keep kind --drop kind[T.oak] --statistic t"
    assert command(f"--table t.tex -o r.txt {options} --no-stars --digits 0 --label a=Age")[0] == 0
    expected = ladder.regression_table(
        ["Long", "Short"],
        keep=["b", "a", "kind"],
        drop="kind[T.oak]",
        statistic="t",
        stars=False,
        digits=0,
        labels={"a": "Age"},
    )
    assert Path("t.tex").read_text("utf-8") == expected.to_latex()
    assert Path("r.txt").exists()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("-o r.tex", "--table"),
        ("--table t.json", "End it in one of"),
        ("--table absent/t.tex", "folder does not exist"),
        ("--table t.md -o ./t.md", "both name"),
        ("--table t.tex --digits 99", "from 0 to 10"),
        ("--no-stars", "--no-stars is for the journal table"),
    ],
)
def test_the_command_refuses_before_it_reads_the_data(command, arguments, message):
    status, said = command(arguments, file="absent.csv")
    assert status == 2
    assert message in said


def test_a_refused_table_leaves_every_file_alone(command):
    assert "is an input" in command("--table data.txt")[1]
    assert "`keep` has `absent`" in command("-o r.txt --table t.tex --keep absent")[1]
    assert [path.name for path in Path().iterdir()] == ["data.txt"]
