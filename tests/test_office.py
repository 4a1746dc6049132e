"""Word, Excel and mail, read back by other libraries and opened in a real LibreOffice."""

import email
import email.policy
import math
import os
import shutil
import subprocess
import sys
from io import BytesIO
from types import SimpleNamespace

import docx
import openpyxl
import pytest
from PIL import Image
from support import Page, generated, stock

import regreport as rr
from regreport.cli import main
from regreport.report import document as parts
from regreport.report.document import Cell, Row, Span, Table
from regreport.report.writers import excel, mail, word
from regreport.report.writers.number_formats import number_format

NAMES = ["=SUM(1,2) & <b>", "{=A1}", "https://example.org", "<r>&</r>", "{ PAGE }", "_x0041_"]
SHOWN = {  # each with its value and its format
    "1,235 g": (1234.56, '#,##0" g"'),
    "−$1,200": (-1200.4, '"$"#,##0'),
    "12%": (0.1234, "0%"),
    "5.20%": (5.2, '0.00"%"'),
    "×7.39": (7.389, '"×"0.00'),
    "+0.25": (0.251, "+0.00;-0.00"),
    "0.123***": (0.1234, '0.000"***"'),
    "3 of 5": (3, '0" of 5"'),
    '2.5 "': (2.5, '0.0" "\\"'),
    "1.20e−9": (1.2e-9, "0.00E+0"),
    "(−2.50)": (-2.5, '"("0.00")";"("-0.00")"'),
    "(< 0.001)": (1e-9, '[<0.001000000000000]"(< 0.001)";0.000'),
    "< 0.001": (1e-9, '[<0.001000000000000]"< 0.001";0.000'),
}


def picture(accent, dpi):
    Image.new("RGB", (4 * dpi, 3 * dpi), accent).save(file := BytesIO(), "png", dpi=(dpi, dpi))
    return file.getvalue()


def document_of(*blocks, title="Title"):
    sections = {
        "header": parts.Section("header", title, []),
        "verdict": parts.Section("verdict", "Heading", blocks),
    }
    return parts.Document(
        title, True, False, "#a31", None, sections.get, sections.get, sections.get, dict
    )


def table_of(*cells, title="Figures"):
    return Table(title, ["Name", "Size"], [Row([Cell("row"), cell]) for cell in cells])


@pytest.fixture(scope="module")
def every_block():
    """Each place that holds text has a word of its own, from w01 to w19."""
    drawing = SimpleNamespace(png=picture)
    rows = [Row([Cell(name), Cell("1.5", 1.5)], "recommended") for name in NAMES]
    foot = [Row([Cell("w11", detail="w12"), Cell("w13")])]
    return document_of(
        parts.Paragraph(
            (Span("w01\u2028w02", "strong"), Span(" w03 \x00\x0b\ud800\uffff", "code"))
        ),
        parts.Bullets(["w04"]),
        parts.Highlights([Cell("12%", 0.12, "w05")]),
        parts.Callout("critical", "w06", ["w07"], "w08"),
        Table("Names", ["w09", "w10"], rows, note="w14", foot=foot),
        parts.Gallery([parts.Chart("kind", "w15", "Caption", "Described", drawing)] * 3),
        parts.Folds("All", [parts.Fold("w16", [parts.Definitions([("w17", "w18")])])]),
        parts.Paragraph("w19", is_quiet=True),
    )


def word_of(document):
    return docx.Document(BytesIO(word.write(document)))


def book_of(document):
    return openpyxl.load_workbook(BytesIO(excel.write(document)))


def mail_of(document):
    return email.message_from_bytes(mail.write(document), policy=email.policy.default)


def cells_of(book):
    return [cell for sheet in book for row in sheet.iter_rows() for cell in row if cell.value]


READ = {
    "word": lambda document: "".join(word_of(document).element.xpath("//w:t/text()")),
    "excel": lambda document: " ".join(str(cell.value) for cell in cells_of(book_of(document))),
    "mail": lambda document: Page(mail_of(document).get_body(["html"]).get_content()).text,
    "plain": lambda document: mail_of(document).get_body(["plain"]).get_content(),
}


@pytest.mark.parametrize("kind", READ)
def test_every_kind_of_block_is_written_and_text_stays_text(every_block, kind):
    text = READ[kind](every_block)
    for expected in *NAMES, *(f"w{n:02}" for n in range(1, 20)):
        assert expected in text
    assert not {"\x00", "\x0b", "\uffff"} & {*text}


