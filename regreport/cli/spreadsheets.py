"""A frame as CSV or as a workbook, in which users' text stays text."""

import datetime as dt
import io
import math
import re
from collections.abc import Callable
from decimal import Decimal
from pathlib import Path
from typing import Any

import pandas as pd

from regreport.errors import RegreportError

_FORMULA = re.compile(r"(?![-+]?\d*\.?\d+\Z)(?:[\t\r]|\s*[-+=@])")  # a plain number is none
_MOST_ROWS, _MOST_COLUMNS, _LONGEST_TEXT = 1_048_575, 16_384, 32_767  # Excel's limits
_EXACT = 10**15  # and it keeps no more digits than this has


def writer_of(path: Path) -> Callable[[pd.DataFrame], str | bytes]:
    writers: dict[str, Callable[[pd.DataFrame], str | bytes]] = {".csv": to_csv, ".xlsx": to_xlsx}
    if path.suffix.lower() not in writers:
        raise RegreportError(f"Cannot write predictions as {path}. End it in .csv or .xlsx.")
    return writers[path.suffix.lower()]


def to_csv(table: pd.DataFrame) -> str:
    """Text that a spreadsheet would run gets an apostrophe in front."""
    columns = (
        column.astype(object).map(_as_text) if column.dtype.kind == "O" else column
        for _, column in table.items()
    )
    safe = pd.concat(columns, axis=1).set_axis([*map(_as_text, table)], axis=1)
    return safe.to_csv(index=False, lineterminator="\r\n")  # so that a lone \r is quoted too


def _as_text(value: Any) -> Any:
    return f"'{value}" if isinstance(value, str) and _FORMULA.match(value) else value


def to_xlsx(table: pd.DataFrame) -> bytes:
    try:
        from xlsxwriter import Workbook
    except ImportError:
        raise RegreportError('.xlsx needs XlsxWriter: pip install "regreport[office]"') from None
    if len(table) > _MOST_ROWS or table.shape[1] > _MOST_COLUMNS:
        raise _too_large(f"{_MOST_ROWS:,} rows and {_MOST_COLUMNS:,} columns")
    with Workbook(file := io.BytesIO(), {"in_memory": True}) as book:
        book.set_properties({"created": dt.datetime(2000, 1, 1)})  # the same bytes every time
        sheet, bold = book.add_worksheet("Predictions"), book.add_format({"bold": True})
        day, moment = (book.add_format({"num_format": f"yyyy-mm-dd{t}"}) for t in ("", " hh:mm:ss"))
        sheet.freeze_panes(1, 0)
        for at, (name, column) in enumerate(table.items()):
            sheet.set_column(
                at, at, min(max(len(name) + 2, 19 if column.dtype.kind == "M" else 12), 40)
            )
            _write_text(sheet, 0, at, name, bold)
            for row, value in enumerate(column.astype(object).where(column.notna(), None), 1):
                match value:
                    case None:
                        pass
                    case bool():
                        sheet.write_boolean(row, at, value)
                    case int() if abs(value) < _EXACT:
                        sheet.write_number(row, at, value)
                    case float() | Decimal() if math.isfinite(value):
                        sheet.write_number(row, at, value)
                    case dt.datetime() if value.year > 1900 and not value.tzinfo:
                        sheet.write_datetime(
                            row, at, value, moment if value.time() != dt.time() else day
                        )
                    case _ if len(text := str(value)) <= _LONGEST_TEXT:
                        _write_text(sheet, row, at, text)
                    case _:
                        raise _too_large(f"{_LONGEST_TEXT:,} characters in a cell")
    return file.getvalue()


def _write_text(sheet: Any, row: int, column: int, text: str, *style: Any) -> None:
    """XlsxWriter would copy text between <r> and </r> into the file as markup."""
    if text.startswith("<r>") and text.endswith("</r>"):
        sheet.write_rich_string(row, column, text[0], text[1], text[2:], *style)
    else:
        sheet.write_string(row, column, text, *style)


def _too_large(limit: str) -> RegreportError:
    return RegreportError(f"A workbook holds at most {limit}. Write the predictions as .csv.")
