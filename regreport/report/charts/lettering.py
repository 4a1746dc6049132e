"""Users' text in a chart: cut to fit, and set in a font that has its letters."""

import textwrap
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from os.path import commonprefix
from typing import Any

from matplotlib import rcParams
from matplotlib.font_manager import FontProperties, findfont, fontManager, get_font
from matplotlib.text import Text

from regreport.wording import printable

FONT = "DejaVu Sans"  # matplotlib brings it along
# For Chinese, Japanese and Korean, as Linux, Windows and macOS have them.
_FALLBACKS = (
    "Noto Sans CJK JP",
    "Microsoft YaHei",
    "Yu Gothic",
    "Malgun Gothic",
    "PingFang SC",
    "Hiragino Sans",
    "Arial Unicode MS",
)


def fitted(text: str, letters: int = 52) -> str:
    """Cut in the middle, since names often differ at the end."""
    text = printable(text)
    half = _room(text[:letters] + text[-letters:], letters) // 2
    return text if len(text) <= 2 * half + 1 else f"{text[:half]}…{text[-half:]}"


def wrapped(text: str, letters: int, lines: int) -> str:
    text = printable(text)
    for width in range(letters, letters // 3, -1):
        found = textwrap.wrap(text, width, max_lines=lines, placeholder="…")
        if all(len(line) <= _room(line, letters) for line in found):
            break
    return "\n".join(found)


def _room(sample: str, letters: int) -> int:
    """How many such letters fit in place of ordinary ones."""
    return int(letters * len(sample) / max(sum(map(_width, sample)), 1))


def _width(letter: str) -> float:
    """Capitals and ideographs are wide."""
    if ord(letter) > 0x2E7F or letter in "MW@":
        return 1.8
    return 1.25 if letter.isupper() else 1


def shortened(names: Sequence[str], letters: int) -> list[str]:
    """Names that differ still do: each keeps the part where it parts from its nearest twin."""
    short = [fitted(name, letters) for name in names]

    def apart(name: str, cut: str) -> str:
        twins = [
            each for each, own in zip(names, short, strict=True) if own == cut and each != name
        ]
        if not twins:
            return cut
        parting = max(len(commonprefix([name, each])) for each in twins)  # noqa: RUF071 (no paths)
        head = len(cut) // 3
        start = max(parting - head // 2, head)
        return printable(f"{name[:head]}…{name[start : start + len(cut) - head - 2]}…")

    found = list(map(apart, names, short))
    owners = Counter(dict(zip(names, found, strict=True)).values())
    return [f"{own[:-3]} {at}" if owners[own] > 1 else own for at, own in enumerate(found, 1)]


def fonts() -> list[str]:
    """Ours, then for letters that it lacks the user's own, and any usual ones that are there."""
    settings: Any = rcParams
    theirs = [n for kind in settings["font.family"] for n in settings.get(f"font.{kind}", [kind])]
    installed = {font.name for font in fontManager.ttflist}
    return [name for name in dict.fromkeys([FONT, *theirs, *_FALLBACKS]) if name in installed]


@contextmanager
def known_glyphs(texts: Sequence[Text]) -> Iterator[dict[str, str]]:
    """Shows a box for a letter that no font has, at which matplotlib would warn.

    Gives the texts that were changed, as they were, by their ids.
    """
    changed: dict[Text, str] = {}
    for text in (each for each in texts if not each.get_text().isascii()):
        faces = [
            get_font(findfont(FontProperties(family=[name]))) for name in text.get_fontfamily()
        ]
        original = text.get_text()
        known = "".join(
            c if c == "\n" or any(face.get_char_index(ord(c)) for face in faces) else "□"
            for c in original
        )
        if known != original:
            text.set(text=known, gid=f"boxed{len(changed)}")
            changed[text] = original
    try:
        yield {str(text.get_gid()): original for text, original in changed.items()}
    finally:
        for text, original in changed.items():
            text.set_text(original)
