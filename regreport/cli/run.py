"""What the command does."""

import sys
from argparse import Namespace
from pathlib import Path

from regreport.api import compare
from regreport.cli.data import declared_missing, read_data
from regreport.cli.formulas import candidates
from regreport.errors import RegreportError, require_choice
from regreport.judging.thresholds import Thresholds
from regreport.options import SEVERITIES, Intercept, format_of
from regreport.paths import expanded
from regreport.report.saving import check_writable

_INTERCEPTS: dict[str | None, Intercept] = {None: None, "yes": True, "no": False, "both": "both"}


def run(given: Namespace) -> int:
    _check_outputs(given.output, [Path(given.data), *given.formulas])
    formulas = candidates(given)
    for name, _ in given.threshold:
        require_choice("--threshold", name, vars(Thresholds()))
    comparison = compare(
        read_data(given, formulas),
        formulas,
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
        units=dict(given.unit),
        sections=given.sections,
        accent=given.accent,
        templates=given.templates,
        name_rows=given.name_rows,
    )
    shown = getattr(report, f"to_{given.format}")()
    if given.output:
        report.save(*given.output)
        print(f"Wrote {', '.join(map(str, given.output))}.", file=sys.stderr)
    print(shown, end="", flush=True)

    failing = SEVERITIES[: SEVERITIES.index(given.fail_on) + 1] if given.fail_on else ()
    if codes := dict.fromkeys(comparison.flags["code"][comparison.flags["severity"].isin(failing)]):
        print(f"regreport: flags reached --fail-on: {', '.join(codes)}.", file=sys.stderr)
    return 1 if codes else 0


def _check_outputs(outputs: list[Path], inputs: list[Path]) -> None:
    """Before any work is done."""
    for output in map(expanded, outputs):
        if check_writable(output) and any(
            p.exists() and output.samefile(p) for p in map(expanded, inputs)
        ):
            raise RegreportError(f"{output} is an input, and would be lost. Choose another output.")
        format_of(output)
        if not output.parent.is_dir():
            raise RegreportError(f"Cannot write {output}: its folder does not exist. Create it.")
