"""Named values with their intervals, one beneath the other."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes

from regreport.report.charts.canvas import Drawing, Margins, Palette
from regreport.report.charts.lettering import shortened
from regreport.report.units import shorten_points

MOST_LINES = 8
_LINE_HEIGHT = 33
_LONGEST_TEXT = 14
_MARGINS = Margins(14, 16, 2, 38)


class Line(NamedTuple):
    name: str
    text: str
    low: float
    value: float
    high: float
    stands_out: bool


def around(lines: Sequence[Line], *marks: float) -> tuple[float, float]:
    """Limits that hold them all."""
    ends = [*marks, *(end for line in lines for end in (line.low, line.value, line.high))]
    low, high = float(np.nanmin(ends)), float(np.nanmax(ends))
    room = 0.04 * (high - low) or 1
    return low - room, high + room


def summary(lines: Sequence[Line]) -> str:
    return shorten_points("; ".join(f"{line.name}: {line.text}" for line in lines) + ".")


def bars(
    lines: Sequence[Line], marks: Sequence[float], limits: tuple[float, float], axis: str
) -> Drawing:
    """Each line has one of the `marks`, if there are any."""
    height = _MARGINS.top + _MARGINS.bottom + _LINE_HEIGHT * len(lines)
    return Drawing(partial(_draw, lines, marks, limits), _MARGINS, height, axis)


def _draw(
    lines: Sequence[Line],
    marks: Sequence[float],
    limits: tuple[float, float],
    axes: Axes,
    colours: Palette,
) -> None:
    """Each name has a strip of its own above its bar, so that a long one hides nothing."""
    places = np.arange(len(lines)) + 0.74
    axes.set(xlim=limits, ylim=(len(lines), 0), yticks=[])
    axes.grid(False)
    axes.hlines(places, *limits, colors=colours.rule, linewidths=1)
    if marks:
        dashes = np.add.outer(places, [-0.16, 0.16, np.nan]).ravel()
        axes.plot(np.repeat(marks, 3), dashes, color=colours.ink, lw=1.2, linestyle=(0, (2, 1)))
    tones = [colours.accent if line.stands_out else colours.muted for line in lines]
    lows = [min(line.low, limits[1]) for line in lines]
    highs = [min(line.high, limits[1]) for line in lines]
    axes.hlines(places, lows, highs, colors=tones, linewidths=3)
    across = axes.get_yaxis_transform()
    # The axis names the unit, so a long one need not crowd out the names.
    texts = [
        line.text if len(line.text) <= _LONGEST_TEXT else line.text.split()[0] for line in lines
    ]
    names = shortened([line.name for line in lines], 48 - max(map(len, texts)))
    for place, line, name, text, tone in zip(places, lines, names, texts, tones, strict=True):
        marker = ">" if line.value > limits[1] else "o"
        axes.plot(min(line.value, limits[1]), place, marker, color=tone, ms=7, clip_on=False)
        axes.text(0, place - 0.3, name, transform=across)
        axes.text(1, place - 0.3, text, transform=across, ha="right", color=tone)
