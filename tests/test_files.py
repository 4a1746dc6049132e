import gzip
import inspect
import io
import re
import sys
import unicodedata
import zipfile

import numpy as np
import pandas as pd
import pyreadstat
import pytest

import regreport as rr
from regreport.cli import main
from regreport.files import typed

# pandas makes this call, not we.
pytestmark = pytest.mark.filterwarnings("ignore:The default load_merged_cells:DeprecationWarning")


@pytest.fixture
def clean():
    rng, rows = np.random.default_rng(0), 260
    table = pd.DataFrame(
        {
            "city": rng.choice(["Genève", "Köln, Süd", "None"], rows),
            "price": rng.lognormal(8, 2, rows).round(2),
            "change": rng.normal(size=rows).round(4),
            "units": rng.integers(1, 90_000, rows),
            "day": pd.Timestamp("2024-01-01") + pd.to_timedelta(rng.integers(0, 500, rows), "D"),
            "promo": rng.random(rows) < 0.5,
        }
    )
    table.loc[[3, 250], "change"] = np.nan
    return table


@pytest.fixture
def read(tmp_path):
    def read(content, columns=None, name="table.csv", **options):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return rr.read_table(tmp_path / name, columns, **options)

    return read


def csv(table, **options):
    return table.to_csv(index=False, **{"lineterminator": "\n"} | options)


def dressed(table, **patterns):
    return table.assign(
        **{name: table[name].map(p.format, na_action="ignore") for name, p in patterns.items()}
    )


def european(table):
    swapped = dressed(table, price="{:,.2f} €", units="{:,}", change="{}")
    swap = str.maketrans(",.", ".,")
    swapped[["price", "units", "change"]] = swapped[["price", "units", "change"]].apply(
        lambda c: c.str.translate(swap)
    )
    return csv(swapped, sep=";", date_format="%d.%m.%Y").encode("cp1252")


def assert_same(found, expected):
    kinds = [[dtype.kind.replace("U", "O") for dtype in t.dtypes] for t in (found, expected)]
    assert kinds[0] == kinds[1]
    pd.testing.assert_frame_equal(found.astype(expected.dtypes), expected)


SAVED = {
    "plain": csv,
    "semicolons": lambda t: csv(t, sep=";"),
    "pipes": lambda t: csv(t, sep="|"),
    "single spaces": lambda t: csv(t, sep=" "),
    "aligned": lambda t: t.to_string(index=False),
    "aligned under a title": lambda t: "Sales\n\n" + t.to_string(index=False),
    "rows of labels": lambda t: csv(t).replace(
        "\n", "\nWhere?,Paid,Up,Sold,When,Ad\n,€,%,,day,\n", 1
    ),
    "tabs in UTF-16": lambda t: csv(t, sep="\t").encode("utf-16"),
    "byte-order mark": lambda t: csv(t, lineterminator="\r\n").encode("utf-8-sig"),
    "carriage returns": lambda t: csv(t, lineterminator="\r"),
    "sep line": lambda t: "sep=;\n" + csv(t, sep=";", decimal=","),
    "decimal commas between commas": lambda t: csv(t, decimal=","),
    "european": european,
    "thousands": lambda t: csv(dressed(t, price="${:,.2f}", units="{:,}")),
    "swiss": lambda t: csv(dressed(t, units="{:_}")).replace("_", "'"),
    "narrow spaces": lambda t: csv(dressed(t, units="{:_}")).replace("_", "\u202f"),
    "percentages": lambda t: csv(dressed(t, change="{:.2%}")),
    "brackets": lambda t: re.sub(r",-([\d.]+)", r",(\1)", csv(t)),
    "true minus": lambda t: csv(t).replace(",-", ",−"),
    "all quoted": lambda t: csv(t, quoting=1),
    "spaces": lambda t: csv(t, sep=";").replace(";", " ; "),
    **{
        f"{c!a} after cells": lambda t, c=c: csv(t, sep=";").replace(";", f"{c};", 400)
        for c in "\u200b\u200e\ufeff"
    },
    "a NUL after a level": lambda t: csv(t).replace("Genève", "Genève\0", 1),
    "a byte-order mark inside a name": lambda t: csv(t).replace("price", "pri\ufeffce", 1),
    "an end-of-file mark": lambda t: csv(t) + "\x1a",
    "separate accents": lambda t: unicodedata.normalize("NFD", csv(t)),
    "titles": lambda t: 'Sales; all cities\nExported,2024-05-01\n"A\nnote"\n\n' + csv(t),
    "group headings": lambda t: ",Money,,Volume,,\n" + csv(t),
    "empty rows": lambda t: "\n" + csv(t).replace("\n", "\n\n", 3) + "  \n,,,,,\n",
    "footnotes": lambda t: csv(t) + ",,,,,\nSource: ours\n\n* provisional,,,,,\n",
    "footnotes under numbers": lambda t: csv(t[[*t.columns[1:], "city"]]) + "\nNote",
    "a count of rows": lambda t: csv(t) + "(260 rows)\n",
    "empty columns": lambda t: "".join(f",{line},\n" for line in csv(t).splitlines()),
    **{
        f"missing as {w}": lambda t, w=w: csv(t, na_rep=w)
        for w in ("NA", "n/A", ":", "-", "#DIV/0!", ".")
    },
    **{
        f"dates as {pattern}": lambda t, pattern=pattern: csv(t, date_format=pattern)
        for pattern in (
            "%d/%m/%Y",
            "%m/%d/%y",
            "%d-%b-%Y",
            "%B %d, %Y",
            "%Y/%m/%d",
            "%Y-%m-%dT00:00:00Z",
        )
    },
}


