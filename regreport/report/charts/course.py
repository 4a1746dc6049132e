"""The outcome through time, beside a model's fitted and held-out values."""

from functools import partial

import numpy as np
from matplotlib.axes import Axes

from regreport.arrays import Array
from regreport.frame.calendar import are_years
from regreport.report.charts.canvas import Drawing, Margins, Palette, as_times, legend
from regreport.report.document import Chart
from regreport.report.subject import Subject
from regreport.wording import listing


def time_charts(subject: Subject) -> list[Chart]:
    result, labels = subject.result, subject.labels
    fit = subject.described or result.ranking.closest
    if not (course := fit.course):
        return []
    transform, calendar = fit.coded.transform, result.design.structure.calendar
    lines = transform.restore(np.array([course.actual, course.fitted, course.held_out]), None)
    outcome, unit = labels.in_words(transform.base), labels.unit(transform.base)
    caption = (
        f'Fitted values of "{fit.name}" have seen every row. Held-out ones are its predictions '
        f"for {result.method.passes_as_new or 'rows'} that it had not seen."
    )
    if course.rows.max() > 1:
        mean = "geometric mean" if transform.is_log else "mean"
        caption += f" Each point is the {mean} of about {np.median(course.rows):,.0f} rows."
    last = np.flatnonzero(~np.isnan(lines[2]))[-1]
    actual, fitted, held_out = map(unit.rounded, lines[:, last])
    told = (
        f'At the last point tested, {outcome} is {actual}. "{fit.name}" has it as {fitted} when '
        f"fitted, and as {held_out} when held out."
    )
    is_dated = bool(calendar and calendar.clock.gives_days)
    along = listing(map(labels.of_column, calendar.columns)) if calendar else "Row"
    draw = partial(_draw, course.instants, lines, is_dated)
    drawing = Drawing(draw, Margins(50, 16, 52, 38), 280, along, unit.heading(outcome))
    return [Chart("time", "Does it keep up through time?", caption, told, drawing)]


def _draw(times: Array, lines: Array, is_dated: bool, axes: Axes, colours: Palette) -> None:
    actual, fitted, held_out = lines
    drawn = [
        *axes.plot(times, actual, color=colours.ink, linewidth=1.4),
        *axes.plot(times, fitted, color=colours.muted, linewidth=1, linestyle=(0, (2, 1.5))),
        *axes.plot(times, held_out, color=colours.accent, linewidth=1.8),
    ]
    # A wild forecast must not flatten the rest.
    low, high = np.min(lines[:2]), np.max(lines[:2])
    bottom, top = axes.get_ylim()
    if high > low:
        axes.set_ylim(max(bottom, 2 * low - high), min(top, 2 * high - low))
    if is_dated or are_years(times):
        as_times(axes.xaxis, are_dates=is_dated)
    legend(axes, drawn, ["Actual", "Fitted", "Held out"], 3)
