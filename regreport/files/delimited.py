"""CSV and its relatives."""

import csv
import io
import re
import sys
from collections.abc import Iterator
from itertools import filterfalse, islice, takewhile, zip_longest
from pathlib import Path
from typing import Any

import pandas as pd

from regreport.errors import RegreportError
from regreport.files.decoding import read_text
from regreport.files.header import SEARCHED_ROWS, read_header
from regreport.files.numbers import marks_shown
from regreport.files.settings import Settings
from regreport.files.sheet import Sheet
from regreport.files.surroundings import overflow, refuse_overflow
from regreport.spellings import BARE, PADDING, is_missing, marks_of

_SAMPLED = 40  # values of a column that may show the decimal mark
_CODE = re.compile(r"\d{16,}|0\d+")  # as a number it would lose digits
# Between tabs, a quote is often mere text. It is if it opens a cell and does not close it.
_STRAY_QUOTE = re.compile(r'(?<![^\t\n])(?:"(?:(?:[^"\t]|"")*+|(?:[^"\n]|"")*+)" *(?![^\t\n])|("))')
# Earlier versions drop digits unless they are asked not to.
_EXACT = {"float_precision": "round_trip"} if pd.__version__ < "3.1" else {}

csv.field_size_limit(2**31 - 1)


def read_delimited(path: Path, settings: Settings) -> Sheet:
    (text, encoding), sep = read_text(path, settings), settings.sep
    if declared := re.match(r'"?sep=(.)"?(?=\n)', text):
        text, sep = text[declared.end() :], sep or declared[1]
    if sep and not sep.isascii():  # pandas needs a single byte
        text, sep = text.replace(sep, "\x1f"), "\x1f"
    sheet = _Text(text, sep or _separator(text), settings).read()
    if not (settings.encoding or text.isascii() or encoding.lower().startswith("utf")):
        sheet.notes.append((None, f"Read as {encoding} ({settings.spell(encoding=None)})."))
    return sheet


def _separator(text: str) -> str:
    filled = islice(re.finditer(r"[^ \n].*", text), 40)
    lines = [re.sub(" +", " ", line[0][:2000]) for line in filled]
    # Beneath a name of one word, spaces belong to the values.
    possible = ",;\t|" if re.match(r"\S+\n.", text) else ",;\t| "
    likely = [mark for mark in ",;\t|" if all(mark in line for line in lines)] or list(possible)
    likely = ["\t"] if all("\t" in line for line in lines) else likely  # it is never mere text
    if len(likely) == 1:
        return likely[0]
    from clevercsv import Detector  # slow to load

    dialect = Detector().detect("\n".join(lines) or ",", delimiters=likely)
    return (dialect and dialect.delimiter) or likely[0]


