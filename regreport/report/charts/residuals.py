"""Charts of the described model's rows."""

from collections.abc import Collection, Iterator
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
from regreport.scoring.fit import Fit
from regreport.wording import count, number, score

_MOST_POINTS = 600
_MARGINS = Margins(50, 16, 22, 38)
_WIDE = 8  # the ratio of largest to smallest, from which a logged outcome gets a log axis


def residual_charts(subject: Subject, kinds: Collection[str]) -> list[Chart]:
    fit, model_frame = subject.described, subject.result.model_frame
    charts = _charts(subject, fit, model_frame) if fit and model_frame else ()
    return [chart for chart in charts if chart.kind in kinds]


def _charts(subject: Subject, fit: Fit, model_frame: ModelFrame) -> Iterator[Chart]:
    labels, transform = subject.labels, fit.coded.transform
    rows, which, among = (
        model_frame.kept,
        f"Each dot is one of the {count(fit.n, 'row')}.",
        "On the rows that were fitted",
    )
    if fit.n > _MOST_POINTS:
        rows = np.random.default_rng(0).choice(rows, _MOST_POINTS, replace=False)
        sample = f"a random sample of {_MOST_POINTS} of the {fit.n:,} rows"
        which, among = f"The dots are {sample}.", f"In {sample}"
    own = model_frame.numbers(fit.coded.candidate.response, rows)[0]
    fitted = subject.explanation.predictor.fitted_values(model_frame, rows)
    actual, predicted, outcome = (
        transform.restore(own, None),
        transform.restore(fitted, None),
        transform.base,
    )
    along = labels.axis(f"Predicted {labels.of(outcome)}", outcome)
    is_wide = transform.is_log and bool(actual.max() > _WIDE * actual.min())
    scale = (
        "" if transform.curve == "linear" else f", on the scale of {labels.of(transform.response)}"
    )
    yield Chart(
        "predicted",
        "Actual against predicted",
        f'{which} The nearer the line, the better "{fit.name}" fits.',
        f'The predictions of "{fit.name}" follow the actual values with an R² of '
        f"{score(fit.r2)}{scale}.",
        _scatter(predicted, actual, 1, along, labels.axis("Actual", outcome), "xy" * is_wide),
    )
    if fit.is_perfect:
        return
    misses, up = (
        actual - predicted,
        labels.axis("Actual less predicted", outcome, of_differences=True),
    )
    ends = [labels.difference(number(end), outcome) for end in np.quantile(misses, [0.05, 0.95])]
    if transform.is_log:
        misses, up = 100 * misses / predicted, "Actual less predicted (% of predicted)"
        ends = [f"{number(end, 2)}%" for end in np.quantile(misses, [0.05, 0.95])]
    advice = "An even band is good. A curve or a funnel means that something is being missed."
    # The model expects rows of low weight to miss by more, so that is no fault.
    weights = model_frame.weights(rows)
    evening = 1 if weights is None else np.sqrt(weights * fit.n / fit.solution.reduced.weight)
    if transform.curve in ("sqrt", "log1p"):
        misses, up = own - fitted, f"Miss in {labels.of(transform.response)}"
    if weights is not None:
        advice, up = f"Misses are scaled to a row of average weight. {advice}", f"{up}, weighted"
    yield Chart(
        "residuals",
        "Is there a pattern in the misses?",
        f"{which} {advice}",
        f"{among}, nine misses in ten lie between {ends[0]} and {ends[1]}.",
        _scatter(predicted, misses * evening, 0, along, up, "x" * is_wide),
    )
    sizes = np.sort(
        (own - fitted) * np.sqrt((1 if weights is None else weights) * fit.df_resid / fit.ssr)
    )
    expected = ndtri((np.arange(len(rows)) + 0.5) / len(rows))
    yield Chart(
        "qq",
        "Are the misses bell-shaped?",
        f"A normal Q-Q plot. {which} Dots that leave the line at its ends are unusual misses.",
        f"{among}, the misses run from {number(sizes[0], 2)} to {number(sizes[-1], 2)} standard "
        f"deviations, where a bell curve would reach ±{number(expected[-1], 2)}.",
        _scatter(expected, sizes, 1, "Expected under a bell curve", "Miss, in standard deviations"),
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
