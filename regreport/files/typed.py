"""Formats whose cells have types: spreadsheets, Parquet and Stata."""

from collections import Counter
from collections.abc import Callable, Collection, Mapping
from importlib.util import find_spec
from pathlib import Path

import pandas as pd
from pandas.api.types import is_number

from regreport.errors import RegreportError, suggestion
from regreport.files.header import SEARCHED_ROWS, locate_header
from regreport.files.settings import Settings
from regreport.files.sheet import Sheet
from regreport.wording import quoted


def read_spreadsheet(path: Path, settings: Settings) -> Sheet:
    _require("python_calamine", "python-calamine")
    with pd.ExcelFile(path, engine="calamine") as book:
        tabs = [str(tab) for tab in book.sheet_names]
        for tab in tabs if settings.sheet is None else [_chosen(settings.sheet, tabs)]:
            cells = pd.read_excel(
                book, tab, header=None, dtype=object, keep_default_na=False, na_values=[""]
            )
            numbers = cells.map(is_number, na_action="ignore").eq(True).sum()
            if (numbers > 1).any():  # not a cover page
                break
    cells = cells[~(cells.index + 1).isin(settings.skip_lines)]
    head = _as_text(cells.head(SEARCHED_ROWS + (settings.header_line or 0))).fillna("")
    rows = dict(zip((head.index + 1).tolist(), head.to_numpy().tolist(), strict=True))
    header_line, notes = locate_header(rows, settings.header_line)
    if settings.sheet is None and len(tabs) > 1:
        notes.append(f'Read the sheet "{tab}", of {quoted(tabs)} (--sheet).')
    columns = [_typed_or_text(column) for _, column in cells.loc[header_line:].items()]
    return Sheet(rows[header_line], columns, _counted_from_one, notes=notes)


def read_parquet(path: Path, settings: Settings) -> Sheet:
    _require("pyarrow", "pyarrow")
    frame = pd.read_parquet(path)
    return _whole(
        frame.reset_index(drop=not any(frame.index.names), allow_duplicates=True), settings
    )


def read_stata(path: Path, settings: Settings) -> Sheet:
    # pandas' own labelling refuses the whole file if any two values share a label.
    with pd.read_stata(path, iterator=True, convert_categoricals=False) as file:
        frame, label_sets = file.read(), file.value_labels()
        labels_of = [label_sets.get(name, {}) for name in file._lbllist]
    partly_labelled = []
    for (name, column), labels in zip(frame.items(), labels_of, strict=True):
        if column.dtype.kind == "O":
            frame[name] = column.mask(column.eq(""))
        elif levels := _stata_levels(column, labels):
            if column.dropna().isin(levels).all():
                frame[name] = pd.Categorical(column.map(levels), levels.values(), ordered=True)
            else:  # a number with a few labelled codes, such as 99 for "refused"
                frame[name] = _typed_or_text(column.astype(object).replace(levels))
                partly_labelled.append(name)
    return _whole(frame, settings, unsettled=partly_labelled)


def _stata_levels(column: pd.Series, labels: Mapping[int, str]) -> dict[int, str]:
    """Values that share a label stay apart, as they do in Stata."""
    found = set(column.unique())
    used = {code: label for code, label in sorted(labels.items()) if code in found}
    uses = Counter(used.values())
    return {
        code: label if uses[label] == 1 else f"{label} ({code})" for code, label in used.items()
    }


READERS: dict[str, Callable[[Path, Settings], Sheet]] = {
    **dict.fromkeys([".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"], read_spreadsheet),
    **dict.fromkeys([".parquet", ".pq"], read_parquet),
    ".dta": read_stata,
}


def _require(module: str, package: str) -> None:
    if find_spec(module) is None:
        raise RegreportError(f"needs another package. Run: pip install {package}")


def _chosen(sheet: str | int, tabs: list[str]) -> str:
    by_name = {str(at + 1): tab for at, tab in enumerate(tabs)} | {t.casefold(): t for t in tabs}
    if str(sheet).casefold() not in by_name:
        raise RegreportError(f'has no sheet "{sheet}". {suggestion(str(sheet), tabs)}')
    return by_name[str(sheet).casefold()]


def _whole(frame: pd.DataFrame, settings: Settings, unsettled: Collection[str] = ()) -> Sheet:
    """Text in a typed file is text: "01" is a code."""
    if settings.skip_lines:
        frame = frame[~(frame.index + 1).isin(settings.skip_lines)]
    names, columns = [str(name) for name in frame], [column for _, column in frame.items()]
    settled = {at for at, name in enumerate(names) if name not in unsettled}
    return Sheet(names, columns, _counted_from_one, rows_are_typed=True, settled=settled)


def _typed_or_text(column: pd.Series) -> pd.Series:
    inferred = column.infer_objects()
    return _as_text(column) if inferred.dtype == object else inferred


def _as_text(cells: pd.Series | pd.DataFrame) -> pd.Series | pd.DataFrame:
    def written(cell: object) -> str:
        # With an exponent, 1.234 cannot be taken for a thousand and more.
        return f"{cell}e0" if isinstance(cell, float) and f"{cell}"[-4:-3] == "." else str(cell)

    return cells.map(written, na_action="ignore").astype(object)


def _counted_from_one(record: int) -> int:
    return record + 1
