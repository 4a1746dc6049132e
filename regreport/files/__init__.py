"""Reading the files that people really save."""

import logging
from collections.abc import Collection
from os import PathLike
from typing import Any

import pandas as pd

from regreport.errors import RegreportError, options_of, suggestion
from regreport.files.delimited import read_delimited
from regreport.files.reading import Reading, interpret
from regreport.files.settings import Keywords, Settings
from regreport.files.typed import READERS, read_spreadsheet
from regreport.paths import expanded


@options_of(Settings)
def read_table(
    path: str | PathLike[str], columns: Collection[str] | None = None, **options: Any
) -> pd.DataFrame:
    """Read CSV or TSV (compressed or not; "-" is standard input), Excel, Parquet, SPSS or Stata.

    Args:
        path: the file.
        columns: those to return, matched whatever their letter case. One that is ambiguous is an
            error. Without `columns`, it is left as text, with a message to the "regreport" logger.
        options: needed only if a message asks: `sheet`, `encoding`, `sep`, `header_line`,
            `decimal`, `date_order`, `pad_rows`, and the lists `names`, `skip_lines`, `missing`,
            `text` and `number`. See docs/files.md.
    """
    columns = [columns] if isinstance(columns, str) else columns
    reading = read_file(path, Keywords(**options), columns or ())
    frame = reading.frame
    names = list(frame if columns is None else columns)
    for name in names:
        if name not in frame:
            raise RegreportError(f"{path} has no column `{name}`. {suggestion(name, frame)}")
    reading.check(names, measured=columns or ())
    left = [f"{reading.doubts[n]} It was left as text." for n in names if n in reading.doubts]
    for note in *reading.notes_on(names), *left:
        logging.getLogger("regreport").warning(note)
    return frame if columns is None else frame[names]


def read_file(path: str | PathLike[str], settings: Settings, wanted: Collection[str]) -> Reading:
    file, source = expanded(path), "Standard input" if path == "-" else path
    reader = READERS.get(file.suffix.lower(), read_delimited)
    if settings.sheet is not None and reader is not read_spreadsheet:
        raise RegreportError(f"{source} has no sheets. Drop {settings.spell(sheet=None)}.")
    try:
        return interpret(reader(file, settings), settings, wanted)
    except RegreportError as error:
        fault = str(error)
    except UnicodeError as error:
        fault = f"cannot be decoded ({error}). Pass its {settings.spell(encoding=None)}."
    except Exception as error:  # noqa: BLE001 (each format's library has errors of its own)
        fault = f"cannot be read ({' '.join(str(error).split())[:200]}). Save it again."
        if cause := getattr(error, "strerror", None):
            fault = f"cannot be read: {cause}. Check the path."
    raise RegreportError(f"{source} {fault}")
