"""The options of a journal's table, checked once."""

from collections.abc import Iterable, Mapping
from numbers import Integral

from regreport.errors import RegreportError, require_choice
from regreport.formats import STATISTICS
from regreport.options import Names
from regreport.report.presentation import LevelLabels, check_labels

_MOST_DIGITS = 10


class TableOptions:
    def __init__(
        self,
        models: Names = None,
        keep: Names = None,
        drop: Names = None,
        statistic: str = "std_error",
        stars: bool = True,
        digits: int = 3,
        labels: Mapping[str, str] | None = None,
        levels: LevelLabels | None = None,
        name_rows: bool = False,
    ) -> None:
        require_choice("statistic", statistic, STATISTICS)
        require_choice("stars", stars, (True, False))
        require_choice("name_rows", name_rows, (False, True))
        is_whole = isinstance(digits, Integral) and not isinstance(digits, bool)
        if not (is_whole and 0 <= digits <= _MOST_DIGITS):
            raise RegreportError(
                f"`digits` cannot be {digits!r}. Give a whole number from 0 to {_MOST_DIGITS}."
            )
        self.labels = {} if labels is None else labels
        self.levels = {} if levels is None else levels
        check_labels(self.labels, {}, self.levels)
        self.models, self.keep = _listed("models", models), _listed("keep", keep)
        self.drop = _listed("drop", drop, may_be_empty=True)
        self.statistic, self.stars, self.digits = statistic, stars, int(digits)
        self.name_rows = name_rows


def _listed(option: str, given: Names, *, may_be_empty: bool = False) -> list[str]:
    if given is None:
        return []
    names = [*given] if isinstance(given, Iterable) and not isinstance(given, str) else [given]
    if wrong := [type(name).__name__ for name in names if not isinstance(name, str)]:
        raise RegreportError(f"`{option}` cannot hold a {wrong[0]}. Give names, as text.")
    if not (names or may_be_empty):
        raise RegreportError(f"`{option}` is empty. Give at least one name, or leave it out.")
    return list(dict.fromkeys(map(str, names)))
