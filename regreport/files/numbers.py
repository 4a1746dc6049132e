"""Text to numbers."""

from collections import Counter
from collections.abc import Iterable

import pandas as pd

from regreport.files.doubt import refuse
from regreport.files.settings import Settings
from regreport.frame.blanking import blanked
from regreport.spellings import CURRENCY_SIGNS, DRESSED, marks_of, normalised, unflagged

_UNLIKE = "is not a number like the others"
_CONVINCING_VALUES = 20


def marks_shown(columns: Iterable[Iterable[str]], separator: str | None) -> set[str]:
    """The file's decimal mark, or both if its columns leave that in doubt.

    A few values such as "1,2" may be answers or versions. They cannot overrule the usual mark.
    """
    required = (marks for column in columns for cell in column if len(marks := marks_of(cell)) == 1)
    shown, usual = Counter(map(min, required)), "," if separator == ";" else "."
    is_unconvincing = any(m != usual and n < _CONVINCING_VALUES for m, n in shown.items())
    return {".", ","} if is_unconvincing else set(shown)


def read_numbers(
    values: pd.Series, name: str, elsewhere: set[str], separator: str | None, settings: Settings
) -> pd.Series:
    """`elsewhere` are the decimal marks that the file as a whole shows."""
    as_number, as_text = settings.spell(number=[name]), settings.spell(text=[name])
    is_declared = settings.declares("number", name)
    plain = values.map(unflagged if is_declared else normalised)
    if not is_declared and plain.str.isdecimal().all():
        remedy = f"Pass {as_text} for levels, or {as_number}."
        refuse(plain.str.match(r"0\d"), "could be a code or a number", remedy)
    fits = pd.DataFrame({m: plain.str.fullmatch(f"(?:{p.pattern})") for m, p in DRESSED.items()})
    is_odd = ~fits.any(axis="columns")
    if all(marks_of(unflagged(value)) for value in plain[is_odd]):
        remedy = f"Pass {as_number} to ignore such marks, or {as_text} for levels."
        refuse(is_odd, "has a footnote mark or a unit", remedy)
    refuse(is_odd, _UNLIKE)
    mark = settings.decimal or _mark(plain, fits, elsewhere, separator, settings)
    refuse(~fits[mark], _UNLIKE)

    units = plain.str.replace(f"[^%{''.join(CURRENCY_SIGNS)}]", "", regex=True)
    named = units if (is_share := (units == "%").any()) else units[units != ""]
    refuse(~named.isin(named.mode()[:1]), "is in another unit than the others")
    bare = plain.str.replace(r"^\D*?[(−]", "-", regex=True)
    bare = bare.str.replace(rf"[^-+\deEiInfty{mark}]", "", regex=True).str.replace(mark, ".")
    refuse(bare.str.match("[-+]{2}"), _UNLIKE)
    numbers = blanked(bare.map(float), settings.missing).dropna()
    if 2**53 <= numbers.abs().max() < 2**64 and bare.str.fullmatch(r"-?\d+").all():
        # Nullable, so that a gap does not turn them into floats.
        return bare[numbers.index].map(int).convert_dtypes()
    return numbers / 100 if is_share else numbers


def _mark(
    plain: pd.Series, fits: pd.DataFrame, elsewhere: set[str], sep: str | None, settings: Settings
) -> str:
    """The decimal mark that most values require, given which marks each of them `fits`."""
    if not fits.all(axis=None):
        return str(fits.sum().idxmax())
    if len(elsewhere) == 1:
        return min(elsewhere)
    is_marked = plain.str.contains(r"\d[.,]\d")
    # 1.234 is the usual way to write a decimal, unless there is reason to think otherwise.
    is_usual = sep == "," or (sep != ";" and is_marked.all())
    if elsewhere or not is_usual or plain.str.contains(",").any():
        remedy = f"Pass {settings.spell(decimal='.')} or {settings.spell(decimal=',')} as its mark."
        refuse(is_marked, "could be a decimal or have a thousands separator", remedy)
    return "."
