"""Charts of the described model's rows."""

from collections.abc import Collection
from functools import partial

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import FuncFormatter, LogLocator, NullLocator
from scipy.special import ndtri

from regreport.arrays import Array
from regreport.frame.model_frame import ModelFrame
from regreport.report.charts.canvas import Drawing, Margins, Palette, tick
from regreport.report.document import Chart
from regreport.report.subject import Subject
from regreport.report.units import Unit, shorten_points
from regreport.scoring.fit import Fit
from regreport.wording import count, number, score

OF_ROWS = ("predicted", "residuals", "qq")
_MOST_POINTS = 600
_MARGINS = Margins(50, 16, 22, 38)
_WIDE = 8  # the ratio of largest to smallest, from which a logged outcome gets a log axis


def residual_charts(subject: Subject, kinds: Collection[str] = OF_ROWS) -> list[Chart]:
    fit, model_frame = subject.described, subject.result.model_frame
    if not (fit and model_frame):
        return []
    dots = _Dots(subject, fit, model_frame)
    charts = [dots.predicted()]
    if not fit.is_perfect:
        charts += [dots.residuals(), dots.quantiles()]
    return [chart for chart in charts if chart.kind in kinds]


class _Dots:
    """The rows that are drawn: all of them, or a sample."""

    def __init__(self, subject: Subject, fit: Fit, model_frame: ModelFrame) -> None:
        labels, transform, rows = subject.labels, fit.coded.transform, model_frame.kept
        self._fit, self._transform, self._unit = fit, transform, subject.names.outcome_unit
        self._which = f"Each dot is one of the {count(fit.n, 'row')}."
        self._among = "On the rows that were fitted"
        if fit.n > _MOST_POINTS:
            rows = np.random.default_rng(0).choice(rows, _MOST_POINTS, replace=False)
            sample = f"a random sample of {_MOST_POINTS} of the {fit.n:,} rows"
            self._which, self._among = f"The dots are {sample}.", f"In {sample}"
        response = model_frame.numbers(fit.coded.candidate.response, rows)[0]
        fitted = subject.explanation.predictor.fitted_values(model_frame, rows)
        self._residuals, self._weights = response - fitted, model_frame.weights(rows)
        self._actual = transform.restore(response, None)
        self._predicted = transform.restore(fitted, None)
        self._scale = labels.in_words(transform.response)
        self._along = self._unit.heading(f"Predicted {subject.names.outcome}")
        self._is_wide = transform.is_log and self._actual.max() > _WIDE * self._actual.min()

    def predicted(self) -> Chart:
        fit, up = self._fit, self._unit.heading("Actual")
        scale = "" if self._transform.curve == "linear" else f", on the scale of {self._scale}"
        logged = "xy" if self._is_wide else ""
        return Chart(
            "predicted",
            "Actual against predicted",
            f'{self._which} The nearer the line, the better "{fit.name}" fits.',
            f'The predictions of "{fit.name}" follow the actual values with an R² of '
            f"{score(fit.r2)}{scale}.",
            _scatter(self._predicted, self._actual, 1, self._along, up, logged),
        )

    def residuals(self) -> Chart:
        misses, unit, digits = self._actual - self._predicted, self._unit.of_differences, 3
        up = unit.heading("Actual less predicted")
        if self._transform.is_log:
            misses, unit, digits = 100 * misses / self._predicted, Unit("%"), 2
            up = "Actual less predicted (% of predicted)"
        low, high = (unit.rounded(end, digits) for end in np.quantile(misses, [0.05, 0.95]))
        if self._transform.curve in ("sqrt", "log1p"):
            misses, up = self._residuals, f"Miss in {self._scale}"
        advice = "An even band is good. A curve or a funnel means that something is being missed."
        if self._weights is not None:  # rows of low weight are expected to miss by more
            total = self._fit.solution.reduced.weight
            misses = misses * np.sqrt(self._weights * self._fit.n / total)
            advice = f"Misses are scaled to a row of average weight. {advice}"
            up += ", weighted"
        return Chart(
            "residuals",
            "Is there a pattern in the misses?",
            f"{self._which} {advice}",
            shorten_points(f"{self._among}, nine misses in ten lie between {low} and {high}."),
            _scatter(self._predicted, misses, 0, self._along, up, "x" if self._is_wide else ""),
        )

    def quantiles(self) -> Chart:
        weights = 1 if self._weights is None else self._weights
        sizes = np.sort(self._residuals * np.sqrt(weights * self._fit.df_resid / self._fit.ssr))
        expected = ndtri((np.arange(len(sizes)) + 0.5) / len(sizes))
        along, up = "Expected under a bell curve", "Miss, in standard deviations"
        return Chart(
            "qq",
            "Are the misses bell-shaped?",
            f"A normal Q-Q plot. {self._which} "
            "Dots that leave the line at its ends are unusual misses.",
            f"{self._among}, the misses run from {number(sizes[0], 2)} to {number(sizes[-1], 2)} "
            f"standard deviations, where a bell curve would reach ±{number(expected[-1], 2)}.",
            _scatter(expected, sizes, 1, along, up),
        )


def _scatter(x: Array, y: Array, slope: float, along: str, up: str, logged: str = "") -> Drawing:
    return Drawing(partial(_draw, x, y, slope, logged), _MARGINS, along=along, up=up)


def _draw(x: Array, y: Array, slope: float, logged: str, axes: Axes, colours: Palette) -> None:
    for name, values in zip(logged, (x, y), strict=False):
        axes.set(**{f"{name}scale": "log"})
        axis, decades = getattr(axes, f"{name}axis"), np.ptp(np.log10(values))
        axis.set_major_locator(LogLocator(subs=(1, 2, 5) if decades < 2 else (1,), numticks=7))
        axis.set_major_formatter(FuncFormatter(tick))
        axis.set_minor_locator(NullLocator())
    axes.plot(x, y, "o", color=colours.accent, ms=4, mew=0, alpha=0.55 if len(x) > 50 else 0.9)
    ends = np.array([x.min(), x.max()])
    axes.plot(ends, slope * ends, color=colours.ink, linewidth=1)
