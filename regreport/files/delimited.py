"""CSV and its relatives."""

import re
import warnings
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from functools import partial
from itertools import zip_longest
from pathlib import Path

import pandas as pd

from regreport.errors import RegreportError
from regreport.files.header import SEARCHED_ROWS, locate_header
from regreport.files.ragged import note_short_rows
from regreport.files.settings import Settings
from regreport.files.sheet import Sheet
from regreport.files.text import TextFile
from regreport.spellings import BARE, MISSING, PADDING, is_missing, marks_of, trusted_marks

_CODE = re.compile(r"\d{16,}|0\d+")  # as a number it would lose digits
_MARKED_CELLS, _FEWEST_MARKED = 20_000, 25  # a wide file shows its decimal mark in fewer rows
_GAPS = ["NaN", *sorted({case(w) for w in MISSING for case in (str.lower, str.upper, str.title)})]


def read_delimited(content: Path | bytes, settings: Settings) -> Sheet:
    file, unwanted = TextFile.of(content, settings), set(settings.skip_lines)
    records = file.records(SEARCHED_ROWS + (settings.header_line or 0))
    head = {line: [] if line in unwanted else cells for line, cells in records}
    if file.declares_separator:
        head[1] = []
    header_line, notes = locate_header(head, settings.header_line)
    if not (settings.encoding or file.encoding.startswith("utf")):
        notes.append(f"Read as {file.encoding} (--encoding).")

    above = sum(line <= header_line for line in head)
    early = enumerate(file.records(max(unwanted, default=0)))
    skipped = {*range(above), *(record for record, (line, _) in early if line in unwanted)}
    names, body = head[header_line], list(head.values())[above:]
    filled = [_distinct(cells, settings) for _, *cells in zip_longest(names, *body, fillvalue="")]
    sheet = Sheet(names, [], file.line_of, file.separator, notes=notes)
    _parse(sheet, file, skipped, filled, settings)
    note_short_rows(sheet, file, skipped, filled)
    return sheet


def _distinct(cells: Sequence[str], settings: Settings) -> list[str]:
    found = dict.fromkeys(cell.strip(PADDING) for cell in cells)
    return [cell for cell in found if not (is_missing(cell) or cell in settings.missing)]


def _parse(
    sheet: Sheet, file: TextFile, skipped: set[int], filled: list[list[str]], settings: Settings
) -> None:
    """pandas is fast, and is trusted with plain numbers and plain words. The rest stays text."""
    most = max(_FEWEST_MARKED, _MARKED_CELLS // len(filled))
    marks = [[marks_of(cell) for cell in cells[:most]] for cells in filled]
    sheet.marks = Counter(
        min(each) for column in marks if all(column) for each in column if len(each) == 1
    )
    likely = trusted_marks(sheet.marks, file.separator) or (
        {"."} if file.separator == "," else set()
    )
    mark = settings.decimal or (min(likely) if len(likely) == 1 else None)

    free = [at for at, name in enumerate(sheet.names) if not settings.is_text(name)]
    plain = {
        at for at in free if mark and filled[at] and all(map(BARE[mark].fullmatch, filled[at]))
    }
    plain -= {at for at in plain if any(map(_CODE.fullmatch, filled[at]))}
    words = {at for at in free if not all(marks[at])}
    gaps = [*_GAPS, *settings.missing]
    while True:
        spellings = [gaps if at in plain else [""] for at in range(len(filled))]
        frame = _read_csv(file, mark or ".", skipped, spellings, plain | words)
        surprises = {at for at in plain if frame[at].dtype.kind not in "iuf"}
        surprises |= {
            at for at in words if pd.api.types.infer_dtype(frame[at]) not in ("string", "boolean")
        }
        if not surprises:
            break
        plain, words = plain - surprises, words - surprises
    sheet.columns = [frame[at] for at in frame]
    sheet.gap_spellings = partial(_gap_spellings, file, {at: frame[at] for at in plain})


def _gap_spellings(file: TextFile, numbers: Mapping[int, pd.Series]) -> set[str]:
    gaps = {at: set(column.index[column.isna()]) for at, column in numbers.items()}
    records = enumerate(file.records(max(set().union(*gaps.values()), default=-1) + 1))
    return {
        cells[at].strip(PADDING)
        for record, (_, cells) in records
        for at, missing in gaps.items()
        if record in missing and at < len(cells)
    }


def _read_csv(
    file: TextFile, mark: str, skipped: set[int], gaps: list[list[str]], inferred: Collection[int]
) -> pd.DataFrame:
    """Indexed by record."""
    only_above = max(skipped) < len(skipped)
    try:
        with warnings.catch_warnings(action="ignore", category=pd.errors.DtypeWarning):
            frame = pd.read_csv(
                file.source(),
                encoding=file.encoding,
                sep=file.separator,
                decimal=mark,
                header=None,
                names=range(len(gaps)),
                index_col=False,
                skiprows=len(skipped) if only_above else skipped,
                skip_blank_lines=False,
                skipinitialspace=file.needs_trimming,
                dtype={at: str for at in range(len(gaps)) if at not in inferred} or None,
                keep_default_na=False,
                na_values=dict(enumerate(gaps)),
            )
    except pd.errors.ParserError as error:
        detail = str(error).rpartition("error: ")[2].strip()
        raise RegreportError(
            f"is not a regular table ({detail}). Check its quotes, or pass --sep or --skip-lines."
        ) from None
    records = pd.RangeIndex(len(frame) + len(skipped))
    frame.index = (
        records[len(skipped) :] if only_above else records.difference(skipped)[: len(frame)]
    )
    return frame