@pytest.mark.parametrize("form", SAVED)
def test_every_ordinary_form_gives_the_clean_table(clean, read, form):
    assert_same(read(SAVED[form](clean), list(clean)), clean)


@pytest.mark.parametrize(
    "name", ["t.csv.gz", "t.tsv.bz2", "t.csv.zip", "t.csv.xz", "t.XLSX", "t.parquet", "t.dta"]
)
def test_other_containers(clean, tmp_path, name):
    path, clean = tmp_path / name, clean.drop(columns="promo")
    if name.endswith("XLSX"):
        with path.open("wb") as file, pd.ExcelWriter(file, engine="openpyxl") as book:
            pd.DataFrame(["About this file"]).to_excel(book, sheet_name="Cover")
            clean.to_excel(book, sheet_name="Data", index=False, startrow=2, startcol=1)
    elif name.endswith("parquet"):
        clean.set_index("city").to_parquet(path)
    elif name.endswith("dta"):
        clean.to_stata(path, write_index=False, version=118)
    else:
        clean.to_csv(path, index=False)
    assert_same(rr.read_table(path), clean)


@pytest.mark.parametrize(
    "pattern",
    ["%d/%m/%Y %H:%M:%S", "%m/%d/%Y %I:%M:%S %p", "%b %d, %Y, %H:%M:%S", "%Y-%m-%dT%H:%M:%S%z"],
)
def test_times_of_day_in_every_ordinary_form(read, pattern):
    seconds = np.random.default_rng(0).integers(0, 400 * 86_400, 300)
    times = pd.Timestamp("2024-01-01") + pd.to_timedelta(seconds, "s")
    written = times.tz_localize("UTC").tz_convert("Europe/Paris") if "%z" in pattern else times
    table = read(csv(pd.DataFrame({"at": written.strftime(pattern), "x": seconds})))
    assert table["at"].tolist() == times.tolist()


def test_help_shows_the_options_and_a_misspelt_one_is_named(read):
    assert inspect.signature(rr.read_table).parameters["pad_rows"].default is False
    with pytest.raises(rr.RegreportError, match="Did you mean `date_order`"):
        read("y,x\n1,2", dateorder="dmy")


def test_standard_input(clean, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(european(clean))))
    assert_same(rr.read_table("-"), clean)


