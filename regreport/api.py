"""`compare`, from formulas and data to a comparison."""

import sys
from collections.abc import Mapping
from typing import Any

from regreport.errors import (
    FormulaError,
    RegreportError,
    checking_keywords,
    require_choice,
    stopping_briefly,
)
from regreport.execution.source import open_source
from regreport.formula.candidates import Formulas, read_candidates
from regreport.formula.names import Scope
from regreport.formula.parsing import Parser
from regreport.judging.focus_terms import read_focus
from regreport.judging.thresholds import Thresholds
from regreport.missing import Missing, MissingOption
from regreport.options import Entity, Intercept, Names, Options, Splitter, Time
from regreport.pipeline import run
from regreport.progress import showing_progress
from regreport.quiet import quiet_numerics
from regreport.result.comparison import Comparison


@checking_keywords
def compare(
    data: Any,
    formulas: Formulas,
    *,
    focus: Names = None,
    intercept: Intercept = None,
    select: str = "cv",
    cv: str | int | Splitter = "auto",
    groups: str | None = None,
    weights: str | None = None,
    cov_type: str = "auto",
    cluster: Names = None,
    time: Time = None,
    entity: Entity = None,
    missing: MissingOption = None,
    horizon: int | None = None,
    maxlags: int | None = None,
    thresholds: Thresholds = Thresholds(),  # noqa: B008 (frozen)
    errors: str = "raise",
    context: Mapping[str, Any] | None = None,
    progress: bool | None = None,
) -> Comparison:
    """Fit every formula by OLS on the same rows, check and flag each, and recommend one.

    Args:
        data: a pandas, Polars or Dask DataFrame, or an Arrow table. It is never changed.
        formulas: one formula, several (named M1, M2, ...), or a mapping from name to formula.
        focus: a term, such as "x" or "treated:post", or several. The verdict is then about its
            coefficient across the candidates, and not about which predicts best.
        intercept: None follows each formula, True or False forces it, "both" fits both ways.
        select: what decides: "cv" (held-out error), "adj_r2", "aic", "aicc" or "bic".
        cv: "auto" suits how the rows hang together. Or "loo" (exact leave-one-out), "forward"
            (fit the past, predict what follows), a number of folds, or a scikit-learn splitter.
        groups: a column whose groups are held out whole. Defaults to the first `cluster`, unless
            a candidate has a term for that.
        weights: a column of precision weights, as in WLS.
        cov_type: "auto" suits the rows and the errors. Or "nonrobust", "HC0" to "HC3", or "HAC".
        cluster: a column to cluster the standard errors on, or two.
        time: the column or index level that says when each row was observed, or several, such as
            ["year", "month"]. None looks for one, and False says that there is none.
        entity: the one that says whose each row is, such as a firm's. None and False as for `time`.
        missing: codes that mean a missing value: a list for every column, or a mapping by column.
            What is plainly a code and is not listed is refused. `[]` says that every value is real.
        horizon: how many periods ahead to test. Defaults to a twentieth of them.
        maxlags: with "HAC", the lags of Newey-West in place of the cosine estimator.
        thresholds: the cut-offs behind the flags.
        errors: "raise" lists every bad formula in one error; "report" keeps each as a failed row.
        context: the functions and constants that formulas may use. Defaults to the caller's.
        progress: whether to show a bar. By default, in a terminal or notebook after two seconds.

    Raises:
        RegreportError: for bad input, with its cause and its fix.
    """
    options = Options(
        intercept=intercept,
        select=select,
        cv=cv,
        groups=groups,
        weights=weights,
        cov_type=cov_type,
        cluster=cluster,
        errors=errors,
        time=time,
        entity=entity,
        missing=Missing.of(missing),
        horizon=horizon,
        maxlags=maxlags,
    )
    require_choice("progress", progress, (None, True, False))
    if not isinstance(thresholds, Thresholds):
        raise RegreportError("`thresholds` must be a `Thresholds`, such as `Thresholds(vif=5)`.")
    if context is None:
        caller = sys._getframe(2)  # past the decorator
        context = {**caller.f_globals, **caller.f_locals}
    elif not isinstance(context, Mapping):
        raise RegreportError('`context` must map names to values, such as `{"knot": 5}`.')

    source = open_source(data, options.missing)
    scope = Scope(source.columns, context, source.rows, source.index_names)
    _check_option_columns(options, scope)
    with stopping_briefly(), quiet_numerics(), showing_progress(progress):
        parser = Parser(scope, options.reserved)
        entries = read_candidates(formulas, parser, intercept)
        terms = read_focus(focus, parser, entries.candidates.values())
        return Comparison(run(source, entries, options, thresholds, terms))


def _check_option_columns(options: Options, scope: Scope) -> None:
    coded = [*options.missing.by_column, *sorted(options.missing.real)]
    for option, name in [*options.columns, *(("missing", name) for name in coded)]:
        try:
            scope.column(name, exactly=True)
        except FormulaError as fault:
            raise RegreportError(f"`{option}` {fault}") from None
