"""Errors that are linked from row to row, with no time in sight.

The figures are not changed on a guess. But the rows may be a series, so the recommendation must
also hold when they are predicted forward in their order.
"""

from functools import partial

from regreport.execution.source import Rows, Source
from regreport.execution.time_keys import TimeKeys
from regreport.frame.sorting import is_sorted_by_something
from regreport.frame.structure import Structure
from regreport.inference.covariance import Classical
from regreport.inference.diagnostics import Test
from regreport.inference.links import Links, is_serial
from regreport.judging.flags import flag
from regreport.judging.judgement import Judgement
from regreport.judging.luck import Luck, f_test
from regreport.judging.thresholds import Thresholds
from regreport.scoring.assembly import Fits
from regreport.scoring.engine import Engine
from regreport.scoring.fit import Fit
from regreport.scoring.plan import Plan, Planner
from regreport.validation.echoes import ROWS, find_echoes
from regreport.validation.forward import FEWEST_PERIODS
from regreport.wording import percent, score

_DOUBT = 5  # a short series understates its own links, so the test is that much stricter


def check_row_order(
    judged: Judgement, fits: Fits, engine: Engine, source: Source, rows: Rows, limits: Thresholds
) -> Judgement:
    best, design, method = judged.ranking.best, fits.design, fits.method
    is_open = design.options.cv == "auto" and design.options.time is None
    if not (best and is_open and method.validation == "loo") or method.time or method.entity:
        return judged
    if best.n < FEWEST_PERIODS:
        return judged
    candidates = [coded.candidate for coded in design.candidates]
    sign = _sign_of_a_series(best, fits, rows, limits)
    if sign is None or is_sorted_by_something(source.preview(), candidates):
        return judged

    sign += ", as in a series in time, where unrelated things often seem linked."
    if not rows.part:
        return _withheld(judged, f"{sign} A Dask frame cannot be tested in that order.")
    forward = Planner(design, rows, Structure()).forward()
    again = engine.score(Plan(Structure(), forward, Classical(), None, ()))
    retested, baseline = again.candidates[best.coded.number], again.baseline
    tested = f'{sign} Fitted to earlier rows and tested on later ones, "{best.name}"'
    if not Luck(again, again.candidates, limits).is_beaten_by(retested):
        return _withheld(judged, f"{tested} does not clearly beat {baseline.named}.")
    gain = percent(1 - retested.held_out.rmse / baseline.held_out.rmse)
    message = f"{tested} holds up, with {gain} less error than {baseline.named}."
    return judged.flagged([flag(None, "series_in_disguise", message, "warning")])


def _withheld(judged: Judgement, message: str) -> Judgement:
    return judged.flagged([flag(None, "series_in_disguise", message)]).withheld()


def _sign_of_a_series(best: Fit, fits: Fits, rows: Rows, limits: Thresholds) -> str | None:
    """In words. Linked errors are no worry if the finding stands even once they are allowed for."""
    times, outcome = TimeKeys(Structure()), fits.design.outcome.base
    factors = [factor for term in best.coded.terms for factor in term]
    if is_serial(_correlation(fits.mean), best.n):
        columns = {name for factor in factors for name in factor.columns}
        looks_back = any(f.follows_order and {*f.columns} & {*outcome.columns} for f in factors)
        if looks_back or rows.sweep(partial(find_echoes, outcome, columns, times), ROWS, ()):
            return f'"{best.name}" leans on the outcome of earlier rows'
    if not is_serial(correlation := _correlation(best), best.n):
        return None
    worth = Links.of(rows, best.solution, times.entities, (), ()).independent_rows
    p = f_test(best.r2, best.p, worth - best.p - 1)
    if p * len(fits.candidates) < limits.luck_p_value / _DOUBT:
        return None
    return f"Neighbouring rows have similar errors (a correlation of {score(correlation, 2)})"


def _correlation(fit: Fit) -> float:
    return 1 - fit.tests.get("durbin_watson", Test()).statistic / 2
