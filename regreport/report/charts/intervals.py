"""Charts of named estimates with their uncertainty: held-out errors, and coefficients."""

import math
from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes

from regreport.report.charts.canvas import Drawing, Margins, Palette, fitted, label_axes
from regreport.report.document import Chart, plain
from regreport.report.labels import Labels
from regreport.result.record import Result
from regreport.scoring.fit import Baseline, Fit
from regreport.wording import capitalised, count, number

_MOST_LINES = 8
_LINE_HEIGHT = 33
_MARGINS = Margins(14, 16, 2, 38)


class _Line(NamedTuple):
    name: str
    text: str
    low: float
    value: float
    high: float
    stands_out: bool


def error_chart(result: Result, shown: Sequence[Fit], labels: Labels) -> Chart:
    transform, best, to_beat = result.design.outcome, result.ranking.best, result.baselines[0]
    fits = [fit for fit in shown if fit.coded.comparable][: _MOST_LINES - 1]

    def line(name: str, fit: Fit | Baseline) -> _Line:
        held_out = fit.held_out
        share = held_out.loss_error / held_out.loss if held_out.loss else 0
        sizes = held_out.rmse * np.sqrt([max(1 - share, 0), 1, 1 + share])
        if transform.is_log:
            sizes = 100 * np.expm1(np.minimum(sizes / abs(transform.slope), 100))
        low, value, high = sizes.tolist()
        text = plain(labels.miss(held_out.rmse, transform).text)
        return _Line(name, text, low, value, high, fit is best)

    lines = [*(line(fit.name, fit) for fit in fits), line(capitalised(to_beat.name), to_beat)]
    baseline = lines[-1].value
    reach = min(max(line.high for line in lines), max(2 * baseline, lines[-1].high))
    name = "Weighted held-out error" if result.design.options.weights else "Held-out error"
    axis = f"{name} (%)" if transform.is_log else labels.axis(name, transform.response)
    caption = (
        f"Errors on {result.method.passes_as_new or 'unseen rows'}: further left is better. "
        "Bars reach one standard error; dashes mark the baseline."
    )
    if len(fits) < len(result.fits):
        caption += f" Shown: the leading {len(fits)} of {len(result.fits):,} models."
    drawing = _drawing(lines, baseline, (0, 1.04 * reach or 1), axis)
    return Chart(
        "error", "How far off is each model?", labels.prose(caption), _summary(lines), drawing
    )


def coefficient_chart(fit: Fit, labels: Labels) -> Iterator[Chart]:
    figures = fit.coefficients.times(fit.standard_units).with_intervals()
    columns = [(subterm, at) for _, subterm in fit.coded.coded_terms for at in range(subterm.width)]
    lines = [
        # Where there is no interval, its ends are NaN, and `min` and `max` keep the value.
        _Line(
            labels.of_coefficient(*column),
            number(value, 2),
            min(value, low),
            value,
            max(value, high),
            True,
        )
        for column, (value, low, high) in zip(columns, figures, strict=True)
        if column[0].codings and not math.isnan(value)
    ]
    if not lines:
        return
    caption = (
        f'Coefficients of "{fit.name}" on a common scale, with 95% intervals. '
        "A bar that crosses zero shows no clear link."
    )
    if len(fit.coded.lone_terms) < len(fit.coded.terms):
        caption += " Terms in an interaction or a curve cannot be read alone."
    if len(lines) > _MOST_LINES:
        caption += f" The largest {_MOST_LINES} of {count(len(lines), 'coefficient')} are shown."
    lines = sorted(lines, key=lambda line: -abs(line.value))[:_MOST_LINES]
    low, high = min(0, *(line.low for line in lines)), max(0, *(line.high for line in lines))
    room = 0.04 * (high - low) or 1
    drawing = _drawing(lines, 0, (low - room, high + room), "Standardised coefficient")
    yield Chart("coefficients", "How large is each coefficient?", caption, _summary(lines), drawing)


def _summary(lines: Sequence[_Line]) -> str:
    return "; ".join(f"{line.name}: {line.text}" for line in lines) + "."


def _drawing(
    lines: Sequence[_Line], mark: float, limits: tuple[float, float], axis: str
) -> Drawing:
    height = _MARGINS.top + _MARGINS.bottom + _LINE_HEIGHT * len(lines)
    return Drawing(partial(_draw, lines, mark, limits, axis), _MARGINS, height)


def _draw(
    lines: Sequence[_Line],
    mark: float,
    limits: tuple[float, float],
    axis: str,
    axes: Axes,
    colours: Palette,
) -> None:
    """Each name has a strip of its own above its bar, so that a long one hides nothing."""
    places = np.arange(len(lines)) + 0.74
    axes.set(xlim=limits, ylim=(len(lines), 0), yticks=[])
    axes.grid(False)
    label_axes(axes, axis)
    axes.hlines(places, *limits, colors=colours.rule, linewidths=1)
    dashes = np.add.outer(places, [-0.16, 0.16, np.nan]).ravel()
    axes.plot(
        np.full(len(dashes), mark), dashes, color=colours.ink, linewidth=1.2, linestyle=(0, (2, 1))
    )
    tones = [colours.accent if line.stands_out else colours.muted for line in lines]
    lows, highs = (
        [min(end, limits[1]) for end in ends]
        for ends in zip(*((line.low, line.high) for line in lines), strict=True)
    )
    axes.hlines(places, lows, highs, colors=tones, linewidths=3)
    across = axes.get_yaxis_transform()
    for place, line, tone in zip(places.tolist(), lines, tones, strict=True):
        marker = ">" if line.value > limits[1] else "o"
        axes.plot(min(line.value, limits[1]), place, marker, color=tone, ms=7, clip_on=False)
        axes.text(0, place - 0.3, fitted(line.name, 48 - len(line.text)), transform=across)
        axes.text(1, place - 0.3, line.text, transform=across, ha="right", color=tone)
