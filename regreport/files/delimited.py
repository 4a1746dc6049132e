"""CSV and its relatives."""

import bz2
import csv
import gzip
import io
import lzma
import re
import sys
from collections.abc import Callable, Iterator
from itertools import islice, takewhile, zip_longest
from pathlib import Path
from typing import Any
from zipfile import ZipFile

import chardet
import clevercsv
import pandas as pd

from regreport.errors import RegreportError
from regreport.files.header import SEARCHED_ROWS, read_header
from regreport.files.quantities import usual_mark
from regreport.files.settings import Settings
from regreport.files.sheet import Sheet
from regreport.files.surroundings import overflow
from regreport.spellings import BARE, PADDING, is_missing, marks_of

_ENCODINGS = "ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"
_WITHOUT_CONTROLS = bytes.maketrans(bytes(range(32)), b" " * 32)
_CODE = re.compile(r"\d{16,}|0\d+")  # as a number it would lose digits
# Between tabs, a quote is often mere text. It is if it opens a cell and does not close it.
_STRAY_QUOTE = re.compile(r'(?<![^\t\n])(?:"(?:(?:[^"\t]|"")*+|(?:[^"\n]|"")*+)" *(?![^\t\n])|("))')
# Earlier versions drop digits unless they are asked not to.
_EXACT = {"float_precision": "round_trip"} if pd.__version__ < "3.1" else {}

csv.field_size_limit(2**31 - 1)


def _unzip(content: bytes) -> bytes:
    archive = ZipFile(io.BytesIO(content))
    files = [name for name in archive.namelist() if not re.search(r"(^|/)(\.[^/]*)?$", name)]
    if len(files) != 1:
        raise RegreportError(f"holds {len(files)} files. Unpack the one that you want.")
    return archive.read(files[0])


_UNPACK: dict[str, Callable[[bytes], bytes]]
_UNPACK = {".gz": gzip.decompress, ".bz2": bz2.decompress, ".xz": lzma.decompress, ".zip": _unzip}


def read_delimited(path: Path, settings: Settings) -> Sheet:
    content = sys.stdin.buffer.read() if str(path) == "-" else path.read_bytes()
    content = _UNPACK.get(path.suffix.lower(), bytes)(content)
    seen = content.translate(_WITHOUT_CONTROLS)  # or one of them would make it a binary file
    found = chardet.detect(seen, max_bytes=len(seen) + 1, include_encodings=_ENCODINGS)
    encoding = settings.encoding or found["encoding"]
    if not encoding or (text := _decoded(content, encoding)).count("\0", 0, 200) > 5:
        remedy = f"Give it its proper extension, or pass {settings.spell(encoding=None)}."
        raise RegreportError(f"is not text. {remedy}")
    del content, seen
    text, sep = text.replace("\0", ""), settings.sep
    if declared := re.match(r'"?sep=(.)"?(?=\n)', text):
        text, sep = text[declared.end() :], sep or declared[1]
    if sep and not sep.isascii():  # pandas needs a single byte
        text, sep = text.replace(sep, "\x1f"), "\x1f"
    sheet = _Text(text, sep or _separator(text), settings).read()
    if not (settings.encoding or text.isascii() or encoding.lower().startswith("utf")):
        sheet.notes.append((None, f"Read as {encoding} ({settings.spell(encoding=None)})."))
    return sheet


def _decoded(content: bytes, encoding: str) -> str:
    return io.TextIOWrapper(io.BytesIO(content), encoding).read().lstrip("\ufeff")


def _separator(text: str) -> str:
    filled = islice(re.finditer(r"[^ \n].*", text), 40)
    lines = [re.sub(" +", " ", line[0][:2000]) for line in filled]
    # Beneath a name of one word, spaces belong to the values.
    possible = ",;\t|" if re.match(r"\S+\n.", text) else ",;\t| "
    likely = [mark for mark in ",;\t|" if all(mark in line for line in lines)] or list(possible)
    likely = ["\t"] if all("\t" in line for line in lines) else likely  # it is never mere text
    dialect = clevercsv.Detector().detect("\n".join(lines) or ",", delimiters=likely)
    return (dialect and dialect.delimiter) or likely[0]


