"""Reading the data for some formulas. Only the columns that they use can be refused."""

import sys
from argparse import Namespace
from collections.abc import Collection, Mapping

import pandas as pd

from regreport.files import read_file
from regreport.files.names import name_key, respelled
from regreport.files.reading import Reading
from regreport.files.settings import Settings
from regreport.formula.candidates import read_candidates
from regreport.formula.names import Scope
from regreport.formula.parsing import Parser
from regreport.formula.syntax import possible_columns
from regreport.missing import Code, Missing, written
from regreport.report.units import FRACTION
from regreport.spellings import BARE


def read_data(given: Namespace, formulas: Mapping[str, str]) -> pd.DataFrame:
    """Options in `given` that concern a column are changed to match the frame."""
    settings = settings_of(given)
    names = possible_columns(" ".join(formulas.values()))
    spelled = set(map(name_key, names))
    others = [role for role in _roles(given) if name_key(role) not in spelled]
    reading = read_file(given.data, settings, dict.fromkeys([*names, *others]))
    _respell(given, list(reading.frame))
    roles = _roles(given)
    given.unit = [
        (name, FRACTION if unit == "%" and name in reading.percentages else unit)
        for name, unit in given.unit
    ]
    if reading.notes or reading.doubts or reading.faults:
        scope = Scope(list(reading.frame), dict(given.context), None)
        candidates = read_candidates(formulas, Parser(scope, roles), None).candidates.values()
        factors = dict.fromkeys(factor for candidate in candidates for factor in candidate.factors)
        # Where a column only names groups, its values need not be numbers or dates.
        measured = [given.weights, *(n for f in factors if not f.is_category for n in f.columns)]
        measured += given.time or []
        voice_concerns(reading, [*roles, *(name for f in factors for name in f.columns)], measured)
    # As mere text, a column of numbers would be refused again.
    levels = [name for name in reading.frame if settings.declares("text", name)]
    return reading.frame.astype(dict.fromkeys(levels, "category")) if levels else reading.frame


def settings_of(given: Namespace) -> Settings:
    return Settings(**{option: getattr(given, option) for option in vars(Settings())})


def _roles(given: Namespace) -> list[str]:
    named = given.groups, *(given.cluster or []), given.weights, given.entity, *(given.time or [])
    return list(filter(None, named))


def _respell(given: Namespace, columns: Collection[str]) -> None:
    for option in "groups", "weights", "entity", "cluster", "time", "real":
        if isinstance(value := getattr(given, option), str):
            setattr(given, option, respelled(value, columns))
        elif value:
            setattr(given, option, [respelled(name, columns) for name in value])
    given.missing_in = [(respelled(name, columns), word) for name, word in given.missing_in]


def declared_missing(given: Namespace) -> Missing:
    """The reader has blanked `--missing` already, but the report should name its codes too."""
    by_column: dict[str, tuple[Code, ...]] = {}
    for name, word in given.missing_in:
        by_column[name] = (*by_column.get(name, ()), _code(word))
    everywhere = tuple(map(_code, given.missing))
    return Missing(everywhere, by_column, frozenset(given.real), given.all_real)


def _code(word: str) -> Code:
    return float(word) if BARE["."].fullmatch(word) and written(float(word)) == word else word


def voice_concerns(reading: Reading, used: Collection[str], measured: Collection[str]) -> None:
    for note in reading.notes_on(used):
        print(f"regreport: {note}", file=sys.stderr)
    reading.check(used, measured)
