"""How numbers and lists are written, in messages and in reports."""

import math
import re
from collections.abc import Iterable

UNDEFINED = "–"

# Hebrew, Arabic and their neighbours, for a regular expression's brackets.
RIGHT_TO_LEFT = r"\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc"
_RIGHT_TO_LEFT_PHRASE = re.compile(
    rf"[{RIGHT_TO_LEFT}]+(?:[\d _.'\u200c-]+[{RIGHT_TO_LEFT}]+)*(?:[ _]?\d+\b(?![.,]\d))?"
)


def number(value: float, digits: int = 3) -> str:
    """At least `digits` significant digits, so that nothing small reads as zero."""
    if not math.isfinite(value):
        return UNDEFINED
    if value == 0:
        return "0"
    scientific = f"{value:.{digits - 1}e}"
    mantissa, exponent = scientific.split("e")
    if not digits - 8 < int(exponent) < 12:
        return _minus(f"{mantissa}e{int(exponent)}")
    return _minus(f"{value:,.{max(0, digits - 1 - int(exponent))}f}")


def decimals(value: float, places: int) -> str:
    """To that many places, unless it would then read as zero, or be too long to read."""
    if value == 0 or 10**-places <= abs(value) < 1e12:
        return _minus(f"{value:z,.{places}f}")
    return number(value, 2 if abs(value) < 1 else places + 1)


def plain_number(value: float) -> str:
    """With no more digits than it has."""
    size = abs(value)
    if not 1e-5 < size < 1e15:
        return number(value)
    if size >= 1e12:
        return _minus(f"{value:,.0f}")
    if size < 1e4:
        value = float(f"{value:.7g}")  # or a float32 would show noise
    return _minus(f"{value:,.12g}")


def digits_for(estimate: float, margin: float) -> int:
    """Enough significant digits to tell the two ends of an interval apart."""
    if not 0 < margin < abs(estimate):
        return 3
    return min(max(3, math.ceil(math.log10(abs(estimate) / margin)) + 1), 7)


def score(value: float, places: int = 3) -> str:
    """An R² of any kind. It reads as 0 or 1 only if it is, rounding noise aside."""
    if not abs(value) < 10:
        return number(value)
    if 1e-10 < abs(value) < 10**-places:
        return number(value, 1)
    while 1e-10 < 1 - value < 0.5 * 10**-places:
        places += 1
    return _minus(f"{value:z.{places}f}")


def percent(share: float) -> str:
    if not math.isfinite(share):
        return UNDEFINED
    hundredths = 100 * share
    is_nearly_all = 99.5 <= hundredths < 100
    return f"{number(hundredths, 3 if is_nearly_all else 2)}%"


def times(ratio: float) -> str:
    """For a ratio above 1, up to the thing that it is compared with."""
    if ratio < 2:
        return f"{percent(ratio - 1)} more than"
    return f"{number(ratio, 2)} times as much as"


def p_value(value: float) -> str:
    return "< 0.001" if value < 0.001 else number(value, 2)


def count(amount: int, noun: str) -> str:
    return f"{amount:,} {noun}{'' if amount == 1 else 's'}"


def listing(items: Iterable[str], most: int = 5) -> str:
    """'a, b and c', with whatever is past `most` counted instead."""
    shown = list(items)
    if len(shown) > most:
        shown[most:] = [f"{len(shown) - most:,} more"]
    return f"{', '.join(shown[:-1])} and {shown[-1]}" if len(shown) > 1 else "".join(shown)


def code(names: Iterable[object]) -> str:
    return listing(f"`{name}`" for name in names)


def between(low: str, high: str) -> str:
    """Such as "2 to 5 cm": a unit that follows both is said once."""
    start, _, unit = low.partition(" ")
    return f"{start if high.endswith(f' {unit}') else low} to {high}"


def quoted(names: Iterable[str], most: int = 5) -> str:
    return listing((f'"{name}"' for name in names), most)


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]


def clipped(text: str, most: int) -> str:
    return text if len(text) <= most else f"{text[: most - 1].rstrip()}…"


def printable(text: str) -> str:
    """On one line, with nothing that a terminal or a parser would act on."""
    if text.isprintable():
        return text
    spaced = re.sub(r"[\t\n\r\v\f\x85\u2028\u2029]+", " ", text)
    return re.sub(r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\ud800-\udfff\ufffe\uffff]", "\ufffd", spaced)


def isolated(text: str, start: str = "\u2068", end: str = "\u2069") -> str:
    """Each right-to-left phrase fenced off, so that it does not reorder what stands around it."""
    return text if text.isascii() else _RIGHT_TO_LEFT_PHRASE.sub(rf"{start}\g<0>{end}", text)


def is_right_to_left(text: str) -> bool:
    """By most of its letters, since our own sentences may start with a name in Arabic."""
    return 2 * len(re.findall(f"[{RIGHT_TO_LEFT}]", text)) > sum(map(str.isalpha, text))


def _minus(text: str) -> str:
    return text.replace("-", "−")
