"""From a formula to its response and terms."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain

from regreport.errors import FormulaError
from regreport.formula.expression import Expression
from regreport.formula.names import Scope
from regreport.formula.syntax import (
    Product,
    Tree,
    has_unquoted,
    in_expression,
    reads_as_operation,
    split_effects,
    split_formula,
)
from regreport.limits import MAX_TERMS

Term = tuple[Expression, ...]
_Terms = dict[frozenset[Expression], Term]


@dataclass(frozen=True)
class Candidate:
    name: str
    formula: str
    response: Expression
    terms: tuple[Term, ...]
    intercept: bool
    absorbed: tuple[Term, ...] = ()  # the fixed effects after the bar, which span the intercept

    @property
    def all_terms(self) -> tuple[Term, ...]:
        return self.terms + self.absorbed

    @cached_property
    def factors(self) -> list[Expression]:
        return [self.response, *dict.fromkeys(chain(*self.all_terms))]

    def without_terms(self) -> "Candidate":
        """Its fixed effects alone, as a nameless model of the same response."""
        return replace(self, name="", formula="", terms=())


def term_label(term: Term) -> str:
    return ":".join([factor.label for factor in term])


class Parser:
    """Parses the formulas of one comparison, in which `a:b` and `b:a` are the same term."""

    def __init__(self, scope: Scope, reserved: Collection[str]) -> None:
        self.scope, self._reserved = scope, reserved
        self._spellings: _Terms = {}
        self._lookalikes = list(filter(reads_as_operation, scope.columns))

    def parse(self, name: str, formula: str) -> Candidate:
        for column in filter(formula.__contains__, self._lookalikes):
            if has_unquoted(formula, column):
                raise FormulaError(
                    f"has {column}, which could be the column of that name or an operation. "
                    "Put the name in backticks, or put spaces around the operator."
                )
        try:
            head, tail = split_effects(formula)
            left, right = split_formula(head)
            response = self.scope.expression(left)
            absorbed = self._spelt(_Effects(self.scope, ()).of(tail)[0]) if tail else ()
            taken = [name for term in absorbed for factor in term for name in factor.columns]
            expansion = _Expansion(self.scope, [*response.columns, *self._reserved, *taken])
            found, intercept = expansion.of(right)
        except RecursionError:
            raise FormulaError("is nested too deeply. Make some of its parts columns.") from None
        has_constant = bool(absorbed) or intercept is not False
        return Candidate(
            name, formula.strip(), response, self._spelt(found), has_constant, absorbed
        )

    def _spelt(self, found: _Terms) -> tuple[Term, ...]:
        return tuple(self._spellings.setdefault(key, term) for key, term in found.items())


@dataclass
class _Expansion:
    """patsy's term algebra. It stops at the limit, where patsy's would run out of memory."""

    scope: Scope
    not_in_dot: Collection[str]

    def of(self, tree: Tree) -> tuple[_Terms, bool | None]:
        """The terms, and whether it adds the intercept, removes it or says nothing of it."""
        if isinstance(tree, str):
            return ({}, tree == "1") if tree in ("0", "1") else (self._single(tree), None)
        if isinstance(tree, Product):
            return self._product(*tree), None
        terms: _Terms = {}
        intercept = None
        for at, (sign, summand, _) in enumerate(tree):
            more, said = self.of(summand)
            # A removal in brackets counts only at the start: `x + (z - 1)` keeps the intercept.
            if said or summand == "0" or (said is False and (at, sign) == (0, "+")):
                intercept = said == (sign == "+")
            if sign == "+":
                for key, term in more.items():
                    terms.setdefault(key, term)
                _check_count(terms)
            else:
                terms = {key: term for key, term in terms.items() if key not in more}
        return terms, intercept

    def _single(self, text: str) -> _Terms:
        if text == ".":
            rest = (name for name in self.scope.columns if name not in self.not_in_dot)
            return _extend({}, ((Expression.of_column(self.scope.column(c)),) for c in rest))
        if text.replace(".", "").isdecimal():
            raise _number_as_term(text)
        factor = self.scope.expression(text)
        return {frozenset([factor]): (factor,)}

    def _operand(self, tree: Tree) -> _Terms:
        terms, intercept = self.of(tree)
        if intercept or tree == "0":
            raise _number_as_term("1" if intercept else "0")
        return terms

    def _product(self, operator: str, left_tree: Tree, right_tree: Tree) -> _Terms:
        left = self._operand(left_tree)
        if operator in ("**", "^"):
            return _power(left, right_tree if isinstance(right_tree, str) else "")
        right = self._operand(right_tree)
        if len(left) == 1 and left.keys() == right.keys():
            raise _lost_power(left, "2")
        if operator == ":":
            return _extend({}, _crossed(left, right))
        if operator == "*":
            return _extend(left | right, _crossed(left, right))
        outer, inner = (right, left) if operator == "%in%" else (left, right)
        together = tuple(factor for term in outer.values() for factor in term)
        return _extend(outer, (together + term for term in inner.values()))


class _Effects(_Expansion):
    """After the bar, every factor is a category."""

    def _single(self, text: str) -> _Terms:
        if text == ".":
            raise FormulaError("has a . after the |. Name each column of fixed effects.")
        if text.endswith("]") and text.partition("[")[0] in self.scope:
            raise FormulaError(
                f"has `{text}` after the |, but there are no varying slopes. Write an interaction "
                "before it, as in `y ~ x:C(firm) | firm`."
            )
        [[factor]] = super()._single(text).values()
        if not factor.is_category:
            source = f"Q({factor.columns[0]!r})" if factor.is_column else text
            factor = replace(self.scope.expression(f"C({source})"), label=factor.label)
        return {frozenset([factor]): (factor,)}

    def _product(self, operator: str, left_tree: Tree, right_tree: Tree) -> _Terms:
        return super()._product(":" if operator == "^" else operator, left_tree, right_tree)


def _number_as_term(text: str) -> FormulaError:
    return FormulaError(
        f"has the number {text} as a term. Put arithmetic inside I(), as in "
        "`I(x / 2)`, and a column named by a number in backticks."
    )


def _crossed(left: _Terms, right: _Terms) -> Iterator[Term]:
    return (first + second for first in left.values() for second in right.values())


def _power(terms: _Terms, exponent: str) -> _Terms:
    if len(terms) == 1 or not exponent.isdecimal() or int(exponent) == 0:
        raise _lost_power(terms, exponent or "2")
    result = dict(terms)
    for _ in range(min(int(exponent), len(terms)) - 1):
        _extend(result, _crossed(terms, dict(result)))
    return result


def _lost_power(terms: _Terms, exponent: str) -> FormulaError:
    base = " + ".join(" * ".join(map(_as_written, term)) for term in terms.values())
    base = base if sum(map(len, terms.values())) == 1 else f"({base})"
    return FormulaError(
        f"would lose a power of `{base}`: between terms, *, ** and ^ make interactions. "
        f"Write `I({base} ** {exponent})`."
    )


def _as_written(factor: Expression) -> str:
    return in_expression(factor.label) if factor.columns == (factor.label,) else factor.label


def _extend(terms: _Terms, more: Iterable[Term]) -> _Terms:
    for term in more:
        if (key := frozenset(term)) not in terms:
            terms[key] = term if len(key) == len(term) else tuple(dict.fromkeys(term))
        _check_count(terms)
    return terms


def _check_count(terms: _Terms) -> None:
    if len(terms) > MAX_TERMS:
        raise FormulaError(
            f"expands to more than the limit of {MAX_TERMS:,} terms. "
            "Cross fewer factors: `(a + b + c) ** 2` stops at pairs."
        )
