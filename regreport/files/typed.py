"""Formats whose cells have types: spreadsheets, Parquet, SPSS and Stata."""

from collections import Counter
from collections.abc import Callable, Mapping
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import pandas as pd
from pandas.api.types import is_number
from pandas.io.stata import StataReader

from regreport.errors import RegreportError, suggestion
from regreport.files.header import SEARCHED_ROWS, read_header
from regreport.files.names import tidy_name
from regreport.files.settings import Settings
from regreport.files.sheet import Sheet
from regreport.wording import listing, quoted


def read_spreadsheet(path: Path, settings: Settings) -> Sheet:
    _require("python-calamine")
    with pd.ExcelFile(path, engine="calamine") as book:
        tabs, shown = book.sheet_names, book.book.sheets_metadata
        choices = [t.name for t in shown if str(t.visible).endswith(".Visible") and t.name in tabs]
        if (given := settings.sheet) is not None:
            known = {str(n): t for n, t in enumerate(tabs, 1)} | {t.casefold(): t for t in tabs}
            if str(given).casefold() not in known:
                raise RegreportError(f'has no sheet "{given}". {suggestion(str(given), tabs)}')
            choices = [known[str(given).casefold()]]
        for tab in choices:
            cells = pd.read_excel(
                book, tab, header=None, dtype=object, keep_default_na=False, na_values=""
            )
            if (cells.map(is_number, na_action="ignore").eq(True).sum() > 1).any():
                break  # this is no cover page
    cells.index += 1
    head = cells.head(SEARCHED_ROWS + (settings.header_line or 0))
    rows = {line: ["" if pd.isna(c) else str(c) for c in row] for line, *row in head.itertuples()}
    sheet, top = read_header(rows, settings)
    if given is None and tabs[1:]:
        option = settings.spell(sheet=None)
        sheet.notes.append((None, f'Read the sheet "{tab}", of {quoted(tabs)} ({option}).'))
    body = cells.loc[top + 1 :].drop(list(settings.skip_lines), errors="ignore")
    sheet.cells = pd.DataFrame({at: _typed_or_text(column) for at, column in body.items()})
    return sheet


def read_parquet(path: Path, settings: Settings) -> Sheet:
    _require("pyarrow")
    frame = pd.read_parquet(path)
    frame = frame.reset_index(drop=not any(frame.index.names), allow_duplicates=True)
    return _typed(frame, {}, settings)


def read_spss(path: Path, settings: Settings) -> Sheet:
    _require("pyreadstat")
    from pyreadstat import read_sav

    frame, about = read_sav(str(path), encoding=settings.encoding, dates_as_pandas_datetime=True)
    return _typed(frame.mask(frame.eq("")), about.variable_value_labels, settings)


def read_stata(path: Path, settings: Settings) -> Sheet:
    class Reader(StataReader):  # type: ignore[misc]
        def _set_encoding(self) -> None:  # pandas has no option for it
            self._encoding = settings.encoding or ("latin-1", "utf-8")[self._format_version > 117]

    # pandas' own labelling refuses the whole file if any two values share a label.
    with Reader(path, convert_categoricals=False) as file:
        frame, sets = file.read(), file.value_labels()
        labels = {n: sets[key] for n, key in zip(frame, file._lbllist, strict=True) if key in sets}
    return _typed(frame.mask(frame.eq("")), labels, settings)


READERS: dict[str, Callable[[Path, Settings], Sheet]] = {
    **dict.fromkeys([".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"], read_spreadsheet),
    **dict.fromkeys([".parquet", ".pq"], read_parquet),
    **dict.fromkeys([".sav", ".zsav"], read_spss),
    ".dta": read_stata,
}


def _require(package: str) -> None:
    if find_spec(package.replace("-", "_")) is None:
        raise RegreportError(f"needs another package. Run: pip install {package}")


def _typed(frame: pd.DataFrame, labels: Mapping[str, Any], settings: Settings) -> Sheet:
    """A column is a category if most of its values have labels."""
    sheet = Sheet([tidy_name(name) for name in frame], is_typed=True)
    if settings.names:
        raise RegreportError(f"has names of its own. Drop {settings.spell(names=None)}.")
    frame = frame.set_axis(frame.index + 1).drop(list(settings.skip_lines), errors="ignore")
    for name, words in labels.items():
        lost = [c for c, w in words.items() if {w, str(c).removesuffix(".0")} & {*settings.missing}]
        frame[name] = frame[name].mask(frame[name].isin(lost))
        codes = {c: str(c).removesuffix(".0") for c in sorted(frame[name].dropna().unique())}
        used = {code: words[code] for code in codes if code in words}
        if not used or settings.declares("number", name):
            continue
        if 2 * len(used) > len(codes) or settings.declares("text", name):
            uses = Counter(used.values())  # values that share a label stay apart
            levels = codes | {
                c: w if uses[w] == 1 else f"{w} ({codes[c]})" for c, w in used.items()
            }
            frame[name] = pd.Categorical(frame[name].map(levels), levels.values(), ordered=True)
        else:
            told = listing(f'{codes[code]} "{word}"' for code, word in used.items())
            remedy = f"{settings.spell(missing=None)} drops a code"
            sheet.notes.append((name, f"Read `{name}` as numbers, among them {told} ({remedy})."))
    sheet.cells = frame.set_axis(range(frame.shape[1]), axis="columns")
    return sheet


def _typed_or_text(column: pd.Series) -> pd.Series:
    def written(cell: object) -> str:
        # With an exponent, 1.234 cannot be taken for a thousand and more.
        return f"{cell}e0" if isinstance(cell, float) and f"{cell}"[-4:-3] == "." else str(cell)

    inferred = column.infer_objects()
    return column.map(written, na_action="ignore") if inferred.dtype == object else inferred
