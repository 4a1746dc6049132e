"""Which row holds the column names."""

import unicodedata
from collections import Counter
from collections.abc import Mapping, Sequence

from regreport.errors import RegreportError
from regreport.spellings import PADDING, is_missing, is_quantity

SEARCHED_ROWS = 200


def locate_header(rows: Mapping[int, Sequence[str]], given: int | None) -> tuple[int, list[str]]:
    """The header's line among the first rows, with a note if that passes over any text."""
    if given is not None:
        if not rows.get(given):
            raise RegreportError(f"has no row on line {given}. Check --header-line.")
        return given, []
    line = list(rows)[_find_header(list(rows.values()))]
    passed_over = any(
        "".join(cells).strip(PADDING) for above, cells in rows.items() if above < line
    )
    return line, [f"Took line {line} as the header (--header-line)."] * passed_over


def _find_header(rows: Sequence[Sequence[str]]) -> int:
    """The fullest row of words above the data. Titles are shorter, and so are group headings."""
    filled = [[text for cell in row if (text := cell.strip(PADDING))] for row in rows]
    widths = Counter(len(cells) for cells in filled if cells)
    if not widths:
        raise RegreportError("is empty. Export it again.")
    width = max(widths, key=lambda width: (widths[width], width))
    wide = [at for at, cells in enumerate(filled) if len(cells) >= max(width - 1, min(width, 2))]
    with_figures = {at for at in wide if any(map(is_quantity, filled[at]))}
    full = {at for at in with_figures if len(filled[at]) >= width}
    data_start = min((at for at in full if at + 1 in full), default=len(rows))

    def merit(at: int) -> tuple[int, bool, int]:
        names = {cell for cell in filled[at] if not is_missing(cell)}
        is_first = filled[at] not in filled[:at]
        return len(names), is_first and at > 0 and not filled[at - 1], -at

    words = [at for at in wide if at < data_start and at not in with_figures]
    # Beneath a header that has a year in it, a row whose numbers are missing is not a better one.
    words = [
        at for at in words if all(len(filled[up]) <= len(filled[at]) for up in wide if up < at)
    ]
    return max(words, key=merit, default=wide[0])


def tidy_name(cell: object) -> str:
    name = unicodedata.normalize("NFC", str(cell)).replace("\ufeff", "")
    return " ".join(name.strip(PADDING).split())


def name_key(name: str) -> str:
    """The same for a name in the header and the user's spelling of it."""
    return tidy_name(name).casefold()