def test_sheets_are_chosen_by_name_or_number(tmp_path):
    with pd.ExcelWriter(path := tmp_path / "t.xlsx") as book:
        pd.DataFrame({"x": [1, 2]}).to_excel(book, sheet_name="Old", index=False)
        pd.DataFrame({"x": [1.234, "n/a", "2.5", "ask"]}).to_excel(
            book, sheet_name="New", index=False
        )
    for sheet in "new", 2:
        assert rr.read_table(path, sheet=sheet, missing=["ask"]).x.tolist() == [1.234, 2.5]
    with pytest.raises(rr.RegreportError, match='"ask" on line 5'):
        rr.read_table(path, ["x"], sheet="New")
    with pytest.raises(rr.RegreportError, match="Did you mean `New`"):
        rr.read_table(path, sheet="Neww")


@pytest.mark.parametrize("suffix", ["csv", "xlsx", "parquet"])
def test_a_number_can_stand_for_missing_in_any_format(tmp_path, suffix):
    frame, path = pd.DataFrame({"k": [1, 2, 3], "x": [1.5, -999, 2]}), tmp_path / f"t.{suffix}"
    getattr(frame, f"to_{suffix.replace('xlsx', 'excel')}")(path, index=False)
    assert rr.read_table(path, missing=["-999"]).x.dropna().tolist() == [1.5, 2]


@pytest.mark.parametrize("suffix", ["dta", "sav"])
def test_labels_make_a_category_only_if_most_values_have_one(tmp_path, caplog, suffix):
    frame = pd.DataFrame({"age": [31, 97, 45, 52, 99], "mood": [1, 2, 3, 4, 1]})
    labels = {"age": {97: "97 or older", 99: "refused"}, "mood": {1: "low", 2: "fair", 3: "high"}}
    path = tmp_path / f"t.{suffix}"
    if suffix == "dta":
        frame.assign(age=frame.age.replace(99, np.nan)).to_stata(path, value_labels=labels)
    else:
        declared = {"variable_value_labels": labels, "missing_ranges": {"age": [99]}}
        pyreadstat.write_sav(frame, str(path), **declared)
    table = rr.read_table(path)
    assert table.age.dropna().tolist() == [31, 97, 45, 52]
    assert '97 "97 or older"' in caplog.text
    assert table.mood.tolist() == ["low", "fair", "high", "4", "low"]
    table = rr.read_table(path, number=["mood"], missing=["97", "fair"])
    assert table[["age", "mood"]].dropna().to_numpy().tolist() == [[31, 1], [45, 3], [52, 4]]


def test_stata_takes_an_encoding(tmp_path):
    town = "Житичи".encode("cp1251").decode("latin-1")
    pd.DataFrame({"town": [town]}).to_stata(path := tmp_path / "t.dta")
    assert rr.read_table(path, encoding="cp1251").town[0] == "Житичи"


def test_a_hidden_sheet_is_read_only_by_name(tmp_path):
    with pd.ExcelWriter(path := tmp_path / "t.xlsx", engine="openpyxl") as book:
        for name, values in ("Lookup", [1, 2]), ("Data", [3, 4]):
            pd.DataFrame({"x": values}).to_excel(book, sheet_name=name, index=False)
        book.sheets["Lookup"].sheet_state = "hidden"
    assert [rr.read_table(path, sheet=sheet).x[0] for sheet in (None, "Lookup")] == [3, 1]


def test_a_zip_holds_one_table_and_what_a_mac_adds(tmp_path):
    with zipfile.ZipFile(path := tmp_path / "t.zip", "w") as archive:
        for name in "__MACOSX/d/._t.csv", "d/", "d/.DS_Store", "d/t.csv":
            archive.writestr(name, "y,x\n1,2" if name == "d/t.csv" else "")
    assert rr.read_table(path).to_numpy().tolist() == [[1, 2]]
    with zipfile.ZipFile(path, "a") as archive:
        archive.writestr("other.csv", "y,x\n3,4")
    with pytest.raises(rr.RegreportError, match="holds 2 files"):
        rr.read_table(path)


