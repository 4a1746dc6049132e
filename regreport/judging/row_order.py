"""Errors that are linked from row to row, with no time in sight.

The figures are not changed on a guess. But the rows may be a series, so the recommendation must
also hold when they are predicted forward in their order.
"""

from regreport.execution.source import Rows, Source
from regreport.frame.sorting import is_sorted_by_something
from regreport.frame.structure import Structure
from regreport.inference.covariance import Classical
from regreport.inference.links import is_serial
from regreport.judging.flags import flag
from regreport.judging.judgement import Judgement
from regreport.judging.luck import Luck
from regreport.judging.thresholds import Thresholds
from regreport.scoring.assembly import Fits
from regreport.scoring.engine import Engine
from regreport.scoring.plan import Plan, Planner
from regreport.validation.forward import FEWEST_PERIODS
from regreport.wording import score


def check_row_order(
    judged: Judgement, fits: Fits, engine: Engine, source: Source, rows: Rows, limits: Thresholds
) -> Judgement:
    best, design, method = judged.ranking.best, fits.design, fits.method
    is_open = design.options.cv == "auto" and design.options.time is None
    if not (best and is_open and method.validation == "loo") or method.time or method.entity:
        return judged
    if "durbin_watson" not in best.tests or best.n < FEWEST_PERIODS:
        return judged
    correlation = 1 - best.tests["durbin_watson"].statistic / 2
    candidates = [coded.candidate for coded in design.candidates]
    if not is_serial(correlation, best.n) or is_sorted_by_something(source.preview(), candidates):
        return judged

    outcome = "A Dask frame cannot be tested in that order."
    if rows.part:
        forward = Planner(design, rows, Structure()).forward()
        again = engine.score(Plan(Structure(), forward, Classical(), forward.order, ()))
        if Luck(again, again.candidates, limits).is_beaten_by(again.candidates[best.coded.number]):
            return judged
        outcome = (
            f'Fitted to earlier rows and tested on later ones, "{best.name}" does not clearly '
            f"beat {again.baseline.named}."
        )
    message = (
        f"Neighbouring rows have similar errors (a correlation of {score(correlation, 2)}), as in "
        f"a series in time, where unrelated things often seem linked. {outcome}"
    )
    flags = [flag(None, "series_in_disguise", message), *judged.flags]
    return judged._replace(flags=flags, ranking=judged.ranking.withheld())
