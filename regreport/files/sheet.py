"""A table as it came out of a file, before its text has been interpreted."""

from dataclasses import dataclass, field

import pandas as pd

Note = tuple[str | None, str]  # with the column that it is about, if any


@dataclass
class Sheet:
    names: list[str]
    notes: list[Note] = field(default_factory=list)
    cells: pd.DataFrame = field(default_factory=pd.DataFrame)  # by line and by position
    is_typed: bool = False  # by a program: text is text, and no row is a title or a total
    separator: str | None = None
    # How the columns that are already numbers wrote their values and their gaps in the first rows.
    samples: list[list[str]] = field(default_factory=list)
    gaps: set[str] = field(default_factory=set)
    short_rows: dict[int, list[str]] = field(default_factory=dict)  # by line
