import json
import subprocess
import sys

import pytest

import regreport as rr
from regreport.cli import main
from regreport.cli.formulas import lines_of, named


@pytest.fixture
def run(data, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    data.to_csv("data.csv", index=False)

    def run(*arguments, file="data.csv"):
        return main([file, *arguments]), *capsys.readouterr()

    return run


@pytest.mark.parametrize(
    ("arguments", "options"),
    [
        ("", {}),
        ("--intercept both --select bic", {"intercept": "both", "select": "bic"}),
        ("--intercept no --cv 4 --groups site", {"intercept": False, "cv": 4, "groups": "site"}),
        ("--weights w --cov-type HC2", {"weights": "w", "cov_type": "HC2"}),
        (
            "--cluster site --threshold vif=0.5",
            {"cluster": "site", "thresholds": rr.Thresholds(vif=0.5)},
        ),
    ],
)
def test_options_reach_the_comparison(run, data, arguments, options):
    formulas = ["-f", "y ~ I(a ** k) + b", "-f", "Big: y ~ a:kind", "--context", "k=2"]
    status, out, err = run(*formulas, "--format", "markdown", *arguments.split())
    cmp = rr.compare(
        data, {"M1": "y ~ I(a ** k) + b", "Big": "y ~ a:kind"}, context={"k": 2}, **options
    )
    assert (status, out, err) == (0, cmp.to_markdown(), "")


def test_options_reach_the_report(run, data, tmp_path):
    words = (
        "--title T --note N --label y=Yield --unit y=kg --sections verdict,effects --accent #a00"
    )
    status, out, err = run("-f", "y ~ a", "-o", "r.html", "-o", "r.json", *words.split())
    report = rr.compare(data, "y ~ a").report(
        title="T",
        notes="N",
        labels={"y": "Yield"},
        units={"y": "kg"},
        sections=["verdict", "effects"],
        accent="#a00",
    )
    assert (status, out, err) == (0, report.to_text(), "Wrote r.html, r.json.\n")
    assert (tmp_path / "r.html").read_text("utf-8") == report.to_html()
    assert json.loads((tmp_path / "r.json").read_text("utf-8"))["best"] == "M1"


def test_generated_candidates(run):
    arguments = "-f y~1 --nested y a b --subsets y a c a:c --always kind --max-size 2 --format json"
    table = json.loads(run(*arguments.split())[1])["table"]
    added = [row["formula"].removeprefix("y ~ kind + ") for row in table]
    assert added == ["y~1", "a", "a + b", "a", "c", "a + c"]


def test_a_formulas_file(tmp_path):
    (path := tmp_path / "f.txt").write_text(
        "# mine\n\ny ~ a:b  # plain\r\nModel #2: step: 1: y ~ Q('#')\n"
        "`t:u` ~ a\nSam's: Q('t:u') ~ a\n",
        "utf-8-sig",
    )
    assert named(lines_of(path)) == {
        "M1": "y ~ a:b",
        "Model #2: step: 1": "y ~ Q('#')",
        "M3": "`t:u` ~ a",
        "Sam's": "Q('t:u') ~ a",
    }


@pytest.mark.parametrize(
    ("formula", "severity", "status"),
    [
        ("y ~ 0 + a", "critical", 1),
        ("y ~ c", "critical", 0),
        ("y ~ c", "warning", 1),
        ("y ~ 0 + a", "note", 1),
    ],
)
def test_fail_on(run, tmp_path, formula, severity, status):
    assert run("-f", formula, "--fail-on", severity, "-o", "r.txt")[0] == status
    assert (tmp_path / "r.txt").exists()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([], "no formulas"),
        (["-f", "y ~ knid"], "Did you mean `kind`"),
        (["-f", "A: y ~ a", "-f", "A: y ~ b"], "Two models"),
        (["--formulas", "absent.txt"], "absent.txt"),
        (["-f", "y ~ a", "--threshold", "fiv=1"], "'vif'"),
        (["-f", "y ~ a", "--cv", "some"], "number of folds"),
        (["-f", "y ~ a", "-o", "./data.csv"], "is an input"),
        (["-f", "y ~ a", "-o", "r.pdf"], "format"),
        (["-f", "y ~ a", "-o", "absent/r.html"], "folder"),
    ],
)
def test_bad_input_gives_one_line_and_keeps_the_last_report(run, tmp_path, arguments, cause):
    (tmp_path / "last.html").write_text("last week")
    status, out, err = run("-o", "last.html", *arguments)
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert cause in err
    assert (tmp_path / "last.html").read_text() == "last week"


@pytest.mark.parametrize(
    ("option", "answer"), [("--help", "--fail-on"), ("--version", rr.__version__)]
)
def test_help_loads_nothing_heavy(option, answer):
    command = [sys.executable, "-X", "importtime", "-m", "regreport", option]
    done = subprocess.run(command, capture_output=True, encoding="utf-8", check=True)
    assert answer in done.stdout
    assert not any(name in done.stderr for name in ("pandas", "statsmodels", "numpy"))


def test_a_column_of_percentages_keeps_its_size_in_the_report(data, tmp_path, capsys):
    path, shown = tmp_path / "t.csv", []
    for written in "{:.1f}", "{:.1f}%":
        data.assign(a=data.a.map(written.format)).to_csv(path, index=False)
        assert main([str(path), "-f", "y ~ a", "--unit", "a=%", "--sections", "effects"]) == 0
        shown.append(capsys.readouterr())
    assert "5 percentage points more" in shown[0].out
    assert shown[0].out == shown[1].out
    assert "Read the percentages in `a` as fractions." in shown[1].err


def test_an_option_that_cannot_reach_the_test_file_is_not_simply_advised(data, tmp_path, capsys):
    data.to_csv(fitted := tmp_path / "t.csv", index=False)
    (new := tmp_path / "new.csv").write_text("kind,a,y\noak,1,2\nelm,3,4\nTotal,4,6")
    assert main([str(fitted), "-f", "y ~ a", "--test", str(new)]) == 2
    assert "--skip-lines 4 (for the main file only: edit this one)" in capsys.readouterr().err
