"""Refusing codes for missing values that nobody declared, before they are fitted as numbers."""

import shlex
from collections.abc import Mapping, Sequence

from regreport.errors import RegreportError
from regreport.formula.parsing import Candidate
from regreport.formula.usage import measured, numbers_in
from regreport.frame.summary import DataSummary
from regreport.missing import Missing, written
from regreport.options import Options
from regreport.wording import count, listing, number

_Found = Mapping[str, tuple[dict[float, int], float, float]]  # by column, as `Tails.split` has it


def undeclared_codes(
    candidates: Sequence[Candidate], summary: DataSummary, options: Options
) -> dict[str, str]:
    """The fault of each candidate that would take a code for a number."""
    found = {name: split for name, tails in summary.tails.items() if (split := tails.split())[0]}
    misread = {c.name: _misread(c, found, options.weights) for c in candidates} if found else {}
    everything = {name: split for own in misread.values() for name, split in own.items()}
    if everything and (options.errors == "raise" or all(misread.values())):  # so say it once
        raise RegreportError(_refusal(everything, options.missing))
    return {
        name: f"cannot use the data as it is. {_refusal(own, options.missing)}"
        for name, own in misread.items()
        if own
    }


def _misread(candidate: Candidate, found: _Found, weights: str | None) -> _Found:
    """An expression that names the codes, as `x.replace(-999, 0)` does, answers for them."""
    names = {weights} | {
        name
        for factor in candidate.factors
        for name in measured(factor)
        if name in found and not set(map(abs, found[name][0])) <= numbers_in(factor)
    }
    return {name: split for name, split in found.items() if name in names}


def _refusal(found: _Found, missing: Missing) -> str:
    facts = [
        f"`{name}` is "
        + listing((f"{written(code)} in {count(n, 'row')}" for code, n in codes.items()), 12)
        + f", and otherwise runs from {number(low)} to {number(high)}."
        for name, (codes, low, high) in found.items()
    ]
    own = missing.by_column
    declared = missing.written_with({n: [*own.get(n, ()), *found[n][0]] for n in found})
    cleared = missing.written_with(dict.fromkeys(found, ()))
    flags = (_flag("missing-in", f"{n}={written(code)}") for n in found for code in found[n][0])
    first = "blank the declared codes in the frame and " if own.keys() & found else ""
    return (
        f"{' '.join(facts)} Such values are usually codes for a missing value. To leave those "
        f"rows out, pass `{declared}`. If the values are real, {first}pass `{cleared}`. On the "
        f"command line, add `{' '.join(flags)}` or `{' '.join(_flag('real', n) for n in found)}`."
    )


def _flag(option: str, value: str) -> str:
    return f"--{option}{'=' if value.startswith('-') else ' '}{shlex.quote(value)}"
