"""How much each input matters, and the prediction against each of the leading ones."""

from collections.abc import Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes

from regreport.arrays import Array
from regreport.report.charts.bars import MOST_LINES, Line, around, bars, summary
from regreport.report.charts.canvas import Drawing, Margins, Palette, as_times, legend, numbered
from regreport.report.charts.lettering import shortened
from regreport.report.document import Chart
from regreport.report.subject import Subject
from regreport.result.explaining.variables import Variable
from regreport.wording import count, digits_for, listing, number, percent

_POINTS = 40
_DASHES = "-", (0, (4, 2)), (0, (1, 1.5))


class _Band(NamedTuple):
    """In the outcome's own units."""

    name: str  # of the other input's value, if the chart is split by one
    low: Array
    value: Array
    high: Array


def importance_charts(subject: Subject) -> list[Chart]:
    if not (subject.described and (shares := subject.explanation.importance)):
        return []
    lines = [
        Line(subject.names.of_share(name), _share(share), min(share, 0), share, max(share, 0), True)
        for name, share in list(shares.items())[:MOST_LINES]
    ]
    caption = (
        f"The model explains {percent(sum(shares.values()))} of the variation, shared out here. "
        "Inputs that move together split what they explain."
    )
    if len(shares) > len(lines):
        caption += f" Shown: the largest {len(lines)} of {len(shares):,}."
    drawn = [
        line._replace(low=100 * line.low, value=100 * line.value, high=100 * line.high)
        for line in lines
    ]
    response = subject.labels.of(subject.explanation.predictor.transform.response)
    drawing = bars(drawn, (), around(drawn, 0), f"% of the variation in {response}")
    return [Chart("importance", "What matters most?", caption, summary(lines), drawing)]


def effect_charts(subject: Subject, most: int = 3) -> list[Chart]:
    charts: list[Chart] = []
    for variable in filter(
        subject.is_shown, subject.explanation.variables if subject.described else ()
    ):
        if len({*subject.explanation.values(variable)}) > 1:
            charts += _chart(subject, variable, numbered("effects", most)[len(charts)])
        if len(charts) == most:
            break
    return charts


def _share(share: float) -> str:
    return "< 0.1%" if -1e-9 < share < 0.001 else percent(share)


def _chart(subject: Subject, variable: Variable, kind: str) -> list[Chart]:
    explanation, names, labels = subject.explanation, subject.names, subject.labels
    is_stepped = bool(variable.category) or explanation.is_binary(variable)
    partner = next(filter(subject.is_shown, explanation.partners(variable)), None)
    splits = names.splits(partner) if partner else [None]
    values: Any = (
        explanation.values(variable) if is_stepped else explanation.step(variable).grid(_POINTS)
    )
    caption = "For a row that is average in all else, with 95% intervals for that average."
    if variable.category and len(levels := names.common_levels(variable)) > 1:
        room = (MOST_LINES if partner or len(levels) > 12 else 12) // len(splits)
        commonest = sorted(levels, key=lambda level: -levels[level])[:room]
        values = [level for level in values if level in commonest]
        caption += _shown(len(values), len(explanation.levels(variable)), "")
    if partner and partner.category:
        caption += _shown(len(splits), len(explanation.levels(partner)), f" of {names.of(partner)}")
    if explanation.now(variable):
        caption += " Each value is taken to have lasted."
    bands = [_band(subject, variable, values, partner, split) for split in splits]
    if not (bands := [band for band in bands if not np.isnan(band.value).all()]):
        return []
    outcome = explanation.predictor.transform.base
    up = labels.axis(f"Predicted {names.outcome}", outcome)
    title = (
        f"Predicted {names.outcome} by {listing(map(names.of, filter(None, [variable, partner])))}"
    )
    digits = digits_for(
        np.nanmax(bands[0].value), np.nanmax(bands[0].value) - np.nanmin(bands[0].value)
    )

    def amount(value: float) -> str:
        return labels.amount(number(float(f"{value:.{digits}g}"), digits), outcome)

    if is_stepped:
        lines = [
            Line(
                ", ".join(filter(None, [names.value(variable, level), name])),
                amount(y[at]),
                low[at],
                y[at],
                high[at],
                True,
            )
            for at, level in enumerate(values)
            for name, low, y, high in bands
            if not np.isnan(y[at])
        ]
        if not (partner or variable.date_part):
            lines.sort(key=lambda line: -line.value)
        told, drawing = summary(lines), bars(lines, (), around(lines), up)
    else:
        step = explanation.step(variable)
        first, last = (names.value(variable, step.rounded(end)) for end in step.reach)
        each = (
            f"{f'for {b.name}, ' * bool(b.name)}{amount(b.value[0])} to {amount(b.value[-1])}"
            for b in bands
        )
        told = f"From about {first} to {last}, the prediction goes: {'; '.join(each)}."
        along = names.of(variable) + " (days)" * (bool(step.noun) and not names.is_date(variable))
        draw = partial(_draw, values, bands, names.is_date(variable), names.is_year(variable))
        margins = Margins(50, 16, 52 if partner else 22, 38)
        drawing = Drawing(draw, margins, 260, labels.axis(along, variable.measure), up)
    return [Chart(kind, title, caption, told, drawing)]


def _shown(shown: int, levels: int, whose: str) -> str:
    return f" Shown: the commonest {shown} of {count(levels, 'level')}{whose}." * (shown < levels)


def _band(
    subject: Subject, variable: Variable, values: Any, partner: Variable | None, split: Any
) -> _Band:
    predictor = subject.explanation.predictor
    others = {partner: [split] * len(values)} if partner else {}
    curve = subject.explanation.curve({variable: values} | others)
    low, high = np.sort(
        predictor.transform.restore(np.array(curve.interval()), predictor.bias), axis=0
    )
    name = subject.names.value(partner, split) if partner else ""
    return _Band(name, low, predictor.transform.restore(curve.values, predictor.bias), high)


def _draw(
    grid: Array, bands: Sequence[_Band], is_date: bool, is_year: bool, axes: Axes, colours: Palette
) -> None:
    lines = []
    for band, tone, dashes in zip(
        bands, (colours.accent, colours.ink, colours.muted), _DASHES, strict=False
    ):
        axes.fill_between(grid, band.low, band.high, color=tone, alpha=0.16, linewidth=0)
        lines += axes.plot(grid, band.value, color=tone, linewidth=2, linestyle=dashes)
    if is_date or is_year:
        as_times(axes.xaxis, are_dates=is_date)
    if bands[0].name:
        legend(axes, lines, shortened([band.name for band in bands], 36 // len(bands)), len(bands))
