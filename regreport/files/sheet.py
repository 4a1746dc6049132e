"""A table as it came out of a file, before its text has been interpreted."""

from collections import Counter
from collections.abc import Callable, Collection
from dataclasses import dataclass, field

import pandas as pd

from regreport.files.header import tidy_name


@dataclass
class Sheet:
    names: list[str]
    columns: list[pd.Series]  # numbers where that was certain; indexed by record in the file
    line_of: Callable[[int], int]  # of a record, as an editor or a spreadsheet counts
    separator: str | None = None
    rows_are_typed: bool = False  # written by a program, so that no row is a title or a total
    settled: Collection[int] = ()  # columns whose type the file states
    # What the columns that are already numbers showed: how many values require each decimal
    # mark, and their words for a gap, which may take another pass over the file to find.
    marks: Counter[str] = field(default_factory=Counter)
    gap_spellings: Callable[[], set[str]] = set
    notes: list[str] = field(default_factory=list)
    # Columns whose value may belong to another, each with the first line on which it may.
    shifted: dict[int, int] = field(default_factory=dict)
    unseparated: set[int] = field(default_factory=set)  # records that are one bare cell

    @property
    def width(self) -> int:
        """Up to the last column that has a name."""
        return max((at + 1 for at, name in enumerate(self.names) if tidy_name(name)), default=0)
