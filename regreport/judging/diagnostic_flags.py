"""The diagnostics of a candidate, judged."""

import math
from collections.abc import Callable, Iterator
from typing import NamedTuple

from regreport.fitting.extremes import Row
from regreport.formula.parsing import term_label
from regreport.inference.diagnostics import Test
from regreport.judging.cliffs import sunk_by_two_rows
from regreport.judging.flags import Flag, flag
from regreport.judging.thresholds import Thresholds
from regreport.scoring.fit import Fit
from regreport.scoring.method import Method
from regreport.wording import code, listing, number, p_value, percent, score

RESIDUAL_TESTS = {
    "breusch_pagan": "variance_spread",
    "reset": "curvature_share",
    "durbin_watson": "autocorrelation",
    "jarque_bera": "skewness",
}
VIF = "vif: "
_UNTESTED = Test()
_ALLOWS_FOR_LINKS = {
    "cluster": "Clustered intervals allow for it within a cluster.",
    "HAC": "The intervals allow for it.",
}


class Diagnostic(NamedTuple):
    model: str
    check: str
    statistic: float
    p_value: float
    flagged: bool


def diagnose(fit: Fit, limits: Thresholds) -> Iterator[Diagnostic]:
    name = fit.name
    for check in RESIDUAL_TESTS:
        test = fit.tests.get(check, _UNTESTED)
        yield Diagnostic(name, check, test.statistic, test.p_value, _fails(fit, check, limits))
    distance = fit.influential[0][1] if fit.influential else math.nan
    yield Diagnostic(name, "cooks_distance", distance, math.nan, distance > limits.cooks_distance)
    collinear = _collinear(fit, limits)
    for term, test in fit.inflation.items():
        label = term_label(term)
        yield Diagnostic(name, VIF + label, test.statistic, math.nan, label in collinear)


def diagnostic_flags(fit: Fit, limits: Thresholds, method: Method) -> Iterator[Flag]:
    name = fit.name
    if has_uneven_errors(fit, limits):
        test = fit.tests["breusch_pagan"]
        message = (
            f"The variance of its errors moves by {percent(test.effect)} with the predictors "
            f"(Breusch-Pagan {_p(test)})."
        )
        allowed_for = "The robust intervals allow for it, but prediction intervals do not."
        if method.is_robust:
            yield flag(name, "heteroskedasticity", message, "note", allowed_for)
        else:
            yield flag(name, "heteroskedasticity", message)
    if _fails(fit, "reset", limits):
        test = fit.tests["reset"]
        yield flag(
            name,
            "nonlinearity",
            f"A curve would explain {percent(test.effect)} of what it misses (RESET {_p(test)}).",
        )
    if _fails(fit, "durbin_watson", limits):
        statistic = fit.tests["durbin_watson"].statistic
        message = (
            f"Each error has a correlation of {score(1 - statistic / 2, 2)} with the one before "
            f"(Durbin-Watson {number(statistic)})"
        )
        if allowed_for := _ALLOWS_FOR_LINKS.get(method.cov_type, ""):
            yield flag(name, "autocorrelation", f"{message}.", "note", allowed_for)
        else:
            yield flag(
                name, "autocorrelation", f"{message}, so the model may look surer than it is."
            )
    if _fails(fit, "jarque_bera", limits):
        yield flag(
            name,
            "non_normal_residuals",
            f"Its errors are far from bell-shaped (Jarque-Bera {_p(fit.tests['jarque_bera'])}).",
        )
    if collinear := _collinear(fit, limits):
        yield flag(
            name,
            "collinearity",
            f"Other predictors nearly determine {code(collinear)} (variance inflation up to "
            f"{number(max(collinear.values()))}).",
        )
    if message := _influence(fit, limits, _by_label):
        by_position = _influence(fit, limits, _by_position)
        yield flag(name, "influential_rows", message, by_position=by_position)


def has_uneven_errors(fit: Fit, limits: Thresholds) -> bool:
    return _fails(fit, "breusch_pagan", limits)


def _fails(fit: Fit, check: str, limits: Thresholds) -> bool:
    """A small p-value is not enough, or every large table would fail."""
    test = fit.tests.get(check, _UNTESTED)
    material = getattr(limits, RESIDUAL_TESTS[check])
    return bool(test.p_value < limits.residual_p_value and test.effect >= material)


def _collinear(fit: Fit, limits: Thresholds) -> dict[str, float]:
    """A term is bound to move with its own square or interaction, so those are excused."""
    return {
        term_label(term): test.effect
        for term, test in fit.inflation.items()
        if test.effect >= limits.vif and term in fit.coded.lone_terms
    }


def _influence(fit: Fit, limits: Thresholds, named: Callable[[list[Row]], str]) -> str:
    sentences = []
    if steering := [row for row, distance in fit.influential if distance > limits.cooks_distance]:
        sentences.append(
            f"The fit leans heavily on {named(steering)} "
            f"(Cook's distance up to {number(fit.influential[0][1])})."
        )
    if sunk_by_two_rows(fit, limits):
        held_out = fit.held_out
        sentences.append(
            f"Held-out R² is {score(held_out.r2_on_fitted_scale)}, and that is down to "
            f"{named(held_out.worst_rows)}."
        )
    return " ".join(sentences)


def _by_label(rows: list[Row]) -> str:
    return f"row{'s' * (len(rows) > 1)} {listing(str(row.label) for row in rows)}"


def _by_position(rows: list[Row]) -> str:
    which = "rows at positions" if len(rows) > 1 else "row at position"
    return f"the {which} {listing(str(row.position) for row in rows)}, counting from 0"


def _p(test: Test) -> str:
    shown = p_value(test.p_value)
    return f"p {shown}" if shown.startswith("<") else f"p = {shown}"
