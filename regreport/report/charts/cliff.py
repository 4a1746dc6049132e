"""The cliff chart: three kinds of R² against model size."""

from collections.abc import Sequence
from functools import partial

import numpy as np
from matplotlib.axes import Axes

from regreport.fitting.fit import Fit
from regreport.judging.judgement import Judgement
from regreport.report.charts.canvas import FONT, Chart, Margins, Palette, label_axes
from regreport.report.glossary import headers
from regreport.wording import count, number, quoted, score

_MOST_MODELS = 18
_FLOOR = -0.25  # a lower value is drawn here, with its number


def cliff_chart(judged: Judgement, shown: Sequence[Fit]) -> Chart:
    best = judged.ranking.best
    scale = (best or shown[0]).spec.scale
    peers = [fit for fit in judged.fits if fit.spec.scale == scale]
    fallen = {flag.model for flag in judged.flags if flag.code == "overfitting_cliff"}
    caption = (
        "Each column is a model. Where held-out R² drops away from R², it is memorising noise."
    )
    if len(peers) > _MOST_MODELS + 2:
        peers = _best_of_each_size(peers, best)
        caption += f" Shown: the best on held-out rows at each of {count(len(peers), 'size')}."
    if any(fit.spec.scale != scale for fit in judged.fits):
        caption += f" Only models of `{scale.response.label}` are shown."
    peers.sort(key=lambda fit: (fit.p, fit.r2))
    cliffs = [fit.name for fit in peers if fit.name in fallen]
    top = max(peers, key=lambda fit: np.nan_to_num(_held_out(fit), nan=-np.inf))
    summary = (
        f'Held-out R² is highest, at {score(_held_out(top))}, for "{top.name}", which has '
        f"{count(top.p, 'predictor')}. "
        + (
            f"Over the cliff: {quoted(cliffs, 3)}."
            if cliffs
            else "No model shown is over the cliff."
        )
    )
    draw = partial(_draw, peers, best, cliffs)
    return Chart(
        "cliff", "Does a bigger model help?", caption, summary, draw, Margins(36, 4, 54, 38), 290
    )


def _held_out(fit: Fit) -> float:
    return fit.held_out.own_r2 if fit.spec.restored else fit.held_out.r2


def _best_of_each_size(fits: Sequence[Fit], best: Fit | None) -> list[Fit]:
    leaders = {
        fit.p: fit for fit in sorted(fits, key=lambda fit: (fit is best, -fit.held_out.loss))
    }
    sizes = sorted(leaders)
    chosen = {sizes[round(at)] for at in np.linspace(0, len(sizes) - 1, _MOST_MODELS)}
    return [leaders[size] for size in sizes if size in chosen or leaders[size] is best]


def _draw(
    fits: list[Fit], best: Fit | None, cliffs: list[str], axes: Axes, colours: Palette
) -> None:
    figures = np.array([(fit.r2, fit.adj_r2, _held_out(fit)) for fit in fits]).T
    places, drawn = np.arange(len(fits)), np.maximum(figures, _FLOOR)
    low, high = np.nanmin(drawn), np.nanmax(drawn)
    span = max(high - low, 0.05)
    axes.set(xlim=(-0.6, len(fits) - 0.4), ylim=(low - 0.09 * span, low + 1.07 * span))
    step = 1 if len(fits) * len(str(fits[-1].p)) <= 40 else 2
    axes.set_xticks(places[::step], [str(fit.p) for fit in fits[::step]])
    axes.grid(False, axis="x")
    label_axes(axes, "Number of predictors in the model")
    if low < 0:
        axes.axhline(0, color=colours.muted, linewidth=1)

    gaps = [colours.danger if fit.name in cliffs else colours.muted for fit in fits]
    axes.vlines(places, np.nanmin(drawn, axis=0), drawn[0], colors=gaps, linewidths=1.5)
    styles = (
        ("o", colours.ink, colours.paper, 9),
        ("_", colours.ink, "none", 14),
        ("o", colours.accent, colours.accent, 6),
    )
    for values, name, (marker, edge, face, size) in zip(
        drawn, headers("r2", "adj_r2", "cv_r2"), styles, strict=True
    ):
        axes.plot(places, values, marker, mec=edge, mfc=face, ms=size, mew=1.3, label=name)
    for place in np.flatnonzero((figures < _FLOOR).any(axis=0)).tolist():
        axes.plot(place, _FLOOR, "v", color=colours.danger, ms=11)
        side = -1 if place > len(fits) / 2 else 1
        axes.annotate(
            number(np.nanmin(figures[:, place]), 2),
            (place, _FLOOR),
            (8 * side, 7),
            textcoords="offset points",
            rotation=90,
            ha="center",
            va="bottom",
            color=colours.danger,
            fontsize=FONT - 1,
        )

    above = axes.get_xaxis_transform()
    for name, marker, colour, size, marked in (
        ("Recommended", "*", colours.accent, 11, [fit is best for fit in fits]),
        ("Cliff", "X", colours.danger, 8, [fit.name in cliffs for fit in fits]),
    ):
        if any(marked):
            heights = [1.03] * sum(marked)
            axes.plot(
                places[marked],
                heights,
                marker,
                color=colour,
                ms=size,
                mew=0,
                transform=above,
                clip_on=False,
                label=name,
            )
    handles = axes.get_legend_handles_labels()[0]
    rows = [handles[at] for at in (0, 3, 1, 4, 2) if at < len(handles)]  # a legend fills by column
    axes.figure.legend(
        handles=rows,
        loc="upper left",
        ncols=3,
        frameon=False,
        borderpad=0,
        borderaxespad=0.2,
        handlelength=1.2,
        handletextpad=0.4,
        labelspacing=0.4,
        columnspacing=1.4,
    )