def test_word_has_styles_header_rows_described_pictures_and_one_field(every_block):
    file = word_of(every_block)
    styles = {each.text: each.style.name for each in file.paragraphs}
    expected = ["Title", "Heading 1", "Heading 2", "List Bullet"]
    assert [styles[text] for text in ("Title", "Heading", "w16", "w04")] == expected
    assert any(text.startswith("w01\nw02") for text in styles)
    found = file.element.xpath
    assert len(found("//w:tbl/w:tr[1]/w:trPr/w:tblHeader")) == len(file.tables) > 0
    assert found("//wp:docPr/@descr") == ["w15. Described"] * 3
    assert len({*found("//wp:docPr/@id")}) == 3
    used = found("//w:pStyle/@w:val | //w:rStyle/@w:val | //w:tblStyle/@w:val")
    assert {*used} <= {style.style_id for style in file.styles}
    assert not found("//w:fldSimple | //w:instrText | //w:hyperlink")
    assert file.sections[0].footer._element.xpath("//w:fldSimple/@w:instr") == ["PAGE"]
    assert (file.core_properties.title, file.core_properties.author) == ("Title", "")


def test_a_wide_table_goes_on_beneath_in_word():
    headers = ["Term", *(f"M{n}" for n in range(20))]
    row = Row([Cell("x"), *[Cell("1,234.567", 1234.567)] * 20])
    tables = word_of(document_of(Table("Wide", headers, [row]))).tables
    pieces = [[cell.text for cell in table.rows[0].cells] for table in tables]
    assert {piece[0] for piece in pieces} == {"Term"}
    assert [name for piece in pieces for name in piece[1:]] == headers[1:]
    assert all(sum(column.width.mm for column in table.columns) < 171 for table in tables)


def test_only_text_that_is_mostly_hebrew_runs_from_right_to_left():
    document = document_of(parts.Paragraph("זהו דוח על Q3."), parts.Paragraph("מודל ב is best."))
    found = word_of(document).element.xpath
    assert found("//w:p[w:pPr/w:bidi]//w:t/text()") == ["זהו דוח על ", "Q3", "."]
    assert found("//w:r[w:rPr/w:rtl]/w:t/text()") == ["זהו דוח על ", ".", "מודל ב"]
    assert [c.alignment.readingOrder for c in cells_of(book_of(document))][-2:] == [2, 0]
    assert mail_of(document).get_body(["html"]).get_content().count('dir="rtl"') == 1


@pytest.mark.parametrize("text", SHOWN)
def test_a_number_is_formatted_as_its_text_shows_it(text):
    assert number_format(text, SHOWN[text][0]) == SHOWN[text][1]


def test_excel_keeps_numbers_whole_with_intervals_and_details_beside_them():
    table = table_of(
        Cell("1.23*", 1.23456789, "1.00 to ∞", (1.001, math.inf)),
        Cell("–", math.nan, "why"),
        Cell("12% lower", -0.12),
        Cell("x" * 40_000),
    )
    sheet = book_of(document_of(table))["Figures"]
    assert [row[1:] for row in sheet.values] == [
        ("Size", "Size: low", "Size: high", "Size: detail"),
        (1.23456789, 1.001, "–", None),
        ("–", None, None, "why"),
        (-0.12, None, None, "12% lower"),
        ("x" * 32_766 + "…", None, None, None),
    ]
    assert [sheet[at].number_format for at in ("B2", "C2", "B4")] == ['0.00"*"', "0.00", "General"]
    assert sheet.freeze_panes == "B2"


@pytest.mark.parametrize(
    ("statistic", "name", "theirs"),
    [("std_error", "std. error", "bse"), ("t", "t", "tvalues"), ("p", "p", "pvalues")],
)
def test_what_is_beneath_a_journals_estimate_is_a_number(data, tmp_path, statistic, name, theirs):
    cmp = rr.compare(data, "y ~ a + c", cov_type="nonrobust")
    cmp.regression_table(statistic=statistic).save(tmp_path / "table.xlsx")
    headers, *rows = openpyxl.load_workbook(tmp_path / "table.xlsx").active.values
    assert headers == ("Term", "M1", f"M1: {name}")
    expected = getattr(stock("y ~ a + c", data), theirs).to_dict()
    assert {term: beneath for term, _, beneath in rows[:3]} == pytest.approx(expected)


def test_excel_has_no_formula_or_link(every_block):
    cells = cells_of(book_of(every_block))
    assert {cell.data_type for cell in cells} == {"s", "n"}
    assert not any(cell.hyperlink for cell in cells)


