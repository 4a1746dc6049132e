"""Reading the data for some formulas. Only the columns that they use can be refused."""

import sys
from argparse import Namespace
from collections.abc import Collection, Mapping

import pandas as pd

from regreport.errors import RegreportError
from regreport.files import read_file
from regreport.files.reading import Reading
from regreport.files.settings import Settings
from regreport.formula.candidates import read_candidates
from regreport.formula.names import Scope
from regreport.formula.parsing import Parser
from regreport.formula.syntax import possible_columns
from regreport.missing import Code, Missing, written
from regreport.spellings import BARE
from regreport.wording import printable


def read_data(given: Namespace, formulas: Mapping[str, str]) -> pd.DataFrame:
    settings = Settings(**{option: getattr(given, option) for option in vars(Settings())})
    times, clusters = given.time or [], given.cluster or []
    roles = [n for n in (given.groups, *clusters, given.weights, given.entity, *times) if n]
    names = possible_columns(" ".join(formulas.values()))
    reading = read_file(given.data, settings, dict.fromkeys([*roles, *names]))
    if reading.notes or reading.doubts or reading.faults:
        scope = Scope(list(reading.frame), dict(given.context), None)
        candidates = read_candidates(formulas, Parser(scope, roles), None).candidates.values()
        factors = dict.fromkeys(factor for candidate in candidates for factor in candidate.factors)
        # Where a column only names groups, its values need not be numbers or dates.
        measured = [given.weights, *(n for f in factors if not f.is_category for n in f.columns)]
        measured += times
        _voice_concerns(reading, [*roles, *(name for f in factors for name in f.columns)], measured)
    return reading.frame


def declared_missing(given: Namespace) -> Missing:
    """The reader has blanked `--missing` already, but the report should name its codes too."""
    by_column: dict[str, tuple[Code, ...]] = {}
    for name, word in given.missing_in:
        by_column[name] = (*by_column.get(name, ()), _code(word))
    everywhere = tuple(map(_code, given.missing))
    return Missing(everywhere, by_column, frozenset(given.real), given.all_real)


def _code(word: str) -> Code:
    return float(word) if BARE["."].fullmatch(word) and written(float(word)) == word else word


def _voice_concerns(reading: Reading, used: Collection[str], measured: Collection[str]) -> None:
    for column, note in reading.notes:
        if column is None or column in used:
            print(f"regreport: {printable(note)}", file=sys.stderr)
    for name in used:
        if name in reading.faults:
            raise RegreportError(printable(reading.faults[name]))
        if name in reading.doubts and name in measured:
            raise RegreportError(printable(reading.doubts[name]()))
