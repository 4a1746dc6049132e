"""What a report withholds unless `name_rows` is set: row labels, and identifiers' levels."""

import re
from collections.abc import Mapping
from dataclasses import replace
from statistics import median
from typing import Any

from regreport.design.coding import Subterm
from regreport.formula.expression import Expression
from regreport.judging.flags import Flag
from regreport.result.record import Result

_FEW_LEVELS = 12  # such as months
_FEW_ROWS = 5
_ADDRESS = re.compile(r"\w@[\w-]+\.[^\W\d]")
# A failed candidate's levels were never counted, so any value that its fault quotes may be private.
_QUOTED_DATA = re.compile(
    r"""(?P<ours>`[^`]*`)
    | (?<=cannot\ be\ computed\ \().*(?=\)\.) | (?<=its\ levels\ \().*(?=\)\.)  # others' errors
    | (?<=usable\ rows\ are\ ).*(?=\.) | (?<=that\ leave\ out\ ).*(?=\.\ )
    | (?<!\w)(?P<quote>['"])(?:\\.|.)*?(?P=quote)""",
    re.VERBOSE,
)


def is_identifier(counts: Mapping[Any, int]) -> bool:
    """Whether a category's levels pick out individuals, rather than sort rows into kinds."""
    sizes = list(counts.values())
    if any(isinstance(level, str) and _ADDRESS.search(level) for level in counts):
        return True
    if len(sizes) <= _FEW_LEVELS:
        return 2 * sizes.count(1) > sum(sizes)
    return median(sizes) <= max(_FEW_ROWS, len(sizes) / 10)


class Identifiers:
    """The categories of a result whose levels are withheld. Given no result, there are none."""

    def __init__(self, result: Result | None = None) -> None:
        factors, self.are_withheld = result.design.summary.factors if result else {}, bool(result)
        self.factors = {
            f for f, i in factors.items() if i.levels and is_identifier(i.levels.counts)
        }
        fits = result.fits if result and self.factors else []
        subterms = dict.fromkeys(s for fit in fits for _, s in fit.coded.coded_terms)
        self._suffixes = {
            (coding.factor, suffix): f"[withheld {at}]"
            for coding in dict.fromkeys(c for subterm in subterms for c in subterm.codings)
            if coding.places and coding.factor in self.factors
            for at, suffix in enumerate(
                coding.suffixes, len(coding.places) - len(coding.suffixes) + 1
            )
        }
        # What is shown for each coefficient whose name holds such a level.
        self.stand_ins = {
            name: ":".join(factor.label + suffix for factor, suffix in self.parts(subterm, at))
            for subterm in subterms
            if any(coding.factor in self.factors for coding in subterm.codings)
            for at, name in enumerate(subterm.names)
        }

    def parts(self, subterm: Subterm, at: int) -> list[tuple[Expression, str]]:
        return [(part[0], self._suffixes.get(part, part[1])) for part in subterm.parts[at]]


def anonymised(result: Result, identifiers: Identifiers) -> Result:
    """With flags that are fit to pass on."""

    def reworded(flag: Flag) -> Flag:
        message = flag.by_position or flag.message
        if flag.code == "failed":
            message = _without_data(message, str(flag.model), result.entries.formulas)
        elif "[" in message:
            for name, stand_in in identifiers.stand_ins.items():
                message = message.replace(f"`{name}`", f"`{stand_in}`")
        return flag if message == flag.message else replace(flag, message=message)

    return replace(result, flags=[reworded(flag) for flag in result.flags])


def _without_data(fault: str, model: str, formulas: Mapping[str, str]) -> str:
    def shown(found: re.Match[str]) -> str:
        is_typed = found["quote"] and found[0][1:-1] in formulas[model]
        return found[0] if found["ours"] or is_typed else "[withheld]"

    subject = f'Model "{model}" '
    safe = subject + _QUOTED_DATA.sub(shown, fault.removeprefix(subject))
    return safe if safe == fault else f"{safe} `name_rows=True` shows what is withheld."
