"""What every chart shares: its size, its colours, and its way out as a figure or as SVG."""

import io
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from threading import RLock
from typing import Any, NamedTuple

import matplotlib.style
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.backends.backend_svg import FigureCanvasSVG
from matplotlib.dates import AutoDateLocator, ConciseDateFormatter
from matplotlib.figure import Figure
from matplotlib.text import Text
from matplotlib.ticker import FuncFormatter, MaxNLocator

from regreport.report.charts.lettering import FONT, fitted, fonts, known_glyphs, wrapped
from regreport.report.charts.svg import tidied
from regreport.report.colours import DANGER, INK, MUTED, RULE

WIDTH = 350  # points: legible unshrunk on a phone, and two fit across a desktop page
_FONT_SIZE, _PADDING = 11, 12
# matplotlib has one set of settings for the whole process, so charts take turns to borrow it.
_SETTINGS = RLock()


class Palette(NamedTuple):
    accent: str
    ink: str = INK
    muted: str = MUTED
    rule: str = RULE
    danger: str = DANGER
    paper: str = "#fefefe"


# In a page, each of these colours gives way to the stylesheet's variable of the same name.
_THEMED = Palette(accent="#1769ab")


class Margins(NamedTuple):
    left: float
    right: float
    top: float
    bottom: float


class _Figure(Figure):
    def _repr_png_(self) -> bytes:
        """Shows in a notebook without pyplot."""
        return self.png(110)

    def png(self, dpi: int) -> bytes:
        image = io.BytesIO()
        with _SETTINGS, known_glyphs(self.lettering()):
            self.savefig(image, format="png", dpi=dpi, metadata={"Software": None})
        return image.getvalue()

    def lettering(self) -> list[Text]:
        """All that may hold users' text."""
        legends = filter(None, (axes.get_legend() for axes in self.axes))
        owners: list[Any] = [self, *self.axes, *legends]
        return [text for each in owners for text in each.texts]


@dataclass(frozen=True)
class Drawing:
    draw: Callable[[Axes, Palette], None]
    margins: Margins
    height: float = 260
    along: str = ""  # the name of the horizontal axis
    up: str = ""  # that of the vertical one, which stands above it, where it reads level

    def onto(self, figure: Figure, palette: Palette, x: float = 0, y: float = 0) -> None:
        """With its top left corner that many points from the figure's."""
        (left, right, top, bottom), (across, down) = self.margins, figure.get_size_inches() * 72
        corner = (x + left) / across, 1 - (y + self.height - bottom) / down
        size = (WIDTH - left - right) / across, (self.height - top - bottom) / down
        axes = figure.add_axes((*corner, *size))
        for axis in axes.xaxis, axes.yaxis:
            axis.set_major_locator(MaxNLocator(5, steps=[1, 2, 2.5, 5, 10]))
            axis.set_major_formatter(FuncFormatter(tick))
        write = partial(axes.annotate, xycoords="axes fraction", textcoords="offset points")
        write(fitted(self.along), (0.5, 0), xytext=((right - left) / 2, 5 - bottom), ha="center")
        if self.up:
            write(fitted(self.up), (0, 1), xytext=(1 - left, top - 12))
        self.draw(axes, palette)

    def png(self, accent: str, dpi: int) -> bytes:
        with _style(Palette(accent), fonts()):
            return self._drawn(Palette(accent)).png(dpi)

    def _drawn(self, palette: Palette) -> _Figure:
        figure = _Figure(figsize=(WIDTH / 72, self.height / 72))
        self.onto(figure, palette)
        return figure

    def svg(self, name: str, description: str, accent: str | None) -> str:
        text, palette = io.StringIO(), Palette(accent) if accent else _THEMED
        with _style(palette, [FONT]):
            figure = self._drawn(palette)
            figure.set_frameon(bool(accent))
            with known_glyphs(figure.lettering()) as originals:
                FigureCanvasSVG(figure).print_svg(text)  # type: ignore[no-untyped-call]
        theme = None if accent else palette._asdict()
        return tidied(text.getvalue(), name, description, originals, theme)


