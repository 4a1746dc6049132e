"""The prediction against each of the leading inputs."""

from collections.abc import Sequence
from functools import partial
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes

from regreport.arrays import Array
from regreport.report.charts.bars import MOST_LINES, Line, around, bars, summary
from regreport.report.charts.canvas import Drawing, Margins, Palette, as_times, legend, numbered
from regreport.report.charts.lettering import shortened
from regreport.report.common_levels import commonest, split_values
from regreport.report.document import Chart
from regreport.report.subject import Subject
from regreport.result.explaining.variables import Variable
from regreport.wording import digits_for, listing

_POINTS = 40
_MONTHS = 12  # so many levels are all shown
_DASHES = "-", (0, (4, 2)), (0, (1, 1.5))


class _Band(NamedTuple):
    """In the outcome's own units."""

    name: str  # of the other input's value, if the chart is split by one
    low: Array
    value: Array
    high: Array


def effect_charts(subject: Subject, most: int = 3) -> list[Chart]:
    variables = subject.explanation.variables if subject.described else ()
    plots = (_Plot(subject, each) for each in variables if subject.names.is_shown(each))
    drawable = islice((plot for plot in plots if plot.bands), most)
    return [
        plot.chart(kind) for plot, kind in zip(drawable, numbered("effects", most), strict=False)
    ]


class _Plot:
    """The prediction along one input, at a few values of another that it interacts with."""

    def __init__(self, subject: Subject, variable: Variable) -> None:
        explanation, names = subject.explanation, subject.names
        partner = next(filter(names.is_shown, explanation.partners(variable)), None)
        self._explanation, self._names = explanation, names
        self._variable, self._partner = variable, partner
        self._splits = split_values(explanation, partner) if partner else [None]
        self._values: Any = explanation.values(variable)
        self._is_curve = not (variable.category or explanation.is_binary(variable))
        if variable.category:
            is_year_round = not partner and len(self._values) <= _MONTHS
            room = _MONTHS if is_year_round else MOST_LINES // len(self._splits)
            self._values = commonest(explanation.levels(variable), room)
        elif self._is_curve:
            self._values = explanation.step(variable).grid(_POINTS)
        can_move = len({*self._values}) > 1 and not explanation.is_settled(variable)
        bands = map(self._band, self._splits) if can_move else ()
        self.bands = [band for band in bands if not np.isnan(band.value).all()]

    def chart(self, kind: str) -> Chart:
        names, variable, partner = self._names, self._variable, self._partner
        caption = "For a row that is average in all else, with 95% intervals for that average."
        for each, shown in (variable, self._values), (partner, self._splits):
            levels = len(self._explanation.levels(each)) if each and each.category else 0
            if each and len(shown) < levels:
                which = f"{len(shown)} of {levels:,} levels of {names.of(each)}"
                caption += f" Shown: the commonest {which}."
        if self._explanation.now(variable):
            caption += " Each value is taken to have lasted."
            if self._explanation.has_carry_over:
                caption += f" Nothing carries over through earlier {names.outcome}."
        predicted, inputs = f"Predicted {names.outcome}", filter(None, [variable, partner])
        axis = names.outcome_unit.heading(predicted)
        told, drawing = self._curves(axis) if self._is_curve else self._bars(axis)
        title = f"{predicted} by {listing(map(names.of, inputs))}"
        return Chart(kind, title, caption, told, drawing)

    def _bars(self, axis: str) -> tuple[str, Drawing]:
        lines = []
        for at, level in enumerate(self._values):
            for split, low, value, high in self.bands:
                name = ", ".join(filter(None, [self._names.value(self._variable, level), split]))
                if not np.isnan(value[at]):
                    text = self._amount(value[at])
                    lines.append(Line(name, text, low[at], value[at], high[at], True))
        if not (self._partner or self._variable.date_part):
            lines.sort(key=lambda line: -line.value)
        return summary(lines), bars(lines, (), around(lines), axis)

    def _curves(self, axis: str) -> tuple[str, Drawing]:
        names, variable, step = self._names, self._variable, self._explanation.step(self._variable)
        first, last = (names.value(variable, step.rounded(end)) for end in step.reach)
        each = []
        for band in self.bands:
            course = f"{self._amount(band.value[0])} to {self._amount(band.value[-1])}"
            each.append(f"{course} for {band.name}" if band.name else course)
        is_date = names.is_date(variable)
        along = names.of(variable) + (" (days)" if step.noun and not is_date else "")
        draw = partial(_draw, self._values, self.bands, is_date, names.is_year(variable))
        margins = Margins(50, 16, 52 if self._partner else 22, 38)
        along = names.labels.unit(variable.measure).heading(along)
        drawing = Drawing(draw, margins, along=along, up=axis)
        return f"From about {first} to {last}, the prediction goes from {listing(each)}.", drawing

    def _band(self, split: Any) -> _Band:
        predictor, partner = self._explanation.predictor, self._partner
        others = {partner: [split] * len(self._values)} if partner else {}
        curve = self._explanation.curve({self._variable: self._values} | others)
        heights = np.array([curve.values, *curve.interval()])
        value, *ends = predictor.transform.restore(heights, predictor.bias)
        name = self._names.value(partner, split) if partner else ""
        return _Band(name, np.minimum(*ends), value, np.maximum(*ends))

    def _amount(self, value: float) -> str:
        """To as many digits as tell its highest from its lowest."""
        highest, lowest = np.nanmax(self.bands[0].value), np.nanmin(self.bands[0].value)
        digits = digits_for(highest, highest - lowest)
        if abs(value) >= 10**digits:  # whose last whole digits would claim too much
            value = float(f"{value:.{digits}g}")
        return self._names.outcome_unit.rounded(value, digits)


def _draw(
    grid: Array, bands: Sequence[_Band], is_date: bool, is_year: bool, axes: Axes, colours: Palette
) -> None:
    lines, tones = [], (colours.accent, colours.ink, colours.muted)
    for band, tone, dashes in zip(bands, tones, _DASHES, strict=False):
        axes.fill_between(grid, band.low, band.high, color=tone, alpha=0.16, linewidth=0)
        lines += axes.plot(grid, band.value, color=tone, linewidth=2, linestyle=dashes)
    if is_date or is_year:
        as_times(axes.xaxis, are_dates=is_date)
    if bands[0].name:
        legend(axes, lines, shortened([band.name for band in bands], 36 // len(bands)), len(bands))
