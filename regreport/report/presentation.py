"""How a report is presented: nothing here changes a figure."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path
from typing import TypedDict

from regreport.errors import RegreportError, require_choice
from regreport.options import ACCENT, SECTIONS


class PresentationOptions(TypedDict, total=False):
    title: str | None
    notes: str | Sequence[str]
    labels: Mapping[str, str]
    units: Mapping[str, str]
    sections: Collection[str]
    accent: str
    templates: str | PathLike[str] | None
    name_rows: bool


@dataclass(frozen=True, kw_only=True)
class Presentation:
    title: str | None = None
    notes: str | Sequence[str] = ()
    labels: Mapping[str, str] = field(default_factory=dict)
    units: Mapping[str, str] = field(default_factory=dict)
    sections: Collection[str] = SECTIONS
    accent: str = ACCENT
    templates: str | PathLike[str] | None = None
    name_rows: bool = False

    def __post_init__(self) -> None:
        if isinstance(self.sections, str) or not isinstance(self.sections, Collection):
            raise RegreportError('`sections` must be a list, such as ["verdict"].')
        if not isinstance(self.notes, Sequence):
            raise RegreportError("`notes` must be a paragraph or a list of them.")
        for section in self.sections:
            require_choice("sections", section, SECTIONS)
        require_choice("name_rows", self.name_rows, (False, True))
        for option in "labels", "units":
            if not isinstance(getattr(self, option), Mapping):
                raise RegreportError(f"`{option}` must be a dict from column name to text.")
        if not re.fullmatch(r"#([0-9a-fA-F]{3}){1,2}", str(self.accent)):
            raise RegreportError(
                f'`accent` cannot be {self.accent!r}. Give a colour like "#1769aa".'
            )
        if self.templates is not None and not Path(self.templates).is_dir():
            raise RegreportError(f"There is no folder {self.templates}. Check `templates`.")

    @property
    def paragraphs(self) -> list[str]:
        return self.notes.split("\n\n") if isinstance(self.notes, str) else [*map(str, self.notes)]
