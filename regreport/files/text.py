"""A text file, which is read again whenever it is needed instead of being held in memory."""

import csv
import io
import re
from collections.abc import Generator, Iterator
from contextlib import closing
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Self

import clevercsv
from bs4.dammit import UnicodeDammit
from pandas.io.common import get_handle

from regreport.errors import RegreportError
from regreport.files.settings import Settings

_SNIFFED_LINES = 40
_CHUNK = 1 << 20


@dataclass(frozen=True)
class TextFile:
    content: Path | bytes
    encoding: str
    separator: str = ","
    declares_separator: bool = False

    @classmethod
    def of(cls, content: Path | bytes, settings: Settings) -> Self:
        encoding = settings.encoding or _encoding(cls(content, "ascii"))
        with closing(cls(content, encoding).lines()) as lines:
            head = "".join(filter(str.strip, islice(lines, _SNIFFED_LINES)))
        if head.count("\0", 0, 200) > 5:
            raise RegreportError("is not text. Give it its proper extension, or pass --encoding.")
        declared = re.match(r'"?sep=(.)"?\n', head)
        separator = settings.sep or (declared[1] if declared else _separator(head))
        return cls(content, encoding, separator, bool(declared))

    def source(self) -> Path | io.BytesIO:
        """For pandas, which is fastest when it has the path."""
        return io.BytesIO(self.content) if isinstance(self.content, bytes) else self.content

    def lines(self) -> Generator[str, None, None]:
        with get_handle(self.source(), "r", encoding=self.encoding, compression="infer") as opened:
            for line in opened.handle:
                yield line.lstrip("\ufeff").rstrip("\r\n") + "\n"

    def records(self, most: int) -> Iterator[tuple[int, list[str]]]:
        """Each with the line that it starts on."""
        with closing(self.lines()) as lines:
            reader, line = csv.reader(lines, delimiter=self.separator, skipinitialspace=True), 1
            try:
                for cells in islice(reader, most):
                    yield line, cells
                    line = reader.line_num + 1
            except csv.Error:
                raise RegreportError(f"has unclosed quotes on line {line}. Correct it.") from None

    def line_of(self, record: int) -> int:
        return max(line for line, _ in self.records(record + 1))


def _encoding(file: TextFile) -> str:
    """Judged on the first stretch of lines that is not plain ASCII, wherever that is."""
    with get_handle(file.source(), "rb", compression="infer", is_text=False) as opened:
        chunks = iter(lambda: opened.handle.read(_CHUNK), b"")
        sample = next((chunk for chunk in chunks if not chunk.isascii()), b"plain")
        sample += opened.handle.readline()
    whole = sample + b"\0" * (len(sample) % 2)  # the line end of UTF-16 has two bytes
    found = UnicodeDammit(whole, user_encodings=["utf-8", "windows-1252"]).original_encoding
    return found or "utf-8"


def _separator(head: str) -> str:
    sample = head.replace("\0", "") or ","
    dialect = clevercsv.Detector().detect(sample, delimiters=[",", ";", "\t", "|"])
    if dialect is None:
        raise RegreportError("has no clear separator. Pass it with --sep.")
    return dialect.delimiter or ","
