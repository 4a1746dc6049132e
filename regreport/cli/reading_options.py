"""The options for reading a data file. This module loads nothing heavy."""

import argparse
from typing import Any

from regreport.cli import values
from regreport.options import DATE_ORDERS, DECIMAL_MARKS

DATA_HELP = "CSV or TSV (compressed or not; - is standard input), Excel, Parquet, SPSS or Stata"
REPEATABLE: dict[str, Any] = {"action": "append", "default": []}


def add_reading_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("reading", "needed only if a message asks").add_argument
    add("--sheet", help="a sheet's name or number (default: the first visible one with numbers)")
    add("--encoding", help="for text that is not UTF-8, UTF-16 or Windows-1252")
    add("--sep", type=values.separator, help="the separator: a character, or tab")
    add("--header-line", type=int, metavar="N", help="the line of the column names")
    add("--names", type=values.columns, default=[], metavar="A,B", help="if there is no header")
    add(
        "--skip-lines",
        type=values.lines,
        action="extend",
        default=[],
        metavar="N,N",
        help="lines to leave out",
    )
    add("--decimal", choices=DECIMAL_MARKS, metavar="MARK", help="the decimal mark: . or ,")
    add("--date-order", choices=DATE_ORDERS, help="the order of day, month and year")
    add("--missing", **REPEATABLE, metavar="WORD", help="means a missing value")
    add(
        "--missing-in",
        **REPEATABLE,
        type=lambda text: values.setting(text, str.rpartition),
        metavar="COLUMN=CODE",
        help="means a missing value in that column only",
    )
    add("--real", **REPEATABLE, metavar="COLUMN", help="it has no further codes")
    add("--all-real", action="store_true", help="no column has further codes for missing values")
    add("--text", **REPEATABLE, metavar="COLUMN", help="keep it as it is written")
    add("--number", **REPEATABLE, metavar="COLUMN", help="read 007, 7 b or 7's label as 7")
    add("--pad-rows", action="store_true", help="a short row lacks only its last values")
