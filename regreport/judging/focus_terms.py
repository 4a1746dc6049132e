"""The terms that `focus` names, and where a candidate has them."""

from collections.abc import Iterable, Sequence

from regreport.design.coded import CodedCandidate
from regreport.design.coding import Subterm
from regreport.errors import FormulaError, RegreportError, suggestion
from regreport.formula.expression import Expression
from regreport.formula.parsing import Candidate, Parser, Term, term_label
from regreport.options import Names, several


def read_focus(given: Names, parser: Parser, candidates: Iterable[Candidate]) -> tuple[Term, ...]:
    known = [term for candidate in candidates for term in candidate.terms]
    found: dict[frozenset[Expression], Term] = {}
    for text in several(given):
        if not isinstance(text, str):
            raise RegreportError(
                '`focus` must be a term as text, or a list: ["x", "treated:post"].'
            )
        if not (terms := _parsed(text, parser)):
            raise _unknown(text, known)
        found |= {_plain(term): term for term in terms}
    return tuple(found.values())


def check_focus(focus: Sequence[Term], candidates: Sequence[CodedCandidate]) -> None:
    """Some candidate must have each term as one coefficient."""
    for term in focus:
        widths = {sum(s.width for s in subterms_of(term, coded)) for coded in candidates} - {0}
        if not widths:
            known = [other for coded in candidates for other in coded.terms]
            related = [other for other in known if _inputs(term) <= _inputs(other)]
            raise _unknown(term_label(term), related or known)
        if 1 not in widths:
            raise RegreportError(
                f"`focus` follows one coefficient, and `{term_label(term)}` has {min(widths):,}. "
                f"{_how_to_get_one(term)}"
            )


def _how_to_get_one(term: Term) -> str:
    own_term = "a term of its own, such as `I(region == 'North')`"
    if len(term) == 1:
        return f"Give the level that you ask about {own_term}, and keep the intercept."
    crossed = " * ".join(factor.label for factor in term)
    return f"Write `{crossed}` in the formula. Past two levels, give one level {own_term}."


def subterms_of(focus: Term, coded: CodedCandidate) -> list[Subterm]:
    return [subterm for term, subterm in coded.coded_terms if _plain(term) == _plain(focus)]


def other_terms(focus: Term, coded: CodedCandidate) -> list[Term]:
    """All else that a model holds, for sentences and the grid. `()` is the intercept."""
    intercept: list[Term] = [()] if coded.candidate.intercept else []
    terms = [*intercept, *coded.candidate.all_terms]
    return [term for term in terms if _plain(term) != _plain(focus)]


def enclosing_terms(focus: Term, coded: CodedCandidate) -> tuple[Term, ...]:
    """The interactions and curves that cannot stay fixed while the focus moves."""
    return tuple(term for term in other_terms(focus, coded) if _inputs(focus) <= _inputs(term))


def _parsed(text: str, parser: Parser) -> tuple[Term, ...]:
    if text in parser.scope.columns:
        return ((Expression.of_column(text),),)
    try:  # the parser wants a response, and any will do
        return parser.parse("", f"Q({parser.scope.columns[0]!r}) ~ {text}").terms
    except FormulaError:
        return ()


def _plain(term: Term) -> frozenset[Expression]:
    return frozenset(factor.plain for factor in term)


def _inputs(term: Term) -> set[str]:
    """A lag is an input of its own: it can stay fixed while its column moves."""
    return {name for f in term for name in ([f.label] if f.follows_order else f.columns)}


def _unknown(text: str, known: Sequence[Term]) -> RegreportError:
    fix = suggestion(text, map(term_label, known)) if known else "Add it to a formula."
    return RegreportError(f"`focus` is `{text}`, a term that no usable candidate has. {fix}")
