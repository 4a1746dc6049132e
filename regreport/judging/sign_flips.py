"""Effects whose direction depends on the model."""

from collections.abc import Iterator, Sequence
from itertools import compress
from typing import NamedTuple

from regreport.formula.expression import Expression
from regreport.formula.parsing import Term
from regreport.judging.flags import Flag, flag
from regreport.judging.thresholds import Thresholds
from regreport.scoring.fit import Fit
from regreport.wording import listing, number


class Effect(NamedTuple):
    fit: Fit
    coefficient: str  # as that model names it
    estimate: float  # on that model's own scales
    sign: int  # of the change in the outcome's own units: `I(-y)` turns the estimate's round


class SignFlip(NamedTuple):
    coefficient: str  # or its column, where the models name it differently
    first: Effect  # the models come in the order given
    second: Effect


def find_sign_flips(fits: Sequence[Fit], limits: Thresholds) -> list[SignFlip]:
    """Only between clear effects of one input on one outcome, whatever the scale of either."""
    found: dict[tuple[Expression, str], dict[int, Effect]] = {}
    for fit in fits:
        if fit.solution.has_constant and not fit.is_perfect:
            for term, coefficient, estimate in _clear_coefficients(fit, limits):
                name, sign = _direction(fit, term, coefficient, estimate)
                key = fit.coded.transform.base, name
                if sign not in found.get(key, ()) and term in fit.coded.lone_terms:
                    found.setdefault(key, {})[sign] = Effect(fit, coefficient, estimate, sign)
    pairs = ((name, list(signs.values())) for (_, name), signs in found.items() if len(signs) == 2)
    return [
        SignFlip(one.coefficient if one.coefficient == other.coefficient else name, one, other)
        for name, (one, other) in pairs
    ]


def sign_flips(fits: Sequence[Fit], limits: Thresholds) -> Iterator[Flag]:
    for name, *effects in find_sign_flips(fits, limits):
        if len({(e.coefficient, e.fit.coded.transform) for e in effects}) == 1:
            each = listing(f'{number(e.estimate)} in "{e.fit.name}"' for e in effects)
            yield flag(None, "sign_flip", f"The coefficient of `{name}` is {each}.")
        else:  # figures on two scales would not compare
            outcome, words = effects[0].fit.coded.transform.base.label, {1: "up", -1: "down"}
            each = listing(f'{words[e.sign]} in "{e.fit.name}"' for e in effects)
            yield flag(None, "sign_flip", f"With `{name}`, `{outcome}` goes {each}.")


def _clear_coefficients(fit: Fit, limits: Thresholds) -> Iterator[tuple[Term, str, float]]:
    coded, values, end = fit.coded, fit.coefficients.values.tolist(), 0
    clear = (fit.coefficients.p_values < limits.sign_flip_p_value).tolist()
    for term, subterm in coded.coded_terms:
        start, end = end, end + subterm.width
        # Among hundreds of absorbed levels, some would flip by chance.
        if any(clear[start:end]) and term not in coded.absorbed and not subterm.spans_constant:
            for at in compress(range(subterm.width), clear[start:end]):
                yield term, subterm.names[at], values[start + at]


def _direction(fit: Fit, term: Term, coefficient: str, estimate: float) -> tuple[str, int]:
    """The input, and which way the outcome goes with it."""
    # Every kind of curve rises, so only its slope can turn a sign round.
    curve = term[0].plain.curve if coefficient == term[0].label else None
    sign = 1 if estimate > 0 else -1
    if fit.coded.transform.slope < 0:
        sign = -sign
    if curve is None:
        return coefficient, sign
    return term[0].columns[0], -sign if curve.slope < 0 else sign
