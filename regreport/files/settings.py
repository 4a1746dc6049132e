"""The options that settle what a file leaves ambiguous."""

import codecs
from collections.abc import Collection
from dataclasses import dataclass
from typing import TypedDict

from regreport.errors import RegreportError, require_choice
from regreport.files.header import name_key
from regreport.options import DATE_ORDERS, DECIMAL_MARKS


class ReadingOptions(TypedDict, total=False):
    sheet: str | int | None
    encoding: str | None
    sep: str | None
    header_line: int | None
    skip_lines: Collection[int]
    decimal: str | None
    date_order: str | None
    missing: Collection[str]
    text: Collection[str]
    number: Collection[str]
    pad_rows: bool


@dataclass(frozen=True, kw_only=True)
class Settings:
    sheet: str | int | None = None
    encoding: str | None = None
    sep: str | None = None
    header_line: int | None = None
    skip_lines: Collection[int] = ()
    decimal: str | None = None
    date_order: str | None = None
    missing: Collection[str] = ()
    text: Collection[str] = ()
    number: Collection[str] = ()
    pad_rows: bool = False

    def __post_init__(self) -> None:
        require_choice("decimal", self.decimal, (None, *DECIMAL_MARKS))
        require_choice("date_order", self.date_order, (None, *DATE_ORDERS))
        try:
            codecs.lookup(self.encoding or "utf-8")
        except LookupError:
            raise RegreportError(f"There is no encoding {self.encoding!r}. Try cp1252.") from None
        if self.sep is not None and len(self.sep) != 1:
            raise RegreportError(f"`sep` cannot be {self.sep!r}. Give one character.")
        for option in "skip_lines", "missing", "text", "number":
            if isinstance(value := getattr(self, option), str | int):
                raise RegreportError(f"`{option}` must be a list, such as [{value!r}].")
        if not all(isinstance(word, str) for word in self.missing):
            raise RegreportError('`missing` must list text, such as ["-999"].')

    def is_text(self, column: str) -> bool:
        return _is_among(column, self.text)

    def is_number(self, column: str) -> bool:
        return _is_among(column, self.number)


def _is_among(column: str, names: Collection[str]) -> bool:
    return name_key(column) in map(name_key, names)