def test_any_title_gives_a_sheet_a_name_of_its_own():
    titles = ["summary", "History", "'a/b[c]:*?\\'", "", "x" * 40, "X" * 41, "😀" * 20]
    tables = (table_of(Cell("1"), title=title) for title in titles)
    book = book_of(document_of(*tables))
    names = ["summary (2)", "History (2)", "a b c", "Table", "x" * 30 + "…", "X" * 26 + "… (2)"]
    assert book.sheetnames == ["Summary", *names, "😀" * 15 + "…"]


@pytest.mark.parametrize(
    "title",
    ["Sales\r\nBcc: a@example.org", "=?utf-8?q?x=0ABcc:_a@example.org?=", "売上 " * 90 + "."],
)
def test_a_title_is_the_subject_and_adds_no_header(title):
    message = mail_of(document_of(title=title))
    assert message["Subject"] == title.replace("\r\n", " ")
    assert {*message} == {"Content-Type", "MIME-Version", "Subject", "X-Unsent"}


def test_a_mail_has_its_pictures_attached_and_described(every_block):
    message = mail_of(every_block)
    page = message.get_body(["html"]).get_content()
    (image,) = (part for part in message.walk() if part.get_content_type() == "image/png")
    assert page.count(f'src="cid:{image["Content-ID"][1:-1]}" alt="Described"') == 3
    assert "w01<br>w02" in page
    assert "w01\nw02" in READ["plain"](every_block)


def test_a_mail_that_gmail_would_clip_is_refused():
    with pytest.raises(rr.RegreportError, match=r"Gmail.*Shorten"):
        mail.write(document_of(parts.Paragraph("word " * 20_000)))


@pytest.mark.parametrize(
    ("name", "module", "package"),
    [("r.docx", "docx", "python-docx"), ("r.xlsx", "xlsxwriter", "XlsxWriter")],
)
def test_a_missing_library_is_named(penguins, tmp_path, monkeypatch, name, module, package):
    monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(rr.RegreportError, match=f"Run: pip install {package}"):
        penguins.report().save(tmp_path / "r.txt", tmp_path / name)
    assert not [*tmp_path.iterdir()]


def test_a_journal_table_is_no_mail(penguins, tmp_path):
    with pytest.raises(rr.RegreportError, match=r"Cannot write a table as .*\.docx"):
        penguins.regression_table().save(tmp_path / "table.eml")


def test_awkward_fits_are_written(awkward, tmp_path):
    awkward.report().save(*(tmp_path / f"r.{suffix}" for suffix in ("docx", "xlsx", "eml")))
    values = [cell.value for cell in cells_of(openpyxl.load_workbook(tmp_path / "r.xlsx"))]
    assert pytest.approx(awkward.table.loc["Aliased", "adj_r2"], rel=1e-14) in values
    assert not any(str(value).startswith("#") for value in values)


def test_libreoffice_opens_them_and_shows_the_same_text(every_block, tmp_path, monkeypatch):
    if not all(map(shutil.which, ("soffice", "pdftotext"))):
        unavailable = pytest.fail if os.environ.get("REQUIRE_LIBREOFFICE") else pytest.skip
        unavailable("LibreOffice or pdftotext is not on PATH")
    monkeypatch.chdir(tmp_path)
    generated(60).rename(columns={"a": "Größe"}).to_csv("data.csv", index=False)
    outputs = [
        "-o",
        "report.docx",
        "-o",
        "sheets.xlsx",
        "--table",
        "journal.docx",
        "--table",
        "grid.xlsx",
    ]
    assert main(["data.csv", "-f", "y ~ Größe + kind", *outputs]) == 0
    (tmp_path / "blocks.docx").write_bytes(word.write(every_block))
    (tmp_path / "names.xlsx").write_bytes(excel.write(every_block))
    formats = table_of(*(Cell(text, value) for text, (value, _) in SHOWN.items()))
    (tmp_path / "formats.xlsx").write_bytes(excel.write_table(formats))
    expected = dict.fromkeys(outputs[1::2], ("Größe",))
    expected |= {"blocks.docx": NAMES, "names.xlsx": NAMES, "formats.xlsx": SHOWN}

    def run(*command):
        return subprocess.run(command, capture_output=True, check=True, timeout=120).stdout.decode()

    def squeezed(text):
        return "".join(text.split()).replace("−", "-").lower()

    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    run("soffice", profile, "--headless", "--convert-to", "pdf", *expected)
    for name, texts in expected.items():
        shown = squeezed(run("pdftotext", "-layout", f"{name[:-5]}.pdf", "-"))
        assert [text for text in texts if squeezed(text) not in shown] == [], name
        assert "###" not in shown  # a column too narrow for its number
