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
        self.are_withheld = result is not None
        self.factors: set[Expression] = set()
        self.stand_ins: dict[str, str] = {}  # for the coefficients whose names hold such a level
        self._suffixes: dict[tuple[Expression, str], str] = {}
        if result is None:
            return
        for factor, info in result.design.summary.factors.items():
            if info.levels and is_identifier(info.levels.counts):
                self.factors.add(factor)
        if self.factors:
            subterms = (subterm for fit in result.fits for _, subterm in fit.coded.coded_terms)
            for subterm in dict.fromkeys(subterms):
                self._withhold(subterm)

    def _withhold(self, subterm: Subterm) -> None:
        private = [coding for coding in subterm.codings if coding.factor in self.factors]
        if not private:
            return
        for coding in private:
            if coding.places:  # levels are numbered from 1, the reference included
                first = len(coding.places) - len(coding.suffixes) + 1
                for place, suffix in enumerate(coding.suffixes, first):
                    self._suffixes[coding.factor, suffix] = f"[withheld {place}]"
        for at, name in enumerate(subterm.names):
            parts = (factor.label + suffix for factor, suffix in self.parts(subterm, at))
            self.stand_ins[name] = ":".join(parts)

    def shown(self, coefficient: str) -> str:
        return self.stand_ins.get(coefficient, coefficient)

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