class _Text:
    def __init__(self, text: str, sep: str, settings: Settings) -> None:
        self.sep, self.settings, self.content = sep, settings, text.encode()
        is_bare = sep == "\t" and '"' in text and any(_STRAY_QUOTE.findall(text))
        quoting = csv.QUOTE_NONE if is_bare else csv.QUOTE_MINIMAL
        self.dialect: dict[str, Any] = {"delimiter": sep, "quoting": quoting}
        # Two spaces are an empty cell only if that makes all rows equally long.
        first, *rest = [row for _, row in islice(self.rows(), SEARCHED_ROWS) if row] or [[]]
        widths = {len(row) - len(first) for row in rest}
        if sep != " " or not all(first[1:]) or widths not in ({0}, {1}) or not rest[0][0]:
            self.dialect["skipinitialspace"] = True
            if sep == " ":
                self.content = b"".join(line.rstrip() + b"\n" for line in self.lines())

    def lines(self, start: int = 1, stop: int | None = None) -> Iterator[bytes]:
        return islice(io.BytesIO(self.content), start - 1, stop)

    def rows(self, *, strict: bool = False) -> Iterator[tuple[int, list[str]]]:
        """Each with its line. This is slow, so pandas reads the bulk."""
        reader, line = csv.reader(map(bytes.decode, self.lines()), strict=strict, **self.dialect), 1
        try:
            for cells in reader:
                yield line, cells
                line = reader.line_num + 1
        except csv.Error:
            raise RegreportError(f"has unmatched quotes on line {line}. Correct it.") from None

    def read(self) -> Sheet:
        head = dict(islice(self.rows(), SEARCHED_ROWS + (self.settings.header_line or 0)))
        sheet, top = read_header(head, self.settings)
        skipped = self.settings.skip_lines
        body = [row for line, row in head.items() if line > top and row and line not in skipped]
        widths, named = set(map(len, body)), len(sheet.names)
        padded = sum(b"  " in line for line in self.lines(top + 1, top + len(body)))
        is_aligned = "skipinitialspace" in self.dialect and 2 * padded > len(body)
        if self.sep == " " and widths - {named} and is_aligned:
            return _Text(self._realigned(top), "\t", self.settings).read()
        if widths == {named + 1} and self._are_row_names(body, top):  # R's write.table
            sheet.names.insert(0, "")
        self._parse(sheet, top, body)
        refuse_overflow(sheet, self.settings)
        sheet.short_rows = dict(self._short_rows(sheet))
        return sheet

    def _short_rows(self, sheet: Sheet) -> Iterator[tuple[int, list[str]]]:
        """pandas pads them silently, so each row whose last value is missing is counted."""
        last = max((at for at, name in enumerate(sheet.names) if name), default=0)
        suspects = sheet.cells.index[sheet.cells[last].isna()].tolist()
        lines = self.content.splitlines() if suspects else []
        for line in suspects:
            raw = lines[line - 1]
            if self.sep == " " or b'"' in raw or raw.count(self.sep.encode()) < last:
                onward = (lines[at].decode() for at in range(line - 1, len(lines)))
                if 0 < len(row := next(csv.reader(onward, **self.dialect))) <= last:
                    yield line, row

    def _are_row_names(self, body: list[list[str]], top: int) -> bool:
        """Between commas, the extra value could as well come from a number such as 1,200."""
        is_bare = self.sep == "," and not next(self.lines(top + 1)).startswith(b'"')
        is_split = is_bare and all(any(map(str.isdecimal, row[2:])) for row in body)
        is_unique = len({row[0] for row in body}) == len(body)
        return is_unique and any(row[-1] for row in body) and not is_split

    def _realigned(self, top: int) -> str:
        """Where values hold spaces, only their alignment shows the columns."""
        table = io.BytesIO(b"".join(self.lines(max(top, 1))))
        cells = pd.read_fwf(table, header=None, dtype=str, na_filter=False, infer_nrows=sys.maxsize)
        return "\n" * (top - 1) + cells.to_csv(None, sep="\t", header=False, index=False)

    def _parse(self, sheet: Sheet, top: int, body: list[list[str]]) -> None:
        """pandas is trusted with numbers that it cannot misread. The rest stays text."""
        settings, columns = self.settings, list(zip_longest(sheet.names, *body, fillvalue=""))
        samples = [list(dict.fromkeys(cell.strip(PADDING) for cell in c[1:])) for c in columns]
        values = [list(filterfalse(is_missing, sample)) for sample in samples]
        numbers = (cells[:_SAMPLED] for cells in values if all(map(marks_of, cells[:_SAMPLED])))
        marks = marks_shown(numbers, self.sep) or set("." if self.sep == "," else ".,")
        mark = settings.decimal or (marks.pop() if len(marks) == 1 else None)
        plain, as_text = set(), {}
        for at, cells in enumerate(values):
            if settings.declares("text", columns[at][0]) or any(map(_CODE.fullmatch, cells)):
                as_text[at] = str
            elif mark and cells and all(map(BARE[mark].fullmatch, cells)):
                plain.add(at)
                sheet.samples.append(cells[:_SAMPLED])
                sheet.gaps |= {*samples[at]} - {*cells}
            elif all(map(marks_of, cells)):  # words stay text unasked, which is quicker
                as_text[at] = str
        gaps, last = ["", *sheet.gaps, *settings.missing], max([top, *settings.skip_lines])
        early = [line for line, _ in takewhile(lambda row: row[0] <= last, self.rows())]
        skipped = [at for at, n in enumerate(early) if n <= top or n in settings.skip_lines]
        try:
            cells = pd.read_csv(
                io.BytesIO(self.content),
                decimal=mark or ".",
                names=range(len(columns)),
                index_col=False,
                skiprows=skipped,
                skip_blank_lines=False,
                dtype=as_text or None,
                keep_default_na=False,
                na_values={at: gaps if at in plain else [""] for at in range(len(columns))},
                low_memory=False,  # or a column would get a type for each chunk
                **self.dialect,
                **_EXACT,
            )
        except pd.errors.ParserError:
            long = (line for line, row in self.rows(strict=True) if len(row) > len(columns))
            line = next(line for line in long if line > top and line not in settings.skip_lines)
            raise overflow(line, settings) from None
        lines = pd.RangeIndex(1, self.content.count(b"\n") + 1)
        if len(cells) + len(skipped) != len(lines):  # some cell has several lines
            lines = pd.Index([line for line, _ in self.rows(strict=True)])
        sheet.cells, sheet.separator = cells.set_axis(lines.delete(skipped)), self.sep
