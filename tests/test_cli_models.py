import io
import json
import sys

import numpy as np
import openpyxl
import pandas as pd
import pytest
from pytest import approx
from support import firms, generated

import regreport as rr
from regreport.cli import main

AWKWARD = [
    "=1+1",
    "+cmd|x",
    "@SUM(1)",
    " -x",
    "<r><t>b</t></r>",
    "http://example.org",
    "{=1}",
    "-5",
]


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch, data):
    monkeypatch.chdir(tmp_path)
    data["kind"] = data.kind.map({"oak": "007", "elm": "12", "fir": "A1"})
    data.to_csv("data.csv", index=False)
    rr.compare(data, "y ~ a + kind")["M1"].save("model.json")


def printed(capsys, *arguments):
    assert main(["predict", *arguments]) == 0
    return pd.read_csv(io.StringIO(capsys.readouterr().out), dtype={"kind": str, "zip": str})


def test_the_recommended_model_is_saved_and_predicts(data, capsys):
    formulas = ["-f", "y ~ c", "-f", "Full: y ~ a + b", "--save-model", "best.json"]
    assert main(["data.csv", *formulas]) == 0
    assert 'Wrote "Full" to best.json' in capsys.readouterr().err
    found = printed(capsys, "best.json", "data.csv", "--interval", "prediction", "--level", "0.8")
    expected = rr.compare(data, ["y ~ c", "y ~ a + b"]).best.predict(data, "prediction", 0.8)
    pd.testing.assert_frame_equal(found, data.join(expected), check_dtype=False)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("data.csv -f c~a --save-model model.json -o report.json", "No model is recommended"),
        ("data.csv -f y~a --save-model report.json -o report.json", "both name"),
        ("data.csv -f y~a --save-model model.pkl -o report.json", "End the name in .json"),
        ("predict model.json data.csv -o data.csv", "is an input"),
        ("predict model.json data.csv -o report.json", "End it in .csv or .xlsx"),
        ("predict report.json data.csv", "not a saved model"),
        ("predict model.json data.csv --level 95 -o out.csv", "between 0 and 1"),
        ("predict model.json data.csv --missing-in aa=1", "Did you mean `a`"),
    ],
)
def test_a_refusal_changes_no_file(tmp_path, capsys, arguments, cause):
    (tmp_path / "report.json").write_text("{}")
    before = {file: file.read_bytes() for file in tmp_path.iterdir()}
    assert main(arguments.split()) == 2
    assert cause in capsys.readouterr().err
    assert {file: file.read_bytes() for file in tmp_path.iterdir()} == before


def test_codes_are_read_as_they_were_fitted(tmp_path, capsys):
    (tmp_path / "new.csv").write_text(
        "A;Kind;zip;predicted\n5,5;12;01234;1\n6;NA;00012;1\n99;12;1;1\n"
    )
    found = printed(capsys, "model.json", "new.csv", "--missing-in", "a=99")
    expected = rr.load_model("model.json").predict({"a": 5.5, "kind": "12"}).item()
    assert list(found.new_predicted) == approx([expected, np.nan, np.nan], nan_ok=True)
    assert list(found.zip) == ["01234", "00012", "1"]


def test_unseen_levels_and_trust_are_options(tmp_path, capsys, data):
    (tmp_path / "new.csv").write_text("a,kind\n5,007\n5,ash\n")
    assert main(["predict", "model.json", "new.csv"]) == 2
    assert "never saw 'ash'" in capsys.readouterr().err
    assert printed(capsys, "model.json", "new.csv", "--unseen", "average").predicted.notna().all()
    assert main(["predict", "model.json", "new.csv", "--unseen", "nan"]) == 0
    assert "No prediction for 1 row of 2" in capsys.readouterr().err
    rr.compare(data, "y ~ a.apply(lambda v: 2 * v)")["M1"].save("own.json")
    assert main(["predict", "own.json", "new.csv"]) == 2
    assert printed(capsys, "--trusted", "own.json", "new.csv").predicted.notna().all()