@pytest.mark.parametrize(
    "options", [{}, {"sep": "\t", "index_label": False}, {"sep": " ", "index_label": False}]
)
@pytest.mark.parametrize("labels", ["{}", "row {}"])
def test_saved_row_labels_are_the_index(clean, read, options, labels):
    table = read(clean.rename(labels.format).to_csv(**options))
    assert list(map(str, table.index)) == list(map(labels.format, clean.index))
    assert_same(table.reset_index(drop=True), clean)


@pytest.mark.parametrize("role", ["--cluster", "--groups", "--real"])
@pytest.mark.parametrize(("term", "option"), [("city", "CITY"), ("CITY", "city"), ("City", "CITY")])
def test_a_column_can_be_spelled_two_ways(clean, tmp_path, capsys, role, term, option):
    clean.assign(city=clean.index % 9).to_csv(path := tmp_path / "t.csv", index=False)
    shown = []
    for spelling in term, option:
        assert main([str(path), "-f", f"price ~ {term}", role, spelling]) == 0
        shown.append(capsys.readouterr().out)
    assert shown[0] == shown[1]


def test_stata_values_that_share_a_label_stay_apart_and_in_order(tmp_path):
    frame = pd.DataFrame({"job": [4, 1, np.nan, 3, 2], "y": np.arange(5.0)})
    labels = {1: "none", 2: "clerk", 3: "other", 4: "other", 5: "none"}
    frame.to_stata(path := tmp_path / "t.dta", value_labels={"job": labels})
    job = rr.read_table(path).job
    assert job.cat.categories.tolist() == ["none", "clerk", "other (3)", "other (4)"]
    assert job.cat.codes.tolist() == [3, 0, -1, 2, 1]


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252", "utf-16"])
@pytest.mark.parametrize("seed", range(4))
def test_a_value_left_out_of_any_row_never_shifts_the_others(read, seed, encoding):
    rng, rows = np.random.default_rng(seed), 9000
    towns = ["Köln, Süd", '5" pipe', "two\nlines", "plain"][seed:]
    table = pd.DataFrame({"town": rng.choice(towns, rows), "x": rng.normal(size=rows)})
    table["z"] = np.where(rng.random(rows) < 0.1, np.nan, 1.5)
    cut = rng.integers(1, rows)
    above, below = "Sales, 2025\n" + csv(table[:cut]), csv(table[cut:], header=False)
    below += "\n" * seed
    assert len(read(f"{above}plain,1,\n{below}".encode(encoding))) == rows + 1
    with pytest.raises(rr.RegreportError, match=f"Line {len(above.splitlines()) + 1} has fewer"):
        read(f"{above}plain,1\n{below}".encode(encoding))


@pytest.mark.parametrize(("formula", "status"), [("y ~ g", 0), ("y ~ C(a)", 2), ("y ~ .", 2)])
def test_a_short_row_stops_only_the_formulas_that_it_could_harm(tmp_path, capsys, formula, status):
    rows = [f"{at * at},{'uv'[at % 2]},{at % 3},{at}" for at in range(12)]
    (tmp_path / "t.csv").write_text("\n".join(["y,g,a,b", *rows, "5,u,1"]))
    assert main([str(tmp_path / "t.csv"), "-f", formula]) == status
    assert ("Line 14 has fewer" in capsys.readouterr().err) == bool(status)


def test_an_empty_column_that_a_formula_uses_is_blamed(tmp_path, capsys):
    (tmp_path / "t.csv").write_text("y,x,z\n,,2\n2,,5\n4,,3")
    assert main([str(tmp_path / "t.csv"), "-f", "y ~ x"]) == 2
    assert "in every row, x is missing." in capsys.readouterr().err


def test_a_date_that_is_not_in_the_given_order_is_not_read_in_another(read):
    with pytest.raises(rr.RegreportError, match=r'"03/04/2025" on line 2.*in the order ymd'):
        read("k,x\na,03/04/2025", ["x"], date_order="ymd")