def captioned_figure(
    panels: Sequence[tuple[str, str, Drawing]], accent: str, title: str | None
) -> Figure:
    """Each drawing beneath its title and caption, side by side. `title` is that of the whole."""
    titles, captions, drawings = zip(*panels, strict=True)
    if title and len(panels) == 1:
        titles, title = (title,), None
    titles = tuple(wrapped(each, 44, 3) for each in titles)
    captions = tuple(wrapped(each, 66, 8) for each in captions)
    above_titles = _PADDING + 22 * bool(title)
    above_captions = above_titles + 16 * max(each.count("\n") + 1 for each in titles) + 2
    above = above_captions + 11 * max(each.count("\n") + 1 for each in captions) + _PADDING
    across = _PADDING + (WIDTH + _PADDING) * len(panels)
    down = above + max(drawing.height for drawing in drawings) + _PADDING
    palette = Palette(accent)
    with _style(palette, fonts()):
        figure = _Figure(figsize=(across / 72, down / 72))

        def write(text: str, x: float, y: float, size: int, colour: str = palette.ink) -> None:
            figure.text(x / across, 1 - y / down, text, va="top", size=size, color=colour)

        if title:
            write(fitted(title, 40 * len(panels)), _PADDING, _PADDING, 15)
        for at, drawing in enumerate(drawings):
            x = _PADDING + (WIDTH + _PADDING) * at
            write(titles[at], x, above_titles, 13)
            write(captions[at], x, above_captions, 9, palette.muted)
            drawing.onto(figure, palette, x, above)
    return figure


def numbered(kind: str, charts: int) -> list[str]:
    """Each chart's name is that of its file, and of its ids in a page."""
    return [kind if at == 1 else f"{kind}-{at}" for at in range(1, charts + 1)]


def legend(axes: Axes, handles: Sequence[Artist], names: Sequence[str], columns: int) -> None:
    """Just above the axes."""
    shown = [name.lstrip("_") for name in names]  # which matplotlib would take to mean "hide it"
    axes.legend(handles, shown, loc="lower left", bbox_to_anchor=(-0.1, 1.07), ncols=columns)


def as_times(axis: Axis, *, are_dates: bool) -> None:
    """Dates are days since 1970, as matplotlib's are. Years have no thousands separator."""
    if are_dates:
        axis.set_major_locator(locator := AutoDateLocator(minticks=2, maxticks=6))  # type: ignore[no-untyped-call]
        axis.set_major_formatter(ConciseDateFormatter(locator, show_offset=False))  # type: ignore[no-untyped-call]
    else:
        axis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10], integer=True))
        axis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:g}"))


def tick(value: float, _: Any) -> str:
    size = abs(value)
    if size < 1e-15:
        return "0"
    if size >= 1e13:
        text = f"{value:.3g}"
    elif size >= 1e9:
        text = f"{value / 1e9:,.6g}bn"
    elif size >= 1e6:
        text = f"{value / 1e6:,.6g}m"
    elif size >= 1e4:
        text = f"{value / 1e3:,.6g}k"
    else:
        text = f"{value:,.6g}"
    return text.replace("-", "−")


@contextmanager
def _style(palette: Palette, families: list[str]) -> Iterator[None]:
    """Whatever the user's settings are, and without changing them."""
    settings: dict[Any, Any] = {
        "axes.axisbelow": True,
        "axes.edgecolor": palette.rule,
        "axes.facecolor": "none",
        "axes.grid": True,
        "figure.facecolor": palette.paper,
        "font.family": families,
        "font.size": _FONT_SIZE,
        "grid.color": palette.rule,
        "legend.borderaxespad": 0.2,
        "legend.borderpad": 0,
        "legend.columnspacing": 1.4,
        "legend.frameon": False,
        "legend.handlelength": 1.4,
        "legend.handletextpad": 0.4,
        "svg.fonttype": "none",
        "svg.hashsalt": "regreport",
        "text.color": palette.ink,
        "text.parse_math": False,
        **{f"axes.spines.{side}": False for side in ("left", "right", "top", "bottom")},
        "xtick.bottom": False,
        "ytick.left": False,
        **{f"{axis}tick.labelcolor": palette.muted for axis in "xy"},
        **{f"{axis}tick.major.size": 0 for axis in "xy"},
    }
    with _SETTINGS, matplotlib.style.context(["default", settings]):
        yield
