"""What the command does."""

import os
import sys
from argparse import Namespace
from functools import partial
from pathlib import Path
from typing import Any

from regreport.api import compare
from regreport.cli.data import declared_missing, read_data
from regreport.cli.formulas import candidates
from regreport.cli.new_rows import read_beside
from regreport.cli.outputs import check_outputs
from regreport.errors import RegreportError, require_choice
from regreport.formats import TABLE_FORMATS, format_of
from regreport.judging.thresholds import Thresholds
from regreport.options import SEVERITIES, Intercept
from regreport.paths import expanded
from regreport.report.table_options import TableOptions
from regreport.result.choices import require_json
from regreport.wording import printable

_INTERCEPTS: dict[str | None, Intercept] = {None: None, "yes": True, "no": False, "both": "both"}


def run(given: Namespace) -> int:
    _check_files(given)
    table_options, naming = _table_options(given), _naming(given)
    formulas = candidates(given)
    for name, _ in given.threshold:
        require_choice("--threshold", name, vars(Thresholds()))
    data = read_data(given, formulas)
    examples, test = (
        read_beside(path, data, formulas, given) for path in (given.examples, given.test)
    )
    comparison = compare(
        data,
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
        units=dict(given.unit),
        model=given.model,
        examples=examples,
        test=test,
        brief=given.brief,
        sections=given.sections,
        accent=given.accent,
        templates=given.templates,
        **naming,
    )
    shown = getattr(report, f"to_{given.format}")()
    # Built before any file is replaced, since it may refuse a name.
    table = comparison.regression_table(**table_options, **naming) if given.table else None
    if given.save_model:  # first, since it may refuse too
        if (model := comparison[given.model] if given.model else comparison.best) is None:
            raise RegreportError(
                "No model is recommended, so --save-model has none to save, and nothing was "
                "written. Name one in --model, or run without it, and the report will say why."
            )
        model.save(given.save_model)
        print(printable(f'Wrote "{model.name}" to {given.save_model}.'), file=sys.stderr)
    for document, paths in (report, given.output), (table, given.table):
        if document and paths:
            document.save(*paths)
            print(f"Wrote {', '.join(map(str, paths))}.", file=sys.stderr)
    print(shown, end="", flush=True)

    failing = SEVERITIES[: SEVERITIES.index(given.fail_on) + 1] if given.fail_on else ()
    if codes := dict.fromkeys(comparison.flags["code"][comparison.flags["severity"].isin(failing)]):
        print(f"regreport: flags reached --fail-on: {', '.join(codes)}.", file=sys.stderr)
    return 1 if codes else 0


def _naming(given: Namespace) -> dict[str, Any]:
    """The options that the report and the journal table share."""
    levels: dict[str, dict[str, str]] = {}
    for column, setting in given.level:
        value, equals, text = setting.partition("=")
        if not equals:
            raise RegreportError(f"Write --level {column} {setting} as --level COLUMN VALUE=TEXT.")
        levels.setdefault(column, {})[value.strip()] = text.strip()
    return {"labels": dict(given.label), "levels": levels, "name_rows": given.name_rows}


def _check_files(given: Namespace) -> None:
    files = filter(None, [given.data, given.examples, given.test])
    inputs, owners = [*map(Path, files), *given.formulas], dict[str, str]()
    for option, paths, check_format in (
        ("-o", given.output, format_of),
        ("--table", given.table, partial(format_of, formats=TABLE_FORMATS)),
        ("--save-model", [given.save_model] if given.save_model else [], require_json),
    ):
        check_outputs(paths, check_format, inputs)
        for path in paths:
            if (other := owners.setdefault(os.path.realpath(expanded(path)), option)) != option:
                raise RegreportError(
                    f"{other} and {option} both name {path}. Give each a file of its own."
                )


def _table_options(given: Namespace) -> dict[str, Any]:
    """Checked as far as they can be before the models are fitted."""
    names = "models", "keep", "drop", "statistic", "stars", "digits"
    options = {name: value for name in names if (value := getattr(given, name)) is not None}
    if options and not given.table:
        option = next(iter(options)).replace("stars", "no-stars")
        raise RegreportError(f"--{option} is for the journal table. Add --table FILE.")
    TableOptions(**options)
    return options
