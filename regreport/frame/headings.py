"""What a column's name suggests. Its values must always bear that out."""

import re
from collections.abc import Callable
from functools import lru_cache

_WORD = re.compile(r"[A-Z]+(?![^\W\dA-Z_])|[^\W\d_][^\W\dA-Z_]*")
_UNITS = {
    word: unit
    for unit, words in {
        "year": "year years yr fy fyear ano año anno annee année jaar jahr",
        "quarter": "quarter quarters qtr quart",
        "month": "month months mon mo mth mnth mes mois monat",
        "week": "week weeks wk",
        "day": "day days",
        "hour": "hour hours hr",
        "age": "age",
        "period": "date dates datetime datum fecha ds time timestamp t period trend wave visit "
        "occasion session round season yearmonth yearmon yearqtr ym yyyymm yyyymmdd",
    }.items()
    for word in words.split()
}
# Dates of what a row describes, and places in a cycle: neither says when it was observed.
_OTHER_TIMES = re.compile(
    "birth|born|dob|yob|built|build|founded|cohort|vintage|weekday|dow|wday|doy|yday|dayof.*"
)
_NUMBERED = "(?:id.?|no|nr|num|code|name)?"  # as in `schoolid` and `firmno`
_INDIVIDUAL = re.compile(
    "(?:id|nr|gvkey|permno|ticker|symbol|sku|entity|subject|subj|patient|participant|person"
    "|individual|respondent|student|child|employee|worker|customer|client|user|player|household"
    "|firm|company|store|shop|animal|rat|mouse|tree)" + _NUMBERED
)
_GROUP = re.compile(
    "(?:code|key|fips|iso|unit|cluster|family|litter|class|team|bank|branch|plant|farm|plot|school"
    "|hospital|clinic|site|station|product|country|state|province|county|district|municipality"
    "|city|village)" + _NUMBERED
)


@lru_cache(maxsize=4096)
def _words(name: str) -> tuple[str, ...]:
    return tuple(word.lower() for word in _WORD.findall(name))


def time_unit(name: str) -> str | None:
    """What it counts, if it is named for a time: "year" for `fiscalYear`, "period" for `t`."""
    units = {_UNITS[word] for word in _words(name) if word in _UNITS}
    specific = units - {"period", "age"}
    if specific:
        return specific.pop() if len(specific) == 1 else "period"
    return "period" if "period" in units else next(iter(units), None)


def is_other_time(name: str) -> bool:
    return any(map(_OTHER_TIMES.fullmatch, _words(name)))


def is_individual(name: str) -> bool:
    return any(map(_INDIVIDUAL.fullmatch, _words(name)))


def is_identifier(name: str) -> bool:
    """Of individuals, or of groups such as states, which a cross-section may have too."""
    return is_individual(name) or any(map(_GROUP.fullmatch, _words(name)))


def telling(names: list[str], tells: Callable[[str], object]) -> list[str]:
    """Those with a word that tells. Each word is judged once, however many names share it."""
    words = list(filter(tells, set(_WORD.findall(" ".join(names)))))
    found = {name for word in words for name in names if word in name}
    return [name for name in names if name in found and tells(name)] if found else []
