"""`compare`, from formulas and data to a comparison."""

import sys
from collections.abc import Mapping
from typing import Any

from regreport.design.build import build_design
from regreport.errors import FormulaError, RegreportError, RejectedError, require_choice
from regreport.execution.source import Source, open_source
from regreport.formula.candidates import CandidateSet, Formulas, read_candidates
from regreport.formula.names import Scope
from regreport.formula.parsing import Parser
from regreport.frame.model_frame import ModelFrame, Recipe
from regreport.frame.structure import Structure, find_structure
from regreport.judging.judgement import judge
from regreport.judging.thresholds import Thresholds
from regreport.missing import Missing, MissingOption
from regreport.options import Entity, Intercept, Options, Splitter, Time
from regreport.progress import showing_progress
from regreport.quiet import quiet_numerics
from regreport.result.comparison import Comparison
from regreport.result.record import Result
from regreport.scoring.engine import Fits, fit_all


def compare(
    data: Any,
    formulas: Formulas,
    *,
    intercept: Intercept = None,
    select: str = "cv",
    cv: str | int | Splitter = "loo",
    groups: str | None = None,
    weights: str | None = None,
    cov_type: str = "nonrobust",
    cluster: str | None = None,
    time: Time = None,
    entity: Entity = None,
    missing: MissingOption = None,
    thresholds: Thresholds = Thresholds(),  # noqa: B008 (frozen)
    errors: str = "raise",
    context: Mapping[str, Any] | None = None,
    progress: bool | None = None,
) -> Comparison:
    """Fit every formula by OLS on the same rows, check and flag each, and recommend one.

    Args:
        data: a pandas, Polars or Dask DataFrame, or an Arrow table. It is never changed.
        formulas: one formula, several (named M1, M2, ...), or a mapping from name to formula.
        intercept: None follows each formula, True or False forces it, "both" fits both ways.
        select: what decides: "cv" (held-out error), "adj_r2", "aic", "aicc" or "bic".
        cv: "loo" (exact leave-one-out), a number of folds, or a scikit-learn splitter.
        groups: a column whose groups are held out whole. Defaults to `cluster`.
        weights: a column of precision weights, as in WLS.
        cov_type: "nonrobust", or "HC0" to "HC3".
        cluster: a column to cluster the standard errors on.
        time: the column or index level that says when each row was observed, or several, such as
            ["year", "month"]. None looks for one, and False says that there is none.
        entity: the one that says whose each row is, such as a firm's. None and False as for `time`.
        missing: codes that mean a missing value: a list for every column, or a mapping by column.
            What is plainly a code and is not listed is refused. `[]` says that every value is real.
        thresholds: the cut-offs behind the flags.
        errors: "raise" lists every bad formula in one error; "report" keeps each as a failed row.
        context: the functions and constants that formulas may use. Defaults to the caller's.
        progress: whether to show a bar. By default, in a terminal or notebook after two seconds.

    Raises:
        RegreportError: for bad input, with its cause and its fix.
    """
    options = Options(
        intercept,
        select,
        cv,
        groups,
        weights,
        cov_type,
        cluster,
        errors,
        time,
        entity,
        Missing.of(missing),
    )
    require_choice("progress", progress, (None, True, False))
    if not isinstance(thresholds, Thresholds):
        raise RegreportError("`thresholds` must be a `Thresholds`, such as `Thresholds(vif=5)`.")
    if context is None:
        caller = sys._getframe(1)
        context = {**caller.f_globals, **caller.f_locals}
    elif not isinstance(context, Mapping):
        raise RegreportError('`context` must map names to values, such as `{"knot": 5}`.')

    source = open_source(data, options.missing)
    scope = Scope(source.columns, context, source.rows, source.index_names)
    _check_option_columns(options, scope)
    with quiet_numerics(), showing_progress(progress):
        entries = read_candidates(formulas, Parser(scope, options.reserved), intercept)
        structure = find_structure(source.preview(), list(entries.candidates.values()), options)
        fits, model_frame = _fit_the_sound(source, entries, options, structure)
        shown, nested, flags, ranking = judge(entries, fits, thresholds)
        return Comparison(
            Result(
                entries=entries,
                design=fits.design,
                method=fits.method,
                limits=thresholds,
                fits=shown,
                mean=fits.mean,
                nested=nested,
                flags=flags,
                ranking=ranking,
                model_frame=model_frame,
            )
        )


def _check_option_columns(options: Options, scope: Scope) -> None:
    coded = [*options.missing.by_column, *sorted(options.missing.real)]
    for option, name in [*options.columns.items(), *(("missing", name) for name in coded)]:
        try:
            scope.column(name, exactly=True)
        except FormulaError as fault:
            raise RegreportError(f"`{option}` {fault}") from None


def _fit_the_sound(
    source: Source, entries: CandidateSet, options: Options, structure: Structure
) -> tuple[Fits, ModelFrame | None]:
    """Start again after each rejection, so that a bad candidate costs the others no rows."""
    while candidates := list(entries.candidates.values()):
        factors = tuple(dict.fromkeys(factor for c in candidates for factor in c.factors))
        responses = dict.fromkeys(candidate.response for candidate in candidates)
        groupings = dict.fromkeys(filter(None, [options.held_out_together, options.cluster]))
        is_followed = options.time or options.entity or any(f.follows_order for f in factors)
        followed = structure if is_followed else Structure()
        rows = source.load(Recipe(factors, options.weights, tuple(groupings), structure=followed))
        try:
            design = build_design(candidates, rows.summarise(responses), options, followed)
            if entries.faults and options.errors == "raise":
                break
            return fit_all(design, rows), rows.model_frame and rows.model_frame.only(factors)
        except RejectedError as rejected:
            entries.reject(rejected.faults)
    raise entries.error()
