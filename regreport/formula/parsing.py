"""From the text of a formula to its response and terms."""

import re
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from formulaic.errors import FormulaParsingError
from formulaic.parser import DefaultOperatorResolver
from formulaic.parser.algos import tokens_to_ast
from formulaic.parser.types import ASTNode, Token

from regreport.errors import FormulaError
from regreport.formula.expression import Expression
from regreport.formula.names import QUOTED, Scope
from regreport.limits import MAX_TERMS

Term = tuple[Expression, ...]
_Terms = dict[frozenset[Expression], Term]

_OPERATORS = DefaultOperatorResolver()
_PIECES = re.compile(rf"{QUOTED}|\*\*|//|%in%|[-+][-+\s]*|\d\.?[eE][-+]\d|\w+|\s+|.", re.DOTALL)
_SYMBOLS = frozenset(["~", "*", "/", ":", "**", "^", "|", "%in%"])


@dataclass(frozen=True)
class Candidate:
    name: str
    formula: str
    response: Expression
    terms: tuple[Term, ...]
    intercept: bool

    @cached_property
    def factors(self) -> list[Expression]:
        return [self.response, *dict.fromkeys(factor for term in self.terms for factor in term)]


def term_label(term: Term) -> str:
    return ":".join(factor.label for factor in term)


class Parser:
    """Parses the formulas of one comparison, in which `a:b` and `b:a` are the same term."""

    def __init__(self, scope: Scope, reserved: Collection[str]) -> None:
        self.scope, self._reserved = scope, reserved
        self._spellings: _Terms = {}
        self._lookalikes = [name for name in scope.columns if re.search(r"\w[-+*/:^]\w", name)]

    def parse(self, name: str, formula: str) -> Candidate:
        self._refuse_unquoted(formula)
        tokens = list(_tokens(formula))
        split = [at for at, token in enumerate(tokens) if token.token == "~"]
        if not split or split[0] == 0:
            raise FormulaError("has no response. Write it as `response ~ predictors`.")
        if len(split) > 1 or split[0] == len(tokens) - 1:
            raise FormulaError("needs one ~ with predictors after it: `response ~ predictors`.")
        left = _tree(tokens[: split[0]])
        if not isinstance(left, Token):
            text = formula[: tokens[split[0]].source_start].strip()
            raise FormulaError(f"has arithmetic for a response. Write `I({text})`.")
        response = self.scope.expression(left.token)
        expansion = _Expansion(self.scope, [*response.columns, *self._reserved])
        found = expansion.of(_tree(tokens[split[0] + 1 :]), at_top=True)
        terms = tuple(self._spellings.setdefault(key, term) for key, term in found.items())
        return Candidate(name, formula.strip(), response, terms, expansion.intercept)

    def _refuse_unquoted(self, formula: str) -> None:
        for name in filter(formula.__contains__, self._lookalikes):
            if re.search(rf"(?<![\w.]){re.escape(name)}(?![\w.])", re.sub(QUOTED, "", formula)):
                raise FormulaError(
                    f"has {name}, which could be the column of that name or an operation. "
                    "Put the name in backticks, or put spaces around the operator."
                )


def _tokens(formula: str) -> Iterator[Token]:
    """Operators, and the text between them. formulaic's tokenizer would cut `a.b().c()` apart."""
    start, depth = 0, 0
    for match in [*_PIECES.finditer(formula), None]:
        piece, at = (match[0], match.start()) if match else ("", len(formula))
        is_operator = piece in _SYMBOLS or piece[:1] in ("+", "-")
        if not (is_operator or piece in "([{}])"):
            continue
        text = formula[start:at].strip()
        if piece and (depth or piece in "[{" or (piece == "(" and text)):
            depth += (piece in "([{") - (piece in "}])")
            continue
        if text:
            yield Token(text, kind="name")
        if piece == "|":
            raise FormulaError("has a |, which is not supported. For fixed effects add `C(name)`.")
        if piece[:1] in ("+", "-"):
            yield Token("+-"[piece.count("-") % 2], kind="operator")
        elif piece:
            kind = "operator" if is_operator else "context"
            yield Token(piece.strip("%"), kind=kind, source_start=at)
        start = at + len(piece)


def _tree(tokens: list[Token]) -> Any:
    try:
        tree = tokens_to_ast(tokens, _OPERATORS)
    except FormulaParsingError:
        tree = None
    if tree is None:
        raise FormulaError(
            "has a syntax error. Check that brackets pair up and that each operator has a term "
            "on both sides."
        )
    return tree


class _Expansion:
    """The term algebra. It stops at the limit, where formulaic's would run out of memory."""

    def __init__(self, scope: Scope, not_in_dot: Collection[str]) -> None:
        self.scope, self.not_in_dot = scope, not_in_dot
        self.intercept = True

    def of(self, node: Any, *, at_top: bool = False) -> _Terms:
        summands = []
        while isinstance(node, ASTNode) and node.operator.symbol in ("+", "-"):
            *earlier, last = node.args
            summands.append((node.operator.symbol == "+", last))
            node = earlier[0] if earlier else None
        if not summands:
            return self._single(node, at_top)
        terms = {} if node is None else self._single(node, at_top)
        for added, summand in reversed(summands):
            if added:
                _extend(terms, self.of(summand, at_top=at_top).values())
            elif at_top and getattr(summand, "token", None) in ("0", "1"):
                self.intercept = summand.token == "0"
            else:
                for key in self.of(summand):
                    terms.pop(key, None)
        return terms

    def _single(self, node: Any, at_top: bool) -> _Terms:
        if isinstance(node, ASTNode):
            return self._product(node.operator.symbol, *node.args)
        text = node.token
        if text == ".":
            rest = (name for name in self.scope.columns if name not in self.not_in_dot)
            return _extend({}, ((Expression.of_column(self.scope.column(c)),) for c in rest))
        if at_top and text in ("0", "1"):
            self.intercept = text == "1"
            return {}
        if re.fullmatch(r"[\d.]+", text):
            raise FormulaError(
                f"has the number {text} as a term. Put arithmetic inside I(), as in "
                "`I(x / 2)`, and a column named by a number in backticks."
            )
        factor = self.scope.expression(text)
        return {frozenset([factor]): (factor,)}

    def _product(self, symbol: str, left_node: Any, right_node: Any) -> _Terms:
        left = self.of(left_node)
        if symbol in ("**", "^"):
            return _power(left, getattr(right_node, "token", ""))
        right = self.of(right_node)
        if len(left) == 1 and left.keys() == right.keys():
            raise _lost_power(left, "2")
        if symbol == ":":
            return _extend({}, _crossed(left, right))
        if symbol == "*":
            return _extend(left | right, _crossed(left, right))
        outer, inner = (right, left) if symbol == "in" else (left, right)
        together = tuple(factor for term in outer.values() for factor in term)
        return _extend(outer, (together + term for term in inner.values()))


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
    needs_quotes = factor.columns == (factor.label,) and not factor.label.isidentifier()
    return f"Q({factor.label!r})" if needs_quotes else factor.label


def _extend(terms: _Terms, more: Iterable[Term]) -> _Terms:
    for term in more:
        if (key := frozenset(term)) not in terms:
            terms[key] = term if len(key) == len(term) else tuple(dict.fromkeys(term))
        if len(terms) > MAX_TERMS:
            raise FormulaError(
                f"expands to more than the limit of {MAX_TERMS:,} terms. "
                "Cross fewer factors: `(a + b + c) ** 2` stops at pairs."
            )
    return terms
