"""A table as it came out of a file, before its text has been interpreted."""

from collections.abc import Callable
from dataclasses import dataclass, field

import pandas as pd


@dataclass
class Sheet:
    names: list[str]
    columns: list[pd.Series]  # numbers where that was certain; indexed by record in the file
    line_of: Callable[[int], int]  # of a record, as an editor or a spreadsheet counts
    separator: str | None = None
    rows_are_typed: bool = False  # written by a program, so that no row is a title or a total
    # What the columns that are already numbers showed: their decimal mark, and words for a gap.
    marks: set[str] = field(default_factory=set)
    gap_spellings: set[str] = field(default_factory=set)
    notes: list[str] = field(default_factory=list)
