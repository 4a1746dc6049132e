"""The `missing` option: which values are codes for a missing one, and which columns have none."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from numbers import Integral, Real
from types import EllipsisType
from typing import Any, Self

from regreport.errors import RegreportError

Code = float | str
Codes = Code | Iterable[Code]


@dataclass(frozen=True)
class Missing:
    everywhere: tuple[Code, ...] = ()
    by_column: Mapping[str, tuple[Code, ...]] = field(default_factory=dict)
    real: frozenset[str] = frozenset()  # the columns that are not searched for further codes
    all_real: bool = False

    @classmethod
    def of(cls, given: Any) -> Self:
        if given is None or isinstance(given, cls):
            return given or cls()
        if not isinstance(given, Mapping):
            codes = _codes(given)
            return cls(codes, all_real=not codes)
        named = {str(name): _codes(codes) for name, codes in given.items() if name is not ...}
        by_column = {name: codes for name, codes in named.items() if codes}
        return cls(_codes(given.get(..., ())), by_column, frozenset(named.keys() - by_column))

    def codes(self, column: str) -> tuple[Code, ...]:
        return (*self.everywhere, *self.by_column.get(column, ()))

    def is_searched(self, column: str) -> bool:
        return not (self.all_real or column in self.real)

    def written_with(self, entries: Mapping[str, Iterable[Code]]) -> str:
        """As Python, with these entries in the place of those columns' own."""
        named = {**self.by_column, **dict.fromkeys(sorted(self.real), ()), **entries}
        pairs = [("...", self.everywhere)] if self.everywhere else []
        pairs += [(written(name), tuple(codes)) for name, codes in named.items()]
        items = (f"{key}: [{', '.join(map(written, codes))}]" for key, codes in pairs)
        return f"missing={{{', '.join(items)}}}"


MissingOption = Codes | Mapping[str | EllipsisType, Codes] | Mapping[str, Codes] | Missing | None


def written(code: Code) -> str:
    """As it would be typed, so with a plain minus and no thousands mark."""
    if isinstance(code, str):
        return json.dumps(code, ensure_ascii=False)
    return str(code).removesuffix(".0")


def _codes(given: Any) -> tuple[Code, ...]:
    is_several = isinstance(given, Iterable) and not isinstance(given, str | bytes | Mapping)
    return tuple(dict.fromkeys(map(_code, given if is_several else [given])))


def _code(code: object) -> Code:
    if isinstance(code, str):
        return code
    if isinstance(code, bool) or not isinstance(code, Real):
        raise RegreportError(
            f"`missing` cannot hold {code!r}: a code is a number or text. Write `missing=[-999]` "
            'for every column, `missing={"age": [99]}` for one, or `missing=[]` if every value '
            "is real."
        )
    return int(code) if isinstance(code, Integral) else float(code)