class _Text:
    def __init__(self, text: str, sep: str, settings: Settings) -> None:
        self.sep, self.settings, self.lines = sep, settings, text.encode().splitlines()
        is_bare = sep == "\t" and '"' in text and any(_STRAY_QUOTE.findall(text))
        quoting = csv.QUOTE_NONE if is_bare else csv.QUOTE_MINIMAL
        self.dialect: dict[str, Any] = {"delimiter": sep, "quoting": quoting}
        # Two spaces are an empty cell only if that makes all rows equally long.
        first, *rest = [row for _, row in islice(self.rows(), SEARCHED_ROWS) if row] or [[]]
        widths = {len(row) - len(first) for row in rest}
        if sep != " " or not all(first[1:]) or widths not in ({0}, {1}) or not rest[0][0]:
            self.dialect["skipinitialspace"] = True
            self.lines = [line.rstrip() for line in self.lines] if sep == " " else self.lines

    def rows(self, start: int = 1, *, strict: bool = False) -> Iterator[tuple[int, list[str]]]:
        """Each with its line. This is slow, so pandas reads the bulk."""
        lines = (self.lines[at].decode() + "\n" for at in range(start - 1, len(self.lines)))
        reader = csv.reader(lines, strict=strict, **self.dialect)
        line = start
        try:
            for cells in reader:
                yield line, cells
                line = start + reader.line_num
        except csv.Error:
            raise RegreportError(f"has unmatched quotes on line {line}. Correct it.") from None

    def read(self) -> Sheet:
        head = dict(islice(self.rows(), SEARCHED_ROWS + (self.settings.header_line or 0)))
        sheet, top = read_header(head, self.settings)
        skipped = self.settings.skip_lines
        body = [row for line, row in head.items() if line > top and row and line not in skipped]
        widths, named = set(map(len, body)), len(sheet.names)
        padded = sum(b"  " in line for line in self.lines[top : top + len(body)])
        is_aligned = "skipinitialspace" in self.dialect and 2 * padded > len(body)
        if self.sep == " " and widths - {named} and is_aligned:
            return _Text(self._realigned(top), "\t", self.settings).read()
        if widths == {named + 1} and self._are_row_names(body, top):  # R's write.table
            sheet.names.insert(0, "")
        self._parse(sheet, top, body)
        last = max((at for at, name in enumerate(sheet.names) if name), default=0)
        for line in sheet.cells.index[sheet.cells[last].isna()].tolist():
            raw = self.lines[line - 1]
            could_be_short = self.sep == " " or b'"' in raw or raw.count(self.sep.encode()) < last
            if could_be_short and 0 < len(row := next(self.rows(line))[1]) <= last:
                sheet.short_rows[line] = row
        return sheet

    def _are_row_names(self, body: list[list[str]], top: int) -> bool:
        """Between commas, the extra value could as well come from a number such as 1,200."""
        is_bare = self.sep == "," and not self.lines[top].startswith(b'"')
        is_split = is_bare and all(any(map(str.isdecimal, row[2:])) for row in body)
        is_unique = len({row[0] for row in body}) == len(body)
        return is_unique and any(row[-1] for row in body) and not is_split

    def _realigned(self, top: int) -> str:
        """Where values hold spaces, only their alignment shows the columns."""
        table = io.BytesIO(b"\n".join(self.lines[max(top - 1, 0) :]))
        cells = pd.read_fwf(table, header=None, dtype=str, na_filter=False, infer_nrows=sys.maxsize)
        return "\n" * (top - 1) + cells.to_csv(None, sep="\t", header=False, index=False)

    def _parse(self, sheet: Sheet, top: int, body: list[list[str]]) -> None:
        """pandas is trusted with numbers that it cannot misread. The rest stays text."""
        settings, columns = self.settings, list(zip_longest(sheet.names, *body, fillvalue=""))
        samples = [list(dict.fromkeys(cell.strip(PADDING) for cell in c[1:])) for c in columns]
        mark = settings.decimal or usual_mark(samples, self.sep)
        gaps, as_text = {}, {}
        for at, sample in enumerate(samples):
            values = [cell for cell in sample if not is_missing(cell)]
            is_plain = mark and values and all(map(BARE[mark].fullmatch, values))
            if settings.declares("text", columns[at][0]) or any(map(_CODE.fullmatch, values)):
                as_text[at] = str
            elif is_plain:
                gaps[at] = set(filter(is_missing, sample))
                sheet.samples.append(sample)
            elif all(map(marks_of, values)):
                as_text[at] = str
        words, last = set[str]().union(*gaps.values()), max([top, *settings.skip_lines])
        early = [line for line, _ in takewhile(lambda row: row[0] <= last, self.rows())]
        skipped = [at for at, n in enumerate(early) if n <= top or n in settings.skip_lines]
        try:
            cells = pd.read_csv(
                io.BytesIO(b"\n".join([*self.lines, b""])),
                decimal=mark or ".",
                names=range(len(columns)),
                index_col=False,
                skiprows=skipped,
                skip_blank_lines=False,
                dtype=as_text or None,
                keep_default_na=False,
                na_values={at: ["", *(words if at in gaps else ())] for at in range(len(columns))},
                low_memory=False,  # or a column would get a type for each chunk
                **self.dialect,
                **_EXACT,
            )
        except pd.errors.ParserError:
            long = (n for n, row in self.rows(top + 1, strict=True) if len(row) > len(columns))
            raise overflow(
                next(n for n in long if n not in settings.skip_lines), settings
            ) from None
        lines = pd.RangeIndex(1, len(self.lines) + 1)
        if len(cells) + len(skipped) != len(lines):  # some cell has several lines
            lines = pd.Index([line for line, _ in self.rows(strict=True)])
        sheet.cells, sheet.separator = cells.set_axis(lines.delete(skipped)), self.sep
