"""How people and programs write numbers, dates and missing values."""

import re
import unicodedata
from collections.abc import Callable, Collection, Iterable
from typing import Literal

# Missing wherever they stand.
ALWAYS_MISSING = {"", "nan", "n/a", "null", "<na>", "nat", "\\n", "#n/a", "#na", "#null!", "#nv"}
ALWAYS_MISSING |= {"#div/0!", "#value!", "#ref!", "#name?", "#num!", "#spill!", "#calc!", "#wert!"}
# Missing among numbers, but possible names of levels.
MISSING = ALWAYS_MISSING | {"na", "n.a.", "none", "missing", "-", "--", "–", "—", ".", "..", "?"}
MISSING |= {":", *(f": {flag}" for flag in ("b", "c", "m", "u", "z", "bc", "bu", "cu"))}  # Eurostat
# Around a name or a value: spaces, and what pasting, joining or padding files leaves unseen.
PADDING = "".join(filter(str.isspace, map(chr, range(0x3001))))
PADDING += "\0\x1a\xad\u200b\u200e\u200f\u202a\u202b\u202c\u202d\u202e\u2060\ufeff"


def _digits(mark: str, other: str) -> str:
    grouped = rf"[1-9]\d{{0,2}}(?:[{other} '’]\d{{3}})+|[1-9]\d?(?:[{other}]\d\d)+[{other}]\d{{3}}"
    return rf"(?:(?:{grouped}|\d+)(?:[{mark}]\d*)?|[{mark}]\d+)(?:[eE][-+]?\d+)?"


CURRENCY_SIGNS = ("$", "€", "£", "¥", "₹")
CURRENCY = f"[{''.join(CURRENCY_SIGNS)}]"
# By decimal mark: a number in any dress, and one that pandas reads as it stands.
DRESSED = {
    mark: re.compile(
        rf"[-+−]?(?:{CURRENCY} ?)?[-−]?{_digits(mark, other)}(?: ?(?:{CURRENCY}|%))?"
        rf"|(?:{CURRENCY} ?)?\({CURRENCY}?{_digits(mark, other)}(?: ?{CURRENCY})?\)"
        r"|[-+]?[iI]nf(?:inity)?"
    )
    for mark, other in (".,", ",.")
}
BARE = {
    mark: re.compile(rf"[-+]?(?:\d+[{mark}]?\d*|[{mark}]\d+)(?:[eE][-+]?\d+)?") for mark in ".,"
}

_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}\.?"
_DAY, _YEAR = r"\d\d?(?:st|nd|rd|th|\.)?", r"\d\d(?:\d\d)?"
DATE = re.compile(
    rf"(?:[a-z]{{3,9}},? )?(?:\d{{4}}[-/]\d\d|\d{{4}}[-/.]\d\d?[-/.]\d\d?"
    rf"|\d\d?([-/.])\d\d?\1{_YEAR}"
    rf"|{_DAY}[-/ ]?{_MONTH}[-/ ,]*{_YEAR}|{_MONTH}[-/ ](?:{_DAY}[-/ ,]+{_YEAR}|\d{{4}}))"
    r"(?:(?:T|,? )\d\d?:\d\d.*)?",
    re.IGNORECASE,
)

_RAISED_OR_LOWERED = re.compile("[¹²³\u2070-\u209f]")
_SUFFIX = re.compile(r"(?<=\d) ?(?:[(\[]?[^\W\d]{1,8}[)\]]?|[*†‡^]+)$")
FEW_CODES = 12


def normalised(cell: str) -> str:
    """With plain digits and spaces. A footnote's superscript must not become a digit."""
    return (
        cell if cell.isascii() else unicodedata.normalize("NFKC", _RAISED_OR_LOWERED.sub("^", cell))
    )


def is_missing(cell: str) -> bool:
    return cell.casefold() in MISSING


def marks_of(cell: str) -> set[str]:
    """The decimal marks under which a cell is a number."""
    plain = normalised(cell)
    return {mark for mark, pattern in DRESSED.items() if pattern.fullmatch(plain)}


def are_seasons(texts: Collection[str]) -> bool:
    """Such as 2008-09 and 2009-10, which are levels and not months."""
    parts = [re.fullmatch(r"(\d{4})[-/](\d\d)", text) for text in texts]
    return len(set(texts)) > 1 and all(p and (int(p[1]) + 1) % 100 == int(p[2]) for p in parts)


def is_quantity(cell: str) -> bool:
    return bool(marks_of(cell) or DATE.fullmatch(cell))


def unflagged(cell: str) -> str:
    """A number without its footnote mark or unit: 109 for `109 b`."""
    return _SUFFIX.sub("", normalised(cell))


def quantity_in(cells: Collection[str]) -> Literal["numbers", "dates"] | None:
    """What most cells are. A few values with a suffix, such as 1st and 2nd, are levels."""
    if mostly(DATE.fullmatch, cells):
        return None if are_seasons(cells) else "dates"
    bare = map(unflagged, cells) if len(set(cells)) > FEW_CODES else cells
    return "numbers" if mostly(marks_of, bare) else None


def mostly(test: Callable[[str], object], cells: Iterable[str]) -> bool:
    """Of the cells that have a value."""
    return sum(1 if test(cell) else -1 for cell in cells if not is_missing(cell)) > 0