def test_another_column_can_settle_it(read):
    table = read("x;y;d;e\n1.234;0,5;03/04/2025;25/04/2025")
    assert (table.x[0], table.d[0]) == (1234, pd.Timestamp("2025-04-03"))


@pytest.mark.parametrize(
    ("late", "named"), [("1.234", "line 402.*decimal="), ("x", '"x" on line 402')]
)
def test_a_surprise_after_the_first_rows_is_not_misread(read, late, named):
    with pytest.raises(rr.RegreportError, match=named):
        read("k;x\n" + "a;12\n" * 400 + f"b;{late}", ["x"])


@pytest.mark.parametrize(
    ("text", "levels", "told"),
    [
        ("x,g\n1,NA\n2,Asia\n,None", ["NA", "Asia", "None"], 'Kept "NA"'),
        ("x,g\n1,NA\nNA,male\n3,#N/A", ["male"], 'Took "NA" in `g` as missing'),
        ("x,g\n1,NA\nNA,EU\n3,APAC", ["NA", "EU", "APAC"], 'Kept "NA"'),
    ],
)
def test_a_level_called_na_is_not_silently_lost(read, caplog, text, levels, told):
    assert read(text).g.dropna().tolist() == levels
    assert told in caplog.text


def test_without_columns_an_ambiguous_one_stays_text_and_cannot_be_fitted(read, caplog):
    table = read('y,x\n1,"1,234"\n2,"2,345"\n4,"3,456"')
    assert "decimal=" in caplog.text
    with pytest.raises(rr.RegreportError, match="numbers as text"):
        rr.compare(table, "y ~ x")


def test_large_files_are_read_like_small_ones(read):
    rows = "".join(f"order-{at},{at % 7}.5,plain town\n" for at in range(250_000))
    text = f'"A title\nin two lines"\nid,x,town\n{rows} last ,NA,Genève\n'
    for encoding in "cp1252", "utf-8", "utf-16":
        table = read(text.encode(encoding))
        assert table.iloc[-1].fillna(0).tolist() == ["last", 0, "Genève"]
        assert (len(table), table.x[1]) == (250_001, 1.5)


@pytest.mark.parametrize(("sep", "mark"), [",.", ";,", "\t,", ",,"])
def test_wide_files_are_read_like_narrow_ones(read, sep, mark):
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(60, 500)).round(4)).add_prefix("x")
    table.loc[50, "x499"] = np.nan
    text = "Readings\n\n" + csv(table, sep=sep, decimal=mark, na_rep="unknown")
    with pytest.raises(rr.RegreportError, match='`x499` has "unknown" on line 54'):
        read(text, ["x499"])
    assert_same(read(text, missing=["unknown"]), table)


def test_other_encodings_and_headers_can_be_named(read):
    assert read("город,x\nЖитичи,1".encode("cp1251"), encoding="cp1251")["город"][0] == "Житичи"
    assert list(read("a,b,c\n2019,2020,2021\n1,2,3", header_line=2)) == ["2019", "2020", "2021"]
    assert list(read("Title\nland,2019,2020\nfr,1,2\nde,3,4")) == ["land", "2019", "2020"]


@pytest.mark.parametrize(
    ("content", "name", "cause"),
    [
        ("", "t.csv", "is empty"),
        ("\n,,\n", "t.csv", "is empty"),
        ("y,x\n", "t.csv", "no rows"),
        ('y,x\n1,"2\n3,4', "t.csv", "quotes"),
        ("y,x\n" + "1,2\n" * 300 + "1,2,3", "t.csv", "line 302"),
        (bytes(300), "t.bin", "not text"),
        ("y,x", "t.sav", "cannot be read"),
        ('y,x\n1,"a\n2,b\n3,"c\n4,d', "t.csv", "quotes on line 2"),
        (gzip.compress(b"y,x\n1,2")[:-9], "t.csv.gz", "cannot be read"),
        ("y,x", "t.xlsx", "cannot be read"),
        ("y,x", "t.parquet", "cannot be read"),
        ("y,x", "t.dta", "cannot be read"),
    ],
    ids=range(12),
)
def test_a_broken_file_gives_one_line(read, content, name, cause):
    with pytest.raises(rr.RegreportError, match=rf"^.*{name} .*{cause}.*$"):
        read(content, name=name)


