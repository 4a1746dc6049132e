"""A text file, which is read again whenever it is needed instead of being held in memory."""

import csv
import io
import logging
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
_CHUNK = 1 << 17

# It logs that it replaced characters, but we use only its verdict and then decode strictly.
logging.getLogger("bs4.dammit").addHandler(logging.NullHandler())


@dataclass(frozen=True)
class TextFile:
    content: Path | bytes
    encoding: str
    separator: str = ","
    declares_separator: bool = False
    has_quotes: bool = True
    is_spaced: bool = True  # after its separators

    @classmethod
    def of(cls, content: Path | bytes, settings: Settings) -> Self:
        unusual, has_quotes = _survey(cls(content, "ascii"))
        encoding = settings.encoding or (_encoding(unusual) if unusual else "utf-8")
        with closing(cls(content, encoding).lines()) as lines:
            head = "".join(filter(str.strip, islice(lines, _SNIFFED_LINES)))
        if head.count("\0", 0, 200) > 5:
            raise RegreportError("is not text. Give it its proper extension, or pass --encoding.")
        declared = re.match(r'"?sep=(.)"?\n', head)
        separator = settings.sep or (declared[1] if declared else _separator(head))
        is_spaced = f"{separator} " in head
        return cls(content, encoding, separator, bool(declared), has_quotes, is_spaced)

    @property
    def needs_trimming(self) -> bool:
        """While it is parsed, which slows pandas by a quarter. A space would hide a quote."""
        return self.has_quotes or self.is_spaced

    def source(self) -> Path | io.BytesIO:
        """For pandas, which is fastest when it has the path."""
        return io.BytesIO(self.content) if isinstance(self.content, bytes) else self.content

    def chunks(self) -> Generator[bytes, None, None]:
        """Of whole lines."""
        with get_handle(self.source(), "rb", compression="infer", is_text=False) as opened:
            while chunk := opened.handle.read(_CHUNK):
                yield chunk + opened.handle.readline()

    def lines(self) -> Generator[str, None, None]:
        with get_handle(self.source(), "r", encoding=self.encoding, compression="infer") as opened:
            for line in opened.handle:
                yield line.lstrip("\ufeff").rstrip("\r\n") + "\n"

    def records(self, most: int | None = None) -> Iterator[tuple[int, list[str]]]:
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


def _survey(file: TextFile) -> tuple[bytes, bool]:
    """The first stretch of lines that is not plain ASCII, and whether any line has a quote."""
    unusual, has_quotes = b"", False
    with closing(file.chunks()) as chunks:
        for chunk in chunks:
            unusual = unusual or (b"" if chunk.isascii() else chunk)
            has_quotes = has_quotes or b'"' in chunk
            if unusual and has_quotes:
                break
    return unusual, has_quotes


def _encoding(sample: bytes) -> str:
    whole = sample + b"\0" * (len(sample) % 2)  # the line end of UTF-16 has two bytes
    found = UnicodeDammit(whole, user_encodings=["utf-8", "windows-1252"]).original_encoding
    return found or "utf-8"


def _separator(head: str) -> str:
    sample = head.replace("\0", "") or ","
    dialect = clevercsv.Detector().detect(sample, delimiters=[",", ";", "\t", "|"])
    if dialect is None:
        raise RegreportError("has no clear separator. Pass it with --sep.")
    return dialect.delimiter or ","
