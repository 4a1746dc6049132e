"""Standardised coefficients: the inputs are standardised first, and the terms built from them.

With x = m + s z, a product or a power of inputs spills into the terms that it contains. So the
coefficient of `x` beside `x:w` or `I(x ** 2)` is its slope at the means, and not at zero.
"""

import ast
import math
from collections import Counter
from copy import deepcopy
from functools import lru_cache
from itertools import product

import numpy as np

from regreport.arrays import Array
from regreport.formula.expression import Expression
from regreport.formula.vocabulary import identity
from regreport.inference.estimates import Estimates
from regreport.inference.levels import with_dummies
from regreport.scoring.fit import Fit

_Powers = frozenset[tuple[str, int]]  # of the inputs whose product is a column
_HIGHEST_POWER = 10


def standardize(fit: Fit) -> Estimates:
    """In standard deviations of the response."""
    coded, reduced = fit.coded, fit.solution.reduced
    spreads = _norms(fit) / math.sqrt(reduced.weight)
    unit = math.sqrt(reduced.weight) / reduced.norms[coded.response]
    found = fit.coefficients.times(spreads * unit)
    if all(len(term) == 1 and term[0].is_column for term in coded.terms):
        return found
    values, std_errors, aliased = found.values.copy(), found.std_errors.copy(), fit.solution.aliased
    for target, sources in _spills(fit, spreads).items():
        if not aliased[target]:
            weights = unit * np.array([*sources.values()]) * ~aliased[[*sources]]
            values[target] = weights @ np.nan_to_num(fit.coefficients.values[[*sources]])
            combined = weights @ fit.combinations.on_coordinates[[*sources]]
            std_errors[target] = fit.inference.std_errors(combined[None])[0]
    return Estimates(values, std_errors, found.df)


def _spills(fit: Fit, spreads: Array) -> dict[int, dict[int, float]]:
    """By the binomial theorem: for each coefficient that others spill into, the weight of each."""
    coded = fit.coded
    columns = [_powers(parts) for _, subterm in coded.coded_terms for parts in subterm.parts]
    places = {powers: at for at, powers in enumerate(columns)}
    means = coded.spread(fit.solution.reduced.shift[coded.columns], np.nan)
    spills: dict[int, dict[int, float]] = {}
    for source, powers in enumerate(columns):
        inputs = {name: places.get(frozenset([(name, 1)]), -1) for name, _ in powers}
        if sum(power for _, power in powers) < 2 or -1 in inputs.values():
            continue  # it is no product, or the model lacks its parts and so has no other form
        for left in product(*(range(power + 1) for _, power in powers)):
            pairs = list(zip(powers, left, strict=True))
            target = places.get(frozenset((name, k) for (name, _), k in pairs if k))
            if target is not None and any(left):
                spills.setdefault(target, {target: spreads[target]})[source] = math.prod(
                    math.comb(n, k) * means[inputs[name]] ** (n - k) * spreads[inputs[name]] ** k
                    for (name, n), k in pairs
                )
    return spills


def _norms(fit: Fit) -> Array:
    """Of each coefficient's centred column."""
    reduced, absorbed = fit.solution.reduced, with_dummies(fit.solution)
    sizes = absorbed.projection.weights[1:] if absorbed else 0
    of_dummies = (sizes * (1 - sizes / reduced.weight)) ** 0.5
    return fit.coded.spread(reduced.norms[fit.coded.columns], of_dummies)


@lru_cache(maxsize=4096)
def _powers(parts: tuple[tuple[Expression, str], ...]) -> _Powers:
    powers: Counter[str] = Counter()
    for factor, suffix in parts:
        powers += Counter([factor.label + suffix]) if suffix else _read(factor.tree(), factor)
    return frozenset(powers.items())


def _read(node: ast.expr, factor: Expression) -> Counter[str]:
    def calls(name: str, function: object) -> bool:
        return factor.constants.get(name) is function

    def raised(base: ast.expr, power: int) -> Counter[str]:
        return Counter({name: own * power for name, own in _read(base, factor).items()})

    match node:
        case ast.Call(ast.Name(name), [x]) if calls(name, identity):
            return _read(x, factor)
        case ast.Call(ast.Name(name), [x]) if calls(name, np.square):
            return raised(x, 2)
        case ast.Call(ast.Name(name), [x, power]) if calls(name, np.power):
            return _read(ast.BinOp(x, ast.Pow(), power), factor)
        case ast.BinOp(left, ast.Mult(), right):
            return _read(left, factor) + _read(right, factor)
        case ast.BinOp(x, ast.Pow(), ast.Constant(int(power))) if 0 < power <= _HIGHEST_POWER:
            return raised(x, power)
    # Placeholders are numbered within each factor, so say what they stand for.
    meanings = {f"_column{at}": repr(name) for at, name in enumerate(factor.columns)}
    meanings |= {name: str(id(value)) for name, value in factor.constants.items()}
    for part in ast.walk(spelled := deepcopy(node)):
        if isinstance(part, ast.Name):
            part.id = meanings.get(part.id, part.id)
    return Counter([ast.unparse(spelled)])