def test_a_missing_package_gives_its_install_command(read, monkeypatch):
    monkeypatch.setattr(typed, "find_spec", lambda name: None)
    with pytest.raises(rr.RegreportError, match="pip install python-calamine"):
        read("", name="t.xlsx")


@pytest.mark.parametrize(
    ("arguments", "status"),
    [
        (["-f", "price ~ day.dt.month + `units` + np.log(Q('units'))", "--weights", "units"], 0),
        (["-f", "price ~ . - lot"], 0),
        (["-f", "price ~ C(lot)", "--cluster", "lot"], 0),
        (["-f", "price ~ lot", "--text", "lot"], 0),
        (["-f", "price ~ lot"], 2),
        (["-f", "price ~ ."], 2),
    ],
)
def test_the_command_matches_case_and_refuses_only_what_it_uses(
    clean, tmp_path, capsys, arguments, status
):
    clean["lot"] = np.where(clean.index == 5, "lost", clean.index % 9)
    clean.rename(columns=str.upper).to_csv(tmp_path / "t.csv", index=False)
    assert main([str(tmp_path / "t.csv"), *arguments]) == status
    assert ('"lost" on line 7' in capsys.readouterr().err) == bool(status)


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ('x,picks\n1.234,"1,2"\n2.345,"2,3"', '"1.234" on line 2.*decimal='),
        ("x;version\n1.234;1.2\n950;1.3", '"1.234" on line 2.*decimal='),
        ("k,x\na,1\nb,2\nTotal,3\nSource: ours,", "totals on line 4"),
        ("k,x\na,1\nb,2\nTotal sales,3", "totals on line 4"),
        ("k,x\na,21/05/80\nb,15/03/65", '"15/03/65" on line 3.*century'),
        ("k,x\na,24-01-15\nb,25-03-28", "year first or last"),
        ("k,x,\n1,2,\n1,200,5\n3,4,\n5,6,", "more values on line 3"),
        ("k,x\n1,2,5\n2,3,5", "more values on line 2"),
        ("k,x\na,12\nb,135¹\nc,14", '"135¹" on line 3'),
    ],
)
def test_what_only_looks_ordinary_is_not_misread(read, text, named):
    with pytest.raises(rr.RegreportError, match=named):
        read(text, ["x"])


