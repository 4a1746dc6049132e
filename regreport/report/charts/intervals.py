"""Charts of named estimates with their uncertainty: held-out errors, and coefficients."""

import math

import numpy as np

from regreport.report.charts.bars import MOST_LINES, Line, around, bars, summary
from regreport.report.document import Chart, plain
from regreport.report.subject import Subject
from regreport.result.explaining.standardized import standardize
from regreport.scoring.fit import Baseline, Fit
from regreport.wording import capitalised, count, number


def error_charts(subject: Subject) -> list[Chart]:
    result, shown, labels = subject.result, subject.shown, subject.labels
    best, to_beat = result.ranking.best, result.baselines[0]
    fits = [fit for fit in shown if fit.coded.comparable][: MOST_LINES - 1]

    def line(name: str, fit: Fit | Baseline) -> Line:
        held_out = fit.held_out
        share = held_out.loss_error / held_out.loss if held_out.loss else 0
        return _error_line(subject, name, held_out.rmse, share, fit is best)

    lines = [*(line(fit.name, fit) for fit in fits), line(capitalised(to_beat.name), to_beat)]
    baseline = lines[-1].value
    reach = min(max(line.high for line in lines), max(2 * baseline, lines[-1].high))
    name = "Weighted held-out error" if result.design.options.weights else "Held-out error"
    axis = _axis(subject, name)
    caption = (
        f"Errors on {result.method.passes_as_new or 'unseen rows'}: further left is better. "
        "Bars reach one standard error; dashes mark the baseline."
    )
    if len(fits) < len(result.fits):
        caption += f" Shown: the leading {len(fits)} of {len(result.fits):,} models."
    drawing = bars(lines, [baseline] * len(lines), (0, 1.04 * reach or 1), axis)
    title = "How far off is each model?"
    return [Chart("error", title, labels.prose(caption), summary(lines), drawing)]


def trial_charts(subject: Subject) -> list[Chart]:
    if not ((trial := subject.trial) and trial.can_tell):
        return []
    lines, promises = [], []
    for fit in trial.fits[:MOST_LINES]:
        rmse, promised = trial.table.loc[fit.name, ["rmse", "promised"]]
        share = trial.loss_error(fit) / rmse**2 if rmse else 0
        lines.append(_error_line(subject, fit.name, rmse, share, fit is trial.pick))
        promises.append(_error_line(subject, "", promised, 0, False).value)
    caption = (
        "Further left is better. Bars reach one standard error; dashes mark what was promised."
    )
    if len(lines) < len(subject.result.fits):
        caption += f" Shown: the leading {len(lines)} of {len(subject.result.fits):,} models."
    reach = min(max(*promises, *(line.high for line in lines)), 4 * max(lines[0].high, promises[0]))
    drawing = bars(lines, promises, (0, 1.04 * reach or 1), _axis(subject, "Error on new rows"))
    return [Chart("test", "Did each model keep its promise?", caption, summary(lines), drawing)]


def _error_line(subject: Subject, name: str, rmse: float, share: float, stands_out: bool) -> Line:
    """`share` is the standard error of the mean squared miss, as a share of that."""
    transform = subject.result.design.outcome
    sizes = rmse * np.sqrt([max(1 - share, 0), 1, 1 + share])
    if transform.is_log:
        sizes = 100 * np.expm1(np.minimum(sizes / abs(transform.slope), 100))
    low, value, high = sizes.tolist()
    text = plain(subject.labels.miss(rmse, transform).text)
    return Line(name, text, low, value, high, stands_out)


def _axis(subject: Subject, name: str) -> str:
    transform = subject.result.design.outcome
    if transform.is_log:
        return f"{name} (%)"
    return subject.labels.unit(transform.response).of_differences.heading(name)


def coefficient_charts(subject: Subject) -> list[Chart]:
    if not (fit := subject.described):
        return []
    figures = standardize(fit).with_intervals()
    columns = [(subterm, at) for _, subterm in fit.coded.coded_terms for at in range(subterm.width)]
    lines = []
    for (subterm, at), (value, low, high) in zip(columns, figures, strict=True):
        if subterm.codings and not math.isnan(value):
            if math.isnan(low):
                low = high = value
            name = subject.labels.of_coefficient(subterm, at)
            lines.append(Line(name, number(value, 2), low, value, high, True))
    if not lines:
        return []
    caption = (
        f'Coefficients of "{fit.name}" on a common scale, with 95% intervals. '
        "A bar that crosses zero shows no clear link."
    )
    if len(fit.coded.lone_terms) < len(fit.coded.terms):
        caption += " A term in an interaction or a curve is read at the means."
    if len(lines) > MOST_LINES:
        caption += f" The largest {MOST_LINES} of {count(len(lines), 'coefficient')} are shown."
    lines = sorted(lines, key=lambda line: -abs(line.value))[:MOST_LINES]
    drawing = bars(lines, [0] * len(lines), around(lines, 0), "Standardised coefficient")
    title = "How large is each coefficient?"
    return [Chart("coefficients", title, caption, summary(lines), drawing)]
