"""A journal's table: models side by side, with a statistic beneath each estimate."""

import math
from collections.abc import Iterator, Sequence
from itertools import compress

import numpy as np

from regreport.errors import RegreportError, suggestion
from regreport.limits import MAX_TABLE_MODELS
from regreport.report.content.coefficients import outcome_rows
from regreport.report.content.journal_terms import indicators, listed
from regreport.report.document import Cell, Row, Table, numeric
from regreport.report.effect_size import why_no_interval
from regreport.report.glossary import GLOSSARY
from regreport.report.label_keys import labels_for
from regreport.report.privacy import Identifiers
from regreport.report.table_options import TableOptions
from regreport.result.record import Result
from regreport.scoring.fit import Fit
from regreport.wording import UNDEFINED, decimals, quoted, score

_STAR_LEVELS = (0.1, 0.05, 0.01)
_BENEATH = {
    "std_error": "Standard errors in parentheses",
    "t": "t statistics in parentheses",
    "p": "p-values in parentheses",
    "interval": "95% confidence intervals in brackets",
}
_KINDS_OF_ERROR = {"nonrobust": "Classical", "cluster": "Clustered"}


def journal_table(result: Result, options: TableOptions) -> Table:
    fits = _chosen(result, options.models)
    identifiers = Identifiers(None if options.name_rows else result)
    labels = labels_for(result, identifiers, options.labels, {}, options.levels)
    headings = listed(fits, options.keep, options.drop, labels)
    columns = [_column(fit, [*headings], options) for fit in fits]
    rows = [Row([Cell(h), *cells]) for h, *cells in zip(headings.values(), *columns, strict=True)]
    foot = [
        Row([Cell(heading), *(Cell("Yes" if has else "No") for has in presence)])
        for heading, presence in indicators(fits, {*headings}, labels)
    ]
    for heading, cells in _figures(result, fits, options.digits).items():
        foot.append(Row([Cell(heading), *cells]))
    outcomes = outcome_rows(fits, labels.of)
    notes = [] if outcomes else [f"Outcome: {labels.of(fits[0].coded.candidate.response)}."]
    notes += map(labels.sentence, _notes(result, fits, options))
    notes += _gaps(fits, set(headings))
    if result.entries.faults and not options.models:
        notes.append(f"Could not be fitted: {quoted(result.entries.faults)}.")
    headers = ["Term", *(fit.name for fit in fits)]
    return Table("Regression table", headers, outcomes + rows, note=" ".join(notes), foot=foot)


def _chosen(result: Result, names: list[str]) -> list[Fit]:
    fits = {fit.name: fit for fit in result.fits}
    for name in names:
        if name not in fits:
            unknown = f'`models` has "{name}", which names no model. {suggestion(name, fits)}'
            raise RegreportError(result.entries.faults.get(name, unknown))
    if (size := len(names or fits)) > MAX_TABLE_MODELS:
        raise RegreportError(
            f"A table of {size:,} models is too wide to read. "
            f"Name up to {MAX_TABLE_MODELS} of them in `models`."
        )
    return [fits[name] for name in names or fits]


def _figures(result: Result, fits: Sequence[Fit], digits: int) -> dict[str, list[Cell]]:
    """The rows at the foot."""
    places, kind = max(digits, 2), result.method.cov_type
    scores = ["r2", "adj_r2"]
    if any(fit.coded.candidate.absorbed for fit in fits):
        scores.append("r2_within")
    figures = {"Observations": [numeric(fit.n) for fit in fits]}
    for key in scores:
        figures[GLOSSARY[key].term] = [numeric(getattr(fit, key), score, places) for fit in fits]
    figures["Standard errors"] = [Cell(_KINDS_OF_ERROR.get(kind, kind))] * len(fits)
    return figures


def _column(fit: Fit, names: list[str], options: TableOptions) -> list[Cell]:
    found, digits = fit.coefficients, options.digits
    places = {name: at for at, name in enumerate(fit.coded.names)}
    lows, highs = found.interval()

    def cell(at: int) -> Cell:
        if math.isnan(estimate := float(found.values[at])):
            return Cell(UNDEFINED)
        p = found.p_values[at]
        stars = sum(p < level for level in _STAR_LEVELS) if options.stars else 0
        text = decimals(estimate, digits) + "*" * stars
        match options.statistic:
            case "interval":
                ends = f"[{decimals(lows[at], digits)}, {decimals(highs[at], digits)}]"
                return Cell(text, estimate, ends, (lows[at], highs[at]))
            case "p":
                return Cell(text, estimate, f"({_p_text(p, digits)})", statistic=("p", p))
            case "t":
                statistic = "t", found.statistics[at]
            case _:
                statistic = "std. error", found.std_errors[at]
        return Cell(text, estimate, f"({decimals(statistic[1], digits)})", statistic=statistic)

    return [cell(places[name]) if name in places else Cell("") for name in names]


def _p_text(p: float, digits: int) -> str:
    places = max(digits, 3)  # as fine as the stars, at least
    return f"< {10**-places:.{places}f}" if p < 10**-places else decimals(p, places)


def _gaps(fits: Sequence[Fit], listed_names: set[str]) -> Iterator[str]:
    """Why figures are missing."""
    aliased = {fit.name: set(compress(fit.coded.names, fit.solution.aliased)) for fit in fits}
    if any(names & listed_names for names in aliased.values()):
        yield "A dash marks a term that repeats others."
    if unsure := [model for model, names in aliased.items() if names - listed_names]:
        yield f"In {quoted(unsure)} some terms repeat others, so not every estimate is unique."
    reasons = []
    for fit in fits:
        undefined = set(compress(fit.coded.names, np.isnan(fit.coefficients.std_errors)))
        if (undefined - aliased[fit.name]) & listed_names:
            reasons.append(why_no_interval(fit.inference))
    if reasons:
        why = ", or ".join(dict.fromkeys(reasons))
        yield f"An estimate above a dash has no standard error: {why}."


def _notes(result: Result, fits: Sequence[Fit], options: TableOptions) -> Iterator[str]:
    if weights := result.design.options.weights:
        yield f"Weighted by `{weights}`."
    yield f"{_BENEATH[options.statistic]}."
    if result.method.is_robust:
        yield f"Errors are {result.method.std_errors}."
    if options.stars:
        yield ", ".join(f"{'*' * n} p < {level}" for n, level in enumerate(_STAR_LEVELS, 1)) + "."
    if not all(fit.solution.has_constant for fit in fits):
        yield "R² is centred, with or without an intercept."
