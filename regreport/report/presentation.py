"""How a report is presented: nothing here changes a figure."""

import inspect
import re
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path
from typing import Any, TypedDict

from regreport.errors import P, R, RegreportError, options_of, require_choice
from regreport.formats import ACCENT, SECTIONS

LevelLabels = Mapping[str, Mapping[Any, str]]

_HELP = f"""Options:
    title: the heading.
    notes: a paragraph, or several, to show beneath it.
    labels: the reader's name for a column or a level: `{{"sqft": "floor area"}}`.
    levels: names for one column's levels: `{{"am": {{0: "automatic", 1: "manual"}}}}`.
    units: the unit of a column: `{{"price": "$"}}`.
    model: the name of the model to describe. By default, the recommended one.
    examples: a few cases, as a frame, to show with their predictions and ranges.
    test: new rows with their outcomes. The report says whether the recommendation stands.
    brief: only what fits one printed page.
    sections: those to show, of
        {", ".join(SECTIONS)}.
    accent: a colour, such as "{ACCENT}".
    templates: a folder of Jinja templates that extend ours.
    name_rows: show index labels and the levels of identifiers, which may be personal."""


class PresentationOptions(TypedDict, total=False):
    """The fields of `Presentation`, as a type checker needs them for `**options`."""

    title: str | None
    notes: str | Sequence[str]
    labels: Mapping[str, str]
    levels: LevelLabels
    units: Mapping[str, str]
    model: str | None
    examples: Any
    test: Any
    brief: bool
    sections: Collection[str] | None
    accent: str
    templates: str | PathLike[str] | None
    name_rows: bool


@dataclass(frozen=True, kw_only=True)
class Presentation:
    title: str | None = None
    notes: str | Sequence[str] = ()
    labels: Mapping[str, str] = field(default_factory=dict)
    levels: LevelLabels = field(default_factory=dict)
    units: Mapping[str, str] = field(default_factory=dict)
    model: str | None = None
    examples: Any = None
    test: Any = None
    brief: bool = False
    sections: Collection[str] | None = None
    accent: str = ACCENT
    templates: str | PathLike[str] | None = None
    name_rows: bool = False

    def __post_init__(self) -> None:
        if isinstance(self.sections, str) or not isinstance(self.sections, Collection | None):
            raise RegreportError('`sections` must be a list, such as ["verdict"].')
        if not isinstance(self.notes, Sequence):
            raise RegreportError("`notes` must be a paragraph or a list of them.")
        if not isinstance(self.model, str | None):
            raise RegreportError("`model` must be a model's name, such as `cmp.best.name`.")
        for section in self.sections or ():
            require_choice("sections", section, SECTIONS)
        for option in "brief", "name_rows":
            require_choice(option, getattr(self, option), (False, True))
        check_labels(self.labels, self.units, self.levels)
        if not re.fullmatch(r"#([0-9a-fA-F]{3}){1,2}", str(self.accent)):
            raise RegreportError(
                f'`accent` cannot be {self.accent!r}. Give a colour like "#1769aa".'
            )
        if self.templates is not None and not Path(self.templates).is_dir():
            raise RegreportError(f"There is no folder {self.templates}. Check `templates`.")

    @property
    def paragraphs(self) -> list[str]:
        """A line break stays inside its paragraph, and an empty line starts another."""
        notes = [self.notes] if isinstance(self.notes, str) else map(str, self.notes)
        texts = ("\n".join(line.strip() for line in note.splitlines()) for note in notes)
        return [each for text in texts for each in re.split(r"\n{2,}", text.strip()) if each]


def with_options(method: Callable[P, R]) -> Callable[P, R]:
    """Gives it the report's options, and their help."""
    method.__doc__ = f"{inspect.getdoc(method)}\n\n{_HELP}"
    return options_of(Presentation)(method)


def check_labels(labels: object, units: object, levels: object) -> None:
    for option, given in ("labels", labels), ("units", units):
        if not isinstance(given, Mapping):
            raise RegreportError(f"`{option}` must be a dict from column name to text.")
        if nested := [key for key, text in given.items() if isinstance(text, Mapping)]:
            raise RegreportError(f"`{option}` has a dict for `{nested[0]}`. Pass that in `levels`.")
    if not (isinstance(levels, Mapping) and all(isinstance(v, Mapping) for v in levels.values())):
        raise RegreportError(
            '`levels` must be a dict of dicts, such as {"am": {0: "automatic", 1: "manual"}}.'
        )
