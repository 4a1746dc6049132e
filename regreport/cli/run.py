"""What the command does."""

import os
import sys
from argparse import Namespace
from pathlib import Path
from typing import Any

from regreport.api import compare
from regreport.cli.data import declared_missing, read_data
from regreport.cli.formulas import candidates
from regreport.errors import RegreportError, require_choice
from regreport.judging.thresholds import Thresholds
from regreport.options import FORMATS, SEVERITIES, TABLE_FORMATS, Intercept, format_of
from regreport.paths import expanded
from regreport.report.saving import check_writable
from regreport.report.table_options import TableOptions

_INTERCEPTS: dict[str | None, Intercept] = {None: None, "yes": True, "no": False, "both": "both"}


def run(given: Namespace) -> int:
    for outputs, formats in (given.output, FORMATS), (given.table, TABLE_FORMATS):
        _check_outputs(outputs, formats, [Path(given.data), *given.formulas])
    table_options = _table_options(given)
    formulas = candidates(given)
    for name, _ in given.threshold:
        require_choice("--threshold", name, vars(Thresholds()))
    comparison = compare(
        read_data(given, formulas),
        formulas,
        focus=given.focus,
        intercept=_INTERCEPTS[given.intercept],
        select=given.select,
        cv=given.cv,
        groups=given.groups,
        weights=given.weights,
        cov_type=given.cov_type,
        cluster=given.cluster,
        time=given.time,
        entity=given.entity,
        missing=declared_missing(given),
        horizon=given.horizon,
        maxlags=given.maxlags,
        thresholds=Thresholds(**dict(given.threshold)),
        errors=given.errors,
        context=dict(given.context),
        progress=given.progress,
    )
    report = comparison.report(
        title=given.title,
        notes=given.note,
        labels=dict(given.label),
        levels=_levels(given),
        units=dict(given.unit),
        model=given.model,
        brief=given.brief,
        sections=given.sections,
        accent=given.accent,
        templates=given.templates,
        name_rows=given.name_rows,
    )
    shown = getattr(report, f"to_{given.format}")()
    # Built before any file is replaced, since it may refuse a name.
    table = comparison.regression_table(**table_options) if given.table else None
    for document, paths in (report, given.output), (table, given.table):
        if document and paths:
            document.save(*paths)
            print(f"Wrote {', '.join(map(str, paths))}.", file=sys.stderr)
    print(shown, end="", flush=True)

    failing = SEVERITIES[: SEVERITIES.index(given.fail_on) + 1] if given.fail_on else ()
    if codes := dict.fromkeys(comparison.flags["code"][comparison.flags["severity"].isin(failing)]):
        print(f"regreport: flags reached --fail-on: {', '.join(codes)}.", file=sys.stderr)
    return 1 if codes else 0


def _levels(given: Namespace) -> dict[str, dict[str, str]]:
    levels: dict[str, dict[str, str]] = {}
    for column, setting in given.level:
        value, equals, text = setting.partition("=")
        if not equals:
            raise RegreportError(f"Write --level {column} {setting} as --level COLUMN VALUE=TEXT.")
        levels.setdefault(column, {})[value.strip()] = text.strip()
    return levels


def _table_options(given: Namespace) -> dict[str, Any]:
    """Checked as far as they can be before the models are fitted."""
    names = "models", "keep", "drop", "statistic", "stars", "digits"
    options = {name: value for name in names if (value := getattr(given, name)) is not None}
    if options and not given.table:
        option = next(iter(options)).replace("stars", "no-stars")
        raise RegreportError(f"--{option} is for the journal table. Add --table FILE.")
    reports = {os.path.realpath(expanded(path)) for path in given.output}
    for path in given.table:
        if os.path.realpath(expanded(path)) in reports:
            raise RegreportError(f"-o and --table both name {path}. Give each a file of its own.")
    TableOptions(**options)
    return options | {
        "labels": dict(given.label),
        "levels": _levels(given),
        "name_rows": given.name_rows,
    }


def _check_outputs(outputs: list[Path], formats: dict[str, str], inputs: list[Path]) -> None:
    """Before any work is done."""
    for output in map(expanded, outputs):
        if check_writable(output) and any(
            p.exists() and output.samefile(p) for p in map(expanded, inputs)
        ):
            raise RegreportError(f"{output} is an input, and would be lost. Choose another output.")
        format_of(output, formats)
        if not output.parent.is_dir():
            raise RegreportError(f"Cannot write {output}: its folder does not exist. Create it.")
