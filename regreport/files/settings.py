"""The options that settle what a file leaves ambiguous, and how messages name them."""

import codecs
import json
import shlex
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from regreport.errors import RegreportError, require_choice
from regreport.files.names import name_key
from regreport.options import DATE_ORDERS, DECIMAL_MARKS


@dataclass(frozen=True, kw_only=True)
class Settings:
    sheet: str | int | None = None
    encoding: str | None = None
    sep: str | None = None
    header_line: int | None = None
    names: Sequence[str] = ()
    skip_lines: Collection[int] = ()
    decimal: str | None = None
    date_order: str | None = None
    missing: Sequence[str] = ()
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
            raise RegreportError(f"{self.spell(sep=None)} takes one character, not {self.sep!r}.")
        for option in "names", "skip_lines", "missing", "text", "number":
            if isinstance(value := getattr(self, option), str | int):
                raise RegreportError(f"`{option}` must be a list, such as [{value!r}].")
        if not all(isinstance(word, str) for word in self.missing):
            raise RegreportError('`missing` must list text, such as ["-999"].')

    def declares(self, option: str, column: str) -> bool:
        return name_key(column) in map(name_key, getattr(self, option))

    def spell(self, **options: object) -> str:
        """A choice of options, as the user would type them. None stands for any value."""
        return " or ".join(self._spell(*option) for option in options.items())

    def _spell(self, option: str, value: object) -> str:
        flag = f"--{option.replace('_', '-')}"
        word = str(value[0] if isinstance(value, list) else value)
        joint = "=" if word.startswith("-") else " "
        return flag if value is None or value is True else flag + joint + shlex.quote(word)


class Keywords(Settings):
    """Settings that were given in Python."""

    def _spell(self, option: str, value: object) -> str:
        written = True if value is True else json.dumps(value, ensure_ascii=False)
        return f"`{option}={'' if value is None else written}`"
