"""The entries of a file, each taken only as the type and shape that it should have."""

from collections.abc import Collection, Hashable, Sequence
from dataclasses import dataclass
from types import NoneType
from typing import Any, TypeVar

import numpy as np

from regreport.arrays import Array
from regreport.result.stored.values import decode

T = TypeVar("T")


class DamagedError(Exception):
    """With what is wrong, worded to follow "is damaged: "."""


@dataclass(frozen=True)
class Entry:
    raw: Any
    path: str = ""

    def __bool__(self) -> bool:
        return self.raw is not None

    def __getitem__(self, key: str) -> "Entry":
        path = f"{self.path}.{key}".lstrip(".")
        if key not in self._as(dict):
            raise DamagedError(f"it lacks `{path}`")
        return Entry(self.raw[key], path)

    def require(self, is_sound: object) -> None:
        if not is_sound:
            raise DamagedError(f"`{self.path}` is not what it should be")

    def named(self) -> dict[str, "Entry"]:
        return {key: self[key] for key in self._as(dict)}

    def each(self) -> list["Entry"]:
        return [Entry(item, f"{self.path}[{at}]") for at, item in enumerate(self._as(list))]

    def flag(self) -> bool:
        return self._as(bool)

    def text(self, choices: Collection[str] | None = None) -> str:
        text = self._as(str)
        self.require(choices is None or text in choices)
        return text

    def name_or_none(self) -> str | None:
        self.require(self.raw != "")
        return self.text() if self else None

    def texts(self, choices: Collection[str] | None = None) -> tuple[str, ...]:
        return tuple(item.text(choices) for item in self.each())

    def whole(self, low: int = 0, high: int = 2**62) -> int:
        self.require(low <= self._as(int) <= high)
        return self.raw

    def one_of(self, items: Sequence[T]) -> T:
        return items[self.whole(0, len(items) - 1)]

    def number(self, *, or_null: bool = False) -> float:
        return float(self.numbers(or_null=or_null))

    def numbers(self, *shape: int | None, or_null: bool = False) -> Array:
        """A length of None is any."""
        try:
            cells = np.array(self.raw, dtype=object)
            allowed = {int, float, NoneType} if or_null else {int, float}
            self.require(set(map(type, cells.flat)) <= allowed)
            found = cells.astype(float)
            found = found if found.size else found.reshape([length or 0 for length in shape])
        except (OverflowError, ValueError, RuntimeError):
            self.require(False)
        self.require(found.ndim == len(shape))
        self.require(all(a in (None, b) for a, b in zip(shape, found.shape, strict=True)))
        return found

    def wholes(self, length: int | None = None, low: int = 0, high: int = 2**53) -> Array:
        found = self.numbers(length)
        self.require(((found >= low) & (found <= high) & (found % 1 == 0)).all())
        return found.astype(np.int64)

    def value(self, *, may_be_function: bool = False) -> Any:
        try:
            return decode(self.raw, may_be_function=may_be_function)
        except (ArithmeticError, LookupError, TypeError, ValueError):
            self.require(False)

    def labels(self) -> list[Any]:
        """Values that can be told apart, as levels and the cells of a column can."""
        self._as(list)
        values = self.value()
        self.require(all(map(_is_label, values)))
        return values

    def levels(self) -> list[Any]:
        values = self.labels()
        self.require(0 < len(values) == len({*values} - {None}))
        return values

    def _as(self, kind: type[T]) -> T:
        self.require(type(self.raw) is kind)
        return self.raw


def _is_label(value: Any) -> bool:
    return all(map(_is_label, value)) if isinstance(value, tuple) else isinstance(value, Hashable)