def test_text_stays_text(tmp_path):
    new = pd.DataFrame({"a": 5.0, "kind": "007", "=note": AWKWARD, "id": 2**60})
    new.assign(day=pd.Timestamp("2024-03-01")).to_csv("new.csv", index=False)
    command = "predict model.json new.csv -o out.csv -o out.xlsx --interval confidence"
    assert main(command.split()) == 0
    found = pd.read_csv("out.csv", dtype=str)
    assert list(found["'=note"]) == ["'=1+1", "'+cmd|x", "'@SUM(1)", "'-x", *AWKWARD[4:]]
    assert set(found.kind) == {"007"}
    sheet, first = openpyxl.load_workbook("out.xlsx").active, (tmp_path / "out.xlsx").read_bytes()
    assert not any(cell.data_type == "f" or cell.hyperlink for row in sheet for cell in row)
    assert [cell.value for cell in sheet["C"]] == ["=note", *map(str.strip, AWKWARD)]
    row, numbers = [cell.value for cell in sheet[2]], found.iloc[0, 5:8].astype(float)
    assert row[:5] == [5, "007", "=1+1", str(2**60), pd.Timestamp("2024-03-01")]
    assert row[5:] == [*map(approx, numbers), False]
    assert main(command.split()) == 0
    assert (tmp_path / "out.xlsx").read_bytes() == first


def test_a_missing_library_is_named(capsys, monkeypatch):
    monkeypatch.setitem(sys.modules, "xlsxwriter", None)
    assert main(["predict", "model.json", "data.csv", "-o", "out.xlsx"]) == 2
    assert "regreport[office]" in capsys.readouterr().err


def test_a_file_of_later_months_is_forecast(capsys):
    data = firms(5, 30).sort_values("month")
    model = rr.compare(data[:130], "y ~ lag(y) + firm")["M1"]
    model.save("lagged.json")
    data[130:][["month", "firm"]].to_csv("next.csv", index=False)
    expected = model.predict(data[130:].drop(columns="y"))
    assert list(printed(capsys, "lagged.json", "next.csv").predicted) == approx(list(expected))


def test_a_data_file_may_be_named_predict(capsys):
    generated(30).to_csv("predict", index=False)
    assert main(["predict", "--cv", "5", "-f", "y ~ a"]) == 0
    assert "y ~ a" in capsys.readouterr().out


def test_examples_and_new_rows_come_from_files_read_like_the_data(data, tmp_path, capsys):
    data = data.assign(kind=data.kind.replace({"007": "elm"}))
    paths = [str(tmp_path / f"{name}.csv") for name in ("old", "new", "cases")]
    data[:60].to_csv(paths[0], index=False)
    new = data[60:].query("kind == '12'")
    new.to_csv(paths[1], index=False, sep=";", decimal=",")
    (tmp_path / "cases.csv").write_text("case,A,kind\nA young oak,3,12\n")
    options = ["--test", paths[1], "--examples", paths[2], "--level", "kind", "12=oak"]
    assert main([paths[0], "-f", "y ~ a + kind", *options, "--format", "json"]) == 0
    found, model = json.loads(capsys.readouterr().out), rr.compare(data[:60], "y ~ a + kind").best
    assert found["test"]["table"][0]["rmse"] == approx(model.evaluate(new).rmse.iloc[0])
    assert found["examples"][0]["case"] == "A young oak"
    assert found["examples"][0]["predicted"] == approx(model.predict({"a": 3, "kind": "12"})[0])
    assert main([paths[0], "-f", "y ~ a + kind", *options, "--brief"]) == 0
    assert "kind: oak" in capsys.readouterr().out


def test_the_model_that_is_named_is_the_one_saved(data, tmp_path):
    data.to_csv(path := tmp_path / "data.csv", index=False)
    saving = ["--model", "M2", "--save-model", str(tmp_path / "m.json")]
    assert main([str(path), "-f", "y ~ a", "-f", "y ~ c", *saving]) == 0
    assert rr.load_model(tmp_path / "m.json").formula == "y ~ c"
