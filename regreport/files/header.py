"""Which row holds the column names, and on which the data starts."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import zip_longest

from regreport.errors import RegreportError
from regreport.files.names import tidy_name
from regreport.files.settings import Settings
from regreport.files.sheet import Sheet
from regreport.spellings import DATE, PADDING, is_missing, is_quantity, mostly

SEARCHED_ROWS = 200


def read_header(head: Mapping[int, Sequence[str]], settings: Settings) -> tuple[Sheet, int]:
    """From the first rows, by line: a sheet without cells, and the last line above them."""
    rows = {line: [cell.strip(PADDING) for cell in cells] for line, cells in head.items()}
    rows = {line: row for line, row in rows.items() if any(row) and line not in settings.skip_lines}
    if not rows:
        raise RegreportError("is empty. Export it again.")
    if (top := settings.header_line or _likeliest(rows)) not in rows:
        raise RegreportError(f"has no row on line {top}. Check {settings.spell(header_line=None)}.")
    sheet = Sheet([tidy_name(name) for name in settings.names or rows[top]])
    if top > min(rows) and not settings.header_line:
        sheet.notes.append((None, f"Began at line {top} ({settings.spell(header_line=None)})."))

    below = [line for line in rows if line > top]
    columns = zip_longest(*(rows[line] for line in below[:30]), fillvalue="")
    figures = [at for at, cells in enumerate(columns) if mostly(is_quantity, cells)]

    def among_figures(line: int) -> list[str]:
        cells = (cell for at in figures for cell in rows[line][at : at + 1])
        return [cell for cell in cells if not (is_missing(cell) or cell in settings.missing)]

    if settings.names and len(settings.names) != (width := len(rows[top])):
        raise RegreportError(f"has {width} columns. Give as many {settings.spell(names=None)}.")
    headings = among_figures(top)
    are_periods = all(re.fullmatch(r"(19|20)\d\d", h) or DATE.fullmatch(h) for h in headings)
    if settings.names and not settings.header_line:
        below, top = [top, *below], top - 1
    elif not (settings.header_line or are_periods) and all(map(is_quantity, headings)):
        raise RegreportError(
            f"has no header: line {top} holds numbers. Name its columns with "
            f"{settings.spell(names=None)}, or pass {settings.spell(header_line=top)}."
        )
    for line in below:  # labels or units, as survey tools export them
        words = among_figures(line)
        has_figures = any(is_quantity(word) or re.match(r"\W*\d", word) for word in words)
        if has_figures or 2 * len(words) < max(len(figures), 1):
            break
        sheet.notes.append((None, f'Left out the labels on line {line}, such as "{words[0]}".'))
        top = line
    return sheet, top


def _likeliest(rows: Mapping[int, Sequence[str]]) -> int:
    """The first of the fullest rows above the data. Titles and group headings are shorter."""
    filled = {line: list(filter(None, cells)) for line, cells in rows.items()}
    widths = Counter(map(len, filled.values()))
    width = max(widths, key=lambda width: (widths[width], width))
    wide = [line for line in rows if len(filled[line]) >= width - 1 and any(rows[line][1:])]
    wide = wide or list(rows)
    with_figures = {line for line in wide if any(map(is_quantity, filled[line]))}
    full = {line for line in with_figures if len(filled[line]) >= width}
    start = min((line for line in full if line + 1 in full), default=wide[-1] + 1)
    above = [line for line in wide if line < start]
    # Beneath a header that has a year in it, a row whose numbers are missing is not a better one.
    words = [
        line
        for at, line in enumerate(above)
        if line not in with_figures
        and all(len(filled[up]) <= len(filled[line]) for up in above[:at])
    ]

    def merit(line: int) -> tuple[int, bool]:
        follows_gap = line > min(rows) and line - 1 not in rows and bool(with_figures)
        return sum(not is_missing(cell) for cell in set(filled[line])), follows_gap

    return max(words, key=merit, default=wide[0])
