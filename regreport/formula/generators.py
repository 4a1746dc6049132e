"""Lists of candidates, written from a list of terms."""

from collections.abc import Container, Iterable, Iterator, Sequence
from itertools import islice
from numbers import Integral
from typing import Self

from regreport.errors import RegreportError
from regreport.formula.syntax import as_term, factors_in
from regreport.limits import MAX_CANDIDATES


class Generated(str):
    """A formula that remembers its parts. Only the data can tell which are column names."""

    parts: tuple[str, ...]

    @classmethod
    def of(cls, parts: tuple[str, ...], columns: Container[str] = ()) -> Self:
        effects = [part for part in parts if part.startswith("|") and part not in columns]
        response, *terms = (as_term(part, columns) for part in parts if part not in effects)
        formula = cls(" ".join([response, "~", " + ".join(terms), *effects]))
        formula.parts = parts
        return formula


def nested(response: str, terms: Iterable[str], *, always: Iterable[str] = ()) -> list[str]:
    """Formulas that add the terms one at a time. Each is a column's name or a formula's term."""
    base, free = _parts(response, terms, always)
    return [Generated.of((*base, *free[:size])) for size in range(1, len(free) + 1)]


def subsets(
    response: str, terms: Iterable[str], *, always: Iterable[str] = (), max_size: int | None = None
) -> list[str]:
    """A formula for every non-empty subset of the terms, smallest first.

    Args:
        response: a column's name, or an expression.
        terms: the same. An interaction appears only with those of its margins that are listed.
        always: terms for every formula, or its fixed effects, such as "| firm + year".
        max_size: the most terms to choose, not counting `always`.
    """
    if max_size is not None and not (isinstance(max_size, Integral) and max_size >= 1):
        raise RegreportError(f"`max_size` is {max_size!r}. Give a whole number from 1 up.")
    base, free = _parts(response, terms, always)
    free.sort(key=lambda term: len(factors_in(term)))  # margins before their interactions
    factors = list(map(factors_in, free))
    margins = [{at for at, other in enumerate(factors) if other < own} for own in factors]
    chosen = list(islice(_choices(margins, max_size or len(free)), MAX_CANDIDATES + 1))
    if len(chosen) > MAX_CANDIDATES:
        raise RegreportError(
            f"The subsets of {len(free):,} terms are more than the limit of {MAX_CANDIDATES:,} "
            "candidates. Lower `max_size`, or move some terms to `always`."
        )
    return [Generated.of((*base, *(free[at] for at in choice))) for choice in chosen]


def _choices(margins: Sequence[set[int]], most: int) -> Iterator[tuple[int, ...]]:
    smaller: list[tuple[int, ...]] = [()]
    for _ in range(min(most, len(margins))):
        larger = []
        for choice in smaller:
            for at in range(choice[-1] + 1 if choice else 0, len(margins)):
                if margins[at].issubset(choice):
                    larger.append((*choice, at))
                    yield larger[-1]
        smaller = larger


def _parts(
    response: str, terms: Iterable[str], always: Iterable[str]
) -> tuple[list[str], list[str]]:
    fixed = [always] if isinstance(always, str) else always
    listed = [terms] if isinstance(terms, str) else terms
    base = dict.fromkeys(map(str, [response, *fixed]))
    free = [term for term in dict.fromkeys(map(str, listed)) if term not in base]
    if not free:
        raise RegreportError("There are no terms to choose from. List at least one.")
    return list(base), free
