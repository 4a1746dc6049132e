"""Reading further rows, so that their columns come out as the fitted ones did."""

from argparse import Namespace
from collections.abc import Collection, Mapping
from dataclasses import replace
from typing import Any

import pandas as pd
from pandas.api.types import infer_dtype

from regreport.cli.data import declared_missing, voice_concerns
from regreport.errors import RegreportError, suggestion
from regreport.files import read_file
from regreport.files.settings import Settings
from regreport.formula.syntax import possible_columns
from regreport.frame.blanking import blanked
from regreport.spellings import MISSING

_SHARED = "decimal", "date_order", "missing", "number"


class _Beside(Settings):
    """Its messages must not offer what reaches only the main file."""

    def _spell(self, option: str, value: object) -> str:
        flag = super()._spell(option, value)
        return flag if option in _SHARED else f"{flag} (for the main file only: edit this one)"


def read_rows(
    path: str,
    settings: Settings,
    used: Collection[str],
    amounts: Collection[str],
    texts: Mapping[str, set[Any]],
) -> pd.DataFrame:
    """`texts` were fitted as text, with those levels. They stay so, though 12 be the only code."""
    reading = read_file(path, replace(settings, text=[*settings.text, *texts]), used)
    voice_concerns(reading, used, amounts)
    rows = reading.frame
    for name in texts:
        if list(rows).count(name) == 1 and not settings.declares("text", name):
            words = {*rows[name]} - texts[name]
            gaps = [word for word in words if isinstance(word, str) and word.lower() in MISSING]
            rows[name] = blanked(rows[name], tuple(gaps))
    return rows


def without_codes(rows: pd.DataFrame, given: Namespace) -> pd.DataFrame:
    """Those of --missing-in, which a saved model does not know of."""
    for name, codes in declared_missing(given).by_column.items():
        if list(rows).count(name) != 1:
            raise RegreportError(f"The data needs one column `{name}`. {suggestion(name, rows)}")
        rows[name] = blanked(rows[name], codes)
    return rows


def read_beside(
    path: str | None, data: pd.DataFrame, formulas: Mapping[str, str], given: Namespace
) -> pd.DataFrame | None:
    """For --test and --examples. The options on the layout of the data are for that file alone."""
    if path is None:
        return None
    settings = _Beside(**{option: getattr(given, option) for option in _SHARED})
    data, written = data.loc[:, ~data.columns.duplicated()], " ".join(formulas.values())
    used = [name for name in possible_columns(written) if name in data]
    levels = {
        name: data[name].dropna().unique().tolist() for name in used if data[name].dtype.kind == "O"
    }
    texts = {name: {*own} for name, own in levels.items() if infer_dtype(own) == "string"}
    rows = read_rows(path, settings, used, [name for name in used if name not in levels], texts)
    names_rows = rows.columns[0] not in data and infer_dtype(rows.iloc[:, 0]) == "string"
    return rows.set_index(rows.columns[0]) if names_rows else rows
