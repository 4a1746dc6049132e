"""What a column's name suggests. Its values must always bear that out."""

import re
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
        "period": "date datetime datum fecha ds time timestamp t period trend wave visit occasion "
        "session round season yearmonth yearmon yearqtr ym yyyymm yyyymmdd",
    }.items()
    for word in words.split()
}
# Dates of what a row describes, and places in a cycle: neither says when it was observed.
_OTHER_TIMES = re.compile(
    "birth|born|dob|yob|built|build|founded|cohort|vintage|weekday|dow|wday|doy|yday|dayof.*"
)
_IDENTIFIER = re.compile(
    "id|nr|code|key|fips|iso|gvkey|permno|ticker|symbol|sku|entity|unit|cluster|subject|subj"
    "|patient|participant|person|individual|respondent|student|employee|worker|customer|client"
    "|user|player|household|family|firm|company|bank|store|shop|branch|plant|farm|school|hospital"
    "|clinic|team|site|station|country|state|province|county|district|city|village|product"
)


@lru_cache(maxsize=4096)
def _words(name: str) -> tuple[str, ...]:
    return tuple(word.lower() for word in _WORD.findall(name))


def time_unit(name: str) -> str | None:
    """What it counts, if it is named for a time: "year" for `fiscalYear`, "period" for `t`."""
    units = {_UNITS[word] for word in _words(name) if word in _UNITS}
    specific = units - {"period"}
    return specific.pop() if len(specific) == 1 else "period" if units else None


def is_other_time(name: str) -> bool:
    return any(map(_OTHER_TIMES.fullmatch, _words(name)))


def is_identifier(name: str) -> bool:
    return any(
        _IDENTIFIER.fullmatch(w) or _IDENTIFIER.fullmatch(w.removesuffix("id"))
        for w in _words(name)
    )
