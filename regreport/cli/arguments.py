"""The command's options. This module loads nothing heavy."""

import argparse
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TypeVar

import regreport
from regreport.options import (
    ACCENT,
    COV_TYPES,
    CRITERIA,
    DATE_ORDERS,
    DECIMAL_MARKS,
    ERROR_MODES,
    FORMATS,
    SECTIONS,
    SEVERITIES,
    STATISTICS,
    TABLE_FORMATS,
)

N = TypeVar("N", bound=float)

_EPILOG = """\
example:
  regreport houses.csv -f "price ~ area" -f "Full: price ~ area + district" -o report.html

exit status:
  0 on success, 1 if a flag reaches --fail-on, 2 on bad input"""


def parse_arguments(argv: Sequence[str] | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="regreport",
        usage="%(prog)s DATA -f FORMULA [-f ...] [-o REPORT] [options]",
        description="Compare candidate regression formulas on a table, and report on them.",
        epilog=_EPILOG,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument(
        "data",
        metavar="DATA",
        help="CSV or TSV (compressed or not; - is standard input), Excel, Parquet or Stata",
    )
    parser.add_argument("--version", action="version", version=f"%(prog)s {regreport.__version__}")
    for add_group in _candidates, _output, _comparison, _presentation, _table, _reading:
        add_group(parser)
    return parser.parse_args(argv)


def _candidates(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("candidates").add_argument
    add("-f", "--formula", action="append", default=[], help='"y ~ x", or named: "Simple: y ~ x"')
    add(
        "--formulas",
        action="append",
        default=[],
        type=Path,
        metavar="FILE",
        help="one formula a line, optionally named; # starts a comment",
    )
    for option, text in (
        ("--nested", "add the terms one at a time"),
        ("--subsets", "try every subset"),
    ):
        add(option, nargs="+", metavar=("RESPONSE", "TERM"), help=text)
    add("--always", nargs="+", default=[], metavar="TERM", help="for every one of those formulas")
    add("--max-size", type=int, metavar="N", help="the most terms in a subset")


def _output(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("output").add_argument
    add(
        "-o",
        "--output",
        action="append",
        default=[],
        type=Path,
        metavar="REPORT",
        help=f"write {', '.join(FORMATS)}; may be repeated",
    )
    add(
        "--format",
        choices=list(dict.fromkeys(FORMATS.values())),
        default="text",
        help="what goes to standard output (default: text)",
    )
    add(
        "--progress",
        action=argparse.BooleanOptionalAction,
        help="default: after two seconds, in a terminal",
    )
    add("--fail-on", choices=SEVERITIES, help="exit with 1 if any flag is this severe")


def _comparison(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("comparison").add_argument
    add("--focus", action="append", metavar="TERM", help="judge this coefficient; repeatable")
    add("--intercept", choices=["yes", "no", "both"], help="default: as each formula says")
    add(
        "--select",
        choices=CRITERIA,
        default="cv",
        help="what decides (default: cv, held-out error)",
    )
    add(
        "--cv",
        type=_folds,
        default="auto",
        metavar="HOW",
        help="auto (the default), loo (leave one out), forward (in time), or a number of folds",
    )
    add("--groups", metavar="COLUMN", help="hold out its groups whole (default: --cluster)")
    add("--weights", metavar="COLUMN", help="precision weights")
    add("--cov-type", choices=COV_TYPES, default="auto", help="kind of standard error")
    add(
        "--cluster", action="append", metavar="COLUMN", help="cluster the errors; twice for two-way"
    )
    add("--time", type=_columns, metavar="COLUMN", help="when each row was seen; or YEAR,MONTH")
    add("--entity", metavar="COLUMN", help="whose each row is, such as a firm's")
    add("--horizon", type=int, metavar="N", help="how many periods ahead to test")
    add("--maxlags", type=int, metavar="N", help="with --cov-type HAC: the lags of Newey-West")
    for option in "time", "entity":
        add(f"--no-{option}", dest=option, action="store_const", const=False, help="look for none")
    add(
        "--errors",
        choices=ERROR_MODES,
        default="raise",
        help="stop at a bad formula (the default), or report it and go on",
    )
    for option, text in (
        ("--threshold", "a flag's cut-off, such as vif=5"),
        ("--context", "a constant for formulas"),
    ):
        add(
            option,
            action="append",
            default=[],
            type=_number_setting,
            metavar="NAME=NUMBER",
            help=text,
        )


def _presentation(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("presentation").add_argument
    add("--title", help="the report's heading")
    add("--note", action="append", default=[], help="a paragraph beneath it")
    for option, text in (
        ("--label", "the reader's name for a column or level"),
        ("--unit", "a column's unit"),
    ):
        add(option, action="append", default=[], type=_setting, metavar="NAME=TEXT", help=text)
    add(
        "--sections",
        type=lambda text: text.replace(",", " ").split(),
        default=SECTIONS,
        metavar="A,B",
        help=f"any of {', '.join(SECTIONS)}",
    )
    add("--accent", default=ACCENT, metavar="COLOUR", help="default: %(default)s")
    add("--templates", type=Path, metavar="FOLDER", help="Jinja templates that extend ours")
    add("--name-rows", action="store_true", help="show identifiers, which may be personal")


def _table(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group(
        "journal table", "--label and --name-rows apply too"
    ).add_argument
    add(
        "--table",
        action="append",
        default=[],
        type=Path,
        metavar="FILE",
        help=f"write {', '.join(TABLE_FORMATS)}; may be repeated",
    )
    for option, text in (
        ("--models", "the models to show, in order (default: all)"),
        ("--keep", "the columns, terms or coefficients to show, in order"),
        ("--drop", "those to show only as Yes or No"),
    ):
        add(option, action="extend", nargs="+", metavar="NAME", help=text)
    add("--statistic", choices=STATISTICS, help="beneath each estimate (default: std_error)")
    add("--no-stars", dest="stars", action="store_const", const=False, help="mark no p-values")
    add("--digits", type=int, metavar="N", help="decimal places (default: 3)")


def _reading(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("reading", "needed only if a message asks").add_argument
    add("--sheet", help="a sheet's name or number (default: the first with numbers)")
    add("--encoding", help="for text that is not UTF-8, UTF-16 or Windows-1252")
    add("--sep", type=_separator, help="the separator: a character, or tab")
    add("--header-line", type=int, metavar="N", help="the line of the column names")
    add(
        "--skip-lines",
        type=_lines,
        action="extend",
        default=[],
        metavar="N,N",
        help="lines to leave out",
    )
    add("--decimal", choices=DECIMAL_MARKS, metavar="MARK", help="the decimal mark: . or ,")
    add("--date-order", choices=DATE_ORDERS, help="the order of day, month and year")
    add("--missing", action="append", default=[], metavar="WORD", help="means a missing value")
    add(
        "--missing-in",
        action="append",
        default=[],
        type=lambda text: _setting(text, str.rpartition),
        metavar="COLUMN=CODE",
        help="means a missing value in that column only",
    )
    add("--real", action="append", default=[], metavar="COLUMN", help="it has no further codes")
    add("--all-real", action="store_true", help="no column has further codes for missing values")
    add("--text", action="append", default=[], metavar="COLUMN", help="keep it as it is written")
    add("--number", action="append", default=[], metavar="COLUMN", help="007 in it means 7")
    add("--pad-rows", action="store_true", help="a short row lacks only its last values")


def _separator(text: str) -> str:
    return "\t" if text in ("tab", "\\t") else text


def _columns(text: str) -> list[str]:
    return [name.strip() for name in text.split(",")]


def _lines(text: str) -> list[int]:
    return [_number(line, int) for line in text.split(",")]


def _folds(text: str) -> str | int:
    return int(text) if text.isdecimal() else text


def _setting(
    text: str, split: Callable[[str, str], tuple[str, str, str]] = str.partition
) -> tuple[str, str]:
    name, equals, value = split(text, "=")
    if not equals:
        raise argparse.ArgumentTypeError(f"write {text!r} as NAME=VALUE")
    return name.strip(), value.strip()


def _number_setting(text: str) -> tuple[str, float]:
    name, value = _setting(text)
    return name, _number(value, int if value.isdecimal() else float)


def _number(text: str, kind: Callable[[str], N]) -> N:
    try:
        return kind(text)
    except ValueError:
        raise argparse.ArgumentTypeError(f"{text!r} is not a number") from None
