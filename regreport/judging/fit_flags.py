"""Flags on how well a candidate fits."""

from collections.abc import Iterator, Sequence
from itertools import compress

import numpy as np

from regreport.formula.parsing import term_label
from regreport.judging.flags import Flag, flag
from regreport.scoring.assembly import Fits
from regreport.scoring.fit import Fit
from regreport.scoring.nested import Nested
from regreport.wording import code, count, score, times

ROUNDING = 1e-9  # in any kind of R²
_LEVEL = 1e-5  # with the baseline, as a model of unseen levels alone is


def fit_flags(fit: Fit) -> Iterator[Flag]:
    name, check = fit.name, fit.check
    if not check.agrees:
        yield flag(
            name,
            "cross_check_failed",
            f"Our R² is {check.own_r2:.12g} and statsmodels' is {check.statsmodels_r2:.12g}; "
            f"adjusted, they are {check.own_adj_r2:.12g} and {check.statsmodels_adj_r2:.12g}.",
        )
    size = f"{count(fit.solution.df.rank, 'coefficient')} for {count(fit.n, 'row')}"
    if not fit.df_resid:
        message = f"With {size}, it would fit any outcome exactly.{_widest_term(fit)}"
        yield flag(name, "saturated", message)
    elif fit.is_perfect:
        yield flag(name, "perfect_fit", f"It fits all {count(fit.n, 'row')} exactly.")
    if 0 < fit.df_resid < fit.p:
        message = f"It has {size}, leaving {fit.df_resid:,} to spare.{_widest_term(fit)}"
        yield flag(name, "few_residual_df", message)
    if fit.r2 < -ROUNDING:
        yield flag(
            name,
            "negative_r2",
            f"R² is {score(fit.r2)}: even on the rows it was fitted to, it does worse than "
            "guessing the average.",
        )
    if fit.adj_r2 < -ROUNDING:
        yield flag(name, "negative_adj_r2", f"Adjusted R² is {score(fit.adj_r2)}.")
    if not fit.solution.has_constant:
        yield flag(
            name,
            "no_intercept",
            f"With no intercept, statsmodels prints an R² of {score(fit.r2_uncentered)}, which is "
            f"measured against guessing zero. Against guessing the average it is {score(fit.r2)}.",
        )
    yield from _coefficient_flags(fit)


def _widest_term(fit: Fit) -> str:
    """Names a term, often an identifier, that takes up most of the coefficients."""
    for term, width in fit.coded.widths.items():
        if width > max(2, fit.solution.df.rank / 2, len(fit.coded.names) / 2):
            return f" `{term_label(term)}` alone has {width:,} columns."
    return ""


def held_out_flags(fit: Fit, fits: Fits) -> Iterator[Flag]:
    name, held_out, method, baseline = fit.name, fit.held_out, fits.method, fits.baseline
    is_ahead = fit.coded.comparable and held_out.loss < baseline.held_out.loss
    is_behind = fit.coded.comparable and held_out.loss > baseline.held_out.loss * (1 + _LEVEL)
    if method.passes_as_new and fit.p and is_behind:
        ratio = held_out.rmse / max(baseline.held_out.rmse, 1e-300)
        yield flag(
            name,
            "behind_baseline",
            f"Its R² is {score(fit.r2)} on the rows it was fitted to, but on "
            f"{method.passes_as_new} it misses by {times(ratio)} {baseline.named}.",
        )
    if held_out.r2 < -ROUNDING and fit.p:
        message = f"Held-out R² is {score(held_out.r2)}"
        if is_ahead:
            message += f", but {baseline.named} does worse still ({score(baseline.held_out.r2)})."
            advice = "Judge it against the baseline: R² assumes that the new rows' mean is known."
            yield flag(name, "negative_cv_r2", message, "note", advice)
        else:
            yield flag(name, "negative_cv_r2", f"{message}: it predicts none of the variation.")
    if held_out.unpredictable_rows and fit.df_resid:
        yield _unpredictable_rows(fit, fits)


def _unpredictable_rows(fit: Fit, fits: Fits) -> Flag:
    rows = count(fit.held_out.unpredictable_rows, "row")
    column, factors = fits.design.options.groups, fits.design.summary.factors
    categories = (f for term in fit.coded.candidate.all_terms for f in term if factors[f].levels)
    if any(column in category.columns for category in categories):
        given = "`groups` and `cv`" if fits.method.validation == "splitter" else "`groups`"
        return flag(
            fit.name,
            "unpredictable_rows",
            f"Whole groups of `{column}` are held out, so its term for them could not help on "
            f"{rows}. The score is for groups that it has never seen.",
            "warning",
            f"To score new rows of known groups, drop {given}.",
        )
    return flag(
        fit.name,
        "unpredictable_rows",
        f"When held out, {rows} had a level or trait that no training row had. "
        "That term was set to its average for them.",
    )


def _coefficient_flags(fit: Fit) -> Iterator[Flag]:
    aliased = fit.solution.aliased
    if aliased.any():
        others = "The fixed effects or earlier columns" if fit.coded.absorbed else "Earlier columns"
        yield flag(
            fit.name,
            "aliased_terms",
            f"{others} already determine {code(compress(fit.coded.names, aliased))}.",
        )
    if fit.inference.unknowable is not None and fit.df_resid:
        undefined = np.isnan(fit.coefficients.std_errors) & ~aliased
        if undefined.any():
            yield flag(
                fit.name,
                "undefined_std_errors",
                f"The standard error of {code(compress(fit.coded.names, undefined))} rests on a "
                "row of leverage 1, for which this covariance is undefined.",
            )
    if fit.coded.dummies and fit.inference.levels is None:
        category = term_label(fit.coded.absorbed[0])
        yield flag(
            fit.name,
            "undefined_std_errors",
            f"`{category}` has so many levels that it is absorbed, and under this covariance its "
            "coefficients and the intercept have no standard error.",
            "note",
            "Nothing needs doing: the other terms keep theirs.",
        )


def useless_terms(nested: Sequence[Nested]) -> Iterator[Flag]:
    """Each candidate against the best of the largest candidates inside it."""
    rivals: dict[Fit, Fit] = {}
    for pair in nested:
        if pair.smaller.adj_r2 > rivals.get(pair.larger, pair.larger).adj_r2 + ROUNDING:
            rivals[pair.larger] = pair.smaller
    for larger, smaller in rivals.items():
        theirs = smaller.coded.meanings.values()
        added = (term_label(t) for t, means in larger.coded.meanings.items() if means not in theirs)
        yield flag(
            larger.name,
            "useless_terms",
            f'Adding {code(added) or "an intercept"} to "{smaller.name}" lowered adjusted R² '
            f"from {score(smaller.adj_r2, 4)} to {score(larger.adj_r2, 4)}.",
        )
