"""Effects whose direction depends on the model."""

from collections.abc import Iterator, Sequence
from itertools import compress
from typing import NamedTuple

from regreport.formula.expression import Expression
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
            for name, effect in _clear_effects(fit, limits):
                signs = found.setdefault((fit.coded.transform.base, name), {})
                signs.setdefault(effect.sign, effect)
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


def _clear_effects(fit: Fit, limits: Thresholds) -> Iterator[tuple[str, Effect]]:
    coded, values, end = fit.coded, fit.coefficients.values.tolist(), 0
    clear = (fit.coefficients.p_values < limits.sign_flip_p_value).tolist()
    for term, subterm in coded.coded_terms:
        start, end = end, end + subterm.width
        if not any(clear[start:end]) or subterm.spans_constant:
            continue
        # Among hundreds of absorbed levels, some would flip by chance.
        if term in coded.absorbed or term not in coded.lone_terms:
            continue
        figures = zip(subterm.names, values[start:end], strict=True)
        for name, estimate in compress(figures, clear[start:end]):
            # Every kind of curve rises, so only its slope can turn a sign round.
            curve = term[0].plain.curve if name == term[0].label else None
            rises = (estimate > 0) ^ (coded.transform.slope < 0) ^ bool(curve and curve.slope < 0)
            yield term[0].columns[0] if curve else name, Effect(fit, name, estimate, 2 * rises - 1)