@pytest.mark.parametrize(
    ("text", "options", "expected"),
    [
        (
            "k,x\na,Thu 03/04/2025\nb,Mon 14/04/2025",
            {},
            pd.to_datetime(["2025-04-03", "2025-04-14"]),
        ),
        (
            "k,x\na,24-01-15\nb,25-03-02",
            {"date_order": "ymd"},
            pd.to_datetime(["2024-01-15", "2025-03-02"]),
        ),
        ("k,x\n1,2008-09\n2,2018-19", {}, ["2008-09", "2018-19"]),
        (f"k,x\na,{2**60 + 1}\nb,\nc,{2**60 + 2}", {}, [2**60 + 1, 2**60 + 2]),
        ("k,x\nAverage,4\nGood,6\nPoor,2", {}, [4, 6, 2]),
        ("k,x\nAlien,5\nUp,2\nTotal Recall,3", {}, [5, 2, 3]),
        ("k,x,\n1,2,\n3,4,ask Jo\n5,6,", {}, [2, 4, 6]),
        ("k,x,2020\nBob,Paris,\nAl,Rome,1\nJo,Bern,2", {}, ["Paris", "Rome", "Bern"]),
        ("k,x\n1,NA\n" + "1,\n" * 250 + "NA,male", {}, ["male"]),
        ("k,x,note\n1,2\n3,4,late\n5,6", {}, [2, 4, 6]),
        ("k,x,g,note\n1,2,a\n3,4,b,late", {}, [2, 4]),
        ("k,x\n" + "1,a\n" * 250 + '2, "b"\n 3, a', {}, ["a"] * 250 + ["b", "a"]),
        ("k,x\n" + "a,1\n" * 250 + "b, NA\nc, 2 ", {}, [1] * 250 + [2]),
        ("k,x\na,1\nb,2\n\nc,3", {}, [1, 2, 3]),
        ("k,x\na,2024-01-15 10:00 UTC+02:00", {}, [pd.Timestamp("2024-01-15 08:00")]),
        ("k,x\na,2024-01-15 09:00:00-10:00", {}, [pd.Timestamp("2024-01-15 19:00")]),
        ("k,x\na,0.00000000000000000123\nb,0.30000000000000004", {}, [1.23e-18, 0.1 + 0.2]),
        ("k,x\na,$0.00000000000000000123", {}, [1.23e-18]),
        ('k\tx\n1\t"a\n2\tb\n3\tc"\n4\td', {}, ['"a', "b", 'c"', "d"]),
        ('k\tx\n1\t"a\nb"\n2\t"c\td"', {}, ["a\nb", "c\td"]),
        ("k,x\n" + "1,1;2;3;4\n" * 9, {}, ["1;2;3;4"] * 9),
        (f'k,x\n1,"{"a, " * 50_000}z"\n2,b', {}, ["a, " * 50_000 + "z", "b"]),
        ("k,x\n1,1st\n2,2nd\n3,3rd", {}, ["1st", "2nd", "3rd"]),
        ("Title\n1,2\n3,4", {"names": ["k", "x"]}, [2, 4]),
        ("a,b\n1,2\n3,4", {"names": ["k", "x"], "header_line": 1}, [2, 4]),
        ("k,x\nname,kg\na,1\nb,2", {}, [1, 2]),
        ('k,x\na,1\n"b\nc",9\nd,2', {"skip_lines": [3]}, [1, 2]),
        ("x,5yr,10yr\na,1,2\nb,3,4", {}, ["a", "b"]),
        (",x\n2024-01-01,1\n2024-01-02,2", {}, [1, 2]),
        ("x\nNew York\nRome\nSan Jose", {}, ["New York", "Rome", "San Jose"]),
        ("a,b,geo\tx\tz\nA,PC,AT\t109 b\t: \nA,PC,BE\t10.5 \t3 p", {"number": ["x"]}, [109, 10.5]),
        ('"k","x"\n"1",5,2\n"2",6,3', {}, [2, 3]),
        ("k§x\n1§2", {"sep": "§"}, [2]),
        ("k;x\na;1,5\nb;-99,9\nc;2,5", {"missing": ["-99,9"]}, [1.5, 2.5]),
        ("k,x\na,1\nb,2\nc,-999.00\nd,ask", {"missing": ["-999", "ask"]}, [1, 2]),
        ("k,x\na,900%\nb,9%\nc,5%", {"missing": ["9"]}, [9, 0.05]),
    ],
    ids=range(36),
)
def test_what_only_looks_odd_is_read(read, text, options, expected):
    assert read(text, ["x"], **options).x.dropna().tolist() == list(expected)


@pytest.mark.parametrize("suffix", ["parquet", "dta"])
def test_typed_files_keep_their_text_and_take_the_options(tmp_path, suffix):
    frame = pd.DataFrame(
        {"store": ["01", "1", "17"], "x": np.float32([-999.9, 1, 2]), "k": [7, 8, 9]}
    )
    path = tmp_path / f"t.{suffix}"
    getattr(frame, f"to_{suffix.replace('dta', 'stata')}")(path)
    table = rr.read_table(path, missing=["-999.9"], skip_lines=[3], text=["k"])
    assert table[["store", "x", "k"]].fillna(0).to_numpy().tolist() == [
        ["01", 0, "7"],
        ["1", 1, "8"],
    ]
