"""A coefficient in each model, above a grid of the terms that the model has."""

from collections.abc import Sequence
from functools import partial
from statistics import fmean

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from regreport.arrays import Array
from regreport.formula.parsing import Term
from regreport.judging.focus import MOST_TRACKS, Estimate, Track
from regreport.report.charts.canvas import WIDTH, Drawing, Margins, Palette, numbered
from regreport.report.charts.lettering import shortened
from regreport.report.document import Chart
from regreport.report.focus_names import coefficient_name, outcome_name, span, term_names
from regreport.report.labels import Labels
from regreport.report.subject import Subject
from regreport.wording import count

_MOST_NAMED, _MOST_DRAWN, _MOST_TERMS = 16, 400, 12
_PLOT, _ROW, _LETTER = 160, 15, 6.2  # points


def specification_charts(subject: Subject) -> list[Chart]:
    """One for each track that the verdict gives figures for."""
    tracks = [
        track
        for focus in subject.result.focus
        for at, track in enumerate(focus.tracks[:MOST_TRACKS])
        if not (at and track.enclosing)
    ]
    kinds, models = numbered("specifications", len(tracks)), len(subject.result.fits)
    return [_chart(*each, models, subject.labels) for each in zip(kinds, tracks, strict=True)]


def _chart(kind: str, track: Track, fitted_models: int, labels: Labels) -> Chart:
    shown, size = track.estimates, len(track.estimates)
    order = "in the order given"
    if size > _MOST_NAMED:
        ranked, order = sorted(shown, key=lambda each: each.value), "from lowest to highest"
        shown = [ranked[round(at)] for at in np.linspace(0, size - 1, min(size, _MOST_DRAWN))]
    caption = (
        f"Estimates with 95% intervals, {order}. Grey ones do not exclude zero. "
        "The marks beneath show each model's other terms."
    )
    if len(shown) < fitted_models:
        caption += f" Shown: {len(shown):,} of {fitted_models:,} models."
    names = term_names(track.terms, labels)
    terms = [term for term in names if term or any(() not in each.terms for each in shown)]
    if len(terms) > _MOST_TERMS:
        caption += f" Of {len(terms):,} terms, the {_MOST_TERMS} that part the estimates most."
        kept = sorted(terms, key=partial(_gap, shown), reverse=True)[:_MOST_TERMS]
        terms = [term for term in terms if term in kept]
    short = shortened([names[term] for term in terms], 18)
    grid = [(name, [t in e.terms for e in shown]) for name, t in zip(short, terms, strict=True)]

    left = max(52, 14 + _LETTER * max((len(name) for name, _ in grid), default=0))
    models = shortened([each.model for each in shown], 16) if size <= _MOST_NAMED else []
    longest = _LETTER * max(map(len, models), default=0)
    room = (WIDTH - left - 8) / len(shown)
    is_upright = longest > room - 4
    margins = Margins(left, 8, 24, _ROW * len(grid) + (longest + 22 if is_upright else 34))
    name, outcome = coefficient_name(track, labels), outcome_name(track, labels)
    axis = labels.unit(track.transform.response).of_differences.heading(f"Difference in {outcome}")
    draw = partial(_draw, shown, grid, models, is_upright, room)
    along = "" if models else "Models, by their estimate"
    drawing = Drawing(draw, margins, margins.top + _PLOT + margins.bottom, along, axis)
    clear = sum(bool(each.side) for each in track.estimates)
    summary = (
        f"For {outcome}: {span(track, labels)} in {count(size, 'model')}. "
        f"The interval excludes zero in {clear:,}."
    )
    return Chart(kind, f"The coefficient of {name}, model by model", caption, summary, drawing)


def _gap(estimates: Sequence[Estimate], term: Term) -> float:
    having = [each.value for each in estimates if term in each.terms]
    lacking = [each.value for each in estimates if term not in each.terms]
    return abs(fmean(having) - fmean(lacking)) if having and lacking else -1


def _draw(
    shown: Sequence[Estimate],
    grid: Sequence[tuple[str, list[bool]]],
    models: Sequence[str],
    is_upright: bool,
    room: float,  # points for each model
    axes: Axes,
    colours: Palette,
) -> None:
    places = np.arange(len(shown))
    values, lows, highs, sides = np.array([(e.value, e.low, e.high, e.side) for e in shown]).T
    axes.axhline(0, color=colours.ink, linewidth=1, linestyle=(0, (2, 1)))
    for chosen, tone in (sides != 0, colours.accent), (sides == 0, colours.muted):
        bars = _strokes(places[chosen], lows[chosen], highs[chosen])
        width, alpha = (2, 1) if models else (min(room, 2), 0.4)
        axes.plot(*bars, color=tone, linewidth=width, alpha=alpha, solid_capstyle="butt")
        axes.plot(places[chosen], values[chosen], "o", color=tone, ms=np.clip(room / 2, 1.5, 7))
    axes.set(xlim=(-0.5, len(shown) - 0.5), xticks=[])

    # The grid hangs beneath the axes: across by model, and down in shares of their height.
    beneath, row = axes.get_xaxis_transform(), _ROW / _PLOT
    line = partial(Line2D, transform=beneath, clip_on=False, solid_capstyle="butt")
    for at, (name, has) in enumerate(grid, 1):
        level, marked = -at * row, places[has]
        axes.text(-0.02, level, name, transform=axes.transAxes, ha="right", va="center", size=10)
        axes.add_artist(line(axes.get_xlim(), [level] * 2, color=colours.rule, linewidth=1))
        marks = _strokes(marked, level - 0.3 * row, level + 0.3 * row)
        axes.add_artist(line(*marks, color=colours.ink, linewidth=min(9, max(room - 1, 0.7))))
    write = partial(axes.text, transform=beneath, ha="center", va="top", size=10)
    for place, model in enumerate(models):
        write(place, -(len(grid) + 0.8) * row, model, rotation=90 if is_upright else 0)


def _strokes(places: Array, lows: Array | float, highs: Array | float) -> tuple[Array, Array]:
    """Upright strokes as one broken line, which keeps the file small."""
    ends = np.column_stack(np.broadcast_arrays(lows, highs, np.full(len(places), np.nan)))
    return np.repeat(places, 3), ends.ravel()
