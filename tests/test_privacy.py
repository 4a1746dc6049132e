"""A report names nobody, unless it is asked to."""

import json

import numpy as np
import pandas as pd
import pytest
from support import generated, message

import regreport as rr
from regreport.cli import main


def everything(cmp, folder, **options):
    report = cmp.report(**options)
    report.save(*(folder / f"r.{suffix}" for suffix in ("html", "md", "json", "txt")))
    saved = [path.read_text("utf-8") for path in folder.iterdir()]
    return " ".join(" ".join([*saved, report._repr_html_(), report.to_markdown()]).split())


def test_rows_are_given_by_position(data, tmp_path):
    data.loc[2, "b"], data.loc[7, "a"] = np.nan, 40
    cmp = rr.compare(data.set_axis([f"SECRET{at}" for at in data.index]), "y ~ a + b")
    assert "row SECRET7 " in message(cmp, "influential_rows")
    assert "SECRET" not in (text := everything(cmp, tmp_path))
    assert "the row at position 7, counting from 0" in text
    assert "row SECRET7 " in everything(cmp, tmp_path, name_rows=True)


def test_the_command_names_rows_when_asked(data, tmp_path, capsys):
    data.assign(who=[f"SECRET{at // 3}" for at in data.index]).to_csv(tmp_path / "d.csv")
    for option in [], ["--name-rows"]:
        main([str(tmp_path / "d.csv"), "-f", "y ~ who", "--format", "json", *option])
        assert ("SECRET" in capsys.readouterr().out) == bool(option)


@pytest.mark.parametrize("labels", [{}, {"y": "height"}])
@pytest.mark.parametrize("who", ["who", "0 + who", "C(who, Sum)", "C(number)", "who.str.upper()"])
def test_an_identifiers_levels_appear_nowhere(tmp_path, who, labels):
    number = np.r_[np.arange(120) // 4, 30]  # the last has one row, and so no standard error
    data = generated(121).assign(number=number + 7654300, who=[f"p76543{n}" for n in number])
    data["y"] += 9.0 * number
    data["twin"] = "t" + data.who
    formulas = [f"y ~ {who} + a + kind", f"y ~ {who} + twin", f"y ~ {who}:b", "y ~ a"]
    cmp = rr.compare(data, formulas, cov_type="HC3")
    assert cmp.best.name == "M1"
    for kept in message(cmp, "aliased_terms"), message(cmp, "undefined_std_errors"):
        assert "76543" in kept
    text = everything(cmp, tmp_path, labels=labels)
    for level in range(31):
        assert f"p76543{level}" not in text.lower()
        assert f"{7654300 + level}]" not in text
        assert f": {7654300 + level}" not in text
    assert "fir goes with" in text
    terms = pd.DataFrame(json.loads(cmp.to_json())["coefficients"])[["model", "term"]]
    assert len(terms.drop_duplicates()) == len(cmp.coefficients)
    assert cmp.coefficients.term[1] in cmp.to_html(sections=["coefficients"], name_rows=True)


@pytest.mark.parametrize(
    ("levels", "rows_each", "pattern", "is_withheld"),
    [
        (3, 4, "Level{}", False),
        (8, 1, "Level{}", True),
        (30, 6, "Level{}", False),
        (30, 5, "Level{}", True),
        (120, 12, "Level{}", True),
        (120, 13, "Level{}", False),
        (4, 30, "Level{}@example.org", True),
    ],
)
def test_what_counts_as_an_identifier(levels, rows_each, pattern, is_withheld):
    data = generated(levels * rows_each)
    data["who"] = [pattern.format(at % levels) for at in data.index]
    assert ("Level1" not in rr.compare(data, "y ~ who").to_json()) == is_withheld


@pytest.mark.parametrize(
    "term",
    [
        "digits",
        "who.astype(float)",
        "unquoting(who)",
        "C(who, levels=['own'])",
        "C(number, levels=[1])",
        "C(who, Treatment('own'))",
        "C(number, Treatment(99))",
    ],
)
def test_a_fault_quotes_no_data(data, tmp_path, term):
    def unquoting(column):
        raise ValueError(f"no (good). Check {column.iloc[0]} again")

    number = data.index + 76543000
    data = data.assign(number=number, digits=number.astype(str), who="O'B" + number.astype(str))
    cmp = rr.compare(data, ["y ~ c", f"y ~ {term}"], errors="report")
    assert "76543" in message(cmp, "failed")
    assert "76543" not in (text := everything(cmp, tmp_path))
    assert "shows what is withheld" in text
    assert "76543" in str(cmp.report(name_rows=True))


def test_a_fault_that_quotes_nothing_is_shown_whole(data):
    cmp = rr.compare(data, {"Fine": "y ~ a", "Bob's 'own'": "y ~ kinds"}, errors="report")
    assert json.loads(cmp.to_json())["flags"][0]["message"] == message(cmp, "failed")
