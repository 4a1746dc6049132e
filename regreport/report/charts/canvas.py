"""What every chart shares: its size, its colours, and its way out as a figure or as SVG."""

import io
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from threading import RLock
from typing import Any, NamedTuple
from xml.etree import ElementTree

import matplotlib.style
from matplotlib.axes import Axes
from matplotlib.backends.backend_svg import FigureCanvasSVG
from matplotlib.figure import Figure
from matplotlib.font_manager import findfont, get_font
from matplotlib.text import Text
from matplotlib.ticker import FuncFormatter, MaxNLocator

from regreport.wording import printable

WIDTH = 350  # points: legible unshrunk on a phone, and two fit across a desktop page
FONT = 11
# matplotlib has one set of settings for the whole process, so charts take turns to borrow it.
_SETTINGS = RLock()


class Palette(NamedTuple):
    accent: str
    ink: str = "#1b1e23"
    muted: str = "#5f6670"
    rule: str = "#d9dce1"
    danger: str = "#c2281d"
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
        with _SETTINGS, _known_glyphs(self):
            self.savefig(image, format="png", dpi=dpi, metadata={"Software": None})
        return image.getvalue()


@dataclass(frozen=True)
class Drawing:
    draw: Callable[[Axes, Palette], None]
    margins: Margins
    height: float = 260

    def figure(self, accent: str) -> Figure:
        with _style(Palette(accent)):
            return self._drawn(Palette(accent))

    def png(self, accent: str, dpi: int) -> bytes:
        with _style(Palette(accent)):
            return self._drawn(Palette(accent)).png(dpi)

    def _drawn(self, palette: Palette) -> _Figure:
        left, right, top, bottom = self.margins
        figure = _Figure(figsize=(WIDTH / 72, self.height / 72))
        size = 1 - (left + right) / WIDTH, 1 - (top + bottom) / self.height
        axes = figure.add_axes((left / WIDTH, bottom / self.height, *size))
        for axis in axes.xaxis, axes.yaxis:
            axis.set_major_locator(MaxNLocator(5, steps=[1, 2, 2.5, 5, 10]))
            axis.set_major_formatter(FuncFormatter(_tick))
        self.draw(axes, palette)
        return figure

    def svg(self, name: str, description: str, accent: str | None) -> str:
        text, palette = io.StringIO(), Palette(accent) if accent else _THEMED
        with _style(palette), _known_glyphs(figure := self._drawn(palette)) as originals:
            figure.set_frameon(bool(accent))
            FigureCanvasSVG(figure).print_svg(text)  # type: ignore[no-untyped-call]
        root = ElementTree.fromstring(text.getvalue())
        for key, original in originals.items():  # the reader's browser has more fonts than we do
            for element in root.iterfind(f".//*[@id='{key}']//{{*}}text"):
                element.text = original
        _tidy(root, name, None if accent else palette)
        root.attrib |= {"role": "img", "aria-label": printable(description)}
        root.attrib |= {"xmlns": "http://www.w3.org/2000/svg"} if accent else {}
        return ElementTree.tostring(root, encoding="unicode")


def label_axes(axes: Axes, x: str, y: str = "") -> None:
    """The vertical axis is named above itself, where the name reads level."""
    axes.annotate(fitted(x), (0.5, 0), (0, 5), "figure fraction", "offset points", ha="center")
    if y:
        axes.annotate(fitted(y), (0, 1), (1, -12), "figure fraction", "offset points")


def fitted(text: str, letters: int = 52) -> str:
    """Cut in the middle, since names often differ at the end. Capitals and ideographs are wide."""
    text = printable(text)
    sample = text[:letters] + text[-letters:]
    width = sum(
        1.8 if ord(c) > 0x2E7F or c in "MW@" else 1.25 if c.isupper() else 1 for c in sample
    )
    half = int(letters * len(sample) / max(width, 1)) // 2
    return text if len(text) <= 2 * half + 1 else f"{text[:half]}…{text[-half:]}"


def _tick(value: float, _: Any) -> str:
    size = abs(value)
    divisor, suffix = next(
        ((u, s) for u, s in ((1e9, "bn"), (1e6, "m"), (1e3, "k")) if size >= max(u, 1e4)), (1, "")
    )
    text = f"{value:.3g}" if size >= 1e13 else f"{value / divisor:,.6g}{suffix}"
    return "0" if size < 1e-15 else text.replace("-", "−")


@contextmanager
def _known_glyphs(figure: Figure) -> Iterator[dict[str, str]]:
    """Shows a box for a letter that the font lacks, at which matplotlib would warn.

    Gives the texts that were changed, as they were, by their ids.
    """
    changed: dict[Text, str] = {}
    for text in (text for axes in figure.axes for text in axes.texts):
        font, original = get_font(findfont(text.get_fontproperties())), text.get_text()
        known = "".join(c if c == "\n" or font.get_char_index(ord(c)) else "□" for c in original)
        if known != original:
            text.set(text=known, gid=f"boxed{len(changed)}")
            changed[text] = original
    try:
        yield {str(text.get_gid()): original for text, original in changed.items()}
    finally:
        for text, original in changed.items():
            text.set_text(original)


@contextmanager
def _style(palette: Palette) -> Iterator[None]:
    """Whatever the user's settings are, and without changing them."""
    settings: dict[Any, Any] = {
        "axes.axisbelow": True,
        "axes.edgecolor": palette.rule,
        "axes.facecolor": "none",
        "axes.grid": True,
        "figure.facecolor": palette.paper,
        "font.size": FONT,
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
        **{f"{axis}tick.{edge}": False for axis, edge in (("x", "bottom"), ("y", "left"))},
        **{f"{axis}tick.labelcolor": palette.muted for axis in "xy"},
        **{f"{axis}tick.major.size": 0 for axis in "xy"},
    }
    with _SETTINGS, matplotlib.style.context(["default", settings]):
        yield


def _tidy(root: ElementTree.Element, kind: str, palette: Palette | None) -> None:
    """Drop what would leak into a page or clash with another chart: styles, metadata and ids."""
    variables = {
        colour: f"var(--{name})" for name, colour in (palette._asdict() if palette else {}).items()
    }
    ids: dict[str, str] = {}
    for element in list(root.iter()):
        element.tag = element.tag.rpartition("}")[2]
        element[:] = [c for c in element if c.tag.rpartition("}")[2] not in ("style", "metadata")]
        element.tail, element.text = None, element.text if element.tag == "text" else None
        attributes = {}
        for name, value in element.attrib.items():
            name = name.rpartition("}")[2]
            if name == "id" and element.tag == "g":
                continue
            if name in ("id", "href", "clip-path"):
                value = re.sub(
                    r"[mp][0-9a-f]{10}", lambda m: ids.setdefault(m[0], f"{kind}{len(ids)}"), value
                )
            elif name == "style":
                value = re.sub(r"#[0-9a-f]{6}", lambda m: variables.get(m[0], m[0]), value)
                value = re.sub(r"'DejaVu Sans'[^;]*", "system-ui, sans-serif", value)
            elif name in ("x", "y", "d"):
                value = re.sub(r"(\.\d)\d+|\s+(?=\s)", r"\1", value)
            attributes[name] = value
        element.attrib = attributes
