"""The cliff chart: three kinds of R² against model size."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from regreport.arrays import Array
from regreport.report.charts.canvas import Drawing, Margins, Palette, legend
from regreport.report.document import Chart
from regreport.report.glossary import headers
from regreport.report.subject import Subject
from regreport.scoring.fit import Fit
from regreport.wording import count, number, quoted, score

_MOST_MODELS = 18
_ROOMY_COLUMNS = 8  # with more columns than this, numbers stand upright
_FLOOR = -0.25  # a lower value is drawn here, with its number


def cliff_charts(subject: Subject, fewest: int = 1) -> list[Chart]:
    result, shown, labels = subject.result, subject.shown, subject.labels
    best = subject.recommended
    transform = (best or shown[0]).coded.transform
    peers = [fit for fit in result.fits if fit.coded.transform == transform]
    if len(peers) < fewest:
        return []
    fallen = {flag.model for flag in result.flags if flag.code == "overfitting_cliff"}
    caption = "Each column is a model. Where held-out R² drops away from R², "
    caption += f"its fit does not carry over to {result.method.passes_as_new or 'unseen rows'}."
    top = max(peers, key=lambda fit: np.nan_to_num(_held_out(fit), nan=-np.inf))
    baseline, to_beat, against = result.baselines[0], [], ""
    is_marked = result.method.passes_as_new and transform == result.design.outcome
    if is_marked and np.isfinite(baseline.held_out.r2):
        to_beat = [baseline.held_out.r2]
        against = f", against {score(baseline.held_out.r2)} for {baseline.named}"
        caption += f" Dashes mark the score to beat, that of {baseline.named}."
    if len(peers) > _MOST_MODELS + 2:
        peers = _best_of_each_size(peers, best)
        caption += f" Shown: the best on held-out rows at each of {count(len(peers), 'size')}"
        caption += ", or the recommended model." if best else "."
    among = ""
    if any(fit.coded.transform != transform for fit in result.fits):
        among = f"Only models of `{transform.response.label}` are shown, scored on that scale. "
        caption += f" {among}".rstrip()
    peers.sort(key=lambda fit: (fit.p, fit.r2))
    cliffs = [fit.name for fit in result.fits if fit.name in fallen]
    summary = (
        f'{among}Held-out R² is highest, at {score(_held_out(top))}, for "{top.name}", which has '
        f"{count(top.p, 'predictor')}{against}. "
        f"Over the cliff: {quoted(cliffs, 3) or 'no model'}."
    )
    draw = partial(_draw, peers, best, cliffs, to_beat)
    drawing = Drawing(draw, Margins(40, 4, 54, 38), 290, "Number of predictors in the model")
    title = "Does a bigger model help?"
    return [Chart("cliff", title, labels.prose(caption), labels.prose(summary), drawing)]


def _held_out(fit: Fit) -> float:
    return fit.held_out.r2_on_fitted_scale if fit.coded.converted else fit.held_out.r2


def _best_of_each_size(fits: Sequence[Fit], best: Fit | None) -> list[Fit]:
    worst_first = sorted(fits, key=lambda fit: (fit is best, -fit.held_out.loss))
    leaders = {fit.p: fit for fit in worst_first}
    sizes = sorted(leaders)
    chosen = {sizes[round(at)] for at in np.linspace(0, len(sizes) - 1, _MOST_MODELS)}
    return [leaders[size] for size in sizes if size in chosen or leaders[size] is best]


def _draw(
    fits: list[Fit],
    best: Fit | None,
    cliffs: list[str],
    to_beat: list[float],
    axes: Axes,
    colours: Palette,
) -> None:
    figures = np.array([(fit.r2, fit.adj_r2, _held_out(fit)) for fit in fits]).T
    # Where the baseline itself is below 0, there must be room to fall short of it.
    floor = min([_FLOOR, *(1 - (1 - _FLOOR) * (1 - level) for level in to_beat)])
    places, drawn = np.arange(len(fits)), np.maximum(figures, floor)
    is_cliff = np.array([fit.name in cliffs for fit in fits])
    low, high = min([np.nanmin(drawn), *to_beat]), max([np.nanmax(drawn), *to_beat])
    _frame(axes, [fit.p for fit in fits], low, high, floor, colours)
    for level in to_beat:
        axes.axhline(level, color=colours.ink, linewidth=1.2, linestyle=(0, (2, 1)))

    gaps = np.where(is_cliff, colours.danger, colours.muted).tolist()
    axes.vlines(places, np.nanmin(drawn, axis=0), drawn[0], colors=gaps, linewidths=1.3)
    r2, adjusted, held_out = headers("r2", "adj_r2", "cv_r2")
    axes.plot(places, drawn[0], "o", mec=colours.ink, mfc=colours.paper, ms=8, label=r2)
    axes.plot(places, drawn[1], "_", color=colours.ink, ms=13, mew=1.3, label=adjusted)
    axes.plot(places, drawn[2], "o-", color=colours.accent, ms=5, lw=1.3, label=held_out)
    _below_the_floor(axes, np.nanmin(figures, axis=0), floor, colours)
    _badges(axes, places[[fit is best for fit in fits]], "Recommended", "*", 12, colours.accent)
    _badges(axes, places[is_cliff], "Cliff", "X", 9, colours.danger)

    handles = axes.get_legend_handles_labels()[0]
    by_column = [handles[at] for at in (0, 3, 1, 4, 2) if at < len(handles)]
    legend(axes, by_column, [str(each.get_label()) for each in by_column], 3)


def _frame(
    axes: Axes, sizes: list[int], low: float, high: float, floor: float, colours: Palette
) -> None:
    below = 0.08
    if low <= floor:  # numbers hang beneath
        below = 0.16 if len(sizes) <= _ROOMY_COLUMNS else 0.28
    span = max(high - low, 0.2)  # so that a trifling gap does not look like a cliff
    low = max(high - span, min(low, 0))
    top = low + 1.07 * span
    axes.set(xlim=(-0.6, len(sizes) - 0.4), ylim=(low - below * span, top))
    axes.set_yticks([tick for tick in axes.get_yticks() if low - 0.05 * span < tick <= top])
    step = 1 if len(sizes) * len(str(sizes[-1])) <= 40 else 2
    axes.set_xticks(range(0, len(sizes), step), map(str, sizes[::step]))
    axes.grid(False, axis="x")
    if low < 0:
        axes.axhline(0, color=colours.muted, linewidth=1)


def _below_the_floor(axes: Axes, lowest: Array, floor: float, colours: Palette) -> None:
    places = np.flatnonzero(lowest < floor)
    axes.plot(places, [floor] * len(places), "v", color=colours.danger, ms=11)
    for place in places.tolist():
        value = lowest[place]
        axes.annotate(
            number(value, 2) if value > -1000 else "< −1k",
            (place, floor),
            (0, -9),
            textcoords="offset points",
            rotation=0 if len(lowest) <= _ROOMY_COLUMNS else 90,
            ha="center",
            va="top",
            color=colours.danger,
        )


def _badges(axes: Axes, places: Array, name: str, marker: str, size: int, colour: str) -> None:
    if len(places):
        style: dict[str, Any] = {"color": colour, "ms": size, "mew": 0, "clip_on": False}
        above = axes.get_xaxis_transform()
        axes.plot(places, [1.03] * len(places), marker, transform=above, label=name, **style)
