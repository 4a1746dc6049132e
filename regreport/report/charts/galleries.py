"""Which charts stand together in each place of a report."""

from collections.abc import Callable

from regreport.report.charts.bars import MOST_LINES
from regreport.report.charts.cliff import cliff_charts
from regreport.report.charts.course import time_charts
from regreport.report.charts.effects import effect_charts
from regreport.report.charts.importance import importance_charts
from regreport.report.charts.intervals import error_charts, trial_charts
from regreport.report.charts.residuals import residual_charts
from regreport.report.charts.specifications import specification_charts
from regreport.report.document import Chart
from regreport.report.subject import Subject


def _shares(subject: Subject, most: int = MOST_LINES) -> list[Chart]:
    """One input has all of R². Without an intercept, shares can be far below zero."""
    shares = subject.explanation.importance.values()
    return importance_charts(subject, most) if len(shares) > 1 and min(shares) > -1e-9 else []


def _of_effects(subject: Subject) -> list[Chart]:
    return [*_shares(subject), *effect_charts(subject)]


def _of_evidence(subject: Subject) -> list[Chart]:
    focused = specification_charts(subject) if subject.is_explained else []
    sizes = cliff_charts(subject, fewest=2)
    rows = residual_charts(subject)
    return [*focused, *time_charts(subject), *sizes, *error_charts(subject), *rows]


def _in_brief(subject: Subject) -> list[Chart]:
    lead = specification_charts(subject)[:1]
    if subject.is_explained:
        lead = [*_shares(subject, most=5), *time_charts(subject), *effect_charts(subject, most=1)]
    return (lead or [*time_charts(subject), *error_charts(subject)])[:2]


GALLERIES: dict[str, Callable[[Subject], list[Chart]]] = {
    "test": trial_charts,
    "focus": specification_charts,
    "effects": _of_effects,
    "evidence": _of_evidence,
    "brief": _in_brief,
}
