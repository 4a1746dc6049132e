"""Reading the files that people really save."""

import logging
import sys
import warnings
from collections.abc import Collection
from os import PathLike
from pathlib import Path
from typing import Unpack

import pandas as pd

from regreport.errors import RegreportError, suggestion
from regreport.files.delimited import read_delimited
from regreport.files.reading import Reading, interpret
from regreport.files.settings import ReadingOptions, Settings
from regreport.files.sheet import Sheet
from regreport.files.typed import READERS, read_spreadsheet
from regreport.paths import expanded


def read_table(
    path: str | PathLike[str],
    columns: Collection[str] | None = None,
    **options: Unpack[ReadingOptions],
) -> pd.DataFrame:
    """Read CSV or TSV (compressed or not; "-" is standard input), Excel, Parquet or Stata.

    Args:
        path: the file.
        columns: those to return, matched whatever their letter case. One that is ambiguous is an
            error. Without `columns`, it is left as text, with a message to the "regreport" logger.
        sheet: a sheet's name, or its number from 1.
        encoding: needed for text that is not UTF-8, UTF-16 or Windows-1252.
        sep: the separator.
        header_line: the line of the column names, counted from 1.
        skip_lines: lines to leave out.
        decimal: "." or ",".
        date_order: "dmy", "mdy" or "ymd".
        missing: further spellings of a missing value.
        text: columns to keep as they are written.
        number: columns in which 007 is a number, and not a code.
        pad_rows: whether a row with too few values is known to lack only its last ones.
    """
    columns = [columns] if isinstance(columns, str) else columns
    reading = read_file(path, Settings(**options), columns or ())
    names = list(reading.frame if columns is None else columns)
    notes = [note for column, note in reading.notes if column is None or column in names]
    for name in names:
        if name not in reading.frame:
            raise RegreportError(
                f"{path} has no column `{name}`. {suggestion(name, reading.frame)}"
            )
        if name in reading.faults:
            raise RegreportError(reading.faults[name])
        if name in reading.doubts:
            if columns is not None:
                raise RegreportError(reading.doubts[name]())
            notes.append(f"{reading.doubts[name]()} It was left as text.")
    for note in notes:
        logging.getLogger("regreport").warning(note)
    return reading.frame if columns is None else reading.frame[names]


def read_file(path: str | PathLike[str], settings: Settings, wanted: Collection[str]) -> Reading:
    try:
        return interpret(_load(expanded(path), settings), settings, wanted)
    except RegreportError as error:
        raise RegreportError(f"{'Standard input' if path == '-' else path} {error}") from None


def _load(path: Path, settings: Settings) -> Sheet:
    reader = READERS.get(path.suffix.lower())
    if settings.sheet is not None and reader is not read_spreadsheet:
        raise RegreportError("is not a spreadsheet, so it has no sheets. Drop --sheet.")
    try:
        if reader:
            with warnings.catch_warnings(action="ignore"):  # from one library to another
                return reader(path, settings)
        if str(path) == "-":
            return read_delimited(sys.stdin.buffer.read(), settings)
        # A pipe can be read only once.
        return read_delimited(path.absolute() if path.is_file() else path.read_bytes(), settings)
    except UnicodeError as error:
        remedy = "Pass its --encoding, or unpack it if it is compressed."
        raise RegreportError(f"cannot be decoded ({error}). {remedy}") from None
    except RegreportError:
        raise
    except Exception as error:  # noqa: BLE001 (each format's library has errors of its own)
        if cause := getattr(error, "strerror", None):
            raise RegreportError(f"cannot be read: {cause}. Check the path.") from None
        detail = " ".join(str(error).split())[:200]
        raise RegreportError(
            f"cannot be read as {path.suffix} ({detail}). Save it again."
        ) from None
