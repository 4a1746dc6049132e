"""The command's options. This module loads nothing heavy."""

import argparse
import sys
from collections.abc import Sequence
from pathlib import Path

import regreport
from regreport.cli import values
from regreport.cli.reading_options import DATA_HELP, REPEATABLE, add_reading_options
from regreport.formats import ACCENT, FORMATS, SECTIONS, STATISTICS, TABLE_FORMATS, TEXT_FORMATS
from regreport.options import COV_TYPES, CRITERIA, ERROR_MODES, SEVERITIES
from regreport.result.choices import INTERVALS, SCALES, UNSEEN_RULES

_EPILOG = """\
example:
  regreport houses.csv -f "price ~ area" -f "Full: price ~ area + district" -o report.html

to predict from a model that --save-model wrote:
  regreport predict --help

exit status:
  0 on success, 1 if a flag reaches --fail-on, 2 on bad input"""


def parse_arguments(argv: Sequence[str] | None) -> argparse.Namespace:
    """Its `command` names the module to run."""
    words = list(sys.argv[1:] if argv is None else argv)
    # A comparison has formulas, and its data may be a file named "predict".
    if words[:1] == ["predict"] and not any(
        w.startswith(("-f", "--f", "--ne", "--su")) for w in words
    ):
        return _predicting().parse_args(words[1:], argparse.Namespace(command="predict"))
    parser = argparse.ArgumentParser(
        prog="regreport",
        usage="%(prog)s DATA -f FORMULA [-f ...] [-o REPORT] [options]",
        description="Compare candidate regression formulas on a table, and report on them.",
        epilog=_EPILOG,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("data", metavar="DATA", help=DATA_HELP)
    parser.add_argument("--version", action="version", version=f"%(prog)s {regreport.__version__}")
    for add_group in _candidates, _output, _comparison, _presentation, _table, add_reading_options:
        add_group(parser)
    return parser.parse_args(words, argparse.Namespace(command="run"))


def _predicting() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="regreport predict",
        usage="%(prog)s MODEL DATA [-o FILE] [options]",
        description="Write a table's rows, each with a saved model's prediction.",
    )
    add = parser.add_argument
    add("model", type=Path, metavar="MODEL", help="a file from --save-model or model.save")
    add("data", metavar="DATA", help=DATA_HELP)
    text = "write .csv or .xlsx; may be repeated (default: CSV to standard output)"
    add("-o", "--output", **REPEATABLE, type=Path, metavar="FILE", help=text)
    add("--interval", choices=INTERVALS, help="add the columns lower, upper and outside")
    add("--level", type=float, default=0.95, help="the share that it covers (default: 0.95)")
    add("--scale", choices=SCALES, default="response", help="default: the column's own units")
    add("--unseen", choices=UNSEEN_RULES, default="raise", help="for a level that was not fitted")
    add("--trusted", action="store_true", help="let the model's formula run any Python")
    add_reading_options(parser)
    return parser


def _candidates(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("candidates").add_argument
    add("-f", "--formula", **REPEATABLE, help='"y ~ x", or named: "Simple: y ~ x"')
    add(
        "--formulas",
        **REPEATABLE,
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
        **REPEATABLE,
        type=Path,
        metavar="REPORT",
        help=f"write {', '.join(FORMATS)}; may be repeated",
    )
    add("--save-model", type=Path, metavar="FILE", help="write the recommended model as .json")
    add(
        "--format",
        choices=list(dict.fromkeys(TEXT_FORMATS.values())),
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
        type=values.folds,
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
    add(
        "--time",
        type=values.columns,
        metavar="COLUMN",
        help="when each row was seen; or YEAR,MONTH",
    )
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
        add(option, **REPEATABLE, type=values.number_setting, metavar="NAME=NUMBER", help=text)


def _presentation(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("presentation").add_argument
    add("--title", help="the report's heading")
    add("--note", **REPEATABLE, help="a paragraph beneath it")
    for option, text in (
        ("--label", "the reader's name for a column"),
        ("--unit", "a column's unit"),
    ):
        add(option, **REPEATABLE, type=values.setting, metavar="NAME=TEXT", help=text)
    add(
        "--level",
        **REPEATABLE,
        nargs=2,
        metavar=("COLUMN", "VALUE=TEXT"),
        help="the reader's name for one of a column's levels",
    )
    add("--model", metavar="NAME", help="the one to describe (default: the recommended)")
    add("--examples", metavar="FILE", help="a few cases to work out")
    add("--test", metavar="FILE", help="new rows with their outcomes, to score the models on")
    add("--brief", action="store_true", help="one printed page")
    add(
        "--sections",
        type=lambda text: text.replace(",", " ").split(),
        metavar="A,B",
        help=f"any of {', '.join(SECTIONS)}",
    )
    add("--accent", default=ACCENT, metavar="COLOUR", help="default: %(default)s")
    add("--templates", type=Path, metavar="FOLDER", help="Jinja templates that extend ours")
    add("--name-rows", action="store_true", help="show identifiers, which may be personal")


def _table(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group(
        "journal table", "--label, --level and --name-rows apply too"
    ).add_argument
    add(
        "--table",
        **REPEATABLE,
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
