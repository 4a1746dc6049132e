"""Charts of the recommended model's rows."""

from collections.abc import Iterator
from functools import partial

import numpy as np
from matplotlib.axes import Axes
from scipy.special import ndtri

from regreport.arrays import Array
from regreport.design.build import Design
from regreport.frame.model_frame import ModelFrame
from regreport.report.charts.canvas import Drawing, Margins, Palette, label_axes
from regreport.report.document import Chart
from regreport.report.labels import Labels
from regreport.result.predictor import Predictor
from regreport.scoring.fit import Fit
from regreport.wording import count, number, score

_MOST_POINTS = 600
_MARGINS = Margins(50, 16, 22, 38)


def residual_charts(
    fit: Fit, design: Design, model_frame: ModelFrame, labels: Labels
) -> Iterator[Chart]:
    response = fit.coded.candidate.response
    rows, which = model_frame.kept, f"Each dot is one of the {count(fit.n, 'row')}."
    if fit.n > _MOST_POINTS:
        rows = np.random.default_rng(0).choice(rows, _MOST_POINTS, replace=False)
        which = f"The dots are a random sample of {_MOST_POINTS} of the {fit.n:,} rows."
    actual = model_frame.numbers(response, rows)[0]
    predicted = Predictor.of(fit, design).fitted_values(model_frame, rows)
    along = labels.axis(f"Predicted {labels.of(response)}", response)
    yield Chart(
        "predicted",
        "Actual against predicted",
        f"{which} The nearer the line, the better the fit.",
        f'The predictions of "{fit.name}" follow the actual values with an R² of {score(fit.r2)}.',
        _scatter(predicted, actual, 1, along, labels.axis("Actual", response)),
    )
    if fit.is_perfect:
        return
    misses, weights = actual - predicted, model_frame.weights(rows)
    low, high = (labels.amount(number(end), response) for end in np.quantile(misses, [0.05, 0.95]))
    yield Chart(
        "residuals",
        "Is there a pattern in the misses?",
        f"{which} An even band is good. A curve or a funnel means that something is being missed.",
        f"Nine misses in ten lie between {low} and {high}.",
        _scatter(predicted, misses, 0, along, labels.axis("Actual less predicted", response)),
    )
    sizes = np.sort(misses * np.sqrt((1 if weights is None else weights) * fit.df_resid / fit.ssr))
    expected = ndtri((np.arange(len(rows)) + 0.5) / len(rows))
    yield Chart(
        "qq",
        "Are the misses bell-shaped?",
        f"A normal Q-Q plot. {which} Dots that leave the line at its ends are unusual misses.",
        f"The misses run from {number(sizes[0], 2)} to {number(sizes[-1], 2)} standard "
        f"deviations, where a bell curve would reach ±{number(expected[-1], 2)}.",
        _scatter(expected, sizes, 1, "Expected under a bell curve", "Miss, in standard deviations"),
    )


def _scatter(x: Array, y: Array, slope: float, along: str, up: str) -> Drawing:
    return Drawing(partial(_draw, x, y, slope, along, up), _MARGINS)


def _draw(
    x: Array, y: Array, slope: float, along: str, up: str, axes: Axes, colours: Palette
) -> None:
    label_axes(axes, along, up)
    axes.plot(x, y, "o", color=colours.accent, ms=4, mew=0, alpha=0.55 if len(x) > 50 else 0.9)
    ends = np.array([x.min(), x.max()])
    axes.plot(ends, slope * ends, color=colours.ink, linewidth=1)
