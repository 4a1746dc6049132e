"""Rows with too few values. pandas pads them at the end, wherever the value was left out."""

from collections.abc import Collection, Sequence

import numpy as np

from regreport.files.sheet import Sheet
from regreport.files.text import TextFile
from regreport.spellings import PADDING, is_missing, is_quantity, mostly


def note_short_rows(
    sheet: Sheet, file: TextFile, skipped: Collection[int], samples: Sequence[Collection[str]]
) -> None:
    width = sheet.width
    if not width or not sheet.columns[width - 1].hasnans or _all_full(sheet, file, skipped):
        return
    holds_figures = [mostly(is_quantity, cells) for cells in samples[:width]]
    for record, (line, cells) in enumerate(file.records()):
        if len(cells) == 1:
            sheet.unseparated.add(record)
        elif len(cells) < width and record not in skipped:
            for at in range(_first_movable(cells, holds_figures), width):
                sheet.shifted.setdefault(at, line)


def _all_full(sheet: Sheet, file: TextFile, skipped: Collection[int]) -> bool:
    """Counting separators is far quicker than reading each row again. False if in doubt."""
    if not (file.encoding.startswith(("utf-8", "windows-125")) and file.separator.isascii()):
        return False  # a byte could be part of another character
    found, is_open = 0, False
    for chunk in file.chunks():
        codes = np.frombuffer(chunk, dtype=np.uint8)
        separators = codes == ord(file.separator)
        if file.has_quotes:
            quoted = np.logical_xor.accumulate(codes == ord('"')) ^ is_open
            separators, is_open = separators & ~quoted, quoted[-1]
        found += int(np.count_nonzero(separators))
    closing_blanks = max(chunk.count(b"\n", len(chunk.rstrip(b"\r\n"))) - 1, 0)
    early = enumerate(file.records(max(skipped) + 1))
    outside = sum(len(cells[1:]) for record, (_, cells) in early if record in skipped)
    rows = len(sheet.columns[0]) - closing_blanks
    return found == outside + rows * (len(sheet.columns) - 1)


def _first_movable(cells: list[str], holds_figures: list[bool]) -> int:
    """Had a value been left out before a cell, that cell and all after it would fit further on."""
    first, lacking = len(holds_figures), len(holds_figures) - len(cells)
    for at in reversed(range(len(cells))):
        if is_missing(cell := cells[at].strip(PADDING)):
            continue
        if is_quantity(cell) not in holds_figures[at + 1 : at + 1 + lacking]:
            break
        first = at
    return first
